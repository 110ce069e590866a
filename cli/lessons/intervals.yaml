order: 7
question: Is a 95% interval right 95% of the time?
picture:
  say: >
    Each stroke is one run's interval for a 20% function. With 50% jitter the samples are as good as independent. With
    less, each lands near the one before, and the usual formula does not know.
  run: simprof --sampler jitter --jitter VALUE --interval wilson --trials 500
  show: [clock, intervals]
  function: hot
  slider: Jitter
  values: [2%, 5%, 10%, 20%, 35%, 50%]
  start: 5%
steps:
  - say: The usual formulas assume independent samples. Give them those, of a 20% function.
    run: simprof --sampler poisson --interval wilson,wald
    plot: --panels intervals
  - say: Now a function of 0.5%, in 400 samples.
    run: >
      simprof --workload rare=5us,rest=995us --sampler poisson --duration 400ms --interval wald,wilson,clopper-pearson
  - say: And now samples that are not independent, as a timer with 5% jitter takes them.
    run: simprof --sampler jitter --interval wilson,robust --trials 500
    plot: --panels intervals
answer: >
  Only where its assumptions hold. With independent samples and many hits, it is. With two hits or so, Wald's textbook
  interval holds the truth in under 90% of runs, while Wilson's stays near 95%. With samples that follow the loop,
  Wilson's holds it in one run of five. The robust interval reads the samples' order, widens, and keeps its promise.
