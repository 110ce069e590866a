"""Measures the robust interval on cells drawn at random, and prints the table of docs/intervals.md.

usage: coverage.py SIMPROF SEED CELLS [TRACE...]

A cell is a workload and a sampler. Its coverage is that of its worst function over simulate's trials. A few of its runs
also go through --samples-out and analyze, beside simulate's interval for the same samples.
"""
import json
import math
import os
import pathlib
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import Any, NamedTuple

Cell = list[str]
TRIALS, ANALYZED = 400, int(os.environ.get("ANALYZED", 4))


def cuts(rng: random.Random, total: float, count: int) -> list[float]:
    """Step times that add up to the total, none under 2% of it."""
    weights = [rng.expovariate(1) for _ in range(count)]
    return [total * (0.02 + (1 - 0.02 * count) * weight / sum(weights)) for weight in weights]


def steps(times: list[str]) -> str:
    return ",".join(f"f{i}={time}" for i, time in enumerate(times))


def run_length(rng: random.Random) -> Cell:
    return ["--duration", rng.choice(["1s", "3s", "10s", "10s"])]


def loop(rng: random.Random, spreads: tuple[float, ...] = (0, 0, 0, 0.01, 0.05)) -> Cell:
    """Of 2 to 7 steps, at or near a resonance with 1 ms."""
    length = 1000 * rng.choice([1, 1, 1, 1 / 2, 1 / 3, 2, 3, 4, 3 / 2, 5 / 2, 10 / 3, 7, 10, 50 / 3])
    length *= 1 + rng.choice([0, 1, -1]) * 10 ** rng.uniform(-5, -2.5)
    spread = rng.choice(spreads)
    times = cuts(rng, length, rng.randint(2, 7))
    return ["--workload", steps([f"normal:{t:.6f}us:{t * spread:.6f}us" if spread else f"{t:.6f}us" for t in times]),
            *run_length(rng)]


def paused(rng: random.Random) -> Cell:
    times = cuts(rng, rng.choice([500, 1000, 1000, 1300, 2000, 4000]), rng.randint(2, 5))
    kinds: list[dict[str, Any]] = [{"every": rng.randint(100, 5000)}, {"chance": f"{10 ** rng.uniform(-1.7, 0):.3f}%"}]
    pause = rng.choice(kinds)
    workload = [{"name": f"f{i}", "time": f"{time:.6f}us"} for i, time in enumerate(times)]
    length = round(10 ** rng.uniform(3, 4.6), rng.choice([0, 0, -2]))
    workload.append({"name": "pause", "time": f"{length:.0f}us", **pause})
    pathlib.Path("paused.yaml").write_text(f"steps: {json.dumps(workload)}\n")
    return ["--workload", "paused.yaml", "--sampler", "fixed"]


def unlocked(rng: random.Random) -> Cell:
    times = cuts(rng, 10 ** rng.uniform(2.5, 5), rng.randint(2, 7))
    kinds = ["exponential:{0:.3f}us", "exponential:{0:.3f}us", "lognormal:{0:.3f}us:{1:.3f}us", "uniform:0:{2:.3f}us"]
    return ["--workload", steps([rng.choice(kinds).format(t, t * rng.uniform(0.5, 1), 2 * t) for t in times])]


def rare(rng: random.Random) -> Cell:
    times = [10 ** rng.uniform(-2, 1) for _ in range(4)] + [10 ** rng.uniform(2, 4) for _ in range(2)]
    scale = rng.choice([1, 1000 / sum(times), 1000])
    return ["--workload", steps([f"{t * scale:.6f}us" for t in times]), *run_length(rng)]


def loop_or_rare(rng: random.Random) -> Cell:
    return rare(rng) if rng.randrange(3) else loop(rng)


def jitter(rng: random.Random) -> Cell:
    return ["--sampler", "jitter", "--jitter", f"{rng.choice([1, 2, 3, 5, 10, 15, 20, 30, 50])}%"]


def narrow_grid(rng: random.Random) -> Cell:
    return ["--sampler", "grid", "--jitter", f"{rng.choice([1, 2, 5, 10, 25, 40])}%"]


def skid(rng: random.Random) -> Cell:
    most = rng.choice([10, 50, 100, 200])
    return [*FIXED, "--skid", rng.choice([f"uniform:0:{most}us", f"exponential:{most / 2}us"])]


