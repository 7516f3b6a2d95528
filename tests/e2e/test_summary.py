"""What a reviewer reads of a suite's comparison, rendered from hand-made reports."""
import json
import re

import pytest

FORMATS = ["terminal", "markdown", "html"]


def number(name, change=0.001, verdict="held", base=100, head=None, unit="ns", reach=0.02, threshold=0.05, **more):
    head = base * (1 + change) if head is None else head
    comparison = {"baseMedian": base, "change": change, "low": change - reach, "high": change + reach,
                  "threshold": threshold, "baseSamples": [base, base], "pairs": 24, **more}
    return {"name": name, "unit": unit, "median": head, "min": head, "max": head, "spread": 0, "stability": "stable",
            "samples": [head, head], "verdict": verdict, "promise": f"regress {threshold:.0%}",
            "pairing": "together", "comparison": comparison}


def said(rule, level, subject, words):
    return {"rule": rule, "level": level, "subject": subject, "message": f"{subject} {words}",
            "file": "holdfast.yml", "line": 9, "about": "", "detail": "", "next": ""}


def steady(count):
    return [number(f"BM_steady/{i}", change=(i % 5 - 2) / 500) for i in range(count)]


def suite(numbers, findings=(), **more):
    """A check with the findings and the verdict that its numbers imply."""
    told = {"broken": ("regression", "error"), "inconclusive": ("comparison-undecided", "warning")}
    named = {each["subject"] for each in findings}
    findings = [*findings, *(said(*told[each["verdict"]], each["name"], "has its own finding") for each in numbers
                             if each["verdict"] in told and each["name"] not in named)]
    verdict = max((each["verdict"] for each in numbers), key=["held", "inconclusive", "broken"].index)
    return {"name": "speed", "kind": "bench", "verdict": verdict, "result": verdict.upper(), "summary": "", "runs": 48,
            "required": True, "findings": findings, "numbers": numbers, "tests": [], "command": ["build/bench"],
            "next": "" if verdict == "held" else "look closer", "description": "", "strict": False, "seed": None,
            "durationMs": 0, "file": "holdfast.yml", "line": 3, "controls": [], "facts": [], "tables": [], **more}


def report_of(*checks):
    return {"schema": 1, "version": "0.1.0", "command": "check", "verdict": "held", "complete": True, "git": None,
            "base": None, "shard": None, "configSha256": "",
            "machine": {"platform": "linux", "arch": "x86_64", "cores": 2, "holdfast": "0.1.0"},
            "checks": list(checks)}


def mixed():
    return suite([*steady(126), number("BM_slow/a", 0.12, "broken", base=1234567), number("BM_slow/b", 0.3, "broken"),
                  *(number(f"BM_fast/{i}", -0.1 - i / 10) for i in range(3))])


def render(project, *checks, flags=()):
    project.write("saved.json", json.dumps(report_of(*checks)))
    done = project.run("merge", "saved.json", "--markdown", "out.md", "--html", "out.html", *flags, code=None)
    assert done.returncode != 2, done.stderr
    return {"terminal": done.stdout, "markdown": project.read("out.md"),
            "html": project.read("out.html").partition("<body>")[2]}


def row(text, name):
    return next(line for line in text.splitlines() if name in line)


def unfolded(text):
    return re.sub(r"<details><summary>.*?</details>", "", text, flags=re.S)


@pytest.mark.parametrize("form", FORMATS)
def test_what_changed_is_shown_and_the_rest_is_folded(project, form):
    text = render(project, mixed())[form]
    shown = unfolded(text)
    order = ["2 slower, 3 faster, 126 unchanged", "BM_slow/b", "BM_slow/a", "BM_fast/2", "BM_fast/0",
             "geometric mean of 131", "2 numbers are worse", "look closer"]
    assert sorted(order, key=shown.index) == order
    assert "steady" not in shown and "its own finding" not in shown
    assert len(set(re.findall(r"BM_steady/\d+", text))) == (0 if form == "terminal" else 126)
    assert re.search(r"1\.235 ms.*1\.383 ms.*12% slower.*10% to 14% slower", row(text, "BM_slow/a"))


def test_the_terminal_fits_a_screen_and_verbose_lists_everything(project):
    lines = render(project, mixed())["terminal"].splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 100 and lines[-1] == "Next: look closer"
    text = render(project, mixed(), flags=["--verbose"])["terminal"]
    assert text.count("BM_steady/") == 126 and "24 together" in text and "its own finding" in text


