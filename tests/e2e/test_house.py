"""The manual covers the product, and its examples work."""
import json
import re

import pytest
import yaml
from conftest import ROOT, validate
from installing import BUILD

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


@pytest.mark.parametrize("what, path", [("schema", "schemas/config.schema.json"), ("reference", "docs/reference.md")])
def test_a_generated_file_is_up_to_date(project, what, path):
    assert project.run("manual", what).stdout == (ROOT / path).read_text(), "run scripts/generate"


def test_a_program_that_links_the_engine_is_not_taken_for_a_runner_that_it_only_names(project):
    check = project.check("test", "--", BUILD / "tests/unit_tests", "[base]")
    assert {"label": "runner", "value": "catch2 (detected)"} in check["facts"] and check["tests"]


def test_every_rule_is_in_the_manual():
    ids = [
        rule
        for path in ROOT.glob("engine/**/*.?pp")
        for rule in re.findall(r'Rule \w+\{\s*"([a-z-]+)"', path.read_text())
    ]
    assert len(ids) > 50
    assert [rule for rule in ids if f"`{rule}`" not in MANUAL] == []


def test_every_commands_help_has_examples(project):
    commands = re.findall(r"^  ([a-z]+)  ", project.run("--help").stdout, re.M)
    assert len(commands) >= 16
    for command in commands:
        assert re.search(r"\nExamples?:\n  .*holdfast ", project.run(command, "--help").stdout), command


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "ARCHITECTURE.md", ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name
)
def test_a_pages_links_lead_somewhere_and_its_examples_work(project, page):
    """Each holdfast.yml must validate. In a console block marked `tested`, each command must print the lines below
    it, in order; `...` stands for anything."""
    text = page.read_text()
    assert text.startswith("# ")
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    for language, block in re.findall(r"^```(yaml|console tested)\n(.*?)^```", text, re.M | re.S):
        if language == "yaml" and re.search(r"^version: 1", block, re.M):
            project.write("holdfast.yml", block)
            project.write("README.md", "")
            project.run("validate")
            # PyYAML follows YAML 1.1, in which the key `off` is a boolean.
            as_json = json.dumps(yaml.safe_load(block), default=str).replace('"false":', '"off":')
            validate(json.loads(as_json), "config.schema.json")
        elif language != "yaml":
            for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
                output = project.exec("sh", "-c", f"exec 2>&1; {command}", code=None).stdout
                pattern = ".*?".join(re.escape(" ".join(part.split())) for part in expected.split("..."))
                assert re.fullmatch(pattern, " ".join(output.split())), output
