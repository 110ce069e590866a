"""Intervals where there are threads, through simulate and equally through analyze."""
import math
import statistics

import pytest

from figures import STANDARD_ERRORS, by_name, steps_file

TRIALS = 300
FAN_OUT = ("name: load, time: 'exponential:8ms'", "name: work, time: 'exponential:2ms', threads: 16")
SHORT = ("name: load, time: 'exponential:2ms'", "name: work, time: 2ms, threads: 1, fresh: true")


def run(simprof, steps, options):
    return simprof.json("--workload", steps_file(simprof, *steps), "--duration", "2s", "--trials", TRIALS,
                        *options.split())["results"][0]


def intervals(simprof, steps, options):
    return by_name(run(simprof, steps, options))["work"]["intervals"]


def holds(interval):
    return interval["coverage"] >= 0.95 - STANDARD_ERRORS * math.sqrt(0.95 * 0.05 / TRIALS)


def test_threads_that_are_sampled_together_count_for_less(simprof):
    found = intervals(simprof, FAN_OUT, "--sampler poisson --timer process")
    assert found["wilson"]["coverage"] < 0.85
    assert holds(found["robust"]) and found["robust"]["coverage"] < 0.99


@pytest.mark.parametrize("sampler", ["poisson", "fixed", "jitter", "staggered"])
def test_timers_of_their_own_cost_threads_little(simprof, sampler):
    found = intervals(simprof, FAN_OUT, f"--sampler {sampler}")
    assert holds(found["robust"]) and found["robust"]["width"] < 1.3 * found["wilson"]["width"]


@pytest.mark.parametrize("options", ["--sampler fixed", "--sampler fixed --timer process",
                                     "--profiler perf --rate 1kHz"])
def test_a_lock_in_every_thread_is_covered(simprof, options):
    steps = ["name: loop, threads: 4, repeat: 10, steps: [{name: work, time: 200us}, {name: rest, time: 800us}]",
             "name: pause, time: 3ms, blocked: true"]
    found = intervals(simprof, steps, options)
    assert found["wilson"]["coverage"] < 0.5 and holds(found["robust"])


@pytest.mark.parametrize("steps, options", [
    (SHORT, "--profiler go"),
    (FAN_OUT, "--profiler jfr --period 1ms --wakeup 0"),
])
def test_time_that_no_sample_covered_may_be_any_functions(simprof, steps, options):
    result = run(simprof, steps, options)
    found, unseen = by_name(result)["work"]["intervals"], 1 - result["accounted"]
    assert found["wilson"]["coverage"] == 0 and holds(found["robust"])
    assert unseen < found["robust"]["width"] < unseen + 0.2


@pytest.mark.parametrize("steps, options", [
    (FAN_OUT, "--sampler poisson --timer process"),
    (FAN_OUT, "--sampler poisson"),
    (FAN_OUT, "--sampler fixed"),
    (FAN_OUT, "--profiler perf-system --rate 997Hz"),
    (FAN_OUT, "--profiler jfr --period 1ms"),
    (SHORT, "--profiler go"),
    (SHORT, "--profiler perf"),
])
def test_analyze_gives_simulates_interval(simprof, steps, options):
    ratios, covered = [], 0
    for seed in range(1, 10):
        result = simprof.json("--workload", steps_file(simprof, *steps), "--duration", "2s", "--trials", 1,
                              "--seed", seed, "--samples-out", "run.txt", *options.split())["results"][0]
        simulated, analyzed = by_name(result)["work"], by_name(simprof.json("analyze", "run.txt"))["work"]
        ratios.append((analyzed["high"] - analyzed["low"]) / simulated["intervals"]["robust"]["width"])
        covered += analyzed["low"] <= simulated["true_share"] <= analyzed["high"]
    assert statistics.median(ratios) == pytest.approx(1, abs=0.25)
    # Under 6 of 9 happens once in 1,500 at 95%.
    assert covered >= 6


def test_analyze_says_how_many_samples_threads_were_due(simprof):
    simprof.run("--workload", "short-threads", "--profiler", "go", "--trials", 1, "--samples-out", "run.txt")
    assert simprof.json("analyze", "run.txt")["unseen"] == pytest.approx(0.385, abs=0.05)
    assert "threads that end before their first sample" in " ".join(simprof.text("analyze", "run.txt").split())
    assert simprof.json("analyze", "run.txt", "--tid", 1)["unseen"] == 0
