"""`holdfast comment`, against a mock of each host's API."""
import json
import re
import shutil
import time

import pytest
from mock_host import READ_ONLY_TOKEN, TOKEN, serving
from sample_gate import write_sample_gate

both_hosts = pytest.mark.parametrize("host", ["github", "gitlab"], indirect=True)


@pytest.fixture
def host(request):
    with serving(getattr(request, "param", "github")) as running:
        yield running


@pytest.fixture
def comment(project, host):
    """Runs the command in a job of request 7. The project has the reports green.json and red.json."""
    write_sample_gate(project)
    project.write("../green.json", project.run("check", "size", "--json").stdout)
    project.write("data.txt", "far too large\n")
    project.write("../red.json", project.run("check", "size", "--json", code=1).stdout)
    event = project.write("../event.json", json.dumps({"pull_request": {"number": 7, "head": {"sha": "abc123" * 6}}}))
    job = {"github": {"GITHUB_EVENT_NAME": "pull_request", "GITHUB_EVENT_PATH": str(event), "GITHUB_WORKFLOW": "ci",
                      "GITHUB_JOB": "gate"},
           "gitlab": {"GITLAB_CI": "true", "CI_JOB_NAME": "gate", "CI_COMMIT_SHA": "abc123" * 6}}[host.kind]

    def run(*words, run=100, code=0, **env):
        env = {**job, **host.variables(run), "HOLDFAST_COMMENT_TOKEN": TOKEN, **env}
        done = project.run("comment", *words, code=code, env=env, cwd="..")
        return done.stdout + done.stderr
    return run


def verdicts(host):
    return [re.search(r"^## . holdfast: (.*)$", body, re.M)[1] for body in host.bodies()]


@both_hosts
def test_one_comment_is_edited_on_each_push_wherever_it_is_in_a_long_thread(comment, host):
    for _ in range(130):
        host.add("Looks fine.", "a reviewer")
    assert comment("green.json").startswith("Added the comment to ")
    assert verdicts(host) == ["held"]
    assert "abc123abc1" in host.bodies()[0] and f"(<{host.url}/demo/gate/" in host.bodies()[0]
    for _ in range(130):
        host.add("Looks fine.", "a reviewer")
    numbers = list(host.comments)
    assert comment("red.json", run=101).startswith("Edited the comment on ")
    assert verdicts(host) == ["broken"] and list(host.comments) == numbers
    comment("--no-report", run=102)
    assert verdicts(host) == ["no report"]


@both_hosts
def test_a_copy_of_our_comment_by_someone_else_or_inside_another_is_left_alone(comment, host):
    comment("green.json", run=999)
    ours = host.comments.popitem()[1]["body"]
    host.add(ours, "a reviewer")
    host.add(f"> {ours}")
    comment("red.json")
    assert host.bodies("a reviewer") == [ours] and host.bodies()[0] == f"> {ours}"
    assert verdicts(host) == ["held", "broken"]


@both_hosts
def test_each_job_and_each_name_has_its_own_comment(comment, host):
    for run in (1, 2):
        comment("green.json", run=run)
        comment("red.json", run=run, GITHUB_JOB="other", CI_JOB_NAME="other")
        comment("--no-report", "--name", "--> @team", run=run)
    assert verdicts(host) == ["held", "broken", "no report"]
    assert "`--> @team`" in host.bodies()[2]


def test_an_older_run_does_not_replace_a_newer_one_but_a_retry_does(comment, host):
    comment("red.json", run=10_000_000_000)
    assert "A later run" in comment("green.json", run=9_999_999_999)
    assert verdicts(host) == ["broken"]
    assert "A failing job" in comment("green.json", run=10_000_000_000)
    assert verdicts(host) == ["broken"]
    comment("green.json", run=10_000_000_000, GITHUB_RUN_ATTEMPT="2", CI_JOB_ID="2")
    assert verdicts(host) == ["held"]


