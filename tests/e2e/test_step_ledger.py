"""A red run of the suite passes only if each failure is accounted for, and none can hide another."""
import json
import os

import pytest
from conftest import require, rules

PYTEST = ["/usr/bin/python3", "-B", "-m", "pytest", "-p", "no:cacheprovider"]
JUNIT = """echo "<testsuite><testcase name='timer'>$f</testcase>$more</testsuite>" > "$HOLDFAST_REPORT"; [ -z "$f" ]"""
LATE = """f="<failure message='late'/>\""""


def step(project, *command, code, options=()):
    return project.check("test", "--base", "HEAD", *options, "--", *command, code=code)


def test_a_flake_that_the_base_has_not_shown_fails_unless_that_is_waived(project):
    project.write("suite", f'[ "$HOLDFAST_RUN" != 1 ] || {LATE}\n{JUNIT}')
    project.commit()
    quick = ["--budget", "3s"]
    check = step(project, "sh", "suite", code=3, options=quick)
    assert (check["verdict"], rules(check)) == ("inconclusive", ["flake-unexplained"])
    assert "quarantine" in check["findings"][0]["detail"]
    step(project, "sh", "suite", code=0, options=[*quick, "--unexplained", "pass"])
    for index in (1, 2):
        project.run("test", "--base", "HEAD", *quick, "--shard", f"{index}/2", "--out", f"../{index}", "--",
                    "sh", "suite", code=None)
    project.run("merge", "../2", "../1", code=3)


@pytest.mark.parametrize("leak, code", [(False, 0), (True, 1)])
def test_an_excused_flake_hides_no_later_step_of_a_slow_suite(project, leak, code):
    project.write("suite", f"""
        [ $((HOLDFAST_RUN % 3)) != 1 ] || {LATE}
        [ -n "$1" ] || {{ [ "$HOLDFAST_RUN" != 1 ] || sleep 2.1; more="<testcase name='slow'/>"; }}
        {JUNIT} || exit 1
        [ -n "$1" ] || [ ! -e leak ]
    """)
    project.config("t: { kind: test, budget: 10s, run: [sh, suite], runner: { select: ['{name}'] } }")
    project.commit()
    if leak:
        project.write("leak", "")
    project.run("check", "--base", "HEAD", code=code)


@pytest.mark.parametrize("flag, bug, code, whole_runs", [("-j1", False, 0, 1), ("--stop-on-failure", True, 1, 2)])
def test_a_list_with_a_result_for_each_test_spares_a_slow_suite_its_second_run(project, flag, bug, code, whole_runs):
    require("ctest")
    project.write("CTestTestfile.cmake", """
        add_test(slow sh -c "echo >> $ENV{HOME}/runs; test $HOLDFAST_RUN != 1 || sleep 2.1")
        add_test(flake sh -c "test $((HOLDFAST_RUN % 3)) != 1")
        add_test(last sh -c "test ! -e bug")
    """)
    project.write(".gitignore", "Testing")
    project.commit()
    project.write("bug" if bug else "README", "")
    step(project, "ctest", flag, code=code, options=["--budget", "10s"])
    assert len(project.read("../home/runs")) == whole_runs


def test_a_base_that_fails_only_without_its_prerequisite_excuses_nothing(project):
    project.write("suite", f"""
        {{ [ -z "$1" ] && {{ [ ! -e racy ] || [ $(($(echo >> n; wc -l < n) % 2)) = 0 ]; }}; }} || {LATE}
        {JUNIT}
    """)
    project.config("t: { kind: test, budget: 20s, run: [sh, suite], runner: { select: ['{name}'] } }")
    project.commit()
    project.write("racy", "")
    project.run("check", "--base", "HEAD", code=1)


def test_the_history_does_not_excuse_a_flake_that_was_fixed_and_is_back(project):
    project.write("suite", f"[ ! -e racy ] || [ $((HOLDFAST_RUN % 3)) = 0 ] || {LATE}\n{JUNIT}")
    project.config("t: { kind: test, budget: 20s, run: [sh, suite] }")
    racy = project.write("racy", "")
    project.commit()
    for _ in range(2):
        project.commit()
        project.run("check", "--base", "HEAD~", "--out", "../out")
        project.run("history", "add", "../out")
        racy.unlink(missing_ok=True)
    project.write("racy", "")
    project.run("check", "--base", "HEAD", code=1)


