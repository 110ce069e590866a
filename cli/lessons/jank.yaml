order: 14
question: How does a collector with 0.3% of the time drop frames?
picture:
  say: >
    A game collects garbage (gc) for 12 ms once in 240 frames, and that frame is late. Look at the samples in the late
    frames, or passes, alone.
  run: simprof --workload game --sampler fixed --rate VALUE --latency --trials 100
  show: [latency]
  function: gc
  slider: Samples a second
  values: [19Hz, 49Hz, 99Hz, 250Hz, 1000Hz]
  start: 1000Hz
steps:
  - say: A game collects garbage for 12 ms once in 240 frames. Look at the samples in the late frames alone.
    run: simprof --workload game --sampler fixed --latency --trials 100
    plot: true
  - say: An always-on profiler samples far less often.
    run: simprof --workload game --sampler fixed --rate 19Hz --latency --trials 400
answer: >
  A share is a mean, and a dropped frame is a tail. The collector's 0.3% comes in one piece, which makes its frame late;
  even the p99 misses it, as only one frame in 240 is hit. Among the samples in late frames it has 57%. At 1 kHz every
  such frame shows it. At 19 Hz about one in four does, so it takes many late frames to find the cause.
