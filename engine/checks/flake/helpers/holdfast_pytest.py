"""Written by holdfast: orders, selects and seeds tests, which pytest cannot do alone."""
from __future__ import annotations

import hashlib
import random
import sys

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--holdfast-shuffle", type=int, help="shuffle the tests with this seed")
    parser.addoption("--holdfast-seed", type=int, help="seed random and numpy.random before each test")
    parser.addoption("--holdfast-only", action="append", help="run these tests, in this order")


def junit_name(item: pytest.Item) -> str:
    address, bracket, parameters = item.nodeid.partition("[")
    path, *names = address.split("::")
    module = path[:-3] if path.endswith(".py") else path
    return ".".join([module.replace("/", ".")] + names) + bracket + parameters


def reseed(config: pytest.Config) -> None:
    seed = config.getoption("holdfast_seed")
    if seed is not None:
        random.seed(seed)
        if "numpy" in sys.modules:
            sys.modules["numpy"].random.seed(seed)


def pytest_configure(config: pytest.Config) -> None:
    reseed(config)


@pytest.hookimpl(tryfirst=True)  # type: ignore[misc]
def pytest_runtest_setup(item: pytest.Item) -> None:
    reseed(item.config)


@pytest.hookimpl(trylast=True)  # type: ignore[misc]
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    only = config.getoption("holdfast_only")
    seed = config.getoption("holdfast_shuffle")
    if only:
        rank = {name: index for index, name in enumerate(only)}
        items[:] = sorted((item for item in items if junit_name(item) in rank),
                          key=lambda item: rank[junit_name(item)])
    if seed is not None:
        # Modules and classes stay together, so that their fixtures are still set up once.
        items.sort(key=lambda item: [hashlib.sha256(f"{seed} {node.nodeid}".encode()).digest()
                                     for node in item.listchain()])
