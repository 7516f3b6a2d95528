"""Real runners' output reproduces, and a real change in it does not."""
import shutil
import sys

import pytest

from conftest import ROOT, finding, rules
from recording import record

REPLAY = ["--", "sh", "-c", "cat out; cat err >&2"]
CHATTER = r"^\s*(Compiling|Downloading|Downloaded|Updating|Locking|Blocking) "

# For each runner: the flags it needs, then edits of a count, a result and a name.
RUNNERS = {
    "cargo-test": (["--drop", CHATTER, "--unordered"],
                   [("8 passed", "7 passed"), ("b ... ok", "b ... FAILED"), ("case_c", "case_z")]),
    "ctest": ([], [("out of 6", "out of 7"), ("   Passed", "***Failed"), ("Pos/64", "Pos/32")]),
    "ctest-j": (["--unordered"], [("out of 6", "out of 7"), ("   Passed", "***Failed"), ("Pos/64", "Pos/32")]),
    "gtest": ([], [("5 tests.", "4 tests."), ("[       OK ]", "[  FAILED  ]"), ("Pos/1 (", "Pos/2 (")]),
    "node-spec": ([], [("pass 4", "pass 3"), ("✔ waits", "✖ waits"), ("adds 2", "adds 3")]),
    "node-tap": ([], [("pass 4", "pass 3"), ("ok 2 - waits", "not ok 2 - waits"), ("adds 2", "adds 3")]),
    "pytest": ([], [("5 passed", "6 passed"), ("...s..", "..Fs.."), ("test_a.py", "test_b.py")]),
    "pytest-randomly": (["--unordered"], [("5 passed", "6 passed"), ("PASSED", "FAILED"), ("p[10]", "p[11]")]),
}


def stage(project, folder, run):
    for stream in ("out", "err"):
        source = folder / f"run{run}.{stream}"
        project.write(stream, source.read_bytes() if source.exists() else b"")


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_runners_later_runs_reproduce_its_first_and_changes_do_not(project, corpus, runner):
    flags, edits = RUNNERS[runner]
    folder = corpus / "corpus/runs" / runner
    stage(project, folder, 1)
    plain, made = record(project, *REPLAY), record(project, *flags, *REPLAY)
    advice = ""
    for run in (2, 3):
        stage(project, folder, run)
        assert project.check("verify", made["id"])["result"] == "REPRODUCED"
        advice += project.check("verify", plain["id"], code=None)["next"]
    if flags:
        assert all(flag in advice for flag in flags)
        assert rules(project.check("verify", plain["id"], *flags)) == ["record-loosened"]

    healthy = project.read("out")
    for old, new in edits:
        project.write("out", healthy.replace(old, new, 1).encode())
        diff = finding(project.check("verify", made["id"], code=1), "output-changed")["detail"]
        assert any(line.startswith("+") and new.rstrip(" (") in line for line in diff.splitlines())


@pytest.mark.parametrize("harness", [
    "catch2", "gbench-console", "gbench-json", "hyperfine", "openssl", "pytest-benchmark", "zstd"])
def test_a_benchmarks_results_are_never_masked(project, corpus, harness):
    stage(project, corpus / "corpus/runs" / harness, 1)
    project.write("err", b"")
    applied = record(project, *REPLAY)["output"]["normalisersApplied"]
    # pytest's own closing line is the only timing of a run, as opposed to a result.
    assert ("labelled-durations" in applied) == (harness == "pytest-benchmark")


def test_pytest_live(project):
    source = "def test_a(tmp_path):\n    assert (tmp_path, object()) == {}\n"
    project.write("test_a.py", source.format(1))
    made = record(project, "--", sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", "-vv", code=1)
    assert {"work-dir", "temp-paths", "addresses", "labelled-durations"} <= set(made["output"]["normalisersApplied"])
    project.run("verify", made["id"])
    project.write("test_a.py", source.format(2))
    project.run("verify", made["id"], code=1)


def test_a_record_from_the_first_release_still_verifies(project):
    """Never make these two files again: users hold records like this one."""
    for name in ("record.json", "noisy.txt"):
        shutil.copy(ROOT / "tests/e2e/first-release" / name, project.root)
    assert project.check("verify", "record.json")["result"] == "REPRODUCED"
    project.write("noisy.txt", (project.root / "noisy.txt").read_bytes().replace(b"5 passed", b"4 passed"))
    assert project.check("verify", "record.json", code=1)["result"] == "DIFFERENT"


def test_a_check_changes_the_set_and_its_record_keeps_the_set_it_was_made_with(project):
    project.write("a.sh", "echo pid 7; echo job-$$; echo noise $$")
    project.config("""
        a:
          kind: record
          run: [sh, a.sh]
          drop: ^noise
          normalise:
            off: [pids]
            add: [{ name: job, match: 'job-\\d+', reason: the queue numbers them }]
    """)
    project.run("update")
    assert project.read("records/a.normalised.txt") == "pid 7\n<job>\n"
    assert "normalised (drop, job)" in project.run("check").stdout
    project.config("a: { kind: record, run: [sh, a.sh] }")
    assert rules(project.check("check")) == ["normalisers-changed"]
    project.write("a.sh", "echo pid 8; echo job-$$; echo noise $$")
    assert "the queue numbers them" in finding(project.check("check", code=1), "normalised")["detail"]


def test_mistakes_in_the_set_are_all_listed(project):
    project.config("""
        a:
          kind: record
          run: "true"
          record: a.txt
          normalise:
            off: [pid]
            add: [{ name: seeds, match: '(', reason: r }, { name: b, match: b }]
    """)
    errors = project.run("validate", code=2).stderr
    for text in (".json", "pids", "already a normaliser", "regular expression", "reason"):
        assert text in errors
