"""The GitLab component and the plain include, under gitlab-ci-local."""
import json
import re
import shutil

import jsonschema
import pytest
import yaml

from conftest import BINARY, ROOT, configure_legs
from histories import values
from holdfast_source import builds, take_holdfast_off_path, write_source
from mock_host import ASSET, READ_ONLY_TOKEN, TOKEN, VERSION, serving
from offline import loopback_only, offline
from sample_gate import write_sample_gate, write_sample_step

COMPONENT = "$CI_SERVER_FQDN/$CI_PROJECT_PATH/holdfast@$CI_COMMIT_SHA"
INCLUDE = "integrations/gitlab/holdfast.gitlab-ci.yml"


@pytest.fixture
def sample(project):
    """It holds the component too: gitlab-ci-local reads a project's own from the work tree, and fetches others."""
    for folder in ("templates", "integrations/gitlab"):
        shutil.copytree(ROOT / folder, project.root / folder)
    project.write(".gitignore", ".gitlab-ci-local/\nholdfast-reports/\n")
    write_sample_gate(project)
    project.base = project.commit()
    project.git("remote", "add", "origin", "https://localhost/demo/gate.git")
    return project


@pytest.fixture
def host():
    with loopback_only(), serving("gitlab") as running:
        yield running


def use_component(project, **inputs):
    named = {name.replace("_", "-"): value for name, value in inputs.items()}
    project.write(".gitlab-ci.yml", yaml.safe_dump({"include": [{"component": COMPONENT, "inputs": named}]}))


def pipeline(project, *options, code=0, on_main=False, more=None):
    """Runs a merge request's pipeline, or the default branch's, and returns its log."""
    project.commit()
    variables = {"GITLAB_CI": "true", "CI_PIPELINE_SOURCE": "merge_request_event",
                 "CI_MERGE_REQUEST_EVENT_TYPE": "detached", "CI_MERGE_REQUEST_DIFF_BASE_SHA": project.base}
    if on_main:
        variables = {"GITLAB_CI": "true", "CI_PIPELINE_SOURCE": "push",
                     "CI_COMMIT_BRANCH": "main", "CI_DEFAULT_BRANCH": "main"}
    variables.update(more or {})
    given = [word for name, value in variables.items() for word in ("--variable", f"{name}={value}")]
    done = project.exec(*offline("gitlab-ci-local"), "--force-shell-executor", "--shell-isolation", "--no-color",
                        "--ignore-predefined-vars", ",".join(variables), *given, *options, code=code)
    return done.stdout if "--preview" in options else done.stdout + done.stderr


def jobs(log):
    return {name.strip(): status for status, name in re.findall(r"^ (PASS|FAIL|WARN)  (.+?)(?:  +.*)?$", log, re.M)}


def checks_run(project, folder):
    report = json.loads(project.read(f"{folder}/report.json"))
    return {check["name"]: check["runs"] for check in report["checks"] if check["runs"]}


def test_the_component_goes_green_and_then_red_on_the_right_line(sample):
    use_component(sample)
    assert jobs(pipeline(sample)) == {"holdfast": "PASS"}

    sample.write("data.txt", "small no longer\n")
    log = pipeline(sample, code=1)
    assert jobs(log) == {"holdfast": "FAIL"}
    assert "holdfast_1_started" in log, "how gitlab-ci-local shows a log section"
    [entry] = json.loads(sample.read("holdfast-reports/holdfast/codequality.json"))
    assert (entry["severity"], entry["location"]) == ("major", {"path": "holdfast.yml", "lines": {"begin": 7}})
    assert "<failure" in sample.read("holdfast-reports/holdfast/junit.xml")


def test_the_test_step_excuses_an_old_flake_and_names_what_the_change_broke(sample):
    write_sample_step(sample)
    use_component(sample)
    sample.base = sample.commit()

    def blame():
        [check] = json.loads(sample.read("holdfast-reports/holdfast/report.json"))["checks"]
        return {test["id"]: test.get("blame") for test in check["tests"]}

    assert jobs(pipeline(sample)) == {"holdfast": "PASS"}
    assert blame() == {"timer": "base", "size": None}
    sample.write("data.txt", "large\n")
    assert jobs(pipeline(sample, code=1)) == {"holdfast": "FAIL"}
    assert blame() == {"timer": "base", "size": "change"}


