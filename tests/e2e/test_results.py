"""A result is this run's, of this commit, from this leg; and a command that failed has failed."""
import json
import os
import signal
import subprocess

import pytest
from conftest import BINARY, linux_only, rules

HELD = "c: { kind: flake, runs: 4, run: 'true' }"


def shards(project, *more, code=0):
    for index in (1, 2):
        project.run("check", "--shard", f"{index}/2", "--out", f"../{index}", *more, code=code)


def test_a_mistake_in_the_configuration_withdraws_the_earlier_reports(project):
    project.config(HELD)
    shards(project)
    project.run("merge", "../1", "../2")
    project.config(HELD.replace("runs", "rusn"))
    shards(project, code=2)
    project.run("merge", "../1", "../2", code=3)
    assert "holdfast: incomplete" in project.read("../1/summary.md")


def test_reports_of_an_earlier_commit_or_a_folder_without_one_do_not_pass(project):
    project.config(HELD)
    project.commit()
    shards(project)
    project.run("merge", "../1", "../2")
    project.run("merge", "../1", "../2", "../tmp", code=3)
    project.commit()
    assert "is checked out" in project.run("merge", "../1", "../2", code=3).stdout


def test_merge_never_writes_over_a_result(project):
    project.config("c: { kind: flake, runs: 2, run: 'test $CC = clang' }")
    project.run("check", "--out", "../red", env={"CC": "gcc"}, code=1)
    project.run("check", "--out", "../green", env={"CC": "clang"})
    before = project.read("../red/report.json")
    assert "written over" in project.run("merge", "../red", "../green", "--out", "../red", code=2).stderr
    assert project.read("../red/report.json") == before


def test_labels_and_projects_merge_into_one_verdict(project):
    for folder in ("api", "web"):
        project.write(f"{folder}/holdfast.yml", "checks: { c: { kind: flake, runs: 2, run: 'test $CC = clang' } }")
    project.commit()
    for folder, label in (("api", "clang"), ("web", "clang"), ("web", "gcc")):
        project.run("check", "--label", label, "--out", f"../../out/{folder}-{label}", cwd=folder, env={"CC": label},
                    code=None)
    project.run("merge", "../out/api-clang", "../out/web-clang")
    for _ in range(2):
        merged = project.report("merge", "../out", "--out", "../out", code=1)
    assert [(check["project"], check["label"], check["verdict"]) for check in merged["checks"]] == [
        ("api", "clang", "held"), ("web", "clang", "held"), ("web", "gcc", "broken")]
    assert "web/c [gcc]" in project.read("../out/summary.md")


def test_each_label_has_its_own_trend(project):
    project.config("speed: { kind: bench, run: 'echo parse $(cat $LEG) ms', runs: 2 }")
    project.write("old", "100")
    for commit in range(8):
        project.write("new", "60" if commit < 4 else "120")
        project.commit()
        for leg in ("old", "new"):
            project.run("check", "--label", leg, "--out", f"../out/{leg}", env={"LEG": leg})
        project.run("history", "add", "../out")
    series = json.loads(project.run("history", "show", "speed", "--json").stdout)["series"]
    assert {each["check"]: round(each["overall"], 3) for each in series} == {"speed [new]": 1, "speed [old]": 0}
    assert " 100% slower" in project.run("history", "show").stdout


def test_imported_rows_of_one_name_are_apart_and_a_check_carries_them_on(project):
    project.write("part/holdfast.yml", "checks: { speed: { kind: bench, run: echo lex 7 ms, runs: 2 } }")
    rows = [{"name": "lex", "value": value, "unit": "ms"} for value in (7, 300)]
    entry = {"commit": {"id": project.commit()}, "date": 10**12, "benches": rows}
    project.write("../data.js", json.dumps({"entries": {"speed": [entry]}}))
    project.run("history", "import", "../data.js")
    project.commit()
    project.run("check", "--label", "gcc", "--out", "../../out", cwd="part")
    project.run("history", "add", "../out")
    series = json.loads(project.run("history", "show", "--json").stdout)["series"]
    assert {each["name"]: [point["value"] for point in each["points"]] for each in series} == {
        "lex": [7, 7], "lex#2": [300]}


