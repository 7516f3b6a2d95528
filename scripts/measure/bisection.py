#!/usr/bin/env python3
"""How often `holdfast bisect` names the right commit of 64.

flake     a test that fails 20% of the time from one commit on, beside `git bisect run` with one run a step
slowdown  a workload of some 20 ms that does 15% more work from one commit on, beside a bursty CPU hog on every core

Each try has a history of its own, with the culprit drawn at random. Needs git, and cc for the slowdown.
"""
import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from common import HOLDFAST, bursty_hogs, print_header, print_row

COMMITS = 64

FLAKY_TEST = """read -r percent < setting
if [ $(( $(od -An -N3 -tu4 /dev/urandom) % 100 )) -lt "$percent" ]; then echo "the timer fired late"; exit 1; fi
"""
WORKLOAD = r"""
#include <stdio.h>
#include <time.h>
static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}
int main(void) {
  long percent;
  FILE *setting = fopen("setting", "r");
  if (!setting || fscanf(setting, "%ld", &percent) != 1) return 1;
  volatile unsigned long state = 1;
  const double start = now();
  for (long i = 0; i < percent * 120000; ++i) state = state * 6364136223846793005UL + 1;
  printf("work: %.4f ms\n", now() - start);
}
"""


@dataclass
class Try:
    outcome: str
    runs: int
    seconds: float


class History:
    """A good commit and 64 more. The file `setting` holds `before`, and from the culprit on `after`."""

    def __init__(self, folder: Path, files: dict[str, str], before: int, after: int, rng: random.Random) -> None:
        self.root = Path(tempfile.mkdtemp(dir=folder))
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder)}
        position = rng.randint(1, COMMITS)
        stream = ""
        for number in range(COMMITS + 1):
            stream += f"commit refs/heads/main\ncommitter test <test@example.invalid> {number} +0000\ndata 0\n"
            setting = after if number >= position else before
            for name, text in {**files, "setting": f"{setting}\n", "number": f"{number}\n"}.items():
                stream += f"M 100644 inline {name}\ndata {len(text)}\n{text}\n"
        self.run("git", "init", "-q", "-b", "main")
        self.run("git", "fast-import", "--quiet", stdin=stream)
        self.run("git", "reset", "-q", "--hard")
        commits = self.run("git", "rev-list", "--reverse", "HEAD").split()
        self.good, self.culprit = commits[0], commits[position]

    def run(self, *argv: str, stdin: str = "", check: bool = True) -> str:
        return subprocess.run(argv, cwd=self.root, env=self.env, input=stdin, capture_output=True, text=True,
                              check=check).stdout

    def mark(self, named: str | None) -> str:
        return "no answer" if named is None else "right" if named == self.culprit else "wrong"

    def with_holdfast(self) -> Try:
        start = time.monotonic()
        report = self.run(HOLDFAST, "bisect", "subject", "--good", self.good, "--json", check=False)
        [check] = json.loads(report)["checks"]
        return Try(self.mark((check.get("culprit") or {}).get("commit")), check["runs"], time.monotonic() - start)

    def with_git(self) -> Try:
        start = time.monotonic()
        self.run("git", "bisect", "start", "HEAD", self.good)
        log = self.run("git", "bisect", "run", "sh", "test.sh")
        named = self.run("git", "rev-parse", "refs/bisect/bad").strip()
        return Try(self.mark(named), log.count("running "), time.monotonic() - start)


def configuration(check: dict[str, object]) -> str:
    return json.dumps({"version": 1, "checks": {"subject": check}})


def print_tries(label: str, tries: list[Try]) -> None:
    right, wrong, silent = (sum(each.outcome == word for each in tries) for word in ("right", "wrong", "no answer"))
    print_row([label, f"{right} of {len(tries)}", wrong, silent, f"{statistics.median(each.runs for each in tries):g}",
               f"{statistics.median(each.seconds for each in tries):.1f} s"])


def measure_flake(folder: Path, tries: int, rng: random.Random) -> None:
    files = {"test.sh": FLAKY_TEST, "holdfast.yml": configuration({"kind": "flake", "run": ["sh", "test.sh"]})}
    histories = [History(folder, files, 0, 20, rng) for _ in range(tries)]
    print_tries("20% flake, `holdfast bisect`", [each.with_holdfast() for each in histories])
    print_tries("20% flake, `git bisect run`", [each.with_git() for each in histories])


def measure_slowdown(folder: Path, tries: int, hog_count: int, rng: random.Random) -> None:
    program = str(folder / "workload")
    subprocess.run(["cc", "-O1", "-x", "c", "-", "-o", program], input=WORKLOAD, text=True, check=True)
    check: dict[str, object] = {"kind": "bench", "setup": ["cp", program, "workload"], "run": ["./workload"],
                                "hold": {"work": {"regress": "5%"}}}
    histories = [History(folder, {"holdfast.yml": configuration(check)}, 100, 115, rng) for _ in range(tries)]
    with bursty_hogs(hog_count):
        print_tries(f"15% slowdown, {hog_count} hogs, `holdfast bisect`", [each.with_holdfast() for each in histories])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=["flake", "slowdown"])
    parser.add_argument("--tries", type=int, help="default: 20 of the flake, 10 of the slowdown")
    parser.add_argument("--hogs", type=int, default=os.cpu_count() or 1, help="default: one for each core")
    parser.add_argument("--seed", type=int, default=1, help="places the culprits")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    print_header(["Search", "Right", "Wrong", "No answer", "Median runs", "Median time"])
    with tempfile.TemporaryDirectory() as folder:
        if options.only != "slowdown":
            measure_flake(Path(folder), options.tries or 20, rng)
        if options.only != "flake":
            measure_slowdown(Path(folder), options.tries or 10, options.hogs, rng)


if __name__ == "__main__":
    main()
