"""Written by holdfast: lists and selects pytest-benchmark's tests, and makes a short run cheap and steady."""
from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import sys
import time
from pathlib import Path
from typing import Any, Callable

import pytest

# Many images tell Python to write no bytecode, and each start would then compile the project and the plug-ins again.
# This holds only until the tests are collected, so that a benchmark runs as it was told to.
OWN_CACHING = sys.dont_write_bytecode, sys.pycache_prefix
if sys.dont_write_bytecode and "HOLDFAST_BYTECODE" in os.environ:
    sys.dont_write_bytecode, sys.pycache_prefix = False, os.environ["HOLDFAST_BYTECODE"]


def pytest_addoption(parser: pytest.Parser) -> None:
    # This comes before pytest-benchmark is loaded, which starts git and `file` to name runs that are never saved.
    with contextlib.suppress(ImportError):
        importlib.import_module("pytest_benchmark.utils")
    replace("utils", "get_tag", str)
    replace("utils", "get_machine_id", str)
    parser.addoption("--holdfast-list", help="write the benchmarks to this file")
    parser.addoption("--holdfast-select", action="append", help="run only these node ids")
    parser.addoption("--holdfast-length", help="the default of --benchmark-max-time")


def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    length = early_config.known_args_namespace.holdfast_length
    if length:
        # The last one wins, so the user's own holds, whether it is on the command line or in addopts.
        # Rounds of half a millisecond make the reading of two clocks cost next to nothing.
        args[:0] = [f"--benchmark-max-time={length}", "--benchmark-min-time=0.0005"]


def replace(module: str, name: str, value: object) -> None:
    """These are internals: a version that lacks one is only slower."""
    if hasattr(sys.modules.get(f"pytest_benchmark.{module}"), name):
        setattr(sys.modules[f"pytest_benchmark.{module}"], name, value)


def precision_of(timer: Callable[[], float]) -> float:
    """The least of a few ticks. They are counted, since a process that waits for its CPU can miss any deadline."""
    ticks = [timer()]
    while len(ticks) < 6:
        now = timer()
        if now > ticks[-1]:
            ticks.append(now)
    return min(later - earlier for earlier, later in zip(ticks, ticks[1:]))


def calibrate_warm() -> None:
    """A cold first call would set both the calls in a round, and so the timer's share, and the number of rounds."""
    fixture: Any = getattr(sys.modules.get("pytest_benchmark.fixture"), "BenchmarkFixture", None)
    calibrate: Any = getattr(fixture, "_calibrate_timer", None)
    if calibrate is None:
        return

    def warm(self: object, runner: Callable[[range], float]) -> object:
        def least(loops: range) -> float:
            times = [runner(loops)]
            while len(times) <= 10 and sum(times) < 0.001:
                times.append(runner(loops))
            return min(times)
        return calibrate(self, least)

    fixture._calibrate_timer = warm


def supply_clock(log: str) -> None:
    """Notes the CPU time of each round beside its wall time. Only the rounds in the statistics count."""
    fixture: Any = getattr(sys.modules.get("pytest_benchmark.fixture"), "BenchmarkFixture", None)
    make_runner: Any = getattr(fixture, "_make_runner", None)
    clean_up: Any = getattr(fixture, "_cleanup", None)
    if make_runner is None or clean_up is None:
        return
    spent: dict[float, float] = {}

    def make_timed_runner(self: Any, *args: Any) -> Callable[..., Any]:
        runner = make_runner(self, *args)

        def timed(loops: range | None) -> Any:
            start = time.process_time()
            result = runner(loops)
            count = len(loops) if loops else 1
            spent[(result if loops else result[0]) / count] = (time.process_time() - start) / count
            return result
        return timed

    def report(self: Any) -> None:
        rounds = [spent.get(wall) for wall in self.stats.stats.data] if self.stats else []
        spent.clear()
        if rounds and None not in rounds:
            with open(log, "a", encoding="utf-8") as file:
                file.write(f"{sum(each or 0 for each in rounds) / len(rounds)!r}\t{self.fullname}\n")
        clean_up(self)

    fixture._make_runner, fixture._cleanup = make_timed_runner, report


