"""The test step as a user meets it: its output, its reports, its base, and what `init` writes for it."""
import json
import xml.etree.ElementTree as ElementTree

import pytest
from conftest import finding, linux_only, require, rules
from sample_gate import write_sample_step

PYTEST = ["/usr/bin/python3", "-B", "-m", "pytest", "-p", "no:cacheprovider"]


@pytest.fixture
def sample(project):
    write_sample_step(project)
    project.commit()
    return project


def test_the_suites_own_output_passes_through_once(project):
    project.write("suite", "#!/bin/sh\necho 1..1; echo 'ok - a'; echo 'to stderr' >&2; echo run >> ../runs\n")
    done = project.run("test", "--", "./suite")
    assert done.stdout.startswith("1..1\nok - a\n") and done.stderr.count("to stderr") == 1
    assert "1 test passed" in done.stdout and project.read("../runs") == "run\n"
    done = project.run("test", "--json", "--", "./suite")
    assert json.loads(done.stdout)["verdict"] == "held" and "ok - a" in done.stderr


def test_output_that_passes_through_keeps_secrets_and_cannot_command_the_ci(project):
    project.config("""unit: {kind: test, secrets: [TOKEN], run: 'echo "::error::forged $TOKEN"'}""")
    done = project.run("check", env={"TOKEN": "swordfish", "GITHUB_ACTIONS": "true"})
    assert "forged ***" in done.stdout and "swordfish" not in done.stdout + done.stderr
    assert "\n::error::forged" not in "\n" + done.stdout


def test_a_command_with_no_report_is_judged_by_its_status(project):
    assert project.check("test", "--", "true")["result"] == "PASSED"
    assert project.check("test", "--", "false", code=1)["runs"] == 1
    assert rules(project.check("test", "--", "./absent", code=3)) == ["not-started"]
    assert "no command was given" in project.run("test", code=2).stderr


def test_junit_has_one_case_for_a_test_however_often_it_ran(sample):
    def cases(code):
        sample.run("check", "--base", "HEAD", "--junit", "../junit.xml", code=code)
        found = ElementTree.parse(sample.sandbox / "junit.xml").findall(".//testcase[@classname='holdfast.tests']")
        return sorted((case.get("name"), [child.tag for child in case]) for case in found)

    assert cases(0) == [("size", []), ("timer", ["flakyFailure"])]
    sample.write("data.txt", "large\n")
    assert cases(1) == [("size", ["failure"]), ("timer", ["flakyFailure"])]


def test_an_unknown_runner_that_writes_junit_is_retried_whole(project):
    project.write("suite", """
        #!/bin/sh
        [ $((HOLDFAST_RUN % 3)) = 1 ] && failure='<failure message="late"/>'
        echo "<testsuite><testcase name='a'/><testcase name='b'>$failure</testcase></testsuite>" > "$HOLDFAST_REPORT"
        [ -z "$failure" ]
    """)
    assert project.check("test", "--strict", "--", "./suite", code=3)["verdict"] == "inconclusive"
    project.commit()
    check = project.check("test", "--strict", "--base", "HEAD", "--", "./suite")
    assert [(test["id"], test.get("blame")) for test in check["tests"]] == [("b", "base"), ("a", None)]


def test_the_entry_to_paste_quarantines_the_flake_and_the_summary_links_its_ticket(sample):
    entry = finding(sample.check("check", "--base", "HEAD"), "known-flake")["detail"].splitlines()[-1].strip()
    entry = entry.replace(" }", ", owner: '@timers', ticket: 'https://example.org/issues/7' }")
    sample.write("holdfast.yml", sample.read("holdfast.yml") + f"    quarantine:\n      {entry}\n")
    check = sample.check("check", "--base", "HEAD", "--out", "../out")
    assert "@timers" in finding(check, "quarantined")["message"]
    assert "(<https://example.org/issues/7>)" in sample.read("../out/summary.md")
    assert 'href="https://example.org/issues/7"' in sample.read("../out/report.html")
    sample.write("holdfast.yml", sample.read("holdfast.yml").replace("https://example.org/issues/7", "javascript:f()"))
    sample.run("check", "--base", "HEAD", "--out", "../out")
    assert "(<javascript:" not in sample.read("../out/summary.md")
    assert 'href="javascript' not in sample.read("../out/report.html")


def test_a_scheduled_check_waits_for_its_schedule_or_its_name(project):
    project.config("deep: {kind: flake, scheduled: true, run: 'false', runs: 2}\nquick: {kind: test, run: 'true'}")
    assert [check["result"] for check in project.report("check")["checks"]] == ["SCHEDULED", "PASSED"]
    project.run("check", "deep", code=1)
    for variable in ("GITHUB_EVENT_NAME", "CI_PIPELINE_SOURCE"):
        project.run("check", env={variable: "schedule"}, code=1)
        project.run("check", env={variable: "push"})


