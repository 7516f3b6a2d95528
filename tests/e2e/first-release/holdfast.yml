version: 1
defaults: { timeout: 1m }
checks:
  speed:
    kind: bench
    run: "echo p50: 4$HOLDFAST_RUN ms"
    max_runs: 7
    hold: { p50: { max: 40 ms, spread: 20% } }
  unit:
    kind: flake
    run: 'echo 1..2; echo ok 1 - adds; test $HOLDFAST_RUN = 3 && echo not ok 2 - waits || echo ok 2 - waits'
    runs: 4
    quarantine: [{ test: waits, until: 2027-03-01, reason: races the timer }]
  totals: { kind: record, run: [echo, "7"] }
