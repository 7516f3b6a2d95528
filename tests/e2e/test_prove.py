"""`holdfast prove` shows a true claim, and no false one. No verdict here rests on a clock."""
import json
import sys

import pytest
from conftest import finding, require, rules

PYTEST = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
BUGGY, FIXED = "def double(x):\n    return abs(2 * x)\n", "def double(x):\n    return 2 * x\n"
OLD_TEST = "import lib, pytest\n\ndef test_two():\n    assert lib.double(2) == 4\n"
NEW_TEST = "def test_negative():\n    assert lib.double(-2) == -4\n"


def prove(project, *args, code):
    check = project.check("prove", "--base", "HEAD", *args, code=code)
    assert check["claim"]["shown"] == (code == 0) and check["claim"]["kind"] == args[0]
    return check


def costs(project, parse, other=50):
    project.write("cost", f"{parse} {other}\n")


@pytest.fixture
def timed(project):
    project.write("bench.sh", "read parse other < cost\necho parse: $parse.00 ms\necho print: $other.00 ms\n")
    project.config("speed: {kind: bench, run: [sh, bench.sh], explain: false, hold: {'*': {regress: 5%}}}")
    costs(project, 100)
    project.commit()
    return project


@pytest.mark.parametrize("parse, other, by, code, said", [
    (75, 50, [], 0, "parse is 25% faster"),
    (75, 50, ["--by", "20%"], 0, "parse is 25% faster"),
    (75, 50, ["--by", "35%"], 1, "and not 35% better"),
    (98, 50, [], 1, "and not 5% better"),
    (75, 70, [], 1, "another number regressed"),
])
def test_faster_says_no_more_than_was_seen(timed, parse, other, by, code, said):
    costs(timed, parse, other)
    assert said in prove(timed, "faster", "speed", "parse", *by, code=code)["summary"]


def test_a_benchmark_that_does_less_is_run_on_both_sides(timed):
    timed.write("bench.sh", timed.read("bench.sh").replace("$parse", "$((parse / 2))"))
    check = prove(timed, "faster", "speed", "parse", code=1)
    assert "+echo parse: $((parse / 2))" in finding(check, "claim-source-edited")["detail"]


@pytest.mark.parametrize("name, text", [
    ("bench/data/b", None), ("helpers_test.sh", "size=1\n"), ("package.json", '{"scripts": {"bench": "x"}}')])
def test_less_input_is_no_speed_up(project, name, text):
    project.write("bench.sh", ". ./helpers_test.sh\necho t: $((size * $(cat bench/data/* package.json | wc -c))).0 ms")
    for path, old in {"bench/data/a": "a", "bench/data/b": "b" * 99, "helpers_test.sh": "size=4\n",
                      "package.json": '{"scripts": {"bench": "%s"}}' % ("x" * 99)}.items():
        project.write(path, old)
    project.commit()
    project.write(name, text) if text else (project.root / name).unlink()
    assert finding(prove(project, "faster", "t", "--", "sh", "bench.sh", code=1), "claim-source-edited")["file"] == name


def test_a_claim_about_no_number_is_not_shown(timed):
    costs(timed, 50)
    prove(timed, "faster", "speed", "lex", code=3)


def test_the_sentence_leads_every_format_and_can_be_signed(timed):
    costs(timed, 75)
    timed.run("keygen", "../key")
    done = timed.run("prove", "faster", "parse", "--base", "HEAD", "--out", "../out", "--sign", "../key",
                     "--", "sh", "bench.sh")
    for text in [done.stdout, *(timed.read(f"../out/{name}") for name in (
            "report.json", "summary.md", "report.html", "junit.xml", "holdfast.sarif"))]:
        assert "parse is 25% faster" in text
    assert "parse is 25% faster" in "".join(timed.read("../out/summary.md").splitlines()[:4])
    assert json.loads(timed.read("../out/report.intoto.jsonl"))["signatures"]


@pytest.fixture
def buggy(project):
    project.write("lib.py", BUGGY)
    project.write("test_lib.py", OLD_TEST)
    project.commit()
    return project


@pytest.mark.parametrize("code_text, test, code, said", [
    (FIXED, NEW_TEST, 0, "test_negative fails 3 of 3 times on the base's code"),
    (BUGGY, NEW_TEST, 1, "fails with the change too"),
    (FIXED, NEW_TEST.replace("-", ""), 1, "passes on the base's code too"),
    (FIXED, "@pytest.mark.skip\n" + NEW_TEST, 3, "no test that runs"),
    (FIXED, "", 3, "no test that runs"),
    (BUGGY + "def helper(): pass\n", "def test_new():\n    lib.helper()\n", 3, "cannot be built or imported"),
    (BUGGY + "def helper(): pass\n", "from lib import helper\ndef test_new(): pass\n", 3, "cannot be built or"),
])
def test_a_fix_needs_a_test_that_fails_without_it(buggy, code_text, test, code, said):
    buggy.write("lib.py", code_text)
    buggy.write("test_lib.py", OLD_TEST + test)
    check = prove(buggy, "fix", "--", *PYTEST, code=code)
    assert said in check["summary"]
    if code == 0:
        assert "assert 4 == -4" in finding(check, "claim-shown")["detail"]
        assert "+def test_negative" in finding(check, "claim-source-edited")["detail"]


