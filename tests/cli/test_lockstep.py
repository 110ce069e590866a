"""How often analyze suspects lockstep in simulated recordings. SIMPROF_RUNS sets the runs of each kind; -s prints."""
import json
import math
import os
import random

import pytest

RUNS = int(os.environ.get("SIMPROF_RUNS", 20))
SEED = os.environ.get("SIMPROF_SEED", "1")
STRAYS = 0.01


def margin(rate, runs):
    return 3 * math.sqrt(rate * (1 - rate) / runs)


def split(rng, length_us, count):
    """`count` step times that add up to the length."""
    cuts = [0] + sorted(rng.sample(range(1, length_us), count - 1)) + [length_us]
    return [b - a for a, b in zip(cuts, cuts[1:])]


def steps_of(times, **more):
    return [{"name": f"f{i}", "time": time, **more} for i, time in enumerate(times)]


def loop(rng, functions=(2, 2, 3, 5, 8)):
    """A loop that a 1 ms timer meets at only a few points."""
    length = rng.choice([100, 250, 400, 500, 750, 1000, 1000, 1500, 2000, 2500, 3000, 4000, 7000, 10000, 16000, 25000])
    return {"steps": steps_of(f"{time}us" for time in split(rng, length, rng.choice(functions)))}


def random_steps(rng, mean_us):
    times = split(rng, mean_us, rng.choice([2, 3, 5, 12]))
    while max(times) > 0.95 * mean_us:
        times = split(rng, mean_us, len(times))
    return steps_of(rng.choice([f"exponential:{t}us", f"lognormal:{t}us:{t / 2}us", f"uniform:0:{2 * t}us"])
                    for t in times)


def phases(rng):
    return {"steps": [{"name": f"phase{i}", "repeat": rng.randint(300, 4000),
                       "steps": [{"name": f"f{i + j}", "time": f"exponential:{rng.randint(100, 900)}us"}
                                 for j in range(rng.randint(2, 4))]} for i in range(rng.randint(2, 5))]}


def waiting(rng):
    steps = random_steps(rng, rng.choice([1000, 10000, 40000]))
    wait = {"name": "wait", "time": "exponential:3ms", "blocked": True}
    return {"steps": [part for step in steps for part in (step, wait)]}


def reused_names(rng):
    workload = loop(rng, (10, 30, 60))
    return {"steps": [{**step, "name": f"f{rng.randrange(4)}"} for step in workload["steps"]]}


