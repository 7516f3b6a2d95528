"""One small project for each real package manager. It prints a cost and tests an answer, each the product of its
own and a dependency's. Version 1 of the dependency is sound, and version 2 is three times as dear and wrong."""
import json
import shutil
import zipfile

import pytest
from suites import RUST_ENV

VERSIONS = {1: (1, 1), 2: (3, 0)}
TAP = 'echo 1..1; if {} | grep -q "answer 42"; then echo ok 1 - answer; else echo not ok 1 - answer; exit 1; fi'


class Stack:
    needs = ""
    setup = ""  # the checks' own
    install = ""  # what the CI job does before the gate
    run = ""
    manifest = ""

    def __init__(self, project):
        if not shutil.which(self.needs):
            pytest.skip(f"{self.needs} is not installed")
        self.project = project
        self.packages = project.sandbox / "packages"
        self.packages.mkdir()
        self.start()
        self.write_code(10, 42)
        self.require(1)
        setup = f"setup: {json.dumps(self.setup)}, " if self.setup else ""
        project.config(f"""
            speed: {{ kind: bench, {setup}run: {json.dumps(self.run)}, runs: 2, explain: false,
                     hold: {{ cost: {{ regress: 5% }} }} }}
            tests: {{ kind: test, {setup}run: {json.dumps(TAP.format(self.run))}, retries: 0, budget: 1m }}
        """)
        self.as_the_job_does()
        project.commit()

    def as_the_job_does(self):
        self.project.exec("sh", "-ec", self.install or self.setup)

    def plain(self):
        return self.project.exec("sh", "-c", self.run).stdout


