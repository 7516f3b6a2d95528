"""What `update` refuses to record, and what a record check takes for a change."""
import datetime
import shutil

import pytest
from conftest import ROOT, finding, rules


def recorded(project, script, more=""):
    project.write("tool.sh", script)
    project.config(f"r: {{ kind: record, run: [sh, tool.sh], {more} }}")
    project.run("update")
    project.run("check")


@pytest.mark.parametrize("run", ["cd . && ./report && true", "./report | sort", "./report; echo done", "sh wrapper"])
def test_a_crash_behind_a_shell_is_not_recorded(project, run):
    project.write("wrapper", "./report\nexit $?")
    project.write("report", "#!/bin/sh\necho total 42\n")
    project.config(f"r: {{ kind: record, run: '{run}' }}")
    project.run("update")
    project.write("report", "#!/bin/sh\nulimit -c 0; kill -SEGV $$\n")
    assert "nothing was recorded" in project.run("update", code=3).stdout
    project.run("check", code=1)
    assert "total 42" in project.read("records/r.output.txt")


@pytest.mark.parametrize("script", ["echo >> ../n; wc -l < ../n", "echo >> out",
                                    "rm ../n 2>&- || { touch ../n; false; }"])
def test_what_varies_is_not_recorded(project, script):
    project.write("out", "")
    project.config(f"r: {{ kind: record, run: '{script}', files: [out] }}")
    assert "varies from run to run" in project.run("update", code=3).stdout
    assert not (project.root / "records/r.json").exists()


@pytest.mark.parametrize("more", ["", "unordered: true"])
def test_text_that_moves_to_the_other_stream_is_a_change(project, more):
    recorded(project, "echo total; echo warning >&2", more)
    project.write("tool.sh", "echo total; echo warning")
    assert "between stdout and stderr" in finding(project.check("check", code=1), "output-changed")["message"]
    assert project.check("update")["result"] == "RECORDED"
    project.run("check")


@pytest.mark.parametrize("due, code", [
    ("2031-03-01T09:30:00Z", 0), ("2031-03-01T10:30:00+01:00", 0), ("1970-01-01T00:00:00Z", 1),
    ("2031-03-01T08:30:00Z", 1), ("2031-03-02T09:30:00Z", 1),
])
def test_a_time_may_move_only_as_the_clock_does(project, due, code):
    recorded(project, "date '+started %F %T'; date -u +%FT%TZ; echo due 2031-03-01T09:30:00Z")
    project.write("tool.sh", project.read("tool.sh").replace("2031-03-01T09:30:00Z", due))
    for zone in ("UTC", "EST5", "JST-9"):
        project.run("check", code=code, env={"TZ": zone})
    assert project.check("update")["result"] == ("RECORDED" if code else "UNCHANGED")


def test_a_time_keeps_up_with_the_clock_a_year_later(project):
    if not shutil.which("faketime"):
        pytest.skip("faketime is not installed")
    recorded(project, "date -u +%FT%TZ; echo due 2031-03-01T09:30:00Z")
    later = (datetime.datetime.now() + datetime.timedelta(days=365)).strftime("%Y-%m-%d %H:%M:%S")
    project.exec("faketime", later, "holdfast", "check", env={"ASAN_OPTIONS": "verify_asan_link_order=0"})


def test_the_projects_folder_is_masked_inside_urls(project):
    recorded(project, """
        path=$(pwd | sed 's/ /%20/g; s/é/%C3%A9/g')
        echo "file://$path/a.js file://host-${#path}$path/b ?dir=$(echo "$path" | sed 's,/,%2F,g')%2Fc"
    """)
    masked = project.read("records/r.normalised.txt")
    assert masked == "file://<work-dir>/a.js file://<work-dir>/b ?dir=<work-dir>%2Fc\n"
    shutil.copytree(project.root, project.sandbox / "My Café")
    project.run("check", cwd="../My Café")


@pytest.mark.parametrize("files", ["site", "site/**", "site/*.html"])
def test_a_folder_or_a_glob_notices_a_new_a_missing_and_a_changed_file(project, files):
    script = "rm -rf site; mkdir site; seq 5 > site/a.html; echo two > site/b.html\n"
    recorded(project, script, f"files: ['{files}']")
    for more, words in (("echo > site/c.html", "site/c.html is new"), ("rm site/b.html", "site/b.html is missing"),
                        ("echo three > site/b.html", "site/b.html differs from line 1")):
        project.write("tool.sh", script + more)
        change = finding(project.check("check", code=1), "file-changed")
        assert words in change["message"]
    assert "-two\n+three" in change["detail"]


def test_a_file_that_the_run_stops_writing_does_not_reproduce(project):
    recorded(project, "echo 3 > total", "files: [total]")
    project.write("tool.sh", "true")
    assert "not written by this run" in finding(project.check("check", code=1), "file-changed")["message"]
    assert "did not write total" in project.run("update", code=3).stdout


def test_a_file_that_is_written_only_when_out_of_date_reproduces(project):
    recorded(project, "[ -e total ] || echo 3 > total", "files: [total]")
    assert rules(project.check("check")) == ["file-not-written"]
    (project.root / "total").unlink()
    assert project.check("update")["result"] == "UNCHANGED"


def test_a_record_of_the_second_release_verifies_as_it_did(project):
    shutil.copytree(ROOT / "tests/e2e/second-release", project.root, dirs_exist_ok=True)
    env = {"KEY": "second-made-up"}
    project.write("input.txt", "due 1970-01-01T00:00:00Z\n")
    assert project.check("check", env=env)["result"] == "REPRODUCED"
    project.write("input.txt", "overdue 1970-01-01T00:00:00Z\n")
    project.run("check", env=env, code=1)
