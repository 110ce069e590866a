"""simulate's views, against values worked out by hand."""
import csv
import io
import json
import math
import signal
import subprocess
import time
import xml.etree.ElementTree

import pytest

from conftest import PROGRAM
from figures import about_share, by_name, first_result, needs_gnuplot, steps_file

FIXED = ("--sampler", "fixed")
POISSON = ("--sampler", "poisson")


def test_windows_hold_each_stretchs_truth_and_samples(simprof):
    windows = first_result(simprof, "--workload", "a=150ms,b=250ms", "--phase", 0, "--duration", "0.45s", "--window",
                           "100ms", *FIXED)["windows"]
    series = by_name(windows)["a"]["series"]
    assert [(w["start_s"], w["samples"], w["true_share"], w["estimate"]) for w in series] == [
        (0, 100, 1, 1), (0.1, 100, 0.5, 0.5), (0.2, 100, 0, 0), (0.3, 100, 0, 0)]
    assert windows["beat_s"] is None


@pytest.mark.parametrize("clock", ["wall", "cpu"])
def test_one_window_is_the_whole_run(simprof, clock):
    result = first_result(simprof, "--workload", "server", "--clock", clock, "--trials", 1, "--window", "10s", *FIXED)
    for name, function in by_name(result).items():
        window, = by_name(result["windows"])[name]["series"]
        assert (window["true_share"], window["estimate"]) == pytest.approx((function["true_share"], function["mean"]))


def test_a_window_without_samples_has_no_estimate(simprof):
    result = first_result(simprof, "--period", "2ms", "--first", "zero", "--duration", "4ms", "--window", "1ms", *FIXED)
    assert [w["estimate"] is None for w in by_name(result["windows"])["hot"]["series"]] == [False, True, False, True]


@pytest.mark.parametrize("seed", range(5))
def test_noise_is_not_taken_for_a_beat(simprof, seed):
    document = simprof.json("--window", "100ms", "--sampler", "jitter,poisson", "--trials", 1, "--seed", seed)
    assert [result["windows"]["beat_s"] for result in document["results"]] == [None, None]


def amplitude(harmonic, duty):
    return 2 * abs(math.sin(math.pi * harmonic * duty)) / (math.pi * harmonic)


def spectrum_of(simprof, workload, *words):
    return first_result(simprof, "--workload", workload, "--spectrum", "--function", "a", "--duration", "4s",
                        "--trials", 1, *words)["spectrum"]


@pytest.mark.parametrize("duty, missing", [(0.5, 2), (0.2, 5)])
def test_harmonics_fold_whole(simprof, duty, missing):
    loop = 3141.7
    lines = spectrum_of(simprof, f"a={loop * duty}us,b={loop * (1 - duty)}us", *FIXED)["lines"]
    assert len(lines) == 8 and all(line["harmonic"] % missing for line in lines)
    for line in lines:
        frequency = line["harmonic"] * 1e6 / loop
        assert line["frequency_hz"] == pytest.approx(frequency)
        assert line["amplitude"] == pytest.approx(amplitude(line["harmonic"], duty))
        assert line["alias_hz"] == pytest.approx(abs(frequency - 1000 * round(frequency / 1000)))
        # The transform's grid loses up to 1%, and far harmonics fold to nearly the same place.
        assert line["sampled_amplitude"] == pytest.approx(line["amplitude"], rel=0.01, abs=0.002)


@pytest.mark.parametrize("jitter", [0.1, 0.25, 0.5])
def test_jitter_on_a_grid_dims_an_alias_by_a_sinc(simprof, jitter):
    spectrum = spectrum_of(simprof, "a=1570.85us,b=1570.85us", "--sampler", "grid", "--jitter", f"{100 * jitter}%")
    noise = 4 * spectrum["floor"]
    assert 0 < noise < 0.06
    for line in spectrum["lines"]:
        angle = 2 * math.pi * jitter * round(line["frequency_hz"] / 1000)
        kept = abs(math.sin(angle) / angle) if angle else 1
        assert line["sampled_amplitude"] == pytest.approx(kept * line["amplitude"], abs=noise)


def test_under_lockstep_the_line_at_zero_is_the_error(simprof):
    spectrum = spectrum_of(simprof, "a=200us,b=800us", "--phase", "0.1ms", "--first", "zero", *FIXED)
    assert {line["alias_hz"] for line in spectrum["lines"]} == {0}
    assert spectrum["lines"][0]["sampled_amplitude"] == pytest.approx(0.8)


