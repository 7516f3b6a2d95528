"""A test is one test however its runner lists it, and one fault is one finding."""
import pytest
from conftest import finding, require, rules

PYTEST = ["/usr/bin/python3", "-B", "-m", "pytest", "-p", "no:cacheprovider"]
# Counts its calls in each tree, so that a test can fail on chosen ones.
TICK = "import pytest\ndef tick():\n    with open('ticks', 'a') as file:\n        return file.tell(), file.write('x')\n"


def step(project, *command, code, options=()):
    return project.check("test", "--base", "HEAD", *options, "--", *command, code=code)


@pytest.mark.parametrize("on_base, code", [("too late", 0), ("another fault", 3)])
def test_any_case_of_a_function_shows_its_flake_on_the_base(project, on_base, code):
    project.write("test_a.py", TICK + f"""import os
@pytest.mark.parametrize("case", "abc")
def test_it(case):
    if os.path.exists("README"):
        assert case == "c" or os.environ["HOLDFAST_RUN"] != "1", "too late"
    else:
        assert case != "c" or tick()[0] % 2, "{on_base}"
""")
    project.commit()
    project.write("README", "")
    check = step(project, *PYTEST, "--assert=plain", code=code, options=["--budget", "30s" if code == 0 else "4s"])
    [found] = check["findings"]
    assert "1 other test" in found["message"] and '"test_a.test_it[*"' in found["detail"]


def test_one_error_in_many_tests_is_one_finding(project):
    tests = "".join(f"def test_{name}(): lib.load()\n" for name in "xyz")
    project.write("test_a.py", "import lib\n" + tests + "def test_d(): assert lib.ON\ndef test_e(): assert lib.ON\n")
    project.write("lib.py", "ON = True\ndef load(): pass\n")
    project.commit()
    project.write("lib.py", "ON = False\ndef load(): raise OSError('no such table')\n")
    check = step(project, *PYTEST, code=1, options=["--retries", "0", "--budget", "3s"])
    assert [each["subject"] for each in check["findings"]] == ["test_a.test_x", "test_a.test_d", "test_a.test_e"]
    assert "2 other tests" in check["findings"][0]["message"]


@pytest.mark.parametrize("period, code", [(3, 1), (10 ** 6, 0)])
def test_a_marker_that_retries_hides_no_new_flake(project, period, code):
    pytest.importorskip("pytest_rerunfailures")
    project.write("test_a.py", "def test_old(): pass\n")
    project.commit()
    project.write("test_b.py", TICK + "@pytest.mark.flaky(reruns=2)\n"
                  f"def test_new(): assert (tick()[0] + 1) % {period}\n")
    assert len(step(project, *PYTEST, code=code, options=["--new-tests", "5"])["tests"]) == 2


@pytest.mark.parametrize("last, failed", [("", 2), ("<failure message='wrong sum'/>", 3)])
def test_attempts_that_pytest_lists_as_passes_are_failures_of_one_test(project, last, failed):
    case = "<testcase classname='a' name='sum'>{}</testcase>"
    report = f"<testsuite name='pytest'>{case.format('') * 2}{case.format(last)}</testsuite>"
    project.write("pytest", f'#!/bin/sh\necho "{report}" > "$HOLDFAST_REPORT"; exit {failed - 2}\n')
    [test] = project.check("test", "--budget", "0.001s", "--retries", "0", "--", "./pytest", code=None)["tests"]
    assert test["id"] == "a.sum" and test["failed"] >= failed and bool(test["passed"]) == (not last)


@pytest.mark.parametrize("body, code", [("", 0), ("throw new Error('wrong sum');", 1)])
def test_a_new_namesake_does_not_take_an_old_flakes_place(project, body, code):
    require("node")
    project.write("b.test.js", "require('node:test').test('works', () => {\n"
                               "  if (process.env.HOLDFAST_RUN % 3 == 1) throw new Error('link is down');\n});\n")
    project.commit()
    project.write("a.test.js", f"require('node:test').test('works', () => {{ {body} }});\n")
    check = step(project, "node", "--test", code=code, options=["--new-tests", "0", "--budget", "10s"])
    blame = {test["id"]: test.get("blame") for test in check["tests"]}
    assert blame == {"works": "change" if code else None, "works #2": "base"}


@pytest.mark.parametrize("on_base, code", [("true", 0), ("false", 1)])
def test_a_hook_that_is_listed_only_when_it_fails_can_be_an_old_flake(project, on_base, code):
    project.write("suite", f"""
        if [ $(($(echo >> n; wc -l < n) % 3)) = $([ -e README ] && echo 1 || echo 2) ] &&
          {{ [ -e README ] || {on_base}; }}
        then f="<testcase name='setup'><failure message='link is down'/></testcase>"; fi
        echo "<testsuite><testcase name='sum'/>$f</testsuite>" > "$HOLDFAST_REPORT"; [ -z "$f" ]
    """)
    project.commit()
    project.write("README", "")
    assert ("known-flake" in rules(step(project, "sh", "suite", code=code))) == (code == 0)


@pytest.mark.parametrize("own_failure", [False, True])
def test_what_a_rust_test_prints_or_starts_is_not_taken_for_its_program(project, own_failure):
    word, counts = ("FAILED", "1 passed; 1 failed") if own_failure else ("ok", "2 passed; 0 failed")
    project.write("out", f"""running 3 tests
test child ... ignored
INFO self test dns ... done
running 1 test
test child ... FAILED
failures:
    child
test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 2 filtered out
test dies ... ok
test other ... {word}
test result: {word}. {counts}; 1 ignored; 0 measured; 0 filtered out
""")
    check = project.check("test", "--cmd", f"cat out; exit {int(own_failure)}", code=int(own_failure))
    assert [test["id"] for test in check["tests"] if test["failed"]] == ["other"] * own_failure


def test_a_snapshot_that_differs_shows_its_diff(project):
    require("vitest")
    project.write("package.json", "{}")
    project.write("a.test.js", 'it("draws", () => { expect({ size: 2 }).toMatchInlineSnapshot(`\n'
                               '  {\n    "size": 1,\n  }\n`); });\n')
    check = project.check("test", "--retries", "0", "--", "vitest", "run", "--globals", code=1)
    detail = finding(check, "failing-test")["detail"]
    assert '+   "size": 2' in detail and "node_modules" not in detail


def test_the_files_of_the_suites_run_outlast_its_retries(project):
    project.write("suite", """
        for name in ${1:-one two}; do
          cases="$cases<testcase name='$name'>$([ $name = one ] || echo '<failure/>')</testcase>"
        done
        echo "<testsuite>$cases</testsuite>" | tee out/junit.xml ../elsewhere.data > "$HOLDFAST_REPORT"; false
    """)
    project.write("out/README", "")
    project.config("t: { kind: test, run: [sh, suite], runner: { select: ['{name}'] } }")
    project.commit()
    project.run("check", "--base", "HEAD", "--junit", "../ours.xml", code=1)
    assert project.read("out/junit.xml").count("<testcase") == 2
    assert project.read("../elsewhere.data").count("<testcase") == 1, "the retries did run"
