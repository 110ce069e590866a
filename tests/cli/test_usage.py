"""Bad input gets exit status 2 and one message that says what would work."""
import pytest
from figures import by_name, first_result


@pytest.mark.parametrize("line, words", [
    ("--period 1", ["--period", "1ms"]),
    ("--jitter 5", ["--jitter", "5%"]),
    ("--jitter 0.05", ["5%", "0.05%"]),
    ("--period 0", ["--period", "above zero"]),
    ("--duration 0", ["--duration"]),
    ("--duration 1000h", ["240h"]),
    ("--period 1ms --rate 1kHz", ["--period", "--rate"]),
    ("--sampler fixed --jitter 5%", ["--jitter", "grid"]),
    ("--sampler grid --jitter 60%", ["--jitter", "50%"]),
    ("--wakeup 1us", ["--wakeup", "sleep"]),
    ("--sampler posson", ["--sampler", "'poisson'"]),
    ("--interval wilsen", ["--interval", "'wilson'"]),
    ("--profiler pref", ["--profiler", "'perf'"]),
    ("--workload gane", ["--workload", "'game'"]),
    ("--workload a=1ms,b", ["--workload", "NAME=TIME"]),
    ("--workload a=0", ["time above 0"]),
    ("--workload missing.yaml", ["missing.yaml", "No such file"]),
    ("--workload .", ["directory"]),
    ("--skid gauss:1us:1us", ["--skid", "normal"]),
    ("--skid uniform:2us:1us", ["--skid", "LOW"]),
    ("--cost 2ms", ["--cost", "--period"]),
    ("--trials 0", ["--trials"]),
    ("--confidence 100%", ["--confidence"]),
    ("--tid 1", ["--tid"]),
    ("--perod 1ms", ["--period"]),
    ("--period", ["--period"]),
    ("--period 1 ms", ["'ms'"]),
    ("simulat", ["'simulate'"]),
    ("--json", ["--format json?"]),
    ("analyze --csv", ["--format csv?"]),
    ("--poisson", ["--sampler poisson?"]),
    ("list things", ["workloads"]),
    ("--plot picture.bmp", ["--plot", ".png"]),
    ("--plot - --format json", ["--plot"]),
    ("--per-trial nowhere/trials.csv", ["--per-trial", "nowhere"]),
    ("sweep --period 2ms..1ms", ["--period", "1ms..2ms"]),
    ("sweep --period 1ms..1ms", ["empty"]),
    ("sweep --period 1ms..", ["LOW..HIGH"]),
    ("sweep --period 0..1ms", ["above zero"]),
    ("sweep --jitter 0..200%", ["--jitter", "100%"]),
    ("sweep --points 1", ["--points"]),
    ("sweep --shard 3/2", ["--shard"]),
    ("sweep --exact --workload server", ["--exact", "randomness"]),
    ("sweep --period 1ms..2ms --jitter 0..5% --points 5000", ["limit", "--points"]),
    ("advise", ["--precision", "--detect"]),
    ("advise --precision 0", ["--precision"]),
    ("advise --precision 0.001%", ["coarser"]),
    ("advise --detect 150%", ["--detect"]),
    ("advise --precision 1% --profiler perf,go", ["one --profiler"]),
    ("advise --precision 1% --profiler perf --jitter 5%", ["only what perf can do"]),
    ("advise --precision 1% --profiler jfr --period 1.5ms", ["jfr", "2ms"]),
])
def test_bad_options(simprof, line, words):
    message = simprof.refusal(*line.split())
    assert all(word in message for word in words), message


