// Written by holdfast: times the benchmarks of tinybench, vitest and mitata in short batches, by the wall clock and by
// the CPU's. The harness calls a stand-in, and still runs the hooks and prints the result.
const { appendFileSync, existsSync, readFileSync, realpathSync } = require('node:fs');
const { createRequire } = require('node:module');
const { performance } = require('node:perf_hooks');
const { setImmediate } = require('node:timers');
const { URL, pathToFileURL } = require('node:url');
const { setFlagsFromString } = require('node:v8');
const { runInNewContext } = require('node:vm');

/** @typedef {(this: any, ...args: any[]) => any} Body */
/** @typedef {{ beforeEach?: Body, afterEach?: Body }} Hooks */
/** @typedef {{ calls: number, wall: number, cpu: number, spent: number }} Slice */
/** @typedef {{ name: string, suite?: Named, file?: { name: string } }} Named */

const { HOLDFAST_BENCH_MS, HOLDFAST_BENCH_ONLY, HOLDFAST_BENCH_LIST, HOLDFAST_CLOCK } = process.env;
// Not a number if the benchmarks are to run as their authors have them.
const milliseconds = Number(HOLDFAST_BENCH_MS);
/** @type {string[] | undefined} */
const selected = HOLDFAST_BENCH_ONLY ? JSON.parse(HOLDFAST_BENCH_ONLY) : undefined;
const slicesInARun = 5;
const longestWarmUp = Math.min(4 * milliseconds, 400);
/** @type {{ start(): void, stop(): void } | undefined} */
const profiler = Reflect.get(globalThis, Symbol.for('holdfast.profiler'));

function cpuNow() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** For how long this thread has been ready to run while others had the CPU. Only Linux tells. */
function queuedNow() {
  const file = '/proc/thread-self/schedstat';
  return existsSync(file) ? Number(readFileSync(file, 'latin1').split(' ')[1]) / 1e6 : 0;
}

/** @param {Body} body @param {unknown} self @param {number} count */
function repeat(body, self, count) {
  for (let done = 0; done < count; done++) body.call(self);
}

/** @param {Body} body @param {unknown} self @param {number} count */
async function repeatAwaiting(body, self, count) {
  for (let done = 0; done < count; done++) await body.call(self);
}

let isPrepared = false;
/** Does now what would otherwise fall on some benchmark by chance. */
function prepare() {
  isPrepared = true;
  // A loop that has called only one function takes it in, and may then drop its work. A harness's loop has called many.
  for (const other of [() => 0, () => 1]) repeat(other, undefined, 1000);
  // The imports have made a full collection due.
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
}

/**
 * Awaits what the steps yield, but gives a promise only if they yield one.
 * @param {Generator<any, number>} steps @returns {number | Promise<number>}
 */
function settle(steps) {
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    if (typeof step.value?.then === 'function') return Promise.resolve(step.value).then(() => settle(steps));
  }
}

/**
 * Gives the milliseconds of one call. A process that shares its CPU does as much work as one that does not.
 * @param {string} name @param {Body} body @param {unknown} self @param {number} time
 * @returns {Generator<any, number>}
 */
function* measure(name, body, self, time) {
  if (!isPrepared) prepare();
  const first = body.call(self);
  const loop = typeof first?.then === 'function' ? repeatAwaiting : repeat;
  yield first;
  let [count, perCall] = [1, 0];
  /** In few batches, or this code would be compiled in the middle of one. @returns {Generator<any, Slice>} */
  function* slice() {
    const [length, wallStart, cpuStart] = [time / slicesInARun, performance.now(), cpuNow()];
    let [calls, wall, cpu, spent] = [0, 0, 0, 0];
    while (spent < 0.9 * length) {
      count = Math.ceil(Math.min(8 * count, (length - spent) / perCall));
      yield loop(body, self, count);
      calls += count;
      [wall, cpu] = [performance.now() - wallStart, cpuNow() - cpuStart];
      spent = Math.max(cpu, wall / 3);
      perCall = spent / calls;
    }
    return { calls, wall, cpu, spent };
  }
  // Its start changes how code is compiled, so it comes before the warm-up.
  profiler?.start();
  const [queuedStart, start] = [queuedNow(), performance.now()];
  /** @type {Slice[]} */
  const run = [];
  /** @param {keyof Slice} key */
  const total = (key) => run.reduce((sum, each) => sum + each[key], 0);
  // The run is the first stretch that is no faster than the slice before it, and so finds the JIT at rest.
  for (let last = yield* slice(), warmUp = last.spent; ; [last] = run.splice(0, 1), warmUp += last.spent) {
    while (total('spent') < 0.9 * time) run.push(yield* slice());
    if (last.spent / last.calls < (1.1 * total('spent')) / total('calls') || warmUp > longestWarmUp) break;
  }
  const [wall, cpu] = [total('wall') / total('calls'), total('cpu') / total('calls')];
  const queuedShare = (queuedNow() - queuedStart) / (performance.now() - start);
  profiler?.stop();
  if (HOLDFAST_CLOCK) appendFileSync(HOLDFAST_CLOCK, `${cpu / 1000}\t${name}\n`);
  // To be queued is no fault of the benchmark's, unless it was behind its own threads.
  return Math.max(wall * (1 - queuedShare), Math.min(wall, cpu));
}

