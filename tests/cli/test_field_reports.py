"""Faults that people have reported of real profilers, each reduced to a small input and to others of its kind."""
import collections
import csv
import math

import pytest

from figures import about_share, assert_mean, assert_rmse, by_name, first_result, steps_file


def estimates_by_run(simprof, *words):
    simprof.run(*words, "--interval", "wilson", "--per-trial", "runs.csv")
    runs = collections.defaultdict(dict)
    with open(simprof.folder / "runs.csv") as rows:
        for row in csv.DictReader(rows):
            runs[row["trial"]][row["name"]] = (float(row["estimate"]), float(row["true_share"]))
    return list(runs.values())


@pytest.mark.parametrize("workload, rate, share", [("work=1ms,sleep=9ms", 100, 0.1), ("work=3ms,sleep=1ms", 125, 0.75)])
def test_a_loop_at_the_sampling_rate_reads_as_all_or_nothing(simprof, workload, rate, share):
    """benfred/py-spy 94"""
    words = ("--workload", workload, "--rate", rate, "--trials", 1000)
    assert {run["work"][0] for run in estimates_by_run(simprof, *words, "--sampler", "fixed")} == {0, 1}
    assert_mean(by_name(first_result(simprof, *words, "--sampler", "fixed"))["work"], share)
    assert_rmse(by_name(first_result(simprof, *words, "--sampler", "poisson"))["work"],
                math.sqrt(share * (1 - share) / (10 * rate)))


@pytest.mark.parametrize("unit", [5, 0.25])
def test_two_samples_to_a_loop_always_miss_one_of_its_quarters(simprof, unit):
    """async-profiler 1465"""
    runs = estimates_by_run(simprof, "--workload", f"a={unit}ms,b={unit}ms,c={2 * unit}ms", "--period", f"{2 * unit}ms",
                            "--duration", "3s", "--sampler", "fixed", "--trials", 1000)
    assert all((run["a"][0] == 0) != (run["b"][0] == 0) for run in runs)
    assert sum(run["a"][0] == 0 for run in runs) / 1000 == about_share(0.5, 1000)


@pytest.mark.parametrize("loop, rate, beat", [(125.2, 250, 2.5), (59.5, 60, 2)])
def test_a_steady_load_comes_in_waves(simprof, loop, rate, beat):
    """firefox-devtools/profiler 4750"""
    result = first_result(simprof, "--workload", f"busy={350 / loop}ms", "--loop", f"{loop}Hz", "--rate", rate,
                          "--sampler", "fixed", "--window", "100ms", "--trials", 200)
    assert by_name(result)["busy"]["rmse"] < 0.01
    assert result["resonance"]["beat_s"] == pytest.approx(beat) and result["windows"]["beat_s"] == beat
    busy = by_name(result["windows"])["busy"]
    assert busy["lowest"] == 0 and busy["highest"] >= 0.5 and busy["true_highest"] - busy["true_lowest"] < 0.06


@pytest.mark.parametrize("period, beat", [(5.004, 1251), (2.01, 201)])
def test_a_slow_sampler_beats_with_a_job_each_second(simprof, period, beat):
    """netdata 5234"""
    result = first_result(simprof, "--workload", "job=100ms", "--loop", "1s", "--period", f"{period}s", "--sampler",
                          "fixed", "--duration", f"{8 * beat}s", "--window", f"{beat / 25}s", "--trials", 10)
    assert (result["resonance"]["beat_s"], result["windows"]["beat_s"]) == pytest.approx((beat, beat))


@pytest.mark.parametrize("rate, duration", [(19, "10s"), (19, "1h"), (97, "100s")])
def test_a_prime_rate_locks_onto_a_job_each_second(simprof, rate, duration):
    """parca-agent 1212"""
    runs = estimates_by_run(simprof, "--workload", "job=130ms", "--loop", "1s", "--rate", rate, "--duration", duration,
                            "--sampler", "fixed", "--trials", 200)
    assert {round(run["job"][0] * rate, 3) for run in runs} == {math.floor(0.13 * rate), math.ceil(0.13 * rate)}


@pytest.mark.parametrize("start_up, period", [(0.5, 1), (0.009, 0.01)])
def test_start_up_is_never_seen_before_the_first_period(simprof, start_up, period):
    """WICG/js-self-profiling 4"""
    words = ("--workload", f"start={start_up}s,rest=100s", "--period", f"{period}s", "--phase", 0, "--sampler", "fixed")
    assert by_name(first_result(simprof, *words, "--first", "period"))["start"]["missed"] == 1
    # Half a period is then read as none or a whole one, which is no nearer.
    conclusion = simprof.json(*words, "--first", "period")["conclusion"]
    assert ("--first random would cure it" in conclusion) == (start_up > period / 2)
    assert_mean(by_name(first_result(simprof, *words, "--first", "random"))["start"], start_up / 10)


