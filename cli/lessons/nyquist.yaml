order: 5
question: Can 1 kHz see a 2 ns bounds check that takes 20% of the time?
picture:
  say: >
    A loop of 10 ns goes round 100,000 times between two samples. The timer starts out perfect. Make each sample early
    or late by a few nanoseconds.
  run: simprof --workload bounds-check --sampler fixed --skid normal:1us:VALUE --trials 100
  show: [clock, estimates]
  function: check
  slider: The timer's noise
  values: [0ns, 0.2ns, 0.5ns, 1ns, 2ns, 4ns, 7ns]
steps:
  - say: The loop goes round 100,000 times between two samples. Take a perfect timer first.
    run: simprof --workload bounds-check --sampler fixed --interval wilson
    plot: --panels estimates
  - say: No real timer is perfect. This one is late by 1 us, give or take 7 ns.
    run: simprof --workload bounds-check --sampler fixed --skid normal:1us:7ns --interval wilson --trials 500
    plot: --panels estimates
answer: >
  Yes. Nyquist's limit is about rebuilding a signal, and a profile asks only for its mean. A perfect timer locks onto
  the loop, but a few nanoseconds of noise cure that, and 10,000 samples then give 20% with an RMSE of 0.4 points.
