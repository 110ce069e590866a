order: 18
question: Can taking a sample decide when the program runs?
picture:
  say: >
    A timer's callback runs first for 0.8 ms, and then second. Each of V8's samples interrupts node's wait, which starts
    again in whole milliseconds. So the callback begins just after a sample, and the next comes a period later.
  run: simprof --workload timer-loop --profiler v8 --period VALUE --duration 2s --trials 100
  show: [signal, estimates]
  function: first
  slider: The time between samples
  values: [100us, 400us, 700us, 1ms, 2ms]
  start: 1ms
steps:
  - say: >
      A timer's callback runs first for 0.8 ms, and then second. V8 samples about every millisecond with a signal, which
      interrupts node's wait. node waits again in whole milliseconds, so the callback starts just after a sample.
    run: simprof --workload timer-loop --profiler v8 --interval wilson --trials 200
    plot: --panels signal,estimates
  - say: The same sampler, if its signal left the wait alone.
    run: simprof --workload timer-loop --profiler v8 --wakes 0 --interval wilson --trials 200
    plot: --panels estimates
answer: >
  Yes. The callback's first millisecond is hardly ever sampled, so first, a 4.8% function, reads under 0.2% with a tight
  interval, and second takes its samples. The timing looks as irregular as ever, and a longer run does not help. simprof
  audit --profiler v8 --workload timer-loop shows it in the real node.