@pytest.mark.parametrize("tick, rate", [(4, 99), (10, 49)])
def test_the_tick_locks_whatever_the_rate_and_the_jitter(simprof, tick, rate):
    """honest-profiler 177, async-profiler 1068"""
    words = ("--workload", f"hot={tick / 4}ms,rest={tick * 3 / 4}ms", "--rate", rate, "--trials", 100)
    for sampler in [("fixed",), ("jitter", "--jitter", "50%"), ("poisson",)]:
        runs = estimates_by_run(simprof, *words, "--tick", f"{tick}ms", "--sampler", *sampler)
        assert {run["hot"][0] for run in runs} == {0, 1}
        assert by_name(first_result(simprof, *words, "--sampler", *sampler))["hot"]["rmse"] < 0.03


@pytest.mark.parametrize("cost, words", [(0.3, "3.1% fewer"), (2, "17% fewer")])
def test_a_sleeping_sampler_falls_short_and_says_so(simprof, cost, words):
    """rbspy 79"""
    options = ("--sampler", "sleep", "--rate", 100, "--cost", f"{cost}ms", "--trials", 400)
    # A run's count is one of two whole numbers, so its standard deviation is at most 0.5.
    expected = (10000 - 10 / 2) / (10 + cost + 0.025) + 1 / 2  # the first comes half a period in
    assert first_result(simprof, *options)["samples"] == pytest.approx(expected, abs=4 * 0.5 / 20)
    assert words in simprof.text(*options)


@pytest.mark.parametrize("words", [("fixed",), ("jitter", "--jitter", "50%"), ("fixed", "--duration", "100s")])
def test_the_step_after_an_uninterruptible_one_takes_its_blame(simprof, words):
    """tmm1/stackprof 63, microsoft/perfview 2412"""
    workload = steps_file(simprof, "name: long, time: 401us, uninterruptible: true", "name: short, time: 6us",
                          "name: rest, time: 80us")
    result = first_result(simprof, "--workload", workload, "--trials", 10, "--sampler", *words)
    assert result["finding"] == "biased" and by_name(result)["long"]["missed"] == 1
    assert_mean(by_name(result)["short"], 407 / 487)


MISS_AS_STEPS = "steps: [{name: load, time: 1ns, events: {misses: 1}}, {name: nops, time: 1ns, repeat: 498}]"
MISS_AS_INSTRUCTIONS = """instructions:
  - {name: load, latency: 100, needs: load, events: {misses: 1}}
  - {name: nop, latency: 0, repeat: 199}"""


@pytest.mark.parametrize("text, skid, extra", [(MISS_AS_STEPS, "uniform:2ns:20ns", ()),
                                               (MISS_AS_INSTRUCTIONS, "100cycles", ("--precise",))])
def test_a_miss_is_blamed_on_what_follows_while_time_is_not(simprof, text, skid, extra):
    """brendangregg/skid-testing"""
    words = ("--workload", simprof.file("miss.yaml", text), "--sampler", "poisson", "--duration", "1s", "--trials", 50)
    on_misses = ("--event", "misses", "--period", 10000)
    late = by_name(first_result(simprof, *words, *on_misses, *(() if extra else ("--skid", skid))))["load"]
    assert (late["true_share"], late["mean"]) == (1, 0)
    assert by_name(first_result(simprof, *words, *on_misses, *extra))["load"]["mean"] == 1
    on_time = by_name(first_result(simprof, *words, "--skid", skid, *extra))["load"]
    assert_mean(on_time, on_time["true_share"])


def chance_of_an_error_over(limit, shares, mean_samples):
    """For independent Poisson counts, summed over their total."""
    calm = 0
    for total in range(1, 4 * mean_samples):
        ways = [1] + [0] * total
        for share in shares:
            terms = [(hits, (share * mean_samples) ** hits / math.factorial(hits)) for hits in range(total + 1)
                     if abs(hits / total - share) < limit]
            ways = [sum(ways[n - hits] * term for hits, term in terms if hits <= n) for n in range(total + 1)]
        calm += ways[total] * math.exp(-mean_samples)
    return 1 - calm


def test_ten_points_of_error_are_ordinary_in_32_samples(simprof):
    """golang/go 36821, the serial case"""
    workload = ",".join(f"f{weight}={weight}us" for weight in range(1, 11))
    runs = estimates_by_run(simprof, "--workload", workload, "--period", "11ms", "--duration", "352ms", "--sampler",
                            "poisson", "--trials", 2000)
    share = sum(any(abs(estimate - truth) >= 0.1 for estimate, truth in run.values()) for run in runs) / 2000
    assert share == about_share(chance_of_an_error_over(0.1, [weight / 55 for weight in range(1, 11)], 32), 2000)
    assert 0.4 < share < 0.55
