order: 8
question: Does 99 Hz help on a 250 Hz kernel tick?
picture:
  say: A loop takes 4 ms, and the profiler asks for 99 samples a second. Each sample waits for the kernel's next tick.
  run: simprof --workload hot=0.8ms,rest=3.2ms --rate 99Hz --sampler fixed --tick VALUE --trials 500
  show: [clock, estimates]
  function: hot
  slider: The kernel's tick
  values: [0, 0.1ms, 0.5ms, 1ms, 2ms, 4ms]
  names: [none, 10 kHz, 2 kHz, 1 kHz, 500 Hz, 250 Hz]
  start: 4ms
steps:
  - say: An odd rate such as 99 Hz keeps a precise timer out of step with a loop of 4 ms.
    run: simprof --workload hot=0.8ms,rest=3.2ms --rate 99Hz --sampler fixed --interval wilson
    plot: --panels estimates
  - say: But the kernel looks at CPU-time timers only on its own tick, here every 4 ms.
    run: simprof --workload hot=0.8ms,rest=3.2ms --rate 99Hz --jitter 50% --tick 4ms --interval wilson --trials 500
    plot: --panels estimates
answer: >
  No. Every sample is moved to a tick, so it is the tick that locks onto the loop, whatever the rate and the jitter:
  each run reads 0% or 100%. Only a timer that does not wait for the tick helps.
