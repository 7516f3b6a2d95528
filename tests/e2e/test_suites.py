"""Real Google Benchmark and Go suites through the scheduler. A slowdown is tenfold and the threshold threefold, so that
no load on the machine decides a verdict."""
import json
import os
import shutil
import socket
from pathlib import Path

import pytest
from conftest import finding, linux_only, rules

needs_benchmark = pytest.mark.skipif(not Path("/usr/include/benchmark/benchmark.h").exists(),
                                     reason="Google Benchmark is not installed")
SUITE = """
    #include <arpa/inet.h>
    #include <benchmark/benchmark.h>
    #include <fcntl.h>
    #include <sys/file.h>
    #include <unistd.h>
    #include <cstdlib>
    extern int work, nap;
    void spin(benchmark::State& state, int steps) {
      for (auto _ : state) for (int i = 0; i < steps; ++i) benchmark::DoNotOptimize(i);
    }
    void BM_work(benchmark::State& state) { spin(state, work); }
    void BM_nap(benchmark::State& state) { for (auto _ : state) usleep(nap); }
    void BM_lock(benchmark::State& state) {
      const int file = open(getenv("LOCK"), O_CREAT | O_RDWR, 0600);
      if (flock(file, LOCK_EX | LOCK_NB) != 0) abort();
      spin(state, 1000);
      close(file);
    }
    void BM_port(benchmark::State& state) {
      sockaddr_in address{AF_INET, htons(atoi(getenv("PORT"))), {htonl(INADDR_LOOPBACK)}};
      const int port = socket(AF_INET, SOCK_DGRAM, 0);
      if (bind(port, (sockaddr*)&address, sizeof address) != 0) state.SkipWithError("in use");
      spin(state, 1000);
      close(port);
    }
    BENCHMARK(BM_work);
    BENCHMARK(BM_nap)->UseRealTime();
    BENCHMARK(BM_lock);
    BENCHMARK(BM_port);
    BENCHMARK_MAIN();
"""


def verdicts(check):
    return {number["name"]: number["verdict"] for number in check["numbers"] if "verdict" in number}


@pytest.fixture
def native(project):
    project.write("suite.cpp", SUITE)
    project.write("cost.cpp", "int work = 1000, nap = 1000;")
    project.write("Makefile", "bench: suite.o cost.o\n\tc++ $^ -lbenchmark -lpthread -o $@\n")
    project.write(".gitignore", "*.o\nbench\nshard-*\n")
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        project.env.update(PORT=str(probe.getsockname()[1]), LOCK=str(project.sandbox / "lock"))
    project.config("speed: {kind: bench, setup: make, run: ./bench, hold: {'BM_*': {regress: 200%, rule_out: 500%}}}")
    project.commit()
    return project


@needs_benchmark
def test_a_suite_with_a_lock_and_a_port_holds_and_its_slowdowns_are_named(native):
    check = native.check("check", "--base", "HEAD", "--measure", "all")
    assert check["summary"] == "4 unchanged"
    assert "run-whole" not in rules(check)
    native.write("cost.cpp", "int work = 10000, nap = 30000;")
    for shard in (1, 2):
        native.run("check", "--base", "HEAD", "--shard", f"{shard}/2", "--out", f"shard-{shard}", code=1)
        [part] = json.loads(native.read(f"shard-{shard}/report.json"))["checks"]
        assert len(verdicts(part)) == 2
    merged = native.check("merge", "shard-1", "shard-2", code=1)
    assert verdicts(merged) == {"BM_work": "broken", "BM_nap/real_time": "broken", "BM_lock": "held", "BM_port": "held"}


@linux_only
@needs_benchmark
def test_a_slowdown_is_confirmed_over_layouts_that_really_move_the_code(project):
    # Its time is a function of where it lies, and of `factor`.
    project.write("suite.cpp", """
        #include <benchmark/benchmark.h>
        #include <cstdint>
        extern double factor;
        extern int unlucky;
        void BM_placed(benchmark::State& state) {
          const auto place = reinterpret_cast<std::uintptr_t>(&BM_placed) / 16 % 4;
          const bool is_unlucky = static_cast<int>(place) == unlucky;
          for (auto _ : state) state.SetIterationTime(0.001 * factor * (is_unlucky ? 1.3 : 1));
          state.counters["place"] = static_cast<double>(place);
        }
        BENCHMARK(BM_placed)->UseManualTime();
        BENCHMARK_MAIN();
    """)
    project.write("cost.cpp", "double factor = 1; int unlucky = -1;")
    project.write("Makefile", "CXXFLAGS = -falign-functions=16 -O1\n"
                              "bench: suite.o cost.o\n\tc++ $^ -lbenchmark -lpthread -o $@\n")
    project.write(".gitignore", "*.o\nbench\n")
    project.config("speed: {kind: bench, setup: make, run: [./bench], hold: {'BM_*': {regress: 5%}}}")
    project.commit()
    project.exec("make")
    place = json.loads(project.exec("./bench", "--benchmark_format=json").stdout)["benchmarks"][0]["place"]
    project.write("cost.cpp", f"double factor = 1; int unlucky = {place};")
    moved = project.check("check", "--base", "HEAD", "--seed", "1")
    assert (moved["verdict"], moved["numbers"][0]["comparison"]["layouts"]) == ("held", 8)
    project.write("cost.cpp", "double factor = 1.1; int unlucky = -1;")
    slower = project.check("check", "--base", "HEAD", code=1)
    assert "8 code layouts" in finding(slower, "regression")["detail"]
    assert project.git("status", "--porcelain") == "M cost.cpp"