class Python(Stack):
    module = "src/app/__init__.py"

    def start(self):
        for version, (cost, answer) in VERSIONS.items():
            info = f"tiny_dep-{version}.0.dist-info/"
            with zipfile.ZipFile(self.packages / f"tiny_dep-{version}.0-py3-none-any.whl", "w") as wheel:
                wheel.writestr("tiny_dep.py", f"COST, ANSWER = {cost}, {answer}" + "\n" * version)
                wheel.writestr(info + "METADATA", f"Metadata-Version: 2.1\nName: tiny-dep\nVersion: {version}.0\n")
                wheel.writestr(info + "WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
                wheel.writestr(info + "RECORD", "".join(f"{name},,\n" for name in (*wheel.namelist(), info + "RECORD")))
        self.project.env.update(PIP_NO_INDEX="1", PIP_FIND_LINKS=str(self.packages), PIP_DISABLE_PIP_VERSION_CHECK="1",
                                UV_OFFLINE="1", UV_FIND_LINKS=str(self.packages))
        self.project.write(".gitignore", "__pycache__\n*.egg-info\nbuild\n.venv\n")
        self.project.write("bench/main.py", "import app\nprint(f'cost: {app.COST} B\\nanswer {app.ANSWER}')\n")

    def activate(self, folder):
        self.project.exec("/usr/bin/python3", "-m", "venv", "--without-pip", "--system-site-packages", folder)
        self.project.env.update(VIRTUAL_ENV=str(folder), PATH=f"{folder}/bin:{self.project.env['PATH']}")

    def write_code(self, cost, answer):
        # Python takes a cache for current if the source has the same size and second.
        self.project.write(self.module, f"import tiny_dep{' ' * cost}\n"
                                        f"COST, ANSWER = {cost} * tiny_dep.COST, {answer} * tiny_dep.ANSWER\n")
        # setuptools does the same with its copy in build/, whatever the size.
        shutil.rmtree(self.project.root / "build", ignore_errors=True)


class Pip(Python):
    """An editable install into the job's own environment."""
    needs, manifest = "/usr/bin/pip", "requirements.txt"
    setup = "python -m pip install -q --no-build-isolation -r requirements.txt -e ."
    run = "python bench/main.py"

    def start(self):
        super().start()
        self.activate(self.project.sandbox / "job")
        self.project.write("pyproject.toml", '[project]\nname = "app"\nversion = "1"\n[tool.setuptools.packages.find]\n'
                           f'where = ["{self.module.split("app/")[0] or "."}"]\ninclude = ["app"]\n')

    def require(self, version):
        self.project.write("requirements.txt", f"Tiny_Dep=={version}.0  # pinned\n")


class Uv(Python):
    """`uv run` makes and syncs .venv by itself."""
    needs, manifest = "uv", "uv.lock"
    install = "uv sync -q"
    run = "uv run -q python bench/main.py"

    def start(self):
        super().start()
        self.project.env["UV_PYTHON_DOWNLOADS"] = "never"

    def require(self, version):
        self.project.write("pyproject.toml", f"""
            [project]
            name = "app"
            version = "1"
            requires-python = ">=3.8"
            dependencies = ["tiny-dep=={version}.0"]
            [build-system]
            requires = ["uv_build"]
            build-backend = "uv_build"
        """)


class Cargo(Stack):
    """With one target folder for all projects."""
    needs, manifest = "cargo", "Cargo.lock"
    setup = "cargo build -q"
    run = '"$CARGO_TARGET_DIR/debug/app"'

    def start(self):
        self.project.env.update(RUST_ENV, CARGO_TARGET_DIR=str(self.project.sandbox / "target"))
        self.project.git("init", "-q", self.packages)
        for version, (cost, answer) in VERSIONS.items():
            self.project.write("../packages/Cargo.toml", f'[package]\nname = "tiny-dep"\nversion = "{version}.0.0"\n')
            self.project.write("../packages/src/lib.rs", f"pub const COST: u8 = {cost}; pub const OK: u8 = {answer};")
            self.project.exec("sh", "-c", f"git add -A; git commit -qm v; git tag v{version}", cwd="../packages")

    def write_code(self, cost, answer):
        self.project.write("src/main.rs", f'fn main() {{ println!("cost: {{}} B\\nanswer {{}}", '
                                          f"{cost} * tiny_dep::COST, {answer} * tiny_dep::OK); }}")

    def require(self, version):
        self.project.write("Cargo.toml", '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n'
                           f'[dependencies]\ntiny-dep = {{ git = "file://{self.packages}", tag = "v{version}" }}\n')


class Npm(Stack):
    """A workspace, whose packages reach each other through links in node_modules."""
    needs, manifest = "npm", "package-lock.json"
    setup = "npm install --silent --offline --no-audit --no-fund"
    run = "node packages/cli/main.js"

    def start(self):
        for version, (cost, answer) in VERSIONS.items():
            self.project.write("../packages/package/package.json", f'{{"name":"tiny-dep","version":"{version}.0.0"}}')
            self.project.write("../packages/package/index.js", f"module.exports = [{cost}, {answer}];")
            self.project.exec("tar", "czf", f"{version}.tgz", "package", cwd="../packages")
        self.project.write(".gitignore", "node_modules\n")
        self.project.write("package.json", '{"name": "top", "workspaces": ["packages/*"]}')
        self.project.write("packages/cli/package.json", '{"name": "cli", "version": "1.0.0"}')
        self.project.write("packages/cli/main.js", "console.log('cost: %d B\\nanswer %d', ...require('@app/core'));")
        self.project.write("packages/core/package.json", '{"name": "@app/core", "version": "1.0.0"}')

    def write_code(self, cost, answer):
        self.project.write("packages/core/index.js",
                           f"const [c, a] = require('tiny-dep'); module.exports = [{cost} * c, {answer} * a];")

    def require(self, version):
        self.project.write("package.json", json.dumps({"name": "top", "workspaces": ["packages/*"], "dependencies": {
            "tiny-dep": f"file:{self.packages}/{version}.tgz"}}))


class Ccache(Stack):
    """With its cache in the tree, as GitLab needs it, and a build folder outside."""
    needs, manifest = "ccache", "conanfile.txt"
    setup = "make -s"
    run = '"$BUILD_DIR/app"'

    def start(self):
        root = self.project.root
        self.project.env.update(CCACHE_DIR=f"{root}/.ccache", CCACHE_BASEDIR=str(root), BUILD_DIR=f"{root}-build")
        for version, (cost, answer) in VERSIONS.items():
            self.project.write(f"../packages/{version}.0/dep.h", f"#define COST {cost}\n#define ANSWER {answer}\n")
        self.project.write(".gitignore", ".ccache\n")
        self.project.write("Makefile", "$(BUILD_DIR)/app: app.c conanfile.txt\n\tmkdir -p $(@D)\n"
                           f"\tccache cc -I{self.packages}/$$(sed -n 's|.*/||p' conanfile.txt) -c app.c -o $@.o\n"
                           "\tcc $@.o -o $@\n".encode())

    def write_code(self, cost, answer):
        self.project.write("app.c", '#include <stdio.h>\n#include "dep.h"\n'
                           f'int main() {{ printf("cost: %d B\\nanswer %d\\n", {cost} * COST, {answer} * ANSWER); }}\n')

    def require(self, version):
        self.project.write("conanfile.txt", f"[requires]\ntiny-dep/{version}.0\n")
