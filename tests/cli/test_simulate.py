"""The model, against figures that are known from elsewhere."""
import csv
import json
import math
import pathlib

import pytest
from figures import about_share, assert_mean, assert_rmse, by_name, first_result, steps_file

# True RMSEs from a plain simulation of 200,000 trials a row, good to about 0.5%.
REFERENCE = list(csv.DictReader((pathlib.Path(__file__).parent / "rmse.csv").read_text().splitlines()))


def test_the_first_command_fits_a_screen_and_concludes(simprof):
    done = simprof.run("--period", "1ms", "--jitter", "5%")
    lines = done.stdout.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80 and done.stderr == ""
    conclusion = " ".join(done.stdout.split("\n\n")[-1].split())
    for words in "a 20% function, as 0% or 100%", "a longer run does not help", "about 63 times", "timers cure it":
        assert words in conclusion
    assert lines[-2:] == ["  simprof record --period 1ms -- COMMAND", "  simprof --period 1ms --sampler staggered"]


def test_the_conclusion_follows_the_figures(simprof):
    conclusion = simprof.json("--workload", "a=1ms,b=3ms", "--period", "2ms", "--jitter", "10%")["conclusion"]
    assert "a, a 25% function, as 0% or 50%" in conclusion and "63" not in conclusion
    assert "as good as independent" in simprof.json("--sampler", "poisson")["conclusion"]


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: "-".join(list(row.values())[:5]))
def test_simulation_and_theory_match_the_reference(simprof, row):
    jitter = ["--jitter", row["jitter"]] if row["jitter"] != "0%" else []
    result = first_result(simprof, "--workload", row["workload"], "--sampler", row["sampler"], "--period",
                          row["period"], "--duration", row["duration"], "--trials", 10000, *jitter)
    function, expected = by_name(result)[row["function"]], float(row["rmse"])
    assert function["true_share"] == pytest.approx(float(row["true_share"]), abs=1e-6)
    assert function["rmse_theory"] == pytest.approx(expected, abs=0.03 * expected or 1e-4)
    assert function["rmse"] == pytest.approx(expected, abs=4 * function["rmse_se"] + 0.005 * expected or 1e-4)


def test_periodic_workloads_run_on_the_kernels(simprof):
    assert [result["method"] for result in simprof.json()["results"]] == ["counting kernel", "vector kernel"]
    assert first_result(simprof, "--workload", "server", "--trials", 2)["method"] == "step kernel"
    assert first_result(simprof, "--workload", "server", "--trials", 2, "--tick", "1ms")["method"] == "event engine"


def test_a_real_trace_runs_on_the_vector_kernel(simprof, real_files):
    document = simprof.json("--workload", real_files / "traces/game-hazel-60fps.json", "--rate", "60Hz")
    assert document["results"][1]["method"] == "vector kernel"


def test_coverage_under_independent_samples_is_the_binomial_one(simprof):
    # A 50% grid on a loop one period long is exactly binomial, but for the count at the window's ends.
    result = first_result(simprof, "--workload", "a=5us,b=995us", "--sampler", "grid", "--jitter", "50%", "--duration",
                          "592ms", "--trials", 20000, "--interval", "wald,wilson", "--first", "zero")
    function = by_name(result)["a"]
    assert function["intervals"]["wilson"]["coverage"] == about_share(0.9688, 20000)
    assert function["missed"] == about_share(0.995**592, 20000)


def test_monte_carlo_errors_match_the_spread_between_seeds(simprof):
    runs = [by_name(first_result(simprof, "--sampler", "jitter", "--duration", "1s", "--trials", 200, "--seed",
                                 seed))["hot"] for seed in range(50)]
    for part, key in (runs, "rmse"), (runs, "bias"), ([run["intervals"]["wilson"] for run in runs], "coverage"):
        mean = sum(run[key] for run in part) / len(part)
        spread = math.sqrt(sum((run[key] - mean)**2 for run in part) / (len(part) - 1))
        claimed = math.sqrt(sum(run[key + "_se"]**2 for run in part) / len(part))
        assert spread == pytest.approx(claimed, rel=4 / math.sqrt(2 * len(part)))


