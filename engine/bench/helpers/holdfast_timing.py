"""Written by holdfast: lists, selects and times the benchmarks of Python harnesses whose own runs take too long."""
from __future__ import annotations

import importlib
import json
import os
import time
from pathlib import Path
from typing import Any, Callable, Iterable

LIST = os.environ.pop("HOLDFAST_LIST", None)
ONLY = json.loads(os.environ.pop("HOLDFAST_ONLY", "null"))
SECONDS = float(os.environ.pop("HOLDFAST_LENGTH", "1"))
# With rounds this long, reading two clocks costs next to nothing.
SHORTEST_ROUND = 0.0005


def write_list(names: Iterable[str]) -> None:
    Path(str(LIST)).write_text(json.dumps(list(names)), encoding="utf-8")


def result_line(name: str, value: float, unit: str) -> str:
    return json.dumps([{"name": name, "value": value, "unit": unit}])


def measure(name: str, function: Callable[..., object], arguments: Callable[[], Any],
            teardown: Callable[..., object] = lambda *_, **__: None, calls: int = 0) -> tuple[object, str]:
    """Returns the function's result, and a line with its mean time. A round is `arguments`, `calls` calls, and
    `teardown`. With no `calls`, it has as many as it needs."""
    if "HOLDFAST_PROFILE" in os.environ:
        return importlib.import_module("holdfast_cprofile").profile_calls(function, arguments, SECONDS, teardown), ""

    def one_round(count: int) -> tuple[float, float, object]:
        args, kwargs = arguments()
        cpu, wall = time.process_time(), time.perf_counter()
        for _ in range(count):
            result = function(*args, **kwargs)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        teardown(*args, **kwargs)
        return wall, cpu, result

    count = calls or 1
    result = one_round(count)[2]
    # The first round that is long enough counts too, since one call may take longer than the whole run should.
    rounds = [one_round(count)[:2]]
    while not calls and rounds[0][0] < SHORTEST_ROUND:
        count *= 2
        rounds = [one_round(count)[:2]]
    end = time.perf_counter() + SECONDS - rounds[0][0]
    while time.perf_counter() < end:
        rounds.append(one_round(count)[:2])
    wall, cpu = (sum(column) / len(rounds) / count for column in zip(*rounds))
    if "HOLDFAST_CLOCK" in os.environ:
        with open(os.environ["HOLDFAST_CLOCK"], "a", encoding="utf-8") as log:
            log.write(f"{cpu!r}\t{name}\n")
    return result, result_line(name, wall * 1e9, "ns")