def test_a_run_that_the_step_adds_cannot_hang_it(project):
    project.write("suite", "echo 1..1; echo ok 1 - old")
    project.commit()
    project.write("suite", "locks() { [ ! -e lock ] || sleep 500; touch lock; }\nlocks; echo 1..1; echo ok 1 - locks")
    step(project, "sh", "suite", code=1, options=["--budget", "1s"])


@pytest.mark.parametrize("totals, code", [("test result: ok. 1 passed; 0 failed;", 0), ("", 1)])
def test_a_rust_program_that_never_gives_its_totals_has_not_passed(project, totals, code):
    program = "     Running unittests a.rs (target/{}-0123456789abcdef)\n\nrunning 1 test\ntest a ... ok\n{}\n"
    whole = program.format("two", "test result: ok. 1 passed; 0 failed;")
    project.write("log", "x\n" + program.format("one", totals) + whole)
    project.commit()
    step(project, "cat", "log", code=code)


def test_a_test_that_fails_in_one_of_jests_projects_fails_in_whatever_order_they_come(project):
    def report(*statuses):
        return json.dumps({"numTotalTests": 2, "testResults": [
            {"name": "a.test.js", "status": status, "assertionResults": [{"title": "same", "status": status}]}
            for status in statuses]})

    project.write("suite", 'cat "r$((HOLDFAST_RUN % 2))"; ! grep -q failed r0')
    for name in ("r0", "r1"):
        project.write(name, report("passed", "passed"))
    project.commit()
    step(project, "sh", "suite", code=0)
    project.write("r0", report("failed", "passed"))
    project.write("r1", report("passed", "failed"))
    assert [test["result"] for test in step(project, "sh", "suite", code=1)["tests"]] == ["STABLE-FAIL"]


FLAKY = 'assert int(os.environ["HOLDFAST_RUN"]) % 3 != {}, "late"'


def test_renaming_an_old_flake_adds_none_but_copying_it_does(project):
    test = "def test_{}():\n    " + FLAKY.format(1) + "\n"
    project.write("test_a.py", "import os\n" + test.format("old"))
    project.commit()
    project.write("test_a.py", "import os\n" + test.format("renamed"))
    step(project, *PYTEST, code=0, options=["--budget", "30s"])
    project.write("test_a.py", "import os\n" + test.format("old") + test.format("copy"))
    step(project, *PYTEST, code=1, options=["--fail-fast"])


@pytest.mark.parametrize("old, new, code", [
    ("pass", FLAKY.format(0), 1), ("pass", "pass  # no edit", 0), ("@pytest.mark.skip\nclass", "class", 1),
])
def test_an_edit_is_found_below_a_long_string_and_in_a_group_that_comes_back(project, old, new, code):
    source = ("import os, pytest\ndef test_usage():\n    text = '''\nUsage\n'''\n    pass\n"
              f"@pytest.mark.skip\nclass TestOff:\n    def test_timer(self):\n        {FLAKY.format(0)}\n")
    project.write("test_a.py", source)
    project.commit()
    project.write("test_a.py", source.replace(old, new))
    check = step(project, *PYTEST, code=code, options=["--new-tests", "4", "--no-twice"])
    assert (check["runs"] > 1) == bool(code)


def test_the_junit_file_that_the_project_asks_for_stays_whole_and_a_teardown_is_no_test(project):
    project.write("pytest.ini", "[pytest]\naddopts = --junitxml=own.xml")
    project.write("test_a.py", """
        import pytest
        @pytest.fixture
        def link():
            yield
            raise OSError
        def test_query(link): assert False
        def test_other(): pass
    """)
    project.commit()
    check = step(project, *PYTEST, code=1, options=["--retries", "1", "--budget", "5s"])
    assert [test["id"] for test in check["tests"]] == ["test_a.test_query", "test_a.test_other"]
    assert "test_other" in project.read("own.xml")


