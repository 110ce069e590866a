#!/usr/bin/env python3
"""Records twenty runs each of some real programs with perf, for bench/compare.py. A missing program is left out.

Usage: bench/record_repeats.py FOLDER [PROGRAM...]
"""
import gzip
import json
import pathlib
import random
import shlex
import shutil
import subprocess
import sys
import tempfile

RUNS = 20
PERIOD_NS = 250000
ROOT = pathlib.Path(__file__).resolve().parents[1]
# Each takes under a second, in a folder that holds the files of write_inputs.
PROGRAMS = {
    "bzip2": "bzip2 -c words.txt",
    "clang": "clang -O2 -S -o - sorts.c",
    "gcc": "gcc -O2 -S -o - sorts.c",
    "jq": "jq -c 'group_by(.word) | map({word: .[0].word, sum: map(.count) | add})' rows.json",
    "mawk": "mawk '{ for (i = 1; i <= NF; i++) n[$i $(i - 1)]++ } END { print length(n) }' words.txt",
    "node": "node -e 'const text = fs.readFileSync(`rows.json`, `utf8`);"
            " for (let i = 0; i < 12; i++) JSON.stringify(JSON.parse(text))'",
    "perl": r"perl -ne '$n{lc $1}++ while /(\w+)/g; END { print sort keys %n }' words.txt words.txt",
    "simprof": f"{shlex.quote(str(ROOT / 'build' / 'simprof'))} --workload game --profiler perf,py-spy --trials 60",
    "sort": "env LC_ALL=C.UTF-8 sort -f -k3 -k2 words.txt words.txt words.txt words.txt",
}
SORT = """void sort{0}(double *v, int n) {{
    for (int gap = n / {0}; gap > 0; gap /= 2)
        for (int i = gap; i < n; i++)
            for (int j = i; j >= gap && v[j - gap] > v[j] * {0}; j -= gap) v[j] += v[j - gap];
    for (int i = 0; i < n; i++) v[i] = v[i] * {0} + i;
}}
"""


def write_inputs(folder: pathlib.Path) -> None:
    rng = random.Random(1)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 9))) for _ in range(20000)]
    (folder / "words.txt").write_text("".join(" ".join(rng.choices(words, k=10)) + "\n" for _ in range(70000)))
    (folder / "rows.json").write_text(json.dumps([{"word": rng.choice(words), "count": i} for i in range(80000)]))
    (folder / "sorts.c").write_text("".join(SORT.format(i) for i in range(2, 70)))


def record(command: list[str], scratch: str) -> bytes:
    subprocess.run(["perf", "record", "-q", "-N", "--no-bpf-event", "-e", "cpu-clock", "-c", str(PERIOD_NS), "--",
                    *command], cwd=scratch, check=True, stdout=subprocess.DEVNULL)
    return subprocess.run(["perf", "script", "-i", "perf.data", "-F", "comm,tid,time,period,event,ip,sym"],
                          cwd=scratch, check=True, capture_output=True).stdout


def main(folder: str, *names: str) -> None:
    commands = {name: shlex.split(PROGRAMS[name]) for name in names or PROGRAMS}
    with tempfile.TemporaryDirectory() as scratch:
        write_inputs(pathlib.Path(scratch))
        for name, command in commands.items():
            if not shutil.which(command[0]):
                continue
            pathlib.Path(folder, name).mkdir(parents=True, exist_ok=True)
            for run in range(1, RUNS + 1):
                pathlib.Path(folder, name, f"{run:02}.txt.gz").write_bytes(gzip.compress(record(command, scratch)))


if __name__ == "__main__":
    main(*sys.argv[1:])
