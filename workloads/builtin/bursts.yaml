name: bursts
about: Two equal functions, in a burst after each random sleep.
steps:
  - {name: head, time: 2ms}
  - {name: tail, time: 2ms}
  - {name: wait, time: "uniform:1ms:5ms", blocked: true}
