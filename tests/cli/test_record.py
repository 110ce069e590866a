"""simprof record on real programs, with the real perf. What is asserted holds on a busy machine too."""
import json
import os
import pathlib
import re
import shutil
import signal
import subprocess
import tempfile
import time

import pytest
from conftest import PROGRAM, ROOT
from figures import by_name
from test_flame import Picture
from test_hardware import PERF_EVENT_OPEN, needs_perf

NOBODY = 65534
SURE = ["--confidence", "99.999%"]
BRIEF = ["phases", 10000, 20000, 1]
ENDLESS = ["phases", 1000, 3000, 100000]
PARANOID = pathlib.Path("/proc/sys/kernel/perf_event_paranoid")


def perf_runs():
    return shutil.which("perf") and subprocess.run(["perf", "--version"], capture_output=True).returncode == 0


pytestmark = [needs_perf, pytest.mark.skipif(not PERF_EVENT_OPEN or not perf_runs(), reason="perf is missing")]


@pytest.fixture(scope="module")
def known():
    """A program that knows its own profile, in a folder that any user may use."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        subprocess.run(["cc", "-O2", "-fno-omit-frame-pointer", "-pthread", "-o", "known",
                        ROOT / "bench" / "programs" / "known_shares.c"], cwd=folder, check=True)
        yield os.path.join(folder, "known")


@pytest.fixture(autouse=True)
def keep_perfs_cache_out_of_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path_factory.getbasetemp()))


def files(simprof):
    return sorted(path.name for path in simprof.folder.iterdir())


def recorded(simprof, *words, **options):
    return json.loads(simprof.text("record", "--format", "json", *words, **options))


def words_of(text):
    return " ".join(text.split())


def assert_covers(done):
    """Under --format json, what the program prints is on standard error."""
    analysis, truth = json.loads(done.stdout), json.loads(done.stderr.splitlines()[0])
    row = by_name(analysis).get("early", {"low": 0, "high": analysis["unlisted_high"]})
    # The whole is all CPU time or its user part, by who records.
    assert row["low"] <= truth["early"] / (truth["early"] + truth["late"])
    assert row["high"] >= truth["early"] / truth["all"]
    return analysis


def periods_in(simprof, name):
    shown = subprocess.check_output(["perf", "script", "-i", name, "-F", "period"], cwd=simprof.folder, text=True)
    return set(map(int, shown.split()))


def test_a_loop_of_the_very_period_is_read_right(simprof, known):
    analysis = assert_covers(simprof.run("record", *SURE, "--format", "json", "--", known, "loop", 250, 20, 0.5))
    assert (analysis["command"], analysis["timing"], analysis["lockstep"]) == ("record", "staggered", "none")
    assert analysis["period_s"] == pytest.approx(250e-6) and analysis["unseen"] < 0.1
    assert files(simprof) == ["simprof.data"]
    assert sum(1e9 / period for period in periods_in(simprof, "simprof.data")) == pytest.approx(4000)


@pytest.mark.parametrize("tasks", [["forks", 1500, 1200, 60], ["threads", 1500, 3500, 40]], ids=lambda words: words[0])
def test_short_tasks_get_no_confident_wrong_answer_then_or_later(simprof, known, tasks):
    analysis = assert_covers(simprof.run("record", *SURE, "--format", "json", "--", known, *tasks))
    shutil.copyfile(simprof.folder / "simprof.data", simprof.folder / "copy")
    later = simprof.json("analyze", "copy", *SURE)
    assert (later["functions"], later["unseen"]) == (analysis["functions"], analysis["unseen"])


def test_short_tasks_lose_less_at_a_higher_rate(simprof, known):
    def width_and_unseen(rate):
        analysis = recorded(simprof, "--rate", rate, "--", known, "forks", 2500, 2500, 30)
        return by_name(analysis)["late"]["high"] - by_name(analysis)["late"]["low"], analysis["unseen"]

    assert all(fast < 0.7 * slow for slow, fast in zip(width_and_unseen("4kHz"), width_and_unseen("20kHz")))


def test_validate_runs_the_real_timers(simprof):
    simprof.run("validate", "--sampler", "staggered", "--timers", 4, "--trials", 2, "--duration", "0.2s",
                "--samples-out", "run.txt")
    analysis = simprof.json("analyze", "run.txt", *SURE)
    assert (analysis["timing"], analysis["period_s"]) == ("staggered", pytest.approx(0.001))
    assert by_name(analysis)["rest"]["low"] <= 0.8 <= by_name(analysis)["rest"]["high"]


def test_tasks_too_short_for_any_sample_are_counted(simprof, known):
    script = '"$0" phases 0 100000 1 && "$0" forks 1000 0 100'
    analysis = recorded(simprof, "--", "sh", "-c", script, known)
    assert analysis["unseen"] > 0.2 and analysis["unlisted_high"] > 0.2
    page = words_of(simprof.text("analyze", "simprof.data"))
    accounted = float(re.search(r"samples account for ([\d.]+)% of the", page)[1]) / 100
    assert accounted == pytest.approx(analysis["samples"] * 250e-6 / analysis["cpu_time_s"], abs=0.001)
    assert "higher --rate" in page


@pytest.mark.skipif(not PARANOID.exists() or int(PARANOID.read_text()) != 2, reason="perf_event_paranoid is not 2")
def test_an_ordinary_user_gets_shares_of_user_time(known):
    folder = os.path.dirname(known)
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    program = shutil.copy(PROGRAM, folder)

    def as_user(*words):
        return subprocess.run([program, *map(str, words)], cwd=folder, capture_output=True, text=True, check=True,
                              env={**os.environ, "HOME": folder}, **user)

    assert_covers(as_user("record", *SURE, "--format", "json", "--", known, "forks", 1500, 1200, 60))
    callers = json.loads(as_user("record", "--inclusive", "--format", "json", "--", known, *BRIEF).stdout)
    assert sum(function["share"] for function in callers["functions"]) > 1.5
    script = '"$0" phases 0 200000 1; dd if=/dev/urandom of=/dev/null bs=1M count=100'
    analysis = json.loads(as_user("record", "--format", "json", "--", "sh", "-c", script, known).stdout)
    assert analysis["unseen"] < 0.1 and by_name(analysis)["late"]["low"] > 0.8
    assert "in the kernel" in words_of(as_user("analyze", "simprof.data").stdout)


def test_periods_are_new_unless_a_seed_is_given(simprof, known):
    def record(*options):
        seed = recorded(simprof, "--timers", 3, "--rate", "2kHz", *options, "--", known, *BRIEF)["settings"]["seed"]
        return seed, periods_in(simprof, "simprof.data")

    seed, periods = record()
    assert len(periods) == 3 and sum(1e9 / period for period in periods) == pytest.approx(2000)
    assert record()[1] != periods and record("--seed", seed)[1] == periods
    assert files(simprof) == ["simprof.data", "simprof.data.old"]


def test_runs_are_numbered_and_pooled(simprof, known):
    analysis = recorded(simprof, "--runs", 2, "--seed", 1, "--", known, *BRIEF)
    assert files(simprof) == [run["file"] for run in analysis["runs"]] == ["simprof-1.data", "simprof-2.data"]
    assert not periods_in(simprof, "simprof-1.data") & periods_in(simprof, "simprof-2.data")


def test_callers(simprof, known):
    simprof.run("record", "--call-graph", "--", known, *BRIEF)
    again = simprof.json("analyze", "simprof.data", "--inclusive")
    for analysis in again, recorded(simprof, "--inclusive", "--", known, *BRIEF):
        assert sum(function["share"] for function in analysis["functions"]) > 1.5


def test_the_program_gets_its_words_input_and_signals_untouched(simprof, known):
    words = ["--help", "--", "", "$(touch x); *", "--call-graph", "--version"]
    script = f'printf "<%s>" "$@"; cat; grep -E "^Sig(Ign|Blk)" /proc/self/status; "$0" {" ".join(map(str, BRIEF))}'
    page = simprof.text("record", "--", "sh", "-c", script, known, *words, input="typed\n")
    alone = subprocess.check_output(["sh", "-c", script, known, *words], input="typed\n", text=True)
    assert page.splitlines()[:3] == alone.splitlines()[:3] and files(simprof) == ["simprof.data"]


@pytest.mark.parametrize("ending, words", [("exit 7", "exit status 7"), ("kill -SEGV $$", "signal 11")])
def test_a_failed_run_is_reported_and_replaces_nothing(simprof, known, ending, words):
    simprof.file("simprof.data", "older")
    for kept in "simprof.data.failed", "simprof.data.failed-2":
        done = simprof.run("record", "--", "sh", "-c", f'ulimit -c 0; "$0" phases 0 30000 1; {ending}', known, status=1)
        assert words in done.stderr and f"kept as {kept}\n" in done.stderr and "late" in done.stdout
        assert periods_in(simprof, kept)
    assert (simprof.folder / "simprof.data").read_text() == "older"


@pytest.mark.parametrize("line, status, words", [
    ("", 2, ["give a command"]),
    ("-- no-such-program", 2, ["no-such-program", "PATH"]),
    ("-- ./simprof.data", 2, ["Permission denied"]),
    ("--rate 1Hz -- true", 1, ["no samples", "--rate"]),
    ("--rate 1MHz -- touch ran", 2, ["--rate"]),
    ("--confidence 200% -- touch ran", 2, ["--confidence"]),
    ("--top 0 -- touch ran", 2, ["--top"]),
    ("--precision 0 -- touch ran", 2, ["--precision"]),
    ("--call-graph touch ran", 2, ["fp, dwarf or lbr"]),
    ("--output . -- touch ran", 2, ["--output"]),
    ("--output nowhere/x -- touch ran", 2, ["--output", "No such file"]),
    ("--pid 1 -- touch ran", 2, ["not both"]),
    ("--pid 2000000000", 2, ["no process"]),
])
def test_what_cannot_be_recorded_changes_nothing(simprof, line, status, words):
    simprof.file("simprof.data", "older")
    message = simprof.run("record", *line.split(), status=status).stderr
    assert all(word in message for word in words) and message.count("\n") == 1, message
    assert files(simprof) == ["simprof.data"] and (simprof.folder / "simprof.data").read_text() == "older"


@pytest.mark.parametrize("perf, words", [
    (None, ["not installed", "linux-perf"]),
    ("echo 'Error:\nConsider adjusting /proc/sys/kernel/perf_event_paranoid' >&2; exit 255", ["denied", "sysctl"]),
    ("echo 'WARNING: perf not found for kernel 6.8' >&2; exit 2", ["perf not found for kernel 6.8"]),
])
def test_a_missing_or_refusing_perf_is_explained_and_the_program_is_not_run(simprof, perf, words):
    if perf:
        simprof.file("perf", f"#!/bin/sh\n{perf}\n").chmod(0o755)
    done = simprof.run("record", "--", shutil.which("touch"), "ran", status=1,
                       env={**os.environ, "PATH": str(simprof.folder)})
    assert all(word in done.stderr for word in words), done.stderr
    assert files(simprof) == (["perf"] if perf else [])


def wait_for_work(pid_file):
    """Until the process named in the file has used 50 ms of CPU time."""
    deadline = time.monotonic() + 60
    while True:
        pid = pid_file.read_text().strip() if pid_file.exists() else ""
        if pid and int(pathlib.Path(f"/proc/{pid}/stat").read_text().split()[13]) >= 5:
            return pid
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("send, number", [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_an_interruption_keeps_and_analyzes_what_was_recorded(simprof, known, send, number):
    command = ["sh", "-c", 'echo $$ > pid; exec "$@"', "sh", known, *map(str, ENDLESS)]
    with subprocess.Popen([PROGRAM, "record", "--runs", "3", "--format", "json", "--", *command], cwd=simprof.folder,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True) as running:
        pid = wait_for_work(simprof.folder / "pid")
        send(running.pid, number)
        out, err = running.communicate(timeout=60)
    assert running.returncode == 0 and "only 1 of the 3 runs" in err, err
    assert by_name(json.loads(out))["late"]["share"] > 0.5
    assert files(simprof) == ["pid", "simprof-1.data"] and not os.path.exists(f"/proc/{pid}")


def test_a_duration_ends_the_command_and_its_children(simprof, known):
    # The pipes stay open, and the test waits, for as long as any of them lives.
    analysis = recorded(simprof, "--duration", "0.5s", "--", "sh", "-c", '"$@"; true', "sh", known, *ENDLESS,
                        timeout=60)
    assert by_name(analysis)["late"]["share"] > 0.5 and analysis["cpu_time_s"] > 0.5 * analysis["samples"] * 250e-6


def test_a_duration_that_was_mostly_spent_off_the_cpu_is_pointed_out(simprof, known):
    script = '"$0" phases 0 50000 1; exec sleep 60'
    done = simprof.run("record", "--duration", "1s", "--format", "json", "--", "sh", "-c", script, known)
    said = float(re.search(r"--duration is wall time.* had a CPU for ([\d.]+)% of the 1 s", done.stderr)[1])
    assert json.loads(done.stdout)["cpu_time_s"] <= said / 100 + 0.001 and said < 30
    assert simprof.run("record", "--duration", "1min", "--", known, *BRIEF).stderr == ""


@pytest.mark.parametrize("output", ["-", "./", ""])
def test_several_runs_need_a_name_to_number(simprof, known, output):
    assert "ordinary file" in simprof.refusal("record", "--runs", 2, "--output", output, "--", known, *BRIEF)
    assert not files(simprof)


def test_a_running_process_and_its_children_are_recorded_and_left_running(simprof, known):
    command = ["sh", "-c", '"$@" & echo $! > pid; wait', "sh", known, *map(str, ENDLESS)]
    with subprocess.Popen(command, cwd=simprof.folder, start_new_session=True) as running:
        try:
            wait_for_work(simprof.folder / "pid")
            analysis = recorded(simprof, "--pid", running.pid, "--duration", "0.5s")
            assert running.poll() is None
        finally:
            os.killpg(running.pid, signal.SIGKILL)
    assert by_name(analysis)["late"]["share"] > 0.5
    assert analysis["cpu_time_s"] == pytest.approx(analysis["samples"] * 250e-6, rel=0.2, abs=0.03)


def test_a_flame_graph_has_callers_and_the_staggered_intervals(simprof, known):
    assert "ends in .svg" in simprof.refusal("record", "--flame", "f.png", "--", known, *BRIEF) and not files(simprof)
    simprof.run("record", "--flame", "f.svg", "--", known, *BRIEF)
    picture, rows = Picture(simprof.folder / "f.svg"), by_name(simprof.json("analyze", "simprof.data", "--inclusive"))
    names = [frame.name for frame in picture.frames[1:]]
    assert min(frame.top for frame in picture.frames if frame.name == "late") > picture.frames[1].top
    lone = [name for name in names if names.count(name) == 1]
    assert lone
    for name in lone:
        assert picture.interval(name) == pytest.approx([rows[name]["low"], rows[name]["high"]], abs=0.00051)


def test_five_runs_a_side_make_a_gate(simprof, known):
    for side, late_us in ("old", 40000), ("new", 80000):
        simprof.run("record", "--runs", 5, "--output", f"{side}.data", "--", known, "phases", 40000, late_us, 1)
    old, new = ([f"{side}-{run}.data" for run in range(1, 6)] for side in ("old", "new"))
    result = simprof.json("compare", "--before", *old, "--after", *new, "--fail-on-growth", "--function", "late",
                          status=3)
    assert result["by"] == "time" and result["functions"][0]["ratio"] == pytest.approx(2, rel=0.25)
    simprof.run("compare", "--before", *new, "--after", *old, "--fail-on-growth", "--threshold", "25%",
                "--function", "early", "--function", "late")
