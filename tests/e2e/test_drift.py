"""`drift` and `since`, on a benchmark whose time is whatever the file `cost` says."""
import shlex

import pytest
from conftest import finding, require, rules


def configure(project, rule="regress: 5%, drift: 10%", since="v*"):
    project.config(f"""
        speed:
          kind: bench
          run: 'echo "parse: $(cat cost) ms"'
          runs: 2
          since: {since}
          hold: {{ parse: {{ {rule} }} }}
    """)


def commit_cost(project, cost):
    project.write("cost", f"{cost}\n")
    return project.commit()


@pytest.fixture
def released(project):
    configure(project)
    for tag, cost in (("v1.9", 500), ("v1.10-rc1", 500), ("v1.10", 1000)):
        commit_cost(project, cost)
        project.git("tag", "-am", tag, tag)
    return project


def test_small_steps_pass_one_by_one_until_they_add_up_and_bisect_finds_where(released):
    commits = []
    for cost in (1030, 1060, 1090):
        commits.append(commit_cost(released, cost))
        assert released.check("check")["numbers"][0]["drift"]["change"] == pytest.approx(cost / 1000 - 1)
    commit_cost(released, 1120)
    check = released.check("check", code=1)
    assert (check["result"], rules(check)) == ("DRIFTED", ["drift"])
    assert "since v1.10: parse is 12% worse" in finding(check, "drift")["message"]
    assert released.check(*shlex.split(check["next"].split("`")[1])[1:], code=None)["culprit"]["commit"] == commits[1]


def test_drift_works_alone_and_in_a_shallow_clone_with_no_tags(released):
    configure(released, "drift: 10%")
    released.commit()
    for cost, code in ((1090, 0), (1120, 1)):
        commit_cost(released, cost)
        released.git("clone", "-q", "--depth=1", "--no-tags", released.root.as_uri(), f"../{cost}")
        assert "since v1.10" in released.check("check", cwd=f"../{cost}", code=code)["summary"]


def test_a_tag_on_head_or_on_another_branch_does_not_hide_drift(released):
    released.git("switch", "-qc", "next")
    commit_cost(released, 5000)
    released.git("tag", "v3")
    released.git("switch", "-q", "main")
    commit_cost(released, 1090)
    commit_cost(released, 1120)
    released.git("tag", "v2")
    released.git("clone", "-q", "--depth=1", released.root.as_uri(), "../shallow")
    for folder in (".", "../shallow"):
        assert "since v1.10" in released.check("check", cwd=folder, code=1)["summary"]
    commit_cost(released, 1121)
    assert "since v2" in released.check("check")["summary"]


def test_a_regression_is_not_hidden_by_an_older_and_slower_commit(released):
    commit_cost(released, 700)
    commit_cost(released, 800)
    assert rules(released.check("check", code=1)) == ["regression"]


def test_shards_leave_the_check_whole(released):
    commit_cost(released, 1090)
    commit_cost(released, 1120)
    for index in (1, 2):
        released.run("check", "--shard", f"{index}/2", "--out", f"../shards/{index}", code=None)
    assert rules(released.check("merge", "../shards", code=1)) == ["drift"]


def test_a_since_that_names_nothing_is_no_pass(released):
    for since in ("release-*", "v7"):
        configure(released, since=since)
        assert since in finding(released.check("check", code=3), "since-unusable")["message"]
    configure(released, "regress: 5%")
    assert "`since` does nothing" in released.run("check", code=2).stderr
    configure(released)
    released.write("holdfast.yml", released.read("holdfast.yml").replace("since: v*", ""))
    assert "`drift` needs the check's `since`" in released.run("check", code=2).stderr


def test_moving_since_past_a_drift_takes_an_accept_entry(released):
    configure(released, "drift: 10%", since="v1.10")
    commit_cost(released, 1500)
    released.git("tag", "v2")
    configure(released, "drift: 10%", since="v2")
    check = released.check("check", code=1)
    assert {"drift", "policy-loosened"} <= set(rules(check))
    released.write("holdfast.yml", released.read("holdfast.yml") + "    " + check["next"].split("`")[1])
    released.run("check")


@pytest.mark.parametrize("cost, verdict", [(1050, "held"), (1150, "broken")])
def test_one_slow_program_of_the_older_commit_hides_no_drift(project, cost, verdict):
    require("go")
    project.write("go.mod", "module m\ngo 1.19\n")
    # The first layout of the older commit to be run, which is its own build, is a fifth slower than its others.
    source = """
        package m
        import ("fmt"; "os"; "testing")
        func BenchmarkA(b *testing.B) {
          cost, address := COST, fmt.Sprintf("%p", BenchmarkA)
          if cost == 1000 {
            os.Symlink(address, os.Getenv("FIRST"))
            if first, _ := os.Readlink(os.Getenv("FIRST")); first == address { cost = 1200 }
          }
          b.ReportMetric(float64(cost), "ns/op")
        }
    """
    project.env["FIRST"] = str(project.sandbox / "first")
    project.config("speed: { kind: bench, run: [go, test, -bench, .], since: v1, explain: false,"
                   " hold: { '*': { drift: 10% } } }")
    project.write("m_test.go", source.replace("COST", "1000"))
    project.commit()
    project.exec("git", "tag", "v1")
    project.write("m_test.go", source.replace("COST", str(cost)))
    project.commit()
    [number] = project.check("check", code=int(verdict == "broken"))["numbers"]
    assert (number["verdict"], number["drift"]["change"]) == (verdict, pytest.approx(cost / 1000 - 1))
