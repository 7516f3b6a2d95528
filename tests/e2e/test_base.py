"""Which commit is the base, locally and in each CI event, and how a shallow clone gets it."""
import json
import shutil

import pytest
from conftest import finding, rules

ZEROS = "0" * 40


class Upstream:
    """main has root, fork and tip; feature leaves it at fork, with one and two; merge joins tip and two."""

    def __init__(self, project):
        self.project = project
        project.config("unit: { kind: flake, run: ['true'], runs: 2, paths: ['**'] }")
        self.root, self.fork = self.change("root"), self.change("fork")
        project.git("checkout", "-qb", "feature")
        self.one, self.two = self.change("one"), self.change("two")
        project.git("checkout", "-q", "main")
        self.tip = self.change("tip")
        self.merge = project.git("commit-tree", "HEAD^{tree}", "-p", self.tip, "-p", self.two, "-m", "merge")
        project.git("update-ref", "refs/pull/1/merge", self.merge)
        project.git("tag", "-am", "v1", "v1", self.root)
        self.remote = project.sandbox / "remote"

    def change(self, name):
        self.project.write(name, name)
        return self.project.commit(name)

    def clone(self, commit, depth=1):
        """As a CI job does it. With no depth, every branch comes with all its history."""
        self.project.root.rename(self.remote)
        self.project.root.mkdir()
        what = f"--depth={depth} origin {commit}" if depth else "origin"
        self.project.exec("sh", "-ec", f"git init -q; git remote add origin 'file://{self.remote}';"
                                       f"git fetch -q --no-tags {what}; git checkout -q --detach {commit}")

    def github(self, event, payload):
        path = self.project.sandbox / "event.json"
        path.write_text(json.dumps({"repository": {"default_branch": "main"}, **payload}))
        return {"GITHUB_EVENT_NAME": event, "GITHUB_EVENT_PATH": str(path),
                "GITHUB_SHA": self.project.git("rev-parse", "HEAD")}

    def pull_request(self):
        """The payload's base is stale, as it is whenever the target has moved on."""
        return self.github("pull_request", {
            "pull_request": {"head": {"sha": self.two}, "base": {"sha": self.root, "ref": "main"}}})

    def base(self, *args, env=None):
        def repository():
            return self.project.exec("sh", "-c", "git for-each-ref; cksum .git/*HEAD .git/index").stdout
        before = repository()
        base = self.project.report("check", *args, env=env)["base"]
        assert repository() == before
        return base

    def problem(self, env=None):
        return finding(self.project.check("check", env=env), "base-unknown")["message"]

    def has(self, commit):
        return self.project.exec("git", "cat-file", "-e", commit, code=None).returncode == 0


@pytest.fixture
def up(project):
    return Upstream(project)


def test_locally(up):
    assert up.base() == up.fork
    up.project.write("edit", "")
    assert up.base() == up.fork
    up.project.git("add", "edit")
    assert up.base() == up.tip
    up.project.git("checkout", "-q", "feature")
    assert up.base() == up.fork
    assert up.base("--base", "v1") == up.root
    assert "'mian' names no commit" in up.project.run("check", "--base", "mian", code=2).stderr


def test_a_default_branch_of_another_name(up):
    up.project.git("branch", "-m", "main", "stable")
    assert "pass --base REV" in up.problem()
    up.project.git("branch", "-D", "feature")
    assert up.base() == up.fork


def test_a_pull_request_fetches_its_first_parent_and_nothing_else(up):
    up.clone(up.merge)
    assert up.base(env=up.pull_request()) == up.tip
    assert not up.has(up.fork) and not up.has(up.two)


def test_a_pull_request_checked_out_at_the_authors_commit(up):
    up.clone(up.two)
    assert up.base(env=up.pull_request()) == up.fork


def test_a_merge_group(up):
    up.clone(up.merge)
    assert up.base(env=up.github("merge_group", {"merge_group": {"base_sha": up.root}})) == up.root


