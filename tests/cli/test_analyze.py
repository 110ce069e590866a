"""analyze says what it knows of a recording, and no more."""
import csv
import json
import math
import random

import pytest


def perf_text(samples, period_ns=1000000):
    """From (seconds, function)."""
    return "".join(f"app 7 {1 + seconds:.6f}: {period_ns} cpu-clock: 1f {name} (/app)\n" for seconds, name in samples)


def mixed(count, gap=0.001, start=0, seed=1):
    rng = random.Random(seed)
    return [(start + i * gap, rng.choice("aabc")) for i in range(count)]


def row_of(result, name):
    return next((f for f in result["functions"] if f["name"] == name), {"low": 0, "high": result["unlisted_high"]})


def holds(result, name, share):
    return row_of(result, name)["low"] <= share <= row_of(result, name)["high"]


def page(simprof, *words):
    return " ".join(simprof.text("analyze", *words).split())


def simulated(simprof, name, line, seed):
    return simprof.json(*line.split(), "--trials", 1, "--seed", seed, "--samples-out", name)["results"][0]["functions"]


@pytest.mark.parametrize("line, timing", [
    ("--sampler fixed --rate 997Hz", "fixed"), ("--sampler jitter --jitter 15%", "jitter"),
    ("--sampler jitter --jitter 2%", "jitter"), ("--sampler grid --jitter 25%", "grid"),
    ("--sampler grid --jitter 50% --workload a=20ms,b=80.3ms", "grid"), ("--sampler poisson", "poisson"),
    ("--sampler fixed --skid uniform:0:200us", "grid"), ("--workload gc --sampler fixed", "fixed"),
    ("--workload a=normal:200us:10us,b=normal:800us:40us --sampler fixed", "fixed"),
    ("--workload a=2.5ms,b=5.5ms --sampler fixed --rate 99Hz --tick 4ms", "fixed"),
    ("--workload server --sampler fixed --idle drop", "fixed"),
    ("--workload game --sampler fixed --inclusive", "fixed"),
])
def test_analyze_gives_simulates_interval_for_the_same_samples(simprof, line, timing):
    for seed in range(1, 5):
        functions = simulated(simprof, "run.txt", line, seed)
        result = simprof.json("analyze", "run.txt", *["--inclusive"] * ("--inclusive" in line))
        assert result["timing"] == timing
        for function in functions:
            row = row_of(result, function["name"])
            assert function["true_share"] == 0 or row["high"] - row["low"] == pytest.approx(
                function["intervals"]["robust"]["width"], rel=0.25)


def test_a_skid_on_an_edge_is_seen(simprof):
    simulated(simprof, "run.txt", "--sampler fixed --skid uniform:0:200us", 4)
    result = simprof.json("analyze", "run.txt")
    assert holds(result, "hot", 0.2) and "place in the timer's period" in result["evidence"]


@pytest.mark.parametrize("sampler", ["poisson", "grid --jitter 50%"])
def test_a_randomised_timing_is_never_suspected(simprof, sampler):
    for seed in range(1, 6):
        simulated(simprof, "run.txt", f"--workload a=2s,b=8s --sampler {sampler}", seed)
        assert simprof.json("analyze", "run.txt")["lockstep"] == "none"
        assert "cannot lock" in page(simprof, "run.txt")


def test_a_sleeping_program_does_not_make_a_timer_random(simprof):
    rng, now, samples = random.Random(1), 0, []
    for _ in range(500):
        now += 0.010101 + rng.expovariate(1 / 0.03)
        samples.append((now, "work"))
    result = simprof.json("analyze", simprof.file("run.txt", perf_text(samples, 10101010)))
    assert (result["timing"], result["period_s"], result["unseen"]) == ("fixed", pytest.approx(1 / 99), 0)
    assert "due if the program never waited, and 500 arrived" in page(simprof, "run.txt")
    assert result["lockstep"] == "suspected"


def test_one_run_of_phases_gets_both_readings_and_several_settle_it(simprof):
    for run in range(4):
        simprof.file(f"{run}.txt", perf_text((i / 1000, "ab"[i >= 400 + run]) for i in range(1000)))
    one = simprof.json("analyze", "0.txt")
    row = row_of(one, "a")
    assert row["low"] < 0.05 and (row["narrow_low"], row["narrow_high"]) == pytest.approx((0.370, 0.431), abs=1e-3)
    assert all(words in one["conclusion"] for words in ("if these are phases", "if they are a lock", "simprof record"))
    pooled = simprof.json("analyze", *(f"{run}.txt" for run in range(4)))
    assert (pooled["lockstep"], pooled["samples"], len(pooled["runs"])) == ("none", 4000, 4)
    assert (row_of(pooled, "a")["low"], row_of(pooled, "a")["high"]) == pytest.approx((0.386, 0.417), abs=1e-3)
    assert row_of(pooled, "a")["time_s"] == pytest.approx(1.606)
    assert "the runs agree" in page(simprof, "0.txt", "1.txt", "2.txt", "3.txt")