@pytest.mark.parametrize("numbers, findings, headline", [
    ([number("a", 0.04, reach=0.005), number("b", -0.04), number("c", -0.3, reach=0.4)], [], "3 unchanged"),
    ([number("a", 0.06, "inconclusive"), number("b")], [], "1 unchanged, 1 undecided"),
    ([number("a", 0.2, "broken", unit="MiB"), number("b", -0.2)], [], "1 worse, 1 better"),
    ([number("a", 0.3, threshold=0.5), number("b", threshold=0.5)], [], "1 slower but allowed, 1 unchanged"),
    ([number("a", 0.03), number("b")], [said("slowdown-accepted", "warning", "a", "may be worse")],
     "1 slower but allowed, 1 unchanged"),
    ([number("a", 0, "broken"), number("b")], [said("limit-exceeded", "error", "a", "is above its max")],
     "1 beyond a limit, 1 unchanged"),
])
def test_the_headline_says_no_more_than_was_shown(project, numbers, findings, headline):
    assert headline in render(project, suite(numbers, findings))["markdown"].splitlines()


@pytest.mark.parametrize("form", FORMATS)
def test_a_row_never_contradicts_itself(project, form):
    text = render(project, suite([
        number("n_rate", 0.2, "broken", head=80, unit="MB/s", higherIsBetter=True),
        number("n_old_rate", -0.25, head=125, unit="MB/s", pairs=0),
        number("n_apart", 0.12, "broken", head=97),
        number("n_zero", 1, "broken", base=0, head=3, unit="B"),
        number("n_noise", 0.03, "inconclusive", reach=0.1)]))[form]
    assert re.search("100 MB/s.*80 MB/s.*20% slower", row(text, "n_rate"))
    assert re.search("100 MB/s.*125 MB/s.*25% faster", row(text, "n_old_rate"))
    assert re.search("100 ns.*≈ 112 ns.*12% slower", row(text, "n_apart")) and "97 ns" not in row(text, "n_apart")
    assert "100%" not in row(text, "n_zero")
    noise = row(text, "n_noise")
    assert "~" in noise and not re.search(r"\b3% slower|\*\*|<b>", noise)


def test_the_geometric_mean_counts_a_rate_as_the_time_it_stands_for(project):
    halved = number("a", 0.5, "broken", head=50, unit="MB/s", higherIsBetter=True)
    assert "300% slower" in row(render(project, suite([halved, number("b", 7, "broken")]))["terminal"], "geometric")
    assert "~" in row(render(project, suite([halved, number("b", -0.5)]))["terminal"], "geometric")


@pytest.mark.parametrize("form", FORMATS)
def test_look_alikes_are_one_line_and_come_after_the_result(project, form):
    doubtful = [number(f"BM_open/{i}", 0.01, "inconclusive", reach=0.05 + i / 1000) for i in range(100)]
    new = [said("number-added", "note", f"BM_new/{i}", "is new, so it was not compared") for i in range(50)]
    shown = unfolded(render(project, suite([*steady(31), *doubtful], new))[form]).replace("\\", "")
    assert shown.count("BM_open/") == 5 and shown.count("BM_new/") == 1
    assert shown.index("BM_open/99") < shown.index("100 numbers are undecided") < shown.index("49 more like it")
    assert "The gate passes" not in shown
    assert form == "terminal" or "Left open: 100 of 131 numbers in speed." in shown


@pytest.mark.parametrize("more, green", [
    ({}, True),
    ({"verdict": "skipped"}, False),
    ({"verdict": "inconclusive", "required": False}, False),
    ({"verdict": "untrusted", "required": False}, False),
])
def test_only_a_gate_that_decided_something_looks_green(project, more, green):
    texts = render(project, suite(steady(2), **more))
    assert texts["markdown"].startswith("## ✅") == ('<h1><span class="badge held"' in texts["html"]) == green
    assert ("The gate passes" in texts["markdown"]) == ("The gate passes" in texts["html"]) == green


def test_names_and_units_stay_text(project):
    texts = render(project, suite([*steady(9), number("<img src=x>|`a`", 0.2, "broken", unit="<i>|")]))
    assert "<img" not in texts["html"] and "<i>|" not in texts["html"]
    assert len(re.findall(r"(?<!\\)\|", row(texts["markdown"], "img"))) == 8


@pytest.mark.parametrize("form", FORMATS)
def test_regressions_fold_into_one_line_that_keeps_each_remark(project, form):
    confirmed = {**said("regression", "error", "BM_a", "is worse"), "detail": "confirmed"}
    check = suite([*steady(5), number("BM_a", 0.1, "broken"), number("BM_b", 3, "broken")], [confirmed])
    text = unfolded(render(project, check)[form])
    assert "2 numbers are worse" in text and "BM_a: confirmed" in text
