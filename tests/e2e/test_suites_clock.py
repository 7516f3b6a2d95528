"""Harnesses whose clock holdfast supplies. CPU time must hide no wait, and company must invent none.

Each suite has `spins`, which computes, `naps`, which waits, `threads`, which waits for another thread's work, and
`locks`, which fails beside a copy of itself. The file `costs` scales the first three. A slowdown is twentyfold and the
threshold fivefold, so that no load on the machine decides a verdict.
"""
import importlib.util
import sys
from pathlib import Path

import pytest
from conftest import ROOT, require, rules

GO = """
    package m
    import ("fmt"; "os"; "syscall"; "testing"; "time")
    var spin, nap, thread, sink int
    func init() { text, _ := os.ReadFile("costs"); fmt.Sscan(string(text), &spin, &nap, &thread) }
    func work(n int) { for i := 0; i < n*2000; i++ { sink = sink*31 + i } }
    func Benchmark_spins(b *testing.B) { for i := 0; i < b.N; i++ { work(spin) } }
    func Benchmark_naps(b *testing.B) {
      for i := 0; i < b.N; i++ { time.Sleep(time.Duration(nap) * time.Millisecond) }
    }
    func Benchmark_threads(b *testing.B) {
      for i := 0; i < b.N; i++ { done := make(chan int); go func() { work(thread * 100); done <- 1 }(); <-done }
    }
    func Benchmark_locks(b *testing.B) {
      file, _ := os.Create(os.Getenv("LOCK"))
      defer file.Close()
      if syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil { b.Fatal("locked") }
      for i := 0; i < b.N; i++ { work(1) }
    }
"""
PYTHON = """
    import fcntl, os, time
    from concurrent.futures import ThreadPoolExecutor
    spin, nap, thread = map(int, open("costs").read().split())
    def test_spins(benchmark):
        benchmark(sum, range(spin * 2000))
    def test_naps(benchmark):
        benchmark(time.sleep, nap / 1000)
    def test_threads(benchmark):
        with ThreadPoolExecutor() as pool:
            benchmark(lambda: pool.submit(sum, range(thread * 50000)).result())
    def test_locks(benchmark):
        with open(os.environ["LOCK"], "w") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            benchmark(sum, range(2000))
"""
JAVASCRIPT = """
    import { mkdirSync, readFileSync, rmdirSync } from 'node:fs';
    import { pbkdf2 } from 'node:crypto';
    const [spin, nap, thread] = readFileSync('costs', 'utf8').split(' ').map(Number);
    const work = (count) => { for (let at = 0; at < count * 2000; at++) globalThis.last = Math.random(); };
    const bodies = Object.entries({
      spins: () => work(spin),
      naps: async () => { await new Promise((done) => setTimeout(done, nap)); },
      threads: () => new Promise((done) => pbkdf2('a', 'b', thread * 2000, 16, 'sha256', done)),
      locks() { mkdirSync(process.env.LOCK); work(10); rmdirSync(process.env.LOCK); },
    });
"""
SCRIPTS = {
    "tinybench": """
    import { Bench } from 'tinybench';
    const bench = new Bench({ time: 100, throws: true });
    for (const [name, body] of bodies) bench.add(name, body);
    await bench.run();
    console.table(bench.table());
    """,
    "mitata": """
    import { bench, run, summary } from 'mitata';
    summary(() => { for (const [name, body] of bodies) bench(name, function* () { yield body; }); });
    await run({ throw: true });
    """,
    "vitest": """
    import { test } from 'vitest';
    for (const [name, body] of bodies) test(name, async ({ bench }) => { await bench(name, body).run(); });
    """,
}


def write_suite(project, harness):
    """Returns its command."""
    if harness == "go":
        require("go")
        project.write("go.mod", "module m\ngo 1.19\n")
        project.write("m_test.go", GO)
        return "[go, test, -bench, .]"
    if harness == "pytest-benchmark":
        if not importlib.util.find_spec("pytest_benchmark"):
            pytest.skip("pytest-benchmark is not installed")
        project.write("test_m.py", PYTHON)
        return f"[{sys.executable}, -B, -m, pytest, -p, 'no:cacheprovider']"
    require(f"where-is-{harness}")
    folder = Path(project.exec(f"where-is-{harness}").stdout.strip())
    project.env["PATH"] = f"{folder}/node/bin:{project.env['PATH']}"
    (project.root / "node_modules").symlink_to(folder / "node_modules")
    project.write("m.bench.mjs", JAVASCRIPT + SCRIPTS[harness])
    return "[node_modules/.bin/vitest, bench, --run]" if harness == "vitest" else "[node, m.bench.mjs]"