def test_a_random_workloads_lines_are_measured(simprof):
    spectrum = spectrum_of(simprof, "a=uniform:0.7ms:0.7001ms", "--loop", "357Hz", *FIXED)
    for harmonic, line in enumerate(spectrum["lines"][:3], 1):
        assert line["harmonic"] is None
        assert line["frequency_hz"] == pytest.approx(357 * harmonic, abs=0.05)
        assert line["amplitude"] == pytest.approx(amplitude(harmonic, 0.7e-3 * 357), rel=0.01)


def test_narrow_pulses_get_no_lines_that_they_lack(simprof):
    lines = spectrum_of(simprof, "a=uniform:10us:10.001us", "--loop", "937Hz", *FIXED)["lines"]
    found = [line["frequency_hz"] for line in lines if line["amplitude"] > 0.01 * lines[0]["amplitude"]]
    assert found == pytest.approx([937, 2 * 937, 3 * 937, 4 * 937], abs=0.05)


def test_noise_has_no_lines(simprof):
    assert spectrum_of(simprof, "a=exponential:1ms,b=exponential:2ms", *FIXED)["lines"] == []


def latency_of(simprof, workload, *words):
    return first_result(simprof, "--workload", workload, "--latency", *words)["latency"]


@pytest.mark.parametrize("every, p99", [(50, 0.013), (200, 0.004)])
@pytest.mark.parametrize("work", ["4ms", "'uniform:4ms:4.000001ms'"], ids=["timeline", "random"])
def test_late_passes_and_their_cause(simprof, every, p99, work):
    workload = steps_file(simprof, f"name: work, time: {work}", f"name: gc, time: 9ms, every: {every}", period="10ms")
    cycle = (every + 1) * 10  # in ms: the late pass takes two periods
    latency = latency_of(simprof, workload, "--duration", f"{4 * cycle}ms", "--trials", 20, *FIXED)
    assert (latency["passes"], latency["late_passes"], latency["cause"]) == (4 * every, 4, "gc")
    assert [latency[key] for key in ("median_s", "p99_s", "longest_s")] == pytest.approx([0.004, p99, 0.013], rel=1e-6)
    gc = by_name(latency)["gc"]
    assert [gc[key] for key in ("share", "late_share", "true_late_share", "excess_s", "caught")] == pytest.approx(
        [9 / cycle, 9 / 13, 9 / 13, 0.009, 1], rel=1e-6)


@pytest.mark.parametrize("sampler, chance", [("fixed", lambda x: x), ("poisson", lambda x: 1 - math.exp(-x))])
def test_the_chance_of_catching_a_slow_pass(simprof, sampler, chance):
    workload = steps_file(simprof, "name: work, time: 4ms", "name: gc, time: 9ms, chance: 5%")
    latency = latency_of(simprof, workload, "--deadline", "5ms", "--period", "20ms", "--sampler", sampler, "--trials",
                         50)
    late = latency["late_passes"] * 50
    assert latency["late_passes"] / latency["passes"] == about_share(0.05, latency["passes"] * 50)
    assert latency["pass_caught"] == about_share(chance(13 / 20), late)
    assert by_name(latency)["gc"]["caught"] == about_share(chance(9 / 20), late)


def test_the_cause_is_what_grows_and_may_be_out_of_sight(simprof):
    workload = steps_file(simprof, "name: work, time: 8ms",
                          "name: save, every: 10, steps: [{name: write, time: 3ms, blocked: true}]", period="10ms")
    words = (workload, "--trials", 5, *FIXED)
    assert latency_of(simprof, *words)["cause"] == latency_of(simprof, *words, "--inclusive")["cause"] == "write"
    assert latency_of(simprof, *words, "--clock", "cpu")["cause"] is None
    assert "None of the" in simprof.text("--latency", "--deadline", "11ms", "--workload", *words)


