"""Huge jobs are refused quickly, or done without unrolling, under a cap on memory and time."""
import json
import os
import pathlib
import resource
import subprocess

import pytest
from conftest import PROGRAM
from figures import assert_mean, by_name, steps_file

# AddressSanitizer reserves terabytes of addresses, and holds on to freed memory.
SANITIZED = b"__asan_init" in pathlib.Path(PROGRAM).read_bytes()


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (60 if SANITIZED else 10,) * 2)
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (512 << 20,) * 2)


def aliases_that_multiply():
    levels = [f"  - &n{i} {{name: f, steps: [{', '.join([f'*n{i - 1}'] * 9)}]}}" for i in range(1, 30)]
    return "\n".join(["steps:", "  - &n0 {name: a, time: 1ns}", *levels])


@pytest.mark.parametrize("make, words", [
    (aliases_that_multiply, "200,000 steps"),
    (lambda: "steps: &s [{name: f, steps: *s}]", "64 calls"),
    (lambda: "steps: [&s {<<: *s}]", "merges"),
    (lambda: "steps: " + "[" * 1_000_000, "nesting"),
    (lambda: "steps:\n" + "".join(f"- &a{i} x\n" for i in range(3000)), "anchors"),
    (lambda: "#" * (17 << 20), "16 MiB"),
    (lambda: "steps: [{name: f, repeat: 1e15, steps: [{name: g, time: 1s, repeat: 1e15}]}]", "240h"),
])
def test_files_past_a_limit(simprof, make, words):
    assert words in simprof.refusal("--workload", simprof.file("w.yaml", make()), preexec_fn=cap)


def test_inclusive_shares_of_very_many_very_deep_stacks(simprof):
    events = [{"ph": "B", "name": f"d{i}", "pid": 1, "ts": i} for i in range(9000)]
    events += [{"ph": "X", "name": f"f{i}", "pid": 1, "ts": 9000 + i, "dur": 1} for i in range(25000)]
    trace = simprof.file("deep.json", json.dumps(events))
    assert "frames" in simprof.refusal("--workload", trace, "--inclusive", preexec_fn=cap)


@pytest.mark.parametrize("line, words", [
    ("--workload a=exponential:2ns,b=exponential:8ns --duration 1min", "--duration"),
    ("--workload a=exponential:2ns,b=exponential:8ns --duration 100h --trials 1", "a day's work"),
    ("--workload a=exponential:2ns,b=8ns --duration 1us --period 10ns --phase 100h", "a day's work"),
    ("--period 1ns --duration 1h", "samples"),
    ("--trials 1e12", "--trials"),
    ("--workload a=exponential:1ms,b=9ms --period 20ns --samples-out /dev/null", "--samples-out: this would take"),
    ("sweep --workload bursts --period 1s..2s --duration 200h --sampler staggered", "every setting"),
    ("sweep --workload short-threads --sampler fixed --period 27ms..230ms --duration 24000s", "may drift to"),
    ("advise --workload safepoint --precision 0.005%", "coarser goal"),
])
def test_work_past_a_limit(simprof, line, words):
    assert words in simprof.refusal(*line.split(), preexec_fn=cap)


@pytest.mark.parametrize("steps, share", [
    (["name: a, time: 1ns, repeat: 1000000000", "name: b, time: 3s"], 0.25),
    (["name: f, repeat: 1000000000, steps: [{name: a, time: 2ns}, {name: b, time: 6ns}]", "name: b, time: 2s"], 0.2),
    (["name: b, time: 3ns", "name: a, time: 2s, every: 1000000000"], 0.4),
])
def test_a_billion_repeats_are_not_unrolled(simprof, steps, share):
    document = simprof.json("--workload", steps_file(simprof, *steps), "--sampler", "poisson", "--duration", "20s",
                            "--period", "10ms", "--trials", 100, "--threads", 1, preexec_fn=cap)
    function = by_name(document["results"][0])["a"]
    assert function["true_share"] == pytest.approx(share, abs=1e-9)
    assert_mean(function, share)


