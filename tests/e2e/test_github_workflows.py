"""Where the action gets holdfast, what it caches, its comment, and the manual's workflows as they are written."""
import json
import re
import shutil

import pytest
from action_runner import FOLDER, Steps, act, run_step
from conftest import BINARY, ROOT, configure_legs
from holdfast_source import builds, take_holdfast_off_path, write_source
from mock_host import ASSET, READ_ONLY_TOKEN, TOKEN, VERSION, serving
from offline import loopback_only
from sample_gate import write_sample_gate

RELEASE = f"/OWNER/holdfast/releases/download/v{VERSION}"


@pytest.fixture
def sample(project):
    """A project on a runner that has no holdfast."""
    take_holdfast_off_path(project)
    write_sample_gate(project)
    project.source = write_source(project)
    return project


@pytest.fixture
def host():
    with serving("github") as running:
        yield running


@pytest.fixture
def act_host():
    with loopback_only(), serving("github") as running:
        yield running


def from_release(project, host, code=0, **inputs):
    url = f"{host.url}/OWNER/holdfast/releases/download/v{{version}}/"
    return run_step(project, code, action=project.source / FOLDER, **{"release_url": url, **inputs})


def test_it_uses_a_tarball(sample):
    sample.write("../holdfast-1/bin/holdfast", f'#!/bin/sh\nexec "{BINARY}" "$@"\n')
    sample.exec("tar", "-czf", "holdfast.tar.gz", "-C", "..", "holdfast-1")
    assert run_step(sample, package="holdfast.tar.gz")["verdict"] == "held"


def test_a_release_is_used_only_if_its_checksum_is_right(sample, host):
    host.release(RELEASE)
    assert from_release(sample, host)["verdict"] == "held" and "started from the release" in sample.log
    host.files[f"{RELEASE}/{ASSET}"] += b"\0"
    assert from_release(sample, host, code=2) == {"verdict": "error", "exit-code": "2"}
    assert f"::error title=holdfast::{ASSET} has the checksum" in sample.log
    assert "started from" not in sample.log and builds(sample) == 0


def test_inside_another_action_the_release_is_sought_in_our_own_repository(sample, host):
    host.release(RELEASE)
    downloaded = sample.sandbox / "_actions/OWNER/holdfast/v1"
    shutil.copytree(sample.source, downloaded, symlinks=True)
    assert run_step(sample, action=downloaded / FOLDER, env={"GITHUB_SERVER_URL": host.url})["verdict"] == "held"
    assert "started from the release" in sample.log and builds(sample) == 0


def test_without_a_release_it_builds_once_for_each_state_of_the_source(sample, host):
    def builds_so_far(**inputs):
        assert from_release(sample, host, **inputs)["verdict"] == "held" and "started from" not in sample.log
        return builds(sample)

    assert builds_so_far() == 1 and "::warning" not in sample.log
    host.release(RELEASE)
    assert builds_so_far(release_url="none") == 1
    host.files[f"{RELEASE}/SHA256SUMS"] = b"0123  for-another-machine.tar.gz\n"
    sample.write("../source/include/a", "changed")
    assert builds_so_far() == 2 and ("GET", f"{RELEASE}/{ASSET}") not in host.requests
    host.hooks.append(lambda *_: (403, {}, b""))
    assert builds_so_far() == 2 and "::warning title=holdfast::The download of SHA256SUMS got 403" in sample.log

    sample.write("../source/scripts/build", "#!/bin/sh\nexit 1\n")
    assert from_release(sample, host, code=2)["verdict"] == "error" and "could not be built" in sample.log


def test_only_the_whole_verdict_is_a_comment_and_failing_to_make_one_is_a_warning(sample, host):
    event = sample.write("../event.json", json.dumps({"pull_request": {"number": 7}}))
    env = {**host.variables(), "GITHUB_EVENT_NAME": "pull_request", "GITHUB_EVENT_PATH": str(event)}

    def job(code=0, **inputs):
        return run_step(sample, code, env, **{"binary": BINARY, "comment": "true", "token": TOKEN, **inputs})

    job(comment="false")
    for index in (1, 2):
        job(shard=f"{index}/2", out=f"../shards/{index}")
    assert not host.requests
    job(merge="../shards")
    assert job(token=READ_ONLY_TOKEN)["verdict"] == "held"
    assert re.search(r"^::warning title=holdfast::could not comment .*pull-requests: write", sample.log, re.M)

    job(checks="size")
    sample.write("holdfast.yml", "checks: [")
    job(checks="size", code=2)
    steps = Steps(sample, {"binary": BINARY, "comment": "true", "token": TOKEN, "checks": "size"}, env)
    steps.values["matrix"] = json.dumps({"os": "debian", "cc": "gcc"}, indent=2)
    steps.run()
    assert [re.search(r"holdfast: (.*)(?s:.*)<sub>`(.*?)`", body).groups() for body in host.bodies()] == [
        ("held", "ci / gate (merge: ../shards)"), ("no report", "ci / gate (checks: size)"),
        ("no report", "ci / gate (os: debian, cc: gcc, checks: size)")]


