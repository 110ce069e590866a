"""Times simprof and its peers in turn, as whole commands, and prints their ratios.

usage: bench.py SIMPROF LOOP LONG_LOOP STEPS
"""
import json
import pathlib
import random
import resource
import subprocess
import sys
import tempfile
import time

SIMPROF, LOOP, LONG_LOOP, STEPS = sys.argv[1:5]
SCRIPT = str(pathlib.Path(__file__).parent / "peers" / "script.py")
REPEATS = 3
SAMPLES = 10_000
PERIOD_NS = 1_000_000
LOOP_MOST_STEPS = 4096


def seconds(command: list[str]) -> float:
    """The best of a few runs, since other work on the machine only ever adds time."""
    best = float("inf")
    for _ in range(REPEATS):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        best = min(best, time.perf_counter() - start)
    return best


def steps_ns(functions: int) -> list[int]:
    """Uneven steps of a loop about as long as the period."""
    if functions == 2:
        return [200_000, 800_000]
    draw = random.Random(functions)
    return [draw.randint(200_000 // functions, 1_800_000 // functions) for _ in range(functions)]


def inline(functions: int) -> str:
    return ",".join(f"f{i}={time_ns}ns" for i, time_ns in enumerate(steps_ns(functions)))


def ours(workload: str, sampler: str, trials: int, *more: str) -> float:
    """Seconds for one trial. Later options override the ones here."""
    return seconds([SIMPROF, "--workload", workload, "--sampler", sampler, "--trials", str(trials), "--threads", "1",
                    "--interval", "wilson", "--period", "1ms", "--duration", "10s", *more]) / trials


def theirs(functions: int, sampler: str, trials: int, samples: int = SAMPLES, period_ns: int = PERIOD_NS) -> float:
    jitter = "0.05" if sampler == "jitter" else "0"
    return seconds([LOOP, sampler, str(period_ns), jitter, str(samples), str(trials),
                    *map(str, steps_ns(functions))]) / trials


def show(work: str, ratio: float, against: str, goal: float) -> None:
    print(f"{work:<38}{ratio:>10,.{2 if ratio < 100 else 0}f} x {against:<19}{goal:>6g}"
          f"{'' if ratio >= goal else '  short'}", flush=True)


def kernels() -> None:
    for sampler, functions, goal in ("jitter", 2, 6), ("jitter", 8, 4), ("jitter", 200, 2), ("poisson", 2, 4):
        work = f"{sampler}, {functions} functions"
        wilson = ours(inline(functions), sampler, 50_000)
        show(work, theirs(functions, sampler, 20_000) / wilson, "loop.c", goal)
        robust = ours(inline(functions), sampler, 50_000, "--interval", "wilson,robust")
        show("  with the default intervals", wilson / robust, "wilson alone", 0.5)
    counted = ours(inline(2), "fixed", 2000, "--period", "618034ns", "--duration", "6180.34s")
    show("fixed, 10^7 samples a trial", theirs(2, "fixed", 10, 10**7, 618_034) / counted, "loop.c", 1000)


def random_steps() -> None:
    for mean_us, trials in (100, 1000), (1000, 5000), (10_000, 25_000):
        workload = f"a=exponential:{mean_us}us,b=exponential:{mean_us}us"
        peer = seconds([STEPS, str(PERIOD_NS), "0.05", str(SAMPLES * PERIOD_NS), str(trials // 2),
                        *2 * [str(1000 * mean_us)]]) / (trials // 2)
        wilson = ours(workload, "jitter", trials)
        show(f"exponential steps of {mean_us / 1000:g} ms", peer / wilson, "steps.c", 3)
        robust = ours(workload, "jitter", trials, "--interval", "wilson,robust")
        show("  with the default intervals", wilson / robust, "wilson alone", 0.6)
    for workload in "server", "game":
        wilson = ours(workload, "jitter", 10_000)
        robust = ours(workload, "jitter", 10_000, "--interval", "wilson,robust")
        show(f"{workload}, with the default intervals", wilson / robust, "wilson alone", 0.6)


def engine() -> None:
    # The peer switches function every 100 us on average, and counts switches and samples as events.
    peer_rate = float(subprocess.check_output([sys.executable, SCRIPT, "simpy", "2", str(SAMPLES), "5"]))
    # Skid keeps the step kernel out.
    trial = ours("a=exponential:100us,b=exponential:100us", "jitter", 200, "--skid", "1ns")
    show("random steps, event engine", 11 * SAMPLES / trial / peer_rate, "simpy", 50)


def scheduler() -> None:
    """The same number of steps and samples, on few threads and on many."""
    def trial(count: int, *more: str) -> float:
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
            steps = [{"name": name, "time": "exponential:100us"} for name in "ab"]
            json.dump({"threads": [{"count": count, "steps": steps}]}, file)
            file.flush()
            return ours(file.name, "jitter", 4, "--clock", "cpu", "--duration", f"{256 // count}s", *more)

    show("an event, 64 threads", trial(2) / trial(64), "2 threads", 0.5)
    show("  on half as many CPUs", trial(2, "--cpus", "1") / trial(64, "--cpus", "32"), "2 threads", 0.5)


def write_trace(path: pathlib.Path, spans: int) -> list[int]:
    """Frames of nested spans, about 10 s in all, from 300 names. Returns the same timeline as steps, in ns."""
    draw = random.Random(1)
    events: list[dict[str, object]] = []
    steps: list[int] = []
    now = 0.0
    while len(events) < spans:
        frame_start = now
        for _ in range(9):
            length = draw.expovariate(1 / 100)
            events.append({"ph": "X", "name": f"f{draw.randrange(300)}", "ts": now, "dur": length, "pid": 1, "tid": 1})
            steps += round(1000 * length), 5000
            now += length + 5
        events.append({"ph": "X", "name": "frame", "ts": frame_start, "dur": now - frame_start, "pid": 1, "tid": 1})
        steps.append(50_000)
        now += 50
    path.write_text(json.dumps(events))
    return steps


def cliffs() -> None:
    peer, many = theirs(2, "jitter", 10_000), theirs(200, "jitter", 10_000)
    show("constant skid", peer / ours(inline(2), "jitter", 20_000, "--skid", "30us"), "loop.c", 1)
    show("grid", peer / ours(inline(2), "grid", 20_000), "loop.c", 1)
    show("--inclusive, 200 steps", many / ours("inlined", "jitter", 20_000, "--inclusive"), "loop.c", 2)
    draw = random.Random(1)
    shared = ",".join(f"f{draw.randrange(60)}={time_ns}ns" for time_ns in steps_ns(200))
    show("200 steps that share 60 names", many / ours(shared, "jitter", 20_000), "loop.c", 2)
    show("fixed, 200 functions", theirs(200, "fixed", 10_000, period_ns=618_034) /
         ours(inline(200), "fixed", 20_000, "--period", "618034ns"), "loop.c", 1)


def long_trace() -> None:
    with tempfile.TemporaryDirectory() as folder:
        trace = pathlib.Path(folder, "trace.json")
        steps = write_trace(trace, 100_000)
        replayed = ours(str(trace), "jitter", 20_000)
    # The stack's limit also limits the length of a command line.
    resource.setrlimit(resource.RLIMIT_STACK, (64 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1]))
    same = seconds([LONG_LOOP, "jitter", str(PERIOD_NS), "0.05", str(SAMPLES), "20000", *map(str, steps)]) / 20_000
    show("a trace of 10^5 spans", same / replayed, "loop.c, same steps", 1)
    show("", theirs(LOOP_MOST_STEPS, "jitter", 5000) / replayed, "loop.c, 4096 steps", 1)


def threads() -> None:
    one, two = (ours(inline(2), "jitter", 200_000, "--threads", count) for count in "12")
    show("two threads", one / two, "one", 1.8)


def exact_sweep() -> None:
    command = [SIMPROF, "sweep", "--period", "0.5ms..2ms", "--points", "400", "--jitter", "0,5%,50%", "--exact"]
    points = len(json.loads(subprocess.check_output([*command, "--format", "json"]))["results"])
    show("sweep --exact, a point", 5000 * theirs(2, "jitter", 5000) / (seconds(command) / points),
         "5,000 of loop.c", 100)


print(f"{'work':<38}{'speed':>10}   {'against':<19}{'goal':>6}")
for part in kernels, random_steps, engine, scheduler, cliffs, long_trace, threads, exact_sweep:
    part()
