"""record, verify, list and show, and checks of kind record."""
import hashlib
import json
import os
import pty
import resource
import signal
import subprocess
import time

import pytest

from conftest import BINARY, ROOT, SANITIZED, finding, linux_only, rules
from recording import forge, record, shelf, stored

CHECK = """
    totals:
      kind: record
      run: [sh, report.sh]
      files: [out.csv]
"""


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def report_script(project, total):
    project.write("report.sh", f"echo total {total}; echo done in $$ms at $PWD; echo {total} > out.csv")


def start(project, *args, **options):
    return subprocess.Popen([BINARY, *args], cwd=project.root, env=project.env, **options)


def test_record_streams_and_then_says_what_it_stored(project):
    done = project.run("run", "--", "sh", "-c", "echo err >&2; printf out; exit 3", code=1)
    assert done.stdout.startswith("out\n") and done.stderr == "err\n"
    [made] = json.loads(project.run("list", "--json").stdout)
    for text in (made["id"], "exit      3", "strength  exact", made["output"]["normalisedSha256"]):
        assert text in done.stdout and text in project.run("show", made["id"][:5]).stdout
    assert made["git"] is None and made["output"]["rawSha256"] == sha256(b"outerr\n")
    assert project.run("show", made["id"], "--output").stdout == "outerr\n"
    assert project.check("verify", made["id"])["result"] == "REPRODUCED"
    assert "loud\n" not in project.run("record", "--quiet", "--", "sh", "-c", "echo lo''ud").stdout


def test_the_schema_has_every_field_of_a_record_and_no_other(project):
    project.commit()
    project.write("new", "x")
    records = [
        record(project, "--file", "new", "--drop", "x", "--secret", "TOKEN", "--with-diff", "--", "sh", "-c", "kill $$",
               env={"TOKEN": "s3cret"}, code=1),
        record(project, "--file", "*.csv", "--", "sh", "-c", "echo 1 > a.csv; date '+%F %T' >&2; kill $$",
               env={"TZ": "EST5"}, code=1),
        record(project, "--timeout", "0.1", "--", "sleep", "60", code=1)]

    def written(value):
        if isinstance(value, list):
            return set().union(*map(written, value))
        return {(k, *p) for k, v in value.items() for p in {(), *written(v)}} if isinstance(value, dict) else set()

    def described(schema):
        properties = schema.get("items", schema).get("properties", {})
        return {(k, *p) for k, v in properties.items() for p in {(), *described(v)}}

    assert written(records) == described(json.loads((ROOT / "schemas/record.schema.json").read_text()))
    for made in records:
        assert made["exitCode"] is None
        assert project.check("verify", made["id"])["result"] == "REPRODUCED"


def test_a_change_is_different_with_its_line_its_file_and_what_was_ignored(project):
    report_script(project, 41)
    made = record(project, "--file", project.root / "out.csv", "--", "sh", "report.sh")
    assert made["files"] == [{"path": "out.csv", "bytes": 3, "sha256": sha256(b"41\n"), "written": True, "kept": True}]
    assert str(project.sandbox) not in stored(project, made).read_text()
    assert "normalised" not in rules(project.check("verify", made["id"]))
    assert "normalised" in rules(project.check("verify", made["id"], "--verbose"))
    assert "+done in" in finding(project.check("verify", made["id"], "--raw", code=1), "output-changed")["detail"]

    report_script(project, 42)
    check = project.check("verify", made["id"], code=1)
    assert check["result"] == "DIFFERENT"
    assert "-total 41\n+total 42\n done in <duration> at <work-dir>" in finding(check, "output-changed")["detail"]
    assert "out.csv" in finding(check, "file-changed")["message"]
    assert "labelled-durations" in finding(check, "normalised")["message"]


def test_files_that_are_missing_or_were_not_written(project):
    assert "absent" in project.run("record", "--file", "absent", "--", "true", code=2).stderr
    assert shelf(project) == []
    old = project.write("old", "x")
    made = record(project, "--file", "old", "--", "true")
    assert "file-not-written" in rules(project.check("verify", made["id"]))
    old.unlink()
    assert "is missing" in finding(project.check("verify", made["id"], code=1), "file-changed")["message"]


def test_runs_that_disagree_are_flaky(project):
    made = record(project, "--", "sh", "-c", "mkdir flip 2>/dev/null || { rmdir flip; echo flop; }")
    check = project.check("verify", made["id"], "--times", "4", code=1)
    assert (check["result"], check["summary"], check["runs"]) == ("FLAKY", "2 of 4 reproduced", 4)


