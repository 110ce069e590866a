"""validate, calibrate and play on this CPU. What is asserted holds on a busy machine too."""
import contextlib
import csv
import ctypes
import errno
import json
import os
import pathlib
import platform
import re
import shutil
import signal
import struct
import subprocess
import time

import pytest
from conftest import PROGRAM

PERF_EVENT_OPEN = {"x86_64": 298, "aarch64": 241}.get(platform.machine())
LIBC = ctypes.CDLL(None, use_errno=True)
VERSION_1 = pathlib.Path(__file__).parent / "machines" / "version-1.yaml"
NESTED = """
steps:
  - name: outer
    steps: [{name: a, time: "exponential:200us"}, {name: b, time: 600us}]
  - {name: b, time: 200us}
  - {name: nap, time: 300us, blocked: true}
"""

pytestmark = pytest.mark.skipif(not PERF_EVENT_OPEN, reason="workloads play on x86-64 and AArch64 only")


def kernel_allows(event_type):
    """Asks the kernel itself, so that a fault in simprof cannot pass for a denial."""
    disabled_and_user_only = 0b1100001
    attributes = struct.pack("IIQQQQQ", event_type, 64, 0, 1000000, 0, 0, disabled_and_user_only).ljust(64, b"\0")
    descriptor = LIBC.syscall(ctypes.c_long(PERF_EVENT_OPEN or -1), ctypes.create_string_buffer(attributes),
                              *map(ctypes.c_long, [0, -1, -1, 0]))
    return descriptor >= 0 and os.close(descriptor) is None


HAS_PMU = kernel_allows(0)
needs_perf = pytest.mark.skipif(not kernel_allows(1), reason="perf_event_open is denied or missing")


def refusing_perf(code):
    """For preexec_fn: a seccomp filter under which perf_event_open fails with this errno, as in a container."""
    steps = [(0x20, 0, 0, 0), (0x15, 0, 1, PERF_EVENT_OPEN), (6, 0, 0, 0x50000 | code), (6, 0, 0, 0x7FFF0000)]
    body = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))

    def install():
        no_new_privileges, set_seccomp = 38, 22
        program = ctypes.create_string_buffer(struct.pack("HP", len(steps), ctypes.addressof(body)))
        assert LIBC.prctl(no_new_privileges, *map(ctypes.c_ulong, [1, 0, 0, 0])) == 0
        assert LIBC.prctl(set_seccomp, ctypes.c_ulong(2), program) == 0
    return install


def validate(simprof, *words, **options):
    done = simprof.run("validate", *words, "--format", "json", status=None, **options)
    assert done.returncode in (0, 3), done.stderr
    results = json.loads(done.stdout)["results"]
    assert (done.returncode == 3) == any(result["verdict"] == "disagrees" for result in results)
    return results


def by_name(result, key):
    return {function["name"]: function[key] for function in result["functions"]}


def play(simprof, *words):
    document = simprof.json("play", *words)
    path = pathlib.Path(document["perf_map"])
    lines = path.read_text(encoding="utf-8").splitlines()
    path.unlink()
    return document, lines


@contextlib.contextmanager
def rival_on_one_cpu():
    """Yields a preexec_fn that puts a process on the same CPU as one that spins."""
    def pin():
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with subprocess.Popen(["sh", "-c", "while :; do :; done"], preexec_fn=pin) as rival:
        try:
            yield pin
        finally:
            rival.kill()


# Paced by work, a run gets all its time on the CPU however busy the machine is.
@needs_perf
@pytest.mark.parametrize("event, samplers", [("cpu-clock", "fixed,jitter,grid,poisson"), ("task-clock", "jitter")])
def test_samples_come_at_the_period_asked_for_and_land_where_the_log_says(simprof, event, samplers):
    for result in validate(simprof, "--sampler", samplers, "--perf-event", event, "--period", "377us", "--pace", "work",
                           "--trials", 1, "--duration", "300ms"):
        # A switch swallows a sample by chance, and a hypervisor's stall moves a few.
        disturbed = result["preemptions"] ** 0.5 + 3 * result["stalled_s"] / 100e-6
        assert result["achieved_period_s"] == pytest.approx(377e-6, rel=0.005 + disturbed / result["samples"])
        assert result["attribution_agreement"] >= 0.99
        assert result["lost"] == 0
        assert by_name(result, "true_share")["hot"] == pytest.approx(0.2, abs=0.01)
        assert by_name(result, "mean")["hot"] == pytest.approx(0.2, abs=5 * (0.16 / result["samples"]) ** 0.5)
        assert result["verdict"] != "agrees"


