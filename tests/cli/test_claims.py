"""Each sentence about another setting or a longer run is a claim. These draw commands at random, and run the claims."""
import collections
import csv
import math
import os
import random
import re
import shlex
import subprocess

import pytest
from conftest import PROGRAM
from figures import STANDARD_ERRORS, about_share, steps_file

# SIMPROF_CLAIMS=1000 makes a longer search.
CASES = int(os.environ.get("SIMPROF_CLAIMS", 20))
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "h": 3600}
TRIALS = 300


def random_workload(simprof, rng):
    """A few steps, whose loop is often in step with a round period."""
    loop = rng.choice([500, 1000, 2000, 4000, 5000, 10000, rng.randint(300, 9000)])
    cuts = [0, *sorted(rng.sample(range(1, 20), rng.randint(1, 3))), 20]
    steps = []
    for index, (low, high) in enumerate(zip(cuts, cuts[1:])):
        time = loop * (high - low) / 20
        text = rng.choice([f"{time}us"] * 6 + [f"exponential:{time}us", f"normal:{time}us:{time / 50}us"])
        trait = rng.choice([""] * 8 + [", blocked: true", ", uninterruptible: true"]) if index else ""
        steps.append(f"name: f{index}, time: '{text}'{trait}")
    return ["--workload", steps_file(simprof, *steps, period=rng.choice([None] * 4 + ["20ms"])).name]


def random_sampling(rng):
    period = ["--period", rng.choice(["1ms", "2ms", "2.5ms", "10ms", "997us", "1.0001ms"])]
    words = rng.choice([["--profiler", rng.choice(["go", "gperftools", "bcc", "parca", "jfr", "v8", "tachyon"])],
                        ["--sampler", "fixed", *period], ["--jitter", rng.choice(["1%", "5%"]), *period],
                        ["--sampler", "sleep", "--wakeup", "uniform:0:10us", *period],
                        ["--sampler", "grid", "--jitter", "10%", *period]])
    return words + rng.choice([[]] * 5 + [["--cost", "5us", "--pace", "work"], ["--phase", "0", "--first", "period"],
                                          ["--skid", "uniform:0:100us"], ["--idle", "drop"], ["--tick", "4ms"]])


def harm(result):
    """The largest RMSE, where a run without a sample is wholly wrong, and a bound on its standard error."""
    empty = result["empty_trials"] / result["trials"]
    worst = max(result["functions"], key=lambda function: function["rmse"] or 0)
    value = math.sqrt((1 - empty) * (worst["rmse"] or 0)**2 + empty)
    return value, (worst["rmse_se"] or 0) + (empty > 0) * 0.5 / math.sqrt(result["trials"])


def printed_commands(page):
    return re.findall(r"^  (simprof (?:.*\\\n)*.*)$", page, re.MULTILINE)


def check_cure(simprof, words, document):
    command = printed_commands(simprof.text(*words))[-1]
    done = subprocess.run(["bash", "-c", command + " --format json"], capture_output=True, cwd=simprof.folder,
                          env={**os.environ, "PATH": os.path.dirname(PROGRAM) + os.pathsep + os.environ["PATH"]})
    assert done.stdout.decode() == simprof.text(*shlex.split(document["cure"]["command"])[1:], "--format", "json")
    cured, = simprof.json(*shlex.split(document["cure"]["command"])[1:])["results"]
    assert all(cured[key] == value for key, value in document["cure"].items() if key in cured)
    assert re.search("simprof record|py-spy|Go's", document["conclusion"] + (document["cure"]["record_command"] or ""))
    value, error = harm(cured)
    assert value - STANDARD_ERRORS * error < min(harm(result)[0] for result in document["results"])
    worst = max(cured["functions"], key=lambda function: function["rmse"])
    # The claim has a Monte Carlo error of its own.
    assert worst["rmse"] == pytest.approx(document["cure"]["rmse"], abs=2 * STANDARD_ERRORS * worst["rmse_se"] + 1e-9)


