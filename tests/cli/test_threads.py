"""Workloads with threads, and what real profilers' timers make of them."""
import json
import re
import shlex

import pytest

from figures import assert_mean, by_name, first_result, needs_gnuplot, steps_file

BURST = ("name: head, time: 2ms", "name: tail, time: 2ms", "name: wait, time: 'exponential:3ms', blocked: true")


def short_lived(simprof, life):
    return steps_file(simprof, f"name: task, time: {life}, threads: 1, fresh: true")


def serial_then_parallel(simprof, threads):
    """Equal work in each."""
    return steps_file(simprof, f"name: serial, time: 'normal:{100 * threads}ms:{10 * threads}ms'",
                      f"name: parallel, time: 'normal:100ms:1ms', threads: {threads}")


def result(simprof, workload, *words, trials=100):
    return first_result(simprof, "--workload", workload, "--trials", trials, *words)


def shares(outcome):
    return {name: function["true_share"] for name, function in by_name(outcome).items()}


def words_of(simprof, *words):
    return " ".join(simprof.text(*words).split())


# ---- What real profilers do

@pytest.mark.parametrize("life_ms", [0.5, 2, 5, 15])
def test_go_misses_what_a_thread_does_after_its_last_tick(simprof, life_ms):
    expected = life_ms / 8 if life_ms <= 4 else 1 - 2 / life_ms
    assert round(100 * expected) == {0.5: 6, 2: 25, 5: 60, 15: 87}[life_ms]
    # These lives keep step with the tick, so one run can be off by life / 8, uniformly.
    outcome = result(simprof, short_lived(simprof, f"{life_ms}ms"), "--profiler", "go", "--duration", "1s", trials=4000)
    assert outcome["accounted"] == pytest.approx(expected, abs=0.01)
    assert outcome["thread_fault"] == "short-lives"


@pytest.mark.parametrize("life", ["0.5ms", "2ms", "9ms"])
def test_threads_shorter_than_the_period(simprof, life):
    results = simprof.json("--workload", short_lived(simprof, life), "--profiler", "perf,perf-system,gperftools",
                           "--period", "10ms", "--trials", 20)["results"]
    assert [outcome["accounted"] for outcome in results] == [0, pytest.approx(1, abs=2e-3), pytest.approx(1, abs=2e-3)]
    assert [outcome["thread_fault"] for outcome in results] == ["short-lives", None, None]


def test_a_pool_keeps_its_timers_from_one_step_to_the_next(simprof):
    pooled = steps_file(simprof, "name: task, time: 0.7ms, threads: 1")
    assert result(simprof, pooled, "--profiler", "perf", "--period", "10ms")["accounted"] == pytest.approx(1, abs=2e-3)


@pytest.mark.parametrize("threads", [2, 4, 20, 96])
def test_a_shared_timer_sees_two_and_a_half_cpus_at_most(simprof, threads):
    """golang/go 35057"""
    busy = simprof.file("busy.yaml", f"threads: [{{count: {threads}, steps: [{{name: work, time: 1s}}]}}]")
    outcome = result(simprof, busy, "--profiler", "gperftools", trials=5)
    assert threads * outcome["accounted"] == pytest.approx(min(threads, 2.5), rel=2e-3)


def test_equal_serial_and_parallel_work_reads_as_nine_to_one(simprof):
    """golang/go 35057"""
    workload = serial_then_parallel(simprof, 22)
    shared, own = simprof.json("--workload", workload, "--profiler", "gperftools,go", "--duration", "100s",
                               "--trials", 10, "--interval", "wilson")["results"]
    assert by_name(shared)["serial"]["true_share"] == pytest.approx(0.5, abs=0.01)
    assert by_name(shared)["serial"]["mean"] == pytest.approx(0.9, abs=0.01)
    assert abs(by_name(own)["serial"]["bias"]) < 1e-3
    assert (shared["thread_fault"], own["thread_fault"]) == ("merging", None)