@pytest.mark.parametrize("period", [1, 4])
@pytest.mark.parametrize("ratio, scale", [("instructions/cycles", 1), ("instructions", 1e9)])
def test_a_fast_sampler_credits_half_a_period_to_the_next_step(simprof, period, ratio, scale):
    workload = steps_file(simprof, "name: a, time: 10.007us, events: {cycles: 10007, instructions: 10007}",
                          "name: b, time: 20.011us, events: {cycles: 20011, instructions: 60033}")
    correlation = first_result(simprof, "--workload", workload, "--correlate", ratio, "--period", f"{period}us",
                               "--duration", "0.2s", "--trials", 1, *FIXED)["correlation"]
    a, b = correlation["functions"]
    assert (a["true_rate"], b["true_rate"]) == pytest.approx((scale, 3 * scale))
    # 30,018 samples visit every point of the loop, and the run has up to that many over.
    assert a["rate"] == pytest.approx(scale * (1 + 2 * period / 2 / 10.007), rel=2e-3)
    assert b["rate"] == pytest.approx(scale * (3 - 2 * period / 2 / 20.011), rel=2e-3)
    assert correlation["resolved"] == pytest.approx(1 - period / 2 * (1 / 10.007 + 1 / 20.011), abs=2e-3)


def test_counters_follow_a_random_program(simprof):
    workload = steps_file(simprof, "name: a, time: 'exponential:1ms', events: {x: 10, y: 5}",
                          "name: b, time: 'exponential:1ms', events: {x: 10, y: 20}")
    words = ("--workload", workload, "--correlate", "x/y", "--trials", 2, *POISSON)
    fast = first_result(simprof, *words, "--period", "1us", "--duration", "0.1s")["correlation"]
    assert [function["true_rate"] for function in fast["functions"]] == pytest.approx([2, 0.5], rel=1e-3)
    assert fast["resolved"] > 0.95
    assert abs(first_result(simprof, *words, "--period", "0.1s", "--duration", "50s")["correlation"]["resolved"]) < 0.02


def tracing_of(simprof, workload, cost, *words):
    return first_result(simprof, "--workload", workload, "--tracing", cost, "--trials", 200, *words)["tracing"]


def test_hooks_charge_a_call_and_its_caller(simprof):
    workload = steps_file(simprof, "name: outer, steps: [{name: tiny, time: 1us, repeat: 100}]",
                          "name: long, time: 900us")
    tracing = tracing_of(simprof, workload, "2us", "--cost", "10us", *POISSON)
    functions, every_call, outer_calls = by_name(tracing), tracing["every_call"], tracing["outer_calls"]
    assert [f["calls"] for f in functions.values()] == [1e4, 1e6, 1e4]
    assert [f["traced_share"] for f in functions.values()] == pytest.approx([101 / 1202, 200 / 1202, 901 / 1202])
    assert [f["outer_share"] for f in functions.values()] == pytest.approx([101 / 1002, 0, 901 / 1002])
    assert (every_call["overhead"], outer_calls["overhead"]) == pytest.approx((0.204, 0.004))
    assert (every_call["error"], outer_calls["error_of_seen"]) == pytest.approx((0.9 - 901 / 1202, 101 / 1002 - 0.1))
    assert (every_call["functions_seen"], outer_calls["functions_seen"]) == (3, 2)
    assert every_call["equal_overhead_cost_s"] == pytest.approx(10e-6 / 102, rel=0.01)
    deeper = tracing_of(simprof, workload, "2us", "--trace-depth", 2, "--inclusive", *POISSON)
    assert deeper["outer_calls"] == deeper["every_call"]
    assert by_name(deeper)["outer"]["traced_share"] == pytest.approx(301 / 1202)


@pytest.mark.parametrize("cost", [10, 100])
def test_sampling_overtakes_once_its_noise_is_under_the_hooks_bias(simprof, cost):
    every_call = tracing_of(simprof, "a=200us,b=800us", f"{cost}us", *POISSON)["every_call"]
    bias = (200 + cost / 2) / (1000 + cost) - 0.2
    assert every_call["error"] == pytest.approx(bias)
    # A mean square over 200 runs has a standard error of 10%.
    assert every_call["overtaken_after_s"] == pytest.approx(0.16 / bias ** 2 / 1000, rel=0.4)
    assert tracing_of(simprof, "a=200us,b=800us", f"{cost}us", *FIXED)["every_call"]["overtaken_after_s"] is None


def test_the_wait_for_a_period_takes_up_the_hooks(simprof):
    shares = by_name(tracing_of(simprof, "a=4ms", "2ms", "--loop", "10ms", *POISSON))
    assert (shares["a"]["traced_share"], shares["(idle)"]["traced_share"]) == pytest.approx((0.5, 0.5))


def test_a_traces_calls_are_its_spans(simprof):
    spans = [{"ph": "X", "name": name, "ts": start, "dur": length}
             for name, start, length in [("main", 0, 1000), ("f", 100, 50), ("f", 150, 50)]]
    functions = by_name(tracing_of(simprof, simprof.file("t.json", json.dumps(spans)), "20us", "--period", "10us"))
    assert (functions["f"]["calls"], functions["f"]["traced_share"]) == pytest.approx((2, 120 / 1050))


