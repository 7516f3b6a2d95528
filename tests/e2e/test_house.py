"""The rules of the tree itself: which layer may include which, and that the manual covers the product."""
import json
import re

import pytest
import yaml
from conftest import ROOT, validate
from installing import BUILD

PURE = ["base", "diff", "numbers", "markdown", "stats", "testreports", "normalise", "report", "writers"]
# A layer may include only those before it.
LAYERS = [*PURE, "store", "digest", "process", "platform", "git", "workspace", "history", "config", "checks", "sides",
          "gate", "bisect"]
LIBRARIES = {
    "yaml-cpp/": {"config"},
    "pugixml": {"testreports", "writers"},
    "git2": {"base", "diff", "git", "workspace"},
    "openssl/": {"digest", "writers"},
    "re2/": {"base", "normalise"},
    "nlohmann/": {"base"},
    "utf8proc": {"base"},
    "cmark-gfm": {"markdown"},
    "boost/process": {"platform"},
    "boost/math": {"stats"},
    "CLI/": {"cli"},
    "fmt/": {*LAYERS, "cli"},
    "regex>": set(),
}
IMPURE = ("fstream", "iostream", "filesystem", "ctime")
# Only the files in these folders may name a benchmark harness or a test runner.
ADAPTERS = (
    "engine/numbers/harnesses/",
    "engine/checks/bench/adapters/",
    "engine/checks/flake/runners/",
    "engine/checks/launchers.",
    "engine/gate/init/",
    "engine/testreports/",
    "engine/normalise/",
)
TOOLS = re.compile(
    r"benchmarkdotnet|catch2|criterion|ctest|divan|go test|google.?benchmark|googletest|gtest|hyperfine|\bjest|jmh"
    r"|libtest|mitata|mocha|nextest|pytest|rspec|surefire|vitest",
    re.I,
)
SOURCES = {
    str(path.relative_to(ROOT)): path.read_text()
    for pattern in ("engine/*/**/*.?pp", "include/holdfast/*/**/*.hpp", "cli/*.?pp")
    for path in ROOT.glob(pattern)
}
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def layer_of(path):
    return re.sub(r"^(engine|include/holdfast|holdfast)/", "", path).split("/")[0]


def includes():
    for path, text in SOURCES.items():
        for name in re.findall(r'^#include [<"](.*[>"])', text, re.M):
            yield path, layer_of(path), name


def test_includes_point_one_way():
    assert sorted(LAYERS) == sorted(path.name for path in (ROOT / "engine").iterdir() if path.is_dir())
    order = [*LAYERS, "cli"]
    for path, layer, name in includes():
        if name.startswith(("holdfast/", "engine/", "cli/")):
            assert order.index(layer_of(name)) <= order.index(layer), (path, name)
        assert layer not in PURE or not name.startswith(IMPURE), (path, name)


def test_each_library_stays_in_its_layer():
    for path, layer, name in includes():
        assert all(layer in own for prefix, own in LIBRARIES.items() if name.startswith(prefix)), (path, name)


def test_only_the_platform_folder_includes_the_systems_headers():
    def is_portable(name):
        is_standard = re.fullmatch(r"[a-z_]+>", name) and name != "csignal>"
        return is_standard or name.startswith(("holdfast/", "engine/", "cli/", "quoted/", *LIBRARIES))

    assert not is_portable("unistd.h>") and not is_portable("sys/stat.h>")
    for path, layer, name in includes():
        assert layer == "platform" or (is_portable(name) and not name.startswith("engine/platform/")), (path, name)


def test_only_adapters_name_a_harness_or_a_runner():
    naming = [path for path, text in SOURCES.items() if TOOLS.search(re.sub(r"(?<!:)//.*", "", text))]
    assert len(naming) > 20
    assert [path for path in naming if not path.startswith(ADAPTERS)] == []


def test_no_kind_of_check_knows_another_and_only_their_table_knows_any():
    for path, layer, name in includes():
        # The test step runs and counts tests with the hunt's parts.
        own = path.replace("/checks/step/", "/checks/step/checks/flake/")
        if layer != "cli" and (kind := re.search(r"checks/(\w+)/", name)):
            assert f"/checks/{kind.group(1)}/" in own or path == "engine/gate/kinds.cpp", (path, name)
    assert [path for path, text in SOURCES.items() if "dynamic_cast" in text] == []


@pytest.mark.parametrize("what, path", [("schema", "schemas/config.schema.json"), ("reference", "docs/reference.md")])
def test_a_generated_file_is_up_to_date(project, what, path):
    assert project.run("manual", what).stdout == (ROOT / path).read_text(), "run scripts/generate"


def test_a_program_written_against_the_first_release_still_works(project):
    assert project.exec(BUILD / "tests/first_release_client").stdout.splitlines() == [
        "001 3 ms",
        "speed BEYOND-LIMIT broken 1",
        "speed HELD held 0",
        "constant max 50 ms",
        "hunt FLAKY broken 1",
        "one 2 FLAKY flaky-test",
        "<?xml",
        "2 exit 0",
        "verify REPRODUCED held 0",
        "refused",
    ]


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
