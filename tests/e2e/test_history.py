"""The history in real repositories: storing, sharing, importing, pruning, and what checks take from it."""
import json
import os
import random
import signal
import subprocess
import time

import pytest
from conftest import BINARY, ROOT, finding, rules, validate
from histories import report_on, rewrite_history, shown, values, write_project

UNLUCKY = {"UNLUCKY": "yes"}


@pytest.fixture
def sample(project):
    write_project(project)
    return project


def clone(project, name, *options):
    project.git("clone", "-q", *options, (project.sandbox / "remote.git").as_uri(), f"../{name}")
    return f"../{name}"


def run_files(project):
    return project.git("ls-tree", "-r", "--name-only", "refs/holdfast/history", "runs").split()


def test_runs_are_kept_once_in_the_order_of_their_commits(sample):
    reports = [report_on(sample, cost, f"{index}.json") for index, cost in enumerate([100, 100, 130, 130])]
    assert "Added 4 runs" in sample.run("history", "add", *reversed(reports)).stdout
    tip = sample.git("rev-parse", "refs/holdfast/history")
    assert "Nothing is new" in sample.run("history", "add", reports[1]).stdout
    assert sample.git("rev-parse", "refs/holdfast/history") == tip
    [series] = shown(sample, "speed", "par*")["series"]
    commits = sample.git("rev-list", "--reverse", "-4", "HEAD").split()
    assert [(point["commit"], point["value"]) for point in series["points"]] == list(zip(commits, [100, 100, 130, 130]))
    assert series["changes"] == [{"commit": commits[2], "previous": commits[1], "change": pytest.approx(0.3)}]
    text = sample.run("history", "show", "--markdown", "../history.md").stdout
    assert f"30% slower  {commits[1][:10]}..{commits[2][:10]}" in text
    assert "| 30% slower |" in sample.read("../history.md")
    assert "Its checks are: speed" in sample.run("history", "show", "sped", code=2).stderr


def test_what_is_stored_fits_its_schema(sample):
    sample.run("history", "add", report_on(sample, 120), report_on(sample, name="t.json", check="tests", env=UNLUCKY))
    assert len(run_files(sample)) == 2
    for path in run_files(sample):
        validate(json.loads(sample.git("show", f"refs/holdfast/history:{path}")), "history.schema.json")


def test_a_history_of_format_1_opens_whole(sample):
    folder = ROOT / "tests/e2e/history-format-1"
    files = {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}
    sample.git("update-ref", "refs/holdfast/history", sample.git("commit-tree", "-m", "empty", sample.git("mktree")))
    rewrite_history(sample, files)
    found = shown(sample)
    assert found["problems"] == [] and values(sample) == [100, 120]
    assert [(test["id"], test["failed"]) for test in found["tests"]] == [("timer", 1), ("steady", 0)]


def test_a_report_that_is_not_about_a_commit_is_refused(sample):
    def refusal(path):
        return sample.run("history", "add", report_on(sample, name="good.json"), path, code=2).stderr

    assert "parse error" in refusal(sample.write("../cut.json", report_on(sample).read_text()[:99]))
    shard = sample.run("check", "--json", "--shard", "1/2").stdout
    assert "holdfast merge" in refusal(sample.write("../shard.json", shard))
    sample.write("cost", "101\n")
    edited = report_on(sample, name="edited.json")
    sample.git("checkout", "cost")
    assert "uncommitted changes" in refusal(edited)
    assert not sample.git("for-each-ref", "refs/holdfast")
    sample.write("stray.log", "")
    sample.run("history", "add", report_on(sample))


def test_a_run_too_large_to_read_again_is_refused(sample):
    good = report_on(sample, name="good.json")
    report = json.loads(good.read_text())
    next(check for check in report["checks"] if check.get("numbers"))["numbers"][0]["name"] = "n" * (64 << 20)
    large = sample.write("../large.json", json.dumps(report))
    assert "files may be 64 MiB" in sample.run("history", "add", good, large, code=2).stderr
    assert not sample.git("for-each-ref", "refs/holdfast")
    large.unlink()


