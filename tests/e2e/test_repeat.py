"""`repeat`, the process numbers, and the controls and canary that guard them."""
import os
import re
from pathlib import Path

import pytest
from conftest import BINARY, SANITIZED, rules

BUILD = Path(os.environ.get("HOLDFAST_BUILD", BINARY.parent))
MOVING = ["--", "sh", "-c", "echo size: 64 B; echo calm: 100$HOLDFAST_RUN ms; echo wild: $HOLDFAST_RUN ms"]


def test_the_report_lists_what_moves_worst_first(project):
    output = project.run("repeat", *MOVING, code=1).stdout
    assert "3 numbers found in 7 runs: 1 unstable, 1 stable, 1 constant" in output
    assert re.search(r"\n  wild +3 +4 ms +1 to 7 +150% +▁▂▃▅▆▇█ +unstable\n  calm ", output)
    assert re.search(r"DO NOT PUBLISH\n  wild\n\nCONTROL\n(  pass .*\n){3}\nRESULT: UNSTABLE\nNext: ", output)
    assert "\n  size " not in output
    assert "\n  size " in project.run("repeat", "--verbose", *MOVING, code=1).stdout


@pytest.mark.parametrize(
    "options", [["-i", "wild"], ["-d", "^wild"], ["--ignore=wild", "--ignore", "x"], ["-n2", "-t", "70%"]]
)
def test_options_leave_a_number_out(project, options):
    project.run("repeat", *options, *MOVING, code=2 if "-t" in options else 0)


def test_runs_warmups_folder_and_from(project):
    project.write("sub/bench", "#!/bin/sh\necho $HOLDFAST_RUN >> runs; seq $HOLDFAST_RUN; echo $$ >&2; echo t: 1\n")
    check = project.check("repeat", "-n", 3, "-w", 2, "-C", "sub", "-f", "^t:", "./bench")
    assert (check["runs"], [number["name"] for number in check["numbers"]]) == (3, ["t"])
    assert project.read("sub/runs").split() == ["0", "0", "1", "2", "3"]
    output = project.run("repeat", "-C", "sub", "./bench", code=1).stdout
    assert "RESULT: SHAPE-CHANGED" in output and "--drop" in output and "--from" in output


def test_a_failing_command_is_shown_but_only_repetition_is_judged(project):
    assert "THE COMMAND FAILED  exit 4 in 7 of 7 runs" in project.run("repeat", "sh", "-c", "echo t: 1; exit 4").stdout


def test_it_swaps_the_codes_for_untrusted_and_usage(project):
    for untrusted in (["echo", "words"], ["./absent"], ["-t", "0.5", "echo", "1"]):
        assert "RESULT: UNTRUSTED" in project.run("repeat", *untrusted, code=2).stdout
    for usage in (
        [],
        ["-n", "1", "true"],
        ["-t", "x", "true"],
        ["-i", "(", "true"],
        ["--bogus", "true"],
        ["-C", "absent", "true"],
    ):
        project.run("repeat", *usage, code=3)


def test_numbers_come_from_this_runs_report_and_never_a_stale_one(project):
    project.config(
        """
        fresh: { kind: bench, run: 'echo t 9 ms; echo t 1 ms > "$HOLDFAST_REPORT"', hold: { t: { max: 2 ms } } }
        unwritten: { kind: bench, run: [echo, t 1 ms, $HOLDFAST_REPORT], hold: { t: { max: 2 ms } } }
        fixed: { kind: bench, run: echo t 1 ms > out.txt, report: '*.txt', hold: { t: { max: 2 ms } } }
        stale: { kind: bench, run: 'true', report: out.txt, hold: { t: { max: 2 ms } } }
        """
    )
    checks = project.report("check", code=3)["checks"]
    assert [check["verdict"] for check in checks] == ["held", "untrusted", "held", "untrusted"]
    assert "stale" in checks[3]["summary"]


def test_a_size_needs_no_command(project):
    project.config("c: { kind: bench, hold: { app: { size: app, max: 1 KiB } } }")
    project.run("check", code=3)
    project.write("app", b"x" * 1024)
    project.run("check")
    project.write("app", b"x" * 1025)
    assert rules(project.check("check", code=1)) == ["limit-exceeded"]


@pytest.mark.skipif(SANITIZED, reason="the sanitizers make the probe itself large")
def test_peak_memory_is_the_childs_own(project):
    project.config(
        """
        small: { kind: bench, runs: 2, run: [head, -c, 50000000, /dev/zero], hold: { process.max_rss: { max: 5 MiB } } }
        large:
          kind: bench
          runs: 2
          run: [dd, if=/dev/zero, of=/dev/null, bs=100M, count=1]
          hold: { process.max_rss: { max: 5 MiB } }
        """
    )
    small, large = project.report("check", code=1)["checks"]
    assert small["verdict"] == "held"
    assert 100 <= large["numbers"][0]["median"] <= 105


def test_instructions_are_counted_and_the_report_says_how(project):
    def count(work):
        project.config(
            f"c: {{ kind: bench, runs: 2, run: seq {work} | cat, hold: {{ process.instructions: {{ min: 1 }} }} }}"
        )
        check = project.check("check")
        assert re.search("counted by (valgrind|hardware counters)", str(check["facts"]))
        return check["numbers"][0]["median"]

    assert count(200_000) > 3 * count(1)


def test_the_canary_passes_and_leaves_nothing(project):
    passed, total = re.search(r"\nCANARY PASS (\d+)/(\d+)\n\Z", project.run("hunt", "--canary").stdout).groups()
    assert passed == total and int(total) >= 15
    assert not list(project.root.iterdir()) and not list((project.sandbox / "tmp").iterdir())


@pytest.mark.parametrize("sabotage", ["all-stable", "all-unstable", "no-numbers", "one-value"])
def test_a_broken_classifier_or_extractor_fails_the_controls_and_the_canary(project, sabotage):
    binary, env = BUILD / "tests/sabotaged_holdfast", {"SABOTAGE": sabotage}
    project.exec(binary, "repeat", "echo", "t: 1")
    assert "  FAIL  " in project.exec(binary, "repeat", "echo", "t: 1", env=env, code=2).stdout
    assert "CANARY FAIL" in project.exec(binary, "canary", env=env, code=1).stdout
