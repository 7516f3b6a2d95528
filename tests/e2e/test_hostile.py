"""Subjects that misbehave, and machines that do. Waits are for events; their deadlines only end a failed test."""
import json
import os
import pty
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import BINARY, rules


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def pids(project):
    return project.read("pids").split() if (project.root / "pids").exists() else []


def await_no_orphan(project):
    wait_until(lambda: not any(is_running(pid) for pid in pids(project)))
    wait_until(lambda: not list((project.sandbox / "tmp").iterdir()))


def start(project, *args, **options):
    return subprocess.Popen(
        [BINARY, *args], cwd=project.root, env=project.env, **{"stdout": subprocess.DEVNULL, **options}
    )


@pytest.mark.parametrize(
    "script",
    [
        "trap '' TERM; sleep 1000 & echo $$ $! >> pids; wait",
        "(trap '' TERM; exec sleep 1000) & echo $! >> pids; wait",
        "echo $$ >> pids; kill -STOP $$",
        "echo $$ >> pids; exec >&- 2>&-; sleep 1000",
    ],
    ids=["ignores-term", "child-ignores-term", "stops-itself", "closes-outputs"],
)
def test_a_timeout_ends_the_whole_group(project, script):
    assert "timeout" in project.check("repeat", "--timeout", "0.3", "--", "sh", "-c", script, code=2)["summary"]
    await_no_orphan(project)


def test_a_run_ends_with_its_child_though_a_daemon_keeps_the_pipe(project):
    check = project.check("repeat", "-n2", "-w0", "--", "sh", "-c", "setsid sleep 1000 & echo $! >> pids; echo t: 1")
    for pid in pids(project):
        os.kill(int(pid), signal.SIGKILL)
    assert (check["result"], rules(check)) == ("STABLE", ["background-process"])


def test_what_a_run_leaves_is_ended_but_what_setup_starts_lasts_through_the_checks(project):
    project.config(
        """
        c:
          kind: flake
          runs: 2
          setup: sleep 1000 >/dev/null 2>&1 & echo $! > pids
          run: kill -0 $(head -1 pids) && { sleep 1000 >/dev/null 2>&1 & echo $! >> pids; }
        """
    )
    project.run("check")
    assert len(pids(project)) == 3
    await_no_orphan(project)


def test_a_check_that_reads_stdin_gets_nothing(project):
    project.config("c: { kind: bench, run: 'echo read: $(wc -c)' }")
    assert project.check("check", stdin="a hook's list of refs")["numbers"][0]["max"] == 0


def test_one_huge_line_or_binary_output_is_survived(project):
    project.capped(800, "hunt", "--times", 2, "--cmd", "head -c 100000000 /dev/zero | tr '\\0' x")
    project.write("binary", bytes(range(256)) * 1000 + b"\nt: 5 ms\n")
    project.config("c: { kind: bench, run: cat binary, hold: { t: { max: 4 ms } } }")
    assert rules(project.check("check", code=1)) == ["limit-exceeded"]


HANGING = """
    first: { kind: flake, run: 'true', runs: 2 }
    second: { kind: flake, run: 'test $HOLDFAST_RUN -lt 3 || { sleep 1000 & echo $$ $! > pids; wait; }' }
    third: { kind: flake, run: touch ran }
    """


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGQUIT])
def test_an_interrupt_writes_the_reports_so_far_marked_incomplete(project, number):
    project.config(HANGING)
    holdfast = start(project, "check", "--out", "out")
    wait_until(lambda: pids(project))
    holdfast.send_signal(number)
    assert holdfast.wait() == 128 + number
    report = json.loads(project.read("out/report.json"))
    assert (report["complete"], report["verdict"]) == (False, "untrusted")
    assert [(c["verdict"], c["runs"]) for c in report["checks"]] == [("held", 2), ("untrusted", 2), ("untrusted", 0)]
    assert not (project.root / "ran").exists()
    await_no_orphan(project)


def test_a_kill_leaves_no_orphan_and_no_file(project):
    project.config(HANGING)
    holdfast = start(project, "check", "--out", "out", start_new_session=True)
    wait_until(lambda: pids(project))
    os.killpg(holdfast.pid, signal.SIGKILL)
    holdfast.wait()
    await_no_orphan(project)
    assert not list((project.root / "out").iterdir())


def test_a_kill_at_any_moment_leaves_reports_and_docs_whole(project):
    project.config("c: { kind: bench, run: cat value, runs: 2, warmup: 0 }")
    filler = "text\n" * 20_000
    project.write("README.md", "1 ms <!-- holdfast: c/t -->\n" + filler)
    for attempt in range(25):
        project.write("value", f"t: {attempt + 2} ms")
        holdfast = start(project, "update", "--out", "out")
        time.sleep(attempt * 0.002)
        holdfast.kill()
        holdfast.wait()
        assert project.read("README.md").endswith(" ms <!-- holdfast: c/t -->\n" + filler)
        assert (
            not (project.root / "out/report.json").exists() or json.loads(project.read("out/report.json"))["complete"]
        )


