"""Comparing with the base, `compare`, and numbers quoted in docs. No subject here reads a clock."""
import json

import pytest
from conftest import finding, rules

GATE = """
    speed:
      kind: bench
      setup: cp source built && echo "$PWD" >> "$HOME/setups"
      run: [sh, bench.sh]
      hold:
        "*": { regress: 5% }
    """


@pytest.fixture
def based(project):
    project.config(GATE)
    project.write(".gitignore", "built\n")
    project.write("source", "100")
    project.write("bench.sh", "echo parse: $(cat built).$((HOLDFAST_RUN % 10)) ms\n")
    project.commit()
    return project


def test_a_slower_head_is_broken_and_the_base_is_built_once_elsewhere(based):
    based.write("source", "104")
    assert based.check("check")["result"] == "HELD"
    based.write("source", "120")
    before = (based.git("status", "--porcelain"), based.git("for-each-ref"), based.git("worktree", "list"))
    check = based.check("check", code=1)
    assert (finding(check, "regression")["subject"], finding(check, "regression")["line"]) == ("parse", 8)
    assert check["numbers"][0]["comparison"]["low"] == pytest.approx(0.2, abs=0.01)
    assert (based.git("status", "--porcelain"), based.git("for-each-ref"), based.git("worktree", "list")) == before
    assert len([line for line in based.read("../home/setups").splitlines() if line != str(based.root)]) == 1


def test_an_accepted_slowdown_lapses_once_it_is_in_the_base(based):
    based.config(GATE + "  accept: [{ number: parse, up_to: 25%, reason: checks bounds }]")
    based.write("source", "120")
    assert "slowdown-accepted" in rules(based.check("check"))
    based.commit()
    based.write("source", "144")
    assert {"regression", "accept-unused"} <= set(rules(based.check("check", code=1)))


def test_overlay_gives_the_base_a_new_benchmark(based):
    based.config(GATE.replace("bench.sh", "new/bench.sh"))
    based.write("new/bench.sh", based.read("bench.sh"))
    assert "overlay" in based.check("check", code=3)["next"]
    based.config(GATE.replace("bench.sh", "new/bench.sh") + "  overlay: [new/]")
    based.run("check")
    based.write("source", "120")
    based.run("check", code=1)


def test_a_base_that_is_missing_or_does_not_build_is_untrusted(project):
    project.config(GATE)
    project.write("bench.sh", "echo t: 1 B")
    project.write("source", "")
    assert "no base" in finding(project.check("check", code=3), "base-unusable")["message"]
    (project.root / "source").unlink()
    project.commit()
    project.write("source", "")
    assert "setup failed" in finding(project.check("check", code=3), "base-unusable")["message"]


def test_a_stray_file_does_not_hide_the_last_commits_slowdown(based):
    based.write("source", "200")
    based.commit()
    based.exec("sh", "-c", "holdfast check --json > report.json", code=1)
    assert json.loads(based.read("report.json"))["git"]["dirty"] is False
    based.run("check", code=1)


def test_a_number_that_holds_a_secret_is_judged_whole(project):
    project.config('a: { kind: bench, secrets: [PIN], run: "echo p50: 1500 ms", hold: { p50: { max: 1 s } } }')
    for pin in ("77", "15"):
        assert rules(project.check("check", env={"PIN": pin}, code=1)) == ["limit-exceeded"]


def test_a_match_in_both_streams_is_named(project):
    hold = "hold: { s: { match: 'took (.*)', max: 60 ms } }"
    project.config(f"a: {{ kind: bench, run: 'echo took 1 ms >&2; echo took 500 ms', {hold} }}")
    assert rules(project.check("check")) == ["label-repeated"]
    project.config(f"a: {{ kind: bench, run: 'echo took 1 ms >&2', {hold} }}")
    assert rules(project.check("check")) == []


def test_pairs_share_a_run_number_and_a_seed_replays_their_order_and_padding(project):
    def order(seed):
        script = "echo %s $HOLDFAST_RUN $HOLDFAST_SEED ${#HOLDFAST_PADDING} >> log; echo t: 10$HOLDFAST_RUN.0 ms"
        project.write("log", "")
        project.run("compare", "--seed", seed, "--number", "t", "-w", 0, script % "A", script % "B")
        return [line.split() for line in project.read("log").splitlines()]

    runs = order(1)
    assert all(first[1:3] == second[1:3] and first[0] != second[0] for first, second in zip(runs[::2], runs[1::2]))
    assert {first[0] for first in runs[::2]} == {"A", "B"}
    assert len({run[3] for run in runs}) > 10
    assert order(1) == runs != order(2)


