// Written by holdfast: times the benchmarks that vitest gives to tinybench in short batches, by the wall clock and
// by the CPU's. tinybench still runs the hooks and gives the result. If it is not as expected, a run only takes longer.
const { appendFileSync, realpathSync } = require('node:fs');
const { createRequire } = require('node:module');
const { performance } = require('node:perf_hooks');
const { setImmediate } = require('node:timers');
const { URL, pathToFileURL } = require('node:url');

/** @typedef {(this: unknown) => unknown} Body */
/** @typedef {{ time: number, iterations: number, now: () => number }} Bench */
/** @typedef {{ beforeEach?: Body, afterEach?: Body }} Hooks */
/** @typedef {{ name: string, fn: Body, opts?: Hooks, bench: Bench, warmup(this: Task): Promise<void> }} Task */
/** @typedef {{ add(this: Bench, name: string, body: Body, hooks?: object): Bench }} Adder */
/** @typedef {{ name: string, suite?: Named, file?: { name: string } }} Named */

// Zero if only the names are wanted.
const milliseconds = Number(process.env.HOLDFAST_BENCH_MS);
const longestWarmUp = 100;
/** @type {{ start(): void, stop(): void } | undefined} */
const profiler = Reflect.get(globalThis, Symbol.for('holdfast.profiler'));

function cpuNow() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** @param {Body} body @param {unknown} self @param {number} count */
function repeat(body, self, count) {
  for (let done = 0; done < count; done++) body.call(self);
}

/** @param {Body} body @param {unknown} self @param {number} count */
async function repeatAwaiting(body, self, count) {
  for (let done = 0; done < count; done++) await body.call(self);
}

/**
 * Gives the milliseconds of one call. A process that shares its CPU does as much work as one that does not.
 * @param {string} name @param {Body} body @param {unknown} self @param {number} time
 */
async function measure(name, body, self, time) {
  const first = /** @type {{ then?: unknown } | undefined} */ (body.call(self));
  const loop = typeof first?.then === 'function' ? repeatAwaiting : repeat;
  await first;
  let batch = 1;
  /** @param {number} length */
  async function spend(length) {
    const [wallStart, cpuStart] = [performance.now(), cpuNow()];
    let [calls, wall, cpu] = [0, 0, 0];
    while (calls === 0 || (cpu < length && wall < 3 * length)) {
      await loop(body, self, batch);
      calls += batch;
      const before = cpu;
      [wall, cpu] = [performance.now() - wallStart, cpuNow() - cpuStart];
      if (cpu - before < 1 && wall < length) batch *= 2;
    }
    return { wall: wall / calls, cpu: cpu / calls };
  }
  if (time === 0) return 1;
  // V8's profiler only keeps track of what is inlined after its start.
  profiler?.start();
  await spend(Math.min(time, longestWarmUp));
  const { wall, cpu } = await spend(time);
  profiler?.stop();
  if (process.env.HOLDFAST_CLOCK) appendFileSync(process.env.HOLDFAST_CLOCK, `${cpu / 1000}\t${name}\n`);
  return wall;
}

/**
 * Makes tinybench call a stand-in twice, since it needs two samples. Null if hooks must run around each call.
 * @param {Bench} bench @param {number} usualTime @param {string} name @param {Body} body @param {Hooks} [hooks]
 */
function standIn(bench, usualTime, name, body, hooks) {
  const time = bench.time === usualTime || milliseconds === 0 ? milliseconds : bench.time;
  if (hooks?.beforeEach || hooks?.afterEach) return null;
  /** @type {Promise<number> | undefined} */
  let measured;
  return /** @this {unknown} */ function () {
    return (measured ??= measure(name, body, this, time));
  };
}

const twoCalls = { time: 0, iterations: 2, warmup: false, warmupTime: 0, warmupIterations: 0 };

/** For vitest 4 and before, which gives each task a bench of its own. @param {Task} prototype */
function adaptTasks(prototype) {
  const { warmup } = prototype;
  prototype.warmup = async function () {
    const timed = standIn(this.bench, 500, this.name, this.fn, this.opts);
    if (!timed) return warmup.call(this);
    let clock = 0;
    Object.assign(this.bench, twoCalls, { now: () => clock });
    this.fn = async function () {
      const elapsed = await timed.call(this);
      clock += elapsed;
    };
  };
}

/** @param {Named | undefined} task @returns {string[]} */
const titlesOf = (task) => (task?.name && task !== task.file ? [...titlesOf(task.suite), task.name] : []);

/** For later versions, in which a test adds its benchmarks as it runs. @param {Adder} prototype */
function adaptBenches(prototype) {
  const { add } = prototype;
  /** @type {WeakMap<Bench, Bench>} */
  const settings = new WeakMap();
  prototype.add = function (name, body, hooks) {
    /** @type {Named | undefined} */
    const test = Reflect.get(globalThis, '__vitest_worker__')?.current;
    if (process.env.HOLDFAST_BENCH_LIST && test?.file) {
      appendFileSync(process.env.HOLDFAST_BENCH_LIST, `${JSON.stringify([test.file.name, ...titlesOf(test), name])}\n`);
    }
    if (!settings.has(this)) settings.set(this, { time: this.time, iterations: this.iterations, now: this.now });
    const own = settings.get(this) ?? this;
    const timed = standIn(own, 1000, name, body, hooks);
    // A bench has one setting for all its tasks, and a stand-in is only the slower for too many calls.
    Object.assign(this, timed && !Reflect.get(own, 'isNeeded') ? twoCalls : Object.assign(own, { isNeeded: true }));
    if (!timed) return add.call(this, name, body, hooks);
    return add.call(this, name, async function () {
      return { overriddenDuration: await timed.call(this) };
    }, { ...hooks, async: true });
  };
}

// A worker thread is told its script only after this file has run.
setImmediate(() => {
  try {
    // vitest's workers find its tinybench from their own script, and import the ES module beside any CommonJS one.
    const script = realpathSync(process.argv[1]);
    if (/node_modules.(vitest|tinypool)./.test(script)) {
      const required = pathToFileURL(createRequire(script).resolve('tinybench'));
      import(new URL('index.js', required).href).then((tinybench) => {
        if ('runSync' in tinybench.Bench.prototype) adaptBenches(tinybench.Bench.prototype);
        else adaptTasks(tinybench.Task.prototype);
      }).catch(() => {});
    }
  } catch {
    // Not one of vitest's processes.
  }
});
