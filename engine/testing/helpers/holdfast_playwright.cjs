// Written by holdfast: a reporter that writes Playwright's results in Jest's format.
'use strict';

const fs = require('node:fs');
const path = require('node:path');

/** @typedef {{message?: string, stack?: string, value?: string}} Failure */
/** @typedef {{results: {errors: Failure[], duration: number}[], location: {line: number}, outcome(): string,
 *   expectedStatus: string, titlePath(): string[]}} Test */
/** @typedef {{suites: Suite[], location: {file: string}, allTests(): Test[]}} Suite */

/** @param {Failure} error */
const textOf = (error) => error.stack ?? error.message ?? error.value ?? '';

/** @param {Test} test */
function resultOf(test) {
  // The first three are the root, the project and the file.
  const titles = test.titlePath().slice(3);
  const outcome = test.outcome();
  const isExpected = outcome === 'expected';
  const isSkipped = outcome === 'skipped' || (isExpected && test.expectedStatus !== 'passed');
  return {
    title: titles.pop(),
    ancestorTitles: titles,
    status: isSkipped ? 'pending' : outcome === 'unexpected' ? 'failed' : 'passed',
    invocations: outcome === 'flaky' ? 2 : 1,
    failureMessages: isExpected || isSkipped ? [] : test.results.flatMap((result) => result.errors.map(textOf)),
    duration: test.results.at(-1)?.duration,
    location: { line: test.location.line },
  };
}

module.exports = class {
  /** @type {Suite[]} */
  files = [];
  /** @type {string[]} */
  errors = [];

  printsToStdio() {
    return false;
  }

  /** @param {unknown} _config @param {Suite} root */
  onBegin(_config, root) {
    this.files = root.suites.flatMap((project) => project.suites);
  }

  /** @param {Failure} error */
  onError(error) {
    // Stopping early is no failure of its own: the tests that it left out have no result.
    if (!textOf(error).includes('Testing stopped early')) this.errors.push(textOf(error));
  }

  /** @param {{status: string}} run */
  onEnd(run) {
    const testResults = [
      ...this.files.map((file) => ({
        name: path.relative('.', file.location.file),
        assertionResults: file.allTests().map(resultOf),
      })),
      ...this.errors.map((message) => ({ name: 'the run', status: 'failed', message, assertionResults: [] })),
    ];
    const wasInterrupted = run.status === 'interrupted' || run.status === 'timedout';
    fs.writeFileSync(String(process.env.HOLDFAST_RESULTS), JSON.stringify({ testResults, wasInterrupted }));
  }
};