/** One that is passed over keeps its row, which a script may look up. @param {string} name */
const isPassedOver = (name) => HOLDFAST_BENCH_LIST !== undefined || selected?.includes(name) === false;

/** @param {string[]} parts */
function list(parts) {
  if (HOLDFAST_BENCH_LIST) appendFileSync(HOLDFAST_BENCH_LIST, `${JSON.stringify(parts)}\n`);
}

/**
 * Gives tinybench's task a function that measures once, however often it is called. Until the task runs, and where
 * hooks must run around each call, that function is the benchmark itself.
 * @param {any} bench @param {number} usualTime @param {string} name @param {Body} body @param {Hooks} [hooks]
 */
function standIn(bench, usualTime, name, body, hooks) {
  if (!isPassedOver(name) && (hooks?.beforeEach || hooks?.afterEach || Number.isNaN(milliseconds))) return null;
  const settings = bench.opts ?? bench;
  let [clock, time] = [0, 0];
  /** @type {number | Promise<number> | undefined} */
  let measured = isPassedOver(name) ? 1 : undefined;
  /** Versions differ in which of the two they go by. @param {number} elapsed */
  function report(elapsed) {
    clock += elapsed;
    return { overriddenDuration: elapsed };
  }
  return {
    /** @this {unknown} */
    body() {
      if (time === 0) return body.call(this);
      measured ??= settle(measure(name, body, this, time));
      return typeof measured === 'number' ? report(measured) : measured.then(report);
    },
    /** tinybench needs two samples. @param {() => any} phase */
    during(phase) {
      const ours = { time: 0, iterations: 2, warmupTime: 0, warmupIterations: 1, now: () => clock };
      const own = Object.fromEntries(Object.keys(ours).map((key) => [key, settings[key]]));
      // Authors who ask for longer than usual have a reason.
      time = own.time > usualTime ? own.time : milliseconds || 1;
      Object.assign(settings, ours);
      const result = phase();
      const restore = () => Object.assign(settings, own);
      if (result instanceof Promise) return result.finally(restore);
      restore();
      return result;
    },
  };
}

/** @param {any} task @param {NonNullable<ReturnType<typeof standIn>>} timed */
function runThrough(task, timed) {
  for (const phase of ['warmup', 'warmupSync', 'run', 'runSync']) {
    const own = Object.getPrototypeOf(task)[phase];
    if (own) task[phase] = () => timed.during(() => own.call(task));
  }
}

/** @param {Named | undefined} task @returns {string[]} */
const titlesOf = (task) => (task?.name && task !== task.file ? [...titlesOf(task.suite), task.name] : []);

/** @param {any} tinybench */
function adaptTinybench({ Bench, Task }) {
  const { add } = Bench.prototype;
  const isOld = !('runSync' in Bench.prototype);
  /** @param {string} name @param {Body} body @param {Hooks} [hooks] */
  Bench.prototype.add = function (name, body, hooks) {
    /** @type {Named | undefined} */
    const test = Reflect.get(globalThis, '__vitest_worker__')?.current;
    list(test?.file ? [test.file.name, ...titlesOf(test), name] : [name]);
    const timed = standIn(this, isOld ? 500 : 1000, name, body, hooks);
    if (!timed) return add.call(this, name, body, hooks);
    // tinybench calls a function that is not declared so, to find out whether it is asynchronous.
    const isAsync = body.constructor.name === 'AsyncFunction';
    add.call(this, name, isAsync ? /** @this {unknown} */ async function () { return timed.body.call(this); } : timed.body,
      hooks);
    runThrough(this.getTask(name), timed);
    return this;
  };
  if (!isOld) return;
  // Until version 4, vitest makes its tasks itself, and warms each one up.
  const { warmup } = Task.prototype;
  Task.prototype.warmup = function () {
    const timed = Object.hasOwn(this, 'run') ? null : standIn(this.bench, 500, this.name, this.fn, this.opts);
    if (!timed) return warmup.call(this);
    this.fn = timed.body;
    runThrough(this, timed);
    return this.warmup();
  };
}

