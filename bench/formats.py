#!/usr/bin/env python3
"""Times simprof analyze against go tool pprof -top, perf script on a new recording, and node's JSON.parse.

Usage: bench/formats.py [SIMPROF [PPROF_FILE]]
"""
import multiprocessing
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile

import json_profiles
from analyze import measure
from traces import PARSE

REAL_FILES = os.environ.get("SIMPROF_REAL_FILES", pathlib.Path(__file__).resolve().parents[2] / "shared" / "files")


def race(title: str, simprof: str, path: str, *peer: str) -> None:
    theirs, _ = measure(*peer, path)
    for options in list[str](), ["--inclusive"]:
        seconds, memory = measure(simprof, "analyze", path, *options)
        print(f"{title:22} {' '.join(['analyze', *options]):20} {seconds:5.2f} s {memory:4.0f} MB   "
              f"{' '.join(peer[:2])} {theirs:5.2f} s   {theirs / seconds:5.2f} x", flush=True)


def record(simprof: str, path: str) -> bool:
    """About 200,000 samples with stacks, of simprof itself."""
    work = ["timeout", "--preserve-status", "10", simprof, "--workload", "server", "--trials", "1000000"]
    subprocess.run(["perf", "record", "-e", "cpu-clock", "-F", "10000", "-g", "-o", path, "--", *work],
                   capture_output=True, check=False)
    return os.path.exists(path) and os.path.getsize(path) > 10**6


def main(simprof: str = "build/simprof", pprof: str = f"{REAL_FILES}/more/go-large.pb.gz") -> None:
    if shutil.which("go") and os.path.exists(pprof):
        race("pprof", simprof, pprof, "go", "tool", "pprof", "-top")
    else:
        print("pprof     skipped: it takes go, and a large profile")
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "perf.data")
        if shutil.which("perf") and record(simprof, path):
            race("perf.data", simprof, path, "perf", "script", "-i")
        else:
            print("perf.data skipped: perf is missing, or may not record here")
        # In a process of its own, since a child's peak memory counts its parent's.
        with multiprocessing.Pool(1) as pool:
            pool.apply(json_profiles.write_all, [folder])
        for name in json_profiles.FORMATS:
            path = os.path.join(folder, name)
            race(f"{name}, {os.path.getsize(path) / 1e6:.0f} MB", simprof, path, "node", "-e", PARSE)


if __name__ == "__main__":
    main(*sys.argv[1:])
