"""The test step with each real runner: it selects, lists, shuffles, repeats and divides their tests."""
import json
import re

import pytest
from conftest import finding
from suites import CATCH2, SUITES

ALL = sorted(["picked", "neighbour", "third", "fourth", "other"])


def runners(ability=None):
    return pytest.mark.parametrize("suite", [name for name in SUITES if ability in (None, *SUITES[name].can)],
                                   indirect=True)


@pytest.fixture
def suite(request, project):
    suite = SUITES[request.param]
    suite.require()
    suite.write(project)
    project.write("mode", "fine")
    project.write(".gitignore", "/t\ntarget\nTesting\nnode_modules\nCargo.lock\n.pytest_cache\n")
    project.commit()
    return suite


def configure(project, suite, **keys):
    setup = {"setup": suite.setup} if suite.setup else {}
    project.config("unit: " + json.dumps({"kind": "test", "run": suite.run, **setup, **keys}))


def logged(project):
    log = project.sandbox / "log"
    names = log.read_text().split()
    log.unlink()
    return names


def failed_test(check):
    [test] = [test for test in check["tests"] if test["failed"] and not test["id"].endswith("TestSums")]
    return test


@runners()
def test_only_the_test_that_a_change_broke_runs_again(project, suite):
    configure(project, suite, retries=1, budget="1m")
    project.write("mode", "broken")
    check = project.check("check", "--base", "HEAD", code=1)
    test = failed_test(check)
    assert (test["id"], test["blame"], test["failed"]) == (suite.picked, "change", 2)
    assert "passes on the base" in finding(check, "failing-test")["message"]
    assert sorted(name for name in logged(project) if name != "picked") == sorted(set(ALL) - {"picked"})


@runners()
def test_a_new_test_is_found_from_the_diff_and_repeated(project, suite):
    suite.write(project, with_new_test=True)
    configure(project, suite, retries=1, new_tests={"runs": 1})
    assert "new or edited, and repeated" in project.check("check", "--base", "HEAD")["summary"]
    configure(project, suite, retries=1, new_tests={"runs": 3})
    check = project.check("check", "--base", "HEAD", code=1)
    test = failed_test(check)
    assert re.search("is.?new", test["id"], re.I) and test["blame"] == "change"
    assert "this change added it" in finding(check, "flaky-test")["message"]
    assert not list(project.sandbox.glob("home/.cache/holdfast/*")), "the base was checked out"


@runners("twice")
def test_a_second_run_in_one_process_is_tried_by_the_step_and_by_a_hunt(project, suite):
    suite.write(project, with_new_test=True)
    project.write("mode", "twice")
    for keys in ({"kind": "test", "new_tests": {"runs": 2}, "retries": 1}, {"kind": "flake", "runs": 2}):
        configure(project, suite, **keys)
        check = project.check("check", "--base", "HEAD", code=1)
        assert re.search("is.?new .* a second time in one process",
                         finding(check, "second-run-failure")["message"], re.I)
        configure(project, suite, twice=False, **keys)
        project.run("check", "--base", "HEAD")


@runners("shuffle")
def test_a_seed_gives_an_order_and_replays_it(project, suite):
    configure(project, suite, shuffle=True)

    def order(seed):
        project.run("check", "--seed", seed)
        return [name for name in logged(project) if name != "other"]

    first = order(1)
    assert len(first) == 4 and order(1) == first
    assert any(order(seed) != first for seed in range(2, 9))


@runners("shard")
def test_shards_run_each_test_once_between_them(project, suite):
    configure(project, suite)
    shares = []
    for index in (1, 2):
        project.run("check", "--base", "HEAD", "--shard", f"{index}/2", "--out", project.sandbox / f"shards/{index}")
        shares.append(logged(project) if (project.sandbox / "log").exists() else [])
    assert sorted(shares[0] + shares[1]) == ALL and all(shares)
    assert project.check("merge", project.sandbox / "shards")["summary"].endswith("tests passed")


@runners("list")
def test_why_finds_its_test_in_the_list_without_running_the_suite(project, suite):
    configure(project, suite)
    # Go lists no subtests, and Catch2's list has names without the program's prefix.
    others = {"go": ("TestThird", "tiny.TestThird", "third"), CATCH2: ("third", "t.global.third", "third")}
    asked, shown, ran = others.get(suite.needs, (suite.picked, suite.picked, "picked"))
    check = project.check("why", "unit", asked, "--budget", "0.001s")
    assert {"label": "test", "value": shown} in check["facts"]
    assert set(logged(project)) == {ran}


@pytest.mark.parametrize("suite", ["vitest"], indirect=True)
@pytest.mark.parametrize("config", ["{}", "async () => ({})"], ids=["object", "function"])
def test_the_report_that_vitests_configuration_asks_for_is_that_of_the_whole_run(project, suite, config):
    options = '{ test: { reporters: ["default", ["junit", { outputFile: "own.xml" }]] } }'
    project.write("vitest.config.ts", "export default " + config.format(options))
    configure(project, suite, retries=1, budget="20s")
    project.commit()
    project.write("mode", "broken")
    assert failed_test(project.check("check", "--base", "HEAD", code=1))["blame"] == "change"
    assert project.read("own.xml").count("<testcase") == len(ALL) and "<skipped" not in project.read("own.xml")


@pytest.mark.parametrize("suite", ["jest"], indirect=True)
def test_jest_names_its_failure_though_it_was_told_to_bail_out(project, suite):
    project.write("mode", "broken")
    check = project.check("test", "--base", "HEAD", "--retries", "1", "--budget", "20s",
                          "--", *suite.run, "--bail", "1", code=1)
    assert failed_test(check)["blame"] == "change"
