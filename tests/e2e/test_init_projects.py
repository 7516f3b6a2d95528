"""`holdfast init` proves what it writes, and knows workspaces."""
import json
import os
import shutil

import pytest
import yaml
from conftest import BINARY, require, rules

NODE_TEST = "require('node:test')('%s', () => require('node:assert').equal(require('./index.js'), 1));\n"


def written(project, files, *args, **options):
    for name, text in files.items():
        project.write(name, text)
    project.commit()
    said = project.run("init", *args, **options).stdout
    return said, yaml.safe_load(project.read("holdfast.yml"))["checks"]


def verdicts(project, code):
    return {check["name"]: check["verdict"] for check in project.report("check", "--base", "HEAD", code=code)["checks"]
            if check["kind"] == "test"}


@pytest.mark.parametrize("other", [{"package.json": '{"name": "clib"}'}, {"pyproject.toml": "[tool.black]\n"},
                                   {"package.json": '{"scripts": {"test": "exit 4"}}'}])
def test_make_is_chosen_when_nothing_else_runs_a_test(project, other):
    _, checks = written(project, {"Makefile": "all:\n\t@true\ncheck test:\n\t@test ! -e bug\n", **other},
                        env={"PIP_NO_INDEX": "1"})
    assert list(checks) == ["tests", "flakes"] and checks["tests"]["run"][0] == "make"
    assert verdicts(project, 0) == {"tests": "held"}
    project.write("bug", "")
    assert verdicts(project, 1) == {"tests": "broken"}


def test_it_says_when_nothing_worked(project):
    said, _ = written(project, {"Makefile": "test:\n\tno-such-runner\n"})
    assert "FAILED" in said and "did not work here" in said and "Next: correct the command" in said


def test_a_target_that_only_builds_the_tests_has_not_run_them(project):
    said, checks = written(project, {"Makefile": "test:\n\ttouch test\n"})
    assert "is up to date" in said and "put your test command" in checks["tests"]["run"]
    project.config("tests: {kind: test, run: [make, test]}")
    project.write("test", "")
    assert verdicts(project, 3) == {"tests": "untrusted"}


@pytest.mark.parametrize("makefile, setup", [
    ("test:\n\ttrue\n", None),
    ("a:\n\ttouch a\ntest:\n\tcat a\n", "make")])
def test_make_gets_a_setup_only_if_it_needs_one(project, makefile, setup):
    _, checks = written(project, {"Makefile": makefile, "unity/spec/a_spec.rb": ""})
    assert checks["tests"].get("setup") == setup


def test_a_command_whose_program_is_missing_is_only_a_comment(project):
    files = {"go.mod": "module m\n", "a_test.go": "func TestA"}
    said, checks = written(project, files, env={"PATH": str(BINARY.parent)})
    assert "go is not installed here" in said and "# " in project.read("holdfast.yml").partition("[go, test")[0][-12:]
    assert "put your test command" in checks["tests"]["run"]


def test_meson(project):
    require("meson")
    said, _ = written(project, {"meson.build": "project('m', 'c')\ntest('one', executable('t', 't.c'))\n",
                                "t.c": "int main() { return 0; }\n"})
    assert "1 test in" in said and verdicts(project, 0) == {"tests": "held"}
    project.write("t.c", "int main() { return 1; }\n")
    assert verdicts(project, 1) == {"tests": "broken"}


def npm_workspace():
    files = {"package.json": json.dumps({"workspaces": ["packages/*"], "scripts": {
        "build": 'pwd >> "$HOME/builds"', "test": "npm test --workspaces"}}), ".gitignore": "node_modules\n"}
    for name, source in (("core", "1"), ("ui", "require('@x/core')"), ("app", "require('@x/ui')"), ("lone", "1")):
        files[f"packages/{name}/package.json"] = json.dumps(
            {"name": f"@x/{name}", "version": "1.0.0", "scripts": {"test": "node --test"}})
        files[f"packages/{name}/index.js"] = f"module.exports = {source};\n"
        files[f"packages/{name}/a.test.js"] = NODE_TEST % "is one"
    return files, "packages/core/index.js"


@pytest.mark.parametrize("listing", [
    {"pnpm-workspace.yaml": "packages:\n  - 'docs/*'\n  - 'packages/*' # ours\n  - \"!packages/lone\"\nx:\n  - y\n"},
    {"pnpm-workspace.yaml": "catalog: {a: '1'}\r\npackages: [docs/*, ./packages/**, '!packages/lone']\r\n"},
    {"package.json": json.dumps({"workspaces": {"packages": ["docs/*", "packages/*", "!packages/lone"]}})}])
def test_a_workspaces_members_are_read_however_they_are_written(project, listing):
    require("npm")
    _, checks = written(project, {**npm_workspace()[0], "package.json": "{}", **listing}, "--no-run")
    assert {name for name in checks if name.startswith("tests")} == {"tests-core", "tests-ui", "tests-app"}


@pytest.mark.parametrize("ignored, install", [("package-lock.json", "npm install "), ("node_modules", "npm ci ")])
def test_a_lock_file_that_git_ignores_is_not_relied_on(project, ignored, install):
    require("npm")
    package = {"scripts": {"test": "mocha"}, "devDependencies": {"mocha": "10"}}
    files = {"package.json": json.dumps(package), "package-lock.json": "{}", ".gitignore": ignored}
    assert written(project, files, "--no-run")[1]["tests"]["setup"].startswith(install)


