question: Why?
picture: {say: Look., run: simprof --period VALUE, show: [clock], slider: Period, values: [1ms, 2ms], names: [a, b], start: 2ms}
steps:
  - {say: Try it., try: simprof record -- true}
answer: Because.