@needs_perf
def test_a_wrong_model_is_refuted_and_the_right_one_is_not(simprof):
    words = ("--sampler", "fixed", "--trials", 20, "--duration", "40ms")
    wrong, right = (validate(simprof, *words, "--assume", model)[0] for model in ("poisson", "model"))
    for result, verdict in ((wrong, "disagrees"), (right, "agrees")):
        assert len(by_name(result, "estimates")["hot"]) == 20
        if result["absent_share"] > 0.05:
            assert result["verdict"] == "inconclusive" and "busy" in result["reason"]
        elif result["absent_share"] < 0.005 and result["preemptions"] <= 60:  # more could undo the lock
            assert result["verdict"] == verdict


@needs_perf
def test_a_busy_machine_is_inconclusive(simprof):
    with rival_on_one_cpu() as pin:
        result, = validate(simprof, "--sampler", "fixed", "--assume", "poisson", "--trials", 5, "--duration", "60ms",
                           preexec_fn=pin)
    assert result["verdict"] == "inconclusive" and "busy" in result["reason"] and "taskset" in result["reason"]
    assert result["preemptions"] > 0 and result["absent_share"] > 0.05 and "over 5% of the time" in result["reason"]


@needs_perf
def test_the_option_that_calibrate_prints_can_be_pasted(simprof):
    assert "--machine 'my host.yaml' " in simprof.json("calibrate", "--duration", "0.1s", "--output",
                                                       "my host.yaml")["conclusion"]


@needs_perf
@pytest.mark.parametrize("options, shares", [
    ([], {"outer": 0, "a": 0.2, "b": 0.8}),
    (["--inclusive"], {"outer": 0.8, "a": 0.2, "b": 0.8}),
    (["--clock", "wall"], {"outer": 0, "a": 2 / 13, "b": 8 / 13, "nap": 3 / 13}),
])
def test_nested_random_and_blocked_steps(simprof, options, shares):
    result, = validate(simprof, "--workload", simprof.file("w.yaml", NESTED), *options, "--sampler", "poisson",
                       "--period", "300us", "--pace", "work", "--trials", 1, "--duration", "300ms",
                       "--machine", VERSION_1)
    # The 230 draws of a's time leave its share a standard error of 0.011.
    assert by_name(result, "true_share") == pytest.approx(shares, abs=0.045)
    assert by_name(result, "mean") == pytest.approx(by_name(result, "true_share"), abs=2.5 / result["samples"] ** 0.5)
    assert result["attribution_agreement"] >= 0.98


@needs_perf
def test_a_trace_is_replayed(simprof):
    spans = [{"ph": "X", "pid": 1, "tid": 1, "name": name, "ts": begin, "dur": length}
             for name, begin, length in [("frame", 0, 4000), ("draw", 1000, 3000), ("input", 5000, 1000)]]
    result, = validate(simprof, "--workload", simprof.file("t.json", json.dumps(spans)), "--sampler", "poisson",
                       "--period", "200us", "--trials", 1, "--duration", "120ms", "--machine", VERSION_1)
    shares = {"frame": 0.2, "draw": 0.6, "input": 0.2}
    assert by_name(result, "true_share") == pytest.approx(shares, abs=0.01)
    assert by_name(result, "mean") == pytest.approx(shares, abs=2.5 / result["samples"] ** 0.5)


