#!/usr/bin/env python3
"""simprof record beside plain perf, on real programs that know their own profile: the table of docs/record.md.

    record.py one RESULTS ROUNDS     adds to the file RESULTS that many runs of each one-thread case, under each tool
    record.py many RESULTS ROUNDS    the same for the cases of many short tasks
    record.py table RESULTS          prints the table

Preemption loosens a lock, so run `one` on a quiet machine. It makes one recording on each core at a time.
"""
import concurrent.futures
import json
import math
import os
import pathlib
import queue
import statistics
import subprocess
import sys
import tempfile
from typing import Any

ROOT = pathlib.Path(__file__).resolve().parents[1]
PROGRAM = os.environ.get("SIMPROF", str(ROOT / "build" / "simprof"))
CASES = {
    "locked": "loop 250 20 0.5",
    "creeping": "loop 249.9 20 0.5",
    "random work on a beat": "beat 250 30 0.5",
    "phases": "phases 100000 400000 1",
    "threads of 5 ms": "threads 1500 3500 100",
    "processes of 2.7 ms": "forks 1500 1200 150",
    "processes of 25 ms": "forks 2000 23000 20",
}
ONE_THREAD = list(CASES)[:4]
TOOLS = ["simprof record", "perf record"]
Row = dict[str, Any]


def output_of(words: list[str], folder: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(words, cwd=folder, capture_output=True, text=True, check=True)


def profile(tool: str, command: list[str], core: int) -> tuple[Row, Row]:
    """What the program says of itself, and the analysis."""
    pinned = ["taskset", "--cpu-list", str(core)]
    with tempfile.TemporaryDirectory() as folder:
        if tool == "simprof record":
            done = output_of([*pinned, PROGRAM, "record", "--format", "json", "--", *command], folder)
            return json.loads(done.stderr.splitlines()[0]), json.loads(done.stdout)
        done = output_of([*pinned, "perf", "record", "--no-bpf-event", "-e", "cpu-clock", "-F", "4000",
                          "-o", "perf.data", "--", *command], folder)
        analysis = output_of([*pinned, PROGRAM, "analyze", "perf.data", "--format", "json"], folder)
        return json.loads(done.stdout), json.loads(analysis.stdout)


def score(truth: Row, analysis: Row) -> Row:
    rows = {function["name"]: function for function in analysis["functions"]}
    early = rows.get("early", {"share": 0, "low": 0, "high": analysis["unlisted_high"]})
    may_sample_kernel = os.geteuid() == 0 or int(pathlib.Path("/proc/sys/kernel/perf_event_paranoid").read_text()) < 2
    whole = truth["all"] if may_sample_kernel else truth["early"] + truth["late"]
    return {"truth": truth["early"] / whole, "samples": analysis["samples"], "unseen": analysis["unseen"],
            **{key: early[key] for key in ("share", "low", "high")}}


def record_rounds(results: pathlib.Path, rounds: int, cases: list[str]) -> None:
    cores: queue.SimpleQueue[int] = queue.SimpleQueue()
    for core in os.sched_getaffinity(0):
        cores.put(core)
    with tempfile.TemporaryDirectory() as folder:
        known = os.path.join(folder, "known_shares")
        output_of(["cc", "-O2", "-pthread", "-o", known, str(ROOT / "bench" / "programs" / "known_shares.c")], folder)

        def both_tools(case: str, number: int) -> list[Row]:
            core = cores.get()
            try:
                runs = {tool: profile(tool, [known, *CASES[case].split()], core) for tool in TOOLS[::(-1) ** number]}
            finally:
                cores.put(core)
            return [{"case": case, "tool": tool, "speed": truth["speed"], **score(truth, analysis)}
                    for tool, (truth, analysis) in runs.items()]

        with concurrent.futures.ThreadPoolExecutor(cores.qsize()) as pool, results.open("a", buffering=1) as file:
            for job in [pool.submit(both_tools, case, number) for number in range(rounds) for case in cases]:
                file.write("".join(json.dumps(row) + "\n" for row in job.result()))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def wilson_covers(row: Row) -> bool:
    return bool((row["share"] - row["truth"]) ** 2 <= 1.96 ** 2 * row["truth"] * (1 - row["truth"]) / row["samples"])


def print_table(rows: list[Row]) -> None:
    print_row("program", "tool", "runs", "RMSE", "if independent", "Wilson covers", "simprof covers", "its width")
    print("|---" * 8 + "|")
    for case in CASES:
        for tool in TOOLS:
            runs = [row for row in rows if (row["case"], row["tool"]) == (case, tool)]
            if not runs:
                continue
            rmse = math.sqrt(statistics.fmean((run["share"] - run["truth"]) ** 2 for run in runs))
            variance = statistics.fmean(run["truth"] * (1 - run["truth"]) / run["samples"] for run in runs)
            print_row(case if tool == TOOLS[0] else "", f"`{tool}`", len(runs), f"{100 * rmse:.2f}",
                      f"{100 * math.sqrt(variance):.2f}", sum(map(wilson_covers, runs)),
                      sum(run["low"] <= run["truth"] <= run["high"] for run in runs),
                      f"{100 * statistics.median(run['high'] - run['low'] for run in runs):.1f}")
    ours, plain = ([row["speed"] for row in rows if row["tool"] == tool and row["case"] in ONE_THREAD]
                   for tool in TOOLS)
    logs = [math.log(a / b) for a, b in zip(ours, plain)]
    if len(logs) > 1:
        print(f"\nSpeed under simprof record over that under perf record, in {len(logs)} pairs of runs: "
              f"{math.exp(statistics.fmean(logs)):.4f} +- {1.96 * statistics.stdev(logs) / math.sqrt(len(logs)):.4f}")


def main() -> None:
    match sys.argv[1:]:
        case ["table", results]:
            print_table([json.loads(line) for line in pathlib.Path(results).read_text().splitlines()])
        case ["one" | "many" as kind, results, rounds]:
            cases = [case for case in CASES if (case in ONE_THREAD) == (kind == "one")]
            record_rounds(pathlib.Path(results), int(rounds), cases)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
