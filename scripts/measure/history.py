#!/usr/bin/env python3
"""The time and space that a history takes at 1,000 and 10,000 runs, each of 200 numbers and 2,000 tests.

The runs are written straight into git, a commit for each, with a new test in every tenth and a flake in every fifth.
The peers are git reading the same files, and Chromium opening an empty page.
"""
import argparse
import hashlib
import json
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from common import HOLDFAST, print_header, print_row

NUMBERS = [f"BM_parse/case_{index}" for index in range(200)]
TESTS = [f"tests.module_{index % 50}.TestThings.test_case_{index}" for index in range(2000)]
HOUR = 3600

BENCH = 'for i in $(seq 0 199); do echo "BM_parse/case_$i: $((i + 100)) ns"; done'
SUITE = 'echo 1..2000; seq 2000 | sed "s/^/ok - test_/"'
CONFIG = {"checks": {"speed": {"kind": "bench", "run": "sh bench.sh", "runs": 2, "hold": {"*": {"regress": "5%"}}},
                     "tests": {"kind": "test", "run": SUITE}}}


def run(folder: Path, *argv: str, given: str | None = None) -> str:
    return subprocess.run(argv, cwd=folder, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout


def commit(ref: str, moment: int, files: dict[str, str]) -> str:
    changes = "".join(f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
    return f"commit {ref}\ncommitter measure <measure@localhost> {moment} +0000\ndata 0\n{changes}\n"


def history_commits(commits: list[str], start: int) -> Iterator[str]:
    draw = random.Random(1)
    levels = [draw.uniform(50, 5000) for _ in NUMBERS]
    parts = [TESTS[index::16] for index in range(16)]
    files = {"format": "holdfast history 1\n"}

    def add_list(items: list[str]) -> str:
        text = json.dumps(items, separators=(",", ":")) + "\n"
        name = hashlib.sha256(text.encode()).hexdigest()[:24]
        files[f"lists/{name[:2]}/{name[2:]}.json"] = text
        return name

    columns = {"names": add_list(NUMBERS), "units": add_list(["ns"] * 200), "better": add_list(["lower"] * 200)}
    lists = [add_list(part) for part in parts]
    for index in range(1, len(commits)):
        steps = [draw.choice((0.9, 1.1)) if draw.random() < 0.0005 else 1 for _ in NUMBERS]
        levels = [level * step for level, step in zip(levels, steps)]
        if index % 10 == 0:
            part = draw.randrange(16)
            parts[part].append(f"tests.new.test_{index}")
            lists[part] = add_list(parts[part])
        numbers = {**columns, "values": [level * draw.uniform(0.9, 1.1) for level in levels],
                   "ratios": [round(step * draw.gauss(1, 0.003), 5) for step in steps],
                   "margins": [round(draw.uniform(0.01, 0.03), 5) for _ in steps],
                   "pairs": [draw.randint(20, 40) for _ in steps]}
        flake = {"id": draw.choice(TESTS[:30]), "passed": 2, "failed": 1, "flaky": True, "message": "timed out",
                 "wastedMs": 4000}
        tests = {"lists": lists, "passes": 1, "others": [flake] if index % 5 == 0 else [],
                 "timed": list(range(50)), "ms": [draw.randint(100, 120) * place for place in range(1, 51)]}
        moment = start + index * HOUR
        entry = {"schema": 1, "commit": commits[index], "base": commits[index - 1], "parents": [commits[index - 1]],
                 "committed": moment, "time": moment, "onDefaultBranch": True, "machine": "linux x86_64, 2 cores",
                 "checks": [{"name": "speed", "numbers": numbers}, {"name": "tests", "tests": tests}]}
        name = hashlib.sha256(commits[index].encode()).hexdigest()[:24]
        files[f"runs/{name[:2]}/{name[2:]}-{moment}.json"] = json.dumps(entry, separators=(",", ":")) + "\n"
        yield commit("refs/holdfast/history", moment, files)
        files.clear()


def make_repository(folder: Path, runs: int) -> None:
    start = int(time.time()) - (runs + 1) * HOUR
    run(folder, "git", "init", "-q", "-b", "main")
    project = {"holdfast.yml": json.dumps(CONFIG), "bench.sh": BENCH, ".gitignore": "out\n*.html\n*.png\n"}
    run(folder, "git", "fast-import", "--quiet",
        given="".join(commit("refs/heads/main", start + index * HOUR, project) for index in range(runs + 1)))
    run(folder, "git", "checkout", "-q", "main")
    commits = run(folder, "git", "rev-list", "--reverse", "main").split()
    run(folder, "git", "fast-import", "--quiet", given="".join(history_commits(commits, start)))
    run(folder, "git", "repack", "-adfq")


def seconds(folder: Path, script: str, before: Callable[[], object] = lambda: None) -> str:
    times = []
    for _ in range(3):
        before()
        started = time.perf_counter()
        subprocess.run(["sh", "-c", script, HOLDFAST], cwd=folder,
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - started)
    return f"{statistics.median(times):.2f} s"


def measure(folder: Path, runs: int) -> dict[str, str]:
    make_repository(folder, runs)
    size = sum(pack.stat().st_size for pack in (folder / ".git/objects/pack").glob("*.pack"))
    (folder / "empty.html").write_text("")
    browser = "chromium --headless --no-sandbox --disable-gpu --host-resolver-rules='MAP * ~NOTFOUND' --screenshot"
    return {
        "the packed ref": f"{size / 1e6:.0f} MB",
        "`history add`": seconds(folder, '"$0" history add out',
                                 lambda: run(folder, HOLDFAST, "check", "--out", "out")),
        "`history show`": seconds(folder, '"$0" history show'),
        "`history show --html`": seconds(folder, '"$0" history show --html page.html'),
        "`history show --json`": seconds(folder, '"$0" history show --json'),
        "peer: `git archive` of the ref": seconds(folder, "git archive refs/holdfast/history"),
        "Chromium starting, and drawing the page": seconds(folder, f"{browser} page.html"),
        "peer: the same for an empty page": seconds(folder, f"{browser} empty.html"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", action="store_true", help="leave the repositories, and print where they are")
    keep = parser.parse_args().keep
    results = []
    for runs in (1000, 10_000):
        folder = Path(tempfile.mkdtemp())
        results.append(measure(folder, runs))
        print(folder) if keep else shutil.rmtree(folder)
    print_header(["", "1,000 runs", "10,000 runs"])
    for row in results[0]:
        print_row([row, *(each[row] for each in results)])


if __name__ == "__main__":
    main()
