import csv
import json
import math
import re

import pytest
from figures import by_name, steps_file

INDEPENDENT = 1.96**2 * 0.2 * 0.8 / 0.01**2  # for the default loop to one point
LOOP = "hot=200us,rest=800us"


def advice(simprof, *words):
    return simprof.json("advise", *words)["recommendation"]


def refused(simprof, *words):
    document = simprof.json("advise", *words, status=3)
    assert document["recommendation"] is None and document["closest"]["period_s"] > 0
    return document["conclusion"]


def success_over_speeds(simprof, recommendation):
    """Tries the advice with simulate, on the default loop at speeds all over the drift."""
    met = []
    for step in range(41):
        speed = 0.99 + 0.02 * (step + 0.37) / 41
        jitter = ["--jitter", f"{100 * recommendation['jitter']}%"] * bool(recommendation["jitter"])
        simprof.run("--workload", f"hot={200 * speed}us,rest={800 * speed}us", "--sampler", recommendation["sampler"],
                    "--period", f"{recommendation['period_s']}s", "--duration", f"{recommendation['duration_s']}s",
                    "--trials", 50, "--seed", 1000 + step, "--interval", "wilson", "--per-trial", "t.csv", *jitter)
        met += [abs(float(row["estimate"]) - 0.2) <= 0.01 + 1e-12
                for row in csv.DictReader((simprof.folder / "t.csv").read_text().splitlines()) if row["name"] == "hot"]
    return sum(met) / len(met), math.sqrt(0.95 * 0.05 / len(met))


@pytest.mark.parametrize("held, key, value", [([], None, None), (["--rate", "1kHz"], "period_s", 0.001),
                                              (["--duration", "3s"], "duration_s", 3),
                                              (["--profiler", "perf"], "sampler", "staggered"),
                                              (["--sampler", "fixed"], "sampler", "fixed")])
def test_advice_holds_under_drift_and_is_cheap(simprof, held, key, value):
    recommendation = advice(simprof, "--workload", LOOP, "--precision", "1%", *held)
    assert recommendation.get(key) == value
    assert INDEPENDENT <= recommendation["duration_s"] / recommendation["period_s"] <= 1.1 * INDEPENDENT
    success, error = success_over_speeds(simprof, recommendation)
    assert success >= 0.95 - 4 * error


def test_a_locked_rate_that_is_held_gets_a_grid_and_its_resonance_named(simprof):
    recommendation = advice(simprof, "--workload", LOOP, "--precision", "1%", "--rate", "1kHz")
    assert (recommendation["sampler"], recommendation["jitter"]) == ("grid", 0.5)
    assert recommendation["resonance"]["order"] == 1


@pytest.mark.parametrize("goal, samples", [(["--precision", "1%"], 12736), (["--detect", "0.1%"], 2995)])
def test_for_any_program(simprof, goal, samples):
    recommendation = advice(simprof, *goal)
    assert (recommendation["sampler"], recommendation["jitter"], recommendation["period_s"]) == ("grid", 0.5, 0.001)
    assert samples <= recommendation["duration_s"] * 1000 <= 1.1 * samples


def test_a_slow_program_gets_a_lower_rate_and_not_more_samples(simprof):
    recommendation = advice(simprof, "--workload", "a=exponential:20ms,b=exponential:20ms", "--precision", "10%")
    assert recommendation["period_s"] > 0.01 and recommendation["samples"] <= 1.1 * 1.96**2 * 0.25 / 0.1**2


def test_overhead_sets_the_rate(simprof):
    recommendation = advice(simprof, "--precision", "5%", "--overhead", "1%", "--cost", "50us")
    assert (recommendation["period_s"], recommendation["overhead"]) == (0.005, 0.01)
    assert "5 ms" in refused(simprof, "--precision", "5%", "--overhead", "1%", "--cost", "50us", "--rate", "1kHz")


def test_the_command_uses_what_the_profiler_can_do(simprof):
    recommendation = advice(simprof, "--precision", "5%", "--profiler", "py-spy", "--duration", "2s")
    rate = round(1 / recommendation["period_s"])
    assert recommendation["command"].startswith(f"py-spy record -r {rate} -d 2 ")
    assert recommendation["period_s"] == pytest.approx(1 / rate)


def test_where_nothing_meets_the_request(simprof):
    assert "tick" in refused(simprof, "--precision", "10%", "--profiler", "go", "--workload", "a=1ms,b=3ms")
    assert "--duration" in refused(simprof, "--precision", "1%", "--rate", "100Hz", "--duration", "1s")
    held = steps_file(simprof, "name: a, time: 300us, uninterruptible: true", "name: b, time: 700us")
    assert "bias" in refused(simprof, "--precision", "10%", "--workload", held)


