name: parallel
about: Equal work done by one thread, and then by 24 at once.
steps:
  - {name: serial, time: "normal:240ms:24ms"}
  - {name: parallel, time: "normal:10ms:1ms", threads: 24}
