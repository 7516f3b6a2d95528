"""Per-test results from report files: live, downloaded, and from other people's runners."""
import json
import shutil
import sys

import pytest
from conftest import finding, rules


def junit(*failing, names=("alpha", "beta")):
    cases = (
        f'<testcase classname="Suite" name="{name}" file="src/suite.cpp" line="7">'
        f'{"<failure message=%r/>" % "timed out" if name in failing else ""}</testcase>'
        for name in names
    )
    return f'<testsuite name="Suite">{"".join(cases)}</testsuite>'


def results(check):
    return {test["id"]: test["result"] for test in check["tests"]}


@pytest.fixture
def suite(project):
    """A runner in which beta fails in every fourth run."""
    project.write("green.xml", junit())
    project.write("red.xml", junit("beta"))
    project.write("src/suite.cpp", "")
    project.write(
        "suite",
        """
        #!/bin/sh
        [ $((HOLDFAST_RUN % 4)) = 0 ] && cp red.xml "$HOLDFAST_REPORT" && exit 1
        cp green.xml "$HOLDFAST_REPORT"
    """,
    )
    return project


def test_a_flake_lands_on_its_line_with_an_entry_that_excuses_it(suite):
    config = "unit:\n  kind: flake\n  run: [./suite]\n  runs: 8\n"
    suite.config(config)
    check = suite.check("check", "--junit", "../out.xml", code=1)
    flake = finding(check, "flaky-test")
    assert (flake["file"], flake["line"]) == ("src/suite.cpp", 7)
    assert "<flakyFailure" in suite.read("../out.xml")

    entry = flake["detail"].splitlines()[-1]
    suite.config(f"{config}  quarantine:\n    {entry}\n")
    assert rules(suite.check("check")) == ["quarantined"]
    suite.config(f"{config}  quarantine:\n    - {{ test: '*beta', until: 2020-01-01, reason: slow }}\n")
    assert rules(suite.check("check", code=1)) == ["flaky-test", "quarantine-expired"]


def test_a_place_that_does_not_exist_falls_back_to_the_check(suite):
    (suite.root / "src/suite.cpp").unlink()
    suite.config("unit: { kind: flake, run: [./suite], runs: 4 }")
    assert finding(suite.check("check", code=1), "flaky-test")["file"] == "holdfast.yml"


def test_each_way_of_proving_nothing_has_its_own_message(suite):
    suite.write("old.xml", junit())
    ways = [
        ["--cmd", ': "$HOLDFAST_REPORT"'],
        ["--cmd", ': > "$HOLDFAST_REPORT"'],
        ["--cmd", 'head -c 90 green.xml > "$HOLDFAST_REPORT"'],
        ["--cmd", 'echo "<testsuite tests=\'6\'/>" > "$HOLDFAST_REPORT"'],
        ["--min-tests", "3", "./suite"],
        ["--report", "old.xml", "true"],
        ["--report", "absent.xml", "true"],
    ]
    messages = {suite.check("hunt", "--times", "2", *way, code=3)["findings"][0]["message"] for way in ways}
    assert len(messages) == len(ways)
    assert suite.check("hunt", "--min-tests", "2", "--report", "o*.xml", "cp", "green.xml", "old.xml")["tests"]


def test_a_green_report_of_cached_results_is_untrusted(suite):
    script = 'printf "ok  \\tcache\\t(cached)\\n"; cp green.xml "$HOLDFAST_REPORT"'
    assert rules(suite.check("hunt", "--cmd", script, code=3)) == ["nothing-ran"]


def test_downloaded_reports_are_ranked(project):
    for run, failing in enumerate([(), ("alpha", "beta"), ("beta",), ()]):
        project.write(f"ci/run {run}/deep/a.xml", junit(*failing, names=["alpha"]))
        project.write(f"ci/run {run}/b.xml", junit(*failing, names=["beta"]))
        project.write(f"ci/run {run}/package.json", "{}")
    done = project.run("hunt", "--from", *sorted(project.root.glob("ci/*")), "--json", code=1)
    [check] = json.loads(done.stdout)["checks"]
    assert [(test["id"], test["failed"]) for test in check["tests"]] == [("Suite.beta", 2), ("Suite.alpha", 1)]
    assert "assumed-one-commit" in rules(check)
    assert project.check("hunt", "--from", "ci/run 0")["verdict"] == "inconclusive"
    assert project.check("hunt", "--from", "ci/run 0", "ci/run 3")["verdict"] == "held"