def test_counts_for_a_test_have_the_binomial_tails(simprof):
    document = simprof.json("advise", "--workload", LOOP, "--rate", "1kHz", "--duration", "0.5s",
                            "--confidence", "99.99%")
    hot = by_name(document)["hot"]

    def outside(low, high):
        return 1 - sum(math.comb(500, k) * 0.2**k * 0.8**(500 - k) for k in range(low, high + 1))

    assert outside(hot["low_count"], hot["high_count"]) <= 1e-4 < outside(hot["low_count"] + 1, hot["high_count"] - 1)


@pytest.mark.parametrize("profiler", ["py-spy", "bcc"])
def test_the_counts_hold_for_the_command_as_printed(simprof, profiler):
    document = simprof.json("advise", "--workload", LOOP, "--precision", "2%", "--profiler", profiler)
    recommendation, ranges = document["recommendation"], by_name(document)
    assert str(round(recommendation["duration_s"])) in recommendation["command"].split()
    simprof.run("--profiler", profiler, "--period", f"{recommendation['period_s']}s", "--duration",
                f"{round(recommendation['duration_s'])}s", "--seed", 7, "--per-trial", "t.csv")
    failed = {row["trial"] for row in csv.DictReader((simprof.folder / "t.csv").read_text().splitlines())
              if not ranges[row["name"]]["low_count"] <= int(row["hits"]) <= ranges[row["name"]]["high_count"]}
    assert len(failed) / 2000 <= 0.05 + 4 * math.sqrt(0.05 * 0.95 / 2000)


@pytest.mark.parametrize("held", [[], ["--profiler", "perf"]])
def test_a_function_to_detect_may_be_anywhere_in_the_loop(simprof, held):
    recommendation = advice(simprof, "--workload", LOOP, "--detect", "0.1%", *held)
    jitter = ["--jitter", "50%"] * bool(recommendation["jitter"])
    result = simprof.json("--workload", "tiny=1us,rest=999us", "--sampler", recommendation["sampler"], "--period",
                          f"{recommendation['period_s']}s", "--duration", f"{recommendation['duration_s']}s", *jitter)
    assert by_name(result["results"][0])["tiny"]["missed"] <= 0.05 + 4 * math.sqrt(0.05 * 0.95 / 2000)


@pytest.mark.parametrize("words", [
    f"--workload {LOOP} --precision 1% --overhead 1% --cost 20us --duration 1s --sampler fixed",
    "--workload gc --profiler go --precision 2% --duration 5s"])
def test_too_few_samples_get_one_verdict_however_well_they_do_in_the_model(simprof, words):
    document = simprof.json("advise", *words.split(), status=3)
    closest = document["closest"]
    assert closest["samples"] < closest["independent_samples"]
    assert closest["success"] < 0.95 and closest["precision"] > document["settings"]["precision"]
    assert "met the goal" not in simprof.text("advise", *words.split(), status=3)


def test_perf_gets_independent_samples_and_a_command(simprof):
    recommendation = advice(simprof, "--precision", "1%", "--workload", "a=0.82ms,b=2.48ms,c=0.82ms", "--loop", "60Hz",
                            "--profiler", "perf")
    assert 10900 <= recommendation["samples"] <= 12000 and recommendation["assumes"] is None
    assert recommendation["command"] == \
        f"simprof record --rate 4kHz --duration {recommendation['duration_s']:g}s -- COMMAND"


def test_the_command_keeps_the_timers_that_were_checked(simprof):
    recommendation = advice(simprof, "--precision", "10%", "--sampler", "staggered", "--timers", 3, "--clock", "cpu")
    assert " --timers 3 " in recommendation["command"]


@pytest.mark.parametrize("loop_us", [1, 250, 1777, 2000, 4000])
def test_the_answer_for_perf_holds_for_any_loop(simprof, loop_us):
    duration = advice(simprof, "--precision", "1%", "--profiler", "perf")["duration_s"]
    simprof.run("--workload", ",".join(f"{name}={loop_us / 3:.4f}us" for name in "abc"), "--profiler", "perf",
                "--sampler", "staggered", "--duration", f"{duration}s", "--interval", "wilson", "--per-trial", "t.csv")
    failed = {row["trial"] for row in csv.DictReader((simprof.folder / "t.csv").read_text().splitlines())
              if abs(float(row["estimate"]) - 1 / 3) > 0.01}
    assert len(failed) / 2000 <= 0.05 + 4 * math.sqrt(0.05 * 0.95 / 2000)


@pytest.mark.parametrize("profiler, rhythm", [("go", "4 ms tick"), ("jfr", "21 ms period"), ("v8", "period")])
def test_a_profiler_that_cannot_be_randomised_gets_runs_and_an_assumption(simprof, profiler, rhythm):
    recommendation = advice(simprof, "--precision", "1%", "--profiler", profiler)
    assert 12736 <= recommendation["samples"] <= 1.1 * 12736 and recommendation["runs"] == 3
    assert recommendation["assumes"].endswith(rhythm)
    page = simprof.text("advise", "--precision", "1%", "--profiler", profiler)
    assert recommendation["assumes"] in " ".join(page.split())
    assert page.splitlines()[-1].strip() == recommendation["command"]


