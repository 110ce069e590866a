order: 10
question: Why does the instruction after the slow one get the blame?
picture:
  say: >
    A slow load, five nops and an add go round and round. An instruction's true share is the time for which it holds up
    the rest. The further a sample is read from its cause, the further the blame moves.
  run: simprof --workload pointer-chase --sampler poisson --trials 100 VALUE
  show: [shares]
  function: load
  slider: How a sample is read
  values: [--precise, --skid 0, --skid 1instruction, --skid 2instructions, '--skid uniform:0:200instructions']
  names: [precise, interrupt, 1 more, 2 more, 0 to 200]
  start: --skid 0
steps:
  - say: >
      A load of five cycles, five nops and an add go round on a core that retires four instructions a cycle. An
      instruction's true share is the time for which it holds up retirement.
    run: simprof --workload pointer-chase --sampler poisson --interval wilson --trials 500
    plot: --panels shares
  - say: PEBS and IBS record the instruction in hardware, before any interrupt.
    run: simprof --workload pointer-chase --sampler poisson --interval wilson --trials 500 --precise
  - say: With a long and uneven skid, as reported on some AMD cores, the blame can fall anywhere.
    run: >
      simprof --workload pointer-chase --sampler poisson --interval wilson --trials 100 --skid uniform:0:200instructions
answer: >
  An interrupt lets the oldest instruction finish, and reports the address of the next. The load holds up retirement
  for five cycles of six, so the nop after it gets 83% of the samples. The other cycle goes to the fourth nop, which
  must wait because only four retire at once, and the fifth is blamed for that. Precise sampling names the right ones.
  Under a long skid all seven look alike.
