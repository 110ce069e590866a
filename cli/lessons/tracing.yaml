order: 13
question: Is sampling or instrumentation more accurate?
picture:
  say: >
    A parser makes many calls of 10 ns, and a solver makes one long one. Tracing runs a hook on every call, and charges
    the hook's own time to the program.
  run: simprof --workload small-calls --sampler poisson --tracing VALUE --trials 20
  show: [tracing]
  slider: Cost of the hooks, each call
  values: [1ns, 2ns, 5ns, 10ns, 20ns, 50ns, 100ns, 200ns]
  start: 50ns
steps:
  - say: Hooks cost 50 ns a call, and a sample costs 5 us. The parser makes many calls of 10 ns.
    run: simprof --workload small-calls --sampler poisson --cost 5us --tracing 50ns
    plot: true
  - say: The same hooks, on a program of long calls.
    run: simprof --workload hot=200us,rest=800us --sampler poisson --cost 5us --tracing 50ns
answer: >
  It depends on how long the calls are. Tracing counts exactly and has no noise, but where calls are short it measures
  its own hooks: the parser's run takes half as long again, shares are off by 25 points, and a few samples do better.
  Tracing only the outer calls is nearly free, and blind to what is inside them. Where calls are long, tracing wins on
  both error and cost.
