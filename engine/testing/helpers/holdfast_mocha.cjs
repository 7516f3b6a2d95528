// Written by holdfast: selects, shuffles and repeats Mocha's tests, and writes their results in Jest's format.
const { createHash } = require('node:crypto');
const { realpathSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { relative } = require('node:path');

/**
 * What is used of Mocha's own classes.
 * @typedef {{ title: string, type?: string, file?: string, parent?: Suite, titlePath(): string[], fullTitle(): string }} Runnable
 * @typedef {Runnable & { currentRetry(): number, clone(): Test }} Test
 * @typedef {Runnable & { tests: Test[], suites: Suite[], addTest(test: Test): void, bail(on: boolean): void }} Suite
 * @typedef {{ on(event: string, listener: (test: Test, error: Error) => void): void }} Runner
 * @typedef {{ name: string, status: string, message: string, assertionResults: object[] }} FileResults
 */

// Tests that start Mocha themselves must not inherit these.
const [results, only, shuffle, twice, keepGoing, share] = ['RESULTS', 'ONLY', 'SHUFFLE', 'TWICE', 'KEEP_GOING', 'SHARE']
  .map((name) => {
    const value = process.env[`HOLDFAST_${name}`];
    delete process.env[`HOLDFAST_${name}`];
    return value;
  });
const wanted = only ? new Set(JSON.parse(only).map((/** @type {string} */ id) => id.replace(/ #\d+$/, ''))) : null;
const start = process.cwd();

/** @param {Runnable} test */
const fileOf = (test) => (test.file ? relative(start, test.file) : '');
/** @param {Runnable} test */
const idOf = (test) => [fileOf(test), ...test.titlePath()].filter(Boolean).join(' > ');

/**
 * Any subset of the items keeps the order that the whole has.
 * @template {Runnable} Item
 * @param {Item[]} items
 */
function shuffled(items) {
  const ranks = new Map(items.map((item) => [item, createHash('sha256').update(`${shuffle} ${idOf(item)}`).digest()]));
  return items.sort((a, b) => Buffer.compare(ranks.get(a) ?? Buffer.of(), ranks.get(b) ?? Buffer.of()));
}

/** @param {Suite} suite */
function arrange(suite) {
  if (keepGoing) suite.bail(false);
  if (wanted) suite.tests = suite.tests.filter((test) => wanted.has(idOf(test)) || wanted.has(test.fullTitle()));
  if (shuffle) [suite.tests, suite.suites] = [shuffled(suite.tests), shuffled(suite.suites)];
  if (twice) suite.tests = suite.tests.flatMap((test) => [test, test.clone()]);
  suite.suites.forEach(arrange);
}

/**
 * @param {Runner} runner
 * @param {string} path
 */
function writeResults(runner, path) {
  /** @type {FileResults[]} */
  const testResults = [];
  /** @type {(status: string) => (test: Test, error?: Error) => void} */
  const record = (status) => (test, error) => {
    const name = fileOf(test);
    const message = error ? String(error.stack ?? error.message ?? error) : '';
    if (test.type === 'hook' || !test.parent) {
      testResults.push({ name, status, message: `${test.title}: ${message}`, assertionResults: [] });
      return;
    }
    const ancestorTitles = test.titlePath().slice(0, -1);
    const invocations = status === 'passed' ? test.currentRetry() + 1 : 1;
    const result = { ancestorTitles, title: test.title, status, invocations, failureMessages: error ? [message] : [] };
    testResults.push({ name, status, message, assertionResults: [result] });
  };
  runner.on('pass', record('passed'));
  runner.on('fail', record('failed'));
  runner.on('pending', record('pending'));
  // An error may still come after the last test. A test that ends the process leaves no results, and so no pass.
  const write = () => writeFileSync(path, JSON.stringify({ testResults }));
  runner.on('end', () => {
    write();
    process.on('exit', write);
  });
}

const loaded = createRequire(realpathSync(process.argv[1]))('mocha');
const Mocha = loaded.default ?? loaded;
const { run, parallelMode } = Mocha.prototype;

// Workers would load the tests out of this file's reach.
if (wanted || shuffle || twice) {
  Mocha.prototype.parallelMode = function () {
    return parallelMode.call(this, false);
  };
}

/** @param {unknown} done */
Mocha.prototype.run = function (done) {
  if (share) {
    const [index, count] = share.split('/').map(Number);
    const files = new Set(this.files.filter((/** @type {string} */ _, /** @type {number} */ at) => at % count === index - 1));
    const isOwn = (/** @type {Runnable} */ item) => files.has(item.file) || (!this.files.includes(item.file) && index === 1);
    [this.suite.tests, this.suite.suites] = [this.suite.tests.filter(isOwn), this.suite.suites.filter(isOwn)];
    this.files = [...files];
  }
  if (keepGoing) this.options.bail = false;
  arrange(this.suite);
  const runner = run.call(this, done);
  if (results) writeResults(runner, results);
  return runner;
};