@pytest.mark.parametrize("kills", [False, True])
def test_twelve_writers_at_once_lose_nothing(sample, kills):
    report = json.loads(report_on(sample).read_text())
    folders = [clone(sample, f"writer-{index}", *(["--depth=1"] if index % 2 else [])) for index in range(10)]
    folders += [".", "."]
    sample.write("cost", "staged\n")
    sample.git("add", "cost")
    sample.write("cost", "edited\n")
    state = [("status", "--porcelain"), ("diff",), ("diff", "--cached"), ("for-each-ref", "refs/heads", "refs/remotes")]
    before = [sample.git(*words) for words in state]
    # As a real server does, the remote outlives a client that is killed, and so leaves no lock behind.
    sample.git("config", "--global", "remote.origin.receivepack", "setsid --wait git-receive-pack")
    writers = []
    for index, folder in enumerate(folders):
        report["checks"][0]["numbers"][0]["median"] = index
        path = sample.write(f"../{index}.json", json.dumps(report))
        writers.append(subprocess.Popen([BINARY, "history", "add", path, "--push"],
                                        cwd=sample.root / folder, env=sample.env,
                                        stdout=subprocess.PIPE, text=True, start_new_session=True))
    delays = random.Random(1)
    killed = range(0, 12, 3) if kills else []
    for index in killed:
        time.sleep(delays.uniform(0.05, 0.4))
        os.killpg(writers[index].pid, signal.SIGKILL)
    reported = {index for index, writer in enumerate(writers) if "is pushed" in writer.communicate()[0]}
    assert reported | set(killed) == set(range(12))
    stored = values(sample, "--fetch", cwd=clone(sample, "reader"))
    assert reported <= set(stored) and len(stored) == len(set(stored))
    for folder in ("../remote.git", *folders):
        sample.git("fsck", "--strict", cwd=folder)
    assert [sample.git(*words) for words in state] == before


def test_a_rejected_push_and_a_missing_remote_are_named_and_lose_nothing(sample):
    hook = sample.write("../remote.git/hooks/pre-receive", "#!/bin/sh\necho 'this token may only read' >&2; exit 1\n")
    done = sample.run("history", "add", report_on(sample, 101), "--push", code=3)
    assert "rejected the push: this token may only read" in done.stderr and "Added" not in done.stdout
    hook.unlink()
    sample.git("remote", "rename", "origin", "upstream")
    sample.write("other.yml", sample.read("holdfast.yml") + "history: { remote: origin }\n")
    assert "origin cannot be read" in sample.run("history", "show", "--fetch", "--config", "other.yml").stderr
    sample.run("history", "add", report_on(sample, 102), "--push")
    assert values(sample, "--fetch", cwd=clone(sample, "partial", "--filter=blob:none")) == [101, 102]
    sample.git("remote", "remove", "upstream")
    assert "has no remote" in sample.run("history", "add", report_on(sample), "--push", code=3).stderr


def test_a_ref_that_holds_something_else_is_left_alone(sample):
    report = report_on(sample)
    sample.write("holdfast.yml", sample.read("holdfast.yml") + "history: { ref: refs/heads/main }\n")
    tip = sample.git("rev-parse", "main")
    assert "not a holdfast history" in sample.run("history", "add", report, "--push", code=2).stderr
    assert sample.git("rev-parse", "main") == tip


def data_js(days_ago):
    entries = [{"commit": {"id": f"{index:040x}"}, "date": int(time.time() - days * 86400) * 1000, "tool": "go",
                "benches": [{"name": "</script>|*a*", "value": 100 + index, "unit": f"ns/op\t {index} B/op"}]}
               for index, days in enumerate(days_ago)]
    return "window.BENCHMARK_DATA = " + json.dumps({"entries": {"Go": entries}}, indent=2)


def test_an_import_has_every_point_however_its_file_was_saved(sample):
    text = data_js([3, 2, 1])
    sample.run("history", "import", sample.write("../data.js", text), "--check", "speed")
    assert values(sample, "speed") == [100, 101, 102]
    assert [each["unit"] for each in shown(sample)["series"]] == ["ns/op"]
    saved = sample.write("../saved.js", b"\xef\xbb\xbf" + (text + ";\n").replace("\n", "\r\n").encode())
    assert "Nothing is new" in sample.run("history", "import", saved, "--check", "speed").stdout
    wrong = sample.write("../wrong.js", text.replace(": 102", ': "fast"'))
    assert "entry 3 of 'Go' is wrong" in sample.run("history", "import", wrong, code=2).stderr


def test_pruning_is_shared_without_force_and_a_stale_clone_does_not_undo_it(sample):
    sample.git("config", "receive.denyNonFastForwards", "true", cwd="../remote.git")
    sample.run("history", "import", sample.write("../data.js", data_js(range(100, 0, -1))), "--push")
    stale = clone(sample, "stale")
    assert len(values(sample, "--fetch", cwd=stale)) == 100
    sample.run("history", "prune", "--keep", "30d", "--push")
    kept = values(sample)
    assert kept[0] == 100 and kept[-29:] == list(range(171, 200)) and len(kept) < 45
    sample.run("history", "add", report_on(sample), "--push", cwd=stale)
    assert values(sample, "--fetch", "Go") == kept and values(sample, "speed") == [100]


@pytest.fixture
def remembered(project):
    """The default branch has seen `timer` flake, and the project is on a new branch."""
    write_project(project, "history: {}")
    project.run("history", "add", report_on(project, check="tests", env=UNLUCKY), "--push")
    project.git("switch", "-qc", "change")
    project.commit()
    return project


def unlucky_step(project, **options):
    """The verdict on a flake that the base does not show, and the check."""
    project.write("../home/built", "")
    check = project.check("check", "tests", "--base", "origin/main", env=UNLUCKY, code=None, **options)
    return check["verdict"], check