def go_modules():
    files = {"go.work": "go 1.18\nuse (\n./core\n./ui\n./app\n./lone\n)\n"}
    for name, used in (("core", ""), ("ui", "core"), ("app", "ui"), ("lone", "")):
        files[f"{name}/go.mod"] = f"module x.invalid/{name}\ngo 1.18\n"
        files[f"{name}/a.go"] = f"package {name}\n" + (
            f'import "x.invalid/{used}"\nconst One = {used}.One\n' if used else "const One = 1\n")
        files[f"{name}/a_test.go"] = (f'package {name}\nimport "testing"\n'
                                      "func TestOne(t *testing.T) { if One != 1 { t.Fail() } }\n")
    return files, "core/a.go"


def cargo_workspace():
    files = {"Cargo.toml": '[workspace]\nmembers = ["crates/*"]\n', ".gitignore": "target\nCargo.lock\n"}
    for name, used in (("core", ""), ("ui", "core"), ("app", "ui"), ("lone", "")):
        files[f"crates/{name}/Cargo.toml"] = f'[package]\nname = "x-{name}"\nversion = "1.0.0"\n' + (
            f'[dependencies]\nx-{used} = {{ path = "../{used}" }}\n' if used else "")
        files[f"crates/{name}/src/lib.rs"] = (f"extern crate x_{used};\n" if used else "") + (
            f"pub const ONE: u8 = {f'x_{used}::ONE' if used else 1};\n#[test]\nfn one() {{ assert!(ONE < 2); }}\n")
    return files, "crates/core/src/lib.rs"


@pytest.mark.parametrize("program, make", [("npm", npm_workspace), ("go", go_modules), ("cargo", cargo_workspace)])
def test_a_workspace_runs_the_packages_that_a_change_can_reach(project, program, make):
    require(program)
    project.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
    files, core = make()
    written(project, files)
    project.commit()
    project.write(core, project.read(core).replace("= 1", "= 2"))
    assert verdicts(project, 1) == {"tests-core": "broken", "tests-ui": "broken", "tests-app": "broken",
                                    "tests-lone": "skipped"}
    project.git("checkout", core)
    project.write("shared.conf", "")
    project.write("../home/builds", "")
    assert set(verdicts(project, 0).values()) == {"held"}
    assert project.read("../home/builds").count(str(project.root)) == (program == "npm")


def test_a_tree_of_python_projects_installs_its_neighbours(project):
    files = {}
    for name, needs in (("alpha", ""), ("beta", '"alpha"'), ("gamma", "")):
        files[f"libs/{name}/pyproject.toml"] = f'[project]\nname = "{name}"\ndependencies = [{needs}]\n'
        files[f"libs/{name}/test_it.py"] = "def test_it(): pass\n"
    _, checks = written(project, files, "--no-run")
    assert checks["tests-beta"]["paths"] == ["!libs/gamma/"] and checks["tests-beta"]["cwd"] == "libs/beta"
    assert checks["tests-beta"]["setup"].endswith("-e . -e ../alpha")
    assert checks["tests-alpha"]["paths"] == ["!libs/beta/", "!libs/gamma/"]


def test_it_writes_a_job_on_request_and_overwrites_none(project):
    said, _ = written(project, {"go.mod": "module m\n", "a_test.go": "func TestA"},
                      "--no-run", "--ci", "github", "--source", "team/hf@v1")
    assert "uses: team/hf/integrations/github-action@v1" in project.read(".github/workflows/holdfast.yml")
    assert "Replace OWNER" not in said
    if shutil.which("actionlint"):
        project.exec("actionlint")
    assert "already here" in project.run("init", "--ci", "github", code=2).stderr
    assert "--source must look like" in project.run("init", "--ci", "gitlab", "--source", "a b", code=2).stderr
    assert "github or gitlab" in project.run("init", "--ci", "jenkins", code=2).stderr
    project.write(".gitlab-ci.yml", "mine: {script: make}\n")
    assert "Add `- local: .gitlab/holdfast.yml`" in project.run("init", "--ci", "gitlab").stdout
    assert project.read(".gitlab-ci.yml") == "mine: {script: make}\n"
    assert yaml.safe_load(project.read(".gitlab/holdfast.yml"))["include"][0]["component"].endswith("holdfast@REF")


def test_a_check_does_not_start_itself_but_does_start_a_namesake(project):
    project.config("tests: {kind: test, run: [sh, t.sh]}")
    project.write("t.sh", 'holdfast check --json > "$HOME/inner.json" && cd sub && holdfast check\n')
    project.write("sub/holdfast.yml", project.read("holdfast.yml"))
    project.write("sub/t.sh", "true\n")
    project.run("check")
    [inner] = json.loads(project.read("../home/inner.json"))["checks"]
    assert (inner["verdict"], rules(inner)) == ("skipped", ["check-nested"])
    project.write("sub/t.sh", "false\n")
    project.run("check", code=1)


def test_two_configurations_share_a_readme(project):
    project.config("a: {kind: bench, run: 'echo n 5'}")
    project.write("nightly.yml", "checks: {b: {kind: bench, run: 'echo n 7'}}\n")
    project.write("README.md", "5 <!-- holdfast: a/n --> and 8 <!-- holdfast: b/n -->\n")
    project.run("check")
    project.run("check", "--config", "nightly.yml", code=1)
    project.write("README.md", project.read("README.md") + "1 <!-- holdfast: c/n -->\n")
    project.run("check", code=2)
