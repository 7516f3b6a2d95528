"""The HTML report in headless Chromium."""
import json
import shutil

import pytest

from browser import Browser
from conftest import Project

SCRIPT = "<script>document.title='ran'</script><img src=x.png>"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    executable = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not executable:
        pytest.skip("Chromium is not on PATH")
    running = Browser(executable, tmp_path_factory.mktemp("profile"))
    yield running
    running.close()


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """The report of a red gate with a limit, a comparison, a flake and a changed record."""
    project = Project(tmp_path_factory.mktemp("html"))
    project.write("bench", '#!/bin/sh\necho "p50: $(($(cat cost) + HOLDFAST_RUN % 3)) ms"\n')
    project.write("cost", "1000\n")
    project.write("totals.txt", "apples 3\nat 2027-03-01T09:30:00Z\n")
    project.write("suite", f"""
        #!/bin/sh
        echo 1..2
        echo ok 1 - steady
        [ $HOLDFAST_RUN = 3 ] && printf 'not '
        echo "ok 2 - {SCRIPT}"
    """)
    project.config("""
        limit: { kind: bench, run: [./bench], hold: { p50: { max: 2 s } } }
        regress: { kind: bench, run: [./bench], hold: { p50: { regress: 5% } } }
        unit: { kind: flake, run: [./suite], runs: 6 }
        totals: { kind: record, run: [cat, totals.txt] }
    """)
    project.run("update", "totals")
    base = project.commit()
    project.write("cost", "1200\n")
    project.write("totals.txt", f"apples {SCRIPT}{'x' * 300}\nat 2028-03-01T09:30:00Z\n")
    project.commit()
    project.run("check", "--base", base, "--html", "report.html", code=1)
    return project.root / "report.html"


def texts(browser, selector):
    return browser.evaluate(f"[...document.querySelectorAll('{selector}')].map(each => each.textContent)")


def boxes(browser, selector):
    return browser.evaluate(
        f"[...document.querySelectorAll('{selector}')].map(each => each.getBoundingClientRect().toJSON())")


def check(browser, name):
    """The selector of one check's section."""
    return f"#check-{texts(browser, 'h2').index(name) + 1}"


def test_it_loads_with_no_error_and_no_request(browser, page):
    browser.open(page)
    assert browser.complaints() == []
    assert browser.requests() == [page.as_uri()]


def test_a_page_that_does_fetch_is_noticed(browser, page):
    spoiled = page.with_name("spoiled.html")
    spoiled.write_text(page.read_text().replace("<main>", f"<main>{SCRIPT}"))
    browser.open(spoiled)
    assert browser.complaints() != []
    assert browser.evaluate("document.title") == "holdfast: broken", "the content policy stops the script"


def test_markup_in_a_tests_name_shows_as_text(browser, page):
    browser.open(page)
    assert SCRIPT in texts(browser, ".tests code")
    assert texts(browser, "script, img") == []


def test_a_flame_graph_zooms_searches_and_keeps_names_as_text(browser, project):
    project.config("speed: { kind: bench, run: [echo, 'p50: 1 ms'] }")
    report = project.report("check")
    hostile = f"</script>\"'{SCRIPT}"
    frames = [("all", 0, 100), ("operator<", 1, 75), (hostile, 2, 25), ("sort", 1, 25)]
    report["checks"][0]["profiles"] = [{
        "number": hostile, "tool": "perf", "unit": "ns", "baseFile": hostile, "headFile": hostile,
        "functions": [{"name": hostile, "file": hostile, "line": 1, "base": 5, "head": 25, "changed": True}],
        "frames": [{"name": name, "depth": depth, "base": 25, "head": head} for name, depth, head in frames]}]
    project.write("report.json", json.dumps(report))
    project.run("merge", "report.json", "--html", "report.html")
    browser.open(project.root / "report.html")

    def widths():
        whole = boxes(browser, ".flame")[0]["width"]
        return [round(100 * box["width"] / whole) for box in boxes(browser, ".frame")]

    assert texts(browser, ".frame > button") == [name for name, _, _ in frames]
    assert texts(browser, ".grew") == ["all", "operator<"] and widths() == [100, 75, 25, 25]
    browser.evaluate("document.querySelectorAll('.frame > button')[1].click()")
    assert widths() == [100, 100, 33, 0]
    browser.evaluate("document.querySelector('.frame > button').click()")
    assert widths() == [100, 75, 25, 25]
    browser.evaluate("{ const box = document.querySelector('.flame input'); box.value = 'OPERATOR<';"
                     "box.dispatchEvent(new Event('input')) }")
    assert texts(browser, ".frame > button:not(.unmatched)") == ["operator<"]
    assert texts(browser, "output") == ["1 frame matches"]
    assert len(texts(browser, "script, img")) == 1 and browser.complaints() == []


def test_verdicts_come_first_and_in_words(browser, page):
    browser.open(page)
    assert texts(browser, "h1") == ["✕broken"]
    assert texts(browser, "nav .badge") == ["✕broken"] * 3 + ["✓held"]
    assert boxes(browser, "nav")[0]["bottom"] < 800


