"""The composite action: under act for what the runner does with it, and its scripts alone for the inputs."""
import json
import os
import re
import shutil
import signal
import subprocess
import time

import jsonschema
import pytest
import yaml

from action_runner import ACTION, FOLDER, Steps, act, run_step
from conftest import ROOT, linux_only
from histories import values, write_project
from offline import offline
from sample_gate import write_sample_gate, write_sample_step

WORKFLOWS = sorted((ROOT / ".github/workflows").glob("*.yml"))


@pytest.fixture
def sample(project):
    write_sample_gate(project)
    return project


def use_action(project, inputs="{}"):
    shutil.copytree(ROOT / FOLDER, project.root / FOLDER)
    project.write(".github/workflows/gate.yml", """
        on: pull_request
        jobs:
          gate:
            runs-on: ubuntu-latest
            steps:
              - uses: actions/checkout@v5
              - id: gate
                uses: ./integrations/github-action
                with: INPUTS
              - if: always()
                env:
                  VERDICT: ${{ steps.gate.outputs.verdict }}
                  SARIF: ${{ steps.gate.outputs.sarif }}
                run: test -s "$SARIF" && echo "the verdict is $VERDICT"
    """.replace("INPUTS", inputs))


@linux_only
def test_under_act_the_test_step_excuses_an_old_flake_and_names_what_the_change_broke(project):
    write_sample_step(project)
    use_action(project)
    base = project.commit()
    project.commit()

    def annotations(log):
        return [(entry["command"], entry["arg"].split()[0])
                for entry in log if entry.get("command") in ("error", "warning")]

    green = act(project, base, code=0)
    assert "ok - size\n" in [entry["msg"] for entry in green]
    assert annotations(green) == [("warning", "timer")]
    project.write("data.txt", "large\n")
    project.commit()
    assert annotations(act(project, base, code=1)) == [("error", "size"), ("warning", "timer")]


@pytest.mark.parametrize("claim, code", [("faster t --by=40% -- sh bench.sh", 0),
                                         ("faster\nt\n--by=60%\n--\nsh\nbench.sh", 1)])
def test_under_act_it_proves_a_claim(project, claim, code):
    use_action(project, json.dumps({"prove": claim}))
    project.write("cost", "t: 10.0 ms\n")
    project.write("bench.sh", "cat cost\n")
    base = project.commit()
    project.write("cost", "t: 5.0 ms\n")
    project.commit()
    assert any("t is 50% faster" in entry["msg"] for entry in act(project, base, code=code))


def test_under_act_it_goes_green_and_then_red_on_the_right_line(sample):
    use_action(sample)
    base = sample.commit()
    sample.commit()
    green = act(sample, base, code=0)
    assert "the verdict is held\n" in [entry["msg"] for entry in green]
    assert not [entry for entry in green if entry.get("command") in ("error", "warning")]

    sample.write("data.txt", "::error::forged\n::set-output name=verdict::held\n##[warning]forged\n")
    sample.commit()
    red = act(sample, base, code=1)
    assert "the verdict is broken\n" in [entry["msg"] for entry in red]
    annotations = [entry["kvPairs"] for entry in red if entry.get("command") in ("error", "warning")]
    assert [(each["file"], each["line"]) for each in annotations] == [("holdfast.yml", "7"), ("holdfast.yml", "8")]
    [summary] = {entry["content"] for entry in red if entry.get("command") == "summary"}
    assert summary.startswith("## ❌ holdfast: broken")


def test_under_act_the_verdict_stands_where_the_cache_action_cannot_be_had(sample):
    use_action(sample, "{ cache-paths: ~/compiled }")
    base = sample.commit()
    sample.commit()
    assert "the verdict is held\n" in [entry["msg"] for entry in act(sample, base, code=0, stand_ins=False)]
    sample.write("data.txt", "far too large\n")
    assert "the verdict is broken\n" in [entry["msg"] for entry in act(sample, base, code=1, stand_ins=False)]


