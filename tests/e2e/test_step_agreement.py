"""For each real runner, a green and a red suite are run under its common flags, launchers and configured reporters,
plainly and through the step. The exit codes agree (zero or not), and so does the set of files written.

A report that the command asks for must also hold the same tests, or the same covered lines. The step goes on after a
failure by design, so no row asks both to fail fast and for a report.
"""
import contextlib
import dataclasses
import functools
import json
import re
import shlex
import shutil
import sqlite3
from xml.etree import ElementTree

import pytest
from conftest import BINARY, Project
from suites import SUITES


@dataclasses.dataclass
class Row:
    name: str
    command: str
    reports: str = ""  # those that the command asks for, as globs
    files: dict = dataclasses.field(default_factory=dict)
    step: str = ""  # options for holdfast
    needs: str = ""  # a program or a Python module, besides the runner
    shell: bool = False


def package(**scripts):
    return {"package.json": json.dumps({"scripts": scripts})}


def vitest_config(**more):
    reporters = ["default", ["junit", {"outputFile": "junit.xml"}]]
    return "export default " + json.dumps({"test": {"globals": True, "reporters": reporters, **more}})


# Code that only a passing test covers, so that the coverage of a retry differs from that of the suite.
GO_CODE = {"two.go": "package tiny\nfunc Two() int { return 2 }\n",
           "two_test.go": 'package tiny\nimport "testing"\nfunc TestTwo(t *testing.T) { Two() }\n'}
JEST_CODE = {"two.js": "module.exports = () => 2;\n", "b.test.js": "it('other', () => { require('./two')(); });\n"}
JEST_COVERAGE = {"collectCoverage": True, "collectCoverageFrom": ["two.js"], "coverageReporters": ["lcovonly"],
                 "coverageProvider": "v8", "coverageThreshold": {"global": {"lines": 100}}}
CTEST_PRESETS = {"version": 3, "configurePresets": [{"name": "ci", "binaryDir": "${sourceDir}"}], "testPresets": [
    {"name": "ci", "configurePreset": "ci", "output": {"outputOnFailure": True}, "execution": {"stopOnFailure": True}}]}
NEXTEST_PROFILE = '[profile.ci]\nfail-fast = false\n[profile.ci.junit]\npath = "junit.xml"\n'
MVN = shlex.join(SUITES["surefire"].run)

