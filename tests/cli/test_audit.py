"""simprof audit, with the real profilers that are installed. On a busy machine its verdict may be inconclusive."""
import json
import os
import re
import shutil
import subprocess

import pytest

from conftest import ROOT

STATUS = {"agrees": 0, "disagrees": 3, "inconclusive": 4}


def audit(simprof, profiler, *options):
    done = simprof.run("audit", "--profiler", profiler, *options, "--format", "json", status=None,
                       env=os.environ | {"TMPDIR": str(simprof.folder)})
    if done.returncode == 1 and any(words in done.stderr for words in ("is missing", "paranoid", "ermission")):
        pytest.skip(done.stderr)
    assert done.returncode in STATUS.values(), done.stderr
    result = json.loads(done.stdout)["results"][0]
    assert done.returncode == STATUS[result["verdict"]] and not list(simprof.folder.glob("simprof-*"))
    return result, {function["name"]: function for function in result["functions"]}


@pytest.mark.parametrize("profiler", ["perf", "perf-system", "record", "go", "gperftools", "jfr", "v8", "py-spy"])
def test_each_profiler_finds_long_steps(simprof, profiler):
    result, functions = audit(simprof, profiler, "--workload", "a hot one=90ms,rest=210ms", "--rate", "250Hz",
                              "--runs", 1, "--duration", "1.5s")
    hot = functions["a hot one"]
    assert result["samples"] > 10 and 0.1 < hot["true_share"] < 0.5
    assert hot["mean"] + functions["rest"]["mean"] == pytest.approx(1)
    assert hot["mean"] == pytest.approx(hot["true_share"], abs=2 / result["samples"] ** 0.5)
    assert hot["mean_predicted"] == pytest.approx(hot["true_share"], abs=0.02)


def test_both_verdicts_can_fail(simprof):
    """Go sees a quarter of a 2 ms thread. A timer for each CPU would see it all."""
    result, functions = audit(simprof, "go", "--workload", "short-threads", "--assume", "perf-system", "--runs", 2,
                              "--duration", "3s")
    assert result["verdict"] != "agrees" and result["reason"]
    if result["absent"] < 0.05:
        assert (result["verdict"], result["accurate"]) == ("disagrees", False)
        assert functions["request"]["mean"] < 0.35 < functions["request"]["mean_predicted"]


def test_node_is_woken_by_its_samples(simprof):
    result, functions = audit(simprof, "v8", "--workload", "timer-loop", "--runs", 2, "--duration", "1.5s")
    assert functions["first"]["mean_predicted"] < functions["first"]["true_share"] - 0.2 or result["absent"] > 0.05
    if result["absent"] < 0.01:
        assert result["accurate"] is False and functions["first"]["mean"] < 0.12


def test_a_short_audit_cannot_tell(simprof):
    result, _ = audit(simprof, "go", "--workload", "a=exponential:5ms,b=exponential:5ms", "--runs", 1,
                      "--duration", "0.4s")
    assert result["verdict"] != "agrees" and result["margin"] > 0.1


def test_missing_profilers_are_named_with_their_packages(simprof):
    nothing = os.environ | {"PATH": "/none"}
    assert "install the package golang-go" in simprof.run("audit", "--profiler", "go", status=1, env=nothing).stderr
    assert "default-jdk-headless" in simprof.run("audit", status=1, env=nothing).stderr
    if not shutil.which("node"):
        pytest.skip("node is missing")
    real = subprocess.run(["node", "-p", "process.execPath"], capture_output=True, text=True).stdout.strip()
    (simprof.folder / "node").symlink_to(real)
    done = simprof.run("audit", "--runs", 1, "--duration", "0.2s", status=None,
                       env=nothing | {"PATH": str(simprof.folder)})
    assert "go is left out: go is missing; install the package golang-go" in done.stderr
    assert "v8 is left out of twins" in done.stderr
    assert all(f"\n{case}: " in done.stdout for case in ("square-wave", "bursts", "timer-loop"))
    assert max(map(len, done.stdout.splitlines())) <= 80


def test_bad_options(simprof):
    assert "gperftools" in simprof.refusal("audit", "--profiler", "firefox")
    assert "--loop needs --workload" in simprof.refusal("audit", "--loop", "60Hz")
    assert "too short" in simprof.refusal("audit", "--workload", "a=10ns,b=1ms")


def first_of(simprof, *options):
    return simprof.json("--trials", 50, *options)["results"][0]["functions"][0]


def test_a_sample_wakes_the_program(simprof):
    node = ["--workload", "timer-loop", "--profiler", "v8"]
    assert first_of(simprof, *node)["mean"] < 0.002
    assert first_of(simprof, *node, "--wakes", 0)["mean"] == pytest.approx(0.048, abs=0.001)
    # Samples 0.364 ms apart start 0.036 ms before the callback, so 2 of the 2.2 that are due fall in its 0.8 ms.
    faster = first_of(simprof, *node, "--period", "300us")
    assert faster["mean"] == pytest.approx(2 * 0.364 / 16.683, rel=0.01)
    assert first_of(simprof, *node, "--period", "10us", "--wakeup", 0, "--duration", "0.2s")["mean"] > 0.04


def test_a_new_thread_takes_its_creators_timer(simprof):
    """The swapped timer serves an exponential 2 ms and then the 2 ms request, so accept gets 1 / (e - 1) samples."""
    perf = ["--workload", "short-threads", "--profiler", "perf", "--period", "2ms"]
    assert first_of(simprof, *perf)["mean"] == pytest.approx(0.5, abs=0.003)
    assert first_of(simprof, *perf, "--swap", "100%")["mean"] == pytest.approx(0.582 / 1.582, abs=0.004)


def test_the_list_says_which_presets_were_measured(simprof):
    measured = {entry["name"] for entry in simprof.json("list", "profilers")["entries"] if entry["measured"]}
    assert measured == set(re.findall(r"^\| `([\w-]+)` \| \d", (ROOT / "docs/audit.md").read_text(), re.M)) - {"record"}
    assert simprof.text("list", "profilers").count("Measured") == len(measured) == 7


def test_an_unknown_profiler_has_no_known_bias(simprof):
    assert simprof.json("analyze", simprof.file("p.folded", "a 5\nb 7\n"))["known_bias"] is None


def test_perfs_bias_is_named_unless_the_intervals_allow_for_it(simprof):
    simprof.file("perf.txt", "".join(f"app 7 {1 + i / 1000:.6f}: 1000000 cpu-clock: 40 f{i % 3} (/app)\n"
                                     for i in range(100)))
    assert "a new thread waits a whole period" in simprof.json("analyze", "perf.txt")["known_bias"]
    assert simprof.json("analyze", "perf.txt", "--cpu-time", "0.2s")["known_bias"] is None


def test_a_run_with_no_sample_cannot_tell(simprof):
    result, functions = audit(simprof, "gperftools", "--workload", "a=1ms", "--rate", "1Hz", "--runs", 1,
                              "--duration", "50ms")
    assert (result["samples"], result["verdict"], functions["a"]["mean"]) == (0, "inconclusive", None)