@pytest.mark.parametrize("args, cause", [
    (["record"], "no command"),
    (["record", "--", "./absent"], "could not start"),
    (["record", "--drop", "(", "--", "true"], "--drop"),
    (["record", "--drop", ".", "--", "echo", "a"], "every line was dropped"),
    (["record", "--cwd", "absent", "--", "true"], "no folder"),
    (["record", "--with-diff", "--", "true"], "needs a git repository"),
    (["record", "--", "echo", os.fsdecode(b"\xff")], "UTF-8"),
    (["verify", "abc"], "holdfast list"),
    (["show", ""], "holdfast list"),
])
def test_usage_errors_store_nothing(project, args, cause):
    assert cause in project.run(*args, code=2).stderr
    assert shelf(project) == []


def test_an_ambiguous_prefix_is_refused_with_its_candidates(project):
    runs = [start(project, "record", "--json", "--", "echo", str(n), stdout=subprocess.PIPE) for n in range(17)]
    ids = sorted(json.loads(run.communicate()[0])["id"] for run in runs)
    assert len(json.loads(project.run("list", "--json").stdout)) == 17
    first, second = next(pair for pair in zip(ids, ids[1:]) if pair[0][0] == pair[1][0])
    refusal = project.run("verify", first[0], code=2).stderr
    assert first in refusal and second in refusal


def test_a_damaged_record_is_named_and_hides_no_other(project):
    good, bad = record(project, "--", "true"), record(project, "--", "echo", "a")
    stored(project, bad).write_text(json.dumps({**bad, "command": ["touch", "ran"]}))
    listing = project.run("list").stdout
    assert good["id"] in listing and f"damaged: .holdfast/records/{bad['id']}.json" in listing
    assert rules(project.check("verify", bad["id"], code=3)) == ["record-damaged"]
    assert "damaged" in project.run("show", bad["id"], code=2).stderr
    assert not (project.root / "ran").exists()


def test_a_record_with_a_sound_id_is_still_read_with_care(project):
    made = record(project, "--", "true")
    for changes in ({"machine": 3}, {"command": []}, {"git": {}}, {"files": [1]}, {"exitCode": "0"},
                    {"normalisers": [{"name": "pids", "version": 99, "reason": ""}]}):
        assert rules(project.check("verify", forge(project, made, **changes)["id"], code=3)) == ["record-damaged"]
    later = forge(project, made, addedLater=True)
    project.run("verify", later["id"])
    assert json.loads(project.run("show", later["id"], "--json").stdout) == later


def test_a_record_saved_by_an_editor_or_checked_out_with_crlf_is_intact(project):
    project.write("data", "a\n")
    made = record(project, "--", "cat", "data")
    text = json.dumps(made, indent="\t", sort_keys=True).replace("\n", "\r\n")
    stored(project, made).write_bytes(text.encode("utf-8-sig"))
    stored(project, made, ".output.txt").write_bytes(b"a\r\n")
    project.run("verify", made["id"])
    project.write("data", "b\n")
    assert "-a\n+b\n" in project.check("verify", made["id"], code=1)["findings"][0]["detail"]
    # An altered output must not pass for what was recorded.
    stored(project, made, ".output.txt").write_bytes(b"b\n")
    assert "no diff" in project.check("verify", made["id"], code=1)["findings"][0]["message"]
    project.run("show", made["id"], "--output", code=2)


def test_cwd_is_where_it_runs_and_where_records_live(project):
    project.write("sub dir/é.txt", "a")
    made = record(project, "--cwd", "sub dir", "--file", "é.txt", "--", "cat", "é.txt")
    assert made["cwd"] == "." and shelf(project) == []
    project.run("verify", made["id"], "--cwd", "sub dir")
    project.run("verify", f"sub dir/.holdfast/records/{made['id']}.json")


