"""Every report format, read by tools that are not ours, after subjects that print what formats choke on."""
import html.parser
import json
import re
import shlex
import shutil
from xml.etree import ElementTree

import jsonschema
import junitparser
import pytest
from prometheus_client.openmetrics.parser import text_string_to_metric_families

from conftest import Project, validate
from offline import offline

MARKUP = "]]> <script>alert(1)</script> &amp; a|b `c` ``` *d* [e](//f) www.example.invalid {0} #1 \"q\" \\ 5%0A"
COMMANDS = "::error::forged\n  ::add-mask::forged\nso ##[error]forged\n"
BYTES = b"\x00\x01\x08\x1b[31m\x7f\xc2\x85 \xff\xfe\xc3 \xed\xa0\x80 \xef\xbf\xbf\r::warning::forged\n"
HOSTILE = f"{MARKUP}\n{COMMANDS}".encode() + BYTES


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    """One red run of `check`, whose reports are in out/, with a check of each verdict."""
    project = Project(tmp_path_factory.mktemp("formats"))
    project.write("hostile.txt", HOSTILE)
    project.write("totals.txt", "calm\n")
    project.write("bench.json", json.dumps({MARKUP: 50, "fine": 1}))
    name = html.escape(MARKUP)
    project.write("pass.xml", f'<testsuite><testcase name="{name}"/><testcase name="steady"/></testsuite>')
    project.write("fail.xml", f'<testsuite><testcase name="{name}"><failure>{html.escape(COMMANDS)}</failure>'
                              '</testcase><testcase name="steady"/></testsuite>')
    project.config("""
        totals: { kind: record, run: [cat, totals.txt] }
        speed: { kind: bench, run: [cat, bench.json], hold: { "*": { max: 10 } } }
        crash: { kind: bench, run: "cat hostile.txt; cat hostile.txt >&2; exit 9" }
        unit:
          kind: flake
          runs: 4
          run: if [ $HOLDFAST_RUN = 2 ]; then cp fail.xml $HOLDFAST_REPORT; exit 1; fi; cp pass.xml $HOLDFAST_REPORT
        calm: { kind: flake, run: "true", runs: 2 }
        optional: { kind: flake, run: "cat hostile.txt; false", runs: 2, required: false }
    """)
    project.run("update", "totals")
    project.write("totals.txt", HOSTILE)
    project.commit()
    project.done = project.run("check", "--out", "out", "--annotations", "github", code=1)
    return project


def test_out_holds_every_format_as_valid_utf8(gate):
    names = {"report.json", "junit.xml", "holdfast.sarif", "summary.md", "report.html", "codequality.json",
             "metrics.txt"}
    assert {path.name for path in (gate.root / "out").iterdir()} == names
    for name in names:
        assert not re.search("[\x00-\x08\x0b-\x1f]", (gate.root / "out" / name).read_bytes().decode()), name
    validate(json.loads(gate.read("out/report.json")), "report.schema.json")


def test_only_holdfast_gives_workflow_commands(gate):
    log = gate.done.stdout + gate.done.stderr
    assert "forged" in log and "##[" not in log
    commands = [line for line in re.split("[\r\n]", log) if line.lstrip().startswith("::")]
    ours = re.compile(r"::(error|warning) file=[^,]+,line=\d+,(?:col=\d+,)?title=(\w+)%3A [a-z-]+::.+")
    places = {ours.fullmatch(line).groups() for line in commands}
    assert {name for level, name in places if level == "error"} == {"totals", "speed", "crash", "unit"}
    assert ("warning", "optional") in places


def test_junit_is_read_by_an_independent_parser(gate):
    suites = junitparser.JUnitXml.fromfile(str(gate.root / "out/junit.xml"))
    results = {(case.classname, case.name): [type(each).__name__ for each in case.result]
               for suite in suites for case in suite}
    assert results == {
        ("holdfast", "totals"): ["Failure"], ("holdfast", "speed"): ["Failure"], ("holdfast", "unit"): ["Failure"],
        ("holdfast", "crash"): ["Error"], ("holdfast", "calm"): [], ("holdfast", "optional"): ["Skipped"],
        ("holdfast.speed", MARKUP): ["Failure"], ("holdfast.speed", "fine"): [],
        ("holdfast.unit", MARKUP): ["Failure"], ("holdfast.unit", "steady"): [],
    }
    assert (suites.tests, suites.failures, suites.errors) == (10, 5, 1)


