#!/usr/bin/env python3
"""Follows advise's command for perf on real runs of simprof play: the table of docs/choosing.md.

    advice.py CASE RUNS     CASE is frames or any

A run meets the goal where every function is within 1 point of the share that play measured itself. Samples outside the
played functions, as in starting up and going to sleep, are left out.
"""
import json
import os
import pathlib
import shlex
import subprocess
import sys
import tempfile

PROGRAM = os.environ.get("SIMPROF", str(pathlib.Path(__file__).resolve().parents[1] / "build" / "simprof"))
FRAMES = ["--workload", "a=0.82ms,b=2.48ms,c=0.82ms", "--loop", "60Hz"]
# What advise is told, and what is played. Plain perf's 4 kHz locks onto the second.
CASES: dict[str, tuple[list[str], list[str]]] = {
    "frames": (FRAMES, [*FRAMES, "--pace", "work"]), "any": ([], ["--workload", "a=83us,b=83us,c=84us"])}


def simprof(words: list[str], folder: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([PROGRAM, *words], cwd=folder, capture_output=True, text=True, check=True)


def largest_error(record: list[str], played: list[str], folder: str) -> float:
    done = simprof([*record, "--format", "json", "--", PROGRAM, "play", *played, "--format", "json"], folder)
    played_report, _ = json.JSONDecoder().raw_decode(done.stderr[done.stderr.index("{"):])
    truth = {each["name"]: each["true_share"] for each in played_report["functions"] if each["true_share"]}
    seen = {each["name"]: each["share"] for each in json.loads(done.stdout)["functions"] if each["name"] in truth}
    return float(max(abs(seen.get(name, 0) / sum(seen.values()) - share) for name, share in truth.items()))


def main(case: str, runs: int) -> None:
    told, played = CASES[case]
    with tempfile.TemporaryDirectory() as folder:
        asked = simprof(["advise", "--precision", "1%", "--profiler", "perf", *told, "--format", "json"], folder)
        advice = json.loads(asked.stdout)["recommendation"]
        words = shlex.split(advice["command"])
        # play keeps the time, since it could not report its shares if record stopped it.
        record, duration = words[1:words.index("--duration")], words[words.index("--duration"):words.index("--")]
        errors = [largest_error(record, [*played, *duration, "--seed", str(os.getpid() + run)], folder)
                  for run in range(runs)]
    print(f"{case}: {advice['command']}: {sum(error <= 0.01 for error in errors)} of {runs} met the goal; "
          f"the largest error was {100 * max(errors):.2f} points")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
