"""The rules of the tree itself: which box may include which, and that the manual covers the product."""
import json
import re

import pytest
import yaml
from conftest import ROOT, validate

PURE = {"base", "numbers", "stats", "testreports", "normalise", "report", "writers"}
# A box may include only those before it.
ORDER = [
    "base",
    "numbers",
    "stats",
    "testreports",
    "normalise",
    "report",
    "writers",
    "store",
    "digest",
    "process",
    "git",
    "workspace",
    "config",
    "checks",
    "gate",
    "why",
    "bisect",
]
LIBRARIES = {
    "yaml-cpp/": {"config"},
    "pugixml": {"testreports", "writers"},
    "git2": {"git", "workspace"},
    "openssl/": {"digest"},
    "re2/": {"base", "normalise"},
    "nlohmann/": {"base"},
    "boost/process": {"process"},
    "boost/math": {"stats"},
    "CLI/": {"cli"},
    "regex>": set(),
}
WORLD = ("unistd.h", "fstream", "iostream", "filesystem", "sys/", "ctime")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def includes():
    for path in [*ROOT.glob("engine/*/**/*.?pp"), *ROOT.glob("cli/*.?pp")]:
        parts = path.relative_to(ROOT).parts
        for name in re.findall(r'^#include [<"](.*[>"])', path.read_text(), re.M):
            yield path, parts[1] if parts[0] == "engine" else "cli", name


def test_includes_point_one_way():
    assert sorted(ORDER) == sorted(path.name for path in (ROOT / "engine").iterdir() if path.is_dir())
    for path, box, name in includes():
        if box != "cli":
            assert not name.startswith("cli/"), path
            if name.startswith("holdfast/"):
                assert ORDER.index(name.split("/")[1]) <= ORDER.index(box), (path, name)
        assert box not in PURE or not name.startswith(WORLD), (path, name)


def test_each_library_stays_in_its_box():
    for path, box, name in includes():
        assert all(box in boxes for prefix, boxes in LIBRARIES.items() if name.startswith(prefix)), (path, name)


def test_no_kind_of_check_knows_another():
    for path, _, name in includes():
        if path.parent.parent.name == "checks" and (other := re.match(r"holdfast/checks/(\w+)/", name)):
            assert other.group(1) == path.parent.name, (path, name)


def test_every_rule_is_in_the_manual():
    ids = [
        rule
        for path in ROOT.glob("engine/**/*.?pp")
        for rule in re.findall(r'Rule \w+\{\s*"([a-z-]+)"', path.read_text())
    ]
    assert len(ids) > 50
    assert [rule for rule in ids if f"`{rule}`" not in MANUAL] == []


def test_every_command_and_option_is_in_the_manual_and_help_has_examples(project):
    commands = re.findall(r"^  ([a-z]+)  ", project.run("--help").stdout, re.M)
    assert len(commands) >= 16
    for command in commands:
        text = project.run(command, "--help").stdout
        assert re.search(r"\nExamples?:\n  .*holdfast ", text), command
        assert re.search(rf"`(holdfast )?{command}\b", MANUAL), command
        assert [
            flag for flag in re.findall(r"^ +(?:-\w, )?(--[a-z-]+)", text, re.M) if not re.search(rf"{flag}\b", MANUAL)
        ] == []


def test_every_key_is_in_the_manual():
    keys = set()
    json.loads(
        (ROOT / "schemas/config.schema.json").read_text(),
        object_hook=lambda node: keys.update(node.get("properties", [])) or node,
    )
    assert [key for key in keys if not re.search(rf"`{key}[`:]|\b{key}:", MANUAL)] == []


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