@pytest.mark.parametrize("period", ["1ms", "1.0006ms", "1.0013ms", "500us"])
def test_pooled_locks_hold_the_truth(simprof, period):
    rng, trials = random.Random(period), 60
    names = [f"{run}.txt" for run in range(40)]
    for seed, name in enumerate(names):
        simulated(simprof, name, f"--workload a=350us,b=650us --sampler fixed --period {period} --duration 1s", seed)
    covered = sum(holds(simprof.json("analyze", *rng.sample(names, 4)), "a", 0.35) for _ in range(trials))
    assert covered / trials >= 0.95 - 3 * math.sqrt(0.95 * 0.05 / trials)


def test_real_shapes(simprof, recordings):
    with open(recordings / "shapes" / "truth.tsv", newline="") as table:
        truth = {row["file"]: float(row["alpha"]) for row in csv.DictReader(table, delimiter="\t")}
    for shape in "phases", "creep", "locked", "beat":
        runs = {recordings / "shapes" / name: share for name, share in truth.items() if name.startswith(shape)}
        pooled = simprof.json("analyze", *runs)
        assert holds(pooled, "alpha", sum(runs.values()) / len(runs))
        assert shape != "phases" or row_of(pooled, "alpha")["high"] - row_of(pooled, "alpha")["low"] < 0.1
        for path, share in runs.items():
            result = simprof.json("analyze", path)
            assert result["timing"] == "fixed" and (shape == "beat" or holds(result, "alpha", share))


@pytest.mark.parametrize("program", ["zlib", "sqlite", "python"])
def test_ordinary_real_programs_are_not_suspected(simprof, recordings, program):
    runs = simprof.json("analyze", *sorted((recordings / "repeats" / program).iterdir()))["runs"]
    assert sum(run["lockstep"] == "suspected" for run in runs) <= 1


def test_lost_samples_could_be_anywhere(simprof):
    simprof.file("run.txt", perf_text(mixed(550)) + "app 7 2.000000: PERF_RECORD_LOST lost 450\n")
    result = simprof.json("analyze", "run.txt")
    assert result["unseen"] == pytest.approx(0.45) and result["unlisted_high"] == pytest.approx(0.454, abs=1e-3)
    assert holds(result, "a", 0.275) and holds(result, "a", 0.725) and not holds(result, "a", 0.2)
    assert "lost 450 of 1,000 samples" in result["conclusion"]


def test_a_stalled_sampler_names_what_came_before(simprof):
    nodes = [{"id": i, "callFrame": {"functionName": name}} for i, name in enumerate(["a", "b", "stall"])]
    samples = ([0, 1, 1] * 33 + [2]) * 10 + [0]
    deltas = [1000] + [901000 if node == 2 else 1000 for node in samples[:-1]]
    result = simprof.json("analyze", "-", input=json.dumps({"nodes": nodes, "samples": samples, "timeDeltas": deltas}))
    assert result["unseen"] == pytest.approx(0.9, abs=1e-3) and holds(result, "stall", 0.9)
    assert "stalled for 90% of the time, longest just after stall" in result["conclusion"]


def test_a_stall_is_not_blamed_on_what_came_before_a_shorter_one(simprof):
    nodes = [{"id": i, "callFrame": {"functionName": name}} for i, name in enumerate(["a", "brief", "long"])]
    samples = [0] * 100 + [1] + [0] * 100 + [2] + [0] * 100
    deltas = [1000] + [[1000, 50000, 900000][node] for node in samples[:-1]]
    simprof.file("stalls", json.dumps({"nodes": nodes, "samples": samples, "timeDeltas": deltas}))
    assert "longest just after long" in page(simprof, "stalls")
    for choice in ["--ignore", "long"], ["--focus", "a"]:
        words = page(simprof, "stalls", *choice)
        assert "stalled for" in words and "just after" not in words


def test_a_cpu_time_that_cannot_be_right_vouches_for_nothing(simprof):
    simprof.file("run.txt", perf_text(mixed(1000) + mixed(1000, start=9, seed=2)))
    done = simprof.run("analyze", "run.txt", "--cpu-time", "20ms")
    assert "--cpu-time is ignored, as the samples stand for 100 times as much" in done.stderr
    assert done.stdout == simprof.text("analyze", "run.txt")
    assert simprof.run("analyze", "run.txt", "--cpu-time", "1.9s").stderr == ""
    simprof.file("counts", "a 150\nb 100\n")
    assert "give --period" in simprof.run("analyze", "counts", "--cpu-time", "1s").stderr


def test_long_gaps_are_unseen_unless_the_cpu_time_accounts_for_them(simprof):
    simprof.file("run.txt", perf_text(mixed(1000) + mixed(1000, start=9, seed=2)))
    result = simprof.json("analyze", "run.txt")
    assert result["unseen"] == pytest.approx(0.8) and "switched off" in result["conclusion"]
    assert row_of(result, "a")["high"] > 0.9 and row_of(result, "a")["narrow_high"] < 0.55
    assert simprof.json("analyze", "run.txt", "--cpu-time", "2s")["unseen"] == 0
    assert "samples that were due arrived" in page(simprof, "run.txt", "--cpu-time", "2s")