def test_the_base_gets_the_fixtures_of_the_tests_too(buggy):
    buggy.write("lib.py", "# The same.\n" + BUGGY)
    buggy.write("tests/data.txt", "4")
    buggy.write("test_lib.py", OLD_TEST + "def test_data():\n    assert open('tests/data.txt').read() == '4'\n")
    assert "passes on the base's code too" in prove(buggy, "fix", "--", *PYTEST, code=1)["summary"]


def test_the_runners_settings_are_no_fix(buggy):
    buggy.write("tests/stub.py", "import lib\nlib.double = lambda x: 2 * x\n")
    buggy.write("pyproject.toml", '[tool.pytest.ini_options]\naddopts = "-p tests.stub"\n')
    buggy.write("test_lib.py", OLD_TEST + NEW_TEST)
    assert "passes on the base's code too" in prove(buggy, "fix", "--", *PYTEST, code=1)["summary"]


@pytest.mark.parametrize("code_text, code", [(FIXED, 0), (BUGGY + "# The same.\n", 3)])
def test_a_new_row_of_test_data_is_a_test(buggy, code_text, code):
    buggy.write("test_lib.py", OLD_TEST + "def test_rows():\n    for x in map(int, open('tests/rows')):\n"
                                          "        assert lib.double(x) == x + x\n")
    buggy.write("tests/rows", "1\n")
    buggy.commit()
    buggy.write("tests/rows", "1\n-1\n")
    buggy.write("lib.py", code_text)
    assert prove(buggy, "fix", "--", *PYTEST, code=code)["claim"]["subject"] == ("" if code else "test_lib.test_rows")


@pytest.mark.parametrize("result, code", [("2 * x", 0), ("x * x", 1)])
def test_a_fix_in_go(project, result, code):
    require("go")
    project.write("go.mod", "module m\n")
    project.write("m.go", "package m\nfunc Double(x int) int { return x * x }\n")
    project.config("tests: {kind: test, run: [go, test, ./...]}")
    project.commit()
    project.write("m.go", f"package m\nfunc Double(x int) int {{ return {result} }} // new\n")
    project.write("m_test.go", 'package m\nimport "testing"\nfunc TestThree(t *testing.T) {\n'
                               '\tif Double(3) != 6 { t.Fatal("not 6") }\n}\n')
    prove(project, "fix", "tests", code=code)


FLAKY = """import os, unittest
class Cache(unittest.TestCase):
    def test_other(self): pass
    %s
    def test_refresh(self):
        assert int(os.environ['HOLDFAST_SEED']) %% %s, 'stale'
"""


@pytest.mark.parametrize("edited, code, said", [
    (FLAKY % ("", "100000"), 0, "has stopped failing"),
    (FLAKY % ("# Fixed.", 2), 1, "still fails"),
    (FLAKY % ("@unittest.skip('')", 2), 3, "skipped or missing"),
    (FLAKY.replace("refresh", "renamed") % ("", 100000), 3, "skipped or missing"),
    (FLAKY % ("# @pytest.mark.flaky(reruns=3)", 100000), 3, "adds retries"),
])
def test_stable_needs_the_test_to_run_and_to_fail_less(project, edited, code, said):
    project.write("test_cache.py", FLAKY % ("", 2))
    project.commit()
    project.write("test_cache.py", edited)
    check = prove(project, "stable", "test_refresh", "--seed", "1", "--", sys.executable, "-B", "-m", "unittest",
                  code=code)
    assert said in check["summary"]


CASES = """import os, pytest
@pytest.mark.parametrize('case', %s)
def test_pager(case):
    assert case != int(os.environ['HOLDFAST_SEED']) %% 8 or %s
"""


@pytest.mark.parametrize("cases, passes, code, said", [
    ("range(8)", "True", 0, "test_pager has stopped failing"), ("range(8)", "case == 0", 1, "still fails"),
    ("range(1, 8)", "True", 3, "skipped or missing")])
def test_a_claim_about_a_parametrised_test_is_about_all_its_cases(project, cases, passes, code, said):
    project.write("test_pager.py", CASES % ("range(8)", "False"))
    project.commit()
    project.write("test_pager.py", CASES % (cases, passes))
    check = prove(project, "stable", "test_pager", "--seed", "1", "--", *PYTEST, "test_pager.py", code=code)
    assert said in check["summary"]


@pytest.mark.parametrize("args, said", [
    (["quicker", "speed"], "unknown claim"), (["faster"], "name a check"), (["fix", "speed"], "runs tests"),
    (["stable", "--", "true"], "name the one test"), (["faster", "speed", "--by", "100%"], "--by"),
])
def test_a_claim_that_makes_no_sense_is_refused(timed, args, said):
    assert said in timed.run("prove", "--base", "HEAD", *args, code=2).stderr


def test_a_program_can_take_the_next_step_and_paste_the_entry(timed):
    good = timed.git("rev-parse", "HEAD")
    costs(timed, 150)
    bad = timed.commit()
    check = timed.check("check", "--base", good, code=1)
    assert bad[:10] in timed.exec(*check["nextArgv"]).stdout
    [entry] = finding(check, "regression")["entries"]
    pasted = json.dumps({entry.pop("list"): [{**entry, "reason": "more is parsed"}]})[1:-1]
    timed.write("holdfast.yml", timed.read("holdfast.yml").replace("explain:", pasted + ", explain:"))
    assert "regression" not in rules(timed.check("check", "--base", good))