/** @param {any} mitata */
function adaptMitata({ B, measure: measureAsMitata }) {
  // mitata takes no time from its caller, and would spend two seconds on measuring itself. Its options inherit these.
  for (const key of ['min_cpu_time', 'min_samples']) Object.defineProperty(Object.prototype, key, { writable: true });
  /** @param {number | undefined} time */
  const setLength = (time) => Object.assign(Object.prototype, { min_cpu_time: time, min_samples: time === 0 ? 2 : null });
  setLength(0);
  const { run } = B.prototype;
  /** @type {object | undefined} */
  let nothing;
  /** @param {boolean} throws */
  B.prototype.run = async function (throws) {
    const [own, names] = [this.f, [...this._names()]];
    for (const name of names) list([name]);
    if (names.every(isPassedOver)) {
      const stats = (nothing ??= await measureAsMitata(() => {}, { gc: false }));
      const runs = names.map((name) => ({ name, stats, args: {} }));
      return { kind: 'static', args: {}, alias: this._name, group: this._group, style: {}, runs };
    }
    const isGenerator = own.constructor.name.endsWith('GeneratorFunction');
    const asWritten = () => setLength(Number.isNaN(milliseconds) ? undefined : milliseconds * 1e6);
    asWritten();
    if (isGenerator || own.length === 0) {
      this.f = async function* (/** @type {unknown} */ state) {
        const name = names.shift();
        const steps = isGenerator ? own(state) : [own].values();
        const { value } = await steps.next();
        if (isPassedOver(name) || (typeof value === 'function' && value.length === 0 && milliseconds > 0)) {
          const elapsed = isPassedOver(name) ? 1 : await settle(measure(name, value, undefined, milliseconds));
          setLength(0);
          yield { manual: () => elapsed * 1e6, heap: false };
        } else {
          asWritten();
          yield value;
        }
        await steps.next();
      };
    }
    return run.call(this, throws).finally(() => {
      this.f = own;
      setLength(0);
    });
  };
}

/** Adapts each copy of the package that the script can load. @param {string} script @param {string} name */
async function adapt(script, name) {
  const required = pathToFileURL(createRequire(script).resolve(name));
  for (const { href } of [required, new URL('index.js', required)].filter((file) => existsSync(file))) {
    const loaded = await import(href);
    const exported = loaded.Bench || loaded.B ? loaded : loaded.default;
    if (!adapted.has(exported.Bench ?? exported.B)) (name === 'mitata' ? adaptMitata : adaptTinybench)(exported);
    adapted.add(exported.Bench ?? exported.B);
  }
}
const adapted = new Set();

/** For a script that uses the package itself. @param {string} name */
module.exports = async (name) => adapt(realpathSync(process.argv[1]), name);

/** Starting Vite takes longer than measuring, so one start serves several workers. @param {string} script */
async function repeatFiles(script) {
  const { prototype } = (await import(new URL('dist/node.js', pathToFileURL(script)).href)).BaseSequencer;
  const { sort } = prototype;
  /** @param {unknown[]} files */
  prototype.sort = async function (files) {
    // Workers that are used again would not give samples of their own.
    const copies = this.ctx.config.isolate === false ? 1 : Number(process.env.HOLDFAST_REPEATS);
    return Array(copies).fill(await sort.call(this, files)).flat();
  };
}

// vitest's workers are told their script only after this file has run.
setImmediate(async () => {
  try {
    const script = realpathSync(process.argv[1]);
    if (script.endsWith('vitest.mjs')) {
      // A worker's script may belong to another package, which sees another copy of tinybench.
      process.env.HOLDFAST_VITEST = script;
      if (process.env.HOLDFAST_REPEATS) await repeatFiles(script);
    }
    if (/node_modules.(vitest|tinypool)./.test(script)) await adapt(process.env.HOLDFAST_VITEST ?? script, 'tinybench');
  } catch {
    // Not one of vitest's processes.
  }
});