def check_longer_runs(simprof, words, document):
    """Returns the kinds of claim that it met."""
    clauses = document["conclusion"].split(". ")[0].split("; ")
    unsound = [(index, result) for index, result in enumerate(document["results"]) if result["finding"] != "sound"]
    met = []
    for clause, (index, result) in zip(clauses, unsound):
        def lasting(seconds):
            return simprof.json(*words, "--duration", f"{seconds:.9f}s", "--trials", 100, "--seed", 2)["results"][index]

        if "a longer run does not help" in clause:
            (before, error), (after, other) = harm(result), harm(lasting(30 * result["duration_s"]))
            assert after + STANDARD_ERRORS * math.hypot(error, other) > 0.8 * before, clause
            met.append("hopeless")
        if figure := re.search(r"over ([\d.]+)\s(\w+), the largest RMSE is (?:still )?about ([\d.]+)%", clause):
            seconds = float(figure[1]) * SECONDS[figure[2]]
            # The length is printed to four digits, and is a power of ten times the first.
            longer = lasting(result["duration_s"] * 10**round(math.log10(seconds / result["duration_s"])))
            worst = max(longer["functions"], key=lambda function: function["rmse"])
            claimed = float(figure[3]) / 100
            # The claim may rest on a quarter of these trials.
            allowed = 3 * STANDARD_ERRORS * worst["rmse_se"] + claimed / 20 + 1e-4
            assert worst["rmse"] == pytest.approx(claimed, abs=allowed)
            met.append("figure")
        if factor := re.search(r"needs about ([\d.,]+) times .*? sampling(?: for (\S+\w\)?))?", clause):
            longer = lasting(float(factor[1].replace(",", "")) * result["duration_s"])
            function = next(each for each in longer["functions"] if each["name"] == (factor[2] or each["name"]))
            independent = math.sqrt(function["true_share"] * (1 - function["true_share"]) / result["samples"])
            allowed = 0.3 * independent + STANDARD_ERRORS * function["rmse_se"]
            assert function["rmse"] == pytest.approx(independent, abs=allowed)
            met.append("factor")
    return met


def check_conclusion(simprof, words):
    words = [*words, "--trials", TRIALS, "--interval", "wilson"]
    document = simprof.json(*words)
    if document["cure"]:
        check_cure(simprof, words, document)
    return check_longer_runs(simprof, words, document) + ["cure"] * bool(document["cure"])


def test_random_conclusions_are_true(simprof):
    met = collections.Counter()
    for seed in range(CASES):
        rng = random.Random(seed)
        words = [*random_workload(simprof, rng), *random_sampling(rng), "--duration", rng.choice(["200ms", "1s"])]
        print(seed, words)
        met.update(check_conclusion(simprof, words))
    print(met)
    assert set(met) == {"cure", "hopeless", "figure", "factor"}


BURST = "name: head, time: 2ms", "name: tail, time: 2ms", "name: wait, time: 'exponential:3ms', blocked: true"


@pytest.mark.parametrize("command, said, unsaid", [
    ("--workload hot=1ms --loop 1s --profiler parca --duration 10min", "sees nothing in 9", "exact"),
    ("--profiler go --cost 5us --pace work --duration 1s", "over 10 s", "does not help"),
    ("--sampler sleep --period 2ms --duration 200ms --phase 0 --first period", "over 2 s", "does not help"),
    ("--workload inlined --sampler fixed --period 1.00001ms --duration 200ms", "still about 40%", "beats"),
    ("--workload a=2ms,b=3ms --loop 100Hz --profiler gperftools --duration 1s", "timers cure it", "py-spy"),
    ("--sampler sleep --period 997us --wakeup uniform:0:10us --duration 5s", "timers cure it", "does not help"),
    ("--workload workload.yaml --profiler go --duration 5s", "starves the start of each burst", "locks"),
    ("--workload threads.yaml --profiler go --duration 1s", "timers cure it", "py-spy"),
    ("--workload \"it's --odd=1ms,b=3ms\" --period 4ms --sampler fixed --duration 1s", "cure it", "py-spy")])
def test_a_conclusion_that_is_easy_to_get_wrong(simprof, command, said, unsaid):
    steps_file(simprof, *BURST)
    simprof.file("threads.yaml", "threads: [{name: t, count: 2, steps: [{name: a, time: 1ms}, {name: b, time: 3ms}]}]")
    document = simprof.json(*shlex.split(command), "--trials", TRIALS)
    assert said in document["conclusion"] and unsaid not in document["conclusion"]
    assert document["results"][0]["finding"] != "sound"
    assert "cure" in check_conclusion(simprof, shlex.split(command))


def check_advice(simprof, model, document, confidence):
    """Runs the recommendation on fresh seeds, at the workload's own speed."""
    advice, functions = document["recommendation"], {function["name"]: function for function in document["functions"]}
    sampler = ["--profiler", advice["profiler"]] if advice["profiler"] else []
    sampler += ["--sampler", advice["sampler"]] + ["--jitter", f"{100 * advice['jitter']}%"] * bool(advice["jitter"])
    simprof.run(*model, *sampler, "--period", f"{advice['period_s']:.12f}s", "--duration", f"{advice['duration_s']}s",
                "--trials", TRIALS, "--seed", 99, "--interval", "wilson", "--per-trial", "t.csv", "--format", "csv")
    broken, imprecise = set(), set()
    for row in csv.DictReader((simprof.folder / "t.csv").read_text().splitlines()):
        function = functions[row["name"]]
        if not function["low_count"] <= int(row["hits"]) <= function["high_count"]:
            broken.add(row["trial"])
        if abs(float(row["estimate"] or 0) - function["true_share"]) > (document["settings"]["precision"] or 1) + 1e-9:
            imprecise.add(row["trial"])
    allowed = TRIALS * (1 - confidence)
    assert max(len(broken), len(imprecise)) <= allowed + STANDARD_ERRORS * math.sqrt(allowed) + 1
    assert advice["samples"] >= advice["independent_samples"] and advice["success"] >= confidence


