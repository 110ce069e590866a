order: 6
question: Can a profile find a 20% cost that is spread over 100 places?
picture:
  say: >
    A small check has been inlined in 100 places, and each takes 0.2% of the time. Count each sample for its place, or
    for the check itself.
  run: simprof --workload inlined --sampler poisson --trials 500 --duration VALUE
  show: [shares, estimates]
  function: [check@00, check]
  slider: Samples are counted
  values: [1s, 1s --inclusive]
  names: [apart, grouped]
steps:
  - say: One second at 1 kHz leaves each site with about two samples.
    run: simprof --workload inlined --sampler poisson --duration 1s --interval wilson --trials 500 --top 5
    plot: --function check@00 --panels intervals
  - say: The same samples, with each counted for the check that its site was inlined from.
    run: simprof --workload inlined --sampler poisson --duration 1s --interval wilson --trials 500 --top 3 --inclusive
    plot: --function check --panels intervals
answer: >
  Only if it groups them. Apart, each site is off by 70% of its own share, and is missed altogether in one run of seven,
  so none stands out. Grouped, the check is 20% with an RMSE of 1.3 points. The samples held the answer all along; it
  takes a profiler that knows about inlining to add them up.
