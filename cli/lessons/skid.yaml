order: 9
question: Why is skid harmless for time and ruinous for cache misses?
picture:
  say: >
    A lookup of 45 ns makes 90% of the cache misses. A sample falls due at every 5,000th miss, and is read a little
    later. Watch the blame slide on to the code that follows.
  run: >
    simprof --workload cache-miss --sampler poisson --event cache-misses --period 5000 --skid VALUE --duration 1s
    --trials 100
  show: [shares, estimates]
  function: lookup
  slider: Skid
  values: [0ns, 10ns, 20ns, 30ns, 45ns, 60ns, 120ns, 160ns]
  start: 60ns
steps:
  - say: Each sample is read 60 ns after it fell due, which is longer than the whole lookup. Sample by time first.
    run: simprof --workload cache-miss --sampler poisson --skid 60ns --interval wilson --trials 300
    plot: --panels shares
  - say: Then by cache misses, with the same skid.
    run: >
      simprof --workload cache-miss --sampler poisson --skid 60ns --event cache-misses --period 5000 --interval wilson
      --trials 300
    plot: --panels shares
  - say: Skid can spoil time too, where it depends on the running code. Here it is 60 ns in the lookup alone.
    run: simprof --workload uneven-skid --sampler poisson --interval wilson --trials 100
answer: >
  A random instant plus 60 ns is still a random instant, so each function gains as many samples as it loses. A cache
  miss is no random instant: it happens in the lookup, and 60 ns later the program is elsewhere. So compute, which never
  misses, gets over 90% of the blame. Skid that differs from one function to the next biases time as well, and a short
  function can lose every sample.