def test_junit_has_its_detail_where_gitlab_looks(gate):
    root = ElementTree.parse(gate.root / "out/junit.xml")
    for case in root.iter("testcase"):
        assert not (case.text or "").strip()
        for result in case.findall("failure") + case.findall("error") + case.findall("skipped"):
            assert result.text.startswith(result.get("message"))
            assert result.get("type") in (None, "broken", "untrusted", "flaky")
    assert MARKUP in root.find(".//testcase[@name='totals']/failure").text
    assert len(root.findall(".//flakyFailure")) == 1


def test_junit_fits_the_xsd(gate, corpus):
    gate.exec("xmllint", "--noout", "--schema", corpus / "schemas/junit-10.xsd", "out/junit.xml")


def test_sarif_fits_the_official_schema(gate, corpus):
    schema = json.loads((corpus / "schemas/sarif-schema-2.1.0.json").read_text())
    jsonschema.validate(json.loads(gate.read("out/holdfast.sarif")), schema)


def sarif_errors(project, path):
    """What Microsoft's validator has against the file, by the standard's rules and GitHub's. It exits 0 regardless."""
    verdict = project.sandbox / "verdict.sarif"
    project.exec(*offline("Sarif.Multitool"), "validate", path, "--rule-kind", "Sarif;Gh", "-o", verdict,
                 "--log", "ForceOverwrite")
    [run] = json.loads(verdict.read_text())["runs"]
    return [result["ruleId"] for result in run["results"] if result.get("level") == "error"]


def test_sarif_passes_githubs_rules(gate):
    assert sarif_errors(gate, "out/holdfast.sarif") == []
    log = json.loads(gate.read("out/holdfast.sarif"))
    log["runs"][0]["results"][0]["locations"] = []
    assert sarif_errors(gate, gate.write("../placeless.sarif", json.dumps(log))) != []


def test_sarif_of_a_command_line_has_places(project):
    project.write("README.md", "# sample\n")
    project.commit()
    project.run("hunt", "--sarif", "out.sarif", "--", "false", code=1)
    results = json.loads(project.read("out.sarif"))["runs"][0]["results"]
    places = [result["locations"][0]["physicalLocation"] for result in results]
    assert {place["artifactLocation"]["uri"] for place in places} == {"README.md"}


def test_code_quality_fits_gitlabs_schema(gate, corpus):
    schema = json.loads((corpus / "schemas/gitlab-codeclimate.json").read_text())
    entries = json.loads(gate.read("out/codequality.json"))
    jsonschema.validate(entries, {"type": "array", "items": schema, "minItems": 5})
    assert len({entry["fingerprint"] for entry in entries}) == len(entries)
    assert all((gate.root / entry["location"]["path"]).is_file() for entry in entries)


def test_metrics_are_read_alike_by_prometheus_and_gitlab(gate):
    text = gate.read("out/metrics.txt")
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    held = {sample.labels["check"]: sample.value for sample in samples if sample.name == "holdfast_check_held"}
    assert held == {"totals": 0, "speed": 0, "crash": 0, "unit": 0, "calm": 1, "optional": 0}
    as_gitlab = [words for line in text.splitlines() if (words := shlex.split(line.split("#")[0]))]
    assert [float(value) for _, value in as_gitlab] == [sample.value for sample in samples]
    assert {50, 0.25} <= {sample.value for sample in samples}


class Rendered(html.parser.HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_markdown_shows_subjects_text_as_text(gate):
    if not shutil.which("cmark-gfm"):
        pytest.skip("cmark-gfm is not installed")
    page = Rendered(gate.exec("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough",
                              "out/summary.md").stdout)
    assert page.tags <= {"h2", "h3", "h4", "p", "table", "thead", "tbody", "tr", "th", "td", "code", "pre", "strong",
                         "sub", "details", "summary"}
    assert page.texts[0] == "❌ holdfast: broken"
    assert page.texts.count(MARKUP) >= 2, "a cell of the numbers' table and one of the tests'"


def test_every_format_is_rendered_from_the_json_alone(gate):
    gate.run("merge", "out/report.json", "--out", "../again", code=1)
    for name in ("junit.xml", "holdfast.sarif", "summary.md", "report.html", "codequality.json", "metrics.txt"):
        assert gate.read(f"../again/{name}") == gate.read(f"out/{name}"), name


def test_a_green_run_is_green_in_every_format(gate):
    done = gate.run("check", "calm", "--out", "../green", "--annotations", "github")
    assert "::error" not in done.stdout
    suites = junitparser.JUnitXml.fromfile(str(gate.sandbox / "green/junit.xml"))
    assert (suites.tests, suites.failures, suites.errors) == (1, 0, 0)
    assert '"error"' not in gate.read("../green/holdfast.sarif")
    assert '"major"' not in gate.read("../green/codequality.json")
    assert gate.read("../green/summary.md").startswith("## ✅ holdfast: held")