def test_a_trial_without_samples_is_reported(simprof):
    result = first_result(simprof, "--sampler", "fixed", "--duration", "250us")
    assert result["empty_trials"] / result["trials"] == about_share(0.75, 2000)
    none = first_result(simprof, "--sampler", "fixed", "--duration", "0.5ms", "--first", "period", "--phase", "0")
    assert by_name(none)["hot"]["true_share"] == 0.4 and by_name(none)["hot"]["rmse"] is None


@pytest.mark.parametrize("words, share", [(["--first", "zero"], 1), (["--first", "zero", "--skid", "200us"], 0),
                                          (["--first", "period", "--skid", "199.999999us"], 1)])
def test_a_boundary_belongs_to_the_step_that_starts_there(simprof, words, share):
    assert by_name(first_result(simprof, "--sampler", "fixed", "--phase", "0", *words))["hot"]["mean"] == share


def test_a_day_of_nanosecond_steps_is_exact(simprof):
    result = first_result(simprof, "--workload", "bounds-check", "--sampler", "fixed", "--period", "1000001ns",
                          "--duration", "86400086.4ms")
    assert result["samples"] == 86_400_000 and by_name(result)["check"]["rmse"] == 0


def test_clocks(simprof):
    loop = ["--workload", "a=1ms,b=3ms", "--loop", "10ms", "--sampler", "fixed"]
    assert by_name(first_result(simprof, *loop))["(idle)"]["true_share"] == pytest.approx(0.6)
    # The CPU timer resonates with the busy 4 ms, and the wall timer with the whole 10 ms.
    cpu = first_result(simprof, *loop, "--clock", "cpu", "--period", "4ms")
    assert set(by_name(cpu)) == {"a", "b"} and cpu["samples"] == 1000
    assert_rmse(by_name(cpu)["a"], math.sqrt(0.25 * 0.75))
    dropped = first_result(simprof, *loop, "--idle", "drop", "--period", "10ms")
    assert dropped["empty_trials"] / dropped["trials"] == about_share(0.6, 2000)


def test_a_sleeping_sampler_falls_behind(simprof):
    for wakeup in "uniform:0:200us", "exponential:100us", "100us":
        result = first_result(simprof, "--sampler", "sleep", "--cost", "150us", "--wakeup", wakeup, "--trials", 50)
        assert result["samples"] == pytest.approx(8000, abs=4 * 7.2 / math.sqrt(50) + 0.5)


def test_cost_shifts_the_phase_only_under_pace_work(simprof):
    words = ["--sampler", "fixed", "--period", "1.1ms", "--cost", "100us", "--duration", "1.1s", "--trials", 500]
    assert by_name(first_result(simprof, *words))["hot"]["rmse"] == 0
    assert_rmse(by_name(first_result(simprof, *words, "--pace", "work"))["hot"], 0.4)


def test_random_steps_have_their_mean_shares(simprof):
    path = steps_file(simprof, "name: a, time: 'exponential:1ms', repeat: 2", "name: b, time: 8ms, chance: 25%",
                      "name: c, time: 'uniform:10ms:30ms', every: 5")
    for name, function in by_name(first_result(simprof, "--workload", path, "--trials", 300)).items():
        # A run's own share has a standard deviation under 2 points.
        assert function["true_share"] == pytest.approx(0.5 if name == "c" else 0.25, abs=4 * 0.02 / math.sqrt(300))
        assert_mean(function, function["true_share"])


def test_a_late_pass_waits_for_the_next_period(simprof):
    path = steps_file(simprof, "name: a, time: 4ms", "name: gc, time: 8ms, every: 4", period="10ms")
    shares = {name: f["true_share"] for name, f in by_name(first_result(simprof, "--workload", path)).items()}
    assert shares == pytest.approx({"a": 16 / 50, "gc": 8 / 50, "(idle)": 26 / 50})