@pytest.mark.skipif(not shutil.which("go"), reason="Go is not installed")
def test_go_packages_and_sub_benchmarks_keep_the_names_of_a_whole_run(project):
    source = """
        package %s
        import "testing"
        func BenchmarkGet(b *testing.B) {
            for _, name := range []string{"size-64", "a (b)+"} {
                b.Run(name, func(b *testing.B) { b.ReportMetric(%d+float64(len(name)), "ns/op") })
            }
        }
        func BenchmarkSkipped(b *testing.B) { b.Skip() }
    """
    project.write("go.mod", "module example.com/m\ngo 1.19\n")
    for package in "ab":
        project.write(f"{package}/x_test.go", source % (package, 100))
    project.env["GOCACHE"] = os.environ.get("GOCACHE", str(Path.home() / ".cache/go-build"))
    command = "go test -run '^$' -bench . -benchtime 1x ./..."
    project.config(f"speed: {{kind: bench, run: \"{command}\", hold: {{'*': {{regress: 5%}}}}}}")
    project.commit()
    check = project.check("check", "--base", "HEAD")
    assert "run-whole" not in rules(check)
    whole = project.check("repeat", "--runs", "2", "--warmup", "0", "--", "sh", "-c", command)
    assert verdicts(check) == {number["name"]: "held" for number in whole["numbers"]}
    project.write("b/x_test.go", source % ("b", 120))
    broken = [name for name, verdict in verdicts(project.check("check", "--base", "HEAD", code=1)).items()
              if verdict == "broken"]
    assert broken == ["BenchmarkGet/size-64 (example.com/m/b)", "BenchmarkGet/a_(b)+ (example.com/m/b)"]


def test_a_template_drives_a_script_and_calibrate_measures_it(project):
    project.write("bench", """
        #!/bin/sh
        [ "$1" != --list ] || exec printf 'parse\\nlex it\\n'
        for name in parse 'lex it'; do
          [ "${2:-$name}" != "$name" ] || echo "time: $(cat "$name").$HOLDFAST_RUN ms"
        done
    """)
    project.write("parse", "100")
    project.write("lex it", "200")
    project.config("""
        speed:
          kind: bench
          run: [./bench]
          harness: { list: --list, select: [--only, "{name}"] }
          hold: { "time*": { regress: 5% } }
    """)
    project.commit()
    assert verdicts(project.check("check", "--base", "HEAD")) == {"time": "held", "time#2": "held"}
    project.write("lex it", "220")
    check = project.check("check", "--base", "HEAD", code=1)
    assert (verdicts(check), rules(check)) == ({"time": "held", "time#2": "broken"}, ["regression"])
    assert '"time*": { regress: 1%, rule_out: 4% }' in project.run("calibrate").stdout


def test_pairs_keep_to_the_cpus_that_holdfast_may_use(project):
    cpu = max(os.sched_getaffinity(0))
    project.write("bench", "#!/bin/sh\ngrep Cpus_allowed_list /proc/self/status >> masks; echo t: 100.$HOLDFAST_RUN ms")
    project.exec("taskset", "-c", cpu, "holdfast", "compare", "--number", "t", "--pairing", "in-turn",
                 "./bench", "./bench")
    assert set(project.read("masks").split()) == {"Cpus_allowed_list:", str(cpu)}


@pytest.mark.parametrize("flag, value, message", [("--pairing", "both", "auto, together, in-turn"),
                                                  ("--harness", "gtest", "google-benchmark"),
                                                  ("--rule-out", "1%", "below the 5%")])
def test_a_wrong_setting_is_named(project, flag, value, message):
    assert message in project.run("compare", flag, value, "true", "true", code=2).stderr
