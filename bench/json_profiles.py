"""One long recording, written in each JSON format that simprof analyze reads."""
import itertools
import json
import os
import random
from collections.abc import Iterator
from typing import Any

import traces

SAMPLES, FUNCTIONS, NODES, CHUNK, PERIOD_US = 1_000_000, 3000, 20_000, 100, 1000


class Recording:
    """A call tree, in which a node comes after its caller, and each sample's node."""

    def __init__(self) -> None:
        rng = random.Random(1)
        self.callers = [0] + [rng.randrange(node // 2, node) for node in range(1, NODES)]
        self.functions = [int(FUNCTIONS ** rng.random()) for _ in range(NODES)]
        self.names = [f"app.Table{function % 40}.visit{function}" for function in range(FUNCTIONS)]
        self.stacks: list[list[int]] = [[]]
        for node in range(1, NODES):
            self.stacks.append([*self.stacks[self.callers[node]], self.functions[node]])
        self.samples = [NODES - int(NODES ** rng.random()) for _ in range(SAMPLES)]
        self.gaps = [PERIOD_US + rng.randint(-50, 50) for _ in range(SAMPLES)]

    def v8_nodes(self) -> list[Any]:
        return [{"id": node, **({"parent": self.callers[node]} if node else {}),
                 "callFrame": {"functionName": self.names[function] if node else "(root)", "scriptId": "7",
                               "url": "file:///srv/app.js", "lineNumber": function, "columnNumber": 4}}
                for node, function in enumerate(self.functions)]

    def cpuprofile(self) -> Any:
        return {"nodes": self.v8_nodes(), "samples": self.samples, "timeDeltas": self.gaps}

    def devtools(self) -> Any:
        """With half as many spans as samples."""
        where: dict[str, Any] = {"ph": "P", "pid": 1, "tid": 1, "id": "0x1"}
        spans = traces.frames(random.Random(1), int)
        events = [{**where, "name": "Profile", "args": {"data": {"startTime": 0}}}]
        nodes = self.v8_nodes()
        for chunk, at in enumerate(range(0, SAMPLES, CHUNK)):
            profile = {"nodes": nodes[chunk * CHUNK:(chunk + 1) * CHUNK], "samples": self.samples[at:at + CHUNK]}
            events.append({**where, "name": "ProfileChunk",
                           "args": {"data": {"cpuProfile": profile, "timeDeltas": self.gaps[at:at + CHUNK]}}})
            events += [json.loads(span[:-2]) for span in itertools.islice(spans, CHUNK // 2)]
        return {"traceEvents": events}

    def speedscope(self) -> Any:
        return {"profiles": [{"type": "sampled", "unit": "seconds", "weights": [PERIOD_US / 1e6] * SAMPLES,
                              "samples": [self.stacks[node] for node in self.samples]}],
                "shared": {"frames": [{"name": name} for name in self.names]}}

    def firefox(self) -> Any:
        every = list(range(FUNCTIONS))
        return {"meta": {"interval": PERIOD_US / 1000}, "threads": [{
            "samples": {"stack": self.samples, "time": [time / 1000 for time in itertools.accumulate(self.gaps)]},
            "stackTable": {"prefix": [None, *self.callers[1:]], "frame": self.functions},
            "frameTable": {"func": every}, "funcTable": {"name": every}, "stringArray": self.names}]}

    def stackprof(self) -> Any:
        return {"mode": "wall", "interval": PERIOD_US, "raw_timestamp_deltas": self.gaps,
                "frames": {function: {"name": name} for function, name in enumerate(self.names)},
                "raw": [number for node in self.samples for number in (len(self.stacks[node]), *self.stacks[node], 1)]}

    def py_spy_trace(self) -> Any:
        def events(time: int, node: int) -> Iterator[Any]:
            for phase, stack in ("B", self.stacks[node]), ("E", self.stacks[node][::-1]):
                for function in stack:
                    yield {"args": {"filename": "app.py", "line": function}, "cat": "py-spy",
                           "name": self.names[function], "ph": phase, "pid": 1, "tid": 1,
                           "ts": PERIOD_US * (time + (phase == "E"))}

        return [event for sample in enumerate(self.samples[:SAMPLES // 100]) for event in events(*sample)]

    def jfr_print(self) -> Any:
        return {"recording": {"events": [{"type": "jdk.ExecutionSample", "values": {
            "startTime": f"2024-05-06T07:08:{time // 1000:02}.{time % 1000:03}Z", "sampledThread": {"osThreadId": 1},
            "stackTrace": {"frames": [{"method": {"name": self.names[function]}, "lineNumber": function}
                                      for function in self.stacks[node][::-1]]}}}
            for time, node in enumerate(self.samples[:SAMPLES // 20])]}}


FORMATS = ["cpuprofile", "devtools", "speedscope", "firefox", "stackprof", "py_spy_trace", "jfr_print"]


def write_all(folder: str) -> None:
    recording = Recording()
    for name in FORMATS:
        with open(os.path.join(folder, name), "w") as file:
            file.write(json.dumps(getattr(recording, name)(), separators=(",", ":")))