def test_a_secret_stays_masked_when_the_report_escapes_it(project):
    project.write(
        "red.xml", '<testsuite><testcase name="t"><failure message="key a&amp;b-123"/></testcase></testsuite>'
    )
    project.config("unit: { kind: flake, runs: 2, secrets: [KEY], run: [cp, red.xml, $HOLDFAST_REPORT] }")
    out = project.run("check", "--json", "--shard", "1/2", env={"KEY": "a&b-123"}, code=1).stdout
    assert "key ***" in out and "b-123" not in out and "b-N" not in out


def test_real_reports_give_their_counts_or_a_refusal(project, corpus):
    folder = corpus / "corpus/test-reports"
    refusals = {
        "empty": "bad-report",
        "truncated": "bad-report",
        "no_cases": "nothing-ran",
        "bail_out": "incomplete-run",
        "plan_mismatch": "incomplete-run",
        "build_failed": "unaccounted-failure",
    }
    reports = json.loads((folder / "expected.json").read_text())
    assert {expected["state"] for expected in reports.values()} > set(refusals)
    for name, expected in reports.items():
        check = project.check("hunt", "--from", folder / name, code=None)
        tests = check["tests"]
        if expected["state"] in refusals:
            assert refusals[expected["state"]] in rules(check) and check["verdict"] in ("untrusted", "broken"), name
        else:
            assert not {"bad-report", "incomplete-run"} & set(rules(check)), name
        # JUnit's counts are of cases, and holdfast also counts the failed attempt inside a flaky one.
        retried = (expected["flaky_in_run"] or 0) if expected["format"] == "junit" else 0
        assert [sum(test[key] for test in tests) for key in ("passed", "failed", "skipped")] == [
            expected["passed"] or 0,
            (expected["failed"] or 0) + retried,
            expected["skipped"] or 0,
        ], name
        assert list(results(check).values()).count("FLAKY") == (expected["flaky_in_run"] or 0), name
        assert len(tests) == expected.get("distinct_tests", len(results(check))), name


PERL_TEST = 'use Test::More tests => 2; ok(1, "opens"); ok($ENV{HOLDFAST_RUN} != $ENV{FAILS_IN}, "closes");'
BATS_TEST = '@test "opens" { sleep 0.0$HOLDFAST_RUN; }\n@test "closes" { [ $HOLDFAST_RUN != $FAILS_IN ]; }\n'


@pytest.mark.parametrize("fails_in, result, code", [("0", "STABLE-PASS", 0), ("2", "FLAKY", 1)])
@pytest.mark.parametrize("command, file, source, prefix", [
    ("prove -v --timer", "t/door.t", PERL_TEST, "t/door.t > "), ("bats --tap --timing", "door.bats", BATS_TEST, "")])
def test_real_tap_dialects(project, command, file, source, prefix, fails_in, result, code):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{command.split()[0]} is not installed")
    project.write(file, source)
    check = project.check("hunt", "--times", "2", "--cmd", f"{command} {file}", env={"FAILS_IN": fails_in}, code=code)
    assert {test["id"]: test["result"] for test in check["tests"]} == {
        prefix + "opens": "STABLE-PASS", prefix + "closes": result}


def test_a_pytest_failure_with_a_teardown_error_is_one_test(project):
    project.write("test_door.py", """
        import os, pytest
        FAILS = os.environ["HOLDFAST_RUN"] == "2"
        @pytest.fixture
        def door():
            yield
            assert not FAILS
        def test_opens(door): assert not FAILS
    """)
    [test] = project.check("hunt", "--times", "3", "--", sys.executable, "-B", "-m", "pytest", code=1)["tests"]
    assert (test["result"], test["passed"], test["failed"]) == ("FLAKY", 2, 1)