def test_two_equal_threads_under_a_shared_timer(simprof):
    """golang/go 14434"""
    shared = result(simprof, "twins", "--profiler", "gperftools")
    assert_mean(by_name(shared)["left"], 0.8)
    assert shared["accounted"] == pytest.approx(1, abs=1e-3) and shared["thread_fault"] == "race"
    for cure in ("--timer", "thread"), ("--tick", "0"), ("--cpus", "1"):
        even = by_name(result(simprof, "twins", "--profiler", "gperftools", *cure))["left"]
        assert even["mean"] == pytest.approx(0.5, abs=0.01), cure


@pytest.mark.parametrize("threads", [4, 5, 8, 20])
def test_jfr_weights_parallel_work_by_five_over_n(simprof, threads):
    outcome = result(simprof, serial_then_parallel(simprof, threads), "--profiler", "jfr", "--duration", "60s")
    serial, parallel = outcome["functions"]
    weight = (parallel["mean"] / parallel["true_share"]) / (serial["mean"] / serial["true_share"])
    assert weight == pytest.approx(min(5 / threads, 1), rel=0.02)
    assert outcome["thread_fault"] == ("round-limit" if threads > 5 else None)


def sample_times(simprof, workload, *words):
    """Each thread's, in ms."""
    simprof.run("--workload", workload, "--trials", 1, "--samples-out", "samples.txt", *words)
    times = {}
    for tid, time in re.findall(r"^simprof (\d+) (?:\[\d+\] )?([\d.]+):", (simprof.folder / "samples.txt").read_text(),
                                re.MULTILINE):
        times.setdefault(int(tid), []).append(1000 * float(time))
    return times


def test_jfr_takes_its_threads_in_turn(simprof):
    busy = simprof.file("busy.yaml", "threads: [{count: 12, steps: [{name: work, time: 1s}]}]")
    counts = [len(times) for times in sample_times(simprof, busy, "--profiler", "jfr").values()]
    assert len(counts) == 12 and max(counts) - min(counts) <= 1