def test_shards_share_the_runs_and_the_merge_job_judges_the_whole(sample):
    use_component(sample, shards=2, strict=True, job_name="gate")
    sample.write("data.txt", "small no longer\n")
    results = jobs(pipeline(sample, code=1))
    assert results.pop("gate-merge") == "FAIL"
    assert sorted(results.values()) == ["FAIL", "PASS"]
    assert checks_run(sample, "holdfast-reports/gate") == {"size": 7, "unit": 4}
    assert json.loads(sample.read("holdfast-reports/gate/report.json"))["verdict"] == "broken"


@pytest.mark.parametrize("shards", [1, 2])
def test_history_is_written_on_the_default_branch_only_and_also_when_red(sample, shards):
    sample.git("init", "-q", "--bare", "../remote.git")
    sample.write("holdfast.yml",
                 sample.read("holdfast.yml") + f"history: {{ remote: '{sample.sandbox}/remote.git' }}\n")
    use_component(sample, history=True, shards=shards)
    pipeline(sample)
    assert not sample.git("for-each-ref", cwd="../remote.git")
    sample.write("data.txt", "small no longer\n")
    pipeline(sample, on_main=True, code=1)
    assert values(sample, "--fetch") == [16]


def test_the_expanded_component_fits_gitlabs_schema(sample, corpus):
    use_component(sample, shards=3, tags="quick", rules=[{"if": "$CI_COMMIT_TAG"}])
    expanded = yaml.safe_load(pipeline(sample, "--preview"))
    assert expanded["holdfast-shard"]["parallel"] == 3
    assert expanded["holdfast"]["cache"][0]["when"] == "always"
    assert set(expanded["holdfast"]["artifacts"]["reports"]) == {"junit", "codequality", "metrics"}
    schema = json.loads((corpus / "schemas/gitlab-ci.json").read_text())
    jsonschema.validate(expanded, schema)
    jsonschema.validate(next(yaml.load_all((ROOT / "templates/holdfast.yml").read_text(), yaml.SafeLoader)), schema)


def test_the_installer_is_the_actions_and_of_this_version(project):
    project.exec(ROOT / "scripts/generate-gitlab", "generated.yml")
    assert project.read("generated.yml") == (ROOT / INCLUDE).read_text(), "run scripts/generate-gitlab"
    assert f"holdfast_version={VERSION}\n" in project.read("generated.yml")


def commit_source(project):
    write_source(project)
    for words in (["init", "-q", "-b", "v1"], ["add", "-A"], ["commit", "-qm", "source"]):
        project.git(*words, cwd="../source")


def test_the_plain_include_takes_variables_and_finds_holdfast_in_each_way(sample):
    wrapper = f'#!/bin/sh\necho "started from $0"\nexec "{BINARY}" "$@"\n'
    sample.write("../holdfast-1/bin/holdfast", wrapper)
    sample.exec("tar", "-czf", "holdfast.tar.gz", "-C", "..", "holdfast-1")
    commit_source(sample)
    variables = {
        "package": {"HOLDFAST_PACKAGE": "holdfast.tar.gz", "HOLDFAST_TAGS": "quick"},
        "source": {"HOLDFAST_BINARY": "absent", "HOLDFAST_SOURCE": (sample.sandbox / "source").as_uri(),
                   "HOLDFAST_SOURCE_REF": "v1", "HOLDFAST_CHECKS": "size"},
        "absent": {"HOLDFAST_BINARY": "absent"},
        "unsure": {"HOLDFAST_STRICT": "yes"},
    }
    sample.write(".gitlab-ci.yml", yaml.safe_dump({"include": [{"local": INCLUDE}], **{
        name: {"extends": ".holdfast", "variables": {"HOLDFAST_OUT": f"holdfast-reports/{name}", **values}}
        for name, values in variables.items()}}))
    log = pipeline(sample, code=1)
    assert jobs(log) == {"package": "PASS", "source": "PASS", "absent": "FAIL", "unsure": "FAIL"}
    assert re.search(r"> holdfast was not found: ", log) and "must be true or false, not 'yes'" in log
    assert "/holdfast-1/bin/holdfast" in log and builds(sample) == 1
    assert checks_run(sample, "holdfast-reports/package") == {"unit": 4}
    assert checks_run(sample, "holdfast-reports/source") == {"size": 7}


