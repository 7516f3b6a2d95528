"""holdfast.yml: errors, anchors, limits, files as people save them, and its schema."""
import json
import re

import pytest
import yaml
from conftest import ROOT, validate

CLEAN = """\
version: 1
defaults:
  timeout: 1.5 s
  strict: true
checks:
  größe:
    kind: bench
    run: [echo, "p50: 37 ms"]
    hold:
      p50:
        max: 36 ms
        spread: 10%
"""


def errors(project, text):
    project.write("holdfast.yml", text)
    return project.run("check", code=2).stderr


def test_every_error_is_listed_with_its_place_and_nothing_runs(project):
    output = errors(
        project,
        """
        version: 1
        checks:
          fine: { kind: flake, run: touch ran }
          a:
            kind: bench
            run: ./bench
            tiemout: 1m
            runs: many
            drop: '(unclosed'
            runs: 3
            hold:
              p50: { max: 2 Mb }
          b:
            kind: flake
            run: ./test
            quarantine:
              - { test: x, until: 2027-02-30, reason: y }
        """,
    )
    assert re.findall(r"^holdfast.yml:(\d+:\d+): error", output, re.M) == [
        "7:5",
        "8:11",
        "9:11",
        "10:5",
        "12:19",
        "17:27",
    ]
    assert "Did you mean 'timeout'?\n  7 |     tiemout: 1m\n    |     ^\n" in output
    assert "duplicate key 'runs' (first on line 8)" in output
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "expected a mapping"),
        ("checks: {a: {<<: {kind: flake}, <<: {run: x}}}", "duplicate key '<<'"),
        ("version: 2\nchecks: {a: {kind: flake, run: x}}", "version 1 only"),
        ("version: 1\nchecks: {}", "could never fail"),
        ("checks: {a: {run: x}}", "'kind' is missing"),
        ("checks: {a: {kind: flaky, run: x}}", "Did you mean 'flake'?"),
        ("checks: {a: {kind: flake}}", "'run' is missing"),
        ("checks: {a: {kind: flake, run: []}}", "the command is empty"),
        ("checks: {../a: {kind: flake, run: x}}", "a check's name"),
        ("checks:\n  a:\n    kind: flake\n    run: ! grep x y", "leading !"),
        ("checks:\n  a:\n    kind: flake\n    run: 'echo", "never closed"),
        ("checks:\n\ta:\n\t\tkind: flake", "tabs"),
        ("checks: {a: {kind: flake, run: x}}\n---\nchecks: {}", "second YAML document"),
        ("checks: &a {a: *a}", "inside its own anchor"),
        ("checks: {a: {kind: bench, run: x, hold: {p50: {better: lower}}}}", "could never fail"),
        ("checks: {a: {kind: bench, run: x, hold: {p50: {min: 2 s, max: 5 ms}}}}", "could never hold"),
        ("checks: {a: {kind: bench, run: x, hold: {p50: {max: 1,5 s}}}}", "a comma ends the value"),
        ("docs: [GUIDE.md]\nchecks: {a: {kind: flake, run: x}}", "there is no file GUIDE.md"),
        (", x", "error"),
    ],
)
def test_a_mistake_is_named(project, text, message):
    assert message in errors(project, text)


@pytest.mark.parametrize(
    "text, message",
    [
        ("# " + "x" * (1 << 20), "limit of 1 MiB"),
        ("a: " + "[" * 100_000, "limit of 32 levels"),
        ("x-0: &a0 [x]\n" + "".join(f"x-{i}: &a{i} [{f'*a{i - 1}, ' * 9}]\n" for i in range(1, 30)), "limit of 8 MiB"),
        ("x-0: &a0 [x]\n" + "".join(f"x-{i}: &a{i} [*a{i - 1}]\n" for i in range(1, 99)), "limit of 32 levels"),
    ],
    ids=["size", "nesting", "aliases", "nesting-by-alias"],
)
def test_input_past_a_limit_is_refused_in_little_memory(project, text, message):
    project.write("holdfast.yml", text)
    assert message in project.capped(300, "validate", code=2).stderr


def test_defaults_anchors_and_merges(project):
    project.write(
        "holdfast.yml",
        """
        version: 1
        defaults: { env: { A: default, B: default }, setup: echo x >> setups }
        x-short: &short { kind: flake, runs: 2, run: 'echo $A $B >> seen' }
        checks:
          one: *short
          two: { runs: 3, <<: *short }
          three: { <<: [{ runs: 4 }, *short], env: { B: own }, setup: [] }
        """,
    )
    assert [check["runs"] for check in project.report("check")["checks"]] == [2, 3, 4]
    assert project.read("seen") == "default default\n" * 5 + "default own\n" * 4
    assert project.read("setups") == "x\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.rstrip().encode(),
        ("---\n" + CLEAN + "...\n").encode(),
        CLEAN.replace("max: ", "max:\t").encode(),
        *(
            CLEAN.replace(*change).encode()
            for change in [
                ("10%", "10 %"),
                ("10%", "0.1"),
                ("36 ms", "36ms"),
                ("36 ms", "36 MS"),
                ("1.5 s", "1,5 s"),
                ("true", "yes"),
            ]
        ),
    ],
    ids=range(12),
)
def test_a_file_as_people_save_it_gives_the_same_result(project, data):
    project.write("holdfast.yml", data)
    check = project.check("check", code=1, env={"LC_ALL": "de_DE.UTF-8", "TZ": "Asia/Tokyo"})
    assert (check["name"], check["strict"], check["numbers"][0]["promise"]) == ("größe", True, "max 36 ms, spread 10%")


