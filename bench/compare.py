#!/usr/bin/env python3
"""Measures simprof compare on real recordings: how often it cries wolf, and how often it finds a slower function.

Usage: bench/compare.py [--simprof PROGRAM] [--trials N] FOLDER...

Each FOLDER has a folder for each program, with at least ten runs of it as perf script text: see record_repeats.py.
A trial draws runs at random for the two sides. It compares them as they are, and again after multiplying the samples of
one function of 3% or more in the runs after. "In order" takes consecutive runs instead, so that drift counts.
"""
import argparse
import concurrent.futures
import json
import os
import pathlib
import random
import statistics
import subprocess
import tempfile
from typing import Any, NamedTuple

LEAST_SHARE = 0.03


class Design(NamedTuple):
    before: int
    after: int
    slowdown: float
    in_order: bool = False
    threshold: str = ""

    def __str__(self) -> str:
        return (f"{self.before} against {self.after}" + ", in order" * self.in_order
                + f", threshold {self.threshold}" * bool(self.threshold))


DESIGNS = [Design(1, 1, 3), Design(6, 1, 3), Design(3, 3, 1.5), Design(5, 5, 1.5),
           Design(5, 5, 1.5, in_order=True), Design(5, 5, 1.5, in_order=True, threshold="10%")]


class Outcome(NamedTuple):
    false_alarm: float
    found: float
    blamed: float  # an untouched function, beside the slower one


class Program:
    def __init__(self, simprof: str, folder: pathlib.Path) -> None:
        self.simprof, self.name, self.files = simprof, folder.name, sorted(folder.iterdir())
        self.counts = [{row["name"]: row["samples"] for row in self.ask("analyze", file)["functions"]}
                       for file in self.files]
        totals = {name: sum(run.get(name, 0) for run in self.counts) for name in set().union(*self.counts)}
        samples = sum(totals.values())
        self.large = sorted(name for name, total in totals.items() if total >= LEAST_SHARE * samples)

    def ask(self, *words: Any) -> Any:
        return json.loads(subprocess.run([self.simprof, *map(str, words), "--format", "json"], check=True,
                                         capture_output=True).stdout)

    def write_folded(self, path: pathlib.Path, run: int, factors: dict[str, float]) -> pathlib.Path:
        path.write_text("".join(f"{name} {round(count * factors.get(name, 1))}\n"
                                for name, count in self.counts[run].items()))
        return path

    def trial(self, design: Design, seed: int) -> Outcome:
        rng, size = random.Random(seed), design.before + design.after
        first = seed % (len(self.files) - size + 1)
        runs = list(range(first, first + size)) if design.in_order else rng.sample(range(len(self.files)), size)
        slower = rng.choice(self.large)

        def compare(files: list[pathlib.Path], *options: str) -> Any:
            return self.ask("compare", "--before", *files[:design.before], "--after", *files[design.before:], *options,
                            *["--threshold", design.threshold] * bool(design.threshold))

        unchanged = compare([self.files[run] for run in runs])
        with tempfile.TemporaryDirectory() as scratch:
            files = [self.write_folded(pathlib.Path(scratch, str(run)), run,
                                       {slower: design.slowdown} if place >= design.before else {})
                     for place, run in enumerate(runs)]
            # All runs have one period, so its size does not matter.
            changed = {row["name"] for row in compare(files, "--period", "1ms")["functions"] if row["changed"]}
        return Outcome(unchanged["changed"], slower in changed, bool(changed - {slower}))

    def measure(self, design: Design, trials: int) -> Outcome:
        if design.in_order:
            trials = 3 * (len(self.files) - design.before - design.after + 1)
        with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
            return mean(list(pool.map(lambda seed: self.trial(design, seed), range(trials))))


def mean(outcomes: list[Outcome]) -> Outcome:
    return Outcome(*map(statistics.fmean, zip(*outcomes)))


def print_table(programs: list[Program], trials: int) -> None:
    print("| Runs | False alarm | Worst | Slower by | Found | Worst | Another blamed |\n" + "|---" * 7 + "|")
    for design in DESIGNS:
        outcomes = {program.name: program.measure(design, trials) for program in programs}
        usual = mean(list(outcomes.values()))
        noisiest = max(outcomes, key=lambda name: outcomes[name].false_alarm)
        blindest = min(outcomes, key=lambda name: outcomes[name].found)
        print(f"| {design} | {usual.false_alarm:.1%} | {outcomes[noisiest].false_alarm:.0%} {noisiest} | "
              f"{design.slowdown:g} | {usual.found:.0%} | {outcomes[blindest].found:.0%} {blindest} | "
              f"{usual.blamed:.1%} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--simprof", default="build/simprof")
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("folders", nargs="+", type=pathlib.Path)
    options = parser.parse_args()
    for folder in options.folders:
        programs = [Program(options.simprof, runs) for runs in sorted(folder.iterdir())
                    if len(list(runs.iterdir())) >= max(design.before + design.after for design in DESIGNS)]
        print(f"\n{folder}: {', '.join(program.name for program in programs)}\n")
        print_table(programs, options.trials)


if __name__ == "__main__":
    main()
