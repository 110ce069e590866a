order: 4
question: Where do the frequencies that are too fast for a sampler go?
picture:
  say: >
    A function runs for half of a loop of 320 Hz, and is sampled at 1 kHz. Each line is named by the frequency that it
    really has. Add jitter, and see which lines last.
  run: simprof --workload hot=1562.5us,rest=1562.5us --sampler grid --jitter VALUE --spectrum --function hot --trials 20
  show: [spectrum]
  function: hot
  slider: Jitter on a grid
  values: [0%, 5%, 10%, 20%, 30%, 40%, 50%]
steps:
  - say: A function runs for half of a loop of 320 Hz, and is sampled at 1 kHz.
    run: simprof --workload hot=1562.5us,rest=1562.5us --sampler fixed --spectrum --function hot
    plot: true
  - say: Now it runs for a fifth of the same loop.
    run: simprof --workload hot=625us,rest=2500us --sampler fixed --spectrum --function hot
  - say: And now each sample falls anywhere within its period.
    run: simprof --workload hot=1562.5us,rest=1562.5us --sampler grid --jitter 50% --spectrum --function hot
    plot: true
answer: >
  A harmonic folds to its distance from the nearest multiple of the sampling rate: the third, 960 Hz, comes back as a
  false 40 Hz. One that folds to 0 Hz becomes an error in the share itself. At a 50% duty only odd harmonics exist; at
  20% the even ones appear, and every fifth is missing. Jitter keeps the true line at 320 Hz, and spreads the false ones
  into a floor of noise.