def test_a_merge_group_answers_for_the_entries_before_it(up):
    up.clone(up.two)
    group = {"base_sha": up.one, "base_ref": "refs/heads/main"}
    assert up.base(env=up.github("merge_group", {"merge_group": group})) == up.fork


@pytest.mark.parametrize("branch, expected", [("feature", "fork"), ("main", "one")])
def test_a_second_push_to_a_branch_still_answers_for_the_first(up, branch, expected):
    up.clone(up.two)
    on_gitlab = {"GITLAB_CI": "true", "CI_COMMIT_SHA": up.two, "CI_DEFAULT_BRANCH": "main",
                 "CI_COMMIT_BRANCH": branch, "CI_COMMIT_BEFORE_SHA": up.one}
    for env in (up.github("push", {"before": up.one, "ref": f"refs/heads/{branch}"}), on_gitlab):
        assert up.base(env=env) == getattr(up, expected)


@pytest.mark.parametrize("depth", [1, None])
@pytest.mark.parametrize("before, expected", [("root", "root"), (ZEROS, "fork"), ("1" * 40, "fork")])
def test_a_push(up, before, expected, depth):
    up.clone(up.two, depth)
    assert up.base(env=up.github("push", {"before": getattr(up, before, before)})) == getattr(up, expected)


def test_a_scheduled_run_takes_the_commit_before(up):
    up.clone(up.tip)
    assert up.base(env=up.github("schedule", {})) == up.fork


def test_an_event_about_another_repository_is_not_followed(up):
    assert up.base(env={**up.github("push", {"before": up.root}), "GITHUB_SHA": "2" * 40}) == up.fork