def test_async_profilers_wall_mode_gives_each_thread_a_fixed_period(simprof):
    busy = simprof.file("busy.yaml", "threads: [{count: 20, steps: [{name: work, time: 'exponential:3ms'}]}]")
    times = sample_times(simprof, busy, "--profiler", "async-profiler-wall", "--first", "zero")
    for tid, own in times.items():
        assert own == pytest.approx([50 * (cycle + (tid - 1) // 8 * 8 / 20) for cycle in range(200)], abs=1e-5)
    assert len(times) == 20


def test_async_profilers_wall_mode_misses_a_thread_that_lives_within_a_cycle(simprof):
    workload = simprof.file("workload.yaml", """threads:
  - {count: 8, steps: [{name: steady, time: 1s}]}
  - {steps: [{name: brief, time: "uniform:1ms:3ms", threads: 1, fresh: true}]}""")
    listed = result(simprof, workload, "--profiler", "async-profiler-wall")
    assert by_name(listed)["brief"]["highest"] == 0 and listed["thread_fault"] == "stale-list"
    at_once = result(simprof, workload, "--timer", "process", "--period", "50ms", "--sampler", "fixed")
    assert_mean(by_name(at_once)["brief"], 1 / 9)


@pytest.mark.parametrize("as_thread", [False, True])
def test_a_timer_that_counts_ticks_does_not_starve_a_burst(simprof, as_thread):
    steps = ", ".join(f"{{{step}}}" for step in BURST)
    workload = simprof.file("burst.yaml", f"threads: [{{steps: [{steps}]}}]" if as_thread else f"steps: [{steps}]")
    assert_mean(by_name(result(simprof, workload, "--profiler", "gperftools"))["head"], 0.5)
    # Real Go gave 493 of 1,354 samples, with a standard error of 1.3 points.
    assert by_name(result(simprof, workload, "--profiler", "go"))["head"]["mean"] == pytest.approx(0.364, abs=0.026)


# ---- The truth

def test_shares_are_of_all_threads_time_together(simprof):
    workload = steps_file(simprof, "name: load, time: 100ms", "name: work, time: 100ms, threads: 8")
    for clock in "wall", "cpu":
        outcome = result(simprof, workload, "--clock", clock, trials=5)
        assert shares(outcome) == pytest.approx({"load": 1 / 9, "work": 8 / 9})
        assert outcome["samples"] == pytest.approx(45000, abs=9) and outcome["accounted"] == pytest.approx(1, abs=1e-3)


def test_waiting_for_a_cpu_is_wall_time_and_not_cpu_time(simprof):
    workload = steps_file(simprof, "name: load, time: 100ms", "name: work, time: 100ms, threads: 8")
    on_cpu = result(simprof, workload, "--cpus", 2, "--clock", "cpu", trials=5)
    assert shares(on_cpu)["load"] == pytest.approx(1 / 9) and on_cpu["samples"] == pytest.approx(18000, abs=9)
    # In turns of 4 ms, all eight end within 12 ms of 400 ms.
    assert 100 / 3300 < shares(result(simprof, workload, "--cpus", 2, trials=5))["load"] < 100 / (3300 - 8 * 12)


def test_a_parallel_step_ends_with_its_last_thread(simprof):
    workload = steps_file(simprof, "name: job, time: 'exponential:1ms', threads: 4")
    assert result(simprof, workload)["samples"] == pytest.approx(10000 * 4 / (1 + 1 / 2 + 1 / 3 + 1 / 4), rel=5e-3)


def test_each_repeat_of_a_fresh_step_has_new_threads(simprof):
    workload = steps_file(simprof, "name: task, time: 2ms, threads: 2, fresh: true, repeat: 10")
    assert len(sample_times(simprof, workload, "--duration", "100ms", "--phase", "0")) == 100


def test_loops_run_side_by_side(simprof):
    workload = simprof.file("workload.yaml", """threads:
  - {name: render, period: 50Hz, steps: [{name: draw, time: 4ms}, {name: gc, time: 10ms, every: 10}]}
  - {name: worker, count: 4, steps: [{name: job, time: "exponential:2ms"}]}""")
    assert shares(result(simprof, workload, trials=5)) == pytest.approx({"draw": 0.04, "gc": 0.01, "job": 0.8,
                                                                         "(idle)": 0.15})
    assert shares(result(simprof, workload, "--clock", "cpu", trials=5))["job"] == pytest.approx(4 / 4.25)


def test_parallel_steps_nest_and_keep_their_callers(simprof):
    workload = steps_file(simprof, "name: outer, threads: 2, steps: [{name: a, time: 1ms}, "
                                   "{name: b, time: 1ms, threads: 3}]")
    assert shares(result(simprof, workload, "--inclusive", trials=5)) == pytest.approx({"outer": 1, "a": 0.25,
                                                                                        "b": 0.75})


def test_each_thread_counts_its_own_events(simprof):
    workload = steps_file(simprof, "name: a, time: 1ms, events: {misses: 3000}",
                          "name: b, time: 'exponential:1ms', events: {misses: 250}, threads: 4")
    outcome = result(simprof, workload, "--event", "misses", "--sampler", "poisson", "--cpus", 2)
    assert_mean(by_name(outcome)["a"], 0.75)
    assert outcome["accounted"] == pytest.approx(1, abs=5e-3)


def test_a_samples_cost_holds_up_its_own_thread(simprof):
    outcome = result(simprof, "twins", "--clock", "cpu", "--pace", "work", "--cost", "200us", "--sampler", "fixed")
    assert outcome["accounted"] == pytest.approx(1 / 0.8, rel=1e-3)


TRACE = [{"ph": "X", "name": "main", "pid": 1, "tid": 1, "ts": 5e9, "dur": 100000},
         {"ph": "X", "name": "job", "pid": 1, "tid": 2, "ts": 5e9 + 10000, "dur": 20000},
         {"ph": "X", "name": "job", "pid": 1, "tid": 2, "ts": 5e9 + 40000, "dur": 20000},
         {"ph": "X", "name": "late", "pid": 2, "tid": 3, "ts": 5e9 + 150000, "dur": 50000},
         {"ph": "X", "name": "instant", "pid": 2, "tid": 4, "ts": 5e9, "dur": 0}]


def test_tid_all_replays_every_thread_on_one_clock(simprof):
    trace = simprof.file("trace.json", json.dumps(TRACE))
    outcome = result(simprof, trace, "--tid", "all")
    assert outcome["duration_s"] == 0.2
    assert shares(outcome) == pytest.approx({"main": 0.5, "job": 0.2, "(idle)": 0.05, "late": 0.25})
    spans = sorted((min(own), max(own)) for own in
                   sample_times(simprof, trace, "--tid", "all", "--phase", "0", "--first", "zero").values())
    assert spans == pytest.approx([(0, 99), (10, 59), (150, 199)])


def test_tid_all_is_the_sum_of_a_real_traces_threads(simprof, real_files):
    trace = real_files / "traces" / "chrome-thread-time.json.gz"
    together = result(simprof, trace, "--tid", "all", "--clock", "cpu", "--sampler", "poisson", trials=200)
    listed = re.findall(r"(\d+:\d+) \(", simprof.refusal("--workload", trace, "--tid", "none"))
    alone = result(simprof, trace, "--tid", listed[0], "--clock", "cpu", trials=1)
    assert together["samples"] > alone["samples"] and set(shares(alone)) < set(shares(together))
    assert together["accounted"] == pytest.approx(1, abs=0.02)


def test_tid_all_takes_a_whole_recording(simprof):
    simprof.run("--workload", "twins", "--sampler", "poisson", "--trials", 1, "--samples-out", "run.txt")
    assert set(shares(result(simprof, "run.txt", "--tid", "all", trials=1))) == {"left", "right"}


def test_results_do_not_depend_on_simprofs_own_threads(simprof):
    words = "--workload", "parallel", "--profiler", "go,jfr,perf-system", "--cpus", 3, "--trials", 64
    assert simprof.json(*words, "--threads", 1) == simprof.json(*words, "--threads", 3)


# ---- What is said

@pytest.mark.parametrize("workload, profiler, mechanism", [
    ("parallel", "gperftools", "share one timer, which gives one signal a tick and so sees at most 2.5 CPUs' worth"),
    ("twins", "gperftools", "share one timer, and the thread on one CPU can take most of its signals"),
    ("short-threads", "go", "short-lived threads end before the tick comes"),
    ("short-threads", "async-profiler", "each new thread's timer waits a whole 10 ms"),
    ("parallel", "jfr", "at most 5 threads, so the work of n threads at once is weighted by 5/n"),
    ("parallel", "py-spy", "samples all threads at one instant"),
])
def test_the_conclusion_names_the_mechanism_and_a_profiler_that_avoids_it(simprof, workload, profiler, mechanism):
    page = words_of(simprof, "--workload", workload, "--profiler", profiler, "--trials", 100)
    assert mechanism in page
    options = re.search(r"(--profiler \S+(?: --period \S+)?) avoids that", page).group(1)
    spared = result(simprof, workload, *shlex.split(options), "--seed", 2)
    assert spared["finding"] == "sound" and spared["accounted"] == pytest.approx(1, abs=0.02)


def test_a_profile_that_misses_most_of_the_time_says_so_even_where_its_shares_are_right(simprof):
    page = words_of(simprof, "--workload", short_lived(simprof, "0.53ms"), "--profiler", "go", "--trials", 100)
    accounted = re.search(r"the samples account for ([\d.]+)% of the time", page).group(1)
    assert float(accounted) == pytest.approx(6.6, abs=0.4)


@pytest.mark.parametrize("workload", ["parallel", "twins", "short-threads"])
def test_a_sound_sampler_is_accused_of_nothing(simprof, workload):
    results = simprof.json("--workload", workload, "--sampler", "fixed,jitter,grid,poisson,staggered",
                           "--period", "997us", "--trials", 50, "--duration", "2s")["results"]
    assert [outcome["thread_fault"] for outcome in results] == [None] * 5
    assert [outcome["accounted"] for outcome in results] == pytest.approx([1] * 5, abs=0.02)


# ---- Other commands

def test_sweep_takes_threads(simprof):
    results = simprof.json("sweep", "--workload", "short-threads", "--profiler", "perf", "--period", "0.11ms,1.5ms,3ms",
                           "--trials", 20, "--duration", "2s")["results"]
    means = [by_name(outcome)["request"]["mean"] for outcome in results]
    assert means == pytest.approx([0.5, 0.75 / 1.75, 0], abs=0.01)


def test_advise_meets_its_goal_on_threads_or_says_that_a_bias_stands_in_the_way(simprof):
    words = "advise", "--workload", "twins", "--precision", "10%", "--profiler"
    assert "met the goal" in simprof.text(*words, "go")
    assert "bias" in simprof.text(*words, "gperftools", status=3)


def test_windows_follow_all_threads(simprof):
    workload = steps_file(simprof, "name: load, time: 150ms", "name: work, time: 50ms, threads: 4")
    windows = result(simprof, workload, "--window", "100ms", "--duration", "400ms", "--phase", "0")["windows"]
    for key in "true_share", "estimate":
        assert [window[key] for window in by_name(windows)["work"]["series"]] == pytest.approx([0, 0.8, 0, 0.8])


@needs_gnuplot
def test_the_plot_has_a_lane_for_each_thread(simprof):
    workload = simprof.file("workload.yaml", """threads:
  - {name: "it's `ui`", steps: [{name: draw, time: 4ms}]}
  - {name: worker, count: 2, steps: [{name: job, time: 3ms}]}""")
    page = simprof.text("--workload", workload, "--cpus", 2, "--sampler", "fixed", "--trials", 5, "--plot", "-",
                        "--panels", "signal", "--function", "draw", "--period", "4ms")
    lanes = dict(re.findall(r"^ *(it's `ui`|worker \d) (.*)$", page, re.MULTILINE))
    assert [set(lane) - set(" |+") for lane in lanes.values()] == [set("=.o"), set("-.o"), set("-.o")]
    assert max(map(len, page.splitlines())) <= 80


@pytest.mark.parametrize("text, words", [
    ("steps: [{name: a, time: 1ms, threads: 0}]", ["threads", "1 to 10,000"]),
    ("steps: [{name: a, time: 1ms, fresh: true}]", ["fresh needs threads"]),
    ("steps: [{name: a, threads: 200, steps: [{name: b, time: 1ms, threads: 200}]}]", ["limit of 10,000 threads"]),
    ("threads: 4\nsteps: [{name: a, time: 1ms}]", ["belongs on a step"]),
    ("threads: [{steps: [{name: a, time: 1ms}]}]\nsteps: [{name: a, time: 1ms}]", ["not both"]),
    ("threads: [{steps: [{name: a, time: 1ms}]}]\nperiod: 1s", ["period belongs on each thread"]),
    ("threads: [{name: w}]", ["needs steps"]),
    ("threads: [{cuont: 2, steps: [{name: a, time: 1ms}]}]", ["count"]),
    ("threads: [{name: v, steps: [{name: a, time: 1ms}]}, {name: w, steps: [{name: a, time: 0}]}]",
     ["thread w", "no step takes any time"]),
])
def test_bad_files(simprof, text, words):
    message = simprof.refusal("--workload", simprof.file("bad.yaml", text))
    assert all(word in message for word in words), message


@pytest.mark.parametrize("line, words", [
    ("--cpus 0", ["--cpus"]),
    ("--timer core", ["--timer", "thread, process or cpu"]),
    ("--timer cpu --idle keep", ["--idle keep", "blocked"]),
    ("--per-round 2 --clock cpu", ["--per-round", "--clock wall"]),
    ("--accounting ticks", ["--tick"]),
    ("--loop 60Hz", ["--loop", "its own period"]),
    ("--latency --deadline 1ms", ["single thread"]),
    ("--duration 200h", ["2 threads", "120 h"]),
])
def test_bad_options(simprof, line, words):
    message = simprof.refusal("--workload", "twins", *line.split())
    assert all(word in message for word in words), message