def test_samples_are_drawn_on_the_right_side_of_their_limit(browser, page):
    browser.open(page)
    section = check(browser, "limit")
    [limit] = boxes(browser, f"{section} line.limit")
    samples = boxes(browser, f"{section} .head circle")
    assert len(samples) == 7 and all(sample["top"] > limit["bottom"] for sample in samples)


def test_a_slowdown_is_drawn_beyond_its_threshold(browser, page):
    browser.open(page)
    section = check(browser, "regress")
    base, head = boxes(browser, f"{section} .base circle"), boxes(browser, f"{section} .head circle")
    assert len(base) == len(head) > 0 and head[0]["bottom"] < base[0]["top"]
    [threshold], [interval] = boxes(browser, f"{section} .change line.limit"), boxes(browser, f"{section} .interval")
    assert interval["left"] > threshold["right"]


def test_the_grid_marks_the_run_that_failed_by_its_shape(browser, page):
    browser.open(page)
    row = ".tests li:first-child"
    [runs], [failed], [passed] = (boxes(browser, f"{row} {part}") for part in (".runs", ".f", ".p"))
    assert (failed["left"] - runs["left"]) // (runs["width"] / 6) == 2
    assert failed["height"] > 2 * passed["height"]


def test_a_record_shows_its_diff_and_what_was_ignored(browser, page):
    browser.open(page)
    assert texts(browser, "del") == ["-apples 3\n"]
    assert texts(browser, "ins")[0].startswith(f"+apples {SCRIPT}")
    assert "iso-timestamps" in texts(browser, check(browser, "totals"))[0]


def luminance(colour):
    channels = [int(part) / 255 for part in colour.removeprefix("rgb(").removesuffix(")").split(",")]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_text_has_the_contrast_of_wcag_aa(browser, page, theme):
    browser.open(page, theme=theme)
    paper = luminance(browser.evaluate("getComputedStyle(document.querySelector('.card')).backgroundColor"))
    assert (paper < 0.1) == (theme == "dark")
    inks = browser.evaluate("[...document.querySelectorAll('main :not(i)')].map(each => getComputedStyle(each).color)")
    assert len(set(inks)) > 1
    for ink in set(inks):
        darker, lighter = sorted([paper, luminance(ink)])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, ink


def test_nothing_overflows_a_phone(browser, page):
    browser.open(page, width=360)
    assert browser.evaluate("document.documentElement.scrollWidth") == 360


def test_ten_thousand_tests_make_a_small_page_that_names_them_all(browser, project):
    project.write("suite", """
        #!/bin/sh
        echo 1..10000
        seq 10000 | awk -v run=$HOLDFAST_RUN '{ print ($1 % 40 == run ? "not " : "") "ok " $1 " - case " $1 "." }'
    """)
    project.run("hunt", "--times", "2", "--html", "report.html", "--", "./suite", code=1)
    browser.open(project.root / "report.html")
    assert browser.evaluate("document.querySelectorAll('*').length") < 8000
    assert browser.evaluate(r"new Set(document.body.textContent.match(/case \d+\./g)).size") == 10000
    assert browser.complaints() == []


@pytest.fixture(scope="module")
def history_page(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("history"))
    project.commit()
    project.git("remote", "add", "origin", "https://user:secret@example.org/team/project.git")
    entries = [{"commit": {"id": f"{day:x}" * 40}, "date": 1_700_000_000_000 + day * 86_400_000, "benches": [
        {"name": "steady", "value": 5, "unit": "ms"}, {"name": SCRIPT, "value": 10 if day < 8 else 13, "unit": "ms"}]}
        for day in range(16)]
    project.run("history", "import", project.write("data.js", json.dumps({"entries": {"speed": entries}})))
    project.run("history", "show", "--html", "history.html")
    return project.root / "history.html"


def test_the_history_page_sorts_filters_and_links_with_nothing_fetched(browser, history_page):
    browser.open(history_page)
    names = "[...document.querySelectorAll('figure:not([hidden]) figcaption code')].map(code => code.textContent)"
    assert browser.evaluate(names) == [SCRIPT, "steady"]
    links = browser.evaluate("[...document.querySelectorAll('figure li a')].map(link => link.href)")
    assert links == [f"https://example.org/team/project/commit/{digit * 40}" for digit in "78"]
    assert browser.evaluate("""
        const chart = document.querySelector('.chart svg');
        chart.dispatchEvent(new PointerEvent('pointermove', {bubbles: true, clientX: 9999}));
        document.querySelector('.reading').textContent""") == "ffffffffff · 2023-11-29 · 13 ms"
    browser.evaluate("filter.value = 'STEA'; filter.dispatchEvent(new Event('input'))")
    assert browser.evaluate(names) == ["steady"]
    assert browser.requests() == [history_page.as_uri()] and browser.complaints() == []
    assert browser.evaluate("document.title") == "holdfast history" and "secret" not in history_page.read_text()


def test_the_history_page_fits_a_phone_in_both_themes(browser, history_page):
    backgrounds = set()
    for theme in ("light", "dark"):
        browser.open(history_page, width=360, theme=theme)
        assert browser.evaluate("document.documentElement.scrollWidth") == 360
        backgrounds.add(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
