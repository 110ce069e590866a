order: 16
question: Can one timer serve all of a program's threads?
picture:
  say: >
    One thread does some work, and then 24 threads do as much again. gperftools has one timer for the whole process, and
    Go one for each thread. Give the threads more CPUs.
  run: simprof --workload parallel --profiler gperftools,go --cpus VALUE --trials 100
  show: [signal, estimates]
  function: parallel
  slider: CPUs
  values: [1, 2, 4, 8, 16, 24]
  start: 24
steps:
  - say: >
      gperftools has one CPU timer for the whole process, as Go had before 1.18. Today's Go has one for each thread.
      Here one thread does some work, and then 24 threads do as much again.
    run: simprof --workload parallel --profiler gperftools,go --interval wilson --trials 200
    plot: --panels signal,shares
  - say: Two threads lose no samples, but they race for each one.
    run: simprof --workload twins --profiler gperftools,go --interval wilson --trials 200
    plot: --panels shares
answer: >
  No. A shared timer gives one signal a tick, so it sees about 2.5 CPUs' worth of any parallel work, and equal halves
  read as about 8 to 1. Even two equal threads can read as 80 to 20, on a machine where one CPU usually gets to the
  signal first. A timer for each thread gets both right.