def test_it_is_found_upward_and_paths_are_relative_to_it(project):
    project.write("my project/holdfast.yaml", "checks: {a: {kind: flake, run: [cat, data file], runs: 2}}")
    project.write("my project/data file", "x")
    project.write("my project/deep/er/x", "")
    project.run("check", cwd="my project/deep/er")
    project.run("check", "--config", "my project/holdfast.yaml")
    assert "holdfast init" in project.run("check", code=2).stderr


def test_validate_lists_the_checks_and_runs_nothing(project):
    project.config("a: { kind: bench, run: touch ran, tags: slow }")
    assert re.search(r"a +bench +\[slow\] +sh -ec 'touch ran'", project.run("validate").stdout)
    assert json.loads(project.run("validate", "--json").stdout)["checks"][0]["serial"] is True
    assert not (project.root / "ran").exists()


SCHEMA = json.loads((ROOT / "schemas/config.schema.json").read_text())


def resolved(node):
    while "$ref" in node:
        target = SCHEMA
        for step in node["$ref"].split("/")[1:]:
            target = target[step]
        node = {**target, **{key: value for key, value in node.items() if key != "$ref"}}
    return node


def mappings(node, wrap):
    """Each mapping that the schema describes, with a function that puts one into a whole configuration."""
    node = resolved(node)
    if "properties" in node and "allOf" not in node:
        yield node, wrap
        for key, child in node["properties"].items():
            yield from mappings(child, lambda value, key=key: wrap({key: value}))
    if isinstance(node.get("additionalProperties"), dict):
        yield from mappings(node["additionalProperties"], lambda value: wrap({"name": value}))
    if "items" in node:
        yield from mappings(node["items"], lambda value: wrap([value]))
    for branch in node.get("allOf", []):
        kind = branch["if"]["properties"]["kind"]["const"]
        yield from mappings(branch["then"], lambda value, kind=kind: wrap({"kind": kind, "run": "x", **value}))
    for branch in node.get("anyOf", []) + node.get("oneOf", []):
        yield from mappings(branch, wrap)


def test_the_schema_and_the_code_know_the_same_keys(project):
    found = list(mappings(SCHEMA, lambda value: value))
    assert len(found) >= 10
    for node, wrap in found:
        output = errors(project, json.dumps(wrap({"qqqqqqqq": 1})))
        known = re.search(r"unknown key 'qqqqqqqq'. The keys here are: (.*)", output).group(1).split(", ")
        assert sorted(known) == sorted(node["properties"])
        assert set(re.findall(r"the key '(\w+)' is missing", output)) >= set(node.get("required", []))
        assert all(resolved(child).get("description") for child in node["properties"].values())


def test_the_schema_and_the_code_agree_on_words_and_types(project):
    wrong = {"boolean": "perhaps", "integer": "1.5", "string": {"a": 1}}
    for node, wrap in mappings(SCHEMA, lambda value: value):
        for key, child in node["properties"].items():
            child = resolved(child)
            good = child.get("enum", []) + {"boolean": [True], "integer": [child.get("minimum", 1)]}.get(
                str(child.get("type")), []
            )
            for value in good:
                project.write("holdfast.yml", json.dumps(wrap({key: value})))
                # The keys that are left out may be errors, but the file must have been judged.
                done = project.run("validate", code=None)
                is_refused = bool(re.search(r"^holdfast.yml:\d+:\d+: error: ", done.stderr, re.M))
                assert done.returncode == (2 if is_refused else 0) and f"error: {key}:" not in done.stderr, done.stderr
            if str(child.get("type")) in wrong:
                assert f"error: {key}:" in errors(project, json.dumps(wrap({key: wrong[child["type"]]})))


@pytest.mark.parametrize(
    "files, command",
    [
        ({"CMakeLists.txt": "add_test(a a)", "Makefile": ""}, "ctest"),
        ({"Cargo.toml": ""}, "cargo test"),
        ({"go.mod": "", "a_test.go": "func TestA"}, "go test"),
        ({"pyproject.toml": "", "setup.py": ""}, "pytest"),
        ({"package.json": '{"scripts": {"test": "jest"}}'}, "npm test"),
        ({"package.json": "{}", "a.test.js": ""}, "node --test"),
        ({"Makefile": "check:\n"}, "make check"),
        ({}, "exit 1"),
    ],
)
def test_init_writes_a_configuration_that_validates(project, files, command):
    for name, text in files.items():
        project.write(name, text)
    project.run("init", "--no-run")
    listing = project.run("validate").stdout
    written_checks = 2 if files else 1
    assert f"{written_checks} check" in listing and command in listing
    written = project.read("holdfast.yml")
    validate(yaml.safe_load(written), "config.schema.json")
    project.write("holdfast.yml", written.replace("\n  # ", "\n  "))
    assert f"{written_checks + 2} checks" in project.run("validate").stdout


def test_init_gives_a_working_gate_and_never_overwrites(project):
    project.write("Makefile", "all:\n\ttouch built\ntest:\n\ttest -e built -a ! -e bug\n")
    project.run("init")
    project.run("check")
    project.write("bug", "")
    project.run("check", code=1)
    project.write("holdfast.yml", "mine")
    project.run("init", code=2)
    assert project.read("holdfast.yml") == "mine"


def test_on_github_an_error_is_annotated_on_its_line(project):
    project.config("a: { kind: flake, run: x }\nb: { kind: flake, run: x, tiemout: 1s }")
    assert "::error" not in project.run("check", code=2).stderr
    output = project.run("check", env={"GITHUB_ACTIONS": "true"}, code=2).stderr
    assert "::error file=holdfast.yml,line=4,col=29,title=configuration%3A invalid::unknown key 'tiemout'" in output
