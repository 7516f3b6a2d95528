"""pytest-codspeed and asv, from `init` to a verdict, and the formats of size-limit and hyperfine 2."""
import json

import pytest
from conftest import require

LIBRARY = "def total(n):\n    return sum(range(n * %d))\n\ndef steady():\n    return sorted(range(500))\n"
SUITES = {
    "codspeed": {"pyproject.toml": '[dependency-groups]\nbench = ["pytest-codspeed"]\n', "bench/test_b.py": """
        import lib, pytest

        @pytest.mark.benchmark
        @pytest.mark.parametrize("n", [1000, 2000])
        def test_total(n):
            lib.total(n)

        def test_steady(benchmark):
            assert benchmark(lib.steady)[0] == 0

        def test_emptied(benchmark):
            items = []
            benchmark.pedantic(lambda: items.pop() + lib.steady()[0], setup=lambda: items.append(1))

        def test_plain():
            assert False
    """},
    "asv": {"asv.conf.json": '{\n// "benchmark_dir": "old",\n"version": 1, "benchmark_dir": "perf"}\n',
            "perf/__init__.py": "", "perf/sums.py": """
        import lib

        class Total:
            params = [0, 1000, 2000]

            def setup_cache(self):
                return 1

            def setup(self, cached, n):
                if n == 0:
                    raise NotImplementedError

            def time_total(self, cached, n):
                lib.total(n * cached)

        def time_steady():
            lib.steady()

        def track_count():
            return 7
    """},
}


@pytest.mark.parametrize("harness", SUITES)
def test_init_finds_it_and_only_what_slowed_is_broken(project, harness):
    require(f"where-is-{harness}")
    project.env["PATH"] = f"{project.exec(f'where-is-{harness}').stdout.strip()}/bin:{project.env['PATH']}"
    for name, text in {**SUITES[harness], "lib.py": LIBRARY % 1, ".gitignore": "__pycache__\n"}.items():
        project.write(name, text)
    project.run("init", "--no-run")
    project.write("holdfast.yml", project.read("holdfast.yml").replace("regress: 5%", "regress: 100%"))
    project.commit()
    project.write("lib.py", "# The same.\n" + LIBRARY % 1)
    assert len(project.check("check", "speed", "--base", "HEAD")["numbers"]) == 4
    project.write("lib.py", LIBRARY % 20)
    check = project.check("check", "speed", "--base", "HEAD", code=1)
    assert sorted("total" in number["name"] for number in check["numbers"] if number["verdict"] == "broken") == [
        True, True]
    assert check["profiles"][0]["tool"] == "cProfile"


def hyperfine(mean, code=0):
    figures = {"mean": mean, "stddev": 0.01, "median": mean, "min": mean}
    return json.dumps({"schema_version": 2, "results": [{
        "command": "./a", "summary": {"time_wall_clock": figures},
        "measurements": [{"time_wall_clock": {"value": mean, "unit": "second"}, "exit_code": code}]}]})


def read(project, text, code=0):
    project.write("out.txt", text.encode())
    return project.check("repeat", "--runs", "2", "--", "cat", "out.txt", code=code)


@pytest.mark.parametrize("text, numbers", [
    (hyperfine(0.25), {"./a": (0.25, "s")}),
    ('[{"name": "a.js", "passed": true, "size": 19, "sizeLimit": 1000}]', {"a.js": (19, "B")}),
    ("  \n  a.js\n  Size limit: 1 kB\n  Size:       19 B brotlied\n  \n  all of it\n  Size: 1.5 kB gzipped\n  \n",
     {"a.js": (19, "B"), "all of it": (1.5, "kB")}),
    ("  \n  Size limit: 1 kB\n  Size:       19 B brotlied\n  \n", {"size": (19, "B")}),
])
def test_a_format_is_read(project, text, numbers):
    assert {each["name"]: (each["median"], each["unit"]) for each in read(project, text)["numbers"]
            if ":" not in each["name"] and not each["name"].startswith("process.")} == numbers


@pytest.mark.parametrize("text, said", [
    (hyperfine(0.25, code=1), "status other than 0"),
    (hyperfine(0.25).replace("time_wall_clock", "wall"), "format has changed"),
    ('{"machine_info": {}, "benchmarks": [{"id": "a", "mean": 1}]}', "format has changed"),
    ('{"context": {"num_cpus": 2}, "benchmarks": [{"name": "a", "wall": 1}]}', "format has changed"),
])
def test_a_failed_run_or_a_changed_format_says_so(project, text, said):
    assert said in json.dumps(read(project, text, code=2)["findings"])