def documented(project, host, heading, runner="self-hosted"):
    """Installs the first workflow under that heading, and returns a function that runs it on a fresh runner."""
    workflow = re.search(rf"^#+ {heading}\n.*?```yaml\n(.*?)```", (ROOT / "docs/github.md").read_text(), re.M | re.S)
    project.write(".github/workflows/gate.yml", workflow[1])
    runs = iter(range(1, 100))

    def run(base, code, **event):
        shutil.rmtree(project.sandbox / "home")
        (project.sandbox / "home").mkdir()
        variables = {**host.variables(next(runs)), "GITHUB_RUN_ATTEMPT": 1, "RUNNER_ENVIRONMENT": runner, "NO_COLOR": 1}
        log = act(project, base, code, f"--local-repository=OWNER/holdfast@REF={project.source}",
                  "-s", f"GITHUB_TOKEN={TOKEN}", variables=variables, **event)
        return "".join(entry["msg"] for entry in log)
    return run


def test_a_red_run_of_main_caches_holdfast_and_the_bases_objects_for_every_pull_request(sample, act_host):
    if not shutil.which("ccache"):
        pytest.skip("ccache is not installed")
    run = documented(sample, act_host, "GitHub Actions", "github-hosted")
    sample.write("cost.c", "int cost = 1;\n")
    sample.config(f"""
        size:
          kind: bench
          setup: ccache cc -g -c "$PWD/cost.c"
          env: {{ CCACHE_STATSLOG: {sample.sandbox}/ccache.log }}
          run: echo "size $(wc -c <data.txt) B"
          hold: {{ size: {{ regress: 5% }} }}
    """)
    first = sample.commit()
    sample.write("data.txt", "larger than before\n")
    second = sample.commit()
    assert "RESULT: broken" in run(first, 1, event="push")
    assert "cache_hit" not in sample.read("../ccache.log")

    sample.write("../ccache.log", "")
    sample.commit()
    assert "Using the holdfast from the cache" in run(second, 0)
    assert builds(sample) == 1
    [base] = [entry for entry in sample.read("../ccache.log").split("# ") if "/checkouts/" in entry]
    assert "direct_cache_hit" in base


def test_the_commenting_workflow_takes_its_own_release_and_keeps_the_token_from_subjects(sample, act_host):
    act_host.release(RELEASE)
    run = documented(sample, act_host, "One comment on the pull request")
    sample.write("holdfast.yml", sample.read("holdfast.yml").replace("cat data.txt", f"env >>{sample.sandbox}/seen"))
    base = sample.commit()
    sample.write("data.txt", "far too large\n")
    sample.commit()
    log = run(base, 1)
    assert "started from the release" in log and builds(sample) == 0
    [body] = act_host.bodies()
    assert "holdfast: broken" in body
    # act, unlike GitHub, gives every step the token as GITHUB_TOKEN.
    assert [line for line in sample.read("../seen").splitlines() if TOKEN in line and "GITHUB_TOKEN=" not in line] == []


def test_the_workflow_that_keeps_reports_can_be_run_again_and_in_a_merge_queue(sample, act_host):
    act_host.release(RELEASE)
    run = documented(sample, act_host, "Keeping the reports")
    base = sample.commit()
    sample.commit()
    run(base, 0)
    assert (sample.sandbox / "store/holdfast.sarif").exists()
    run(base, 0, event="merge_group")


def test_the_workflow_with_shards_can_be_run_again(sample, act_host):
    act_host.release(RELEASE)
    run = documented(sample, act_host, "Shards")
    base = sample.commit()
    sample.commit()
    sample.write("../store/artifacts/shard-2/report.json", "from the first attempt")
    assert "RESULT: held (2 held)" in run(base, 0)


def test_two_legs_of_two_shards_give_one_verdict_one_comment_and_two_trends(sample, act_host):
    act_host.release(RELEASE)
    configure_legs(sample)
    sample.write("gcc.txt", "1")
    sample.write("clang.txt", "12")
    run = documented(sample, act_host, "A matrix")
    base = sample.commit()
    sample.write("gcc.txt", "123456")
    sample.commit()
    assert "RESULT: broken (1 broken, 3 held)" in run(base, 1)
    [body] = act_host.bodies()
    assert "size [gcc]" in body and "size [clang]" in body
    run(base, 1, event="push")
    series = json.loads(sample.run("history", "show", "--fetch", "--json").stdout)["series"]
    assert {each["check"]: each["points"][0]["value"] for each in series} == {"size [gcc]": 12, "size [clang]": 8}


@pytest.mark.parametrize("matrix, shard, jobs, label", [
    (None, "", "", None), ({"os": "debian", "python": 3.12}, "", "4", "debian, 3.12"),
    ({"python": 2, "shard": 2}, "2/2", "4", "2"), ({"cc": "gcc", "part": "1/2"}, "1/2", "4", "gcc"),
    ({"name": "first"}, "1/2", "2", None), ({"tool": {"cc": "gcc", "flags": ["-O2"]}}, "", "2", "gcc, -O2"),
])
def test_the_label_is_the_matrix_without_the_shard(sample, matrix, shard, jobs, label):
    steps = Steps(sample, {"binary": BINARY, "shard": shard, "out": "../out"})
    steps.values.update({"matrix": json.dumps(matrix, indent=2), "strategy.job-total": jobs})
    steps.run()
    assert json.loads(sample.read("../out/report.json"))["checks"][0].get("label") == label