def test_inclusive_shares_count_recursion_once(simprof):
    path = steps_file(simprof, "name: f, steps: [{name: g, time: 1ms}, {name: f, time: 2ms}]", "name: g, time: 1ms")
    functions = by_name(first_result(simprof, "--workload", path, "--inclusive", "--sampler", "poisson"))
    assert (functions["f"]["true_share"], functions["g"]["true_share"]) == (0.75, 0.5)
    assert_mean(functions["f"], 0.75)


@pytest.mark.parametrize("workload, period, order, beat", [("a=1ms,b=999ms", "5.004s", 1, 1251),
                                                           ("a=1ms,b=2ms", "1.0001ms", 3, 10.001),
                                                           ("a=1ms,b=2ms", "1.5ms", 2, None)])
def test_a_resonance_is_named(simprof, workload, period, order, beat):
    words = ["--workload", workload, "--period", period, "--duration", "1h", "--sampler", "fixed", "--trials", 10]
    resonance = first_result(simprof, *words)["resonance"]
    assert (resonance["order"], resonance["beat_s"]) == (order, beat and pytest.approx(beat))
    assert f"resonance: order {order}" in simprof.text(*words).lower()


def test_a_resonance_is_called_harmless_only_if_no_sampler_suffers_from_it(simprof):
    assert "Harmless resonance of perf: order 36" in simprof.text("--workload", "game", "--profiler", "perf",
                                                                  "--trials", 50)
    for samplers in "fixed,grid", "grid,fixed":
        page = simprof.text("--sampler", samplers, "--jitter", "50%")
        assert page.count("Resonance: order 1") == 1 and "Harmless" not in page
    page = simprof.text("--sampler", "fixed,sleep")
    assert "Resonance of fixed: order 1" in page and "Harmless resonance of sleep: order 1" in page


@pytest.mark.parametrize("words", [[], ["--workload", "game", "--trials", 40],
                                   ["--workload", "inlined", "--sampler", "grid,poisson,sleep", "--trials", 70]])
def test_threads_and_instruction_sets_change_no_byte(simprof, monkeypatch, words):
    expected = simprof.text(*words, "--format", "json", "--threads", 1)
    for threads, lanes in (2, "avx512"), (3, "avx2"), (7, "baseline"):
        monkeypatch.setenv("SIMPROF_LANES", lanes)
        assert simprof.text(*words, "--format", "json", "--threads", threads) == expected
    assert simprof.json(*words, "--seed", 2)["results"] != simprof.json(*words)["results"]


def test_a_tick_takes_one_sample_even_when_another_is_due_right_on_it(simprof):
    result = first_result(simprof, "--sampler", "fixed", "--period", "3ms", "--tick", "4ms", "--duration", "60.1ms",
                          "--phase", "0", "--first", "period")
    assert (result["samples"], result["lost"]) == (15, 5)


@pytest.mark.parametrize("shift, words, finding", [
    ("time: 2ms, every: 2000", [], "locked"),
    ("time: 1.37ms, every: 2000", [], "noisy"),
    ("time: 1.37ms, chance: 0.05%", [], "noisy"),
    ("time: 'exponential:2us'", ["--period", "1.002ms"], "noisy"),
    ("time: 0", ["--period", "1.1ms", "--cost", "exponential:100us", "--pace", "work"], "noisy")])
def test_only_a_loop_that_never_slips_is_called_locked(simprof, shift, words, finding):
    path = steps_file(simprof, "name: a, time: 200us", "name: b, time: 800us", f"name: shift, {shift}")
    result = first_result(simprof, "--workload", path, "--sampler", "fixed", "--trials", 50, *words)
    assert (result["finding"], result["resonance"]["order"]) == (finding, 1)