def test_the_base_borrows_installed_packages_unless_the_change_may_have_altered_them(project):
    require("mocha")
    require("npm")
    project.write(".gitignore", "node_modules\n")
    project.write("package.json", '{"scripts": {"test": "true && mocha --bail"}, "dependencies": {"two": "1"}}')
    project.write("node_modules/two/index.js", "module.exports = 2;")
    project.write("sum.js", "module.exports = 1 + 1;")
    project.write("test/a.js",
                  "const two = require('two'); it('adds', () => require('assert').equal(require('../sum'), two));")
    project.commit()
    project.write("sum.js", "module.exports = 1 - 1;")
    assert project.check("test", "--base", "HEAD", "--", "npm", "test", code=1)["tests"][0]["blame"] == "change"
    project.write("package.json", '{"scripts": {"test": "true && mocha --bail"}, "dependencies": {"two": "2"}}')
    check = project.check("test", "--base", "HEAD", "--", "npm", "test", code=1)
    assert check["tests"][0]["blame"] == "unknown" and "--setup" in finding(check, "shared-environment")["next"]


def test_a_node_projects_base_is_not_in_a_hidden_folder(project):
    project.write("package.json", "{}")
    project.write("suite", """
        #!/bin/sh
        echo 1..1
        case $PWD$(ls) in */.* | *bug*) echo "not ok - serves files"; exit 1 ;; *) echo "ok - serves files" ;; esac
    """)
    project.commit()
    project.write("bug", "")
    assert project.check("test", "--base", "HEAD", "--", "./suite", code=1)["tests"][0]["blame"] == "change"


@linux_only
def test_a_base_that_would_import_the_changes_code_excuses_nothing(project):
    project.write("src/timer.py", "PERIOD = 10 ** 6\n")
    project.write("conftest.py",
                  f"import sys\nsys.path.insert(0, {str(project.root / 'src')!r})  # as an editable install does")
    project.write("test_a.py", """
        import os, timer
        def test_timer(): assert (int(os.environ["HOLDFAST_RUN"]) + 1) % timer.PERIOD
    """)
    project.commit()
    project.write("src/timer.py", "PERIOD = 2\n")
    check = project.check("test", "--base", "HEAD", "--", *PYTEST, code=3)
    assert check["tests"][0]["blame"] == "unknown" and "src/timer.py" in finding(check, "same-file")["message"]


def test_a_new_test_that_breaks_an_old_one_is_named(project):
    old = "STATE = []\nNEW\ndef test_clean(): assert not STATE\n"
    project.write("test_a.py", old.replace("NEW", ""))
    project.commit()
    project.write("test_a.py", old.replace("NEW", "def test_dirty(): STATE.append(1)"))
    check = project.check("test", "--base", "HEAD", "--retries", 1, "--new-tests", 1, "--", *PYTEST, code=1)
    assert "test_clean fails in a run with test_a.test_dirty" in finding(check, "order-dependent-test")["message"]
    project.write("test_a.py", old.replace("NEW", "def test_dirty(): pass"))
    project.run("test", "--base", "HEAD", "--new-tests", 1, "--", *PYTEST)


def test_a_test_that_moved_is_compared_with_its_old_self(project):
    project.write("test_a.py", "import code_under_test\ndef test_sum(): assert code_under_test.SUM == 2\n")
    project.write("code_under_test.py", "SUM = 2\n")
    project.commit()
    project.git("mv", "test_a.py", "test_b.py")
    project.write("code_under_test.py", "SUM = 3\n")
    check = project.check("test", "--base", "HEAD", "--retries", 0, "--budget", "20s", "--", *PYTEST, code=1)
    assert "passes on the base" in finding(check, "failing-test")["message"]


def test_a_test_whose_name_differs_in_each_run_does_not_use_up_the_budget(project):
    project.write("suite", '#!/bin/sh\necho 1..1; echo "not ok - case $HOLDFAST_SEED"; exit 1\n')
    assert project.check("test", "--budget", "20s", "--", "./suite", code=1)["runs"] == 4


def test_init_measures_the_suite_and_writes_a_step_that_works_on_the_base(project):
    project.write("Makefile", "all:\n\tcp data.txt built\ntest:\n\t@echo 1..1; grep -q small built && echo ok - size"
                              " || { echo not ok - size; false; }\n")
    project.write(".gitignore", "built\n")
    project.write("data.txt", "small\n")
    project.commit()
    assert "1 test in" in project.run("init").stdout
    assert "# for one run, which took" in project.read("holdfast.yml")
    assert [check["result"] for check in project.report("check", "--base", "HEAD")["checks"]] == ["PASSED", "SCHEDULED"]
    project.write("data.txt", "large\n")
    assert project.check("check", "tests", "--base", "HEAD", code=1)["tests"][0]["blame"] == "change"
