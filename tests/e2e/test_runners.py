"""Presets on real runners. Each suite has a test that fails in even runs, one that always fails, and sound ones."""
import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest
from conftest import finding, rules

GOOGLETEST = """
#include <gtest/gtest.h>
static void log(const char* name) { FILE* file = fopen("order", "a"); fputs(name, file); fclose(file); }
TEST(Cache, Flake) { EXPECT_EQ(atoi(getenv("HOLDFAST_RUN")) % 2, 1); }
TEST(Cache, Broken) { FAIL() << "never works"; }
TEST(Cache, A) { log("a"); }
TEST(Cache, B) { log("b"); }
TEST(Disk, C) { log("c"); }
"""
CATCH2 = """
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif
#include <cstdio>
#include <cstdlib>
static bool log(const char* name) { FILE* file = fopen("order", "a"); fputs(name, file); return fclose(file) == 0; }
TEST_CASE("flake, [odd]") { SECTION("part") { CHECK(atoi(getenv("HOLDFAST_RUN")) % 2 == 1); } }
TEST_CASE("broken") { FAIL("never works"); }
TEST_CASE("a") { CHECK(log("a")); }
TEST_CASE("b") { CHECK(log("b")); }
TEST_CASE("c") { CHECK(log("c")); }
"""
CTEST = """
add_test(flake+ sh -c "exit $((1 - HOLDFAST_RUN % 2))")
add_test(broken false)
add_test(a true)
"""
PYTEST = """
import os, pytest
def test_flake(): assert int(os.environ["HOLDFAST_RUN"]) % 2
def test_broken(): assert False
@pytest.mark.parametrize("name", "abc")
def test_log(name): open("order", "a").write(name)
"""
NODE = """
const { describe, it } = require('node:test');
describe('cache', () => { it('flake (1)', () => require('node:assert').ok(process.env.HOLDFAST_RUN % 2)); });
it('broken', () => { throw new Error('never works'); });
for (const name of 'abc') it(name, () => require('node:fs').appendFileSync('order', name));
"""
GO = """
package cache
import ("os"; "strconv"; "testing")
func TestFlake(t *testing.T) { if run, _ := strconv.Atoi(os.Getenv("HOLDFAST_RUN")); run % 2 == 0 { t.Error("even") } }
func TestBroken(t *testing.T) { t.Error("never works") }
func log(name string) { old, _ := os.ReadFile("order"); os.WriteFile("order", append(old, name...), 0600) }
func TestA(t *testing.T) { log("a") }
func TestB(t *testing.T) { log("b") }
func TestC(t *testing.T) { log("c") }
"""


@dataclass
class Suite:
    file: str
    source: str
    run: list
    flake: str
    broken: str
    line: int = 0
    libraries: tuple = ()


