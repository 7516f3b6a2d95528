"""What a change did to its tests, and `protect_tests`."""
import pytest
from conftest import finding, require, rules

PYTEST = ["/usr/bin/python3", "-B", "-m", "pytest", "-p", "no:cacheprovider"]
OLD = """import pytest
def test_kept(): assert 1
def test_edited(): assert 2
def test_old_name(): assert 3
def test_refund(): assert 4
@pytest.mark.skip
def test_never_ran(): assert 5
"""


def changes(check):
    return {test["id"].split()[-1]: test["change"] for test in check["tests"] if "change" in test}


def test_each_test_has_its_change_and_dropped_ones_lead_the_summary(project):
    project.write("test_a.py", OLD + "def test_round(): assert 6\n")
    project.write("client.py", "def test_connection(): pass\n")
    project.commit()
    project.write("client.py", "")
    project.write("test_a.py", OLD.replace("assert 2", "assert 22").replace("old_name", "new_name")
                  .replace("def test_refund(): assert 4\n", "def test_added(): assert 7\n").replace("5", "55")
                  + "@pytest.mark.xfail\ndef test_round(): assert 0\n")
    check = project.check("test", "--base", "HEAD", "--new-tests", "1", "--markdown", "../s.md", "--", *PYTEST)
    assert changes(check) == {"test_a.test_edited": "edited", "test_a.test_new_name": "renamed",
                              "test_a.test_added": "new", "test_refund": "removed", "test_a.test_round": "skipped",
                              "test_a.test_never_ran": "edited"}
    opening = project.read("../s.md").split("|")[0].replace("\\", "")
    assert "test_refund" in opening and "test_round" in opening and "passes" not in opening


JS = "const { it, describe } = require('node:test');\ndescribe('g', () => {\n  it('a', () => { 1; });\n" \
     "  it('b', () => { 2; });\n});\nit('c', () => { 3; });\n"


@pytest.mark.parametrize("name, before, after, command, code", [
    ("test_a.py", OLD, OLD.replace("def test_refund", "def _test_refund"), PYTEST, 1),
    ("test_a.py", OLD, OLD.replace("def test_refund", "# def test_refund"), PYTEST, 1),
    ("test_a.py", OLD, OLD.replace("assert 4", "pytest.skip()"), PYTEST, 1),
    ("test_a.py", OLD, OLD + "pytestmark = pytest.mark.skip\n", PYTEST, 1),
    ("test_a.py", OLD, OLD.replace("refund", "pay_back"), PYTEST, 0),
    ("test_a.py", OLD, OLD.replace("def test_refund", "@pytest.mark.skipif(False, reason='')\ndef test_refund"),
     PYTEST, 0),
    ("test_a.py", OLD, OLD.replace("def test_refund()", "class TestPay:\n    def test_refund(self)"), PYTEST, 0),
    ("a.test.js", JS, JS.replace("describe('g'", "describe.skip('g'"), ["node", "--test"], 1),
    ("a.test.js", JS, JS.replace("it('c'", "it.todo('c'"), ["node", "--test"], 1),
    ("a.test.js", JS, JS.replace("1;", "'skip';"), ["node", "--test"], 0),
    ("t.sh", "echo 1..2; echo ok 1 - a; echo ok 2 - b", "echo 1..1; echo ok 1 - a", ["sh", "t.sh"], 1),
    ("t.sh", "echo 1..1; echo ok 1 - a", "echo 1..2; echo ok 1 - a; echo ok 2 - b", ["sh", "t.sh"], 0),
], ids=lambda value: "")
def test_protected_tests_cannot_be_dropped(project, name, before, after, command, code):
    require(command[0])
    project.write(name, before)
    project.write("test_other.py", "def test_other(): pass\n")
    project.commit()
    project.write(name, after)
    check = project.check("test", "--base", "HEAD", "--new-tests", "0", "--protect-tests", "--", *command, code=code)
    assert ("protected-tests-dropped" in rules(check)) == bool(code)


def test_the_entry_of_a_red_report_lets_one_change_drop_a_test(project):
    def check(keys, code):
        project.config(f"unit: {{ kind: test, run: {PYTEST}, {keys} }}")
        return project.check("check", "--base", "HEAD", code=code)

    project.write("test_a.py", OLD)
    project.config(f"unit: {{ kind: test, run: {PYTEST}, protect_tests: true }}")
    project.commit()
    project.write("test_a.py", OLD.replace("def test_refund(): assert 4\n", ""))
    assert "policy-loosened" in rules(check("protect_tests: false", 1))
    entry = check("protect_tests: true", 1)["next"].split("`")[-2]
    assert "say why" in finding(check("protect_tests: true, " + entry, 0), "tests-dropped")["detail"]
    check("protect_tests: true, accept: [{ test: '*', reason: old }]", 0)
    project.commit()
    project.write("test_a.py", "def test_kept(): assert 1\n")
    check("protect_tests: true, accept: [{ test: '*', reason: old }]", 1)


def test_protection_with_no_base_is_untrusted_and_shards_keep_it(project):
    project.write("test_a.py", OLD)
    project.write("test_b.py", "def test_b(): pass\n")
    assert rules(project.check("test", "--protect-tests", "--", *PYTEST, code=3)) == ["protection-unknown"]
    project.commit()
    project.write("test_a.py", OLD.replace("def test_refund(): assert 4\n", ""))
    for index in (1, 2):
        project.run("test", "--base", "HEAD", "--protect-tests", "--shard", f"{index}/2", "--out", f"../{index}", "--",
                    *PYTEST, code=1)
    assert changes(project.check("merge", "../1", "../2", code=1)) == {"test_refund": "removed"}


def test_repeats_collect_only_the_files_of_their_tests(project):
    project.write("test_heavy.py", "open('../imports', 'a').write('x')\ndef test_old(): pass\n")
    project.commit()
    project.write("deep/test_light.py", "def test_new(): open('../runs', 'a').write('x')\n")
    project.run("test", "--base", "HEAD", "--new-tests", "3", "--no-twice", "--", *PYTEST)
    assert (project.read("../imports"), project.read("../runs")) == ("x", "xxxx")


def test_ctest_repeats_no_program_that_only_links_a_function_of_that_name(project):
    def add(program, suite, name):
        project.write(f"{program}.cc", f"TEST({suite}, {name}) {{\n  f();\n}}\n")
        project.exec("cc", "-xc", "-o", f"build/{program}", "-",
                     stdin=f'const char *c = "{suite}_{name}_Test"; int ParseSpec; int main(void) {{ return 0; }}')
        return f"add_test({program}_run {project.root}/build/{program})\n"

    require("ctest")
    project.write(".gitignore", "build")
    project.write("build/CTestTestfile.cmake", "")
    tests = add("lookup", "Lookup", "Finds")
    project.commit()
    project.write("build/CTestTestfile.cmake", tests + add("posix", "Posix", "ParseSpec"))
    check = project.check("test", "--base", "HEAD", "--new-tests", "2", "--", "ctest", "--test-dir", "build")
    assert {test["id"]: test["passed"] for test in check["tests"]} == {"lookup_run": 1, "posix_run": 3}
