"""play and validate on real threads. What is asserted holds on a busy machine too."""
import os
import pathlib
import signal
import subprocess
import time

import pytest
from conftest import PROGRAM
from figures import by_name, steps_file
from test_hardware import needs_perf, pytestmark  # noqa: F401


def play(simprof, workload, *words):
    document = simprof.json("play", "--workload", workload, "--duration", "0.5s", *words)
    pathlib.Path(document["perf_map"]).unlink()
    return document


@pytest.mark.parametrize("fresh", ["false", "true"])
def test_each_thread_does_its_work_however_few_the_cpus(simprof, fresh):
    workload = steps_file(simprof, "name: serial, time: 1ms", f"name: parallel, time: 1ms, threads: 3, fresh: {fresh}")
    document = play(simprof, workload, "--cpus", 1)
    assert document["cpus"] == 1
    assert by_name(document)["parallel"]["true_share"] == pytest.approx(0.75, abs=0.05)
    assert by_name(document)["parallel"]["planned_share"] == pytest.approx(0.75, abs=0.01)


def test_only_the_cpus_that_taskset_leaves_are_counted(simprof):
    one = {min(os.sched_getaffinity(0))}
    document = simprof.json("play", "--workload", "twins", "--duration", "0.2s",
                            preexec_fn=lambda: os.sched_setaffinity(0, one))
    pathlib.Path(document["perf_map"]).unlink()
    assert document["cpus"] == 1 and document["waited_s"] > 0.1


def test_loops_are_named_threads_that_end_on_an_interrupt(simprof):
    workload = simprof.file("workload.yaml", """threads:
  - {name: render, period: 1min, steps: [{name: draw, time: 4ms}]}
  - {name: worker, count: 2, steps: [{name: job, time: 1min}]}""")
    with subprocess.Popen([PROGRAM, "play", "--workload", workload, "--duration", "1min"], stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as process:
        names, deadline = set(), time.monotonic() + 30
        while not names >= {"render", "worker 1", "worker 2"} and time.monotonic() < deadline:
            names = {path.read_text().strip() for path in pathlib.Path(f"/proc/{process.pid}/task").glob("*/comm")}
        process.send_signal(signal.SIGINT)
        process.wait(timeout=20)
    os.unlink(f"/tmp/perf-{process.pid}.map")
    assert names >= {"render", "worker 1", "worker 2"} and process.returncode in (130, -signal.SIGINT)


def validate(simprof, workload, *words):
    return simprof.json("validate", "--workload", workload, "--trials", 3, "--duration", "0.3s", "--interval", "wilson",
                        *words, status=None)["results"]


@needs_perf
def test_real_timers_on_short_lived_threads(simprof):
    workload = steps_file(simprof, "name: task, time: 'uniform:0.3ms:0.7ms', threads: 1, fresh: true")
    perf, go, shared = validate(simprof, workload, "--profiler", "perf,go,gperftools", "--period", "10ms")
    assert perf["accounted_predicted"] == 0 and perf["accounted"] < 0.05
    assert go["accounted_predicted"] == pytest.approx(0.066, abs=0.02) and go["accounted"] < 0.4
    assert shared["accounted_predicted"] == pytest.approx(1, abs=0.1) and shared["samples"] > go["samples"]


@needs_perf
@pytest.mark.parametrize("sampler", ["fixed", "poisson"])
def test_a_real_timer_for_each_thread_accounts_for_all_the_time(simprof, sampler):
    result, = validate(simprof, "twins", "--sampler", sampler)
    assert result["accounted"] == pytest.approx(1, abs=0.25)
    assert by_name(result)["left"]["rmse"] < 0.15


@pytest.mark.parametrize("line, words", [
    ("--clock wall", ["--clock cpu"]),
    ("--timer process --clock cpu", ["--tick"]),
    ("--profiler go --tick 3.21ms", ["this kernel's"]),
    ("--profiler go --jitter 5%", ["fixed"]),
])
def test_timers_that_the_kernel_does_not_have(simprof, line, words):
    message = simprof.refusal("validate", "--workload", "twins", *line.split())
    assert all(word in message for word in words), message
