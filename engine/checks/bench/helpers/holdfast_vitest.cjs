// Written by holdfast: changes tinybench's default times, for which vitest has no flag. A benchmark that sets its own
// keeps them. If tinybench is not as expected, the run only takes longer.
const { createRequire } = require('node:module');
const { realpathSync } = require('node:fs');
const { setImmediate } = require('node:timers');
const { URL, pathToFileURL } = require('node:url');

/** @typedef {{ time: number, iterations: number, warmupTime: number, warmupIterations: number }} Times */
/** @typedef {{ bench: Times, warmup(this: Task): Promise<void>, run(this: Task): Promise<Task> }} Task */

const milliseconds = Number(process.env.HOLDFAST_BENCH_MS);

/** @param {{ Task: { prototype: Task } }} tinybench */
function shorten({ Task: { prototype } }) {
  const { warmup } = prototype;
  if (!warmup) return;
  prototype.warmup = function () {
    if (milliseconds === 0) {
      // Only the names are wanted.
      Object.assign(this.bench, { time: 0, iterations: 1, warmupTime: 0, warmupIterations: 0 });
    } else if (this.bench.time === 500) {
      this.bench.time = milliseconds;
    }
    return warmup.call(this);
  };
}

/**
 * The profiler starts before the warm-up, since V8 only keeps track of what it inlines from then on.
 * @param {{ Task: { prototype: Task } }} tinybench
 */
function profile({ Task: { prototype } }) {
  /** @type {{ start(): void, stop(): void } | undefined} */
  const profiler = Reflect.get(globalThis, Symbol.for('holdfast.profiler'));
  const { warmup, run } = prototype;
  if (!profiler || !warmup) return;
  prototype.warmup = function () {
    profiler.start();
    return warmup.call(this);
  };
  prototype.run = function () {
    return run.call(this).finally(profiler.stop);
  };
}

// A worker thread is told its script only after this file has run.
setImmediate(() => {
  try {
    // vitest's workers find its tinybench from their own script, and import the ES module beside the CommonJS one.
    const script = realpathSync(process.argv[1]);
    if (/node_modules.(vitest|tinypool)./.test(script)) {
      const required = pathToFileURL(createRequire(script).resolve('tinybench'));
      import(new URL('index.js', required).href).then((tinybench) => {
        shorten(tinybench);
        profile(tinybench);
      }).catch(() => {});
    }
  } catch {
    // Not one of vitest's processes.
  }
});