def test_random_advice_is_true(simprof):
    followed = 0
    for seed in range(CASES):
        rng = random.Random(seed)
        model, confidence = random_workload(simprof, rng), rng.choice([0.95, 0.95, 0.999])
        sampler = rng.choice([[], ["--sampler", rng.choice(["fixed", "jitter", "poisson", "staggered", "sleep"])],
                              ["--profiler", rng.choice(["perf", "go", "bcc", "jfr", "py-spy", "tachyon"])]])
        goal = rng.choice([["--precision", "5%"], ["--precision", "3%", "--duration", "5s"], ["--duration", "2s"]])
        words = ["advise", *model, *sampler, *goal, "--confidence", f"{100 * confidence}%"]
        print(seed, words)
        document = simprof.json(*words, status=None)
        if document["recommendation"]:
            check_advice(simprof, model, document, confidence)
            followed += 1
        else:
            assert document["closest"]["success"] < confidence or "rarer failures" in \
                " ".join(simprof.text(*words, status=3).split())
    assert followed > CASES / 2


def test_a_loop_far_shorter_than_the_period_gets_no_counts_that_break(simprof):
    model, goal = ["--workload", "inlined"], ["--precision", "1%", "--duration", "5s"]
    check_advice(simprof, model, simprof.json("advise", *model, "--sampler", "fixed", *goal), 0.95)
    # Its periods are whole microseconds, and so whole loops.
    assert "locks onto" in simprof.json("advise", *model, "--profiler", "tachyon", *goal, status=3)["conclusion"]


def test_pooling_as_many_locked_runs_as_advised_meets_the_goal(simprof):
    model = ["--workload", "a=1ms,b=3ms", "--profiler", "go"]
    document = simprof.json("advise", *model, "--precision", "10%", status=3)
    runs = int(re.search(r"pooling about (\d+)", document["conclusion"])[1])
    simprof.run(*model, "--duration", f"{document['closest']['duration_s']}s", "--trials", runs * TRIALS, "--seed", 99,
                "--interval", "wilson", "--per-trial", "t.csv", "--format", "csv")
    shares = [float(row["estimate"]) for row in csv.DictReader((simprof.folder / "t.csv").read_text().splitlines())
              if row["name"] == "a"]
    met = sum(abs(sum(shares[first:first + runs]) / runs - 0.25) <= 0.1 for first in range(0, len(shares), runs))
    assert met / TRIALS == about_share(0.95, TRIALS)


def test_a_coverage_of_none_or_all_still_has_a_monte_carlo_error(simprof):
    words = ["--sampler", "fixed", "--trials", 50]
    for function in simprof.json(*words)["results"][0]["functions"]:
        assert {(each["coverage"], each["coverage_se"]) for each in function["intervals"].values()} == \
            {(0, 0.02), (1, 0.02)}
    assert "and 2% in coverage" in " ".join(simprof.text(*words).split())
    assert "is at most 2% in coverage" in " ".join(simprof.text(*words, "--period", "100us").split())


@pytest.mark.parametrize("workload, profiler", [
    ("threads: [{steps: [{name: left, time: 20ms}]}, {steps: [{name: right, time: 20ms}]}]", "gperftools"),
    ("steps: [{name: accept, time: 2ms}, {name: request, time: 2ms, threads: 1, fresh: true}]", "async-profiler"),
    ("steps: [{name: a, time: 3ms, uninterruptible: true}, {name: b, time: 7ms}]", "perf"),
])
def test_a_bias_is_not_called_a_lock_for_want_of_trials(simprof, workload, profiler):
    words = ["--workload", simprof.file("w.yaml", workload), "--profiler", profiler, "--duration", "1s"]
    few = simprof.json(*words, "--trials", 10)
    assert few["results"][0]["finding"] == "unclear" and "would tell a lock from a bias" in few["conclusion"]
    assert simprof.json(*words, "--trials", 200)["results"][0]["finding"] == "biased"


def test_theory_knows_a_lock_from_one_trial(simprof):
    assert simprof.json("--sampler", "fixed", "--trials", 1)["results"][0]["finding"] == "locked"
