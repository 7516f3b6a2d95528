"""Written by holdfast: stands in for pytest-codspeed, with its fixtures, markers and options."""
from __future__ import annotations

import gc
import inspect
from typing import Any, Callable

import holdfast_timing as timing
import pytest

NAMES = ("benchmark", "codspeed_benchmark")
lines: list[str] = []


class Fixture:
    def __init__(self, name: str) -> None:
        self.name = name
        self.extra_info: dict[str, object] = {}

    def __call__(self, function: Callable[..., object], /, *args: object, **kwargs: object) -> object:
        return self.keep(*timing.measure(self.name, function, lambda: (args, kwargs)))

    def pedantic(self, target: Callable[..., object], args: Any = (), kwargs: Any = None, setup: Any = None,
                 teardown: Any = None, iterations: int = 1, **_: object) -> object:
        return self.keep(*timing.measure(self.name, target, lambda: (setup and setup()) or (args, kwargs or {}),
                                         teardown or (lambda *_, **__: None), iterations if setup or teardown else 0))

    def keep(self, result: object, line: str) -> object:
        lines.append(line)
        return result


@pytest.fixture
def benchmark(request: pytest.FixtureRequest) -> Fixture:
    return Fixture(request.node.nodeid)


@pytest.fixture
def codspeed_benchmark(request: pytest.FixtureRequest) -> Fixture:
    return Fixture(request.node.nodeid)


def has_fixture(item: pytest.Item) -> bool:
    return any(name in getattr(item, "fixturenames", ()) for name in NAMES)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--codspeed", action="store_true")
    for name in ("mode", "warmup-time", "max-time", "max-rounds"):
        parser.addoption(f"--codspeed-{name}")


@pytest.hookimpl(tryfirst=True)  # type: ignore[misc]
def pytest_configure(config: pytest.Config) -> None:
    for name in NAMES:
        config.addinivalue_line("markers", f"{name}: the whole test is a benchmark")
    # pytest-benchmark has a fixture of the same name.
    config.pluginmanager.set_blocked("benchmark")
    config.pluginmanager.set_blocked("pytest-benchmark")


@pytest.hookimpl(trylast=True)  # type: ignore[misc]
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    items[:] = [item for item in items if (has_fixture(item) or any(item.get_closest_marker(name) for name in NAMES))
                and (timing.ONLY is None or item.nodeid in timing.ONLY)]
    if timing.LIST:
        timing.write_list(item.nodeid for item in items)
    # Otherwise the full collection that the imports have made due falls on some benchmark.
    gc.collect()


@pytest.hookimpl(tryfirst=True)  # type: ignore[misc]
def pytest_pyfunc_call(pyfuncitem: Any) -> bool | None:
    if has_fixture(pyfuncitem) or inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    wanted = inspect.signature(pyfuncitem.obj).parameters
    Fixture(pyfuncitem.nodeid)(pyfuncitem.obj, **{name: value for name, value in pyfuncitem.funcargs.items()
                                                  if name in wanted})
    return True


def pytest_unconfigure() -> None:
    print("", *lines, sep="\n")
