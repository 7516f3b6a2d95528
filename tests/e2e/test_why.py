"""`why` on real processes. How often it is right is measured by scripts/measure/zoo.py."""
import subprocess
import sys

import pytest
from conftest import finding, linux_only

# A TAP runner that takes the names of the tests to run.
RUNNER = """
#!/bin/sh
[ $# = 0 ] && set -- first polluter other victim last
echo 1..$#
status=0
for name; do
  [ $name = polluter ] && polluted=yes
  [ $name = victim ] && { FAULT; } && printf 'not ' && status=1
  echo "ok - $name"
done
exit $status
"""


def ask(project, fault, *words):
    project.write("sub dir/suite", RUNNER.replace("FAULT", fault))
    project.config("unit: { kind: flake, cwd: sub dir, run: [./suite], runner: { select: '{name}' } }")
    return project.check("why", "unit", *words)


@pytest.mark.parametrize("fault, cause", [
    ('[ "$polluted" ]', "ORDER"),
    ("[ $((HOLDFAST_SEED % 3)) = 0 ]", "SEED"),
    ('[ "$(date -d @1700000000 +%d)" != 14 ]', "TIME-ZONE"),
    ('[ "$LC_ALL" = C ]', "LOCALE"),
    ('! mkdir "$TMPDIR/fixed" 2>/dev/null', "TEMPORARY-FOLDER"),
])
def test_the_cause_is_named_and_the_last_line_reproduces_it(project, fault, cause):
    project.env["TZ"] = "UTC"
    check = ask(project, fault, "victim", "--seed", "1")
    assert check["result"] == cause
    assert "# failed 5 of 5" in check["next"]
    assert "not ok - victim" in project.exec("sh", "-c", check["next"], code=1).stdout


def test_it_finds_the_test_and_its_polluter_by_itself(project):
    check = ask(project, '[ "$polluted" ]')
    assert finding(check, "order-culprit")["message"] == "victim fails after polluter"


@linux_only
def test_a_plain_bug_has_no_cause_and_no_load_is_left(project):
    project.env["HOLDFAST_TEST_MARK"] = str(project.root)
    out = project.run("why", "--cmd", "exit 1").stdout
    assert "RESULT: UNKNOWN" in out and "it failed every time" in out and "starved of CPU" in out
    left = f"grep -lF HOLDFAST_TEST_MARK={project.root} /proc/[0-9]*/environ 2>/dev/null"
    wait = f'for i in $(seq 500); do [ -z "$({left})" ] && exit; sleep 0.02; done; exit 1'
    assert subprocess.run(["sh", "-c", wait]).returncode == 0


def test_misuse(project):
    project.config("numbers: { kind: record, run: 'true' }\nunit: { kind: flake, run: 'echo 1..1; echo ok 1 - real' }")
    for words in ([], ["absent"], ["numbers"], ["unit", "test", "--", "true"]):
        project.run("why", *words, code=2)
    assert "Did you mean real?" in project.run("why", "unit", "reel", code=3).stdout
    assert "did not start" in project.run("why", "--", "./absent", code=3).stdout


def test_runs_that_give_no_result_are_counted_and_never_taken_for_passes(project):
    project.write("suite", '[ "$HOLDFAST_RUN" -le 2 ] || { echo Cannot find module >&2; exit 1; }\n'
                           'echo 1..1; echo ok 1 - date\n')
    check = project.check("why", "date", "--", "sh", "suite", code=3)
    assert "Cannot find module" in finding(check, "most-runs-lost")["detail"]


@pytest.mark.parametrize("fault, cause", [('[ -z "$RUST_TEST_THREADS$2" ]', "WORKERS"), ('[ -z "$2" ]', "ORDER")])
def test_workers_are_switched_off(project, fault, cause):
    project.write("cargo", f"""#!/bin/sh
        shift; [ "$1" != --no-fail-fast ] || shift
        case $* in *--list*) echo 'victim: test'; exit ;; esac
        {fault} && result='FAILED. 0 passed; 1' || result='ok. 1 passed; 0'
        printf 'running 1 test\\ntest victim ... %s\\ntest result: %s failed;\\n' "${{result%%.*}}" "$result"
        [ "${{result%%.*}}" = ok ]
    """)
    assert project.check("why", "victim", "--seed", "1", "--", "./cargo", "test")["result"] == cause


@pytest.mark.parametrize("name", ["test_size", "tests/test_a.py::test_size", "tests/test_a.py::test_size[2]"])
def test_a_parametrised_function_stands_for_its_flaky_case(project, name):
    project.write("tests/test_a.py", """
        import pathlib, pytest
        @pytest.mark.parametrize("size", [1, 2, 3])
        def test_size(size):
            if size == 2 and not (mark := pathlib.Path("has failed")).exists():
                mark.touch()
                assert False
        def test_size_limit(): assert False
    """)
    # The first run is made whatever the budget, so the answer does not depend on the machine's speed.
    done = project.run("why", name, "--budget", "1ms", "--json", "--", sys.executable, "-B", "-m", "pytest", code=None)
    assert "tests.test_a.test_size[2]" in done.stdout and "test_size_limit" not in done.stdout


def test_a_hunt_that_began_with_a_failing_seed_points_on_to_why(project):
    script = "test $((HOLDFAST_SEED % 4)) != 0"
    for seed, command in (("1", "hunt"), ("4", "why")):
        assert project.check("hunt", "--seed", seed, "--", "sh", "-c", script, code=1)["nextArgv"][1] == command