@needs_perf
def test_page_files_and_plot_keep_names_as_text(simprof):
    name = "`touch ran`\x1b[2J" + "x" * 90
    simprof.file("w.yaml", json.dumps({"steps": [{"name": name, "time": "200us"}, {"name": "rest", "time": "800us"}]}))
    plot = "p.svg" if shutil.which("gnuplot") else "p.gp"
    page = simprof.text("validate", "--workload", "w.yaml", "--sampler", "poisson,grid", "--trials", 1,
                        "--pace", "work", "--duration", "60ms", "--machine", VERSION_1, "--plot", plot,
                        "--per-trial", "runs.csv", "--samples-out", "samples.txt", status=None)
    assert "RMSE" in page and "\x1b" not in page and max(map(len, page.splitlines())) <= 80
    assert "predicted" in (simprof.folder / plot).read_text(encoding="utf-8")
    assert not (simprof.folder / "ran").exists()
    with open(simprof.folder / "runs.csv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["name"] for row in rows] == [name, "rest"] * 2
    samples = (simprof.folder / "samples.txt").read_text(encoding="utf-8")
    assert samples.count("\n") == int(rows[0]["samples"]) and samples.count(" rest (played)") == int(rows[1]["hits"])


@needs_perf
def test_calibrate_writes_a_file_that_simulations_use(simprof):
    machine = simprof.json("calibrate", "--duration", "400ms")["machine"]
    assert 0 < machine["cost_s"] < 100e-6 and 0 < machine["rearm_s"] < 100e-6 and 0 <= machine["lateness_s"]
    assert 9e-6 < machine["shortest_period_s"] < 1e-3
    result = simprof.json("--machine", "machine.yaml", "--trials", 10, "--duration", "1s")["results"][0]
    assert result["overhead"] == pytest.approx(machine["cost_s"] * result["samples"], rel=1e-6)


@needs_perf
def test_calibrate_sees_a_rival(simprof):
    with rival_on_one_cpu() as pin:
        done = simprof.run("calibrate", "--duration", "400ms", "--format", "json", preexec_fn=pin)
    machine = json.loads(done.stdout)["machine"]
    assert machine["absent_share"] > 0.25 and machine["preemptions_per_second"] > 0 and "busy" in done.stderr


def test_calibrate_spares_another_file_of_its_default_name(simprof):
    other = simprof.file("machine.yaml", "kind: VirtualMachine\n")
    assert "--output" in simprof.refusal("calibrate")
    assert other.read_text() == "kind: VirtualMachine\n"


@needs_perf
@pytest.mark.skipif(HAS_PMU, reason="this machine has a cycle counter")
def test_no_hardware_counter(simprof):
    done = simprof.run("validate", "--perf-event", "cycles", "--precise", status=1)
    assert done.stdout == "" and "no hardware counter" in done.stderr and "cpu-clock" in done.stderr


@pytest.mark.parametrize("command", [("validate",), ("validate", "--machine", VERSION_1), ("calibrate", "--output=m")])
@pytest.mark.parametrize("code, words", [(errno.EPERM, "seccomp"), (errno.EACCES, "perf_event_paranoid"),
                                         (errno.ENOSYS, "CONFIG_PERF_EVENTS")])
def test_a_denial_names_its_cure_and_shows_no_result(simprof, command, code, words):
    old = simprof.file("m", "old")
    done = simprof.run(*command, status=1, preexec_fn=refusing_perf(code))
    assert done.stdout == "" and "perf_event_open" in done.stderr and words in done.stderr
    assert old.read_text() == "old" and len(list(simprof.folder.iterdir())) == 1


@pytest.mark.parametrize("command, words", [
    ("validate --workload a=20ns,b=1ms", "step 'a' takes 20 ns, too short to play faithfully"),
    ("play --workload bounds-check", "too short to play faithfully"),
    ("validate --sampler sleep", "--sampler"),
    ("validate --tick 4ms", "--tick"),
    ("validate --workload game --event cache-misses", "--event"),
    ("validate --period 5us", "10 us"),
    ("validate --period 1s", "--duration"),
    ("validate --duration 100h", "--duration"),
    ("validate --trials 1e9", "--trials"),
    ("validate --precise", "--perf-event cycles"),
    ("validate --assume poison", "poisson"),
    (f"validate --sampler poisson --period 15us --machine {VERSION_1}", "cannot keep up"),
    ("calibrate --duration 1ms", "100ms"),
])
def test_refusals(simprof, command, words):
    assert words in simprof.refusal(*command.split(" ", 6))


def test_a_trace_of_slivers_is_refused(simprof):
    spans = [{"ph": "X", "pid": 1, "tid": 1, "name": "ab"[i % 2], "ts": i, "dur": 1} for i in range(10)]
    assert "too short" in simprof.refusal("play", "--workload", simprof.file("t.json", json.dumps(spans)))


def test_play_logs_true_shares_and_names_its_code(simprof):
    steps = [{"name": "a", "time": "2ms"}, {"name": "two\nlines", "time": "6ms"},
             {"name": "nap", "time": "2ms", "blocked": True}]
    workload = simprof.file("w.yaml", json.dumps({"steps": steps}))
    document, lines = play(simprof, "--workload", workload, "--pace", "work", "--duration", "200ms")
    assert by_name(document, "planned_share") == {"a": 0.25, "two\nlines": 0.75}
    assert by_name(document, "true_share") == pytest.approx(by_name(document, "planned_share"), abs=0.01)
    assert document["elapsed_s"] >= 0.2
    assert len(lines) == 3 and all(re.fullmatch(r"[0-9a-f]+ [0-9a-f]+ \S.{2,}", line) for line in lines)


def test_blocked_steps_really_sleep(simprof):
    before = os.times()
    document, _ = play(simprof, "--workload", "work=1ms", "--loop", "200ms", "--duration", "600ms", "--clock", "wall")
    after = os.times()
    assert after.children_user + after.children_system - before.children_user - before.children_system < 0.3
    assert by_name(document, "true_share")["(idle)"] > 0.9 and document["elapsed_s"] >= 0.6


@needs_perf
def test_perf_sees_the_workloads_own_stacks(simprof):
    def perf(*words):
        return subprocess.run(["perf", *map(str, words)], cwd=simprof.folder, capture_output=True, encoding="utf-8",
                              env={**os.environ, "HOME": str(simprof.folder)})
    record = ("record", "-o", "out", "-q", "-N", "-g", "--user-callchains", "-e", "cpu-clock", "-c", 377000)
    if not shutil.which("perf") or perf(*record, "true").returncode != 0:
        pytest.skip("perf is not installed, or cannot record")
    played = perf(*record, PROGRAM, "play", "--workload", simprof.file("w.yaml", NESTED), "--inclusive",
                  "--pace", "work", "--duration", "400ms", "--format", "json")
    document = json.loads(played.stdout)
    stacks = [set(sample.split()) for sample in perf("script", "-i", "out", "-F", "ip,sym").stdout.split("\n\n")]
    os.unlink(document["perf_map"])
    stacks = [stack for stack in stacks if stack & {"a", "b", "outer"}]
    found = {name: sum(name in stack for stack in stacks) / len(stacks) for name in ("a", "b", "outer")}
    assert found == pytest.approx(by_name(document, "true_share"), abs=2 / len(stacks) ** 0.5)


@pytest.mark.parametrize("command", [
    "play --workload work=1ms --loop 1h --duration 1h",
    pytest.param("validate --duration 100s --per-trial old", marks=needs_perf),
    pytest.param("calibrate --duration 100s --output old", marks=needs_perf),
])
def test_ctrl_c_stops_cleanly(simprof, command):
    old = simprof.file("old", "old")
    with subprocess.Popen([PROGRAM, *command.split()], cwd=simprof.folder, stdout=subprocess.PIPE) as process:
        perf_map = pathlib.Path(f"/tmp/perf-{process.pid}.map")
        perf_map.unlink(missing_ok=True)
        try:
            while not perf_map.exists() and len(list(simprof.folder.iterdir())) == 1 and process.poll() is None:
                time.sleep(0.01)
            time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=20)[0] == b"" and process.returncode == 130
        finally:
            process.kill()
            perf_map.unlink(missing_ok=True)
    assert old.read_text() == "old" and len(list(simprof.folder.iterdir())) == 1