def test_a_known_flake_is_excused_in_a_fresh_shallow_clone_with_no_build_of_the_base(remembered):
    verdict, check = unlucky_step(remembered, cwd=clone(remembered, "fresh", "--depth=1"))
    assert verdict == "held" and "on the default branch" in finding(check, "known-flake")["message"]
    assert len(remembered.read("../home/built").split()) == 1
    assert shown(remembered)["tests"][0]["wasted_ms"] > 0


def test_a_change_cannot_excuse_itself(project):
    write_project(project, "history: {}")
    project.git("switch", "-qc", "change")
    project.commit()
    own = report_on(project, check="tests", env=UNLUCKY)
    assert "not of the default branch" in project.run("history", "add", own, "--push").stderr
    assert unlucky_step(project)[0] == "inconclusive"

    forged = json.loads(own.read_text())
    forged["git"]["branch"] = "main"
    project.write("holdfast.yml", project.read("holdfast.yml").replace("{}", "{ ref: refs/heads/mine }", 1))
    project.run("history", "add", project.write("../forged.json", json.dumps(forged)), "--push")
    assert unlucky_step(project)[0] == "inconclusive"


@pytest.mark.parametrize("options", [[], ["--depth=1"]])
def test_a_commit_of_the_default_branch_is_not_excused_by_its_own_run(remembered, options):
    folder = clone(remembered, "rerun", *options)
    assert remembered.check("check", "tests", "--base", "HEAD", env=UNLUCKY, cwd=folder)["verdict"] == "held"
    check = remembered.check("check", "tests", "--base", "HEAD~1", env=UNLUCKY, cwd=folder, code=3)
    assert check["verdict"] == "inconclusive"


@pytest.mark.parametrize("path, text, cause", [
    ("runs/ab/cd-TIME.json", '{"schema": 1, "commit', "is damaged: parse error"),
    ("runs/ab/cd-TIME.json", '{"schema": 2}', "newer format 2"),
    ("format", "holdfast history 2\n", "newer format 2"),
])
def test_an_unreadable_history_is_named_and_excuses_nothing(remembered, path, text, cause):
    rewrite_history(remembered, {path.replace("TIME", str(int(time.time()))): text})
    verdict, check = unlucky_step(remembered)
    assert verdict == "inconclusive"
    assert cause in finding(check, "history-unavailable" if path == "format" else "history-damaged")["message"]
    assert cause in remembered.run("history", "show", code=2 if path == "format" else 0).stderr


def test_an_unreachable_history_is_named_and_excuses_nothing(remembered):
    remembered.git("remote", "set-url", "origin", "../gone.git")
    verdict, check = unlucky_step(remembered)
    assert verdict == "inconclusive" and "origin cannot be read" in finding(check, "history-unavailable")["message"]
    assert rules(remembered.check("check", "tests", "--base", "origin/main")) == []


def test_the_summary_shows_the_trend_of_a_number_that_moved(sample):
    sample.run("history", "add", *[report_on(sample, cost, f"{cost}.json") for cost in (101, 102, 103)])
    sample.write("cost", "140\n")
    check = sample.check("check", "speed", "--base", "HEAD", "--markdown", "../summary.md", code=1)
    assert check["numbers"][0]["trend"] == pytest.approx([101 / 103, 102 / 103, 1, 140 / 103], abs=1e-4)
    assert "| Recent trend |" in sample.read("../summary.md") and "| ▁▁▁█ |" in sample.read("../summary.md")
    sample.write("cost", "103\n")
    assert "trend" not in sample.check("check", "speed", "--base", "HEAD")["numbers"][0]


def test_a_quarantine_entry_that_is_no_longer_needed_is_shown(sample):
    entry = "{test: timer, until: 2999-01-01, reason: r}"
    sample.config(f"tests: {{kind: flake, run: [./suite], runs: 30, quarantine: [{entry}]}}")
    sample.commit()
    sample.git("push", "-q", "origin", "main")
    for expected in ([], [{"check": "tests", "test": "timer", "passes": 60}]):
        sample.commit()
        sample.run("history", "add", report_on(sample, check="tests"))
        assert shown(sample)["releasable"] == expected
    assert "holdfast.yml:3" in sample.run("history", "show").stdout


def test_merge_and_add_read_a_report_larger_than_any_input_of_a_run(project):
    project.config("a: { kind: flake, runs: 2, run: 'true' }")
    project.commit()
    report = project.run("check", "--json").stdout
    large = project.sandbox / "report.json"
    large.write_text(report.replace("{", "{" + " " * (257 << 20), 1))
    assert project.run("merge", "--json", large).stdout == report
    assert "Added 1 run" in project.run("history", "add", large).stdout
    large.unlink()
    assert "not a readable report" in project.run("merge", "/dev/zero", code=2).stderr