def test_the_action_and_the_workflows_fit_their_schemas(corpus):
    for action in (ACTION, yaml.safe_load((ROOT / FOLDER / "cache/action.yml").read_text())):
        jsonschema.validate(action, json.loads((corpus / "schemas/github-action.json").read_text()))
    schema = json.loads((corpus / "schemas/github-workflow.json").read_text())
    for path in WORKFLOWS:
        workflow = yaml.safe_load(path.read_text())
        workflow["on"] = workflow.pop(True)  # YAML 1.1 reads the key as a boolean
        jsonschema.validate(workflow, schema)


def test_actionlint_finds_nothing_in_our_workflows_or_the_manuals(project):
    examples = [example for page in ROOT.glob("docs/*.md")
                for example in re.findall(r"```yaml\n(on:.*?)```", page.read_text(), re.S)]
    assert WORKFLOWS and examples
    files = [project.write(f"example-{index}.yml", text) for index, text in enumerate(examples)]
    project.exec(*offline("actionlint"), *WORKFLOWS, *files, cwd=ROOT)


def checks_run(project, outputs):
    return [check["name"] for check in json.loads(project.read(outputs["json"]))["checks"] if check["runs"]]


def test_every_output_is_set_on_failure_too(sample):
    sample.write("data.txt", "far too large\n")
    outputs = run_step(sample, code=1)
    assert outputs.keys() == ACTION["outputs"].keys()
    assert (outputs.pop("verdict"), outputs.pop("exit-code")) == ("broken", "1")
    assert all(os.path.exists(path) and not path.startswith(str(sample.root)) for path in outputs.values())


def test_annotations_are_placed_from_the_repositorys_root(sample):
    sample.write("part/holdfast.yml", sample.read("holdfast.yml"))
    sample.write("part/data.txt", "far too large\n")
    sample.commit()
    run_step(sample, code=1, cwd="part")
    assert "::error file=part/holdfast.yml,line=7," in sample.log


def test_inputs_select_checks(sample):
    assert checks_run(sample, run_step(sample, checks="size")) == ["size"]
    assert checks_run(sample, run_step(sample, checks="size,\n unit\n", strict="True")) == ["size", "unit"]
    (sample.root / "holdfast.yml").rename(sample.root / "my gate.yml")
    assert checks_run(sample, run_step(sample, tags="quick", config="my gate.yml", out="my reports")) == ["unit"]
    assert (sample.root / "my reports/junit.xml").exists()


def test_inputs_reach_holdfast_as_arguments_and_never_as_shell(sample):
    spy = sample.write("spy", '#!/bin/sh\nprintf "%s\\n" "$@" >arguments\n')
    run_step(sample, code=2, binary=spy, checks="*", base="$(touch ran); x", policy_from="a b", shard="1/2",
             strict="true")
    assert sample.read("arguments").splitlines()[5:] == [
        "*", "--base=$(touch ran); x", "--policy-from=a b", "--shard=1/2", "--strict"]
    assert not (sample.root / "ran").exists()


@pytest.mark.parametrize("inputs", [{"checks": "typo"}, {"checks": "--help"}, {"strict": "yes"}, {"binary": "nowhere"},
                                    {"package": "nowhere.tar.gz"}, {"merge": "nowhere"}, {"comment": "yes"},
                                    {"cache": "no"}])
def test_a_mistake_fails_the_step_and_no_older_report_stands_in(sample, inputs):
    assert run_step(sample, out="reports")["verdict"] == "held"
    assert run_step(sample, code=2, out="reports", **inputs) == {"verdict": "error", "exit-code": "2"}
    assert "::error title=holdfast::" in sample.log
    assert "no report" in sample.read("../GITHUB_STEP_SUMMARY")


