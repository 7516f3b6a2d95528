"""The manual covers the product, and its examples work."""
import json
import re
import sys

import pytest
import yaml
from conftest import ROOT, validate
from installing import BUILD

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
GENERATED = {"reference.md", "rules.md"}


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """The names that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor, if any, of each link within the repository."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [(page.parent / path if path else page, anchor) for path, anchor in found]


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("what, path", [("schema", "schemas/config.schema.json"), ("reference", "docs/reference.md")])
def test_a_generated_file_is_up_to_date(project, what, path):
    assert project.run("manual", what).stdout == (ROOT / path).read_text(), "run scripts/generate"


def test_a_program_that_links_the_engine_is_not_taken_for_a_runner_that_it_only_names(project):
    check = project.check("test", "--", BUILD / "tests/unit_tests", "[base]")
    assert {"label": "runner", "value": "catch2 (detected)"} in check["facts"] and check["tests"]


def test_the_page_of_rules_is_up_to_date(project):
    page = project.exec(sys.executable, ROOT / "scripts/lib/rules_page.py").stdout
    assert page.count("\n| `") > 100
    assert page == (ROOT / "docs/rules.md").read_text(), "run scripts/generate"


def test_the_manual_stays_short():
    written = [page for page in ROOT.glob("docs/**/*.md") if page.name not in GENERATED]
    assert len(written) <= 20
    assert sum(len(page.read_text().split()) for page in written) <= 22_000


def test_the_index_links_every_page():
    index = ROOT / "docs/README.md"
    assert set(ROOT.glob("docs/*.md")) - {target for target, _ in links(index)} == {index}


def test_every_commands_help_has_examples(project):
    commands = re.findall(r"^  ([a-z]+)  ", project.run("--help").stdout, re.M)
    assert len(commands) >= 16
    for command in commands:
        assert re.search(r"\nExamples?:\n  .*holdfast ", project.run(command, "--help").stdout), command


@pytest.mark.parametrize("page", [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))], ids=name_of)
def test_a_pages_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target), f"{target}#{anchor}"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "ARCHITECTURE.md", ROOT / "CONTRIBUTING.md"], ids=name_of)
def test_a_pages_examples_work(project, page):
    """Each holdfast.yml must validate. In a console block marked `tested`, each command must print the lines below
    it, in order; `...` stands for anything."""
    text = page.read_text()
    assert text.startswith("# ")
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
