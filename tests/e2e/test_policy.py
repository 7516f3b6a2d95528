"""A change cannot loosen its own gate unnoticed."""
import pytest
from conftest import rules

GATE = """
checks:
  speed:
    kind: bench
    run: cat result
    tags: [quick]
    hold:
      t: { max: 1500 ms }
      "u*": { regress: 5% }
      rate: { min: 80 }
  tests: { kind: flake, runs: 2, run: cat tap, min_tests: 2 }
  other: { kind: flake, runs: 2, run: "true", tags: [quick], paths: [src, lib] }
"""


@pytest.fixture
def gate(project):
    project.write("holdfast.yml", GATE)
    project.write("result", "t: 1000 ms\nu1: 1000 ms\nu2: 1000 ms\nrate: 100\n")
    project.write("tap", "1..2\nok 1 - a\nok 2 - b\n")
    project.write("src/a", "")
    project.write("lib/a", "")
    project.commit()
    return project


def edit(project, name, old, new):
    assert old in project.read(name)
    project.write(name, project.read(name).replace(old, new))


def failing(project, *args):
    checks = project.report("check", "--base", "HEAD", *args, code=1)["checks"]
    [check] = [each for each in checks if each["verdict"] == "broken"]
    return check


def paste(project, check):
    entry = check["next"].split("`")[-2]
    if "top level" in check["next"]:
        project.write("holdfast.yml", f"{entry}\n{project.read('holdfast.yml')}")
    else:
        edit(project, "holdfast.yml", "    kind: bench\n", f"    kind: bench\n    {entry}\n")


@pytest.mark.parametrize("rule, loosened, file, value, worse", [
    ("1500 ms", "3 s", "result", "t: 1000", "t: 2000"),
    ("      t: { max: 1500 ms }\n", "", "result", "t: 1000", "t: 2000"),
    ("      t: { max: 1500 ms }\n", "", "result", "t: 1000 ms\n", ""),
    ("5%", "500%", "result", "u2: 1000", "u2: 2000"),
    ("regress: 5%", "regress: 5%, better: higher", "result", "u2: 1000", "u2: 2000"),
    ("regress: 5%", "max: 9 s", "result", "u2: 1000", "u2: 2000"),
    ('"u*"', "u1", "result", "u2: 1000", "u2: 2000"),
    ("    hold:", "    ignore: [u2]\n    hold:", "result", "u2: 1000", "u2: 2000"),
    ("min: 80", "min: 40", "result", "rate: 100", "rate: 50"),
    ("min_tests: 2", "min_tests: 1", "tap", "1..2\nok 1 - a\nok 2 - b", "1..1\nok 1 - a"),
])
def test_a_rule_is_judged_as_the_base_has_it_until_the_change_accepts(gate, rule, loosened, file, value, worse):
    edit(gate, "holdfast.yml", rule, loosened)
    gate.run("check", "--base", "HEAD")
    edit(gate, file, value, worse)
    check = failing(gate)
    assert "policy-loosened" in rules(check)
    paste(gate, check)
    gate.run("check", "--base", "HEAD")


@pytest.mark.parametrize("old, new, selection", [
    ("  other: {", "  renamed: {", []), ("  other: {", "  other: { required: false,", []),
    ("  other: {", "  other: { scheduled: true,", []), ("[src, lib]", "[src]", []),
    ("  tests: {", "  tests: { paths: [src],", []), ("tags: [quick], ", "", ["--tag", "quick"]),
])
def test_a_check_leaves_the_gate_only_by_an_entry_that_the_change_adds(gate, old, new, selection):
    edit(gate, "holdfast.yml", old, new)
    check = failing(gate, *selection)
    assert "policy-loosened" in rules(check) and check["required"]
    paste(gate, check)
    gate.run("check", "--base", "HEAD", *selection)

    accepted = gate.read("holdfast.yml")
    edit(gate, "holdfast.yml", new, old) if new else gate.write("holdfast.yml", accepted.split("\n")[0] + GATE)
    gate.commit()
    gate.write("holdfast.yml", accepted)
    failing(gate, *selection)


def test_wider_paths_and_tighter_rules_need_no_entry(gate):
    edit(gate, "holdfast.yml", "[src, lib]", "['**']")
    edit(gate, "holdfast.yml", "1500 ms", "1.2 s")
    gate.run("check", "--base", "HEAD")


def test_an_entry_for_one_number_lifts_no_other(gate):
    edit(gate, "holdfast.yml", "5% }", "500% }")
    edit(gate, "holdfast.yml", "    hold:", "    accept: [{ number: u1, reason: does more }]\n    hold:")
    edit(gate, "result", "u1: 1000", "u1: 2000")
    gate.run("check", "--base", "HEAD")
    edit(gate, "result", "u2: 1000", "u2: 2000")
    assert failing(gate)["name"] == "speed"


def test_the_entry_for_a_plain_regression_can_be_pasted(gate):
    edit(gate, "result", "u1: 1000", "u1: 2000")
    paste(gate, failing(gate))
    gate.run("check", "--base", "HEAD")
    edit(gate, "result", "u1: 2000", "u1: 3000")
    failing(gate)


def test_shards_cannot_hide_a_loosened_rule(gate):
    edit(gate, "holdfast.yml", "  other: {", "  other: { required: false,")
    for index in (1, 2):
        gate.run("check", "--base", "HEAD", "--shard", f"{index}/2", "--out", f"../{index}", code=None)
    gate.run("merge", "../1", "../2", code=1)


def test_the_summary_leads_with_what_the_change_does_to_the_gate(gate):
    gate.run("check", "--base", "HEAD", "--markdown", "../summary.md")
    assert "The gate passes" in gate.read("../summary.md")
    edit(gate, "holdfast.yml", "1500 ms", "3 s")
    gate.run("check", "--base", "HEAD", "--markdown", "../summary.md")
    lead = gate.read("../summary.md").split("| Verdict")[0]
    assert "passes" not in lead and "✅" not in lead and "changed from 1500 ms to 3 s" in lead


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_is_told_to_overlook_still_runs_the_check(gate, flag):
    gate.git("update-index", flag, "src/a")
    assert gate.check("check", "other", "--base", "HEAD")["verdict"] == "skipped"
    gate.write("src/a", "edited")
    report = gate.report("check", "other", "--base", "HEAD")
    assert report["checks"][0]["verdict"] == "held" and report["git"]["dirty"]
    assert gate.git("status", "--porcelain") == ""
