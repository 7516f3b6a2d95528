"""`holdfast bisect` on real histories, and the cache of checkouts that it runs in."""
import json
import shutil
import signal
import subprocess
import time

import pytest
from conftest import BINARY, finding, rules

# Chance comes from the run's seed, so every run of a test sees the same failures.
SUITE = """
    #!/bin/sh
    luck=$(echo "$HOLDFAST_SEED" | cksum | cut -d' ' -f1)
    echo "1..2"
    if [ -e flaky ] && [ $((luck % 2)) = 0 ]; then echo "not ok 1 - cache"; failed=1; else echo "ok 1 - cache"; fi
    if [ -e other ]; then echo "not ok 2 - net"; failed=1; else echo "ok 2 - net"; fi
    exit ${failed:-0}
"""
SETUP = """setup: 'echo "$(git rev-parse HEAD)" >> "$HOME/builds"; test ! -e unbuildable'"""


def history(project, changes, length=8):
    """Commits 0 to `length`. `changes` gives the shell command that makes a commit differ from the one before."""
    script = "git init -q -b main"
    for number in range(length + 1):
        script += f"; {changes.get(number, 'true')}; git add -A; git commit -q --allow-empty -m 'Change {number}'"
    project.exec("sh", "-ec", script)
    return project.git("rev-list", "--reverse", "HEAD").split()


def builds(project):
    return (project.sandbox / "home/builds").read_text().split()


def bisect(project, good, *args, **options):
    return project.check("bisect", "it", *args, "--good", good, "--seed", "1", "--confidence", "99.99%", **options)


@pytest.fixture
def suite(project):
    project.write("suite", SUITE)
    project.config(f"it: {{ kind: flake, run: [./suite], {SETUP} }}")
    return project


@pytest.fixture
def totals(project):
    """A check whose record says 1."""
    project.write("total", "1\n")
    project.config(f"it: {{ kind: record, run: [cat, total], {SETUP} }}")
    project.git("init", "-q", "-b", "main")
    project.run("update", "it")
    (project.sandbox / "home/builds").unlink()
    return project


def test_a_flake_is_traced_past_another_failure_and_a_broken_build(suite):
    commits = history(suite, {1: "touch other", 3: "touch unbuildable", 4: "rm unbuildable", 5: "touch flaky",
                              7: "rm other"})
    suite.write("scratch", "mine")
    before = suite.exec("sh", "-c", "find . -type f -exec cksum {} + | sort").stdout
    check = bisect(suite, commits[0])
    assert check["culprit"]["commit"] == commits[5] and check["culprit"]["probability"] >= 0.9999
    assert check["result"] == "FOUND" and "uncommitted-not-searched" in rules(check)
    assert len(builds(suite)) == len(set(builds(suite)))
    assert suite.exec("sh", "-c", "find . -type f -exec cksum {} + | sort").stdout == before


def test_the_test_to_follow_can_be_named(suite):
    commits = history(suite, {2: "touch flaky", 3: "touch other"}, length=4)
    commonest = bisect(suite, commits[0])
    assert commonest["culprit"]["commit"] == commits[3]
    assert "cache" in finding(commonest, "other-failures")["message"]
    assert bisect(suite, commits[0], "cach*")["culprit"]["commit"] == commits[2]


def test_a_quarantined_test_is_followed_only_by_name(suite):
    suite.config("""
        it: { kind: flake, run: [./suite], quarantine: [{ test: "*cache", until: 2999-01-01, reason: races }] }
    """)
    commits = history(suite, {1: "touch flaky"}, length=1)
    command = bisect(suite, commits[0], code=3)["next"]
    assert f"{commits[1][:10]} broke it" in suite.exec("sh", "-c", command).stdout


def test_only_the_same_message_counts_unless_asked(project):
    project.config("it: { kind: flake, run: 'if [ -e why ]; then cat why; exit 1; fi' }")
    commits = history(project, {2: "echo no disk > why", 3: "echo timed out > why"}, length=4)
    strict = bisect(project, commits[0])
    assert strict["result"] == "RANGE" and "fails in another way" in finding(strict, "commit-skipped")["message"]
    assert bisect(project, commits[0], "--any-message")["culprit"]["commit"] == commits[2]


def test_both_ends_are_checked(suite):
    commits = history(suite, {0: "touch unbuildable", 1: "rm unbuildable", 2: "touch flaky"}, length=4)
    assert rules(bisect(suite, commits[2], code=3)) == ["good-is-bad"]
    assert rules(bisect(suite, commits[0], code=3)) == ["end-unusable"]


def test_a_record_is_verified_against_heads_copy(totals):
    commits = history(totals, {0: "mv records ..", 5: "echo 2 > total", 8: "mv ../records ."})
    text = totals.run("bisect", "it", "--good", commits[0]).stdout
    assert f"{commits[5][:10]} broke it" in text and text.endswith(f"Next: git show {commits[5][:10]}\n")
    assert rules(bisect(totals, commits[0], "--bad", commits[4], code=3)) == ["bad-is-good"]