def test_the_frames_of_a_trace_are_a_loop(simprof):
    frames = [{"ph": "X", "name": "draw", "pid": 1, "ts": 16667 * i + 97 * (i % 7), "dur": 3000} for i in range(100)]
    conclusion = simprof.json("--workload", simprof.file("t.json", json.dumps(frames)), "--rate", "60Hz")["conclusion"]
    assert "falls into step with the 16.67 ms loop" in conclusion


def test_noise_among_many_functions_is_no_finding(simprof):
    path = steps_file(simprof, *(f"name: f{i}, time: {1 + i % 50}us" for i in range(10000)))
    result = first_result(simprof, "--workload", path, "--sampler", "poisson", "--tick", "1us", "--trials", 50,
                          "--duration", "1s")
    assert result["finding"] == "sound"


@pytest.mark.parametrize("sampler", [["poisson"], ["jitter", "--jitter", "100%"], ["grid", "--jitter", "50%"],
                                     ["sleep", "--period", "500us", "--wakeup", "uniform:0:1ms"]])
def test_a_short_run_gets_its_fair_number_of_samples(simprof, sampler):
    result = first_result(simprof, "--duration", "1ms", "--trials", 20000, "--sampler", *sampler)
    assert result["samples"] == pytest.approx(1, abs=4 / math.sqrt(20000))
    if sampler == ["poisson"]:
        assert result["empty_trials"] / 20000 == about_share(math.exp(-1), 20000)


def test_poisson_misses_the_first_site_as_often_as_the_last(simprof):
    path = steps_file(simprof, *(f"name: {name}, time: 1us, repeat: 50, events: {{bytes: 10}}" for name in "ab"))
    result = first_result(simprof, "--workload", path, "--event", "bytes", "--period", 100, "--sampler", "poisson",
                          "--duration", "100us", "--phase", 0, "--trials", 40000)
    assert [function["missed"] for function in result["functions"]] == [about_share(math.exp(-5), 40000)] * 2


@pytest.mark.parametrize("period, samples", [("20ms", 320), ("1ms", 640)])
def test_the_next_sleep_starts_at_the_tick(simprof, period, samples):
    result = first_result(simprof, "--sampler", "sleep", "--period", period, "--tick", "15.625ms", "--trials", 50)
    assert result["samples"] == pytest.approx(samples, abs=1) and result["lost"] == 0


def test_steps_that_outlast_their_period_are_pointed_out(simprof):
    late = "a pass takes 35 ms on average, more than its period of 16.67 ms, so the loop skips periods"
    threads = simprof.file("late.yaml", "threads: [{name: t, count: 2, period: 60Hz, steps: [{name: a, time: 35ms}]}]")
    assert late in simprof.run("--workload", "a=30ms,b=5ms", "--loop", "60Hz", "--trials", 1).stderr
    assert late in simprof.run("--workload", threads, "--trials", 1).stderr
    assert simprof.run("--workload", "a=30ms,b=5ms", "--loop", "35ms", "--trials", 1).stderr == ""


def test_a_range_far_wider_than_the_rmse_is_explained(simprof):
    note = "Each run is judged against its own true shares."
    assert note in " ".join(simprof.text("--workload", "gc", "--sampler", "jitter", "--trials", 50).split())
    assert note not in " ".join(simprof.text("--trials", 50).split())


def test_a_workload_as_json_may_escape_any_character(simprof):
    names = ["fire \U0001f525", "\U00020000\U0010ffff", "\\ud83d\\udd25", "\\\U0001f525", "gr\u00f6\u00dfe"]
    text = json.dumps({"steps": [{"name": name, "time": "1ms"} for name in names]})
    for spelling in text, text.replace("fire \\ud83d\\udd25", "fire \\uD83D\\uDD25"):
        result = simprof.json("--workload", simprof.file("steps.json", spelling), "--trials", 2)["results"][0]
        assert [function["name"] for function in result["functions"]] == names