FIXED, POISSON, GRID = ["--sampler", "fixed"], ["--sampler", "poisson"], ["--sampler", "grid", "--jitter", "50%"]
FAMILIES: dict[str, Callable[[random.Random], Cell]] = {
    "loops, `fixed`": lambda rng: loop(rng, (0, 0, 0.001, 0.003, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3)) + FIXED,
    "loops, `jitter`": lambda rng: loop(rng) + jitter(rng),
    "loops, narrow `grid`": lambda rng: loop(rng) + narrow_grid(rng),
    "loops, skid": lambda rng: loop(rng) + skid(rng),
    "loops with a pause": paused,
    "random, `fixed`": lambda rng: unlocked(rng) + FIXED,
    "random, `jitter`": lambda rng: unlocked(rng) + jitter(rng),
    "random, narrow `grid`": lambda rng: unlocked(rng) + narrow_grid(rng),
    "random, skid": lambda rng: unlocked(rng) + skid(rng),
    "any, `poisson`": lambda rng: loop_or_rare(rng) + POISSON,
    "any, 50% `grid`": lambda rng: loop_or_rare(rng) + GRID,
}


class Figures(NamedTuple):
    coverage: float  # of the worst function
    widths: list[float]  # by function, over Wilson's
    analyzed: list[bool]  # whether each of analyze's intervals holds the truth
    agreement: float  # analyze's median width over simulate's
    suspected: float


def simprof(program: str, *words: object) -> Any:
    return json.loads(subprocess.check_output([program, *map(str, words), "--format", "json"],
                                              stderr=subprocess.DEVNULL))


def measure(program: str, cell: Cell, seed: int, trials: int = TRIALS, analyzed: int = ANALYZED) -> Figures:
    def simulate(*words: object) -> Any:
        return simprof(program, *cell, "--threads", 1, *words)["results"][0]["functions"]

    functions = simulate("--trials", trials, "--seed", seed)
    holds, ratios, suspected = [], [], 0
    for run in range(analyzed):
        one = simulate("--trials", 1, "--seed", seed + run, "--samples-out", "run.txt")
        analysis = simprof(program, "analyze", "run.txt")
        rows = {row["name"]: row for row in analysis["functions"]}
        suspected += analysis["lockstep"] == "suspected"
        for function in one:
            row = rows.get(function["name"], {"low": 0, "high": analysis["unlisted_high"]})
            holds.append(row["low"] <= function["true_share"] <= row["high"])
            ratios.append((row["high"] - row["low"]) / function["intervals"]["robust"]["width"])
    return Figures(min(f["intervals"]["robust"]["coverage"] for f in functions),
                   [f["intervals"]["robust"]["width"] / f["intervals"]["wilson"]["width"] for f in functions
                    if f["true_share"] >= 0.004], holds, statistics.median(ratios or [1]), suspected / max(analyzed, 1))


def row(title: str, cells: list[Figures]) -> str:
    holds = [held for cell in cells for held in cell.analyzed]
    widths = sorted(max(cell.widths) for cell in cells)
    return (f"| {title} | {statistics.mean(c.coverage >= 0.9 for c in cells):.1%} | "
            f"{min(c.coverage for c in cells):.1%} | {statistics.median(widths):.2f} | {widths[-1]:.2f} | "
            f"{statistics.mean(holds) if holds else math.nan:.1%} | "
            f"{statistics.mean(0.8 <= c.agreement <= 1.25 for c in cells):.0%} | "
            f"{statistics.mean(c.suspected for c in cells):.1%} |")


def main(program: str, seed: str, count: str, *traces: str) -> None:
    program, traces = os.path.abspath(program), tuple(map(os.path.abspath, traces))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print("| cells | 90% or more | lowest | median width | worst width | `analyze` | same width | suspected |")
        print("|---" * 8 + "|")
        for title, draw in FAMILIES.items():
            if os.environ.get("ONLY", "") not in title:
                continue
            rng, cells = random.Random(title + seed), []
            for _ in range(int(count)):
                cell = draw(rng)
                cells.append(measure(program, cell, rng.randrange(10**6)))
                last = cells[-1]
                if last.coverage < 0.9 or not 0.8 <= last.agreement <= 1.25 or (
                        title.startswith("random") and max(last.widths) > 1.3):
                    print(f"{last.coverage:.1%} {max(last.widths):.2f} {last.agreement:.2f}:", *cell,
                          pathlib.Path(cell[1]).read_text().strip() if draw is paused else "", file=sys.stderr)
            print(row(title, cells), flush=True)
        for trace in traces:
            figures = measure(program, ["--workload", trace, *GRID], int(seed))
            print(f"{os.path.basename(trace)}, 50% grid: lowest coverage {figures.coverage:.1%}, median width "
                  f"{statistics.median(figures.widths):.2f}, analyze's over simulate's {figures.agreement:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