def test_each_label_has_a_comment_of_its_own(comment, host, project):
    project.write("../gcc.json", project.run("check", "size", "--json", "--label", "gcc", code=1).stdout)
    project.write("data.txt", "small\n")
    project.write("../clang.json", project.run("check", "size", "--json", "--label", "clang").stdout)
    for report in ("gcc.json", "clang.json", "gcc.json"):
        comment(report)
    assert verdicts(host) == ["broken", "held"]


@both_hosts
@pytest.mark.parametrize("rival, left", [(99, "held"), (101, "broken")])
def test_of_two_runs_that_add_at_once_the_later_stays(comment, host, rival, left):
    comment("red.json", run=rival)
    theirs = host.comments.popitem()[1]["body"]
    host.once("POST", lambda: host.add(theirs) and None)
    comment("green.json")
    assert verdicts(host) == [left]


def test_a_comment_that_was_stored_despite_an_error_is_not_added_again(comment, host):
    comment("red.json")
    stored = host.comments.popitem()[1]["body"]
    host.once("POST", lambda: host.add(stored) and (502, {}, b"<html>Bad Gateway</html>"))
    comment("red.json")
    assert verdicts(host) == ["broken"] and [method for method, _ in host.requests[-2:]] == ["GET", "PATCH"]


def test_a_short_rate_limit_is_waited_out_but_not_for_ever(comment, host):
    host.once("POST", lambda: (403, {"Retry-After": "0"}, {"message": "slow down"}))
    comment("green.json")
    assert verdicts(host) == ["held"]
    host.requests.clear()
    host.hooks.append(lambda *_: (429, {"Retry-After": "0"}, b"Retry later"))
    assert "met a rate limit: 429" in comment("red.json", code=3)
    assert len(host.requests) == 3


@pytest.mark.parametrize("status, headers, message, wait", [
    (429, {"Retry-After": "600"}, "", "10m"),
    (403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "LATER"}, "", r"\d\dm"),
    (429, {"RateLimit-Remaining": "0", "RateLimit-Reset": "LATER"}, "", r"\d\dm"),
    (403, {}, "You have exceeded a secondary rate limit", "1m"),
])
def test_nothing_more_is_sent_during_a_long_rate_limit(comment, host, status, headers, message, wait):
    headers = {name: value.replace("LATER", str(int(time.time()) + 3000)) for name, value in headers.items()}
    host.hooks.append(lambda *_: (status, headers, {"message": message}))
    assert re.search(f"would have to wait {wait}", comment("red.json", "--wait", "30s", code=3))
    assert len(host.requests) == 1


def test_a_rate_limit_of_graphql_comes_with_status_200(comment, host):
    answers = [(200, {"Retry-After": "0"}, {"errors": [{"type": "RATE_LIMITED"}]})]
    host.hooks.append(lambda _, path: answers.pop() if answers and path.endswith("graphql") else None)
    comment("green.json")
    assert verdicts(host) == ["held"] and not answers


@both_hosts
def test_a_refused_token_is_explained_and_never_shown(comment, host):
    said = comment("red.json", code=3, HOLDFAST_COMMENT_TOKEN=READ_ONLY_TOKEN)
    assert "403 (Resource not accessible by integration)" in said
    assert {"github": "pull-requests: write", "gitlab": "`api` scope"}[host.kind] in said
    said = comment("red.json", code=3, HOLDFAST_COMMENT_TOKEN="expired-one")
    assert "401 (Bad credentials: Bearer ***)" in said and "expired-one" not in said
    assert not host.comments


def test_the_token_is_in_neither_curls_words_nor_its_variables_nor_the_comment(project, comment, host):
    project.write("../home/.curlrc", f"trace-ascii = {project.root}/trace\n")
    project.write("spy/curl", f"""
        #!/bin/sh
        {{ echo "$@"; env; }} >>"{project.root}/seen"
        exec {shutil.which("curl")} "$@"
    """)
    project.write("../leak.json", project.run("hunt", "--json", "--", f"echo {TOKEN}", code=None).stdout)
    assert TOKEN in project.read("../leak.json")
    comment("leak.json", PATH=f"{project.root}/spy:{project.env['PATH']}")
    assert "--request POST" in project.read("seen") and TOKEN not in project.read("seen") + host.bodies()[0]
    assert not (project.root / "trace").exists() and not list((project.sandbox / "tmp").iterdir())