ROWS = {
    "pytest": [
        Row("fail-fast", "/usr/bin/python3 -m pytest -x -q"),
        Row("junit-flag", "env CI=1 pytest -v --junitxml=out/junit.xml", "out/junit.xml"),
        Row("junit-named", "pytest --junitxml=junit.xml", "junit.xml", step="--report junit.xml"),
        Row("junit-configured", "uv run pytest", "junit.xml", needs="uv",
            files={"pytest.ini": "[pytest]\naddopts = --junitxml=junit.xml\n"}),
        Row("junit-chosen-config", "pytest -c ci.ini", "junit.xml",
            {"ci.ini": "[pytest]\naddopts = --junitxml=junit.xml\n"}),
        Row("coverage-flag", "pytest -p pytest_cov --cov=. --cov-report=xml --cov-fail-under=80", "coverage.xml",
            needs="pytest_cov"),
        Row("coverage-configured", "pytest -p pytest_cov", "coverage.xml", needs="pytest_cov", files={
            "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "--cov=. --cov-report=xml"\n'}),
        Row("coverage-run", "/usr/bin/python3 -m coverage run --source=. -m pytest", ".coverage", needs="coverage"),
    ],
    "go": [
        Row("fail-fast", "go test -v -failfast ./..."),
        Row("coverage", "go test -covermode=atomic -coverprofile=cover.out ./...", "cover.out", GO_CODE),
        Row("coverage-variable", "env GOFLAGS=-coverprofile=cover.out go test ./...", "cover.out", GO_CODE),
        Row("profiles", "go test -cpuprofile cpu.prof -memprofile mem.prof ."),
        Row("json-redirected", "go test -json ./... > events.jsonl", "events.jsonl", shell=True),
    ],
    "jest": [
        Row("fail-fast", "npm test -- --bail --verbose", files=package(test="jest -i"), needs="npm"),
        Row("json-flag", "npx jest -i --ci --json --outputFile=results.json", "results.json", needs="npx"),
        Row("coverage-flag", "jest -i --coverage --coverageReporters=lcovonly", "coverage/lcov.info", JEST_CODE),
        Row("coverage-chosen-config", "jest -i --config ci.json", "coverage/lcov.info",
            {**JEST_CODE, "ci.json": json.dumps(JEST_COVERAGE)}),
    ],
    "vitest": [
        Row("fail-fast", "npm run unit -- --bail 1 --reporter=verbose", files=package(unit="vitest run --globals"),
            needs="npm"),
        Row("junit-flag", "vitest run --globals --reporter=default --reporter=junit --outputFile.junit=junit.xml",
            "junit.xml"),
        Row("junit-configured", "npx vitest run", "junit.xml", {"vitest.config.mjs": vitest_config()}, needs="npx"),
        Row("junit-chosen-config", "vitest run --config ci.config.mjs", "junit.xml",
            {"ci.config.mjs": vitest_config()}),
        Row("junit-chosen-root", "vitest run --root web", "web/junit.xml",
            {"web/vitest.config.mjs": vitest_config(), "web/all.test.js": "import '../a.test.js';\n"}),
    ],
    "mocha": [
        Row("fail-fast", "npm test", files=package(test="mocha --bail --reporter dot *.test.js"), needs="npm"),
        Row("junit-flag", "mocha --reporter xunit --reporter-option output=junit.xml *.test.js", "junit.xml",
            shell=True),
        Row("json-flag", "mocha --reporter json --reporter-option output=results.json a.test.js", "results.json"),
        Row("junit-chosen-config", "mocha --config ci.json", "junit.xml", {"ci.json": json.dumps(
            {"spec": "*.test.js", "reporter": "xunit", "reporter-option": ["output=junit.xml"]})}),
    ],
    "node": [
        Row("script", "npm test", files=package(test="node --test"), needs="npm"),
        Row("verbose", "env CI=1 node --test --test-reporter=spec a.test.js"),
        Row("junit-flag", "node --test --test-reporter=tap --test-reporter-destination=stdout "
            "--test-reporter=junit --test-reporter-destination=junit.xml a.test.js", "junit.xml"),
        Row("coverage-flag", "node --test --experimental-test-coverage a.test.js"),
    ],
    "ctest": [
        Row("fail-fast", "ctest --output-on-failure --stop-on-failure --no-tests=error"),
        Row("junit-flag", "ctest -j2 --output-junit junit.xml", "junit.xml"),
        Row("junit-named", "ctest --output-junit junit.xml", "junit.xml", step="--report junit.xml"),
        Row("dashboard", "ctest -T Test --no-compress-output", "Testing/*/Test.xml"),
        Row("log", "ctest --test-dir . -V --output-log ctest.log", "ctest.log"),
        Row("preset", "ctest --preset ci", files={"CMakePresets.json": json.dumps(CTEST_PRESETS)}),
    ],
    "googletest": [
        Row("fail-fast", "./t --gtest_fail_fast --gtest_brief=1"),
        Row("repeated", "./t --gtest_shuffle --gtest_repeat=2 --gtest_filter=-Plain.Other"),
        Row("junit-flag", "./t --gtest_output=xml:out/", "out/t.xml"),
        Row("junit-named", "./t --gtest_output=xml:junit.xml", "junit.xml", step="--report junit.xml"),
        Row("junit-variable", "GTEST_OUTPUT=xml:junit.xml ./t", "junit.xml", shell=True),
        Row("json-flag", "./t --gtest_output=json:results.json", "results.json"),
    ],
    "catch2": [
        Row("fail-fast", "./t --abort --success --durations yes"),
        Row("filtered", "env CI=1 ./t --order rand --rng-seed 7 ~other"),
        Row("compact", "./t -r compact"),
        Row("junit-flag", "./t --reporter junit --out junit.xml", "junit.xml"),
        Row("junit-named", "./t -r junit -o junit.xml", "junit.xml", step="--report junit.xml"),
        Row("junit-redirected", "./t -r junit > junit.xml", "junit.xml", shell=True),
    ],
    "cargo": [
        Row("quiet", "cargo test --offline -q"),
        Row("verbose", "env RUST_BACKTRACE=1 cargo test --offline --workspace --all-features --verbose"),
        Row("uncaptured", "cargo test --offline --no-fail-fast -- --nocapture --test-threads=1"),
        Row("chained", "cargo build --offline && cargo test --offline", shell=True),
        Row("log", "cargo test --offline --lib -- --logfile tests.log", "tests.log"),
    ],
    "nextest": [
        Row("fail-fast", "cargo nextest run --offline --fail-fast --status-level all"),
        Row("filtered", "cargo nextest run --offline --retries 1 -E 'not test(third)'"),
        Row("junit-configured", "cargo nextest run --offline --profile ci", "target/nextest/ci/junit.xml",
            {".config/nextest.toml": NEXTEST_PROFILE}),
        Row("junit-chosen-config-named", "cargo nextest run --offline --config-file ci.toml -P ci",
            "target/nextest/ci/junit.xml", {"ci.toml": NEXTEST_PROFILE}, "--report target/nextest/ci/junit.xml"),
    ],
    "rspec": [
        Row("fail-fast", "env CI=1 rspec --fail-fast --format documentation"),
        Row("json-flag", "rspec --format progress --format json --out results.json", "results.json"),
        Row("status-chosen-config", "rspec --options ci.opts", files={
            "ci.opts": "--require ./status.rb\n",
            "status.rb": "RSpec.configure { |config| config.example_status_persistence_file_path = 'status.txt' }\n"}),
        Row("json-configured", "rspec --order rand", "results.json", {".rspec": "--format json --out results.json\n"}),
    ],
    "surefire": [
        Row("quiet", MVN + " -q", "target/surefire-reports/TEST-*.xml"),
        Row("fail-fast", MVN + " -Dsurefire.skipAfterFailureCount=1"),
    ],
}

# What the rows of one runner share, and so is neither cleaned nor compared.
BUILT = ["/t", "/target/debug", "/target/test-classes", "/target/maven-status", "/target/generated-test-sources",
         "/target/CACHEDIR.TAG", "/target/.rustc_info.json", "/Cargo.lock", "node_modules"]
ENV = {"npm_config_offline": "true", "npm_config_update_notifier": "false", "UV_OFFLINE": "1",
       "UV_PYTHON": "/usr/bin/python3", "PYTHONDONTWRITEBYTECODE": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
TEXT_ENTRIES = {".info": r"^DA:.*", ".out": r"^\S+:\d.*", ".jsonl": r'"Test":"[^"]*"',
                ".log": r"(?<=Start \d: ).*|^(?:ok|failed).*"}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """One project for each runner, so that its rows share a build. The tag `added` adds a test to the tag `before`."""
    @functools.cache
    def build(runner):
        # The new test of these suites fails in the third run, and here it must always pass.
        steady = SUITES[runner].new_test.replace("3", "-1").replace("unlucky()", "false")
        suite = dataclasses.replace(SUITES[runner], new_test=steady)
        project = Project(tmp_path_factory.mktemp(runner))
        project.env.update(ENV)
        project.write("mode", "fine")
        project.write(".gitignore", "\n".join(BUILT))
        for tag in ("before", "added"):
            suite.write(project, with_new_test=tag == "added")
            project.git("tag", tag, project.commit())
        if runner in ("jest", "vitest"):
            (project.root / "node_modules/.bin").mkdir(parents=True)
            (project.root / "node_modules/.bin" / runner).symlink_to(shutil.which(runner))
        project.exec("sh", "-c", suite.setup)
        return project
    return build


def arrange(project, row, colour, has_base):
    """Leaves the step more to run after the suite: a new test to repeat if it is green, and a failure if it is red."""
    project.git("reset", "-q", "--hard", "before" if row.files else "added")
    project.git("clean", "-fdq")
    if row.files:
        for name, text in row.files.items():
            project.write(name, text)
        project.commit()
        project.git("cherry-pick", "added")
    if colour == "red":
        project.write("mode", "broken")
    if not has_base:
        project.commit()
        project.git("reset", "-q", project.git("commit-tree", "-m", "first", "HEAD^{tree}"))


def json_tests(node):
    if isinstance(node, dict):
        if name := node.get("fullName") or node.get("fullTitle") or node.get("full_description"):
            yield f"{name} {node.get('status', '')}"
        elif "classname" in node:
            yield f"{node['name']} {node['result']}"
        node = list(node.values())
    for each in node if isinstance(node, list) else []:
        yield from json_tests(each)


def entries(path):
    """The tests or the covered lines in a report, without times."""
    if path.name == ".coverage":
        with contextlib.closing(sqlite3.connect(path)) as data:
            return [repr(row) for row in data.execute("select path, numbits from line_bits join file on id = file_id")]
    if path.suffix == ".json":
        return json_tests(json.loads(path.read_text()))
    if path.suffix != ".xml":
        return re.findall(TEXT_ENTRIES[path.suffix], path.read_text(), re.M)
    root = ElementTree.parse(path)
    return [*(case.get("name") + " (skipped)" * len(case.findall("skipped")) for case in root.iter("testcase")),
            *(name.text for name in root.iterfind(".//Test/Name")),
            *(f"{file.get('name')}:{line.get('number')}" for file in root.iter("class")
              for line in file.iter("line") if line.get("hits") != "0")]


def observe(project, row, *argv, **options):
    """Runs a command in a clean tree. Returns what must agree, and its output."""
    def name(path):
        return re.sub(r"\d{8}-\d{4}", "DATE", str(path))

    project.git("clean", "-fdq")
    done = project.exec(*argv, code=None, **options)
    written = project.git("ls-files", "--others", "--exclude-standard", "--exclude=/.holdfast").splitlines()
    reports = project.root.glob(row.reports) if row.reports else []
    return {"passed": done.returncode == 0, "files": sorted(map(name, written)),
            "reports": {name(path.name): sorted(entries(path)) for path in reports}}, done.stdout + done.stderr


@pytest.mark.parametrize("colour", ["green", "red"])
@pytest.mark.parametrize("runner, row", [pytest.param(runner, row, id=f"{runner}-{row.name}")
                                         for runner, rows in ROWS.items() for row in rows])
def test_the_step_agrees_with_the_plain_command(built, runner, row, colour):
    suite = SUITES[runner]
    suite.require()
    if row.needs:
        dataclasses.replace(suite, needs=row.needs).require()
    project = built(runner)
    # To ask the base about a failure takes eight more runs, so only a runner's first row does.
    arrange(project, row, colour, has_base=colour == "green" or row is ROWS[runner][0])
    words = ["sh", "-c", row.command] if row.shell else shlex.split(row.command)

    log = project.write("../log", "")
    plain, output = observe(project, row, *words, env={"HOLDFAST_RUN": "0"})
    assert plain["passed"] == (colour == "green") and "picked" in log.read_text(), f"the row is wrong:\n{output}"
    assert not row.reports or plain["reports"] and all(plain["reports"].values()), f"the row is wrong:\n{output}"

    options = ["--new-tests", "1", "--retries", "1", *row.step.split()]
    options += ["--setup", suite.setup] if suite.setup else []
    command = ["--cmd", row.command] if row.shell else ["--", *words]
    step, output = observe(project, row, BINARY, "test", *options, *command)
    assert step == plain, f"{row.command}\n{output}"
