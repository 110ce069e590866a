"""perf records simprof play, whose truth is known, and analyze judges the recording."""
import json
import os
import shutil
import subprocess

import pytest

from conftest import PROGRAM

RECORD = ["record", "--no-buildid-cache", "--no-bpf-event", "-o", "run.data", "-e", "cpu-clock:u"]


@pytest.fixture
def record(simprof):
    """Gives a function that records at a period, and returns the truth by function and the analysis."""
    def perf(*words):
        return subprocess.run(["perf", *map(str, words)], cwd=simprof.folder, capture_output=True, encoding="utf-8")

    def at(period_s, seconds, *options):
        played = perf(*RECORD, "-c", round(period_s * 1e9), "--",
                      PROGRAM, "play", "--duration", f"{seconds}s", "--format", "json")
        assert played.returncode == 0, played.stderr
        truth = json.loads(played.stdout)
        text = perf("script", "-i", "run.data").stdout
        os.remove(truth["perf_map"])
        # Start-up is no part of the truth, and under a sanitizer it is long.
        lines = text.splitlines(keepends=True)
        inside = [i for i, line in enumerate(lines) if truth["perf_map"] in line]
        analysis = simprof.json("analyze", "-", *options, input="".join(lines[inside[0]:inside[-1] + 1]))
        return {f["name"]: f["true_share"] for f in truth["functions"]}, analysis

    if not shutil.which("perf") or perf(*RECORD, "--", "true").returncode != 0:
        pytest.skip("perf is missing, or may not record here")
    return at


def row_of(analysis, name):
    return next((f for f in analysis["functions"] if f["name"] == name), {"share": 0, "low": 0, "high": 0})


def test_a_locked_rate_is_flagged(record):
    """Preemption loosens a lock, so on a busy machine a run may be right, and then need not be flagged."""
    missed = 0
    for _ in range(3):
        truth, analysis = record(0.001, 1)
        half_width = 2 * (truth["hot"] * truth["rest"] / analysis["samples"]) ** 0.5
        far_off = abs(row_of(analysis, "hot")["share"] - truth["hot"]) > 3 * half_width
        missed += far_off and analysis["lockstep"] != "suspected"
    assert missed <= 1


def test_the_advised_rate_is_not_flagged_and_holds_the_truth(simprof, record):
    request = ["--workload", "square-wave", "--sampler", "fixed", "--clock", "cpu", "--precision", "1%"]
    advice = simprof.json("advise", *request)["recommendation"]
    truth, analysis = record(advice["period_s"], max(advice["duration_s"], 1), "--confidence", "99.99%")
    assert analysis["lockstep"] == "none"
    for name, share in truth.items():
        assert row_of(analysis, name)["low"] <= share <= row_of(analysis, name)["high"]