def test_heavy_work_gets_fewer_trials_and_says_so(simprof):
    if SANITIZED:
        pytest.skip("a few seconds' work takes a minute under the sanitizers")
    assert "fewer than usual" in simprof.text("--sampler", "poisson", "--duration", "24h")


@pytest.mark.skipif(SANITIZED, reason="a few seconds' work takes a minute")
def test_the_rows_of_single_trials_count_as_work(simprof):
    # All 2,000 trials would be 40,000,000 rows.
    path = steps_file(simprof, *(f"name: f{i}, time: {1 + i % 50}us" for i in range(10000)))
    assert "fewer than usual" in simprof.text("--workload", path, "--per-trial", "/dev/null", preexec_fn=cap)


@pytest.mark.skipif(SANITIZED, reason="freed memory is held back")
def test_memory_does_not_grow_with_duration_or_trials():
    def peak_kib(*words):
        # A process's own high-water mark; the one that wait reports includes its parent's.
        with subprocess.Popen([PROGRAM, "--threads", "1", "--per-trial", "/dev/stdout", *words],
                              stdout=subprocess.PIPE) as process:
            peak = 0
            while os.read(process.stdout.fileno(), 1 << 16):
                status = pathlib.Path(f"/proc/{process.pid}/status").read_text()
                peak = max([peak] + [int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM")])
        return peak

    small = peak_kib("--trials", "2000", "--duration", "100ms")
    assert 0 < peak_kib("--trials", "50000", "--duration", "100ms") < small + 1024
    assert 0 < peak_kib("--trials", "1000", "--duration", "1000s") < small + 1024


@pytest.mark.skipif(SANITIZED, reason="freed memory is held back")
@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_very_many_functions_are_written_one_at_a_time(simprof, form):
    # All 80,000 rows at once, as JSON objects, would not fit under the cap.
    path = steps_file(simprof, *(f"name: f{i}, time: {1 + i % 50}us" for i in range(20000)))
    out = simprof.text("--workload", path, "--sampler", "fixed,jitter,grid,poisson", "--trials", 2, "--threads", 1,
                       "--format", form, preexec_fn=cap)
    assert "left out" in out if form == "table" else out.count("f19999") >= 4


@pytest.mark.skipif(SANITIZED, reason="freed memory is held back")
@pytest.mark.parametrize("command, form", [("analyze", "json"), ("analyze", "csv"), ("compare", "csv")])
def test_very_many_functions_of_a_profile_are_written_one_at_a_time(simprof, command, form):
    count = 400_000 if command == "analyze" else 200_000
    path = simprof.file("many.folded", "".join(f"f{i} {1 + i % 3}\n" for i in range(count)))
    out = simprof.text(command, *[path] * (1 if command == "analyze" else 2), "--format", form, preexec_fn=cap)
    assert out.count('"best_rank"' if form == "json" else "\nf") == count


def test_latency_skips_the_cycles_that_have_no_sample(simprof):
    # Walking all 6,000,000,000 passes would be refused. One in three is late, and slow has 20 of its 25 ns.
    path = steps_file(simprof, "name: a, time: 5ns", "name: slow, time: 20ns, every: 3")
    latency = simprof.json("--workload", path, "--latency", "--deadline", "10ns", "--duration", "70s", "--period",
                           "10ms", "--sampler", "poisson", "--trials", 1, preexec_fn=cap)["results"][0]["latency"]
    assert latency["passes"] == pytest.approx(6e9, abs=3) and latency["late_passes"] == pytest.approx(2e9, abs=2)
    assert (latency["median_s"], latency["p99_s"], latency["cause"]) == (5e-9, 25e-9, "slow")
    assert by_name(latency)["slow"]["true_late_share"] == pytest.approx(0.8)


def test_a_sample_in_an_instruction_that_takes_no_time_does_not_stall_the_engine(simprof):
    # A pass has 7 instructions in 6 cycles at 3 GHz, and only two of them hold up retirement.
    result = simprof.json("--workload", "pointer-chase", "--event", "instructions", "--period", 1000, "--sampler",
                          "fixed", "--duration", "100us", "--pace", "work", "--slowdown", "1%", "--trials", 3,
                          preexec_fn=cap)["results"][0]
    assert result["samples"] == pytest.approx(350, rel=0.02)