@pytest.mark.parametrize("hold, rule", [
    ("'*': { regress: 5% }", "regression"),
    ("parse: { max: 110 ms }, print: { regress: 50% }", "limit-exceeded"),
    ("share: { ratio: [parse, print], max: 11 }", "limit-exceeded"),
    ("jitter: { spread: 10% }", "spread-exceeded"),
    ("", "unstable-number"),
])
def test_a_number_is_traced_under_each_kind_of_rule(project, hold, rule):
    project.write("bench", """
        #!/bin/sh
        read -r parse swing < costs
        echo "parse: $parse.00 ms"
        echo "print: 10.00 ms"
        echo "jitter: $((100 + swing * (HOLDFAST_RUN % 2))).00 ms"
    """)
    project.config(f"it: {{ kind: bench, run: [./bench], {f'hold: {{ {hold} }}' if hold else ''} }}")
    swing = 0 if rule == "regression" else 30
    commits = history(project, {0: "echo 100 0 > costs", 1: "echo 102 0 > costs", 3: f"echo 115 {swing} > costs"}, 4)
    check = project.check("bisect", "it", "--good", commits[0])
    assert check["culprit"]["commit"] == commits[3] and check["facts"][0]["value"].endswith(rule)
    refusal = "bad-is-good" if rule == "regression" else "good-is-bad"
    assert rules(bisect(project, commits[3], code=3)) == [refusal]


@pytest.mark.parametrize("change", ["side", "merge"])
def test_merges(totals, change):
    good = history(totals, {}, length=2)[0]
    totals.git("checkout", "-qb", "side", good)
    totals.write("total", "2\n" if change == "side" else "1\n")
    side = totals.commit("On the side")
    totals.commit()
    totals.git("checkout", "-q", "main")
    totals.git("merge", "-q", "--no-ff", "--no-commit", "side")
    totals.write("total", "2\n")
    merge = totals.commit("Merge")
    totals.commit()
    assert bisect(totals, good)["culprit"]["commit"] == (side if change == "side" else merge)


def test_commits_that_do_not_build_leave_an_honest_range(totals):
    commits = history(totals, {3: "touch unbuildable", 4: "echo 2 > total", 5: "rm unbuildable"})
    check = bisect(totals, commits[0], "--strict", code=3)
    assert check["verdict"] == "inconclusive" and not check.get("culprit")
    assert sorted(row[0] for row in check["tables"][-1]["rows"]) == sorted(each[:10] for each in commits[3:6])


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
def test_old_commits_get_the_content_of_their_lfs_files(totals):
    totals.exec("sh", "-ec", "git lfs install --local; git lfs track total")
    commits = history(totals, {2: "echo 2 > total"}, length=3)
    assert totals.git("show", "HEAD:total").startswith("version https://git-lfs")
    totals.exec("touch", "-d", "tomorrow", "total")
    check = bisect(totals, commits[0])
    assert check["culprit"]["commit"] == commits[2] and rules(check) == ["culprit"]


def test_an_overlay_gives_old_commits_a_new_test(project):
    commits = history(project, {2: "touch bug"}, length=3)
    project.write("sub/test", "#!/bin/sh\ntest ! -e ../bug\n")
    project.write("sub/holdfast.yml", "version: 1\nchecks:\n  it: { kind: flake, run: [./test] }\n")
    assert rules(bisect(project, commits[0], cwd="sub", code=3))[0] == "end-unusable"
    assert bisect(project, commits[0], "--overlay", "test", cwd="sub")["culprit"]["commit"] == commits[2]


def test_a_search_that_ran_out_goes_on_where_it_stopped(suite):
    commits = history(suite, {3: "touch flaky"}, length=4)
    assert bisect(suite, commits[0], "--max-trials", "9")["result"] == "RANGE"
    assert bisect(suite, commits[0], "--max-trials", "2")["runs"] == 11
    assert bisect(suite, commits[0], "--max-trials", "2", "--fresh")["runs"] == 2
    assert bisect(suite, commits[0])["culprit"]["commit"] == commits[3]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_build_cut_short_is_not_reused_and_stops_no_other_job(totals, ending):
    hang = totals.sandbox / "home/hang"
    totals.config("""
        it:
          kind: record
          run: [cat, total]
          setup: 'test ! -e half && touch half && if [ -e slow ] && rm "$HOME/hang"; then sleep 600; fi'
    """)
    commits = history(totals, {1: "touch slow", 2: "rm slow; echo 2 > total"}, length=2)
    hang.touch()
    first = subprocess.Popen([BINARY, "bisect", "it", "--good", commits[0], "--json"], cwd=totals.root, env=totals.env,
                             stdout=subprocess.PIPE)
    try:
        while hang.exists():
            assert first.poll() is None
            time.sleep(0.02)
        assert bisect(totals, commits[0], "--bad", commits[1], code=3)["runs"] == 10
    finally:
        first.send_signal(ending)
        out = first.communicate()[0]
    if ending == signal.SIGINT:
        assert first.returncode == 130 and json.loads(out)["complete"] is False
    resumed = bisect(totals, commits[0])
    assert resumed["culprit"]["commit"] == commits[2]
    assert "before it was resumed" in resumed["facts"][-1]["value"]


def test_a_wrong_range_is_a_usage_error(suite):
    commits = history(suite, {}, length=3)
    side = suite.git("commit-tree", "HEAD^{tree}", "-p", commits[1], "-m", "side")
    for args, message in [([], "needs --good"), (["--good", "HEAD"], "same commit"), (["--good", "v9"], "no commit"),
                          (["--good", "HEAD", "--bad", "HEAD~1"], "wrong way round"),
                          (["--good", side], f"--good {commits[1][:10]}")]:
        assert message in suite.run("bisect", "it", *args, code=2).stderr
    suite.git("clone", "-q", "--depth=2", f"file://{suite.root}", "../shallow")
    assert "git fetch --unshallow" in suite.run("bisect", "it", "--good", commits[0], cwd="../shallow", code=2).stderr