def test_a_foreign_record_shows_its_command_and_runs_only_with_consent(project):
    foreign = project.sandbox / "foreign.json"
    foreign.write_text(json.dumps(record(project, "--", "mkdir", "ran")))
    ran = project.root / "ran"
    ran.rmdir()
    refusal = project.run("verify", foreign, code=2, stdin="y\n").stderr
    assert "mkdir ran" in refusal and "--trust" in refusal
    project.run("verify", foreign, cwd="..", env={"HOME": str(project.sandbox)}, code=2)

    for answer, code in ((b"\n", 2), (b"y\n", 0)):
        assert not ran.exists()
        ours, theirs = pty.openpty()
        os.write(ours, answer)
        assert start(project, "verify", foreign, stdin=theirs, stderr=theirs).wait() == code
        os.close(ours)
        os.close(theirs)
    ran.rmdir()
    project.run("verify", foreign, "--trust")


def test_a_dirty_tree_is_called_out_and_records_do_not_dirty_it(project):
    commit = project.commit()
    for _ in range(2):
        assert record(project, "--", "true")["git"] == {
            "commit": commit, "branch": "main", "dirty": False, "diffSha256": None}
    assert record(project, "--", "touch", "new")["git"]["dirty"] is False
    assert "the tree was dirty" in project.run("record", "--", "true").stdout
    made = record(project, "--", "true")
    project.commit()
    assert rules(project.check("verify", made["id"])) == ["recorded-dirty", "other-commit"]


def test_at_commit_reproduces_after_later_commits_and_leaves_the_tree_alone(project):
    project.write(".gitignore", "built\n.holdfast\n")
    project.write("source", "one\n")
    project.commit()
    project.exec("cp", "source", "built")
    made = record(project, "--", "cat", project.root / "built")
    project.write("source", "two\n")
    project.commit()
    project.exec("cp", "source", "built")
    project.write("unsaved", "x")
    before = project.git("status", "--porcelain=v2", "--branch", "--ignored")

    assert project.check("verify", made["id"], code=1)["result"] == "DIFFERENT"
    project.run("verify", made["id"], "--at-commit", code=1)
    assert "record-not-rebuilt" in rules(project.check("verify", made["id"], "--at-commit", "--setup", "false", code=3))
    assert project.check("verify", made["id"], "--at-commit", "--setup", "cp source built")["result"] == "REPRODUCED"
    project.run("verify", made["id"], "--at-commit", code=1)
    assert project.git("status", "--porcelain=v2", "--branch", "--ignored") == before
    assert project.read("built") == "two\n"


def test_with_diff_lets_a_dirty_state_be_rebuilt(project):
    project.write("app/a", "committed\n")
    project.commit()
    project.write("app/a", "edited\n")
    project.write("app/b", b"\0new\n")
    command = ["--", "sh", "-c", "cat a b; touch left-over"]
    kept = record(project, "--with-diff", *command, cwd="app")
    lost = record(project, *command, cwd="app")
    project.write("app/a", "later\n")

    for _ in range(2):
        assert rules(project.check("verify", kept["id"], "--at-commit", cwd="app")) == []
    assert "commit-not-what-ran" in rules(project.check("verify", lost["id"], "--at-commit", cwd="app", code=1))
    patch = project.root / f"app/.holdfast/records/{kept['id']}.patch"
    patch.write_bytes(patch.read_bytes().replace(b"edited", b"forged"))
    assert rules(project.check("verify", kept["id"], "--at-commit", cwd="app", code=3)) == ["record-not-rebuilt"]


def test_secrets_reach_no_file_and_no_stream(project):
    env = {"TOKEN": "hunter2hunter2"}
    project.write("leak.sh", "printf hunt; sleep 0.05; echo ${TOKEN#hunt}; echo $TOKEN >&2")
    done = project.run("record", "--secret", "TOKEN", "--", "sh", "leak.sh", env=env, code=2)
    assert "hunter2" not in done.stdout + done.stderr and "the value of TOKEN" in done.stderr
    assert not list(project.root.glob(".holdfast/records/*"))
    refusal = project.run("record", "--secret", "TOKEN", "--", "echo", env["TOKEN"], env=env, code=2).stderr
    assert "secret" in refusal and "hunter2" not in refusal


def test_streamed_output_cannot_act_as_a_workflow_command(project):
    env = {"GITHUB_ACTIONS": "true"}
    project.write("noisy.sh", "printf :; sleep 0.05; echo :error::a; printf '::warning::b' >&2")
    done = project.run("record", "--", "sh", "noisy.sh", env=env)
    shown = project.run("show", shelf(project)[0][:12], "--output", env=env).stdout
    assert "error::a" in done.stdout and "warning::b" in done.stderr and "error::a" in shown
    assert not any(line.startswith("::") for line in (done.stdout + done.stderr + shown).splitlines())
    assert project.run("show", shelf(project)[0][:12], "--output").stdout == "::error::a\n::warning::b"