@pytest.mark.parametrize("harness, costs, slower", [
    ("go", "20 1 1", {"spins"}), ("go", "1 20 20", {"naps", "threads"}),
    ("pytest-benchmark", "1 20 20", {"naps", "threads"}),
    ("tinybench", "1 20 20", {"naps", "threads"}), ("mitata", "20 1 1", {"spins"}),
    ("vitest", "20 1 1", {"spins"}),
])
def test_only_what_became_slower_is_named(project, harness, costs, slower):
    run = write_suite(project, harness)
    project.env["LOCK"] = str(project.sandbox / "lock")
    # All JavaScript harnesses are timed by the same code.
    judged = "spins" if harness in ("mitata", "vitest") else "*"
    project.config(f"speed: {{kind: bench, run: {run}, explain: false, hold: {{'{judged}': {{regress: 400%}}}}}}")
    project.write("costs", "1 1 1")
    project.commit()
    project.write("costs", costs)
    check = project.check("check", "--base", "HEAD", code=1)
    assert "run-whole" not in rules(check)
    numbers = {each["name"].rpartition("_")[2]: each for each in check["numbers"] if "verdict" in each}
    names = {"spins", "naps", "threads", "locks"} if judged == "*" else {judged}
    assert {name: each["verdict"] for name, each in numbers.items()} == {
        name: "broken" if name in slower else "held" for name in names}
    assert "naps" not in numbers or numbers["naps"]["pairing"] == "in-turn"


def test_a_worker_adapts_the_copy_of_tinybench_that_vitest_loads(project):
    require("node")
    for folder in ("node_modules", "node_modules/vitest/node_modules"):
        project.write(f"{folder}/tinybench/index.js", "exports.Bench = class { add() {} runSync() {} };")
    project.write("node_modules/vitest/vitest.mjs", """
        import { fork } from 'node:child_process';
        setImmediate(() => fork('node_modules/tinypool/worker.js'));
    """)
    project.write("node_modules/tinypool/worker.js", """
        const { prototype } = require('../vitest/node_modules/tinybench').Bench;
        const { add } = prototype;
        process.once('beforeExit', () => console.log(prototype.add !== add));
    """)
    helper = ROOT / "engine/bench/helpers/holdfast_node_bench.cjs"
    assert project.exec("node", "--require", helper, "node_modules/vitest/vitest.mjs").stdout == "true\n"


def time_on_scripted_clocks(project, call):
    """`call` advances the milliseconds `wall`, `cpu` and `queued`. Returns its reported cost, and `wall` at the end."""
    require("node")
    project.write("node_modules/tinybench/index.js", """
        class Task { run() { return this.body(); } }
        exports.Bench = class {
          add(name, body) { this.task = Object.assign(new Task(), { body }); }
          getTask() { return this.task; }
          runSync() {}
        };
    """)
    project.write("bench.js", f"""
        let [wall, cpu, queued, calls] = [0, 0, 0, 0];
        process.cpuUsage = () => ({{ user: cpu * 1000, system: 0 }});
        performance.now = () => wall;
        const fs = require('fs');
        for (const [name, own] of [['existsSync', fs.existsSync], ['readFileSync', fs.readFileSync]])
          fs[name] = (file, ...rest) => /schedstat$/.test(file) ? `0 ${{queued * 1e6}} 0` : own(file, ...rest);
        require(process.argv[2])('tinybench').then(() => {{
          const bench = new (require('tinybench').Bench)();
          bench.add('a', () => {{ {call} }});
          console.log(bench.task.run().overriddenDuration, wall);
        }});
    """)
    project.env["HOLDFAST_BENCH_MS"] = "50"
    helper = ROOT / "engine/bench/helpers/holdfast_node_bench.cjs"
    return tuple(map(float, project.exec("node", "bench.js", helper).stdout.split()))


@pytest.mark.parametrize(("settles_at", "ends_at"), [(0, 60), (90, 150), (10_000, 250)])
def test_javascript_warms_up_while_it_still_gets_faster(project, settles_at, ends_at):
    # A call's cost halves every 30 ms until it has settled.
    cost, now = time_on_scripted_clocks(project, f"cpu = wall += 0.4 / 2 ** (Math.min(wall, {settles_at}) / 30)")
    assert now == pytest.approx(ends_at, rel=0.1)
    assert (cost == pytest.approx(0.4 / 2 ** (min(settles_at, 300) / 30))) == (settles_at < ends_at)


@pytest.mark.parametrize(("cpu", "queued", "cost"), [(0.1, 0.2, 0.1), (0.1, 0, 0.3), (0.1, 0.1, 0.2), (0.5, 0.2, 0.3)],
                         ids=["behind a neighbour", "asleep", "both", "behind its own threads"])
def test_javascript_is_not_charged_for_a_neighbours_time(project, cpu, queued, cost):
    measured, _ = time_on_scripted_clocks(project, f"wall += 0.3; cpu += {cpu}; queued += {queued}")
    assert measured == pytest.approx(cost)


def test_javascript_counts_a_slow_call_in_every_few_slices(project):
    cost, _ = time_on_scripted_clocks(project, "cpu = wall += ++calls % 200 === 0 ? 5.1 : 0.1")
    assert cost == pytest.approx(0.125, rel=0.1)
