"""`check` as a whole: verdicts and exit codes, selection, setup, paths, policy and shards."""
import json
import shutil

import pytest
from conftest import ROOT, finding, rules

HELD = "{ kind: flake, run: 'true', runs: 2 }"
BROKEN = "{ kind: flake, run: 'false', runs: 2 }"
UNTRUSTED = "{ kind: bench, run: echo nothing }"


def verdicts(report):
    return {check["name"]: check["verdict"] for check in report["checks"]}


@pytest.mark.parametrize(
    "definition, code, result, rule",
    [
        ("kind: bench, run: echo t 5 ms", 0, "STABLE", None),
        ("kind: bench, run: 'echo t $HOLDFAST_RUN ms'", 1, "UNSTABLE", "unstable-number"),
        ("kind: bench, run: 'seq $HOLDFAST_RUN'", 1, "SHAPE-CHANGED", "shape-changed"),
        ("kind: bench, run: echo t 5 ms; exit 1", 3, "UNTRUSTED", "benchmark-failed"),
        ("kind: bench, run: sleep 1000, timeout: 50 ms", 3, "UNTRUSTED", "benchmark-failed"),
        ("kind: flake, run: 'true'", 0, "STABLE-PASS", None),
        ("kind: flake, run: 'exit $((HOLDFAST_RUN % 2))'", 1, "FLAKY", None),
        ("kind: flake, run: 'false'", 1, "STABLE-FAIL", None),
        ("kind: flake, run: sleep 1000, timeout: 50 ms, runs: 2", 1, "STABLE-FAIL", None),
        ("kind: flake, run: 'true', setup: echo no compiler; exit 1", 3, "UNTRUSTED", "setup-failed"),
        ("kind: flake, run: 'true', setup: sleep 1000, setup_timeout: 50 ms", 3, "UNTRUSTED", "setup-failed"),
        ("kind: record, run: echo 1", 3, "UNTRUSTED", "record-missing"),
    ],
)
def test_each_subject_gets_its_verdict(project, definition, code, result, rule):
    project.config(f"c: {{ {definition} }}")
    check = project.check("check", code=code)
    assert check["result"] == result
    assert bool(check["findings"]) == (code != 0)
    assert rule is None or rule in rules(check)
    assert all((each["file"], each["line"]) == ("holdfast.yml", 3) for each in check["findings"])


def test_the_quickstart_is_green_until_its_subject_changes(project):
    shutil.copytree(ROOT / "examples/quickstart", project.root, dirs_exist_ok=True)
    assert {check["kind"] for check in project.report("check")["checks"]} == {"bench", "flake", "record"}
    project.write("holdfast.yml", project.read("holdfast.yml").replace("200000", "300000"))
    assert verdicts(project.report("check", "compression", "digest", code=1)) == {
        "compression": "broken",
        "digest": "broken",
    }


def test_broken_outranks_untrusted_and_optional_checks_fail_nothing(project):
    project.config(f"a: {UNTRUSTED}\nb: {BROKEN}\nc: {HELD}\nd: {BROKEN[:-1]}, required: false }}")
    assert project.report("check", code=1)["verdict"] == "broken"
    assert project.report("check", "a", "c", code=3)["verdict"] == "untrusted"
    assert verdicts(project.report("check", "c", "d")) == {"c": "held", "d": "broken"}
    assert verdicts(project.report("check", "--fail-fast", code=3))["b"] == "skipped"


def test_inconclusive_fails_only_when_strict(project):
    project.config(
        """
        c:
          kind: bench
          run: echo t $((100 + $(cat step) * (HOLDFAST_RUN % 2))).0 ms
          max_runs: 12
          hold: { t: { regress: 5% } }
        """
    )
    project.write("step", "0")
    project.commit()
    project.write("step", "10")
    assert project.report("check")["verdict"] == "inconclusive"
    assert project.report("check", "--strict", code=3)["verdict"] == "inconclusive"
    project.run("check", "--out", "out")
    project.run("merge", "out")
    project.run("merge", "out", "--strict", code=3)