@pytest.mark.parametrize("head, kind, variables, expected", [
    ("two", "detached", {"CI_MERGE_REQUEST_DIFF_BASE_SHA": "fork"}, "fork"),
    ("merge", "merged_result",
     {"CI_MERGE_REQUEST_DIFF_BASE_SHA": "fork", "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "tip"}, "tip"),
    ("merge", "merge_train", {}, "tip"),
    # A fast-forward train has no merge commit, so the first parent is the author's own.
    ("two", "merge_train", {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "fork"}, "fork"),
    ("two", "", {"CI_COMMIT_BEFORE_SHA": "one", "CI_COMMIT_DEFAULT_BRANCH_BASE_SHA": "fork"}, "one"),
    ("two", "", {"CI_COMMIT_DEFAULT_BRANCH_BASE_SHA": "root"}, "root"),
    ("two", "", {}, "fork"),
])
def test_gitlab(up, head, kind, variables, expected):
    up.clone(getattr(up, head))
    env = {"GITLAB_CI": "true", "CI_COMMIT_SHA": getattr(up, head), "CI_DEFAULT_BRANCH": "main",
           "CI_COMMIT_BEFORE_SHA": ZEROS, "CI_MERGE_REQUEST_EVENT_TYPE": kind,
           **{name: getattr(up, commit) for name, commit in variables.items()}}
    assert up.base(env=env) == getattr(up, expected)


def test_a_shallow_clone_fetches_what_base_names(up):
    up.clone(up.merge)
    for revision, commit in {"HEAD^2~1": up.one, "origin/main": up.tip, "feature": up.two, "v1": up.root}.items():
        assert up.base("--base", revision) == commit
    assert "no branch or tag" in up.project.run("check", "--base", "mian", code=2).stderr


def test_a_full_clone_stays_full(up):
    up.clone(up.two, depth=None)
    assert not up.has(up.merge)
    assert up.base("--base", up.merge) == up.merge
    assert up.project.git("rev-parse", "--is-shallow-repository") == "false"


def test_a_fetch_that_fails_gives_the_command_that_fixes_it(up):
    up.clone(up.merge)
    shutil.move(up.remote, up.remote.with_name("away"))
    problem = up.problem(env=up.pull_request())
    assert "fetch-depth: 0" in problem
    shutil.move(up.remote.with_name("away"), up.remote)
    up.project.exec("sh", "-c", problem.split("run `")[1].split("`")[0])
    shutil.rmtree(up.remote)
    assert up.base(env=up.pull_request()) == up.tip


def test_a_push_whose_start_cannot_be_fetched_does_not_settle_for_a_nearer_base(up):
    up.clone(up.tip, depth=2)
    up.project.git("update-ref", "refs/remotes/origin/main", up.tip)
    shutil.rmtree(up.remote)
    assert f"git fetch --depth=1 origin {up.root}" in up.problem(env=up.github("push", {"before": up.root}))


def test_a_tag_never_shadows_a_branch(up):
    up.project.git("tag", "main", up.root)
    up.project.git("tag", "origin/main", up.root)
    up.project.git("checkout", "-q", "feature")
    assert (up.base(), up.base("--base", "main"), up.base("--base", "main~1")) == (up.fork, up.tip, up.fork)
    up.clone(up.two)
    up.project.git("fetch", "-q", "--depth=1", "--tags", "origin", "refs/tags/*:refs/tags/*")
    assert up.base(env=up.pull_request()) == up.fork
    assert up.base("--base", "main", env={"CI": "true"}) == up.base("--base", "origin/main", env={"CI": "1"}) == up.tip


def test_in_ci_a_remote_tracking_ref_is_not_taken_to_be_current(up):
    up.clone(up.two, depth=None)
    up.project.git("update-ref", "refs/remotes/origin/main", up.root)
    up.project.git("remote", "set-head", "origin", "feature")
    assert up.base("--base", "origin/main") == up.root
    for env in (up.pull_request(), up.github("push", {"ref": "refs/heads/feature"}), {"CI": "true"}):
        assert (up.base(env=env), up.base("--base", "origin/main", env=env)) == (up.fork, up.tip)
    policy = up.project.check("check", "--policy-from", "origin/main", env={"CI": "true"})
    assert up.tip[:10] in finding(policy, "policy-from")["message"]


def test_without_the_remote_only_a_ref_from_the_jobs_own_fetch_counts(up):
    up.clone(up.two, depth=None)
    shutil.rmtree(up.remote)
    push = up.github("push", {"ref": "refs/heads/feature"})
    assert up.base(env=push) == up.fork
    up.project.git("update-ref", "refs/remotes/origin/main", up.root)
    assert "may be left from an earlier job" in up.problem(env=push)


def test_in_ci_an_edit_by_an_earlier_step_does_not_make_head_its_own_base(up):
    up.project.write("root", "stamped")
    assert (up.base(), up.base(env={"CI": "true"})) == (up.tip, up.fork)


def test_a_pull_request_is_never_its_own_base(up):
    merged_in = up.project.git("commit-tree", "HEAD^{tree}", "-p", up.two, "-p", up.tip, "-m", "merge main")
    up.project.git("branch", "-f", "feature", merged_in)
    up.clone(merged_in)
    assert up.base(env=up.pull_request()) == up.tip
    up.project.git("update-ref", "refs/heads/main", merged_in, cwd=up.remote)
    assert up.base(env=up.pull_request()) == up.root


@pytest.mark.parametrize("event", ["pull_request", "pull_request_target", "issue_comment", "workflow_run"])
@pytest.mark.parametrize("checked_out, code", [("tip", 3), ("two", 0), ("merge", 0)])
def test_a_job_must_have_checked_out_its_pull_request(up, event, checked_out, code):
    up.clone(getattr(up, checked_out))
    env = up.github(event, {"pull_request": {"head": {"sha": up.two}, "base": {"sha": up.root, "ref": "main"}},
                            "issue": {"pull_request": {}},
                            "workflow_run": {"event": "pull_request", "head_sha": up.two}})
    if event == "pull_request":
        env.update(GITHUB_SHA=up.merge, GITHUB_REPOSITORY=f"{up.remote.parent.name}/remote")
    for words in (["check"], ["check", "--base", "origin/main"], ["test", "--", "true"]):
        assert ("change-not-checked-out" in rules(up.project.check(*words, env=env, code=code))) == (code == 3)