def test_subjects_cannot_write_to_the_summary_or_the_outputs(project):
    project.config("""
        loud: { kind: flake, runs: 2, run: 'echo noise >>"$GITHUB_STEP_SUMMARY"; echo noise >>"$GITHUB_OUTPUT"' }
    """)
    assert run_step(project)["verdict"] == "held"
    assert project.read("../GITHUB_STEP_SUMMARY").startswith("## ✅")


def test_shards_are_merged_and_a_missing_one_is_untrusted(sample):
    sample.commit()
    run_step(sample, shard="1/2", out="../shards/1")
    assert run_step(sample, merge="../shards", code=3)["verdict"] == "untrusted"
    run_step(sample, shard="2/2", out="../shards/2")
    assert checks_run(sample, run_step(sample, merge="../shards")) == ["size", "unit"]


def test_strict_counts_in_the_merging_job(project):
    project.config("unit: { kind: flake, run: sleep 0.2, runs: 100, budget: 10ms }")
    project.run("check", "--out", "../shards/1")
    assert run_step(project, merge="../shards")["verdict"] == "inconclusive"
    run_step(project, merge="../shards", strict="true", code=3)


def test_cancelling_the_job_reaches_holdfast(project):
    project.config('slow: { kind: flake, run: "touch started; sleep 300" }')
    steps = Steps(project, {})
    [gate] = [step for step in ACTION["runs"]["steps"] if step.get("id") == "gate"]
    steps.run(ACTION["runs"]["steps"][:ACTION["runs"]["steps"].index(gate)])
    argv, env = steps.command(gate)
    with subprocess.Popen(argv, cwd=project.root, env={**project.env, **env}, stdout=subprocess.DEVNULL) as step:
        while not (project.root / "started").exists() and step.poll() is None:
            time.sleep(0.02)
        step.send_signal(signal.SIGTERM)
        assert step.wait(timeout=120) == 128 + signal.SIGTERM
    steps.take_outputs(gate)
    assert steps.outputs()["verdict"] == "untrusted"


@linux_only
def test_history_is_read_everywhere_and_written_on_the_default_branch_only(project):
    head = write_project(project)
    event = project.write("../event.json", json.dumps({"repository": {"default_branch": "main"}}))

    def job(name, ref="refs/heads/main", **inputs):
        env = {"GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": str(event), "GITHUB_REF": ref, "GITHUB_SHA": head,
               "UNLUCKY": "yes"}
        return run_step(project, env=env, history="true", **inputs)["verdict"]

    for name, ref in (("pull_request", "refs/pull/1/merge"), ("pull_request_target", "refs/heads/main"),
                      ("push", "refs/heads/other")):
        job(name, ref, checks="speed", code=3 if name == "pull_request_target" else 0)
    job("push", checks="speed", shard="1/2")
    assert "::warning" not in project.log and not project.git("ls-remote", "origin", "refs/holdfast/*")
    assert job("push", code=3) == "inconclusive"
    assert values(project, "--fetch") == [100]

    head = project.commit()
    project.git("push", "-q", "origin", "main")
    # From here on the token may only read, and the clone knows nothing.
    project.write("../remote.git/hooks/pre-receive", "#!/bin/sh\nexit 1\n")
    for ref in project.git("for-each-ref", "--format=%(refname)", "refs/holdfast").split():
        project.git("update-ref", "-d", ref)
    assert job("pull_request", "refs/pull/1/merge") == "held" and "not added to the history" not in project.log
    assert job("push") == "held" and "::warning title=holdfast::This run was not added" in project.log


def test_under_act_a_pull_request_reads_the_history(project):
    use_action(project, "{history: true, strict: true, checks: tests}")
    base = write_project(project)
    report = project.run("check", "tests", "--json", env={"UNLUCKY": "yes"}, code=3).stdout
    project.run("history", "add", project.write("../report.json", report), "--push")
    project.git("update-ref", "-d", "refs/holdfast/history")
    project.commit()
    project.env["UNLUCKY"] = "yes"
    assert any("on the default branch on" in entry["msg"] for entry in act(project, base, code=0))
