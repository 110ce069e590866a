"""The staggered sampler and its interval, in simulation and read back by analyze."""
import math
import re

import pytest
from figures import assert_rmse, by_name

BEAT = 'period: 1ms\nsteps: [{name: a, time: "uniform:0:600us"}, {name: b, time: 10us}]\n'
RANDOM = ["beat.yaml", "server", "a=exponential:200us,b=exponential:800us", "a=exponential:5us,b=exponential:995us"]
# Locked to the whole rate, to the slowest and fastest timers' neighbourhood, and long phases.
STEADY = ["square-wave", "gc", "a=4ms,b=4ms", "a=3.3ms,b=3.3ms", "a=400ms,b=1600ms"]


def staggered(simprof, *words):
    return simprof.json("--sampler", "staggered", "--duration", "1s", *words)["results"][0]


@pytest.mark.parametrize("workload", RANDOM + STEADY)
def test_the_interval_covers_and_is_not_much_wider(simprof, workload):
    simprof.file("beat.yaml", BEAT)
    for function in staggered(simprof, "--workload", workload, "--trials", 500)["functions"]:
        robust, wilson = function["intervals"]["robust"], function["intervals"]["wilson"]
        assert robust["coverage"] >= 0.95 - 3 * math.sqrt(0.95 * 0.05 / 500), function
        assert workload in STEADY or robust["width"] <= 1.25 * wilson["width"], function


def test_the_timers_show_a_lock_that_wilson_misses(simprof):
    for cost in [], ["--skid", "uniform:0:1us"]:  # the kernel, then the engine
        result = staggered(simprof, "--workload", "a=3.3ms,b=3.3ms", "--duration", "0.1s", "--trials", 4000, *cost)
        intervals = result["functions"][0]["intervals"]
        assert intervals["wilson"]["coverage"] < 0.92 and intervals["robust"]["coverage"] > 0.97, result["method"]


@pytest.mark.parametrize("timers", [2, 7, 32])
def test_theory_and_the_rate_hold_for_any_number_of_timers(simprof, timers):
    result = staggered(simprof, "--timers", timers, "--trials", 20000)
    assert (result["timers"], result["method"]) == (timers, "counting kernel")
    assert result["samples"] == pytest.approx(1000, abs=0.1)
    assert_rmse(by_name(result)["hot"], by_name(result)["hot"]["rmse_theory"])


def test_a_sweep_has_no_spike(simprof):
    points = simprof.json("sweep", "--sampler", "staggered", "--period", "0.5ms..2ms", "--exact")["results"]
    assert len(points) > 20 and all(0.7 < point["functions"][0]["design_effect"] < 1.4 for point in points)


@pytest.mark.parametrize("line, words", [("--timers 4", ["--timers", "staggered"]),
                                         ("--sampler staggered --timers 1", ["2 to 32"]),
                                         ("--sampler staggered --jitter 5%", ["--jitter"])])
def test_bad_options(simprof, line, words):
    message = simprof.refusal(*line.split())
    assert all(word in message for word in words), message


def test_each_sample_is_written_with_its_own_timers_period(simprof):
    staggered(simprof, "--timers", 5, "--trials", 1, "--samples-out", "run.txt")
    times = {}
    for time, period in re.findall(r"([\d.]+): (\d+) cpu-clock", (simprof.folder / "run.txt").read_text()):
        times.setdefault(int(period), []).append(float(time))
    assert len(times) == 5 and sum(1e9 / period for period in times) == pytest.approx(1000)
    for period, own in times.items():
        assert all(later - earlier == pytest.approx(period / 1e9, abs=2e-9) for earlier, later in zip(own, own[1:]))
