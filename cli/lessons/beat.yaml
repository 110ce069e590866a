order: 3
question: Why does a steady load come in waves?
picture:
  say: >
    A program is busy for 35% of the time, and wakes about 125 times a second. Its load never changes. It is sampled 250
    times a second, and drawn in windows of 100 ms.
  run: >
    simprof --workload busy=2.7955ms --loop VALUE --rate 250Hz --sampler fixed,poisson --window 100ms --function busy
    --trials 20
  show: [windows]
  function: busy
  slider: How often the program wakes
  values: [125.05Hz, 125.1Hz, 125.2Hz, 125.4Hz, 126Hz, 127Hz]
  start: 125.2Hz
steps:
  - say: >
      A program wakes 125.2 times a second, and is busy for 35% of the time. It is sampled at 250 Hz, and its load is
      drawn in windows of 100 ms.
    run: simprof --workload busy=2.7955ms --loop 125.2Hz --rate 250Hz --sampler fixed,poisson --window 100ms
    plot: true
  - say: The share over the whole run is right all the same.
    run: simprof --workload busy=2.7955ms --loop 125.2Hz --rate 250Hz --sampler fixed --interval wilson
answer: >
  The waves are the sampler's, not the program's. Twice 125.2 Hz is 0.4 Hz off 250 Hz, so the samples drift into the
  busy part and out again every 2.5 s. Whole beats average out, and short windows swing from 0% to about 50%. Random
  gaps leave noise, and no waves.