@pytest.mark.parametrize("folder, label, code", [("api", "gcc", 0), ("web", "gcc", 3), ("api", "clang", 3)])
def test_a_known_flake_excuses_only_its_own_project_and_label(project, folder, label, code):
    for each in ("api", "web"):
        project.write(f"{each}/holdfast.yml", "checks: { tests: { kind: test, run: [sh, ../suite] } }")
    project.write("suite", """
        echo 1..1
        [ "$(cat ../mood)$UNLUCKY" = good ] || [ "$HOLDFAST_RUN" != 1 ] || { echo not ok 1 - starts; exit 1; }
        echo ok 1 - starts
    """)
    project.write("mood", "good")
    project.commit()
    project.commit()
    project.run("check", "--label", "gcc", "--out", "../../out", cwd="api", env={"UNLUCKY": "yes"}, code=None)
    project.run("history", "add", "../out")
    project.write("mood", "bad")
    check = project.check("check", "--label", label, "--base", "HEAD", cwd=folder, code=code)
    assert ("known-flake" in rules(check)) == (code == 0), check["findings"]


def test_the_history_of_a_shared_repository_stays_open_to_its_group(project):
    project.git("init", "-q", "-b", "main", "--shared=group")
    project.config("b: { kind: bench, run: echo t 5 ms }")
    project.commit()
    project.run("check", "--out", "../out")
    project.exec("sh", "-c", 'umask 077; exec "$@"', "sh", BINARY, "history", "add", "../out")
    for path in (project.root / ".git/objects").rglob("*"):
        assert path.stat().st_mode & 0o070 == (0o070 if path.is_dir() else 0o040), path


@pytest.mark.parametrize("script, code", [
    ("false\ntrue", 1), ("true\ntrue", 0), ("false | cat", 1), ("true | cat", 0), ("true | cat\nfalse\ntrue", 1),
    ("seq 1000000 | head -n 1\nx=$(yes | head -n 1)\nyes | head -n 1", 0), ("yes | head -n 1\nfalse\ntrue", 1),
    ("false | cat || true", 0), ("set +e\nfalse | cat\ntrue", 0), ("test \"$(echo 'a\\nb' | wc -l)\" = 2", 0),
])
def test_a_script_stops_at_its_first_failure(project, script, code):
    project.config(f"c: {json.dumps({'kind': 'flake', 'runs': 2, 'run': script})}")
    project.run("check", code=code)


@pytest.mark.parametrize("feed", ['"$@" < data', 'cat data | "$@"', '(sleep 0.2; cat data) | "$@"'])
def test_input_on_stdin_is_refused_and_never_dropped(project, feed):
    for command, refused in (("record", 2), ("hunt", 2), ("repeat", 3)):
        for data, code in (("pears\n", refused), ("", 0)):
            project.write("data", data)
            done = project.exec("sh", "-c", feed, "sh", BINARY, command, "--", "echo", "t 5", code=code)
            assert ("stdin" in done.stderr) == bool(data)


@linux_only
def test_a_loops_list_or_a_piped_script_is_not_taken_for_input(project):
    project.write("list", "a\nb\n")
    project.exec("sh", "-ec", 'while read -r name; do "$0" hunt -- true; done < list', BINARY)
    project.exec("bash", "-e", stdin="holdfast hunt -- true\necho more of the script\n")


def test_two_checks_cannot_share_a_folder_of_logs(project):
    project.config("a: { kind: flake, run: 'true', keep_logs: logs }\nb: { kind: test, run: 'true', keep_logs: logs/ }")
    assert "a and b" in project.run("check", code=2).stderr
    project.run("check", "a")


def test_two_updates_at_once_keep_both_figures(project):
    project.config("\n".join(f"{name}: {{ kind: bench, runs: 2, run: echo t 50 ms }}" for name in "abcdef"))
    figures = "".join(f"10 ms <!-- holdfast: {name}/t -->\n\n" for name in "abcdef")
    project.write("README.md", figures + "text\n" * 10**5)
    project.exec("sh", "-c", 'for name in a b c d e f; do "$0" update $name & done; wait', BINARY)
    assert project.read("README.md").count("50 ms") == 6