SUITES = {
    "googletest": Suite("suite.cpp", GOOGLETEST, ["./suite"], "Cache.Flake", "Cache.Broken", 3,
                        ("-lgtest_main", "-lgtest", "-pthread")),
    "catch2": Suite("suite.cpp", CATCH2, ["./suite"], "suite.global.flake, [odd]/part", "suite.global.broken", 9,
                    ("-lCatch2WithMain",)),
    "ctest": Suite("CTestTestfile.cmake", CTEST, ["ctest"], "flake+", "broken"),
    "pytest": Suite("test_it.py", PYTEST, [sys.executable, "-m", "pytest"], "test_it.test_flake",
                    "test_it.test_broken", 2),
    "node": Suite("it.test.js", NODE, ["node", "--test"], "cache > flake (1)", "broken", 2),
    "go": Suite("it_test.go", GO, ["go", "test", "-vet=off"], "cache.TestFlake", "cache.TestBroken", 3),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """What is slow to build, shared by the tests."""
    return tmp_path_factory.mktemp("built")


def install(project, built, name):
    suite = SUITES[name]
    project.env.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", GOCACHE=str(built / "go"), CGO_ENABLED="0")
    project.write("go.mod", "module cache\n")
    project.write(suite.file, suite.source)
    if suite.libraries and not (built / name).exists():
        libraries = suite.libraries
        if name == "catch2" and os.path.exists("/usr/include/catch2/catch_all.hpp"):
            libraries = ("-lCatch2Main", "-lCatch2")
        subprocess.run(["c++", suite.file, "-o", built / name, *libraries], cwd=project.root, check=True)
    if suite.libraries:
        (project.root / "suite").symlink_to(built / name)
    return suite


@pytest.mark.parametrize("name", SUITES)
def test_the_flake_and_the_bug_are_named_where_exit_codes_see_only_a_bug(project, built, name):
    suite = install(project, built, name)
    check = project.check("hunt", "--times", "2", "--", *suite.run, code=1)
    assert check["result"] == "FLAKY"
    assert {test["id"]: test["result"] for test in check["tests"] if test["failed"]} == {
        suite.flake: "FLAKY", suite.broken: "STABLE-FAIL"}
    assert "flaky" not in rules(check) and "unaccounted-failure" not in rules(check)
    if suite.line:
        flake = finding(check, "flaky-test")
        assert (flake["file"], flake["line"]) == (suite.file, suite.line)


def test_without_the_preset_it_looks_like_a_plain_bug(project, built):
    install(project, built, "googletest")
    assert project.check("hunt", "--runner", "none", "./suite", code=1)["result"] == "STABLE-FAIL"


@pytest.mark.parametrize("name", [name for name in SUITES if name != "ctest"])
def test_the_seed_decides_the_order(project, built, name):
    suite = install(project, built, name)
    for _ in range(2):
        project.run("hunt", "--times", "3", "--seed", "5", "--no-twice", "--runner", name, "--", *suite.run, code=1)
    orders = [project.read("order")[start:start + 3] for start in range(0, 18, 3)]
    assert orders[:3] == orders[3:] and len(set(orders)) > 1


@pytest.mark.parametrize("name", SUITES)
def test_only_new_tests_get_extra_runs(project, built, name):
    suite = install(project, built, name)
    # The base lists every test but the flake, whatever the runner.
    old = [test["id"] for test in project.check("hunt", "--times", "2", "--", *suite.run, code=1)["tests"]]
    project.write("base.tap", "".join(f"ok - {test}\n" for test in old if test != suite.flake))
    project.write("tests", "#!/bin/sh\necho TAP version 13; cat base.tap\n")
    base = project.commit()
    project.write("tests", f'#!/bin/sh\nexec {" ".join(suite.run)} "$@"\n')
    project.config(f"unit: {{ kind: flake, run: [./tests], runner: {name}, runs: 2, new_tests: {{ runs: 2 }} }}")
    check = project.check("check", "--base", base, code=1)
    assert {test["id"]: test["passed"] + test["failed"] for test in check["tests"]} == {
        test: 4 if test == suite.flake else 2 for test in old}


def test_a_template_does_the_same_for_any_runner(project):
    project.write("names", "old\n")
    project.write("runner", """
        #!/bin/sh
        [ "$1" = --tap ] || exit 0
        for name in $(grep -E "${3:-.}" names); do
          [ $name.$HOLDFAST_RUN = new.7 ] && printf 'not '
          echo "ok - $name"
        done
        echo 1..$(grep -cE "${3:-.}" names)
    """)
    project.config("""
        unit:
          kind: flake
          run: [./runner]
          runs: 2
          runner: { report: --tap, select: [--grep, "{pattern}"] }
          new_tests: { runs: 10 }
    """)
    assert rules(project.check("check")) == ["new-tests-unknown"]
    base = project.commit()
    assert project.check("check", "--base", base)["runs"] == 2
    project.write("names", "old\nnew\n")
    check = project.check("check", "--base", base, code=1)
    assert (check["result"], check["runs"]) == ("FLAKY", 12)
    assert finding(check, "flaky-test")["message"].startswith("new failed 1 of 12")


@pytest.mark.parametrize("runner", ["none", "preset"])
@pytest.mark.parametrize("name, nothing", [("googletest", "--gtest_filter=None"), ("ctest", "-R None")])
def test_a_runner_that_ran_nothing_is_untrusted(project, built, name, nothing, runner):
    suite = install(project, built, name)
    words = nothing.split()
    check = project.check("hunt", "--runner", name if runner == "preset" else runner, "--", *suite.run, *words, code=3)
    assert rules(check) == ["nothing-ran"]


def test_go_s_cached_results_are_untrusted(project, built):
    install(project, built, "go")
    command = ["go", "test", "-vet=off", "-run=TestQuiet", "./..."]
    project.write("quiet_test.go", 'package cache\nimport "testing"\nfunc TestQuiet(t *testing.T) {}\n')
    assert rules(project.check("hunt", "--times", "2", "--runner", "none", "--", *command, code=3)) == ["nothing-ran"]
    assert project.check("hunt", "--times", "2", "--", *command)["result"] == "STABLE-PASS"


NODE_HEAD = "const {after, describe, it} = require('node:test'); const even = process.env.HOLDFAST_RUN % 2 == 0;\n"
GO_MAIN = """
package cache
import ("os"; "testing")
var even = os.Getenv("HOLDFAST_RUN") == "2"
func TestA(t *testing.T) { if even { t.Error("flake") } }
func TestMain(m *testing.M) { code := m.Run(); if even { WORSE }; os.Exit(code) }
"""
PYTEST_ENDING = """
import os, pytest
@pytest.fixture
def even(): return os.environ["HOLDFAST_RUN"] == "2"
def testA(even): assert not even
def test_last(even):
    if even: WORSE
"""


@pytest.mark.parametrize("name, source, plain, worse, rule", [
    ("ctest", 'add_test(A sh -c "[ $HOLDFAST_RUN = 1 ] || WORSE")', "false", "kill -SEGV $$", "flaky-test"),
    ("ctest", 'add_test(A sh -c "[ $HOLDFAST_RUN = 1 ] || WORSE")', "false",
     'sleep 600")\nif($ENV{HOLDFAST_RUN} EQUAL 2)\nset_tests_properties(A PROPERTIES TIMEOUT 0.1)\nendif()\nset(x "',
     "flaky-test"),
    ("go", GO_MAIN, "", 'panic("teardown")', "unaccounted-failure"),
    ("node", NODE_HEAD + "describe('s', () => { after(() => { WORSE }); it('A', () => { if (even) throw 1; }); });",
     "", "if (even) throw Error('leak');", "unaccounted-failure"),
    ("node", NODE_HEAD + "it('A', {timeout: even ? 50 : Infinity}, () => { if (even) WORSE; });",
     "throw 1", "return new Promise((done) => setTimeout(done, 100))", "flaky-test"),
    ("pytest", PYTEST_ENDING, "pass", "pytest.exit('gone', returncode=3)", "unaccounted-failure"),
], ids=["ctest-crash", "ctest-timeout", "go-panic", "node-hook", "node-timeout", "pytest-abort"])
def test_quarantine_excuses_a_plain_failure_and_nothing_worse(project, built, name, source, plain, worse, rule):
    suite = install(project, built, name)
    entry = {"test": "*A", "until": "2999-01-01", "reason": "known"}
    project.config("unit: " + json.dumps(
        {"kind": "flake", "run": suite.run, "runs": 2, "shuffle": False, "quarantine": [entry]}))
    project.write(suite.file, source.replace("WORSE", plain))
    assert "quarantined" in rules(project.check("check"))
    project.write(suite.file, source.replace("WORSE", worse))
    assert rule in rules(project.check("check", code=1))


def test_a_report_that_goes_elsewhere_is_named(project, built):
    install(project, built, "googletest")
    own = ["./suite", "--gtest_filter=Disk.*", "--gtest_output=xml:mine.xml"]
    assert len(project.check("hunt", "--", *own)["tests"]) == 1
    in_folder = [*own[:2], "--gtest_output=xml:out/"]
    assert "--report" in finding(project.check("hunt", "--", *in_folder), "tests-not-read")["next"]
    project.write("old.xml", "")
    check = project.check("hunt", "--report", "*.xml", "--", *own)
    assert (rules(check), len(check["tests"])) == ([], 1)
    assert {"label": "stale, not read", "value": "old.xml"} in check["facts"]
    assert "twice" in project.run("hunt", "--from", "mine.xml", "./mine.xml", code=2).stderr
