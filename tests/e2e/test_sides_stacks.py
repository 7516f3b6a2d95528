"""With real package managers, each side runs its own code and dependencies, and the user's stay the user's."""
import json

import pytest
import stacks
from conftest import BINARY, POSIX_ONLY, finding, rules, unwatched


@pytest.mark.parametrize("is_watched", [True, False], ids=["watched", "unwatched-without-root"])
@pytest.mark.parametrize("kind", [stacks.Pip, stacks.Uv, stacks.Cargo, stacks.Npm, stacks.Ccache],
                         ids=lambda kind: kind.__name__.lower())
def test_a_slowdown_and_a_failure_are_caught_in_the_code_and_in_a_dependency(project, kind, is_watched):
    launcher = [] if is_watched else unwatched(project)
    stack = kind(project)
    # GitLab caches only what lies in the tree.
    env = {} if is_watched else {"HOLDFAST_CACHE": str(project.root / "cache")}

    def gate(code):
        stack.as_the_job_does()
        before = stack.plain()
        done = project.exec(*launcher, BINARY, "check", "--base", "HEAD", "--json", code=code, env=env)
        assert stack.plain() == before
        speed, tests = json.loads(done.stdout)["checks"]
        assert ("sides-unwatched" in rules(speed)) == (POSIX_ONLY or not is_watched)
        if code == 1:
            assert (speed["result"], speed["numbers"][0]["comparison"]["change"]) == ("REGRESSED", 2), speed
            assert (tests["verdict"], tests["tests"][0]["blame"]) == ("broken", "change"), tests
        return speed, tests

    project.write("README.md", "Words.")
    gate(0)
    stack.write_code(30, 41)
    assert all("dependencies-changed" not in rules(check) for check in gate(1))
    stack.write_code(10, 42)
    stack.require(2)
    for check in gate(1):
        [moved] = [each for each in check["findings"] if each.get("subject") == stack.manifest]
        assert "tiny-dep 1.0" in moved["message"] and " to 2.0" in moved["message"]


class Flat(stacks.Pip):
    """setuptools installs a flat project as an import hook, not as a path."""
    module = "app/__init__.py"
    setup, install = "", stacks.Pip.setup


class Copied(stacks.Pip):
    setup, install = "", stacks.Pip.setup.replace("-e ", "")


class NamedInFull(stacks.Pip):
    """The environment is not active, as in many containers."""
    def start(self):
        env = dict(self.project.env)
        super().start()
        job = self.project.env.pop("VIRTUAL_ENV")
        self.project.env["PATH"] = env["PATH"]
        self.install, self.run, self.setup = f"{job}/bin/{self.setup}", f"{job}/bin/{self.run}", ""


class InTree(stacks.Uv):
    run = ".venv/bin/python bench/main.py"


class Lent(stacks.Npm):
    setup, install = "", stacks.Npm.setup


@pytest.mark.parametrize("kind", [Flat, Copied, NamedInFull, InTree, Lent], ids=lambda kind: kind.__name__.lower())
def test_what_only_the_job_installs_runs_each_sides_code_but_cannot_judge_a_bump(project, kind):
    stack = kind(project)
    stack.write_code(30, 41)
    stack.as_the_job_does()
    speed, tests = project.report("check", "--base", "HEAD", code=1)["checks"]
    assert (speed["result"], tests["tests"][0]["blame"]) == ("REGRESSED", "change")
    assert stack.plain().startswith("cost: 30 B")

    stack.write_code(10, 42)
    stack.require(2)
    stack.as_the_job_does()
    speed, tests = project.report("check", "--base", "HEAD", code=1)["checks"]
    assert speed["verdict"] == "untrusted" and "tiny-dep" in finding(speed, "shared-environment")["message"]
    assert tests["tests"][0]["blame"] == "unknown" and "shared-environment" in rules(tests)


@pytest.mark.parametrize("in_full", [False, True], ids=["on the path", "named in full"])
def test_head_runs_its_source_and_not_a_copy_that_the_job_installed_earlier(project, in_full):
    stack = Copied(project)
    stack.as_the_job_does()
    if in_full:
        config = project.root / "holdfast.yml"
        config.write_text(config.read_text().replace("python ", f"{project.env['VIRTUAL_ENV']}/bin/python "))
        project.commit()
    assert project.report("check", "speed", "--base", "HEAD")["checks"][0]["verdict"] == "held"
    stack.write_code(30, 42)
    assert project.report("check", "speed", "--base", "HEAD", code=1)["checks"][0]["result"] == "REGRESSED"


def test_cargos_own_setting_for_its_target_folder_is_kept_apart_too(project):
    stack = stacks.Cargo(project)
    project.write("../home/.cargo/config.toml", f'[build]\ntarget-dir = "{project.env.pop("CARGO_TARGET_DIR")}"\n')
    stack.write_code(30, 42)
    project.run("compare", "--base", "HEAD", "--number", "cost", "--", "cargo", "run", "-q", code=1)
    assert project.exec("cargo", "run", "-q").stdout.startswith("cost: 30 B")
