"""Harnesses are recognised without a flag, and read with the right values."""
import json
import statistics
import sys

import pytest
from conftest import require, require_header

SCALES = {"ps": 1e-12, "ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1}
MEASURES = {
    "throughput": "bytes_per_second", "MB/s": "throughput", "B/op": "bytes", "allocs/op": "allocs",
    "auxMetricUnits": "auxMetricUnits", "Estimated Cycles": "Estimated Cycles", "stats.median": "median",
    "median": "median", "Memory.BytesAllocatedPerOperation": "bytes",
}
WITH_FAILED_ROWS = {"libtest/one_failed.txt", "asv-console/six.txt"}


def repeat(project, *command, options=(), code=None, runs=2):
    return project.check("repeat", "--runs", runs, "--warmup", "0", *options, "--", *command, code=code)


def numbers(check):
    return {number["name"]: number for number in check["numbers"]}


def name_of(expected, found):
    """The name that holdfast gives to an entry of expected.json."""
    suffix = f" ({expected['pkg']})" if "pkg" in expected else ""
    measure = MEASURES.get(expected.get("field", expected["unit"]))
    suffix += f":{measure}" if measure else ""
    name = expected["name"] + suffix
    return name if name in found else expected["name"].rpartition("-")[0] + suffix


def folded(path, name):
    """The median of a Go benchmark's repetitions."""
    return statistics.median(float(line.split()[2]) for line in path.read_text().splitlines() if line.startswith(name))


def test_every_published_sample_is_read(project, corpus):
    folder = corpus / "corpus/bench"
    samples = json.loads((folder / "expected.json").read_text())
    assert any(sample["benchmarks"] for sample in samples.values())
    for file, sample in samples.items():
        check = repeat(project, "cat", folder / file, code=2 if file in WITH_FAILED_ROWS else 0)
        found = numbers(check)
        for expected in sample["benchmarks"]:
            if expected.get("aggregate"):
                assert expected["name"] not in found
                continue
            number = found[name_of(expected, found)]
            value = folded(folder / file, expected["name"]) if "occurrence" in expected else expected["number"]
            unit = expected["unit"] or expected.get("implied_unit", "")
            assert number["unit"] == unit.replace("GB/s", "GiB/s"), (file, expected)
            assert number["median"] == pytest.approx(value, rel=1e-9), (file, expected)


@pytest.mark.parametrize("name", ["catch2", "gbench-console", "gbench-json", "hyperfine", "hyperfine-close", "openssl",
                                  "pytest-benchmark", "time", "zstd"])
def test_consecutive_runs_keep_their_shape(project, corpus, name):
    script = 'for n in out err; do f="$0/run$HOLDFAST_RUN.$n"; [ ! -f "$f" ] || cat "$f"; exec >&2; done'
    # Google Benchmark's runs include a benchmark that reports an error.
    options = ("--drop", "^BM_skip") if name == "gbench-console" else ()
    check = repeat(project, "sh", "-c", script, corpus / "corpus/runs" / name, options=options, runs=3)
    assert check["result"] in (("UNTRUSTED",) if name == "gbench-json" else ("STABLE", "UNSTABLE")), check["findings"]
    assert check["numbers"]


def test_a_row_that_reports_an_error_is_untrusted(project):
    rows = "Benchmark  Time  CPU  Iterations\nBM_a  5 ns  5 ns  100\n"
    project.write("good", rows)
    project.write("bad", rows + "BM_b  ERROR OCCURRED: 'no input'\n")
    assert list(numbers(repeat(project, "cat", "good", code=0))) == ["BM_a", "BM_a:cpu"]
    assert "no input" in str(repeat(project, "cat", "bad", code=2)["findings"])


def test_format_overrides_recognition(project):
    project.write("out", "BenchmarkA-8 100 5 ns/op\nrss: 3 MB\n")
    assert "rss" not in numbers(repeat(project, "cat", "out", code=0))
    assert "rss" in numbers(repeat(project, "cat", "out", options=("--format", "text"), code=0))
    assert repeat(project, "cat", "out", options=("--format", "jmh"), code=2)["verdict"] == "untrusted"


def assert_timed(check, name):
    assert check["result"] in ("STABLE", "UNSTABLE"), check["findings"]
    number = numbers(check)[name]
    # Each subject below sleeps for a millisecond, and no load can make that quicker.
    assert number["median"] * SCALES[number["unit"].removesuffix("/op")] >= 0.0009


def test_live_google_benchmark(project):
    require_header("benchmark/benchmark.h")
    project.write("b.cpp", """
        #include <benchmark/benchmark.h>
        #include <unistd.h>
        void nap(benchmark::State& state) { for (auto _ : state) usleep(1000); }
        BENCHMARK(nap)->Iterations(2)->Repetitions(2);
        BENCHMARK_MAIN();
    """)
    project.exec("c++", "b.cpp", "-lbenchmark", "-lpthread", "-o", "b")
    for flag in ("--benchmark_format=console", "--benchmark_format=json", "--benchmark_report_aggregates_only"):
        assert_timed(repeat(project, "./b", flag), "nap/iterations:2/repeats:2")


def test_live_hyperfine(project):
    require("hyperfine")
    assert_timed(repeat(project, "hyperfine", "-N", "--runs", "3", "sleep 0.001"), "sleep 0.001")
    assert_timed(repeat(project, "sh", "-c", 'hyperfine -N -r 3 --export-json "$HOLDFAST_REPORT" "sleep 0.001"'),
                 "sleep 0.001:median")


def test_live_pytest_benchmark(project):
    pytest.importorskip("pytest_benchmark")
    project.write("test_b.py", """
        import time
        def test_nap(benchmark):
            benchmark.pedantic(time.sleep, args=(0.001,), rounds=3)
    """)
    assert_timed(repeat(project, sys.executable, "-m", "pytest", "test_b.py"), "test_nap")