def test_fewer_samples_than_were_due(simprof):
    simprof.file("counts", "a 150\nb 100\n")
    result = simprof.json("analyze", "counts", "--rate", "100", "--cpu-time", "10s")
    assert result["unseen"] == pytest.approx(0.75, abs=2e-3)
    assert "1,000 samples were due and 250 arrived. Likely causes" in result["conclusion"]
    simprof.file("ticked", perf_text(mixed(1000, gap=0.004)))
    result = simprof.json("analyze", "ticked", "--cpu-time", "4s")
    assert "4,000 samples were due and 1,000 arrived: they wait for a 4 ms tick" in result["conclusion"]
    assert result["unseen"] == 0


def test_what_is_said_of_pooled_runs_holds_for_each(simprof):
    simprof.file("full", perf_text(mixed(1000)))
    simprof.file("ticked", perf_text(mixed(1000, gap=0.004, seed=2)))
    simprof.file("slow", perf_text(mixed(1000, gap=0.004, seed=3), period_ns=4000000))
    simprof.file("cycles", perf_text(mixed(1000, seed=4)).replace("cpu-clock", "cycles"))
    for files in ("full", "ticked"), ("ticked", "full"):
        assert "ticked: 3,997 samples were due and 1,000 arrived" in page(simprof, *files)
    assert "Timing: fixed, every 1 ms" in page(simprof, "full", "ticked")
    assert "Timing of the first run: fixed, every 1 ms" in page(simprof, "full", "slow")
    assert "full samples cpu-clock but cycles samples cycles" in simprof.run("analyze", "full", "cycles").stderr


def test_the_length_needed_leaves_room_for_unseen_time(simprof):
    def analyzed(samples):
        simprof.file("counts", f"a {samples // 2 + 1}\nb {samples * 4 // 10 - 1}\nc {samples // 10}\n")
        return simprof.json("analyze", "counts", "--period", "1ms", "--cpu-time", f"{samples / 0.994:.0f}ms")

    short = analyzed(10500)
    assert 0 < short["unseen"] < 0.01 and "Every share is known" not in short["conclusion"]
    assert "All but 0.6%" in short["conclusion"]
    for row in analyzed(int(short["samples_needed"]))["functions"]:
        assert row["share"] - 0.01 <= row["low"] and row["high"] <= row["share"] + 0.01


def test_cut_stacks_may_have_lost_any_caller(simprof):
    deep = ";".join(f"f{i}" for i in range(63))
    result = simprof.json("analyze", "-", "--inclusive", input=f"main;shallow 401\n{deep};leaf 599\n")
    assert row_of(result, "main")["high"] == 1 and "cut at 64 frames" in result["conclusion"]
    whole = simprof.json("analyze", "-", "--inclusive", input=f"main;shallow 401\nmain;{deep} 599\n")
    assert row_of(whole, "shallow")["high"] < 0.44 and "cut" not in whole["conclusion"]


def test_a_plan_is_for_the_worst_share_in_the_interval(simprof):
    for text in "f 10\n", perf_text((i / 1000, "f") for i in range(10)):
        result = simprof.json("analyze", "-", input=text)
        assert result["samples_needed"] == pytest.approx(7700, rel=0.01)
        assert result["unlisted_high"] == pytest.approx(0.2775, abs=1e-4)


def test_py_spys_timing_is_known_from_its_name(simprof):
    def timing(exporter):
        profile = {"type": "sampled", "name": "main", "unit": "seconds", "startValue": 0, "endValue": 1,
                   "samples": [[0]] * 40 + [[1]] * 60, "weights": [0.01] * 100}
        result = simprof.json("analyze", "-", input=json.dumps({
            "$schema": "https://www.speedscope.app/file-format-schema.json", "exporter": exporter,
            "profiles": [profile], "shared": {"frames": [{"name": "load"}, {"name": "solve"}]}}))
        return result["timing"], result["lockstep"]

    assert timing("py-spy@0.4.0") == ("poisson", "none")
    assert timing("other")[1] == "suspected"


def test_perf_misses_the_start_of_each_short_process(simprof):
    # Each process starts for 0.9 ms and works for 1.8, and is sampled at the ages of 1 and 2 ms.
    text = "".join(f"cc {100 + task} {1 + 0.0027 * task + age / 1000:.6f}: 1000000 cpu-clock: 1f work (/cc)\n"
                   for task in range(400) for age in (1, 2))
    result = simprof.json("analyze", "-", input=text)
    assert holds(result, "work", 2 / 3) and holds(result, "start", 1 / 3)
    assert "first period of each of the 400 threads" in result["conclusion"]


@pytest.mark.parametrize("jitter, is_full", [("40%", False), ("50%", True)])
def test_a_narrow_grid_is_not_taken_for_a_full_one_at_a_short_period(simprof, jitter, is_full):
    simulated(simprof, "run.txt", f"--sampler grid --jitter {jitter} --period 20us --duration 200ms", 1)
    assert ("cannot lock onto any" in page(simprof, "run.txt")) == is_full
