"""--workload takes whatever analyze reads."""
import gzip
import json
import re

import pytest
from figures import by_name, first_result

LOOP = "hot=2ms,rest=8ms"


@pytest.fixture
def recording(simprof):
    """A second of a 10 ms loop, at 4 kHz."""
    simprof.run("--workload", LOOP, "--sampler", "fixed", "--rate", "4kHz", "--duration", "1s", "--trials", 1,
                "--samples-out", "run.txt")
    return simprof.folder / "run.txt"


def perf_text(samples):
    return "".join(f"app {tid} {ms / 1000 + 5:.6f}: 1000000 cpu-clock: 401000 {name}+0x1 (/app)\n"
                   for tid, ms, name in samples)


def cpuprofile():
    nodes = [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2, 3]},
             {"id": 2, "callFrame": {"functionName": "a"}}, {"id": 3, "callFrame": {"functionName": "b"}}]
    return json.dumps({"nodes": nodes, "startTime": 0, "endTime": 400000, "samples": [2, 3, 3, 3] * 100,
                       "timeDeltas": [1000] * 400})


THREADS = perf_text((tid, ms, "b" if tid == 8 or ms % 2 else "a") for ms in range(200) for tid in (7, 8))
FILES = {"folded": "# made up\nmain;a 25\nmain;b 75\n", "cpuprofile": cpuprofile(), "threads": THREADS,
         "gzip": gzip.compress(THREADS.encode())}


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("inclusive", [[], ["--inclusive"]])
def test_it_has_the_shares_that_analyze_finds(simprof, kind, inclusive):
    path = simprof.file("profile", FILES[kind])
    found = {name: function["share"] for name, function in by_name(simprof.json("analyze", path, *inclusive)).items()}
    result = first_result(simprof, "--workload", path, "--trials", 20, *inclusive)
    assert found["a"] == 0.25
    assert {name: by_name(result)[name]["true_share"] for name in found} == pytest.approx(found, abs=1e-4)


def test_it_comes_through_a_pipe_and_by_thread(simprof):
    result = simprof.json("--workload", "-", "--tid", 7, "--trials", 5, input=THREADS)["results"][0]
    assert by_name(result)["a"]["true_share"] == 0.5


def test_it_shows_a_lock_at_a_lower_rate_and_says_what_it_cannot_know(simprof, recording):
    page = " ".join(simprof.text("--workload", recording, "--rate", "100Hz", "--sampler", "fixed").split())
    assert "knows nothing faster than its period of 250 us" in page and "as 0% or 100%" in page
    assert first_result(simprof, "--workload", recording, "--rate", "99Hz", "--sampler", "fixed")["finding"] == "sound"


def test_a_thread_keeps_its_waits_and_so_its_rhythm(simprof):
    samples = [(7, 20 * frame + ms, "ab"[ms > 1]) for frame in range(100) for ms in range(5)]
    frames = simprof.file("frames.txt", perf_text(samples))
    result = first_result(simprof, "--workload", frames, "--period", "20ms", "--sampler", "fixed")
    assert by_name(result)["a"]["true_share"] == pytest.approx(0.4) and "(idle)" not in by_name(result)
    assert result["finding"] != "sound"


@pytest.mark.parametrize("words", ["--rate 10kHz", "--skid 10us", "--window 100us", "sweep --period 100us..1ms",
                                   "advise --precision 1% --sampler fixed --rate 10kHz"])
def test_a_question_about_faster_things_is_refused(simprof, recording, words):
    assert "nothing faster than its own period of 250 us" in simprof.refusal(*words.split(), "--workload", recording)


def test_what_it_can_and_cannot_answer(simprof, recording):
    assert "cannot count calls" in simprof.refusal("--workload", recording, "--tracing", "50ns")
    independent = first_result(simprof, "--workload", recording, "--rate", "10kHz", "--sampler", "poisson")
    assert independent["finding"] == "sound"
    assert "real errors are larger" in simprof.json("--workload", recording, "--profiler", "perf")["conclusion"]
    folded = simprof.file("a.folded", FILES["folded"])
    assert "only shares" in simprof.refusal("--workload", folded, "--profiler", "go")
    advice = simprof.json("advise", "--workload", folded, "--profiler", "go", "--precision", "5%")
    assert "tick" in advice["recommendation"]["assumes"]


def test_a_program_that_ends_is_recorded_whole_and_again(simprof, recording):
    advice = simprof.json("advise", "--workload", recording, "--precision", "1%", "--profiler", "perf")
    assert advice["recommendation"]["command"] == "simprof record --rate 4kHz --runs 2 -- COMMAND"


def test_advise_knows_what_analyze_asks_for(simprof):
    folded = simprof.file("a.folded", "a 3000\nb 3000\nc 2000\n")
    asked = re.search(r"([\d,]+) samples", simprof.json("analyze", folded, "--precision", "0.5%")["conclusion"])
    said = re.search(r"analyze takes each alone, and asks for about ([\d,]+)",
                     simprof.json("advise", "--workload", folded, "--precision", "0.5%")["conclusion"])
    assert int(said[1].replace(",", "")) == pytest.approx(int(asked[1].replace(",", "")), rel=0.03)