def test_a_selection_of_nothing_is_a_usage_error(project):
    project.config(f"unit: {HELD[:-1]}, tags: [quick] }}\nother: {BROKEN}")
    assert list(verdicts(project.report("check", "--tag", "quick"))) == ["unit"]
    assert "Did you mean 'unit'?" in project.run("check", "uint", code=2).stderr
    assert "The tags are: quick" in project.run("check", "unit", "--tag", "slow", code=2).stderr
    for wrong in (["--shard", "3/2"], ["--shard", "0/2"], ["--base", "absent"], ["--bogus"]):
        project.run("check", *wrong, code=2)


def test_the_next_step_can_be_pasted_even_with_a_configuration_elsewhere(project):
    project.write("my ci/gate.yml", "checks: {c: {kind: record, run: echo 1}}")
    advice = project.run("check", "--config", "my ci/gate.yml", code=3).stdout.splitlines()[-1]
    project.exec("sh", "-c", advice[advice.index("holdfast "):])
    project.run("check", "--config", "my ci/gate.yml")


def test_an_unwritable_report_fails_before_anything_runs(project):
    project.config("c: { kind: flake, run: touch ran }")
    for option in ("--junit", "--sarif", "--out"):
        assert "holdfast.yml" in project.run("check", option, "holdfast.yml/x", code=2).stderr
    assert not (project.root / "ran").exists()


def test_paths_skip_a_check_only_when_nothing_it_depends_on_changed(project):
    project.config(f"c: {BROKEN[:-1]}, paths: ['src/**/*.c'] }}")
    assert "base-unknown" in rules(project.check("check", code=1))
    project.write("src/a/b.c", "")
    base = project.commit()
    project.write("notes.txt", "")
    assert project.report("check", "--base", base)["verdict"] == "skipped"
    project.write("src/new.c", "")
    project.run("check", "--base", base, code=1)
    (project.root / "src/new.c").unlink()
    project.write("holdfast.yml", project.read("holdfast.yml") + "\n# edited\n")
    project.run("check", "--base", base, code=1)


def test_a_slip_in_paths_is_called_out_and_the_check_runs(project):
    project.config(f"slip: {BROKEN[:-1]}, paths: [src/, '*.c'] }}\nsound: {BROKEN[:-1]}, paths: ['**/*.c'] }}")
    project.write("src/a.c", "")
    slip, sound = project.report("check", "--base", project.commit(), code=1)["checks"]
    assert (slip["verdict"], sound["verdict"]) == ("broken", "skipped")
    assert (finding(slip, "paths-unmatched")["subject"], rules(sound)) == ("*.c", [])


def test_a_weakened_gate_is_called_out_and_can_be_judged_by_the_old_one(project):
    gate = """
        speed:
          kind: bench
          run: cat result
          hold:
            t: { max: 40 ms }
        totals: { kind: record, run: cat result }
        """
    project.config(gate + f"gone: {HELD}")
    project.write("result", "t: 30 ms")
    project.run("update")
    base = project.commit()
    assert "policy-changed" not in project.run("check", "--base", base).stdout

    project.write("result", "t: 90 ms")
    project.config(gate.replace("40 ms", "99 ms"))
    project.run("update")
    speed, totals, gone = project.report("check", "--base", base, code=1)["checks"]
    assert [check["verdict"] for check in (speed, totals, gone)] == ["broken", "held", "broken"]
    changed = finding(speed, "policy-changed")
    assert (changed["message"], changed["line"], changed["level"]) == (
        "hold.t.max changed from 40 ms to 99 ms",
        7,
        "warning",
    )
    assert "records/totals.json" in finding(totals, "policy-changed")["message"]
    assert "was removed" in finding(gone, "policy-changed")["message"]
    assert verdicts(project.report("check", "--policy-from", base, code=1)) == {
        "speed": "broken",
        "totals": "broken",
        "gone": "held",
    }


