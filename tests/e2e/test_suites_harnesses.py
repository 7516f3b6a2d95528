"""Real suites of pytest-benchmark, Catch2 and vitest go through the scheduler.

In each, `grows` does as much work as the file `size` says, `steady` never changes, and `unwanted` fails if the user's
filter is lost.
"""
import importlib.util
import runpy
import shutil
import sys

import pytest
from conftest import ROOT, require_header, rules

needs_pytest_benchmark = pytest.mark.skipif(not importlib.util.find_spec("pytest_benchmark"),
                                            reason="pytest-benchmark is not installed")


def verdicts(project, run, size=200_000, code=1, setup="'true'", profiled=None):
    """Each benchmark's verdict, by the end of its name, after `size` was changed from 200. `profiled` is the
    function that a profile must put first."""
    project.config(f"""
        speed:
          kind: bench
          setup: {setup}
          explain: {str(profiled is not None).lower()}
          run: {run}
          hold:
            "*": {{ regress: 2000% }}
        """)
    project.write("size", "200")
    project.commit()
    project.write("size", f"{size}\n")
    check = project.check("check", "--base", "HEAD", code=code)
    assert "run-whole" not in rules(check)
    assert profiled is None or check["profiles"][0]["functions"][0]["name"] == profiled
    return {number["name"].rpartition("_")[2]: number["verdict"] for number in check["numbers"] if "verdict" in number}


def write_pytest_suite(project):
    project.write("lib/work.py", "SIZE = int(open('size').read())")
    project.write("bench/test_a.py", f"""
        import pytest
        from work import SIZE

        @pytest.mark.benchmark(group="sums")
        def test_grows(benchmark):
            benchmark(sum, range(SIZE))

        def test_unwanted(benchmark):
            assert False

        def test_ordinary():
            print(file=open({str(project.sandbox / "ordinary")!r}, "a"))
        """)
    project.write("bench/test_b.py", """
        class TestB:
            def test_steady(self, benchmark):
                benchmark(sum, range(200))
        """)
    return f"PYTHONPATH=lib {sys.executable} -B -m pytest bench -k 'not unwanted'"


@needs_pytest_benchmark
def test_pytest_benchmark_names_the_slower_one(project):
    run = write_pytest_suite(project) + ' --benchmark-json="$HOLDFAST_REPORT"'
    assert verdicts(project, run) == {"grows": "broken", "steady": "held"}
    assert len((project.sandbox / "ordinary").read_text()) <= 2


@needs_pytest_benchmark
def test_pytest_benchmark_holds_and_saves_nothing(project):
    run = write_pytest_suite(project) + " --benchmark-name=short --benchmark-autosave"
    assert verdicts(project, run, size=200, code=0) == {"grows": "held", "steady": "held"}
    assert not list(project.root.glob(".benchmarks/*/*.json"))


@needs_pytest_benchmark
def test_a_short_run_of_pytest_neither_compiles_again_nor_asks_git(project):
    run = write_pytest_suite(project)
    log = f"file=open({str(project.sandbox / 'log')!r}, 'a')"
    project.write("lib/sitecustomize.py", f"""
        import sys
        print("python", {log})
        sys.addaudithook(lambda event, details: event == "subprocess.Popen" and print(details[0], {log}))
        """)
    project.write("lib/work.py", f"""
        import os
        SIZE = int(open("size").read())
        print("cached" if os.path.exists(__spec__.cached) else "compiled", {log})
        """)
    project.write("bench/conftest.py", """
        import sys

        def pytest_runtest_call():
            assert sys.dont_write_bytecode and sys.pycache_prefix is None
        """)
    assert verdicts(project, run, size=200, code=0) == {"grows": "held", "steady": "held"}
    noted = (project.sandbox / "log").read_text().split()
    assert "python" in noted and "git" not in noted and "file" not in noted
    # Each side's list and whole run are watched, so they must read the source.
    assert noted.count("compiled") == 4 and "cached" in noted
    assert not list(project.root.rglob("*.pyc"))


def test_a_timers_precision_is_found_however_coarse_or_delayed_it_is():
    precision_of = runpy.run_path(str(ROOT / "engine/bench/helpers/holdfast_pytest_benchmark.py"))["precision_of"]
    assert precision_of(iter([0, 900, 902, 904, 906, 908]).__next__) == 2
    assert precision_of((call // 100_000 * 10 for call in range(1_000_000)).__next__) == 10


def test_catch2_names_the_slower_one(project):
    require_header("catch2/catch.hpp")
    project.write("bench.cpp", """
        #define CATCH_CONFIG_MAIN
        #define CATCH_CONFIG_ENABLE_BENCHMARKING
        #include <catch2/catch.hpp>
        #include <fstream>
        // Spares each process the two seconds in which Catch2 would measure its clock.
        namespace Catch::Benchmark {
        template <> Environment<FloatDuration<default_clock>> Detail::measure_environment<default_clock>() {
          return {{std::chrono::nanoseconds(100), {}}, {}};
        }
        }
        int spin(int size) { volatile int last = 0; while (size--) last = size; return last; }
        TEST_CASE("spins, [all]", "[!benchmark][a]") {
          int size = 0;
          std::ifstream("size") >> size;
          BENCHMARK("grows") { return spin(size); };
          BENCHMARK("steady") { return spin(200); };
        }
        TEST_CASE("unwanted") { FAIL(); }
        """)
    built = project.sandbox / "bench"
    project.exec("c++", "-std=c++17", "bench.cpp", "-o", built)
    found = verdicts(project, "[./bench, '[a],[b]']", setup=f"cp {built} bench")
    assert found == {"grows": "broken", "steady": "held"}


@pytest.mark.skipif(not shutil.which("vitest"), reason="vitest is not installed")
def test_vitest_names_the_slower_one(project):
    project.write("package.json", '{"type": "module"}')
    project.write("a.bench.js", """
        import { readFileSync } from 'node:fs';
        import { bench, describe } from 'vitest';
        const size = Number(readFileSync('size', 'utf8'));
        const spin = (count) => { for (let at = 0; at < count; at++) globalThis.last = Math.random(); };
        describe('spins (all)', () => {
          bench('grows', () => spin(size));
          bench('steady', () => spin(200));
          bench('unwanted', () => process.exit(1));
        });
        """)
    found = verdicts(project, "vitest bench --pool threads -t 'grows|steady'", profiled="spin")
    assert found == {"grows": "broken", "steady": "held"}
