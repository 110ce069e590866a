"""The staggered sampler and its interval, in simulation and read back by analyze."""
import csv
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
    loop = "a=3.3ms,b=3.3ms"
    threads = simprof.file("w.yaml", "threads: [{name: t, count: 2, steps: [{name: a, time: 3.3ms}, "
                                     "{name: b, time: 3.3ms}]}]")
    for words in [loop], [loop, "--skid", "uniform:0:1us"], [threads]:  # the kernel, the engine and the scheduler
        result = staggered(simprof, "--workload", *words, "--duration", "0.1s", "--trials", 4000)
        intervals = by_name(result)["a"]["intervals"]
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


@pytest.mark.parametrize("options", [["--seed", seed, "--workload", "a=3.3ms,b=3.3ms"] for seed in range(1, 5)] +
                         [["--workload", "server", "--inclusive"], ["--timers", 3], ["--timers", 32]], ids=str)
def test_analyze_gives_the_simulators_interval(simprof, options):
    staggered(simprof, *options, "--trials", 1, "--samples-out", "run.txt", "--per-trial", "run.csv")
    analysis = simprof.json("analyze", "run.txt", *(word for word in options if word == "--inclusive"))
    assert (analysis["timing"], analysis["lockstep"], analysis["unseen"]) == ("staggered", "none", 0)
    assert analysis["period_s"] == pytest.approx(0.001)
    simulated = {row["name"]: row for row in csv.DictReader((simprof.folder / "run.csv").open())}
    for name, function in by_name(analysis).items():
        for end in "low", "high":
            assert function[end] == pytest.approx(float(simulated[name]["robust_" + end]), abs=1e-6)


def threads_under(periods, threads, life_ns, name_at):
    """perf script text of threads that run one after another."""
    samples = sorted((thread * life_ns + age, thread, period, name_at(age))
                     for thread in range(threads) for period in periods for age in range(period, life_ns, period))
    return "".join(f"app {100 + thread} {time / 1e9:.9f}: {period} cpu-clock: 1000 {name} (/app)\n"
                   for time, thread, period, name in samples)


PERIODS = [1631077, 1709513, 1842229, 1933141, 2071993, 2203357, 2380871, 2590019]


@pytest.mark.parametrize("life_us, from_us, to_us", [(2700, 1600, 2700), (2700, 0, 1600), (5000, 0, 1600),
                                                     (20000, 1600, 2600), (20000, 0, 1600), (3150, 1600, 2600)])
def test_short_threads_all_meet_their_timers_at_the_same_ages(simprof, life_us, from_us, to_us):
    text = threads_under(PERIODS, 500, 1000 * life_us, lambda age: "a" if from_us <= age / 1000 < to_us else "b")
    for measured in [], ["--cpu-time", f"{500 * life_us}us"]:
        analysis = simprof.json("analyze", "-", *measured, input=text)
        row = by_name(analysis).get("a", {"low": 0, "high": analysis["unlisted_high"]})
        assert row["low"] <= (to_us - from_us) / life_us <= row["high"], analysis


def test_a_timer_that_disagrees_widens_the_interval_of_pooled_runs_too(simprof):
    lines = threads_under(PERIODS, 1, 10 ** 9, lambda age: "a" if age % PERIODS[3] == 0 else "b")
    runs = [simprof.file(name, lines) for name in ("1.txt", "2.txt")]
    for files in runs[:1], runs:
        analysis = simprof.json("analyze", *files)
        assert analysis["lockstep"] == "none" and by_name(analysis)["a"]["high"] > 0.25


def test_round_periods_are_not_taken_for_random_ones(simprof):
    text = threads_under([2000000, 2500000], 1, 10 ** 9, lambda age: "a")
    assert simprof.json("analyze", "-", input=text)["timing"] != "staggered"