@pytest.mark.parametrize("body, code", [
    ('if flag.Lookup("test.count").Value.String() != "1" { os.Exit(1) }', 0),
    ("if times++; times > 1 && flag.Parsed() { os.Exit(1) }", 1),
])
def test_a_framework_that_refuses_to_repeat_is_no_failure_but_a_failing_second_time_is(project, body, code):
    require("go")
    project.write("go.mod", "module example.test/p\ngo 1.19")
    project.commit()
    project.write("p_test.go", 'package p\nimport ("flag"; "os"; "testing")\nvar times int\n'
                  f"func TestSuite(t *testing.T) {{ {body} }}")
    step(project, "go", "test", "./...", code=code, options=["--new-tests", "4"])


def test_a_shard_keeps_the_coverage_of_its_first_run(project):
    require("go")
    project.write("go.mod", "module example.test/p\ngo 1.19")
    project.write("p.go", "package p\nfunc A() { print() }\nfunc C() { print() }")
    project.write("p_test.go", 'package p\nimport "testing"\n'
                  "func TestA(t *testing.T) { A() }\nfunc TestB(t *testing.T) {}\n")
    project.commit()
    project.write("p_test.go", project.read("p_test.go") + "func TestC(t *testing.T) { C() }")
    step(project, "go", "test", "-coverprofile=c.out", "./...", code=0, options=["--shard", "1/2", "--new-tests", "1"])
    assert [line[-1] for line in project.read("c.out").splitlines()[1:]] == ["1", "1"]


@pytest.mark.parametrize("last, code", [("", 0), ("panic!()", 1)])
def test_the_first_shard_runs_every_test_where_a_selection_is_refused(project, last, code):
    require("cargo")
    project.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
    project.write("Cargo.toml", '[package]\nname = "p"\nversion = "0.1.0"\n[[test]]\nname = "own"\nharness = false')
    project.write("src/lib.rs", f"#[test] fn a() {{}}\n#[test] fn b() {{ {last} }}")
    project.write("tests/own.rs", 'fn main() { assert!(std::env::args().all(|word| word != "--exact")) }')
    project.write(".gitignore", "target\nCargo.lock")
    project.commit()
    check = step(project, "cargo", "test", "--offline", code=code, options=["--shard", "1/2", "--retries", "0"])
    assert len(check["tests"]) == 2


@pytest.mark.parametrize("depends, code", [("make", 0), ("other", 1)])
def test_a_new_test_is_repeated_with_the_prerequisites_that_it_declares(project, depends, code):
    require("ctest")
    project.write("CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.21)
        project(p NONE)
        enable_testing()
        add_test(NAME make COMMAND touch db)
        add_test(NAME other COMMAND true)
    """)
    project.write(".gitignore", "build")
    project.commit()
    project.write("CMakeLists.txt", project.read("CMakeLists.txt") + "add_test(NAME drop COMMAND rm db)\n"
                  f"set_tests_properties(drop PROPERTIES DEPENDS {depends})")
    step(project, "ctest", "--test-dir", "build", code=code, options=["--setup", "cmake -B build", "--new-tests", "3"])


@pytest.mark.parametrize("name, code, blame", [("port $HOLDFAST_RUN", 3, "unknown"), ("port", 1, "change")])
def test_the_base_lacks_a_test_only_if_its_name_is_the_same_in_each_run(project, name, code, blame):
    project.write("suite", "echo 1..1; echo ok 1 - old")
    project.commit()
    project.write("suite", f'echo 1..1; [ $HOLDFAST_RUN != 1 ] || no="not "; echo "${{no}}ok 1 - {name}"; [ -z "$no" ]')
    check = step(project, "sh", "suite", code=code, options=["--budget", "5s", "--new-tests", "0"])
    assert check["tests"][0]["blame"] == blame


def test_our_junit_keeps_each_tests_time_through_a_merge(project):
    project.write("suite", JUNIT.replace("'timer'", "'timer' time='1.5'"))
    project.commit()
    for index in (1, 2):
        project.run("test", "--base", "HEAD", "--shard", f"{index}/2", "--out", f"../{index}", "--", "sh", "suite")
    project.run("merge", "../1", "../2", "--junit", "../all.xml")
    assert 'name="timer" time="1.500"' in project.read("../all.xml")
