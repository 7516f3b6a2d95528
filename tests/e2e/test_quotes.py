"""A quoted figure is read rightly or refused, however it is written."""
import random

import pytest
from conftest import rules

MARKER = "<!-- holdfast: b/{} -->"
# Each unit, with its size in what the benchmark prints.
UNITS = {
    "us": {"µs": 1, "μs": 1, "us": 1, "&mu;s": 1, "&micro;s": 1, "&#181;s": 1, "&#x3BC;s": 1, "microseconds": 1,
           "ms": 1e3, "s": 1e6, "ns": 1e-3},
    "B": {"B": 1, "bytes": 1, "kB": 1e3, "MB": 1e6, "KiB": 1024, "MiB": 2**20},
    "": {"": 1, "tests": 1},
}
SPACES = [" ", "&nbsp;", "\u00a0", "&thinsp;", "&#8239;"]
MARKUP = ["{d}{s}{u} {m}", "**{d}{s}{u}** {m}", "**{d}**{s}{u}{m}", "`{d} {p}` {m}", "[{d}{s}{u}](a/1.html) {m}",
          "<b>{d}</b>{s}<i>{u}</i> {m}", "_{d}{s}{u}_ {m}", "~{d}{s}{u} {m}", "{d}{m}{s}{u}", "{d}{s}{u}[^1] {m}",
          "| a | b |\n|---|---|\n| 7 | {d}{s}{u} {m} |", "> - {d}{s}{u}\n>   {m}"]


def true_figure(generator, name):
    """A paragraph, and the line of output that makes it true."""
    printed = generator.choice(list(UNITS))
    unit, size = generator.choice(list(UNITS[printed].items()))
    whole = generator.randrange(11, 10 ** generator.randrange(2, 7))
    digits, value = generator.choice([(f"{whole}", whole), (f"{whole:,}", whole), (f"{whole / 10:.1f}", whole / 10),
                                      (f"{whole / 100:,.2f}", whole / 100), (f"{whole}e-2", whole / 100)])
    plain = unit if "&" not in unit else "µs"
    text = generator.choice(MARKUP).format(d=digits, s=generator.choice(SPACES), u=unit, p=plain, m=MARKER.format(name))
    return text, lambda factor: f"{name}: {value * size * factor:.6f} {printed}"


def test_update_leaves_every_true_figure_and_none_holds_once_it_has_doubled(project):
    generator = random.Random(22)
    figures = [true_figure(generator, f"n{index}") for index in range(1500)]
    doc = "".join(f"{text}\n\n" for text, _ in figures).encode()
    project.write("README.md", doc)
    project.config("b: { kind: bench, run: cat result, runs: 2 }")
    project.write("result", "\n".join(line(1) for _, line in figures))
    assert project.check("update")["result"] == "UNCHANGED" and (project.root / "README.md").read_bytes() == doc
    project.run("check")
    project.write("result", "\n".join(line(2) for _, line in figures))
    assert [number["verdict"] for number in project.check("check", code=1)["numbers"]] == ["broken"] * len(figures)
    project.run("update")
    project.run("check")


@pytest.mark.parametrize("figure", [
    "5 × 10⁻⁵ s", "5 × 10<sup>-5</sup> s", "5 &times; 10^-5 s", "$5 \\times 10^{-5}$ s", "50 мкс", "50 Mikrosek.",
    "50 &mikro;s", "49½ µs", "49&frac12; µs", "50&nbsp;000 ns", "**50**,000 ns", "50 µs<sup>2</sup>",
    "| Time (мкс) |\n|---|\n| 50",
])
def test_a_figure_that_is_not_understood_is_neither_held_nor_rewritten(project, figure):
    doc = f"{figure} {MARKER.format('t')}\n".encode()
    project.write("README.md", doc)
    for printed in ("50 ms", "5 s", "10 s", "0 ns", "2 us"):
        project.config(f"b: {{ kind: bench, run: echo t {printed}, runs: 2 }}")
        assert project.run("check", code=None).returncode in (2, 3)
        assert project.run("update", code=None).returncode in (2, 3)
        assert (project.root / "README.md").read_bytes() == doc


def test_a_constant_must_match_to_its_precision_and_noise_has_a_margin(project):
    project.write("Readme.md", f"It passes all 652 {MARKER.format('passed')} examples.")
    for printed, code in (("652", 0), ("651", 1), ("600", 1), ("60$HOLDFAST_RUN", 0), ("50$HOLDFAST_RUN", 1)):
        project.config(f"b: {{ kind: bench, run: echo passed {printed} }}")
        project.run("check", code=code)


def test_a_doc_or_a_result_in_another_encoding_is_refused(project):
    project.config("b: { kind: bench, run: cat result, runs: 2 }")
    project.write("result", "t 50 ms")
    project.write("README.md", "Caf\xe9".encode("latin-1"))
    project.run("check")
    project.write("README.md", f"50 \xb5s {MARKER.format('t')}".encode("latin-1"))
    assert "not in UTF-8" in project.run("check", code=2).stderr
    project.write("README.md", "")
    project.write("result", "t 1250.5 ms".encode("utf-16"))
    check = project.check("check", code=3)
    assert rules(check) == ["benchmark-failed"] and "not UTF-8" in check["summary"]


def test_a_glob_leaves_out_what_git_ignores(project):
    project.write("holdfast.yml", "docs: '**/*.md'\nchecks: { b: { kind: bench, run: echo t 5 ms } }")
    project.write(".gitignore", "vendor\nnotes.md")
    project.commit()
    names = ("new/a.md", "vendor/deep/a.md", "new/notes.md")
    for name in names:
        project.write(name, f"9 ms {MARKER.format('t')}")
    project.run("update")
    assert [project.read(name)[0] for name in names] == ["5", "9", "9"]


def test_a_long_doc_needs_little_more_memory_than_its_size(project):
    project.config("b: { kind: bench, run: echo t 5 ms }")
    project.write("README.md", "Some *more* [text](a).\n\n" * 800_000 + f"9 ms {MARKER.format('t')}")
    assert "stale-quote" in project.capped(400, "check", code=1).stdout
