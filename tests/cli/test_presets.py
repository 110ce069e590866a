"""What each real profiler can be set to, and what it then does."""
import pytest

from figures import by_name, first_result, steps_file


def test_each_timer_has_its_scope(simprof):
    scopes = {}
    for entry in simprof.json("list", "profilers")["entries"]:
        scopes.setdefault(entry["timer"], set()).add(entry["name"])
    assert scopes["thread"] >= {"perf", "go", "async-profiler", "v8"}
    assert scopes["cpu"] >= {"perf-system", "bcc", "parca", "otel-ebpf", "openbsd"}
    assert scopes["process"] >= {"gperftools", "jfr", "py-spy", "dotnet", "async-profiler-wall"}


@pytest.mark.parametrize("profiler, gap_ms", [("v8", 1.064), ("jfr", 1.084), ("dotnet", 1.095)])
def test_a_sleep_takes_as_long_as_was_measured(simprof, profiler, gap_ms):
    result = first_result(simprof, "--profiler", profiler, "--period", "1ms", "--trials", 20)
    assert 10000 / result["samples"] == pytest.approx(gap_ms, abs=5e-4)
    assert result["accounted"] == pytest.approx(1 / gap_ms, abs=5e-4)


def test_jfr_takes_no_sample_of_a_sleeping_thread(simprof):
    workload = steps_file(simprof, "name: work, time: 'exponential:5ms'", "name: nap, time: 5ms, blocked: true")
    assert list(by_name(first_result(simprof, "--workload", workload, "--profiler", "jfr", "--trials", 5))) == ["work"]


def test_tachyon_cuts_its_period_to_whole_microseconds(simprof):
    result = first_result(simprof, "--profiler", "tachyon", "--rate", "3989Hz", "--trials", 5)
    assert result["period_s"] == 250e-6 and result["resonance"]["order"] == 4


@pytest.mark.parametrize("profiler, period, part", [
    ("firefox", "0.37ms", "MOZ_PROFILER_STARTUP_INTERVAL=0.37 "),
    ("dotnet", "26ms", "DOTNET_EventPipeThreadSamplingRate=0x1a "),
    ("tachyon", "333us", "-r 3003 "),
    ("gperftools", "10ms", "LD_PRELOAD=libprofiler.so.0 "),
    ("jfr", "20ms", " filename="),
    ("async-profiler", "10ms", "-e cpu-clock "),
    ("otel-ebpf", "50ms", " -collection-agent="),
])
def test_commands(simprof, profiler, period, part):
    assert part in " ".join(simprof.text("advise", "--workload", "only=1ms", "--precision", "10%",
                                         "--profiler", profiler, "--period", period).split())


def test_firefox_has_a_longest_interval(simprof):
    assert "cannot be set to 2 s" in simprof.run("--profiler", "firefox", "--period", "2s", "--trials", 1).stderr