def test_untagging_a_check_or_quarantining_a_test_is_called_out(project):
    project.config(f"a: {HELD[:-1]}, tags: ci }}\nb: {HELD[:-1]}, tags: ci }}")
    project.commit()
    project.config(f"a: {HELD[:-1]}, tags: ci, quarantine: [{{ test: x, until: 2099-01-01, reason: y }}] }}\nb: {HELD}")
    a, b = project.report("check", "--tag", "ci", code=None)["checks"]
    assert "quarantine {reason: y, test: x, until: 2099-01-01} was added" == finding(a, "policy-changed")["message"]
    assert "tags was removed" in finding(b, "policy-changed")["message"]


@pytest.fixture
def shards(project):
    project.config(
        f"""
        rare: {{ kind: flake, run: 'test $HOLDFAST_RUN != 7', runs: 10 }}
        sound: {{ kind: flake, run: 'echo $HOLDFAST_RUN >> ../runs', runs: 3 }}
        fast: {{ kind: bench, run: echo t 5 ms }}
        slow: {{ kind: bench, run: echo t 5 ms, hold: {{ t: {{ max: 1 ms }} }} }}
        silent: {UNTRUSTED}
        """
    )
    project.commit()
    for index in range(1, 5):
        project.run("check", "--shard", f"{index}/4", "--out", f"../shards/{index}", code=None)
    return [f"../shards/{index}/report.json" for index in range(1, 5)]


def test_shards_merge_to_the_verdicts_of_one_run(project, shards):
    assert sorted(project.read("../runs").split()) == ["1", "2", "3"]

    def essence(report):
        return [(c["name"], c["verdict"], c["result"], c["runs"], rules(c)) for c in report["checks"]]

    whole = essence(project.report("check", code=1))
    assert essence(project.report("merge", *reversed(shards), code=1)) == whole
    for _ in range(2):
        assert essence(project.report("merge", "../shards", "--out", "../shards", code=1)) == whole


def test_anything_but_the_complete_set_of_shards_is_untrusted(project, shards):
    def complaint(*files):
        report = project.report("merge", *files, code=3)
        assert report["verdict"] == "untrusted"
        return report["checks"][-1]["summary"]

    assert complaint(*shards[:3]) == "missing: shard 4/4"
    assert complaint(*shards[1:]) == "missing: shard 1/4"
    assert "repeated" in complaint(*shards, shards[0])
    last = json.loads(project.read(shards[3]))
    for change, words in [
        ({"complete": False}, "incomplete"),
        ({"configSha256": "0" * 64}, "another configuration"),
        ({"git": {**last["git"], "commit": "0" * 40}}, "another commit"),
    ]:
        project.write("../odd.json", json.dumps({**last, **change}))
        assert words in complaint(*shards[:3], "../odd.json")
    project.write("../odd.json", json.dumps(last)[:200])
    assert "not a readable report" in complaint(*shards[:3], "../odd.json")


def test_shards_may_differ_in_untracked_files_but_not_in_tracked_ones(project):
    project.config("unit: { kind: flake, run: [cat, source] }")
    project.write("source", "one")
    project.commit()
    for index in (1, 2):
        project.run("check", "--shard", f"{index}/2", "--out", f"shard-{index}")
    project.run("merge", "shard-1", "shard-2")
    project.write("source", "two")
    project.run("check", "--shard", "2/2", "--out", "shard-2")
    [problem] = project.report("merge", "shard-1", "shard-2", code=3)["checks"][-1]["findings"]
    assert "uncommitted change" in problem["message"]


def test_the_first_releases_configuration_and_reports_still_open(project):
    """Never regenerate these files: they stand for what users have stored."""
    stored = ROOT / "tests/e2e/first-release"
    assert "3 checks" in project.run("validate", stored / "holdfast.yml").stdout
    speed, unit, totals = project.report("merge", *stored.glob("shard-*.json"), "--out", "out", code=1)["checks"]
    assert (speed["result"], speed["numbers"][0]["samples"]) == ("BEYOND-LIMIT", [41, 42, 43, 44, 45, 46, 47])
    assert (unit["verdict"], unit["result"], unit["runs"]) == ("held", "FLAKY", 4)
    assert totals["result"] == "REPRODUCED"
