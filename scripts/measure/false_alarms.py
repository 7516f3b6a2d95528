#!/usr/bin/env python3
"""How often `holdfast compare` and hyperfine go red beside a bursty CPU hog, on equal work and on 10% more."""
import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from common import HOLDFAST, bursty_hogs, print_header, print_row


def workloads(folder: Path) -> dict[str, str]:
    """gzip on ten blocks, sized to take about 20 ms in all, on a copy of them, and on eleven."""

    def timed(block: bytes) -> float:
        start = time.perf_counter()
        subprocess.run(["gzip", "-c"], input=block * 10, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start

    text = "".join(f"{number * 7919 % 100003}\n" for number in range(100_000)).encode()
    size = int(50_000 * 0.020 / min(timed(text[:50_000]) for _ in range(5)))
    for name, blocks in (("base", 10), ("same", 10), ("more", 11)):
        (folder / name).write_bytes(text[: size * blocks])
    return {name: f"gzip -c {folder / name}" for name in ("base", "same", "more")}


def by_holdfast(base: str, head: str, folder: Path) -> tuple[str, int]:
    done = subprocess.run([HOLDFAST, "compare", "--json", base, head], cwd=folder, capture_output=True, check=False)
    check = json.loads(done.stdout)["checks"][0]
    return check["verdict"], check["runs"]


def by_hyperfine(base: str, head: str, folder: Path, runs: int) -> tuple[str, int]:
    subprocess.run(
        ["hyperfine", "-N", "--warmup", "1", "--runs", str(runs), "--export-json", "out.json", base, head],
        cwd=folder,
        capture_output=True,
        check=True,
    )
    before, after = (result["mean"] for result in json.loads((folder / "out.json").read_text())["results"])
    return "broken" if after > 1.05 * before else "held", 2 * runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tries", type=int, default=100)
    parser.add_argument("--hogs", type=int, default=os.cpu_count())
    parser.add_argument("--hyperfine-runs", type=int, default=20, help="of each command")
    options = parser.parse_args()
    results: dict[tuple[str, str], list[tuple[str, int]]] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        work = workloads(folder)
        with bursty_hogs(options.hogs):
            for _ in range(options.tries):
                for head in ("same", "more"):
                    results.setdefault(("holdfast compare", head), []).append(
                        by_holdfast(work["base"], work[head], folder)
                    )
                    results.setdefault(("hyperfine, means 5% apart", head), []).append(
                        by_hyperfine(work["base"], work[head], folder, options.hyperfine_runs)
                    )
    print_header(["Method", "Head's work", "Red", "Green", "Undecided", "Median runs"])
    for (method, head), outcomes in sorted(results.items()):
        counts = Counter(verdict for verdict, _ in outcomes)
        print_row(
            [
                method,
                "equal" if head == "same" else "10% more",
                counts["broken"],
                counts["held"],
                len(outcomes) - counts["broken"] - counts["held"],
                statistics.median(runs for _, runs in outcomes),
            ]
        )


if __name__ == "__main__":
    main()
