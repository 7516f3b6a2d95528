"""Real profilers put a slowdown on the line that the change adds. Each is too large for noise to hide."""
import importlib.util
import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from conftest import ROOT, finding, require_header, rules

PLANT = "/*plant*/"
LIBRARY = f"""
    struct Key {{ int size; }};
    __attribute__((noinline)) int weigh(int size) {{
      volatile int sum = 0;
      for (int i = 0; i < size; ++i) sum = sum + i;
      return sum;
    }}
    __attribute__((noinline)) bool operator<(Key a, Key b) {{
      {PLANT}
      return weigh(a.size) < b.size;
    }}
"""
BENCHMARK = """
    #include <benchmark/benchmark.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    #include "key.h"
    static void BM_Less(benchmark::State& state) {
      Key key{weigh(100000) > 0 ? 2000 : 2001};
      for (auto _ : state) benchmark::DoNotOptimize(key < key);
    }
    BENCHMARK(BM_Less);
    BENCHMARK_MAIN();
"""
MORE_CALLS = "for (volatile int i = 0; i < 49; i = i + 1) b.size += weigh(a.size + i % 2) & 1;"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def gate(project, run, setup="'true'", number="*", more=""):
    # A whole process includes its start-up, which shrinks the slowdown by a share that depends on the machine.
    threshold = "25%" if number == "process.cpu" else "400%"
    project.write(".gitignore", "bench\n")
    project.config(f"""
        speed:
          kind: bench
          setup: {setup}
          run: {run}
          hold: {{ "{number}": {{ regress: {threshold} }} }}
          {more}
        """)


def plant(project, path, line, marker=PLANT):
    """Commits the project, and then puts `line` in the marker's place. Returns that line's number."""
    project.commit()
    text = project.read(path)
    (project.root / path).write_text(text.replace(marker, line))
    return text[:text.index(marker)].count("\n") + 1


def native(project, line=MORE_CALLS, flags=""):
    require_header("benchmark/benchmark.h")
    project.write("key.h", LIBRARY)
    project.write("bench.cc", BENCHMARK)
    gate(project, "[./bench]", f"c++ -O1 {flags} bench.cc -o bench -lbenchmark -lpthread")
    return plant(project, "key.h", line)


def path_without(project, *hidden):
    folder = project.sandbox / "-".join(hidden)
    folder.mkdir()
    for program in (each for part in ("/usr/bin", "/bin") for each in Path(part).iterdir()):
        if program.name not in hidden and not os.path.lexists(folder / program.name):
            (folder / program.name).symlink_to(program)
    return {"PATH": str(folder)}


def assert_blamed(check, tool, function, path, line):
    [profile] = check["profiles"]
    first = profile["functions"][0]
    assert (profile["tool"], first["name"], first["changed"]) == (tool, function, True)
    cause = finding(check, "regression-cause")
    assert (first["file"], first["line"]) == (cause["file"], cause["line"]) == (path, line)
    return profile


