"""Links, pipes, permissions and other people's files: nothing is passed over in silence, and nothing is lost."""
import os
import signal
import subprocess
import time

import pytest
from conftest import BINARY, finding, rules

PASSING = '<testsuite><testcase name="t"/></testsuite>'
FAILING = '<testsuite><testcase name="t"><failure/></testcase></testsuite>'


def test_paths_see_a_change_behind_a_link(project):
    project.write("common/status", "0")
    project.write("app/holdfast.yml", "checks: {t: {kind: flake, runs: 2, run: 'exit $(cat lib/status)', "
                                      "paths: ['lib/**']}}")
    (project.root / "app/lib").symlink_to("../common")
    project.commit()
    project.write("unrelated", "")
    assert project.check("check", "--base", "HEAD", cwd="app")["verdict"] == "skipped"
    project.write("common/status", "1")
    project.run("check", "--base", "HEAD", cwd="app", code=1)


def test_a_doc_and_a_configuration_behind_links_are_read_and_stay_links(project):
    project.write("ci/gate.yml", "checks: {b: {kind: bench, run: 'echo size: 52 B'}}")
    project.write("site/index.md", "Takes 37 B <!-- holdfast: b/size -->")
    (project.root / "holdfast.yml").symlink_to("ci/gate.yml")
    (project.root / "README.md").symlink_to("site/index.md")
    project.commit()
    project.run("check", code=1)
    project.run("update")
    assert (project.root / "README.md").is_symlink() and "52 B" in project.read("site/index.md")
    project.run("check")
    project.run("check", "--policy-from", "HEAD", code=1)


@pytest.mark.parametrize("second, code", [(PASSING, 0), (FAILING, 1)])
def test_reports_come_from_pipes(project, second, code):
    project.exec("bash", "-c", 'holdfast hunt --from <(echo "$1") <(echo "$2")', "-", PASSING, second, code=code)


def test_a_folder_that_cannot_be_read_is_named(project):
    for run in ("one", "two"):
        project.write(f"{run}/unit/r.xml", PASSING)
        project.write(f"{run}/locked/r.xml", PASSING.replace('"t"', '"u"'))
    project.write("docs/a.md", "")
    project.write("docs/locked/b.md", "")
    project.write("holdfast.yml", "docs: ['docs/**/*.md']\nchecks: {b: {kind: bench, run: 'echo size: 1 B'}}")
    commands = (["hunt", "--from", "one", "two"], ["check"])
    for command in commands:
        project.unprivileged(*command)
    for folder in project.root.glob("*/locked"):
        folder.chmod(0)
    outcomes = [project.unprivileged(*command, code=None) for command in commands]
    for folder in project.root.glob("*/locked"):
        folder.chmod(0o700)
    for done in outcomes:
        assert done.returncode in (2, 3) and "locked" in done.stdout + done.stderr


def test_a_read_only_folder_that_a_run_leaves_is_removed(project):
    script = 'mkdir "$TMPDIR/cache" && touch "$TMPDIR/cache/f" && chmod 500 "$TMPDIR/cache"'
    project.unprivileged("hunt", "--jobs", "2", "--times", "2", "--cmd", script)
    assert not list((project.sandbox / "tmp").iterdir())


def test_a_write_clears_away_what_a_killed_one_left(project):
    abandoned, other = project.write("out/.holdfast-99999-1.tmp", "half"), project.write("out/notes.tmp", "mine")
    project.run("hunt", "--times", "2", "--out", "out", "--", "true")
    assert not abandoned.exists() and other.exists()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_update_keeps_a_docs_owner_and_mode(project):
    project.config("b: {kind: bench, run: 'echo size: 52 B'}")
    doc = project.write("README.md", "Takes 37 B <!-- holdfast: b/size -->")
    os.chown(doc, 4242, 4243)
    doc.chmod(0o640)
    project.run("update")
    status = doc.stat()
    assert "52 B" in doc.read_text() and (status.st_uid, status.st_gid, status.st_mode & 0o777) == (4242, 4243, 0o640)


@pytest.mark.parametrize("name", ["sums.json", "sums.output.txt"])
def test_update_replaces_its_own_record_and_no_other_file(project, name):
    project.config("sums: {kind: record, run: cat input, record: sums.json}")
    project.write("input", "1")
    mine = project.write(name, '{"mine": true}')
    refused = project.run("update", code=None)
    assert refused.returncode != 0 and name in refused.stdout + refused.stderr
    assert mine.read_text() == '{"mine": true}'
    mine.unlink()
    project.run("update")
    project.write("input", "2")
    project.run("update")
    assert project.read("sums.output.txt") == "2"


def test_logs_replace_only_an_earlier_hunts(project):
    hunt = ["hunt", "--times", "2", "--keep-logs", "logs", "--", "true"]
    project.run(*hunt)
    project.run(*hunt)
    project.write("logs/meta.txt", "my notes\n")
    refused = project.run(*hunt, code=None)
    assert refused.returncode != 0 and "meta.txt was not written by holdfast" in refused.stdout + refused.stderr
    assert project.read("logs/meta.txt") == "my notes\n"


@pytest.mark.parametrize("run, code", [("cp -p kept.xml r.xml", 0), ("true", 3)])
def test_a_report_is_fresh_if_the_run_wrote_it_whatever_its_date(project, run, code):
    for name in ("kept.xml", "r.xml"):
        os.utime(project.write(name, PASSING), (1e9, 1e9))
    project.run("hunt", "--times", "2", "--report", "r.xml", "--cmd", run, code=code)


def test_a_marker_in_a_code_block_is_named_if_its_check_exists(project):
    project.config("b: {kind: bench, run: 'echo size: 52 B'}")
    project.write("README.md", "```\n37 B <!-- holdfast: b/size -->\n```\n")
    assert finding(project.check("check"), "marker-in-code")["line"] == 2
    project.write("README.md", "```\n37 B <!-- holdfast: example/size -->\n```\n")
    assert "marker-in-code" not in rules(project.check("check"))


def test_what_an_editor_hides_is_named(project):
    project.write("holdfast.yml", "checks:\n  b: {kind:\u00a0flake, run: 'true'}\n")
    assert "no-break space" in project.run("validate", code=2).stderr
    project.config("b: {kind: bench, run: 'echo size: 52 B'}")
    project.write("README.md", "37 B <!-- holdfast: b/size -->".encode("utf-16"))
    assert "not in UTF-8" in project.run("check", code=2).stderr


@pytest.fixture
def unread_record(project):
    """Starts `record` with a stdout that nobody reads yet."""
    started = []

    def start(*args):
        started.append(subprocess.Popen([BINARY, "record", *args], cwd=project.root, env=project.env,
                                        stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
        process.stdout.close()


def test_record_ends_on_a_signal_while_its_reader_stalls(project, unread_record):
    process = unread_record("--", "sh", "-c", "seq 50000; touch printed; exec sleep 300")
    deadline = time.monotonic() + 60
    while not (project.root / "printed").exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)
    process.send_signal(signal.SIGTERM)
    assert process.wait(timeout=60) in (-signal.SIGTERM, 128 + signal.SIGTERM)


def test_a_slow_reader_is_no_timeout(project, unread_record):
    process = unread_record("--timeout", "3", "--", "seq", "50000")
    time.sleep(3.5)
    assert b"\n50000\n" in process.communicate()[0]
    project.run("verify", *project.root.glob(".holdfast/records/*.json"))
