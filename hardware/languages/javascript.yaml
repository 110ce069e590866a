# The parts of a program; see hardware/emit.c.
program: |
  // A workload that times itself, and prints its functions' true shares as JSON.
  // Written by simprof play --emit javascript.
  //
  //     node --cpu-prof --cpu-prof-name workload.cpuprofile workload.js [SECONDS [SEED]] > truth.json
  //     simprof analyze workload.cpuprofile --expect truth.json
  //
  // Times are in microseconds. A function that waits is a generator, which keeps its callers across a timer.
  'use strict';
  const v8 = require('v8');
  v8.setFlagsFromString('--no-turbo-inlining');
  if (parseInt(process.versions.v8) >= 12) v8.setFlagsFromString('--no-maglev-inlining');

  const WORK_SETS_PACE = $work_sets_pace; // otherwise steps end at deadlines
  const WALL_CLOCK = $wall_clock; // otherwise shares are of CPU time
  const ABSENCE = $absence; // a longer gap between two looks at the clock was spent off the CPU
  const STEPS = $steps;

  const cpuTime = new Float64Array(STEPS), wallTime = new Float64Array(STEPS), visits = new Float64Array(STEPS);

  // ---- Chance

  // Park and Miller's generator, as Math.random takes no seed.
  let state = 1 + Number(process.argv[3] ?? $seed) % 2147483646;

  function uniform(low, high) {
      state = state * 48271 % 2147483647;
      return low + (high - low) * state / 2147483647;
  }

  for (let i = 0; i < 10; i++) uniform(0, 1); // like seeds start alike

  const exponential = mean => -mean * Math.log(uniform(0, 1));
  const gaussian = () => Math.sqrt(exponential(2)) * Math.cos(uniform(0, 2 * Math.PI));
  const lognormal = (logMean, logSd) => Math.exp(logMean + logSd * gaussian());
  const every = (step, count) => ++visits[step] % count === 0;

  function normal(mean, sd) {
      for (;;) {
          const value = mean + sd * gaussian();
          if (value >= 0) return value;
      }
  }

  // ---- Time

  const now = () => 1e3 * performance.now();

  function begin(t, length) {
      t.deadline += length;
      t.lastLook = now();
  }

  function busy(t, step) {
      const look = now(), gap = look - t.lastLook;
      t.lastLook = look;
      wallTime[step] += gap;
      if (gap < ABSENCE) cpuTime[step] += gap;
      else if (WORK_SETS_PACE) t.deadline += gap;
      return look < t.deadline && look < end;
  }

  function* waitFor(t, step, length) {
      const start = now(), until = Math.min(t.deadline += length, end);
      if (until <= start) return;
      yield until - start;
      t.deadline = now();
      wallTime[step] += t.deadline - start;
  }

  // How long until the next pass is due.
  function untilPeriod(t, period) {
      t.passBegin += period * Math.max(Math.ceil((t.deadline - t.passBegin) / period), 1);
      return t.passBegin - t.deadline;
  }

  // ---- The event loop

  // There is one thread, so several loops take turns: at each wait, and after each pass.
  function launch(run, phase) {
      const t = {deadline: now() - phase, passBegin: now() - phase, lastLook: 0, x: 3}, passes = run(t, 0);
      setImmediate(function resume(left = now()) {
          if (WORK_SETS_PACE) t.deadline += now() - left;
          const {value: wait, done} = passes.next();
          if (wait) setTimeout(resume, Math.ceil(wait / 1e3));
          else if (!done) setImmediate(resume, now());
      });
  }

  // ---- The workload

  $functions

  // The function, its copies, and the least and most phase.
  const LOOPS = [
      $loops
  ];

  // Each function's part of the JSON, and the steps that count toward it.
  const FUNCTIONS = [
      $rows
  ];

  const alone = LOOPS.length === 1 && LOOPS[0][1] === 1;
  const start = now(), end = start + 1e6 * Number(process.argv[2] ?? $seconds);
  for (const [run, count, low, high] of LOOPS) for (let i = 0; i < count; i++) launch(run, uniform(low, high));

  process.once('beforeExit', () => {
      const counted = WALL_CLOCK ? wallTime : cpuTime, total = counted.reduce((sum, own) => sum + own, 1e-9);
      const rows = FUNCTIONS.map(([json, steps]) => {
          const [own, cpu, wall] = [counted, cpuTime, wallTime].map(of => steps.reduce((sum, i) => sum + of[i], 0));
          return `\n  ` + json + `, "true_share": ` + (own / total).toFixed(6) +
              `, "cpu_s": ` + (cpu / 1e6).toFixed(6) + `, "wall_s": ` + (wall / 1e6).toFixed(6) + `}`;
      });
      const head = $head;
      console.log('%s, "elapsed_s": %s, "functions": [%s]}', head, ((now() - start) / 1e6).toFixed(6), rows.join());
  });
function: |
  function $symbol(t, step) {
      $body
  }
waiting_function: |
  function* $symbol(t, step) {
      $body
  }
if: |
  if ($condition) {
      $body
  }
repeat: |
  for (let i = 0; i < $count && now() < end; i++) {
      $body
  }
forever: |
  while (now() < end) {
      $body
      if (!alone) yield 0;
  }
call: $symbol(t, $step);
waiting_call: yield* $symbol(t, $step);
parallel: for (let turn = 0; turn < $count && now() < end; turn++) $call
busy: |
  for (begin(t, $length); busy(t, step);)
      for (let i = 0; i < 2000; i++) t.x = Math.imul(t.x, t.x) & 0xffff;
wait: yield* waitFor(t, step, $length);
to_period: t.deadline += untilPeriod(t, $length);
loop: "[$symbol, $count, $low, $high],"
row: "[$json, [$steps]],"