@needs("valgrind")
def test_a_red_check_shows_the_changed_line_in_every_format(project):
    project.write(".valgrindrc", "--leak-check=full\n")
    line = native(project)
    done = project.run("check", "--base", "HEAD", "--out", "out", "--annotations", "github", code=1)
    [check] = json.loads(project.read("out/report.json"))["checks"]
    profile = assert_blamed(check, "callgrind", "operator<", "key.h", line)
    weigh = profile["functions"][1]
    assert (weigh["name"], weigh["changed"], weigh["baseCalls"], weigh["headCalls"]) == ("weigh", False, 1, 50)
    assert [frame["name"] for frame in profile["frames"][:3]] == ["all", "BM_Less", "operator<"]

    assert f"::warning file=key.h,line={line},title=speed%3A regression-cause::BM_Less: " in done.stdout
    assert "its calls of weigh went from 1 to 50" in done.stdout and f"Next: read key.h:{line}" in done.stdout
    results = json.loads(project.read("out/holdfast.sarif"))["runs"][0]["results"]
    [place] = [each["locations"][0]["physicalLocation"] for each in results if each["ruleId"] == "regression-cause"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("key.h", line)
    assert "operator\\<" in project.read("out/summary.md") and ">operator&lt;<" in project.read("out/report.html")
    for raw in (profile["baseFile"], profile["headFile"]):
        assert raw.startswith("out/profiles/speed/") and "weigh(int)" in project.exec("callgrind_annotate", raw).stdout

    project.write("holdfast.yml", project.read("holdfast.yml").replace("    hold:", "    explain: false\n    hold:"))
    unexplained = project.check("check", "--base", "HEAD", code=1)
    assert "profiles" not in unexplained and unexplained["result"] == check["result"] == "REGRESSED"


@needs("valgrind")
def test_a_green_check_is_not_profiled_but_why_can_be_asked(project):
    native(project, "b.size += 1;", "-g")
    assert "profiles" not in project.check("check", "--base", "HEAD")
    assert not (project.root / ".holdfast").exists()
    check = project.check("why", "speed", "BM_Less", "--base", "HEAD")
    assert rules(check) == ["regression-unexplained"] and check["result"] != "EXPLAINED"
    assert (project.root / check["profiles"][0]["headFile"]).exists()
    assert project.git("status", "--short") == "M key.h"
    assert "no-such-number" in rules(project.check("why", "speed", "BM_More", "--base", "HEAD", code=3))


@needs("valgrind")
@pytest.mark.parametrize("line, rule", [("usleep(200);", "regression-cause"),
                                        ("long time[]{0, 200000}; syscall(SYS_nanosleep, time, 0);",
                                         "regression-unexplained")])
def test_a_sleep_is_called_waiting_and_blamed_only_on_a_call_that_shows_it(project, line, rule):
    project.env["BENCHMARK_MIN_TIME"] = "0.001"
    native(project, line)
    check = project.check("check", "--base", "HEAD", code=1)
    assert [each for each in rules(check) if each.startswith("regression-")] == [rule]
    assert "spent waiting" in finding(check, rule)["message"]


@needs("valgrind")
def test_a_missing_profiler_or_a_stripped_program_is_a_note_with_the_remedy(project):
    project.write("work.c", f"int main() {{\n  {PLANT}\n  return 0;\n}}\n")
    gate(project, "[./bench]", "cc -s work.c -o bench", "process.cpu", "runs: 2")
    plant(project, "work.c", "for (volatile int i = 0; i < 30000000; ++i) {}")
    for hidden, remedy in ((["perf"], "build it with -g"), (["perf", "valgrind"], "install valgrind or perf")):
        check = project.check("check", "--base", "HEAD", code=1, env=path_without(project, *hidden))
        assert check["result"] == "REGRESSED" and remedy in finding(check, "not-profiled")["message"]


@needs("perf")
def test_perf_stands_in_for_callgrind(project):
    if project.exec("perf", "record", "-e", "cpu-clock:u", "-o", "../data", "true", code=None).returncode:
        pytest.skip("this kernel does not allow perf")
    line = native(project)
    env = path_without(project, "valgrind")
    check = project.check("why", "speed", "--base", "HEAD", env=env)
    assert assert_blamed(check, "perf", "operator<", "key.h", line)["unit"] == "ns" and check["result"] == "EXPLAINED"
    # Its files hold copies of the stack, and so of the environment.
    project.run("check", "--base", "HEAD", "--out", "out", env=env, code=1)
    assert '"perf"' in project.read("out/report.json")
    assert list(project.root.glob(".holdfast/profiles/speed/*.head.*"))
    assert not list(project.root.glob("out/**/*.head.*"))


@needs("valgrind")
def test_bisect_explains_the_commit_that_it_finds(project):
    line = native(project, flags="-g")
    good = project.git("rev-parse", "HEAD")
    culprit = project.commit()
    project.write("key.h", "// A later commit moves the lines.\n" + project.read("key.h"))
    project.commit()
    check = project.check("bisect", "speed", "--good", good)
    assert (check["result"], check["culprit"]["commit"]) == ("FOUND", culprit)
    assert_blamed(check, "callgrind", "operator<", "key.h", line)


@needs("go")
def test_go_is_profiled_by_pprof(project):
    project.env["GOCACHE"] = os.environ.get("GOCACHE", str(Path.home() / ".cache/go-build"))
    project.write("go.mod", "module example.org/words\n\ngo 1.16\n")
    project.write("words.go", f"""
        package words

        import "strings"

        type Text struct{{ body string }}

        func (text *Text) Count() int {{
            {PLANT}
            return strings.Count(text.body, " ")
        }}
        """)
    project.write("words_test.go", """
        package words

        import ("strings"; "testing")

        func BenchmarkCount(b *testing.B) {
            text := Text{strings.Repeat("word ", 1000)}
            for i := 0; i < b.N; i++ { text.Count() }
        }
        """)
    gate(project, "[go, test, -bench=., .]")
    # It allocates nothing: on a busy machine the collector's pauses and threads would make it look like waiting.
    line = plant(project, "words.go", 'for i := 0; i < 99; i++ { if strings.Count(text.body[i:], "w") == 0 { break } }')
    assert_blamed(project.check("check", "--base", "HEAD", code=1), "pprof", "Text.Count", "words.go", line)


PYTHON = """
    import functools


    def spell(number):
        return sorted(str(each) for each in range(number))


    @functools.lru_cache
    def first(number):
        return spell(number)[0]


    def firsts(count):
        return [first(3000) for _ in range(count)]
"""


@pytest.mark.skipif(not importlib.util.find_spec("pytest_benchmark"), reason="pytest-benchmark is not installed")
def test_a_lost_cache_in_python_is_put_on_the_function_that_had_it(project):
    project.write("words.py", PYTHON)
    project.write("test_it.py", "from words import firsts\n\ndef test_firsts(benchmark):\n    benchmark(firsts, 3)\n")
    gate(project, f"[{sys.executable}, -B, -m, pytest]")
    line = plant(project, "words.py", "", "@functools.lru_cache\n")
    check = project.check("check", "--base", "HEAD", code=1)
    assert_blamed(check, "cProfile", "first", "words.py", line)
    assert "is called more often, 0 → 3 times" in finding(check, "regression-cause")["detail"]


def test_a_python_script_is_profiled_whole(project):
    project.write("words.py", PYTHON + "\n\n    firsts(1500)\n")
    gate(project, f"[{sys.executable}, -B, words.py]", number="process.cpu")
    line = plant(project, "words.py", "", "@functools.lru_cache\n")
    assert_blamed(project.check("check", "--base", "HEAD", code=1), "cProfile", "first", "words.py", line)


@needs("node")
def test_a_node_script_is_profiled_whole(project):
    project.write("words.mjs", f"""
        class Text {{
          static count(text) {{
            {PLANT}
            return text.split('a').length
          }}
        }}
        for (let i = 0; i < 20000; i++) Text.count('word and '.repeat(100))
        """)
    gate(project, "[node, words.mjs]", number="process.cpu")
    line = plant(project, "words.mjs", "text = Array.from(text).reverse().join('')")
    assert_blamed(project.check("check", "--base", "HEAD", code=1), "node", "Text.count", "words.mjs", line)


def test_a_profiled_call_has_its_teardown_before_the_next(project):
    script = """if True:
        from holdfast_cprofile import profile_calls
        held = []
        def take():
            assert not held
            held.append(1)
        profile_calls(take, lambda: ((), {}), 0.02, held.pop)
    """
    project.write("../profile/.keep", "")
    env = {"PYTHONPATH": str(ROOT / "engine/profile/helpers"), "HOLDFAST_PROFILE": str(project.sandbox / "profile")}
    project.exec(sys.executable, "-B", "-c", script, env=env)
    assert "AssertionError" in project.exec(sys.executable, "-B", "-c", script.replace(", held.pop", ""), env=env,
                                            code=1).stderr
