#!/usr/bin/env python3
"""Times simprof analyze against an awk one-liner that only counts leaf names, on big perf script files.

Usage: bench/analyze.py [SIMPROF [MEGABYTES [SHAPE...]]]
"""
import itertools
import os
import pathlib
import random
import shutil
import sys
import tempfile
import time

REPEATS = 3
LONG_SECONDS = 2
NEGATIVE_ANSWER = 3  # an exit status of simprof's
LEAF_AFTER_HEADER = r'leaf { sub(/\+0x.*/, "", $2); n[$2]++ } { leaf = /^[^\t]/ } END { for (f in n) print n[f], f }'
LEAF_ON_HEADER = r'{ sub(/\+0x.*/, "", $8); n[$8]++ } END { for (f in n) print n[f], f }'
# A shape is the least and most frames in a stack; 0 is a file without stacks.
SHAPES = {"deep": (10, 40), "shallow": (2, 4), "flat": (0, 0)}


def make_stack(rng: random.Random, depth: int) -> str:
    """The end of a header's line, with the frames that follow it."""
    frames = []
    for _ in range(max(depth, 1)):
        function = int(2000 ** rng.random())
        frames.append(f"{0x55d0c0de0000 + 640 * function:16x} storage::Table{function % 40}::visit{function}"
                      f"+0x{rng.randrange(640):x} (/opt/server/lib/libstorage.so.3)\n")
    return "\n" + "".join("\t" + frame for frame in frames) + "\n" if depth else " " + frames[0]


def write_profile(path: pathlib.Path, size: int, depths: tuple[int, int]) -> None:
    rng = random.Random(1)
    stacks = [make_stack(rng, rng.randint(*depths)) for _ in range(20000)]
    command = "server" if depths[0] else f"{'server':>16}"
    with path.open("w") as file:
        for turn in itertools.count():
            cpu, seconds = turn % 8, 5000 + turn * 250e-6 / 8
            size -= file.write(f"{command} {4100 + cpu:5} [{cpu:03}] {seconds:12.6f}:     250000 cpu-clock: "
                               + rng.choice(stacks))
            if size <= 0:
                return


def measure(*command: str) -> tuple[float, float]:
    """The least seconds of a few runs, or of one that is long, and the megabytes that the last one held."""
    best = float("inf")
    for _ in range(REPEATS):
        start = time.perf_counter()
        quiet = [(os.POSIX_SPAWN_OPEN, output, os.devnull, os.O_WRONLY, 0) for output in (1, 2)]
        _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ, file_actions=quiet), 0)
        if os.waitstatus_to_exitcode(status) not in (0, NEGATIVE_ANSWER):
            sys.exit(f"failed: {' '.join(command)}")
        best = min(best, time.perf_counter() - start)
        if best > LONG_SECONDS:
            break
    return best, usage.ru_maxrss / 1024


def main(simprof: str = "build/simprof", megabytes: str = "500", *shapes: str) -> None:
    awk = "mawk" if shutil.which("mawk") else "awk"  # mawk is the fastest
    for shape in shapes or SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder, "profile.txt")
            write_profile(path, int(megabytes) * 10**6, SHAPES[shape])
            peer, _ = measure(awk, LEAF_AFTER_HEADER if SHAPES[shape][0] else LEAF_ON_HEADER, str(path))
            for options in list[str](), ["--inclusive"], ["--flame", "-"]:
                seconds, memory = measure(simprof, "analyze", str(path), *options)
                print(f"{shape:8} {' '.join(['analyze', *options]):20} {seconds:5.2f} s {memory:4.0f} MB   "
                      f"{awk} {peer:5.2f} s   {peer / seconds:4.2f} x {awk}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
