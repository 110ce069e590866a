#!/usr/bin/env python3
"""Times simprof on big Chrome traces, as a whole command, against node doing nothing but JSON.parse.

Usage: bench/traces.py [SIMPROF [MEGABYTES]]
"""
import os
import random
import sys
import tempfile
from collections.abc import Callable, Iterator

from analyze import measure

PARSE = 'JSON.parse(require("fs").readFileSync(process.argv[1], "utf8"))'


def frames(rng: random.Random, name: Callable[[int], int]) -> Iterator[str]:
    """Spans four deep, callees first, as scope timers write them. `name` is given a span's place in the call tree."""
    now = 0.0

    def call(place: int, depth: int) -> Iterator[str]:
        nonlocal now
        begin = now
        now += 3 * rng.random()
        for child in range(rng.randint(1, 3) if depth < 4 else 0):
            yield from call(3 * place + child + 1, depth + 1)
        now += 20 * rng.random()
        yield (f'{{"name":"f{name(place)}","cat":"f","ph":"X","ts":{begin:.3f},"dur":{now - begin:.3f},'
               '"pid":1,"tid":1},\n')
        now += 0.01

    while True:
        yield from call(0, 1)


def write_trace(path: str, size: int, events: Iterator[str]) -> None:
    with open(path, "w") as file:
        file.write('{"traceEvents":[\n')
        while size > 0:
            size -= file.write(next(events))
        file.write("{}]}")


def main(simprof: str = "build/simprof", megabytes: str = "150") -> None:
    rng = random.Random(1)
    shapes: dict[str, Callable[[int], int]] = {"one call tree": int, "names in any order": lambda _: rng.randrange(200)}
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "trace.json")
        for title, name in shapes.items():
            write_trace(path, int(megabytes) * 10**6, frames(rng, name))
            theirs, their_memory = measure("node", "-e", PARSE, path)
            ours, memory = measure(simprof, "--workload", path, "--sampler=fixed", "--trials=2", "--duration=1s")
            print(f"trace, {title:18} {ours:5.2f} s {memory:4.0f} MB   JSON.parse {theirs:5.2f} s "
                  f"{their_memory:4.0f} MB   {theirs / ours:5.2f} x", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
