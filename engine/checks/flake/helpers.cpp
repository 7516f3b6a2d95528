// What holdfast loads into the runners that cannot shuffle by themselves.
#include <holdfast/checks/flake/presets.hpp>

namespace holdfast::checks::flake {

Helper pytest_plugin() {
  return {"holdfast_pytest.py",
          R"python("""Written by holdfast: orders, selects and seeds tests, which pytest cannot do alone."""
import hashlib
import random
import sys

import pytest


def pytest_addoption(parser):
    parser.addoption("--holdfast-shuffle", type=int, help="shuffle the tests with this seed")
    parser.addoption("--holdfast-seed", type=int, help="seed random and numpy.random before each test")
    parser.addoption("--holdfast-only", action="append", help="run these tests, in this order")


def junit_name(item):
    address, bracket, parameters = item.nodeid.partition("[")
    path, *names = address.split("::")
    module = path[:-3] if path.endswith(".py") else path
    return ".".join([module.replace("/", ".")] + names) + bracket + parameters


def reseed(config):
    seed = config.getoption("holdfast_seed")
    if seed is not None:
        random.seed(seed)
        if "numpy" in sys.modules:
            sys.modules["numpy"].random.seed(seed)


def pytest_configure(config):
    reseed(config)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    reseed(item.config)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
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
)python"};
}

Helper node_preload() {
  return {"holdfast_node.cjs",
          R"js(// Written by holdfast: shuffles the tests of each file and suite by HOLDFAST_SEED.
const { createHook } = require('node:async_hooks');
const { createHash } = require('node:crypto');
const { setImmediate } = require('node:timers');

const rank = (test) => createHash('sha256').update(`${process.env.HOLDFAST_SEED} ${test.name}`).digest('hex');

// Holds back the tests that are started in one turn of the event loop, and starts them in another order.
function shuffleStarts(prototype) {
  const { start } = prototype;
  let held = [];
  function release() {
    const batch = held.sort((a, b) => (a.rank > b.rank) - (a.rank < b.rank));
    held = [];
    for (const { test, resolve } of batch) resolve(test.runInAsyncScope(start, test));
  }
  prototype.start = function () {
    // A test's own subtests are steps of its code, so they keep their order.
    const declared = this.parent && (!this.parent.parent || this.parent.constructor.name === 'Suite');
    if (!declared) return start.call(this);
    if (held.length === 0) setImmediate(release);
    return new Promise((resolve) => held.push({ test: this, rank: rank(this), resolve }));
  };
}

// node:test does not export its Test class, but announces each instance as an async resource.
const hook = createHook({
  init(id, type, trigger, resource) {
    if (type !== 'Test' || resource.constructor.name !== 'Test') return;
    hook.disable();
    shuffleStarts(Object.getPrototypeOf(resource));
  },
}).enable();
)js"};
}

}  // namespace holdfast::checks::flake