@pytest.mark.parametrize("text, words", [
    ("steps:\n  - {name: a, time: 1ms}\n  - {name: b, tme: 1ms}\n", ["w.yaml:3", "'time'"]),
    ("perod: 1ms\nsteps: [{name: a, time: 1ms}]\n", ["w.yaml:1", "'period'"]),
    ("steps:\n  - name: a\n    time: 5\n", ["w.yaml:3", "5ms"]),
    ("steps:\n  - name: a\n    time: 1ms\n    name: b\n", ["w.yaml:4", "twice"]),
    ("steps:\n  - {name: a}\n", ["w.yaml:2", "time"]),
    ("steps:\n  - {name: a, time: 1ms, repeat: 0}\n", ["w.yaml:2", "repeat"]),
    ("steps:\n  - {name: a, time: 1ms, chance: 0.5}\n", ["w.yaml:2", "50%"]),
    ("steps:\n  - {name: a, time: 1ms, blocked: maybe}\n", ["w.yaml:2", "true or false"]),
    ("steps:\n\t- {name: a, time: 1ms}\n", ["w.yaml:2", "tab"]),
    ("steps: []\n", ["w.yaml:1", "list"]),
    ("version: 2\nsteps: [{name: a, time: 1ms}]\n", ["newer"]),
    ("threads: 2\nversion: 2\nsteps: [{name: a, time: 1ms}]\n", ["w.yaml:2", "newer"]),
    ("<<: {version: 2}\nsteps: [{name: a, time: 1ms}]\n", ["w.yaml:1", "newer"]),
    ("", ["empty"]),
])
def test_bad_workload_files(simprof, text, words):
    message = simprof.refusal("--workload", simprof.file("w.yaml", text))
    assert all(word in message for word in words), message


CLEAN = "steps:\n  - {name: a, time: 1ms}\n  - {name: b, time: 3ms}\n"


@pytest.mark.parametrize("content", [
    CLEAN.replace("\n", "\r\n"), "\ufeff" + CLEAN, CLEAN.encode("utf-16"), "---\n" + CLEAN + "...\n",
    '{"steps": [{"name": "a", "time": "1 ms"}, {"name": "b", "time": "3000µs"}]}',
    "steps:\n  - &a {name: a, time: 1ms}\n  - {<<: *a, name: b, repeat: 3}\n"])
def test_a_file_as_people_save_it(simprof, content):
    assert by_name(first_result(simprof, "--workload", simprof.file("w", content)))["a"]["true_share"] == 0.25


def test_a_file_in_place_of_a_command(simprof):
    assert "unknown command" in simprof.refusal("app.folded")
    simprof.file("app.folded", "main 100\n")
    assert "Put analyze before a profile" in simprof.refusal("app.folded")


def test_everything_listed_can_be_used(simprof):
    options = {"workloads": "--workload", "samplers": "--sampler", "profilers": "--profiler", "intervals": "--interval"}
    for entry in simprof.json("list", *options)["entries"]:
        page = simprof.text(options[entry["topic"]], entry["name"], "--trials", 10, "--duration", "1s")
        assert entry["about"] and max(map(len, page.splitlines())) <= 80, entry


PRESETS = """perf fixed 4000 cpu, perf-system fixed 4000 drop, bcc fixed 49 drop, parca fixed 19 drop,
    otel-ebpf fixed 20 drop, go fixed 100 cpu, gperftools fixed 100 cpu, async-profiler fixed 100 cpu,
    jfr sleep 50 drop, v8 sleep 1000 wall, dotnet sleep 1000 wall, firefox fixed 1000 wall, py-spy poisson 100 drop,
    tachyon fixed 1000 wall, rbspy fixed 99 wall, openbsd jitter 100 wall, async-profiler-wall fixed 20 wall"""


def test_presets_have_their_profilers_timing(simprof):
    rows = [row.split() for row in PRESETS.split(",")]
    results = simprof.json("--profiler", ",".join(row[0] for row in rows), "--trials", 1)["results"]
    for (name, sampler, rate, clock), result in zip(rows, results, strict=True):
        assert (result["profiler"], result["sampler"]) == (name, sampler)
        assert result["period_s"] == pytest.approx(1 / int(rate))
        assert ("drop" if result["idle"] == "drop" else result["clock"]) == clock
        assert result["tick_s"] == (0.004 if name in ("go", "gperftools") else 0)


def test_options_win_over_a_preset_and_jitter_adds_a_twin(simprof):
    results = simprof.json("--profiler", "go", "--rate", "99Hz", "--tick", "0", "--jitter", "10%")["results"]
    assert [(r["sampler"], r["jitter"], r["tick_s"], r["clock"]) for r in results] == [("fixed", 0, 0, "cpu"),
                                                                                       ("jitter", 0.1, 0, "cpu")]
