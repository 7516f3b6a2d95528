// Written by holdfast: takes a CPU profile into the folder that HOLDFAST_PROFILE names. It is of the whole process, or
// else a harness's helper says when it starts and stops.
const { writeFileSync } = require('node:fs');
const { Session } = require('node:inspector');
const { join } = require('node:path');
const { fileURLToPath } = require('node:url');
const { setFlagsFromString } = require('node:v8');
const { threadId } = require('node:worker_threads');

const session = new Session();

function start() {
  // The samples in an inlined function's loop would be charged to its caller.
  setFlagsFromString('--no-turbo-inlining');
  session.connect();
  session.post('Profiler.enable');
  session.post('Profiler.setSamplingInterval', { interval: 500 });
  session.post('Profiler.start');
}

function stop() {
  // A session in the same thread answers at once, which lets this work as the process exits.
  session.post('Profiler.stop', (error, answer) => {
    if (error) return;
    for (const { callFrame } of answer.profile.nodes) {
      if (callFrame.url.startsWith('file:///')) callFrame.url = fileURLToPath(callFrame.url);
    }
    const file = join(process.env.HOLDFAST_PROFILE ?? '', `${process.pid}-${threadId}.cpuprofile`);
    writeFileSync(file, JSON.stringify(answer.profile));
  });
  session.disconnect();
}

// A package manager only starts the script, and then waits for it.
const isLauncher = /(^|\/)(np[mx](-cli)?|pnp[mx]|yarn(-[\d.]+)?|corepack)(\.[cm]?js)?$/.test(process.argv[1] ?? '');

if (process.env.HOLDFAST_PROFILE_PROCESS && !isLauncher) {
  start();
  process.on('exit', stop);
} else {
  Reflect.set(globalThis, Symbol.for('holdfast.profiler'), { start, stop });
}