@linux_only
@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT])
def test_a_kill_or_an_interrupt_leaves_no_record(project, sent):
    run = start(project, "record", "-q", "--", "sh", "-c", "echo a; touch up; sleep 60")
    while not (project.root / "up").exists():
        assert run.poll() is None
        time.sleep(0.01)
    run.send_signal(sent)
    assert run.wait() in (-sent, 128 + sent)
    assert shelf(project) == []


def test_a_full_disk_leaves_no_record(project):
    done = project.exec("sh", "-c", "trap '' XFSZ; ulimit -f 64; holdfast record -q -- seq 1000000", code=2)
    assert "cannot write" in done.stderr and shelf(project) == []


def test_a_place_that_cannot_be_written_is_found_before_the_run(project):
    project.write(".holdfast", "not a folder")
    assert ".holdfast" in project.run("record", "--", "touch", "ran", code=2).stderr
    assert not (project.root / "ran").exists()


def test_a_closed_stdout_still_gives_a_whole_record(project):
    project.exec("sh", "-c", "holdfast record -- seq 100000 | head -1")
    [made] = json.loads(project.run("list", "--json").stdout)
    assert made["output"]["lines"] == 100000


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need far more address space")
def test_one_huge_binary_line_is_recorded_and_diffed_in_little_memory(project):
    def run(*args):
        def cap():
            resource.setrlimit(resource.RLIMIT_DATA, (64 << 20, 64 << 20))
        return start(project, *args, preexec_fn=cap, stdout=subprocess.PIPE).communicate()[0]

    project.write("tail", b"\xff41")
    made = json.loads(run("record", "--json", "-q", "--", "sh", "-c", "head -c 100000000 /dev/zero; cat tail"))
    project.write("tail", b"\xff42")
    [check] = json.loads(run("verify", "--json", made["id"]))["checks"]
    stored(project, made, ".output.txt").unlink()
    assert made["output"]["bytes"] == 100000003 and "42" in finding(check, "output-changed")["detail"]


def test_update_makes_the_record_that_check_verifies(project):
    project.config(CHECK)
    project.write(".gitignore", "out.csv")
    report_script(project, 41)
    project.commit()
    assert rules(project.check("check", code=3)) == ["record-missing"]
    assert project.check("update")["result"] == "RECORDED"
    files = {path.name: path.read_bytes() for path in (project.root / "records").iterdir()}
    assert files["totals.normalised.txt"] == b"total 41\ndone in <duration> at <work-dir>\n" and len(files) == 3
    assert project.check("update")["result"] == "UNCHANGED"
    assert {path.name: path.read_bytes() for path in (project.root / "records").iterdir()} == files

    (project.root / "records/totals.json").unlink()
    project.run("update")
    assert json.loads(project.read("records/totals.json"))["git"]["dirty"] is False
    project.commit()
    project.git("clone", "-q", ".", "../clone")
    assert project.check("check", cwd="../clone")["result"] == "REPRODUCED"
    project.run("verify", "totals.json", cwd="records")

    report_script(project, 42)
    check = project.check("check", code=1)
    assert finding(check, "output-changed")["line"] == 3 and "holdfast update totals" in check["next"]
    project.run("update")
    assert "policy-changed" in rules(project.check("check"))
    assert "-total 41" in finding(project.check("check", "--policy-from", "HEAD", code=1), "output-changed")["detail"]


@pytest.mark.parametrize("old, new", [
    ("report.sh]", "report.sh, -v]"), ("files: [out.csv]", "files: []"), ("files:", "cwd: records\n      files:")])
def test_a_record_of_something_else_is_untrusted(project, old, new):
    project.config(CHECK)
    report_script(project, 41)
    project.run("update")
    project.config(CHECK.replace(old, new))
    assert rules(project.check("check", code=3)) == ["record-mismatch"]


def test_update_warns_of_a_failure_and_refuses_a_crash(project):
    project.config("a: { kind: record, run: [sh, a.sh] }")
    project.write("a.sh", "exit 1")
    assert rules(project.check("update")) == ["failure-recorded"]
    before = project.read("records/a.json")
    project.write("a.sh", "kill -9 $$")
    project.run("update", code=3)
    assert project.read("records/a.json") == before