@pytest.mark.parametrize("fault", ["error=ENOSPC", "signal=KILL"])
def test_whichever_write_fails_every_file_is_whole_and_no_earlier_report_passes(project, fault):
    if subprocess.run(["sh", "-c", "strace -o /dev/null true"], capture_output=True).returncode != 0:
        pytest.skip("strace is not installed, or may not trace")
    project.config("b: { kind: bench, runs: 2, run: [cat, cost], hold: { t: { max: 15 ms } } }\n"
                   "r: { kind: record, run: [cat, cost], files: [cost] }")
    project.write("README.md", "10 ms <!-- holdfast: b/t -->")
    project.write("cost", "t 10 ms")
    project.run("update")
    project.run("check", "--out", "out")
    project.exec("cp", "-r", ".", "../green")

    def files():
        return {path: path.read_bytes() for path in project.root.rglob("[!.]*") if path.is_file()}

    for command, code in ((["check", "--out", "out"], 1), (["update"], 0)):
        for nth in range(1, 100):
            project.exec("cp", "-r", "../green/.", ".")
            project.write("cost", "t 20 ms")
            old = files()
            done = project.exec("strace", "-o", "../trace", "-e", "trace=write",
                                "-e", f"inject=write:{fault}:when={nth}", BINARY, *command, code=None)
            for path, content in files().items():
                assert content == old.get(path) or is_whole(path.name, content.decode()), (nth, path)
            # A kill before the first write leaves the folder as a job does that never started.
            if command[0] == "check" and files() != old:
                assert project.run("merge", "out", code=None).returncode != 0, nth
            if "INJECTED" not in project.read("../trace") and done.returncode != -signal.SIGKILL:
                break
        assert nth > 3 and done.returncode == code


def is_whole(name, text):
    if name.endswith((".json", ".sarif")):
        return json.loads(text) is not None
    endings = {".html": "</html>", ".xml": "</testsuites>", "summary.md": "</sub>", "README.md": "-->",
               "metrics.txt": "# EOF", ".txt": "t 20 ms"}
    return text.rstrip().endswith(next(end for suffix, end in endings.items() if name.endswith(suffix)))


def test_another_users_file_is_replaced_whole(project):
    if os.geteuid() != 0:
        pytest.skip("only root can make another user's file")
    project.config("b: { kind: bench, run: echo t 5 ms }")
    doc = project.write("README.md", "9 ms <!-- holdfast: b/t -->")
    os.chown(doc, 4242, 4242)
    doc.chmod(0o666)
    with doc.open() as reader:
        project.exec("setpriv", "--bounding-set=-chown,-fowner,-dac_override", BINARY, "update")
        assert reader.read().startswith("9 ms") and doc.read_text().startswith("5 ms")
    assert doc.stat().st_mode & 0o777 == 0o666


def test_text_that_reverses_a_line_is_escaped_in_every_format(project):
    project.write("suite", "echo 1..1; echo 'not ok 1 - parse \u202edessap \u2067x'; exit 1")
    done = project.run("hunt", "--times", "2", "--out", "out", "--annotations=github", "--", "sh", "suite", code=1)
    for text in [done.stdout, *(path.read_text() for path in (project.root / "out").iterdir())]:
        assert "\u202e" not in text and "\u2067" not in text
    assert "\\u202Edessap" in done.stdout


def test_the_depth_limit_covers_what_is_inside_a_test_case(project):
    for depth, code in ((50, 0), (200_000, 2)):
        for name in ("a.xml", "b.xml"):
            project.write(name, f"<testsuite><testcase name='a'>{'<a>' * depth}{'</a>' * depth}</testcase></testsuite>")
        done = project.run("hunt", "--from", "a.xml", "b.xml", code=None)
        assert (done.returncode != 0) == ("nests more than" in done.stdout + done.stderr) == bool(code)


def test_two_findings_on_one_line_are_two_alerts(project):
    project.config("b: { kind: bench, run: 'echo a 5 ms; echo b 5 ms', hold: { '*': { max: 1 ms } } }")
    project.run("check", "--sarif", "s.json", code=1)
    results = json.loads(project.read("s.json"))["runs"][0]["results"]
    assert len({result["partialFingerprints"]["primaryLocationLineHash"] for result in results}) == 2
