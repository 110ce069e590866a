order: 17
question: Does a profiler see threads that live for 2 ms?
picture:
  say: >
    Half of this server's time is in a new thread for each request, which lives for 2 ms. perf gives each new thread a
    timer of its own, which starts with a whole period.
  run: simprof --workload short-threads --profiler perf --rate VALUE --duration 2s --trials 100
  show: [signal, estimates]
  function: request
  slider: Samples a second
  values: [100Hz, 400Hz, 600Hz, 1100Hz, 2200Hz, 4400Hz]
steps:
  - say: >
      Half of this server's time is in a new thread for each request. perf starts each thread's timer with a whole
      period, and Go with a random part of one.
    run: simprof --workload short-threads --profiler perf,go --rate 100Hz --interval wilson --trials 200
    plot: --panels signal,shares
  - say: A timer that belongs to a CPU, or to the process, outlives any thread.
    run: simprof --workload short-threads --profiler perf-system,gperftools --rate 100Hz --interval wilson --trials 200
    plot: --panels shares
answer: >
  Not if its timers belong to the threads. At 100 Hz a timer that waits a whole period never samples one. Go's
  random start is not enough, since the kernel looks at the timer only on its tick: it sees a quarter of their time,
  and reads their half as 20%. The sign is that the samples account for less than the CPU time. A timer for each CPU
  sees them all.
