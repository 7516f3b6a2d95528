"""`hunt` and `kind: flake` on commands that have only an exit status."""
import pytest
from conftest import finding, rules

ALTERNATES = 'echo start; [ $((HOLDFAST_RUN % 2)) = 0 ] || { echo "connection refused" >&2; exit 1; }'


def test_a_pass_says_what_it_proves_and_leaves_nothing_behind(project):
    out = project.run("hunt", "--times", "20", "--", "true").stdout
    assert "0 of 20: below 14% at 95% confidence" in out and "RESULT: STABLE-PASS" in out
    assert [path for path in project.sandbox.glob("*/*")] == []


def test_the_same_failure_every_time_is_a_bug(project):
    out = project.run("hunt", "--cmd", "exit 3", code=1).stdout
    assert "RESULT: STABLE-FAIL" in out and "do not look for a race" in out


def test_a_flake_shows_how_a_failing_log_differs(project):
    check = project.check("hunt", "--times", "4", "--cmd", ALTERNATES, code=1)
    assert check["result"] == "FLAKY"
    assert "2 of 4 (50%; 95% interval 6.8% to 93%)" in check["summary"]
    assert "+connection refused" in finding(check, "flaky")["detail"]


@pytest.mark.parametrize("second", ["exit 2", "kill -9 $$", "sleep 600"])
def test_any_other_status_is_a_flake(project, second):
    script = f'[ "$HOLDFAST_RUN" = 1 ] && exit 1; {second}'
    timeout = ["--timeout", "2s"] if "sleep" in second else []
    assert project.check("hunt", "--times", "2", *timeout, "--cmd", script, code=1)["result"] == "FLAKY"


@pytest.mark.parametrize("command", [["--", "./absent"], ["--cmd", "absent"], ["--cmd", "./plain.txt"]])
def test_a_command_that_cannot_start_is_an_error(project, command):
    project.write("plain.txt", "not a program")
    check = project.check("hunt", *command, code=3)
    assert (check["result"], rules(check)) == ("UNTRUSTED", ["not-started"])


def test_it_is_one_too_where_vfork_shares_no_memory_as_on_macos(project):
    source = project.write("../fork.c", "#include <unistd.h>\npid_t vfork(void) { return fork(); }\n")
    library = project.sandbox / "fork.so"
    project.exec("cc", "-shared", "-fPIC", source, "-o", library)
    env = {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    assert rules(project.check("hunt", "--", "./absent", env=env, code=3)) == ["not-started"]
    assert project.check("hunt", "--times", "2", "--", "true", env=env)["verdict"] == "held"


@pytest.mark.parametrize("arguments", [
    [], ["--times", "1", "--", "true"], ["--cmd", ""], ["--cmd", "true", "--", "true"], ["--max-rate", "0", "true"],
    ["--runner", "nose", "true"], ["--jobs", "2", "--report", "r.xml", "true"], ["--from", "absent.xml"],
    ["--keep-logs", "/dev/null/logs", "true"]])
def test_misuse_runs_nothing(project, arguments):
    assert project.run("hunt", *arguments, code=2).stderr


def test_logs_hold_only_the_output_and_never_mix(project):
    project.write("logs/notes.txt", "mine")
    project.run("hunt", "--times", "100", "--keep-logs", "logs", "--", "true")
    assert (project.root / "logs/run-001.log").exists()
    project.run("hunt", "--times", "2", "--keep-logs", "logs", "--cmd", "echo err >&2; " + ALTERNATES, code=1)
    assert sorted(path.name for path in (project.root / "logs").iterdir()) == [
        "meta.txt", "notes.txt", "run-01.log", "run-02.log"]
    assert project.read("logs/run-01.log") == "start\nerr\nconnection refused\n"
    assert [line.split("  ")[:2] for line in project.read("logs/meta.txt").splitlines()] == [
        ["run-01", "exit 1"], ["run-02", "exit 0"]]


def test_samples_are_one_pass_and_a_few_failures(project):
    project.run("hunt", "--times", "20", "--keep-samples", "logs", "--cmd", ALTERNATES, code=1)
    assert sorted(path.stem for path in (project.root / "logs").glob("*.log")) == [
        "run-01", "run-02", "run-03", "run-05"]


def test_jobs_run_at_once_each_in_its_own_folder(project):
    meet = 'mkdir "$TMPDIR/lock" && touch here.$HOLDFAST_RUN && until [ -e here.1 -a -e here.2 ]; do sleep 0.01; done'
    assert project.check("hunt", "--times", "6", "--jobs", "2", "--timeout", "60s", "--cmd", meet)["runs"] == 6


def test_max_rate_sets_the_runs_and_a_short_budget_is_inconclusive(project):
    assert project.check("hunt", "--max-rate", "5%", "--", "true")["runs"] == 59
    check = project.check("hunt", "--max-rate", "0.1%", "--budget", "100ms", "--", "sleep", "0.02")
    assert (check["verdict"], rules(check)) == ("inconclusive", ["too-few-runs"])


def test_a_seed_replays_the_run_that_failed(project):
    script = "echo $HOLDFAST_SEED >> seeds; [ $HOLDFAST_RUN != 3 ]"
    check = project.check("hunt", "--cmd", script, code=1)
    assert f"--seed {project.read('seeds').split()[2]} " in check["next"]


def test_shards_split_the_runs_and_merge_to_the_same_result(project):
    project.config("""
        unit:
          kind: flake
          runs: 3
          run: echo $HOLDFAST_RUN >> runs; [ $HOLDFAST_RUN != 2 ]
    """)
    for index, code in enumerate([0, 1, 0, 0], 1):
        project.write(f"../{index}.json", project.run("check", "--json", "--shard", f"{index}/4", code=code).stdout)
    assert project.read("runs").split() == ["1", "2", "3"]
    merged = project.check("merge", *(f"../{index}.json" for index in range(1, 5)), code=1)
    whole = project.check("check", code=1)
    assert [merged[key] for key in ("result", "runs", "summary")] == ["FLAKY", 3, whole["summary"]]


def test_every_mistake_in_the_keys_is_listed(project):
    project.config("""
        unit:
          kind: flake
          run: make test
          runs: 1
          max_rate: 0%
          runner: gtest
          new_tests: {}
          quarantine:
            - { test: a, until: 01/03/2027, reason: slow }
            - { test: b, reason: slow }
    """)
    errors = project.run("validate", code=2).stderr
    assert all(f"holdfast.yml:{line}:" in errors for line in (6, 7, 8, 9, 11, 12)), errors
