"""Written by holdfast: lists, selects, orders, repeats and seeds tests, which pytest cannot do alone."""
from __future__ import annotations

import hashlib
import importlib
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--holdfast-shuffle", type=int, help="shuffle the tests with this seed")
    parser.addoption("--holdfast-seed", type=int, help="seed random and numpy.random before each test")
    parser.addoption("--holdfast-only", action="append", help="run these tests, in this order")
    parser.addoption("--holdfast-twice", action="store_true", help="run each test two times")
    parser.addoption("--holdfast-serial", action="store_true", help="use no workers")
    parser.addoption("--holdfast-shard", help="run the Ith of N shares of the files, given as I/N")
    parser.addoption("--holdfast-junit", help="write a second JUnit report")
    parser.addoption("--holdfast-list", action="store_true", help="name the tests, and run none")


def junit_name(item: pytest.Item) -> str:
    address, bracket, parameters = item.nodeid.partition("[")
    path, *names = address.split("::")
    module = path[:-3] if path.endswith(".py") else path
    return ".".join([module.replace("/", ".")] + names) + bracket + parameters


def junit_writer(path: str) -> object:
    """pytest's own, but that a skipped subtest does not make its whole test skipped."""
    writer = importlib.import_module("_pytest.junitxml").LogXML

    def pytest_runtest_logreport(self: object, report: pytest.TestReport) -> None:
        if not (report.skipped and hasattr(report, "context")):
            writer.pytest_runtest_logreport(self, report)

    return type("Writer", (writer,), {"pytest_runtest_logreport": pytest_runtest_logreport})(path, None)


def reseed(config: pytest.Config) -> None:
    seed = config.getoption("holdfast_seed")
    if seed is not None:
        random.seed(seed)
        if "numpy" in sys.modules:
            sys.modules["numpy"].random.seed(seed)


@pytest.hookimpl(hookwrapper=True)  # type: ignore[misc]
def pytest_load_initial_conftests(early_config: pytest.Config) -> Iterator[None]:
    options = early_config.known_args_namespace
    # A run of a few tests must neither replace the whole suite's coverage nor miss its threshold.
    if options.holdfast_only or options.holdfast_list:
        options.cov_source = []
    yield


@pytest.hookimpl(tryfirst=True)  # type: ignore[misc]
def pytest_configure(config: pytest.Config) -> None:
    reseed(config)
    if config.getoption("holdfast_list"):
        config.option.collectonly = True
    if (report := config.getoption("holdfast_junit")) and not hasattr(config, "workerinput"):
        if config.getoption("holdfast_only"):
            config.option.xmlpath = None
        config.pluginmanager.register(junit_writer(report))
    elif config.getoption("holdfast_list"):
        config.option.xmlpath = None
    if any(config.getoption(f"holdfast_{name}") for name in ("twice", "only", "serial", "list")):
        # Workers would share the tests out among processes.
        config.option.dist, config.option.tx = "no", []


if int(pytest.__version__.split(".")[0]) >= 7:
    def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
        only = config.getoption("holdfast_only")
        if not only or config.rootpath not in collection_path.parents or collection_path.name == "__init__.py":
            return None
        start = re.sub(r"\.py$", "", ".".join(collection_path.relative_to(config.rootpath).parts)) + "."
        # False would overrule the project's own exclusions.
        return None if any(name.startswith(start) for name in only) else True


@pytest.hookimpl(tryfirst=True)  # type: ignore[misc]
def pytest_runtest_setup(item: pytest.Item) -> None:
    reseed(item.config)


def second_copies(items: list[pytest.Item]) -> list[pytest.Item]:
    """An item cannot run twice, so its parent collects it again."""
    parents = {item.parent for item in items if isinstance(item.parent, pytest.Collector)}
    again = {node.nodeid: node for parent in parents for node in parent.collect()}
    both = []
    for item in items:
        both.append(item)
        if isinstance(copy := again.get(item.nodeid), pytest.Item) and copy is not item:
            copy.own_markers[:] = item.own_markers
            both.append(copy)
    return both


@pytest.hookimpl(trylast=True)  # type: ignore[misc]
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if shard := config.getoption("holdfast_shard"):
        index, count = map(int, shard.split("/"))
        own = set(sorted({item.nodeid.partition("::")[0] for item in items})[index - 1::count])
        items[:] = [item for item in items if item.nodeid.partition("::")[0] in own]
    only = config.getoption("holdfast_only")
    seed = config.getoption("holdfast_shuffle")
    # A retry would hide the very failure that these runs look for.
    retrier = config.pluginmanager.get_plugin("rerunfailures")
    if retrier and (only or config.getoption("holdfast_twice")):
        config.pluginmanager.unregister(retrier)
    if only:
        rank = {name: index for index, name in enumerate(only)}
        items[:] = sorted((item for item in items if junit_name(item) in rank),
                          key=lambda item: rank[junit_name(item)])
    if seed is not None:
        # Modules and classes stay together, so that their fixtures are still set up once.
        items.sort(key=lambda item: [hashlib.sha256(f"{seed} {node.nodeid}".encode()).digest()
                                     for node in item.listchain()])
    if config.getoption("holdfast_twice"):
        items[:] = second_copies(items)


def pytest_collection_finish(session: pytest.Session) -> None:
    for item in session.items if session.config.getoption("holdfast_list") else []:
        print(f"\nholdfast lists\t{junit_name(item)[:-len(item.name) - 1]}\t{item.name}")


def pytest_sessionfinish(session: pytest.Session) -> None:
    if session.config.getoption("holdfast_shard") and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
        session.exitstatus = pytest.ExitCode.OK
