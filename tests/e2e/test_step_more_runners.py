"""The test step with unittest, Meson and Playwright, and with a test that the base has broken."""
import json
import sys
from pathlib import Path

import pytest
from conftest import finding, require, rules

# In each suite, `value` passes if the file of that name holds 1, and `timer` fails in the first run if UNLUCKY is set.
UNITTEST = """
    import os, unittest

    class Suite(unittest.TestCase):
        def test_value(self):
            with self.subTest(1), open("value") as file:
                self.assertEqual(file.read(), "1")

        def test_timer(self):
            self.assertFalse(os.environ.get("UNLUCKY") == os.environ["HOLDFAST_RUN"])

        @unittest.skip("later")
        def test_later(self):
            pass
"""
MESON = """
    project('my project')
    sh = find_program('sh')
    test('test_value', sh, args: ['-c', 'grep 1 value'], workdir: meson.current_source_dir(), suite: 'unit')
    test('test_timer', sh, args: ['-c', 'test "$UNLUCKY" != "$HOLDFAST_RUN"'])
    test('test_later', sh, args: ['-c', 'exit 77'])
"""
PLAYWRIGHT = """
    const { test, expect } = require('@playwright/test');
    test.describe('suite (a)', { tag: '@quick' }, () => {
      test('test_value', () => expect(require('fs').readFileSync('value', 'utf8')).toBe('1'));
      test('test_timer', () => expect(process.env.UNLUCKY).not.toBe(process.env.HOLDFAST_RUN));
      test.skip('test_later', () => {});
    });
"""


def write_suite(project, runner, more=""):
    project.write("value", "1")
    project.write(".gitignore", "b\nnode_modules\ntest-results\nown.json\n")
    if runner == "unittest":
        project.write("test_suite.py", UNITTEST)
        command = f"run: {sys.executable} -B -m unittest"
    elif runner == "meson":
        require("meson")
        project.write("meson.build", MESON)
        command = "setup: test -d b || meson setup b, run: [meson, test, -C, b]"
    else:
        require("where-is-playwright")
        folder = Path(project.exec("where-is-playwright").stdout.strip())
        project.env["PATH"] = f"{folder}/node/bin:{project.env['PATH']}"
        (project.root / "node_modules").symlink_to(folder / "node_modules")
        project.write("a.spec.js", PLAYWRIGHT)
        project.write("playwright.config.js", "module.exports = {reporter: [['json', {outputFile: 'own.json'}]]};")
        command = "run: [node_modules/.bin/playwright, test]"
    project.config(f"tests: {{kind: test, {command}{more}}}")
    project.commit()


def outcomes(check):
    return {test["id"][test["id"].rindex("test_"):]: (test["passed"] > 0, test["failed"] > 0)
            for test in check["tests"]}


@pytest.mark.parametrize("runner", ["unittest", "meson", "playwright"])
def test_each_test_is_judged_and_a_failure_is_retried_alone(project, runner):
    write_suite(project, runner)
    assert outcomes(project.check("check", "--base", "HEAD")) == {
        "test_value": (True, False), "test_timer": (True, False), "test_later": (False, False)}
    project.write("value", "2")
    check = project.check("check", "--base", "HEAD", code=1)
    assert "passes on the base" in finding(check, "failing-test")["message"]
    runs = {test["id"][test["id"].rindex("test_"):]: test["passed"] + test["failed"] for test in check["tests"]}
    assert runs["test_value"] > runs["test_timer"]
    if runner == "playwright":
        assert json.loads(project.read("own.json"))["stats"]["expected"] == 1

    project.write("value", "1")
    hunted = project.check("hunt", "--times", "3", *({
        "unittest": ["--", sys.executable, "-B", "-m", "unittest"], "meson": ["--", "meson", "test", "-Cb"],
        "playwright": ["--", "node_modules/.bin/playwright", "test"]}[runner]), env={"UNLUCKY": "2"}, code=1)
    assert outcomes(hunted)["test_timer"] == (True, True) and outcomes(hunted)["test_value"] == (True, False)


@pytest.mark.parametrize("text", ["import nowhere\n", "import unittest\nclass A(unittest.TestCase):\n"
                                  "    @classmethod\n    def setUpClass(cls): 1 / 0\n    def test_a(self): pass\n"])
def test_unittest_fails_for_what_fails_outside_a_test(project, text):
    write_suite(project, "unittest")
    project.write("test_more.py", text)
    assert project.check("check", "--base", "HEAD", code=1)["verdict"] == "broken"


def test_a_muted_test_is_excused_only_while_the_base_fails_alike(project):
    write_suite(project, "unittest")
    good = project.git("rev-parse", "HEAD")
    project.write("value", "2")
    project.commit()
    [entry] = finding(project.check("check", "--base", "HEAD", code=1), "already-failing")["entries"]
    assert entry.pop("list") == "quarantine" and entry["mute"]

    def paste(**changes):
        project.git("checkout", "holdfast.yml")
        project.write("holdfast.yml", project.read("holdfast.yml").replace(
            "kind:", f"quarantine: [{json.dumps({**entry, **changes})}], kind:"))

    paste()
    assert "quarantined" in rules(project.check("check", "--base", "HEAD"))
    project.run("check", "--base", good, code=1)
    for changes in ({"mute": False}, {"until": "2020-01-01"}):
        paste(**changes)
        project.run("check", "--base", "HEAD", code=1)
    paste()
    project.write("test_suite.py", project.read("test_suite.py").replace('open("value")', 'open("gone")'))
    project.run("check", "--base", "HEAD", code=1)


@pytest.mark.parametrize("run, code", [("0", 0), ("3", 1)])
def test_a_new_test_with_a_skipped_subtest_is_repeated(project, run, code):
    require("where-is-pytest")
    folder = project.exec("where-is-pytest").stdout.strip()
    project.commit()
    project.write("test_new.py", f"""
        import os, pytest
        def test_new(subtests):
            with subtests.test("elsewhere"):
                pytest.skip("not here")
            assert os.environ["HOLDFAST_RUN"] != "{run}"
    """)
    project.run("test", "--base", "HEAD", "--new-tests", "3", "--", f"{folder}/bin/pytest", code=code)


@pytest.mark.parametrize("command", [["--", "pnpm", "test"], ["--cmd", "pnpm test"]])
def test_words_reach_the_script_though_pnpm_test_takes_them_for_its_own(project, command):
    project.write("package.json", '{"scripts": {"test": "vitest run"}}')
    spy = project.write("../bin/pnpm", '#!/bin/sh\necho "$1 $2" > "$HOME/words"\n')
    project.run("test", *command, env={"PATH": f"{spy.parent}:{project.env['PATH']}"}, code=None)
    assert project.read("../home/words") == "run test\n"
