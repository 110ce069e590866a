order: 99
question: Does this happen on a real machine, and what do I do about it?
picture:
  say: >
    perf samples a 1 ms loop 1,000 times a second, and locks. simprof record gives perf several slow timers instead,
    with random periods whose rates add up to the same. Here is the model of that; the real thing follows.
  run: simprof --clock cpu --duration 3s --trials 500 --sampler VALUE
  show: [clock, timing, estimates]
  function: hot
  slider: Timers
  values: [fixed, staggered --timers 2, staggered --timers 4, staggered]
  names: [1, 2, 4, 8]
steps:
  - say: The model first. One timer of 1 ms, and then eight that add up to the same rate.
    run: simprof --clock cpu --duration 3s --trials 500 --sampler fixed,staggered --interval robust
    plot: --panels estimates
  - say: >
      simprof play really runs the loop, and prints its true shares: hot has 20%. Record it with plain perf at 1 kHz,
      on a machine with nothing else to do, since other work jostles the timer free.
    try: perf record -e cpu-clock:u -F 1000 -o locked.data -- simprof play --duration 3s
  - say: >
      Read that profile, and then record it a few times more. hot is often missing altogether, and in other runs it has
      far too much.
    try: simprof analyze locked.data
  - say: Now record the same loop at the same rate with staggered timers. hot reads about 20%, within a narrow interval.
    try: simprof record --rate 1kHz -- simprof play --duration 3s
answer: >
  It does: plain perf at 1 kHz locks onto a real 1 ms loop, on a quiet machine.
  Staggered timers cannot all keep step with one loop, and they check each other, so the estimate is right and its
  interval holds. simprof record takes any program of your own in the same way.
