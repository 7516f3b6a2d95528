#!/usr/bin/env python3
"""How often a planted 5% step is found in 200 chained comparisons on recorded noise, beside asv's step detection.

The unit tests make the series, and need HOLDFAST_CORPUS. Run this with a Python that has asv.
"""
import argparse
import importlib
import json
import math
import subprocess
from collections import defaultdict

from common import ROOT, print_header, print_row


def asv_steps(levels: list[float]) -> list[int]:
    segments = importlib.import_module("asv.step_detect").detect_steps([math.exp(level) for level in levels])
    return [int(segment[0]) for segment in segments[1:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unit-tests", default=str(ROOT / "build/tests/unit_tests"))
    printed = subprocess.check_output([parser.parse_args().unit_tests, "[change-points]"], text=True)
    outcomes: dict[tuple[str, int, str], dict[float, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for series in (json.loads(line) for line in printed.splitlines() if line.startswith("{")):
        for tool, found in (("holdfast", series["found"]), ("asv", asv_steps(series["levels"]))):
            hit = bool(found) if series["factor"] == 1 else any(abs(at - series["at"]) <= 2 for at in found)
            outcomes[series["noise"], series["runs"], tool][series["factor"]].append(hit)
    print_header(["Noise", "`runs`", "Method", "5% slower found", "5% faster found", "Found with no step"])
    for kind, hits in outcomes.items():
        print_row([*kind, *(f"{sum(hits[factor]) / len(hits[factor]):.1%}" for factor in (1.05, 0.95, 1))])


if __name__ == "__main__":
    main()