ODD_NAME = "`touch ran` %d \"q\" @x $y <b> & 日本"
VIEWS = {
    (): "rmse",
    ("--window", "100ms"): "estimate",
    ("--spectrum",): "alias_hz",
    ("--latency",): "late_share",
    ("--correlate", "misses"): "true_rate",
    ("--tracing", "1us"): "traced_share",
}


def odd_words(simprof, view):
    workload = steps_file(simprof, f"name: '{ODD_NAME}', time: 'exponential:2ms', events: {{misses: 5}}",
                          "name: b, time: 1ms, events: {misses: 50}", period="5ms")
    return ("--workload", workload, "--duration", "0.5s", "--trials", 8, *view)


@pytest.mark.parametrize("view", VIEWS, ids=str)
def test_every_view_has_every_format(simprof, view):
    words = odd_words(simprof, view)
    assert simprof.text(*words, "--format", "json", "--threads", 1) == simprof.text(*words, "--format", "json")
    rows = list(csv.DictReader(io.StringIO(simprof.text(*words, "--format", "csv"))))
    assert {row["sampler"] for row in rows} == {"fixed", "jitter"} and VIEWS[view] in rows[0]
    assert " ".join(simprof.text(*words).split()).endswith(simprof.json(*words)["conclusion"])


@needs_gnuplot
@pytest.mark.parametrize("view", VIEWS, ids=str)
def test_every_view_plots_names_as_text(simprof, view):
    words = odd_words(simprof, view) + (("--function", ODD_NAME) if view[:1] in [(), ("--window",), ("--spectrum",)]
                                        else ())
    lines = simprof.text(*words, "--plot", "-").splitlines()
    assert max(map(len, lines)) <= 80 and any("+-------" in line for line in lines)
    simprof.run(*words, "--plot", "plot.svg")
    text = "".join(xml.etree.ElementTree.parse(simprof.folder / "plot.svg").getroot().itertext())
    assert ("`touch" in text or "--tracing" in view) and not (simprof.folder / "ran").exists()


@needs_gnuplot
@pytest.mark.parametrize("duration", ["1us", "1ms"])
@pytest.mark.parametrize("view", [(), ("--window", "1us"), ("--latency",), ("--correlate", "cache-misses"),
                                  ("--tracing", "0")], ids=str)
def test_a_run_with_next_to_no_samples_is_no_error(simprof, view, duration):
    page = simprof.text("--workload", "game", "--duration", duration, "--trials", 1, "--plot", "-", *view)
    assert "nan" not in page.replace("Resonance", "")


@pytest.mark.parametrize("words, named", [
    (("--window", "1us"), "from 1ms to 10s"),
    (("--window", "11s"), "--duration"),
    (("--window", "1s", "--spectrum"), "give one of them"),
    (("--window", "1s", "--function", "hott"), "hot"),
    (("--function", "hot"), "--plot"),
    (("--panels", "signal"), "--plot"),
    (("--spectrum", "--duration", "5ms"), "32 samples"),
    (("--spectrum", "--workload", "game", "--event", "cache-misses"), "--event"),
    (("--latency",), "--deadline"),
    (("--deadline", "1ms"), "--latency"),
    (("--latency", "--workload", "pointer-chase"), "loop of instructions"),
    (("--latency", "--workload", "a=exponential:2ns,b=8ns", "--deadline", "1us"), "Shorten --duration"),
    (("--correlate", "misses"), "events:"),
    (("--correlate", "instructions/cycle", "--workload", "ipc"), "cycles"),
    (("--tracing", "5"), "--tracing"),
    (("--tracing", "5ns", "--workload", "pointer-chase"), "loop of instructions"),
    (("--trace-depth", "2"), "--tracing"),
])
def test_refusals(simprof, words, named):
    assert named in simprof.refusal(*words)


@pytest.mark.parametrize("view", [("--window", "10s"), ("--latency", "--deadline", "1us"), ("--correlate", "cycles")],
                         ids=str)
def test_a_long_view_stops_on_request(view):
    words = ["--workload", "ipc", "--period", "20ns", "--duration", "60s", "--trials", "1", "--interval", "wilson"]
    with subprocess.Popen([PROGRAM, *words, *FIXED, *view], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(timeout=10) == 128 + signal.SIGINT
        finally:
            process.kill()
