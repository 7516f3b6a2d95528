"""Written by holdfast: runs cProfile, and leaves its result in the folder that HOLDFAST_PROFILE names."""
from __future__ import annotations

import atexit
import cProfile
import json
import os
import time
from typing import Any, Callable

ENOUGH_CALLS = 200_000


def save(profile: Any, iterations: int) -> None:
    stem = os.path.join(os.environ["HOLDFAST_PROFILE"], str(os.getpid()))
    profile.dump_stats(stem + ".pstats")
    places = {function: place for place, function in enumerate(profile.stats)}
    rows = [{"file": os.path.realpath(file) if os.path.exists(file) else file, "line": line, "name": name, "own": own,
             "callers": [{"caller": places[caller], "count": call[0], "time": call[3]}
                         for caller, call in callers.items()]}
            for (file, line, name), (_, _, own, _, callers) in profile.stats.items()]
    with open(stem + ".json", "w") as output:
        json.dump({"iterations": iterations, "functions": rows}, output)


def profile_process() -> None:
    profile = cProfile.Profile()
    atexit.register(save, profile, 1)
    profile.enable()


def profile_calls(function: Callable[..., object], arguments: Callable[[], Any], seconds: float,
                  teardown: Callable[..., object] = lambda *_, **__: None) -> object:
    """Calls it once to warm it up, and then under the profiler for `seconds`. Only `function` is profiled.

    Every call is traced, so a very short function has shown all that it can well before that.
    """
    args, kwargs = arguments()
    result = function(*args, **kwargs)
    teardown(*args, **kwargs)
    profile = cProfile.Profile()
    end = time.monotonic() + seconds
    iterations = 0
    while iterations == 0 or (iterations < ENOUGH_CALLS and time.monotonic() < end):
        args, kwargs = arguments()
        profile.enable()
        function(*args, **kwargs)
        profile.disable()
        teardown(*args, **kwargs)
        iterations += 1
    save(profile, iterations)
    return result
