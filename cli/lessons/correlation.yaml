order: 15
question: What does a 10 MHz sampler see that 1 kHz can't?
picture:
  say: >
    Three functions of a few microseconds run at different speeds, in instructions a cycle. Each sample reads the two
    counters, and credits their growth to the function that it finds.
  run: simprof --workload ipc --sampler poisson --rate VALUE --duration 20ms --correlate instructions/cycles --trials 5
  show: [correlation]
  slider: Samples a second
  values: [10kHz, 100kHz, 300kHz, 1MHz, 3MHz, 10MHz]
steps:
  - say: >
      Each sample reads the counts of instructions and cycles, and credits their growth to the function that it finds.
      The functions last a few microseconds.
    run: simprof --workload ipc --sampler poisson --rate 1kHz --correlate instructions/cycles --trials 20
    plot: true
  - say: A sampler on another core, as in SHIM, can read them every 100 ns.
    run: >
      simprof --workload ipc --sampler poisson --rate 10MHz --duration 10ms --correlate instructions/cycles --trials 5
    plot: true
answer: >
  How two signals move together. Shares need no fast sampler, but a rate comes from the difference between two samples.
  At 1 kHz that spans hundreds of calls, and every function gets the program's mean, 1.5 instructions a cycle. Once the
  period is well under a function's length, the rates part: about 0.4 for chase, and nearly 3 for multiply.
