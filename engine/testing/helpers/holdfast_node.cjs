// Written by holdfast: shuffles the tests of each file and suite by HOLDFAST_SEED.
const { createHook } = require('node:async_hooks');
const { createHash } = require('node:crypto');
const { setImmediate } = require('node:timers');

/**
 * What is used of node:test's own Test class.
 * @typedef {import('node:async_hooks').AsyncResource &
 *   { name: string, parent: Test | null, start(this: Test): Promise<void> }} Test
 */

/** @param {Test} test */
const rank = (test) => createHash('sha256').update(`${process.env.HOLDFAST_SEED} ${test.name}`).digest('hex');

/**
 * Holds back the tests that are started in one turn of the event loop, and starts them in another order.
 * @param {Test} prototype
 */
function shuffleStarts(prototype) {
  const { start } = prototype;
  /** @type {{ test: Test, rank: string, resolve: (started: Promise<void>) => void }[]} */
  let held = [];
  function release() {
    const batch = held.sort((a, b) => Number(a.rank > b.rank) - Number(a.rank < b.rank));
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
