name: twins
about: Two threads that are equally busy.
threads:
  - {name: first, steps: [{name: left, time: "exponential:20ms"}]}
  - {name: second, steps: [{name: right, time: "exponential:20ms"}]}
