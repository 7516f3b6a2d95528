"""Two ways to run the composite action: under act, and its scripts alone, which is quicker."""
import json
import re

import yaml
from conftest import ROOT
from offline import offline

FOLDER = "integrations/github-action"
ACTION = yaml.safe_load((ROOT / FOLDER / "action.yml").read_text())

# GitHub's own actions cannot be fetched here. These keep the rules that ours depends on: a cache entry never
# changes, and serves only its own ref unless main saved it; an artifact's name is taken until it is overwritten.
STAND_INS = {
    "actions/cache@v5/restore": ("path key restore-keys", "cache-hit cache-matched-key", """
        for scope in "${GITHUB_REF//\\//-}" refs-heads-main; do
          in=$STORE/$scope
          entry=$(ls -t "$in/$KEY" ${RESTORE_KEYS:+"$in/$RESTORE_KEYS"*} 2>/dev/null | head -n 1) || true
          [ -n "$entry" ] || continue
          tar -xPf "$entry"
          echo "cache-matched-key=${entry##*/}" >>"$GITHUB_OUTPUT"
          if [ "${entry##*/}" = "$KEY" ]; then echo cache-hit=true >>"$GITHUB_OUTPUT"; fi
          break
        done"""),
    "actions/cache@v5/save": ("path key", "", """
        entry=$STORE/${GITHUB_REF//\\//-}/$KEY
        mkdir -p "${entry%/*}"
        [ -e "$entry" ] || tar -cPf "$entry" -T - <<<"$FILES" """),
    "actions/upload-artifact@v6": ("path name overwrite", "", """
        [ "$OVERWRITE" != true ] || rm -rf "$STORE/artifacts/$NAME"
        mkdir -p "$STORE/artifacts" && mkdir "$STORE/artifacts/$NAME"
        cp -r "$FILES" "$STORE/artifacts/$NAME" """),
    "actions/download-artifact@v7": ("path pattern", "",
                                     'mkdir -p "$FILES" && cp -r "$STORE"/artifacts/$PATTERN "$FILES"'),
    "github/codeql-action@v4/upload-sarif": ("sarif_file category", "",
                                             '[ "$GITHUB_EVENT_NAME" != merge_group ] && cp "$SARIF_FILE" "$STORE"'),
}


def write_stand_ins(project):
    """Returns act's options that put them in place of the real ones."""
    for name, (inputs, outputs, script) in STAND_INS.items():
        env = {"FILES" if each == "path" else each.upper().replace("-", "_"): f"${{{{ inputs.{each} }}}}"
               for each in inputs.split()}
        step = {"id": "work", "shell": "bash", "run": script, "env": {**env, "STORE": str(project.sandbox / "store")}}
        project.write(f"../actions/{name}/action.yml", yaml.safe_dump({
            "name": name, "description": name, "inputs": {each: {"description": each} for each in inputs.split()},
            "outputs": {each: {"description": each, "value": f"${{{{ steps.work.outputs.{each} }}}}"}
                        for each in outputs.split()},
            "runs": {"using": "composite", "steps": [step]}}))
    repositories = {re.match(r".*@v\d", name)[0] for name in STAND_INS}
    return [f"--local-repository={name}={project.sandbox}/actions/{name}" for name in repositories]


def act(project, base, code, *options, event="pull_request", number=7, variables=None, stand_ins=True):
    """Runs the workflows for an event, and returns act's log entries."""
    payload = {"pull_request": {"number": number, "base": {"sha": base}}, "number": number}
    if event != "pull_request":
        payload = {"before": base, "ref": "refs/heads/main", "merge_group": {"base_sha": base},
                   "repository": {"default_branch": "main"}}
    file = project.write("../event.json", json.dumps(payload))
    done = project.exec(*offline("act"), event, "-e", file, "-P", "ubuntu-latest=-self-hosted", "--json",
                        "--action-offline-mode", "--no-cache-server", "--cache-server-addr", "127.0.0.1",
                        "--artifact-server-addr", "127.0.0.1", "--container-daemon-socket", "-", "-s", "GITHUB_TOKEN=",
                        *(write_stand_ins(project) if stand_ins else []), *options,
                        *(f"--env={name}={value}" for name, value in (variables or {}).items()),
                        env={"ACT_DISABLE_VERSION_CHECK": "1"}, code=code)
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]


class Steps:
    """Gives each script what GitHub would: unlike act, only the variables that action.yml maps. Nothing is cached."""

    def __init__(self, project, inputs, env=None, action=ROOT / FOLDER):
        self.project = project
        self.values = {f"inputs.{name}": spec.get("default", "") for name, spec in ACTION["inputs"].items()}
        self.values.update({f"inputs.{name.replace('_', '-')}": str(value) for name, value in inputs.items()})
        self.env = {"GITHUB_ACTION_PATH": str(action), "RUNNER_TEMP": project.env["TMPDIR"], "GITHUB_JOB": "gate",
                    "GITHUB_WORKSPACE": str(project.root),
                    "GITHUB_WORKFLOW": "ci", "GITHUB_RUN_ID": "1", "GITHUB_RUN_ATTEMPT": "1", "GITHUB_EVENT_NAME": "",
                    "GITHUB_STEP_SUMMARY": str(project.write("../GITHUB_STEP_SUMMARY", "")), **(env or {})}

    def evaluate(self, text):
        python = text.removeprefix("${{").removesuffix("}}").replace("!cancelled()", "True")
        python = python.replace("inputs.matrix", repr(self.values.get("matrix", "null")))
        python = re.sub(r"\b(?:inputs|steps|github|strategy)\.[\w.-]+",
                        lambda name: repr(self.values.get(name[0], "")), python)
        return eval(python.replace("&&", "and").replace("||", "or"))

    def command(self, step):
        """The step's argv and variables."""
        env = {name: self.evaluate(value) for name, value in step["env"].items()}
        env["GITHUB_OUTPUT"] = str(self.project.write("../GITHUB_OUTPUT", ""))
        return ["bash", "-c", step["run"]], {**self.env, **env}

    def take_outputs(self, step):
        pairs = re.findall(r"^([\w-]+)(?:=([^\n]*)|<<(\w+)\n(.*?)\n\3)$", self.project.read("../GITHUB_OUTPUT"),
                           re.M | re.S)
        self.values.update({f"steps.{step.get('id')}.outputs.{name}": line or lines for name, line, _, lines in pairs})

    def run(self, steps=ACTION["runs"]["steps"], cwd="."):
        """Returns the exit code of the first step that failed, and the log."""
        code, log = 0, ""
        for step in steps:
            condition = step.get("if", "True")
            if "run" in step and (code == 0 or "!cancelled()" in condition) and self.evaluate(condition):
                argv, env = self.command(step)
                done = self.project.exec(*argv, env=env, code=None, cwd=cwd)
                code, log = code or done.returncode, log + done.stdout + done.stderr
                self.take_outputs(step)
        return code, log

    def outputs(self):
        values = {name: self.evaluate(spec["value"]) for name, spec in ACTION["outputs"].items()}
        return {name: value for name, value in values.items() if value}


def run_step(project, code=0, env=None, cwd=".", action=ROOT / FOLDER, **inputs):
    """Runs the action's scripts, leaves their log in project.log, and returns the outputs that are set."""
    steps = Steps(project, inputs, env, action)
    status, project.log = steps.run(cwd=cwd)
    assert status == code, project.log
    return steps.outputs()
