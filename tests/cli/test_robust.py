"""The robust interval holds under aliasing, and stays useful."""
import math
import statistics

import pytest

RATIOS = [1, 0.5, 0.3, 1.0003, 0.618034, 0.06]
SAMPLERS = [("fixed", 0), ("jitter", 1), ("jitter", 5), ("jitter", 20), ("jitter", 50), ("grid", 5), ("grid", 50),
            ("poisson", 0)]


def intervals_of(simprof, *words):
    return [(function["intervals"]["robust"], function["intervals"]["wilson"], function)
            for function in simprof.json(*words)["results"][0]["functions"]]


@pytest.mark.parametrize("sampler, jitter", SAMPLERS)
@pytest.mark.parametrize("samples", [1000, 10000])
def test_every_cell(simprof, sampler, jitter, samples):
    for ratio in RATIOS:
        for share in 3, 23, 50:
            period = round(ratio * 1e9)
            robust, wilson, function = intervals_of(
                simprof, "--workload", f"hot={10 * share}us,rest={1000 - 10 * share}us", "--sampler", sampler,
                "--period", f"{period}ps", "--duration", f"{period * samples}ps", "--trials", 1000,
                *["--jitter", f"{jitter}%"] * bool(jitter))[0]
            widest = 1
            if sampler == "poisson" or (sampler, jitter) == ("grid", 50) or (sampler, ratio) == ("fixed", 0.618034):
                widest = 1.2 * wilson["width"]
            if sampler == "jitter" and jitter >= 5 and samples == 10000:
                widest = max(1.2 * wilson["width"], 2 * 3.92 * function["rmse"])
            assert robust["coverage"] >= 0.9 and robust["width"] <= widest, (ratio, share, robust)


def test_it_cannot_tell_where_wilson_is_sure_and_wrong(simprof):
    robust, wilson, _ = intervals_of(simprof, "--sampler", "fixed")[0]
    assert (robust["undecided"], wilson["coverage"]) == (1, 0)


@pytest.mark.parametrize("workload", ["a=exponential:200us,b=exponential:800us", "a=exponential:2ms,b=exponential:8ms",
                                      "a=lognormal:3ms:1ms,b=uniform:1ms:9ms,c=exponential:300us", "server",
                                      "a=exponential:20ms,b=exponential:80ms"])
@pytest.mark.parametrize("sampler", ["fixed", "fixed --skid uniform:0:200us", "grid --jitter 10%", "jitter"])
def test_an_unlocked_random_workload_is_not_widened(simprof, workload, sampler):
    for robust, wilson, _ in intervals_of(simprof, "--workload", workload, "--trials", 50, "--sampler",
                                          *sampler.split()):
        assert robust["width"] <= 1.3 * wilson["width"]


@pytest.mark.parametrize("line", [
    "--workload a=normal:200us:5us,b=normal:800us:20us --sampler fixed",  # the loop's own timing wanders
    "--workload game --sampler fixed",  # random work on a frame clock
    "--workload a=2.5ms,b=5.5ms --sampler fixed --rate 99Hz --tick 4ms",
    "--workload a=1ms,b=3ms --sampler jitter --tick 4ms --rate 99Hz",
    "--sampler sleep --period 975us",
    "--sampler fixed --skid uniform:0:200us",
    "--sampler grid --jitter 25%",
    "--workload a=477us,b=165us,c=358.3us --duration 1s --sampler grid --jitter 25%",  # creep passes for a stride
    "--workload a=normal:200us:20us,b=normal:800us:80us --sampler fixed",
    "--workload gc --sampler fixed",  # a pause shifts the lock
    "--workload a=3ms,b=5ms --loop 20ms --sampler fixed --period 10ms --idle drop",
])
def test_locks_of_other_kinds(simprof, line):
    figures = intervals_of(simprof, *line.split(), "--trials", 200)
    assert min(wilson["coverage"] for _, wilson, _ in figures) < 0.8
    assert min(robust["coverage"] for robust, _, function in figures if function["true_share"] > 0.01) >= (
        0.95 - 4 * math.sqrt(0.95 * 0.05 / 200))


def test_a_lock_onto_random_work_shows_as_the_failure_that_it_is(simprof):
    robust, _, _ = intervals_of(simprof, "--workload", "a=uniform:0:1ms", "--loop", "1ms", "--sampler", "fixed",
                                "--trials", 200)[0]
    assert robust["coverage"] < 0.5


@pytest.mark.parametrize("sampler", ["poisson", "grid --jitter 50%"])
def test_randomised_timings_cover_rare_functions(simprof, sampler):
    steps = ",".join(f"f{ns}={ns}ns" for ns in (4, 16, 50, 110, 150, 400, 900)) + ",rest=998370ns"
    figures = intervals_of(simprof, "--workload", steps, "--trials", 20000, "--sampler", *sampler.split())
    assert min(wilson["coverage"] for _, wilson, _ in figures) < 0.87
    assert min(robust["coverage"] for robust, _, _ in figures) >= 0.93


@pytest.mark.parametrize("options", [[], ["--inclusive"], ["--idle", "drop"]])
def test_a_full_grid_is_narrow_on_slow_steps_and_still_covers(simprof, options):
    simprof.file("slow.yaml", "steps: [{name: a, steps: [{name: b, time: 303.3ms}, {name: c, time: 120.5ms}]},\n"
                              "        {name: wait, time: 77.7ms, blocked: true}, {name: d, time: 250.4ms}]\n")
    for robust, wilson, function in intervals_of(simprof, "--workload", "slow.yaml", "--sampler", "grid", "--jitter",
                                                 "50%", *options):
        assert function["true_share"] == 0 or (robust["coverage"] >= 0.95 and robust["width"] < 0.2 * wilson["width"])


@pytest.mark.parametrize("trace", ["pytorch-alexnet.json.gz", "bazel-queuing.json.gz"])
def test_a_full_grid_is_narrow_on_real_traces(simprof, real_files, trace):
    figures = intervals_of(simprof, "--workload", real_files / "traces" / trace, "--sampler", "grid", "--jitter", "50%",
                           "--trials", 50)
    assert statistics.median(robust["width"] / wilson["width"] for robust, wilson, function in figures
                             if function["true_share"] >= 0.004) <= 0.15
