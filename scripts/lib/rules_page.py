"""Prints docs/rules.md, from the definitions of the rules in engine/ and cli/."""
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]

# In the page's order. A rule belongs to the job with the innermost folder that holds its definition.
JOBS = {
    "The gate": ("engine/gate", "cli"),
    "The two sides": ("engine/checks",),
    "Regressions, blame and weakened gates": ("engine/report",),
    "Benchmarks": ("engine/bench",),
    "Profiles": ("engine/profile",),
    "Tests and hunts": ("engine/testing",),
    "The test step": ("engine/testing/step",),
    "Why a test is flaky": ("engine/testing/why",),
    "Records": ("engine/record",),
    "Bisect": ("engine/bisect",),
}
EFFECTS = ("broken", "untrusted", "inconclusive", "warning", "note")

INTRODUCTION = """\
# Rule ids

Each finding in a report has a rule id, such as `[flaky-test]`. Its effect is the least grave
[verdict](gate.md#verdicts-and-exit-codes) that the check can then have; a warning or a note changes no verdict.
`scripts/generate` writes this page from the rules' definitions.
"""

LITERAL = r'"((?:[^"\\]|\\.)*)"'
START = re.compile(r'\bRule\s+\w+\s*\{\s*"')
DEFINITION = re.compile(
    r'Rule\s+\w+\s*\{\s*"(?P<id>[a-z0-9-]+)",\s*'
    rf'(?:report::)?Effect::(?P<effect>{"|".join(EFFECTS)}),(?P<about>(?:\s*{LITERAL})+)\s*[,}}]'
)


class Rule(NamedTuple):
    job: str
    id: str
    effect: str
    about: str


def job_of(path: Path) -> str:
    for folder in path.parents:
        for job, folders in JOBS.items():
            if folder.as_posix() in folders:
                return job
    raise SystemExit(f"{path} defines a rule: add its folder to JOBS in {Path(__file__).name}")


def rules_in(path: Path) -> Iterator[Rule]:
    source = (ROOT / path).read_text(encoding="utf-8")
    for start in START.finditer(source):
        found = DEFINITION.match(source, start.start())
        if not found:
            line = source.count("\n", 0, start.start()) + 1
            raise SystemExit(f'{path}:{line}: expected Rule name{{"id", Effect::effect, "about"}}')
        about = "".join(re.findall(LITERAL, found["about"]))
        yield Rule(job_of(path), found["id"], found["effect"], re.sub(r'\\(["\\])', r"\1", about))


def page() -> str:
    paths = [path.relative_to(ROOT) for folder in ("engine", "cli") for path in (ROOT / folder).rglob("*.[ch]pp")]
    rules = [rule for path in paths for rule in rules_in(path)]
    rules.sort(key=lambda rule: (EFFECTS.index(rule.effect), rule.id, rule.about))
    text = INTRODUCTION
    for job in JOBS:
        rows = [(f"`{rule.id}`", rule.effect, rule.about.replace("|", r"\|")) for rule in rules if rule.job == job]
        if rows:
            text += f"\n## {job}\n\n| Id | Effect | Meaning |\n|---|---|---|\n"
            text += "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return text


if __name__ == "__main__":
    sys.stdout.buffer.write(page().encode())
