name: short-threads
about: A server that starts a new thread for each 2 ms request.
steps:
  - {name: accept, time: "exponential:2ms"}
  - {name: request, time: 2ms, threads: 1, fresh: true}
