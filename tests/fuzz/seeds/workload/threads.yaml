threads:
  - {name: render, period: 60Hz, steps: [{name: draw, time: 4ms, threads: 2, every: 3}]}
  - {count: 2, steps: [{name: job, threads: 2, fresh: true, steps: [{name: part, time: "exponential:2ms"}]}]}
