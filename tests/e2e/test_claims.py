"""What a report says is true of the run, and users' words stay words in it."""
import json
import shlex

import pytest
from conftest import finding, rules
from recording import record

SUITE = '#!/bin/sh\necho "$*" >> arguments; echo 1..2; echo ok - a; echo ok - b\n'
SHUFFLING = "runner: {shuffle: [--shuffle, $HOLDFAST_SEED]}"


def test_flags_reach_the_tests_behind_a_shell(project):
    project.write("suite", SUITE)
    project.config(f"u: {{kind: flake, runs: 2, run: [bash, -ec, ./suite], {SHUFFLING}}}")
    project.run("check")
    assert "--shuffle" in project.read("arguments")


@pytest.mark.parametrize("order, claim", [("cat", "no sign that it did"), ("tac", "shuffled by")])
def test_shuffled_is_said_only_if_the_order_varied(project, order, claim):
    project.write("suite", "#!/bin/sh\necho 1..2\n"
                           f"printf 'ok - a\\nok - b\\n' | if [ $HOLDFAST_RUN = 1 ]; then cat; else {order}; fi\n")
    project.config(f"u: {{kind: flake, runs: 2, run: [./suite], {SHUFFLING}}}")
    assert claim in project.run("check", "--verbose").stdout


def test_a_script_is_no_shell_though_its_name_ends_like_one(project):
    project.write("measure.sh", '#!/bin/sh\necho "size: 5 B" > "$2"\n')
    project.run("repeat", "--runs", "2", "--", "./measure.sh", "-c", "$HOLDFAST_REPORT")
    assert not (project.root / "$HOLDFAST_REPORT").exists()


def test_the_policys_origin_survives_a_merge_of_shards(project):
    project.config("u: {kind: flake, runs: 4, run: 'true'}")
    commit = project.commit()
    assert "policy-from" not in rules(project.check("check"))
    for shard in (1, 2):
        project.run("check", "--policy-from", "HEAD", "--shard", f"{shard}/2", "--out", f"../shard{shard}")
    merged = project.check("merge", "../shard1/report.json", "../shard2/report.json")
    assert commit[:7] in finding(merged, "policy-from")["message"]


@pytest.mark.parametrize("secret", ["true", "null", "runs"])
def test_a_secret_that_is_a_word_of_json_leaves_the_shards_whole(project, secret):
    project.config("u: {kind: flake, runs: 4, run: 'echo $S; exit 1', secrets: [S]}")
    for shard in (1, 2):
        project.run("check", "--shard", f"{shard}/2", "--out", f"s{shard}", env={"S": secret}, code=1)
    assert project.check("merge", "s1/report.json", "s2/report.json", code=1)["runs"] == 4


def test_a_mention_in_a_name_pings_nobody(project):
    case = '<testsuite><testcase name="@team #12 `x">{}</testcase></testsuite>'
    project.write("1.xml", case.format(""))
    project.write("2.xml", case.format('<failure message="ask @owner"/>'))
    project.run("hunt", "--from", "1.xml", "2.xml", "--markdown", "s.md", code=1)
    page = project.exec("cmark-gfm", "--unsafe", "-e", "table", "s.md").stdout
    outside_code = "".join(part.rpartition("</code>")[2] for part in page.split("<code"))
    assert "@team" in page and "@" not in outside_code and "#12" not in outside_code


def test_advice_quotes_the_configurations_path(project):
    project.write("my gates/$x.yml", "checks: {u: {kind: flake, runs: 2, run: 'exit $((HOLDFAST_RUN % 2))'}}")
    report = project.run("check", "--config", "my gates/$x.yml", "--json", code=1).stdout
    advice = json.loads(report)["checks"][0]["next"]
    assert shlex.quote("my gates/$x.yml") in advice


def test_an_excerpt_keeps_the_cause_from_far_above(project):
    project.config("b: {kind: bench, run: 'echo \"a.c:3: error: no type\" >&2; seq 500 >&2; exit 1'}")
    assert "a.c:3: error: no type" in project.run("check", code=None).stdout


@pytest.mark.parametrize("text, warned", [(r"\033[31mred\033[0m", True), ("red", False)])
def test_update_says_when_it_strips_colour(project, text, warned):
    project.write("print", f"#!/bin/sh\nprintf '{text}\\n'\n")
    project.config("r: {kind: record, run: [./print]}")
    assert ("colour codes" in project.run("update").stdout) == warned


@pytest.mark.parametrize("start, code", [("**", 1), ("$(pwd)", 1), ("in ", 0)])
def test_only_a_path_that_starts_in_tmp_is_temporary(project, start, code):
    project.write("out", f"{start}/tmp/first\n")
    made = record(project, "--", "cat", "out")
    project.write("out", f"{start}/tmp/second\n")
    project.run("verify", made["id"], code=code)


def test_a_noisy_quote_is_inconclusive_and_a_bound_is_the_way_out(project):
    project.config("b: {kind: bench, warmup: 0, run: 'echo size: $((HOLDFAST_RUN % 2 * 20 + 10)) B'}")
    project.write("README.md", "Takes 90 B <!-- holdfast: b/size -->")
    check = project.check("check")
    assert check["verdict"] == "inconclusive" and "max or min" in finding(check, "quote-unstable")["next"]
    project.write("README.md", "Under 5 B <!-- holdfast: b/size max -->")
    project.run("check", code=1)
    project.run("update")
    project.run("check", "--strict")