def test_a_full_disk_keeps_the_old_files_and_is_no_pass(project):
    project.config("c: { kind: bench, run: echo t 9 ms }")
    doc = "1 ms <!-- holdfast: c/t -->\n" + "text\n" * 1000
    project.write("README.md", doc)
    project.write("junit.xml", "old")
    # A limit on file size fails a write just as a full disk does, and needs no privilege.
    full = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh", BINARY]
    assert "cannot write" in project.exec(*full, "update", code=3).stdout
    assert "cannot write" in project.exec(*full, "hunt", "--junit", "junit.xml", "true", code=3).stderr
    assert (project.read("README.md"), project.read("junit.xml")) == (doc, "old")
    assert sorted(path.name for path in project.root.iterdir()) == ["README.md", "holdfast.yml", "junit.xml"]


def test_a_read_only_tree_can_be_checked_but_not_updated(project):
    if project.exec("unshare", "-rm", "true", code=None).returncode != 0:
        pytest.skip("mount namespaces are not available")
    project.config("c: { kind: bench, run: echo t 1.05 ms }")
    project.write("README.md", "1.00 ms <!-- holdfast: c/t ±10% -->")
    project.commit()
    frozen = ["unshare", "-rm", "sh", "-c", 'mount --bind -o ro "$PWD" "$PWD" && cd "$PWD" && exec "$@"', "sh", BINARY]
    project.exec(*frozen, "check")
    assert "Read-only file system" in project.exec(*frozen, "update", code=3).stdout
    assert "Read-only file system" in project.exec(*frozen, "check", "--out", "out", code=2).stderr


def test_a_closed_stdout_loses_neither_the_verdict_nor_the_reports(project):
    reader, writer = os.pipe()
    os.close(reader)
    assert start(project, "hunt", "--out", "piped", "false", stdout=writer).wait() == 1
    os.close(writer)
    project.exec("sh", "-c", '"$0" hunt --out closed false >&- 2>&- <&-', BINARY, code=1)
    assert all(json.loads(project.read(f"{name}/report.json"))["verdict"] == "broken" for name in ("piped", "closed"))
    assert "standard output" in project.exec("sh", "-c", '"$0" hunt --json true >/dev/full', BINARY, code=2).stderr


def test_several_at_once_leave_one_whole_report(project):
    assert [each.wait() for each in [start(project, "hunt", "--out", "out", "true") for _ in range(4)]] == [0] * 4
    assert json.loads(project.read("out/report.json"))["verdict"] == "held"
    assert not list((project.root / "out").glob(".*"))


def test_a_secret_reaches_no_log_record_or_report(project):
    project.write("leak", "#!/bin/sh\nprintf 'n: 1 hunter'; sleep 0.05; echo 2sesame; echo $TOKEN >&2; exit ${1:-0}\n")
    project.write(
        "holdfast.yml",
        """
        defaults: { secrets: [TOKEN] }
        checks:
          a: { kind: bench, run: ./leak 1 }
          b: { kind: flake, run: './leak $((HOLDFAST_RUN % 2))', runs: 2 }
          c: { kind: record, run: ./leak }
          d: { kind: flake, run: 'true', setup: ./leak 1 }
          e: { kind: flake, run: [hunter2sesame] }
        """,
    )
    env = {"TOKEN": "hunter2sesame"}
    runs = [
        project.run("update", env=env, code=3),
        project.run("check", "-v", "--out", "out", "--annotations=github", env=env, code=1),
    ]
    texts = [run.stdout + run.stderr for run in runs] + [path.read_text() for path in project.root.glob("[or]*/*")]
    assert len(texts) > 8 and "n: 1 ***" in texts[1]
    assert not any("sesame" in text for text in texts)


@pytest.mark.parametrize("env, coloured", [({}, True), ({"NO_COLOR": "1"}, False)])
def test_a_terminal_gets_a_live_line_and_colour(project, env, coloured):
    project.env.update(env)
    ours, theirs = pty.openpty()
    holdfast = start(project, "hunt", "--times", "3", "sleep", "0.11", stdout=theirs, stderr=theirs)
    assert holdfast.wait() == 0
    shown = ""
    while "RESULT" not in shown:
        shown += os.read(ours, 4096).decode()
    assert "\r\x1b[Khunt  1/3  ETA " in shown
    assert ("\x1b[32m" in shown) == coloured
