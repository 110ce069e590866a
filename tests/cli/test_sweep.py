import math
import shlex
import shutil
import subprocess

import pytest
from conftest import PROGRAM
from figures import assert_rmse, by_name, needs_gnuplot

RANGE = ["sweep", "--period", "0.55ms..1.9ms", "--points", "12"]


def test_a_range_is_logarithmic_and_gets_the_resonances(simprof):
    document = simprof.json(*RANGE, "--sampler", "fixed", "--exact")
    errors = {round(r["period_s"] * 1e3, 6): by_name(r)["hot"]["rmse_theory"] for r in document["results"]}
    assert {round(0.55 * (1.9 / 0.55)**(i / 11), 6) for i in range(12)} <= set(errors)
    assert errors[1] == pytest.approx(0.4) and errors[1.5] == pytest.approx(0.06**0.5)
    assert document["worst"]["period_s"] == 0.001 and document["safest"]["rmse"] < 0.001
    assert by_name(document["results"][0])["hot"]["rmse"] is None


def worst_lock_within_drift(period_s):
    """Of the default loop, by trying every fraction: on q points, its 20% function gets one of two counts."""
    loops = period_s / 1e-3
    return max(math.sqrt(q / 5 % 1 * (1 - q / 5 % 1)) / q for q in range(1, 200)
               for p in range(math.ceil(0.98 * loops * q), math.floor(1.02 * loops * q) + 1) if math.gcd(p, q) == 1)


def test_the_safest_point_is_judged_by_resonances_that_were_not_swept(simprof):
    document = simprof.json("sweep", "--sampler", "fixed", "--exact")
    safest, a_sample = document["safest"], 1e-4
    least = min(worst_lock_within_drift(result["period_s"]) for result in document["results"])
    assert worst_lock_within_drift(safest["period_s"]) == pytest.approx(least)
    assert safest["nearby_rmse"] == pytest.approx(least, abs=a_sample)
    assert "if the program drifts within 2%" in document["conclusion"]
    assert simprof.json("sweep", "--exact")["safest"]["sampler"] == "jitter"


@pytest.mark.parametrize("words", [
    "--sampler fixed --period 990.1us,1.8765ms",
    "--sampler fixed --period 1.09008ms,1.9765ms --cost 100us --pace work",
    "--sampler fixed --period 990.1us,1.8765ms --skid uniform:0:1us",
    "--sampler jitter --jitter 1% --period 979us,1.8765ms"])
def test_a_lucky_period_beside_a_lock_is_not_the_safest(simprof, words):
    document = simprof.json("sweep", "--workload", "hot=300us,rest=700us", "--trials", 400, *words.split())
    lucky, steady = document["results"]
    assert by_name(lucky)["hot"]["rmse"] < by_name(steady)["hot"]["rmse"]
    assert document["safest"]["period_s"] == steady["period_s"]


def test_a_tick_beside_a_lock_shows_in_the_drift(simprof):
    safest = simprof.json("sweep", "--sampler", "poisson", "--period", "10ms", "--tick", "4.0404ms")["safest"]
    assert safest["rmse"] < 0.02 and safest["nearby_rmse"] > 0.3


def test_a_point_may_lie_within_drift_of_a_limit(simprof):
    assert simprof.json("sweep", "--period", "1ms", "--cost", "990us", "--pace", "work", "--trials", 5)["safest"]


def test_the_worst_point_is_never_also_recommended(simprof):
    conclusion = simprof.json("sweep", "--sampler", "fixed", "--period", "1ms,2ms", "--exact")["conclusion"]
    assert "No other is safer" in conclusion and "safest" not in conclusion


def test_lists_and_linear_ranges_combine(simprof):
    results = simprof.json("sweep", "--sampler", "grid", "--jitter", "0..50%", "--points", 3, "--duration", "1s,2s",
                           "--skid", "0,uniform:0:9us", "--trials", 2)["results"]
    assert len(results) == len({(r["jitter"], r["duration_s"], r["skid"]) for r in results}) == 12
    assert {r["jitter"] for r in results} == {0, 0.25, 0.5}


def test_rates_make_a_range_too(simprof):
    periods = [r["period_s"] for r in simprof.json("sweep", "--rate", "100Hz..1kHz", "--exact")["results"]]
    assert (min(periods), max(periods)) == (0.001, 0.01)


def test_a_point_is_what_simulate_gives_and_theory_predicts(simprof):
    words = ["--sampler", "jitter", "--trials", 500]
    swept = simprof.json("sweep", "--period", "0.9ms,1ms", *words)["results"]
    assert swept[1]["functions"] == simprof.json(*words)["results"][0]["functions"]
    for result in swept:
        assert_rmse(by_name(result)["hot"], by_name(result)["hot"]["rmse_theory"])


@pytest.mark.skipif(not shutil.which("parallel"), reason="GNU parallel is not installed")
def test_shards_together_equal_the_whole(simprof):
    words = [*RANGE, "--duration", "0.1s", "--trials", "50", "--format", "csv"]
    whole = simprof.text(*words).splitlines()
    shards = subprocess.check_output(["parallel", shlex.join([PROGRAM, *words]), "--shard", "{}/3", ":::", *"123"],
                                     text=True, env={"PATH": "/usr/bin:/bin", "HOME": simprof.folder}).splitlines()
    assert sorted(shards) == sorted(whole + [whole[0]] * 2)


@needs_gnuplot
@pytest.mark.parametrize("jitter, words", [("0,5%", "5% jitter"), ("0..50%", "jitter (%)")])
def test_lines_and_heat_maps(simprof, jitter, words):
    simprof.run(*RANGE, "--jitter", jitter, "--exact", "--plot", "p.svg")
    assert words in (simprof.folder / "p.svg").read_text()
    assert max(map(len, simprof.text(*RANGE, "--jitter", jitter, "--exact", "--plot", "-").splitlines())) <= 80


def test_the_default_grid_fits_many_functions(simprof):
    steps = ",".join(f"f{i}=1us" for i in range(1500))
    assert "points" in simprof.text("sweep", "--workload", steps, "--trials", 1, "--duration", "10ms")


def test_slow_runs_get_a_coarser_grid_unless_points_are_asked_for(simprof):
    slow = simprof.text("sweep", "--workload", "server", "--duration", "10min")
    assert "--points sets more" in " ".join(slow.split())
    asked = simprof.json("sweep", "--workload", "server", "--points", 30, "--duration", "50ms", "--trials", 3)
    assert len(asked["results"]) == 60
    assert asked == simprof.json("sweep", "--workload", "server", "--points", 30, "--duration", "50ms", "--trials", 3,
                                 "--threads", 1)


@pytest.mark.parametrize("words", ["--workload inlined --exact", "--workload inlined --trials 3",
                                   "--workload twins --duration 1s --trials 2"])
def test_threads_change_no_byte_of_the_points_or_their_ranking(simprof, words):
    texts = {simprof.text("sweep", *words.split(), "--points", 12, "--format", "json", "--threads", threads)
             for threads in (1, 2, 5)}
    assert len(texts) == 1
