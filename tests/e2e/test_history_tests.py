"""What the history says about single tests, on the terminal and on its page."""
import contextlib
import json
import shutil

import pytest
from browser import Browser
from conftest import validate
from histories import shown


def junit(**tests):
    """Each test is its seconds and its failure."""
    cases = (f'<testcase name="{name}" time="{seconds}">{failure and f"<failure message={failure!r}/>"}</testcase>'
             for name, (seconds, failure) in tests.items())
    return f"<testsuite>{''.join(cases)}</testsuite>"


@pytest.fixture
def commits(project):
    """`parse` slows, `net` fails in two ways and recovers, and `disk` breaks at the seventh commit, under gcc."""
    project.config("""tests: {kind: test, retries: 0, run: 'cp $CC.xml $HOLDFAST_REPORT; ! grep -q failure $CC.xml',
                      quarantine: [{test: disk, until: 2999-01-01, reason: <full>, owner: storage, mute: true}]}""")
    made = []
    for at in range(8):
        for label in ("gcc", "clang"):
            project.write(f"{label}.xml", junit(
                parse=(0.1 if at < 4 else 0.3, ""), quick=(0.02 + at / 1000, ""),
                net=(0.05, {2: "refused", 3: "timed out"}.get(at, "")),
                disk=(0.01, "no space" if at >= 6 and label == "gcc" else "")))
        made.append(project.commit())
        for label in ("gcc", "clang"):
            done = project.run("check", "--base", "HEAD", "--label", label, "--json", env={"CC": label}, code=None)
            project.run("history", "add", project.write("../report.json", done.stdout))
    return made


def test_it_shows_since_when_a_test_has_always_failed(project, commits):
    assert shown(project)["failing"] == [{"check": "tests [gcc]", "id": "disk", "since": commits[6]}]
    [row] = [line for line in project.run("history", "show").stdout.splitlines() if " disk " in line]
    assert commits[6][:10] in row and row.endswith("muted until 2999-01-01")
    stored = project.git("ls-tree", "-r", "--name-only", "refs/holdfast/history", "runs").split()
    validate(json.loads(project.git("show", f"refs/holdfast/history:{stored[0]}")), "history.schema.json")


def test_a_page_of_one_test_finds_it_among_thousands(project):
    project.write("all.xml", junit(**{f"t{number:04}": (0, "") for number in range(2100)}))
    project.config("tests: {kind: test, run: 'cp all.xml $HOLDFAST_REPORT'}")
    project.commit()
    project.run("check", "--base", "HEAD", "--out", "../out")
    project.run("history", "add", "../out/report.json")
    project.run("history", "show", "tests", "t209?", "--html", "../page.html")
    page = project.read("../page.html")
    assert "t2099" in page and "t0001" not in page


def test_the_page_has_a_timeline_for_each_test_and_a_switch_between_labels(project, commits):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    project.run("history", "show", "--html", "../page.html")
    with contextlib.closing(Browser(shutil.which("chromium"), project.sandbox / "profile")) as browser:
        browser.open(project.sandbox / "page.html", width=375)

        def rows(section):
            return browser.evaluate(f"[...document.querySelectorAll('.tests')[{section}].children]"
                                    ".filter(row => !row.hidden).map(row => row.textContent)")

        disk, net, _ = rows(0)
        assert f"always fails since {commits[6][:10]}" in disk and "storage" in disk and "<full>" in disk
        assert f"first failed at {commits[2][:10]}" in net and "refused" in net and "timed out" in net
        assert browser.evaluate("[...document.querySelector('.strip').children].map(cell => cell.title)") == [
            f"passed in 6 runs up to {commits[5][:10]}", f"failed at {commits[6][:10]}", f"failed at {commits[7][:10]}"]
        assert {row.partition("tests [")[0] for row in rows(3)} >= {"parse", "quick"} and len(rows(3)) == 5
        assert [row[:5] for row in rows(1)] == ["parse"] * 2 and "200% slower" in rows(1)[0]
        assert browser.evaluate("document.documentElement.scrollWidth") <= 375
        browser.evaluate("check.value = 'tests [clang]'; check.dispatchEvent(new Event('change'))")
        assert [row.partition("tests [")[0] for row in rows(2)] == ["parse", "net", "quick", "disk"]
        assert len(rows(0)) == 1 and not browser.seen("Runtime.exceptionThrown")