def test_a_release_is_found_beside_the_source_and_must_have_the_right_checksum(sample, host):
    take_holdfast_off_path(sample)
    for folder in (f"/on-gitlab/-/releases/v{VERSION}/downloads", f"/on-github/releases/download/v{VERSION}",
                   f"/spoilt/{VERSION}"):
        host.release(folder)
    host.files[f"/spoilt/{VERSION}/{ASSET}"] += b"\0"
    commit_source(sample)
    variables = {
        "gitlab": {"HOLDFAST_SOURCE": f"{host.url}/on-gitlab.git", "HOLDFAST_SOURCE_REF": f"v{VERSION}"},
        "github": {"HOLDFAST_SOURCE": f"{host.url}/on-github"},
        "branch": {"HOLDFAST_SOURCE": f"{host.url}/on-github", "HOLDFAST_SOURCE_REF": "only-a-clone-will-do"},
        "spoilt": {"HOLDFAST_RELEASE_URL": f"{host.url}/spoilt/{{version}}",
                   "HOLDFAST_SOURCE": (sample.sandbox / "source").as_uri()},
    }
    sample.write(".gitlab-ci.yml", yaml.safe_dump({"include": [{"local": INCLUDE}], **{
        name: {"extends": ".holdfast", "variables": values} for name, values in variables.items()}}))
    log = pipeline(sample, code=1)
    assert jobs(log) == {"gitlab": "PASS", "github": "PASS", "branch": "FAIL", "spoilt": "FAIL"}
    assert f"{ASSET} has the checksum" in log and builds(sample) == 0


def test_a_red_job_caches_its_build_and_the_merge_job_alone_comments(sample, host):
    take_holdfast_off_path(sample)
    commit_source(sample)
    sample.write("holdfast.yml", sample.read("holdfast.yml").replace("cat data.txt", f"env >>{sample.sandbox}/seen"))
    inputs = {"comment": True, "release_url": f"{host.url}/absent", "source": (sample.sandbox / "source").as_uri()}
    use_component(sample, **inputs)
    sample.write("data.txt", "far too large\n")
    pipeline(sample, code=1, more={**host.variables(1), "HOLDFAST_COMMENT_TOKEN": TOKEN})
    assert "holdfast: broken" in host.bodies()[0]
    assert json.loads(sample.read("holdfast-reports/holdfast/report.json"))["git"]["dirty"] is False

    sample.write("data.txt", "small\n")
    log = pipeline(sample, more={**host.variables(2), "HOLDFAST_COMMENT_TOKEN": READ_ONLY_TOKEN})
    assert "warning: the merge request got no comment" in log and builds(sample) == 1

    use_component(sample, **inputs, shards=2, comment_name="holdfast", cache=False, binary=str(BINARY))
    log += pipeline(sample, more={**host.variables(3), "HOLDFAST_COMMENT_TOKEN": TOKEN})
    [body] = host.bodies()
    assert "holdfast: held" in body and [method for method, _ in host.requests].count("PUT") == 2
    assert "the-token-that" not in log + sample.read("../seen")


def test_two_legs_of_two_shards_give_one_verdict_one_comment_and_two_trends(sample, host):
    configure_legs(sample)
    sample.write("gcc.txt", "123456")
    sample.write("clang.txt", "12")
    jobs_of_manual = re.search(r"## A matrix\n.*?```yaml\n(.*?)```", (ROOT / "docs/gitlab.md").read_text(), re.S)[1]
    sample.write(".gitlab-ci.yml", f"include: [{{ local: {INCLUDE} }}]\n{jobs_of_manual}")
    sample.base = sample.commit()
    log = pipeline(sample, code=1, more={**host.variables(1), "HOLDFAST_COMMENT_TOKEN": TOKEN})
    assert "RESULT: broken (1 broken, 3 held)" in log
    [body] = host.bodies()
    assert "size [gcc]" in body and "size [clang]" in body
    pipeline(sample, on_main=True, code=1)
    series = json.loads(sample.run("history", "show", "--fetch", "--json").stdout)["series"]
    assert {each["check"]: each["points"][0]["value"] for each in series} == {"size [gcc]": 12, "size [clang]": 8}


@pytest.mark.parametrize("by, code", [("40%", 0), ("60%", 1)])
def test_the_component_proves_a_claim(sample, by, code):
    sample.write("cost", "t: 10.0 ms\n")
    sample.write("bench.sh", "cat cost\n")
    sample.base = sample.commit()
    sample.write("cost", "t: 5.0 ms\n")
    use_component(sample, prove=f"faster t --by={by} -- sh bench.sh")
    assert "t is 50% faster" in pipeline(sample, code=code)
