order: 1
question: Can a hot function be missed altogether?
picture:
  say: >
    A program goes round a loop of 1 ms, and spends a fifth of it in the function hot. A timer samples it. Move the
    timer's period off 1 ms, and watch where the samples land.
  run: simprof --workload hot=200us,rest=800us --sampler fixed --period VALUE
  show: [clock, signal, estimates]
  function: hot
  slider: Time between samples
  values: [0.5ms, 0.618ms, 0.75ms, 0.997ms, 1ms, 1.00002ms, 1.003ms, 1.5ms, 2ms]
  start: 1ms
steps:
  - say: >
      A loop of 1 ms spends a fifth of its time in hot. A timer of 1 ms finds it at the same point every time.
    run: simprof --workload hot=200us,rest=800us --sampler fixed --interval wilson
    plot: --panels signal,estimates
  - say: A run a hundred times as long does no better.
    run: simprof --workload hot=200us,rest=800us --sampler fixed --interval wilson --duration 1000s
  - say: Random gaps do.
    run: simprof --workload hot=200us,rest=800us --sampler poisson --interval wilson
    plot: --panels signal,estimates
answer: >
  Yes. In lockstep, four runs in five never see a 20% function, and the fifth sees nothing else. The mean over many
  runs is right, so there is no bias to find, and yet every run is wrong. More samples do not help; random gaps do.
