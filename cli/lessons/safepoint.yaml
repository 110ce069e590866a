order: 11
question: Which errors can no number of samples cure?
picture:
  say: >
    This profiler can stop a thread only at a safepoint, and counted-loop has none. Make the run longer, and see whether
    the estimates come any nearer to the truth.
  run: simprof --workload safepoint --sampler poisson --duration VALUE --trials 200
  show: [shares, estimates]
  function: set-result
  slider: Length of a run
  values: [30ms, 100ms, 300ms, 1s, 3s, 10s]
  start: 100ms
steps:
  - say: >
      Some profilers can stop a thread only at a safepoint, or in a signal handler that the runtime defers. A sample
      that falls due in counted-loop waits for its end.
    run: simprof --workload safepoint --sampler poisson --duration 1s --interval wilson --trials 200
    plot: --panels shares
  - say: Take a hundred times as many samples.
    run: simprof --workload safepoint --sampler poisson --duration 100s --interval wilson --trials 20
answer: >
  Those of bias. Noise shrinks as samples add up, and jitter cures lockstep, but here every sample in the loop lands on
  what follows it. A function of under 1% reads as over 60%, and a longer run only draws a narrower interval round the
  wrong answer. The one sign is the lost samples, which waited together and merged.