def beat(rng):
    frame = rng.choice([3000, 4000, 8000, 10000])
    times = split(rng, frame // 2, 3)
    return {"period": f"{frame}us", "steps": steps_of(f"normal:{t}us:{t / 10}us" for t in times)}


def drifting(rng):
    return f"{1 + rng.choice([-1, 1]) * 10 ** rng.uniform(-6, -3):.7f}ms"


FIXED = ["--sampler", "fixed"]
LOCKED = {
    "exact": lambda rng: (loop(rng), FIXED),
    "drifting": lambda rng: (loop(rng), FIXED + ["--period", drifting(rng)]),
    "late": lambda rng: (loop(rng), FIXED + ["--period", drifting(rng), "--skid", "exponential:3us"]),
    "many steps": lambda rng: (reused_names(rng), FIXED + ["--period", rng.choice(["1ms", drifting(rng)])]),
    "jittered": lambda rng: (loop(rng), ["--sampler", "jitter", "--jitter", rng.choice(["0.1%", "1%", "5%"])]),
    "random work on a beat": lambda rng: (beat(rng), FIXED),
}
SOUND = {
    "random": lambda rng: ({"steps": random_steps(rng, rng.choice([100, 1000, 5000]))}, FIXED),
    "long random steps": lambda rng: ({"steps": random_steps(rng, rng.choice([20000, 50000]))},
                                      ["--sampler", rng.choice(["fixed", "jitter", "sleep", "poisson"])]),
    "random with waits": lambda rng: (waiting(rng), FIXED + rng.choice([["--clock", "cpu"], ["--idle", "drop"]])),
    "phases": lambda rng: (phases(rng), ["--sampler", rng.choice(["fixed", "jitter", "sleep"])]),
    "second rate": lambda rng: (loop(rng, (3, 5, 8)), FIXED + ["--rate", "691Hz"]),
    "blurred": lambda rng: ({"steps": random_steps(rng, rng.choice([100, 1000, 5000]))}, rng.choice(
        [["--sampler", "grid", "--jitter", "10%"], FIXED + ["--skid", "uniform:0:200us"]])),
    "stratified": lambda rng: (rng.choice([loop, beat])(rng), ["--sampler", "grid", "--jitter", "50%"]),
}


def with_strays(rng, text):
    samples = text.split("\n\n")[:-1]
    for i in rng.sample(range(len(samples)), round(STRAYS * len(samples))):
        samples[i] = samples[i].split("\n")[0] + f"\n\t1 irq{rng.randrange(3)} ([kernel.kallsyms])"
    return "\n\n".join(samples) + "\n"


def record(simprof, rng, workload, options):
    """Simulates one run, and returns each function's truth and its estimate."""
    simprof.file("workload.yaml", "#\n" + "\n".join(f"{key}: {json.dumps(value)}" for key, value in workload.items()))
    result = simprof.json("--workload", "workload.yaml", *options, "--duration", rng.choice(["2s", "5s", "10s"]),
                          "--trials", 1, "--interval", "wilson", "--seed", rng.randrange(10**6), "--threads", 1,
                          "--samples-out", "run.txt")
    return result["results"][0]["functions"]


def is_far_off(functions):
    return any(abs(f["mean"] - f["true_share"]) > 3 * f["intervals"]["wilson"]["width"] / 2 for f in functions)


def holds_truth(analysis, functions):
    """How many of the functions that were seen have the truth in their interval, and out of how many."""
    truth = {f["name"]: f["true_share"] for f in functions}
    held = [f["low"] <= truth[f["name"]] <= f["high"] for f in analysis["functions"] if f["name"] in truth]
    return sum(held), len(held)


def measure(simprof, kind, make, locked):
    rng = random.Random(kind + SEED)
    analyses, held, intervals = [], 0, 0
    while len(analyses) < RUNS:
        workload, options = make(rng)
        functions = record(simprof, rng, workload, options)
        if locked and not is_far_off(functions):
            continue
        if locked:
            simprof.file("run.txt", with_strays(rng, (simprof.folder / "run.txt").read_text()))
        analyses.append(simprof.json("analyze", "run.txt"))
        hits, count = holds_truth(analyses[-1], functions)
        held, intervals = held + hits, intervals + count
    flagged = sum(analysis["lockstep"] == "suspected" for analysis in analyses) / RUNS
    print(f"\n{kind}: {flagged:.1%} of {RUNS} runs flagged; {held / intervals:.1%} of intervals hold the truth")
    return flagged, held / intervals


@pytest.mark.parametrize("kind", LOCKED)
def test_harmful_locks_are_flagged_and_widened(simprof, kind):
    flagged, coverage = measure(simprof, kind, LOCKED[kind], True)
    assert flagged >= 0.9 - margin(0.9, RUNS)
    assert coverage >= 0.9 - margin(0.9, RUNS)


@pytest.mark.parametrize("kind", SOUND)
def test_sound_recordings_are_not_flagged(simprof, kind):
    flagged, coverage = measure(simprof, kind, SOUND[kind], False)
    assert flagged <= 0.05 + margin(0.05, RUNS)
    assert coverage >= 0.95 - margin(0.95, RUNS)


def perf_text(samples):
    """From (tid, cpu, seconds, function)."""
    return "".join(f"app {tid} [{cpu:03}] {seconds:.6f}: cpu-clock:\n\t1f {name} (/app)\n\n"
                   for tid, cpu, seconds, name in sorted(samples, key=lambda sample: sample[2]))


def analyze(simprof, samples, *options):
    return simprof.json("analyze", "-", *options, input=perf_text(samples))


def test_order_counts_within_a_thread_or_a_cpu(simprof):
    rng = random.Random(1)
    noisy = [(2, 1, 1 + i / 1000 + rng.random() / 1000, rng.choice("abc")) for i in range(3000)]
    locked = [(1, 0, 1 + i / 1000, "aab"[i % 3]) for i in range(3000)]
    assert "in thread 1," in analyze(simprof, locked + noisy)["evidence"]
    assert analyze(simprof, locked + noisy, "--tid", 2)["lockstep"] == "none"
    short_lived = [(10 + i, cpu, seconds, name) for i, (_, cpu, seconds, name) in enumerate(locked)]
    assert "on CPU 0," in analyze(simprof, short_lived + noisy)["evidence"]


def test_idle_cpus_unknown_code_and_small_helpers_are_no_evidence(simprof):
    rng = random.Random(1)
    work = [(1, 0, 1 + i / 1000, rng.choice("abc")) for i in range(3000)]
    for tid, name, step in (0, "halt", 1), (2, "[unknown]", 1), (2, "flush", 10):
        other = [(tid, 1, 1 + i / 1000, name) for i in range(0, 3000, step)]
        assert analyze(simprof, work + other)["lockstep"] == "none", name


def test_a_pattern_survives_lost_samples(simprof):
    rng = random.Random(1)
    samples = [(1, 0, 1 + i / 1000, "aabcc"[i % 5]) for i in range(5000) if rng.random() > 0.05]
    assert "repeats every 5" in analyze(simprof, samples)["evidence"]


@pytest.mark.parametrize("every", [20, 100, 1000])
def test_preemption_does_not_hide_a_lock(simprof, every):
    rng = random.Random(every)
    flagged = 0
    for _ in range(10):
        now, samples = 1 + rng.random(), []
        for _ in range(3000):
            now += 0.001 + (rng.uniform(0, 0.004) if rng.random() < 1 / every else 0)
            samples.append((1, 0, now, "irq" if rng.random() < STRAYS else "hot" if now * 1000 % 1 < 0.2 else "rest"))
        flagged += analyze(simprof, samples)["lockstep"] == "suspected"
    assert flagged / 10 >= 0.9 - margin(0.9, 10)


def test_the_second_rate_is_clear_of_round_loops(simprof):
    def run(loop, rate):
        simprof.run("--workload", loop, "--sampler", "fixed", "--rate", f"{rate}Hz", "--duration", "100s",
                    "--trials", 1, "--samples-out", "run.txt")
        return simprof.json("analyze", "run.txt")

    for loop in "hot=200us,rest=800us", "hot=2ms,rest=8ms":
        first = run(loop, 100)
        assert (first["lockstep"], first["samples_needed"]) == ("suspected", None)
        assert run(loop, first["second_rate_hz"])["lockstep"] == "none"
    assert abs(first["second_rate_hz"] - round(first["second_rate_hz"])) > 0.1


def test_two_locked_runs_at_one_rate_are_no_change(simprof):
    for name in "hot", "rest":
        simprof.file(name, perf_text((1, 0, 1 + i / 1000, name) for i in range(1000)))
    done = simprof.run("compare", "hot", "rest", "--fail-on-change", "--format", "csv", status=4)
    assert "Lockstep is suspected" in done.stderr and "too weak" in done.stderr