def test_compare_refuses_what_it_cannot_judge(project):
    assert "of B failed: exit 1" in project.check("compare", "true", "false", code=3)["summary"]
    for wrong in ([], ["true"], ["a", "b", "c"], ["a", "b", "--base", "x"], ["a", "b", "--regress", "x"]):
        project.run("compare", *wrong, code=2)


README = (
    "\ufeff# Parser\r\n\r\nIt takes **37 ms** <!-- holdfast: parser/p50 --> in 2 threads.\r\n\r\n"
    "| size | `1,200 kB` <!-- holdfast: parser/size --> |\r\n"
    "Always under 0.5 s <!-- holdfast: parser/p50 max -->, `9 ms <!-- holdfast: example/x -->`"
)


@pytest.fixture
def quoting(project):
    project.config("parser: { kind: bench, run: [sh, bench.sh] }")
    project.write("README.md", README.encode())
    return project


def test_a_stale_quote_is_broken_on_its_own_line_and_update_rewrites_only_its_digits(quoting):
    quoting.write("bench.sh", "echo p50: 40.$HOLDFAST_RUN ms; echo size: 1.2 MB; echo unquoted: $HOLDFAST_RUN")
    quoting.run("check")
    quoting.write("bench.sh", "echo p50: 0.1204 s; echo size: 2.5 MB")
    stale = quoting.check("check", code=1)["findings"]
    assert [(each["rule"], each["file"], each["line"]) for each in stale] == [
        ("stale-quote", "README.md", 3),
        ("stale-quote", "README.md", 5),
    ]
    assert "is 120.4 ms, but README.md says 37 ms" in stale[0]["message"]
    quoting.run("update")
    assert (quoting.root / "README.md").read_bytes() == README.replace("37", "120").replace("1,200", "2,500").encode()
    quoting.run("check")


def test_update_refuses_a_number_that_does_not_repeat(quoting):
    quoting.write("bench.sh", "echo p50: ${HOLDFAST_RUN}0 ms; echo size: 1.2 MB")
    assert "was not rewritten" in quoting.run("update", code=1).stdout
    assert (quoting.root / "README.md").read_bytes() == README.encode()


def test_a_marker_must_name_a_check_and_a_number(quoting):
    quoting.write("bench.sh", "echo p50: 37 ms")
    assert (finding(quoting.check("check", code=3), "no-such-number")["line"]) == 5
    quoting.run("update", code=3)
    quoting.write("README.md", "3 ms <!-- holdfast: praser/p50 -->")
    assert "README.md:1:1: error: holdfast.yml has no check named 'praser'" in quoting.run("check", code=2).stderr


@pytest.mark.parametrize("marker", ["<!--\u00a0holdfast:\u00a0parser/p50\u00a0-->", "<!--- holdfast: parser/p50 --->"])
def test_a_marker_as_people_type_it_is_still_a_promise(quoting, marker):
    quoting.write("bench.sh", "echo p50: 52 ms")
    for quoted, code in ((52, 0), (37, 1)):
        quoting.write("README.md", f"{quoted} ms {marker}")
        quoting.run("check", code=code)


def test_docs_must_find_some_file(quoting):
    quoting.write("holdfast.yml", quoting.read("holdfast.yml") + "\ndocs: [doc/*.md]\n")
    assert "no file matches" in quoting.run("validate", code=2).stderr
    quoting.write("doc/a.md", "")
    quoting.run("validate")


def test_changing_a_quote_is_a_change_of_policy(quoting):
    quoting.write("bench.sh", "echo p50: 37 ms; echo size: 1.2 MB")
    quoting.commit()
    quoting.write("bench.sh", "echo p50: 38 ms")
    quoting.write("README.md", "It takes 38 ms <!-- holdfast: parser/p50 -->")
    messages = [each["message"] for each in quoting.check("check")["findings"]]
    assert messages == [
        "p50 as quoted in README.md changed from 37 ms, 0.5 s max to 38 ms",
        "size as quoted in README.md was removed: it was 1,200 kB",
    ]


@pytest.mark.parametrize("claim, bound, measured, mended", [
    ("1 s", "max", "1001 ms", "2 s"), ("30 ms", "max", "37.4 ms", "38 ms"), ("0.2 s", "max", "300 ms", "0.3 s"),
    ("1 million", "min", "999999", "0.9 million"), ("2 million", "min", "5000", "0.005 million"),
])
def test_a_quoted_bound_is_exact_and_update_leaves_it_true(quoting, claim, bound, measured, mended):
    quoting.write("bench.sh", f"echo n: {measured}")
    quoting.write("README.md", f"{claim} <!-- holdfast: parser/n {bound} -->")
    quoting.run("check", code=1)
    quoting.run("update")
    assert quoting.read("README.md") == f"{mended} <!-- holdfast: parser/n {bound} -->"
    quoting.run("check")
