#!/usr/bin/env python3
"""Times whole commands on small and large inputs, and prints the table of docs/speed.md.

Usage: bench/commands.py [SIMPROF]
"""
import os
import pathlib
import random
import sys
import tempfile

import traces
from analyze import measure, write_profile

SOURCES = pathlib.Path(__file__).resolve().parents[1]
SMALL = [
    "--period 1ms --jitter 5%",
    "--duration 24h",
    "--workload game --latency",
    "--workload game --spectrum",
    "--workload game --per-trial -",
    "sweep --exact",
    "sweep --format csv",
    "analyze small.txt",
    "analyze small.txt --flame -",
]
# Each of these is a command, with the folder whose files' names complete it.
EVERY = [
    ("--workload", "workloads/builtin"),
    ("sweep --workload", "workloads/builtin"),
    ("advise --precision 1% --workload", "workloads/builtin"),
    ("demo", "cli/lessons"),
]
LARGE = {
    "100,000 steps": ["--workload steps.yaml", "--workload steps.yaml --format json"],
    "a trace of 20 MB": ["--workload trace.json", "sweep --workload trace.json"],
    "a recording of 400,000 samples": ["analyze long.txt", "--workload long.txt", "sweep --workload long.txt"],
    "200,000 functions a file": ["analyze a.folded", "analyze a.folded --format json", "analyze a.folded --flame -",
                                 "compare a.folded b.folded", "advise --precision 1% --workload a.folded"],
    "100 files of 1 MB": ["analyze runs/*"],
    "none": ["sweep --exact --points 50000", "demo --html lessons.html"],
}


def write_inputs() -> None:
    rng = random.Random(1)
    with open("steps.yaml", "w") as file:
        file.write("steps:\n")
        file.writelines(f"  - {{name: f{i}, time: {rng.randint(1, 99)}us}}\n" for i in range(100_000))
    for name in "a.folded", "b.folded":
        with open(name, "w") as file:
            file.writelines(f"main;module{i % 300};app::Class{i % 999}::method{i} {1 + int(rng.expovariate(0.2))}\n"
                            for i in range(200_000))
    traces.write_trace("trace.json", 20 * 10**6, traces.frames(rng, int))
    with open("long.txt", "w") as file:
        file.writelines(f"app 10 {5 + i / 1000:.6f}: 1000000 cpu-clock: 4010a0 f{int(200 ** rng.random())} (/app)\n"
                        for i in range(400_000))
    write_profile(pathlib.Path("small.txt"), 10**6, (2, 8))
    os.mkdir("runs")
    for run in range(100):
        pathlib.Path("runs", str(run)).write_bytes(pathlib.Path("small.txt").read_bytes())


def timed(simprof: str, command: str) -> tuple[float, float]:
    paths = {"runs/*": [str(path) for path in pathlib.Path("runs").iterdir()]}
    return measure(simprof, *(each for word in command.split() for each in paths.get(word, [word])))


def duration(seconds: float) -> str:
    return f"{seconds:#.2g}".rstrip(".") + " s"


def main(program: str = "build/simprof") -> None:
    simprof = os.path.abspath(program)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_inputs()
        print("| `simprof` | takes |\n|---|---|")
        for command in SMALL:
            print(f"| `{command}` | {duration(timed(simprof, command)[0])} |", flush=True)
        print("\n| `simprof` | quickest | median | slowest |\n|---|---|---|---|")
        for command, names in EVERY:
            times = sorted((timed(simprof, f"{command} {path.stem}")[0], path.stem)
                           for path in (SOURCES / names).glob("*.yaml"))
            cells = [f"{duration(times[i][0])}, `{times[i][1]}`" for i in (0, len(times) // 2, -1)]
            print(f"| `{command} NAME` | {' | '.join(cells)} |", flush=True)
        print("\n| input | `simprof` | takes | memory |\n|---|---|---|---|")
        for title, commands in LARGE.items():
            for place, command in enumerate(commands):
                seconds, memory = timed(simprof, command)
                first = " " if place else f" {title} "
                print(f"|{first}| `{command}` | {duration(seconds)} | {memory:.0f} MB |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
