order: 2
question: How much jitter is enough, and of which kind?
picture:
  say: >
    Three ways to keep a 1 ms timer out of step with a 1 ms loop. Under jitter each gap is a little off, and the errors
    add up. Under grid each sample is a little off its own beat, and they do not. Staggered uses no jitter at all, but
    eight slow timers with random periods.
  run: simprof --sampler jitter,grid,staggered --jitter VALUE --trials 500
  show: [timing, estimates]
  function: hot
  slider: Jitter
  values: [1%, 2%, 5%, 10%, 20%, 30%, 40%, 50%]
  start: 30%
steps:
  - say: >
      A timer of 1 ms samples a loop of 1 ms. Under jitter each gap is a little off, and the errors add up. Under grid
      each sample is a little off its own due time, and they do not.
    run: simprof --sampler jitter,grid,staggered --jitter 5% --interval wilson --trials 500
    plot: --panels estimates
  - say: Theory gives the error for any amount. At 50%, a sample may fall anywhere within its period.
    run: simprof sweep --sampler jitter,grid --jitter 1%..50% --points 50 --exact
    plot: true
  - say: Now take a rate that is just off the loop's, so that fixed samples creep evenly through it.
    run: simprof --rate 997Hz --jitter 5% --interval wilson --trials 500
    plot: --panels estimates
answer: >
  5% is not enough: it breaks the lock, but needs about 60 times as many samples as independent sampling. It works at
  all only because the errors add up; on a grid, 5% stays locked. At 50% both kinds are as good as independent samples.
  And where a fixed timer already sweeps the loop evenly, a little jitter spoils the sweep, and makes the error over 30
  times as large. Staggered timers are sound with no jitter at all, so even perf, which has none, can run them.