def profile_instead(seconds: float) -> None:
    """The benchmark is profiled, and not measured."""
    profile_calls = importlib.import_module("holdfast_cprofile").profile_calls

    def call(self: Any, function: Callable[..., object], *args: object, **kwargs: object) -> object:
        return profile_calls(function, lambda: (args, kwargs), seconds)

    def pedantic(self: Any, target: Callable[..., object], args: Any = (), kwargs: Any = None, setup: Any = None,
                 teardown: Any = None, **_: object) -> object:
        return profile_calls(target, lambda: (setup and setup()) or (args, kwargs or {}), seconds,
                             *([teardown] if teardown else []))

    fixture = sys.modules["pytest_benchmark.fixture"].BenchmarkFixture
    fixture._raw, fixture._raw_pedantic = call, pedantic


@pytest.hookimpl(tryfirst=True)  # type: ignore[misc]
def pytest_configure(config: pytest.Config) -> None:
    # Partial runs must neither become the project's saved ones nor be judged against them.
    for option in ("save", "autosave", "compare", "compare_fail"):
        setattr(config.option, f"benchmark_{option}", None)
    config.option.benchmark_histogram = []
    # These are slow: asking for the CPU's model, asking git, and in older versions watching the timer tick.
    replace("plugin", "get_cpu_info", dict)
    replace("plugin", "get_commit_info", lambda *_: {})
    replace("fixture", "compute_timer_precision", precision_of)
    calibrate_warm()
    if "HOLDFAST_PROFILE" in os.environ:
        profile_instead(float(config.option.holdfast_length))
    elif "HOLDFAST_CLOCK" in os.environ:
        supply_clock(os.environ["HOLDFAST_CLOCK"])


@pytest.hookimpl(tryfirst=True)  # type: ignore[misc]
def pytest_collection(session: pytest.Session) -> None:
    config = session.config
    files = dict.fromkeys(config.rootpath / each.partition("::")[0] for each in config.option.holdfast_select or [])
    # The id of a test outside the root folder does not say where its file is.
    if files and all(file.is_file() for file in files):
        config.args = [str(file) for file in files]


@pytest.hookimpl(trylast=True)  # type: ignore[misc]
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    selected = set(config.option.holdfast_select or [])
    if selected:
        items[:] = [item for item in items if item.nodeid in selected]


def benchmarks_of(session: pytest.Session) -> list[dict[str, str]]:
    state = getattr(session.config, "_benchmarksession", None)
    if state is None or state.skip or state.disabled:
        return []
    return [{"id": item.nodeid, "name": state.name_format({"name": item.name, "fullname": item.nodeid, "source": ""})}
            for item in session.items if "benchmark" in getattr(item, "fixturenames", ())]


def pytest_collection_finish(session: pytest.Session) -> None:
    config = session.config
    sys.dont_write_bytecode, sys.pycache_prefix = OWN_CACHING
    if config.option.holdfast_list:
        Path(config.option.holdfast_list).write_text(json.dumps(benchmarks_of(session)))
    # They have done their selecting, and would now write to a cache that all runs share.
    for name in ("lfplugin", "nfplugin"):
        if config.pluginmanager.has_plugin(name):
            config.pluginmanager.unregister(name=name)
    # Otherwise the full collection that the imports have made due falls on some benchmark, the same in every run.
    gc.collect()


@pytest.hookimpl(tryfirst=True)  # type: ignore[misc]
def pytest_sessionfinish(session: pytest.Session) -> None:
    # Nobody reads what other plug-ins sum up about a list or a few benchmarks, and some import much to do so.
    manager, option = session.config.pluginmanager, session.config.option
    for plugin, _ in manager.list_plugin_distinfo() if option.holdfast_select or option.holdfast_list else []:
        if hasattr(plugin, "pytest_terminal_summary") and "benchmark" not in (manager.get_name(plugin) or ""):
            manager.unregister(plugin)
    gc.freeze()