def test_a_length_in_busy_time_says_so(simprof):
    said = "must run longer"
    assert said in simprof.json("advise", "--precision", "5%", "--profiler", "perf")["conclusion"]
    assert said not in simprof.json("advise", "--precision", "5%")["conclusion"]


def test_a_poisson_count_varies_so_detection_takes_more_samples(simprof):
    # A run of 28 samples misses in 1.16 of a million runs, and one of 29 in 0.56.
    recommendation = advice(simprof, "--workload", "a=50ms,b=50ms", "--sampler", "poisson", "--period", "10ms",
                            "--detect", "50%", "--confidence", "99.9999%")
    assert recommendation["duration_s"] == 0.29


def test_long_steps_at_a_fixed_rate_have_narrow_counts(simprof):
    """dd-trace-js 5549"""
    document = simprof.json("advise", "--workload", ",".join(f"s{i}=101ms" for i in range(9)), "--sampler", "fixed",
                            "--rate", "99Hz", "--duration", "909ms", "--confidence", "99.99%")
    assert {(function["low_count"], function["high_count"]) for function in document["functions"]} == {(9, 11)}


def test_a_free_choice_keeps_clear_of_locks(simprof):
    recommendation = advice(simprof, "--workload", LOOP, "--precision", "1%", "--sampler", "fixed")
    assert recommendation["resonance"]["order"] >= 5 and recommendation["resonance"]["rmse"] < 0.1


def short_trace(simprof, ms):
    return simprof.file("t.json", json.dumps([{"ph": "X", "name": "a", "ts": 0, "dur": 350 * ms, "pid": 1},
                                              {"ph": "X", "name": "b", "ts": 350 * ms, "dur": 650 * ms, "pid": 1}]))


@pytest.mark.parametrize("words", [
    "--detect 90%", "--precision 40%", "--detect 50% --rate 10Hz", "--detect 50% --duration 2s",
    "--precision 0.5% --workload t.json", "--precision 10% --workload a=exponential:100s,b=exponential:100s"])
def test_record_takes_the_command_and_its_timers_get_the_samples(simprof, words):
    short_trace(simprof, 2)
    found = advice(simprof, "--profiler", "perf", *words.split())
    # Its options are checked before the program is sought.
    done = simprof.run(*found["command"].replace("COMMAND", "./absent").split()[1:], status=None)
    assert done.returncode != 0 and not re.match(r"simprof: --", done.stderr), done.stderr
    # Each of the 8 timers starts with a whole period, and so loses up to one sample.
    assert found["duration_s"] / found["period_s"] - 8 >= found["independent_samples"]
    assert found["duration_s"] >= 0.1


def test_a_held_duration_is_sampled_from_near_its_start(simprof):
    assert 8 * advice(simprof, "--profiler", "perf", "--detect", "50%", "--duration", "2s")["period_s"] < 0.26


def test_a_rate_that_record_cannot_have_gets_no_command(simprof):
    assert advice(simprof, "--profiler", "perf", "--precision", "10%", "--period", "20s")["command"] is None


@pytest.mark.parametrize("ms, in_runs", [(50, False), (1000, True)])
def test_a_short_program_must_repeat_its_work_in_one_process(simprof, ms, in_runs):
    page = simprof.text("advise", "--profiler", "perf", "--precision", "1%", "--workload", short_trace(simprof, ms))
    assert ("--runs" in page, "in one process" in page) == (in_runs, not in_runs)


def test_independent_sampling_is_named_once(simprof):
    said = simprof.json("advise", "--sampler", "jitter", "--precision", "10%")["conclusion"]
    assert "times as many" in said and said.lower().count("independent sampling") == 1


def test_a_run_that_is_too_much_work_to_check_is_not_called_hopeless(simprof):
    conclusion = refused(simprof, "--precision", "0.03%", "--workload", "server")
    assert "may meet the goal, but is too much work to check" in conclusion and "slowly" not in conclusion
    # Nothing but its length stands in the way: a coarser goal is met.
    assert advice(simprof, "--precision", "1%", "--workload", "server")["meets_request"]


@pytest.mark.parametrize("profiler, runs", [("go", 3), ("py-spy", 1), ("perf", 1)])
def test_it_says_when_its_command_must_be_repeated(simprof, profiler, runs):
    document = simprof.json("advise", "--precision", "5%", "--profiler", profiler)
    assert document["recommendation"]["runs"] == runs
    assert ("The command makes one run" in document["conclusion"]) == (runs > 1)
