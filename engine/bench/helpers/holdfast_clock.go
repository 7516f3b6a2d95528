// Written by holdfast: joins the package testing, and notes the CPU time of what a benchmark's timer covers.

package testing

import (
	"fmt"
	"os"
	"syscall"
)

type holdfastClock struct {
	started, spent int64
}

func holdfastNow() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return usage.Utime.Nano() + usage.Stime.Nano()
}

func (c *holdfastClock) start() { c.started = holdfastNow() }
func (c *holdfastClock) stop()  { c.spent += holdfastNow() - c.started }
func (c *holdfastClock) reset() { c.started, c.spent = holdfastNow(), 0 }

func (c *holdfastClock) report(name string, iterations int) {
	log, err := os.OpenFile(os.Getenv("HOLDFAST_CLOCK"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		fmt.Fprintf(log, "%g\t%s\n", float64(c.spent)/1e9/float64(iterations), name)
		log.Close()
	}
}
