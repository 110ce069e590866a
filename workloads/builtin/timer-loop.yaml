name: timer-loop
about: A timer's callback, which runs for a fifth of each frame.
period: 59.94Hz
steps:
  - {name: first, time: 0.8ms}
  - {name: second, time: 2.5ms}
