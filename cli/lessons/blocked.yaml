order: 12
question: CPU time or wall time?
picture:
  say: A server waits for its clients in accept, and for its database in query. The same program has two true profiles.
  run: simprof --workload server --clock VALUE --sampler fixed --trials 100
  show: [shares]
  function: render
  slider: The timer counts
  values: [cpu, wall]
  names: [CPU time, wall time]
steps:
  - say: A server waits for its clients and for its database. Sample it by CPU time, as perf does.
    run: simprof --workload server --clock cpu --sampler fixed --interval wilson --trials 100
    plot: --panels shares
  - say: Then by wall time.
    run: simprof --workload server --clock wall --sampler fixed --interval wilson --trials 100
    plot: --panels shares
answer: >
  Both profiles are accurate, and they answer different questions. By CPU time render is the largest, at 58%, and the
  query does not exist. By wall time the query takes half as long again as render. Use CPU time to cut the bill, and
  wall time to cut the wait.
