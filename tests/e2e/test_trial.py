"""`holdfast trial` replays commits outside the user's tree."""
import json
import sys

import pytest
from histories import values


@pytest.fixture
def past(project):
    """Five commits: one without the benchmark, two that cost 100, a slowdown, and a speed-up."""
    project.commit("root")
    project.commits = [project.commit("nothing to run")]
    project.write("bench.sh", 'test ! -e "$HOME/stop-$(cat built)" || { rm "$HOME"/stop-*; kill -INT $PPID; }\n'
                              "echo parse: $(cat built).00 ms\n")
    project.write(".gitignore", "built\nholdfast.yml\n")
    for cost, subject in ((100, "first"), (101, "tidy <b>"), (150, "slow"), (90, "quick")):
        project.write("cost", f"{cost}\n")
        project.commits.append(project.commit(subject))
    project.config("""speed: {kind: bench, setup: 'cp cost built; cat cost >> "$HOME/builds"', run: [sh, bench.sh],
                              explain: false, hold: {parse: {regress: 5%}},
                              accept: [{number: parse, up_to: 90%, reason: for one change only}]}""")
    return project


def test_it_says_which_commits_would_have_been_blocked_and_builds_each_once(past):
    past.write("cost", "500\n")
    trial = json.loads(past.run("trial", "--last", "5", "--json", "--html", "../trial.html").stdout)
    assert [(each["commit"], each["verdict"]) for each in trial["commits"]] == list(zip(
        reversed(past.commits), ["held", "broken", "held", "cannot-run", "cannot-run"]))
    assert [each["blocked"] for each in trial["commits"]] == [False, True, False, False, False]
    assert sorted(past.read("../home/builds").split()) == ["100", "101", "150", "90"]
    assert "49%" in trial["advice"][0] and "could not judge 2 commits" in trial["advice"][1]
    assert "tidy &lt;b&gt;" in past.read("../trial.html")
    assert past.git("status", "--short", "--ignored").split() == ["M", "cost", "!!", "holdfast.yml"]

    past.exec(*trial["nextArgv"])
    assert values(past) == [101, 150, 90]


def test_a_wider_threshold_is_advised_only_for_a_small_slowdown(past):
    assert "`regress`" not in json.loads(past.run("trial", "--last", "2", "--json").stdout)["advice"][0]
    past.write("cost", "98\n")
    past.commit("a little slower")
    assert "`regress` above 9%" in json.loads(past.run("trial", "--last", "1", "--json").stdout)["advice"][0]


def test_it_carries_on_after_an_interrupt(past):
    past.write("../home/stop-100", "")
    first = past.exec("holdfast", "trial", "--last", "3", code=None)
    assert "carries on from here" in first.stdout and "1 of 2 commits" in first.stdout
    second = past.run("trial", "--last", "3")
    assert "1 of 3 commits would have been blocked" in second.stdout
    assert past.read("../home/builds").split().count("90") == 1


def test_a_first_commit_has_nothing_to_replay(project):
    project.config("t: {kind: test, run: 'true'}")
    project.commit()
    assert "nothing to replay" in project.run("trial", code=2).stderr


@pytest.mark.parametrize("first, verdict", [("import nowhere", "cannot-run"), ("def test_a(): pass", "broken")])
def test_a_suite_that_could_not_be_imported_before_either_blocks_nothing(project, first, verdict):
    project.config(f"t: {{kind: test, retries: 0, run: [{sys.executable}, -B, -m, pytest]}}")
    for text in (first, "import nowhere\n"):
        project.write("test_a.py", text)
        project.commit()
    assert json.loads(project.run("trial", "--json").stdout)["commits"][0]["verdict"] == verdict


def test_a_reason_that_many_commits_share_is_given_once_with_its_error(project):
    project.config(f"t: {{kind: test, retries: 0, run: [{sys.executable}, -B, -m, pytest]}}")
    for number in range(3):
        project.write("test_a.py", "import nowhere\n")
        project.commit(f"change {number}")
    assert project.run("trial").stdout.count("(ModuleNotFoundError: No module named 'nowhere')") == 1