@pytest.mark.parametrize("answer, cause", [
    ((200, {}, b"<html>Sign in</html>"), "did not answer in JSON"),
    ((200, {}, {"errors": [{"message": "no viewer"}]}), "did not say whose the token is"),
    ((307, {"Location": "/moved"}, b""), "answered 307"),
    ((400, {}, {"message": {"note": ["odd\n::error::forged"]}}), "answered 400"),
])
def test_an_odd_answer_is_named(comment, host, answer, cause):
    host.hooks.append(lambda *_: answer)
    [line] = comment("red.json", code=3).splitlines()
    assert cause in line and len(host.requests) == 1


def test_mistakes_and_jobs_with_no_request_send_nothing(project, comment, host):
    project.run("check", "--shard", "1/2", "--out", "../shard", code=1)
    assert "one shard's report" in comment("shard/report.json", code=2)
    assert "give a JSON report" in comment(code=2) and "give a JSON" in comment("red.json", "--no-report", code=2)
    assert "not a readable report" in comment("event.json", code=2)
    assert "HOLDFAST_COMMENT_TOKEN is not set" in comment("red.json", code=2, HOLDFAST_COMMENT_TOKEN="")
    assert "a token alone" in comment("red.json", code=2, HOLDFAST_COMMENT_TOKEN="a\nHost: b")
    assert "GITHUB_API_URL is not set" in comment("red.json", code=2, GITHUB_API_URL="")
    assert "only in a job of" in comment("red.json", code=2, GITHUB_EVENT_NAME="")
    assert "needs the program curl" in comment("red.json", code=3, PATH="/nowhere")
    project.write("../event.json", "{}")
    assert "nothing to comment on" in comment("red.json", GITHUB_EVENT_NAME="push", HOLDFAST_COMMENT_TOKEN="")
    assert not host.requests


def rendered(project, markdown):
    if not shutil.which("cmark-gfm"):
        pytest.skip("cmark-gfm is not installed")
    return project.exec("cmark-gfm", "--unsafe", "-e", "table", stdin=markdown).stdout


def with_details(project, checks, detail):
    """Writes odd.json: that many broken checks, each with findings that show `detail`."""
    report = json.loads(project.read("../red.json"))
    [check] = report["checks"]
    findings = [{**check["findings"][0], "rule": f"rule-{letter}", "message": "ask @all about #1", "detail": detail}
                for letter in "abcde"]
    report["checks"] = [{**check, "name": f"check-{number}", "findings": findings} for number in range(checks)]
    project.write("../odd.json", json.dumps(report))


def test_a_subjects_text_mentions_nobody_and_is_no_quick_action(project, comment, host):
    with_details(project, 1, "/merge\n```\n/close\n</details>\n\t@all\n")
    comment("odd.json")
    [body] = host.bodies()
    assert "/merge" in body and not re.search(r"^/", body, re.M)
    page = rendered(project, body)
    assert "@" not in re.sub(r"<code.*?</code>", "", page, flags=re.S)
    project.run("merge", "../odd.json", "--markdown", "summary.md", code=1)
    assert rendered(project, project.read("summary.md")) in page


@pytest.mark.parametrize("checks, lines", [(8, 60), (60, 3)])
def test_a_long_summary_is_cut_with_nothing_left_open(project, comment, host, checks, lines):
    with_details(project, checks, "```\n<details>\n" + f"{'é' * 70}\n" * lines)
    comment("odd.json")
    page = rendered(project, host.bodies()[0])
    assert page.count("<details>") == page.count("</details>")
    assert re.search(r"<p>… and more than a comment can hold[^<]*</p>\n<p><sub><code>ci / gate</code>[^\n]*\n$", page)
    # Folds go before any check does.
    assert "<h3>❌ <code>check-7</code></h3>" in page


def test_no_check_inherits_the_token(project):
    project.env["HOLDFAST_COMMENT_TOKEN"] = "k3pt"
    done = project.run("record", "--", "sh", "-c", "env; cat /proc/$PPID/environ")
    assert "PATH=" in done.stdout and "k3pt" not in done.stdout
