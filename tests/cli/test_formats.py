"""Every format, given the same recording, must give the same answers. A new one joins by having a writer."""
import collections
import gzip
import json
import os
import signal
import subprocess
import time

import pytest

import profile_writers as writers
from conftest import PROGRAM
from profile_writers import MAIN, PERIOD_US, SAMPLES, WORKER


class Written:
    def __init__(self, simprof, name):
        write, facts = writers.WRITERS[name]
        self.simprof, self.content, self.tells = simprof, write(), facts.split()
        simprof.file("profile", self.content)

    def counts(self, *options):
        return counts(self.simprof, "profile", *options)


@pytest.fixture(params=writers.WRITERS)
def written(request, simprof):
    return Written(simprof, request.param)


def counts(simprof, *words):
    return {f["name"].removesuffix(" (app.py)"): f["samples"] for f in simprof.json("analyze", *words)["functions"]}


def on_top(keep=lambda thread, stack: True):
    return collections.Counter(stack[-1] for thread, stack in SAMPLES if keep(thread, stack))


def test_self_and_inclusive_counts(written):
    assert written.counts() == on_top()
    assert written.counts("--inclusive") == collections.Counter(name for _, stack in SAMPLES for name in set(stack))


def test_focus_and_ignore(written):
    assert written.counts("--focus", "parse") == on_top(lambda _, stack: "parse" in stack)
    assert written.counts("--ignore", "pa*", "--ignore", "run") == on_top(lambda _, stack: "draw" in stack)
    assert written.counts("--focus", "main", "--ignore", "läx").keys() == {"parse", "draw"}


def test_threads_are_chosen_or_said_to_be_missing(written):
    for fact, option, value in zip(["pid", "tid", "name"], ["--pid", "--tid", "--tid"], WORKER):
        if fact in written.tells:
            assert written.counts(option, value) == on_top(lambda thread, _: thread == WORKER)
        else:
            assert option in written.simprof.refusal("analyze", "profile", option, value)


def test_order_and_times(written):
    result = written.simprof.json("analyze", "profile")
    assert (result["lockstep"] != "unknown") == ("order" in written.tells)
    if "times" in written.tells:
        assert result["duration_s"] == pytest.approx(len(SAMPLES) * PERIOD_US / 1e6)


def test_its_folded_form_is_the_same_profile(written):
    plain = written.simprof.json("analyze", "profile")
    assert written.simprof.json("analyze", "profile", "--folded", "out")["functions"] == plain["functions"]
    lines = (written.simprof.folder / "out").read_text().replace(" (app.py)", "").splitlines()
    assert lines == sorted(writers.folded().splitlines())
    changes = written.simprof.json("compare", "profile", "out", "--inclusive")["functions"]
    assert [f["after"] for f in changes] == pytest.approx([f["before"] for f in changes])


def test_how_it_is_saved_changes_nothing(written):
    content = written.content
    saved = [gzip.compress(content if isinstance(content, bytes) else content.encode())]
    if isinstance(content, str):
        windows = "\ufeff" + content.replace("\n", "\r\n")
        saved += [windows.encode(), windows.encode("utf-16-le"), "\n\n" + content.rstrip(),
                  content.replace("\n", " \n")]
    for content in saved:
        written.simprof.file("profile", content)
        assert written.counts() == on_top()
    with open(written.simprof.folder / "profile") as file:
        assert written.simprof.json("analyze", "-", stdin=file)["samples"] == len(SAMPLES)


def test_a_file_cut_short_is_refused_or_has_fewer_samples(written):
    for part in 0.1, 0.5, 0.8:
        written.simprof.file("profile", written.content[:int(part * len(written.content))])
        done = written.simprof.run("analyze", "profile", "--format", "json", status=None)
        if done.returncode == 0:
            assert json.loads(done.stdout)["samples"] < len(SAMPLES)
        else:
            assert done.returncode == 2 and done.stderr.startswith("simprof: profile")


# ---- What is particular to one format

def test_pprof_columns(simprof):
    datadog = [("cpu-samples", "count", 1), ("cpu-time", "nanoseconds", 7), ("wall-time", "nanoseconds", 9),
               ("alloc-samples", "count", 50), ("alloc-space", "bytes", 4096)]
    simprof.file("agent", writers.pprof(datadog))
    assert counts(simprof, "agent") == counts(simprof, "agent", "--event", "wall-time") == on_top()
    assert "--event picks wall-time" in simprof.run("analyze", "agent").stderr
    assert "cpu-time or wall-time" in simprof.refusal("analyze", "agent", "--event", "alloc-space")
    simprof.file("times", writers.pprof([("wall", "nanoseconds", 10101)], period=0))
    assert "--samples N" in simprof.refusal("analyze", "times")
    assert counts(simprof, "times", "--period", "10101ns") == on_top()
    assert counts(simprof, "times", "--samples", len(SAMPLES)) == on_top()
    assert counts(simprof, "times", "--samples", len(SAMPLES), "--pid", MAIN[0]) == on_top(lambda t, _: t == MAIN)
    assert counts(simprof, "agent", "--lines", "--tid", WORKER[1]).popitem()[0].startswith("walk (app.go:10")


def test_speedscope_weights(simprof):
    def write(unit, weights, **more):
        profile = {"type": "sampled", "unit": unit, "samples": [[0], [1], [0]], "weights": weights}
        return simprof.file("profile", json.dumps({"shared": {"frames": [{"name": "a"}, {"name": "b"}]},
                                                   "profiles": [profile], **more}))

    assert counts(simprof, write("none", [30, 7, 2])) == {"a": 32, "b": 7}
    merged = simprof.json("analyze", write("milliseconds", [300, 70, 30]))
    assert (merged["functions"][0]["share"], merged["samples"]) == (0.825, 3)
    gaps = simprof.json("analyze", write("seconds", [0, 0.01, 0.01], exporter="rbspy@0.45.0"))
    assert (gaps["functions"][0]["share"], gaps["duration_s"]) == pytest.approx((2 / 3, 0.03))
    assert "heap profile" in simprof.refusal("analyze", write("bytes", [8, 8, 8]))
    assert "3 samples but 2 weights" in simprof.refusal("analyze", write("none", [8, 8]))


def test_samply_merges_samples_and_may_lack_names(simprof):
    profile = json.loads(writers.firefox())
    samples = profile["threads"][1]["samples"]
    samples["weight"] = [3] * len(samples["stack"])
    assert counts(simprof, simprof.file("profile", json.dumps(profile)))["walk"] == 3 * on_top()["walk"]
    simprof.file("profile", writers.firefox().replace("walk", "0x11ed"))
    assert counts(simprof, "profile")["[unknown]"] == on_top()["walk"]
    assert "samply load" in simprof.run("analyze", "profile").stderr


def test_stackprof_without_raw_samples(simprof):
    frames = {"7": {"name": "a", "file": "x.rb", "samples": 5, "lines": {"2": [9, 4], "3": [1, 1]}},
              "8": {"name": "b", "samples": 0}}
    simprof.file("profile", json.dumps({"mode": "cpu", "missed_samples": 2, "frames": frames}))
    assert counts(simprof, "profile") == {"a": 5}
    assert counts(simprof, "profile", "--lines") == {"a (x.rb:2)": 4, "a (x.rb:3)": 1}
    assert "lost 2 of 7" in simprof.json("analyze", "profile")["conclusion"]
    assert "raw: true" in simprof.refusal("analyze", "profile", "--inclusive")


def test_austin_lines_are_samples_whatever_their_times(simprof):
    lines = "".join(f"P1;T0:1;m.py:main:1;m.py:{name}:5 170,{idle},0\n" for name, idle in [("a", 0), ("b", 1)] * 50)
    simprof.file("profile", "# austin: 3.7.0\n# mode: full\n" + lines)
    assert counts(simprof, "profile") == {"a (m.py)": 50, "b (m.py)": 50}
    assert counts(simprof, "profile", "--idle", "drop") == {"a (m.py)": 50}
    assert simprof.json("analyze", "profile")["duration_s"] == pytest.approx(0.017)


def test_bpftrace_maps(simprof):
    simprof.file("profile", "Attaching 2 probes...\n@by[sh]: 9\n"
                            "@a[, \n\t4011d6 f+1 (/bin/a)\n, sh]: 3\n@b[\n    g+2\n]: 4\n")
    assert counts(simprof, "profile") == {"f": 3}
    assert counts(simprof, "profile", "--event", "@b") == {"g": 4}
    assert counts(simprof, "profile", "--event", "by") == {"sh": 9}
    assert "--samples N" in simprof.refusal("analyze", simprof.file("sums", "@ns[\n    f+1\n]: 91234567890\n"))


def test_py_spy_chrometrace_is_a_recording(simprof):
    spans = [("B", "main", 10), ("B", "a", 10), ("E", "a", 40), ("B", "b", 40), ("E", "b", 50), ("E", "main", 50)]
    simprof.file("trace.json", json.dumps([
        {"args": {"filename": "/src/app.py", "line": 4}, "cat": "py-spy", "name": name, "ph": phase, "pid": 1, "tid": 2,
         "ts": 1000 * time} for phase, name, time in spans]))
    result = simprof.json("analyze", "trace.json")
    assert [(f["name"], f["share"]) for f in result["functions"]] == [("a (app.py)", 0.75), ("b (app.py)", 0.25)]
    assert result["samples"] == 2
    assert "a recording" in simprof.text("--workload", "trace.json", "--trials", 2)
    truth = simprof.json("--workload", "trace.json", "--trials", 2)["results"][0]["functions"]
    assert {f["name"]: f["true_share"] for f in truth} == pytest.approx({"a (app.py)": 0.75, "b (app.py)": 0.25})
    assert "has only shares" in simprof.refusal("--workload", "trace.json", "--sampler", "fixed")


def test_a_trace_may_hold_its_events_late(simprof):
    trace = json.loads(writers.devtools())
    trace["metadata"] = {"sourceMaps": ["x" * 1000] * 400}
    assert counts(simprof, simprof.file("late", json.dumps(trace))) == on_top()
    assert counts(simprof, simprof.file("bare", json.dumps(trace["traceEvents"])[:-1] + ",")) == on_top()


@pytest.mark.parametrize("content, message", [
    (writers.pprof([("alloc_objects", "count", 1), ("inuse_space", "bytes", 64)]), "a heap profile"),
    (writers.pprof([("contentions", "count", 1), ("delay", "nanoseconds", 64)]), "a lock or block profile"),
    (writers.pprof([("goroutine", "count", 1)]), "goroutines"),
    (writers.pprof([("samples", "count", -1)]), "negative values"),
    (writers.pprof()[:-3], "damaged or cut short"),
    ('{"head": {"callFrame": {"functionName": "(root)"}, "selfSize": 0, "children": []}}', "V8's heap profile"),
    ('{"snapshot": {"meta": {}}, "nodes": [1]}', "heap snapshot"),
    ("heap profile: 1: 8 [1: 8] @ heap/1048576\n", "a heap profile"),
    ("--- mutex:\ncycles/second=1\n", "a lock or block profile"),
    (b"\4\b{\x10:\x0cversionf\b1.2", "stackprof --json"),
    (b"rbspy02\n{}", "rbspy report"),
    (b"\xfb\xa9\x03\xfa\1~\xe9\0\0\0\0", "cProfile"),
    ("# callgrind format\nevents: Ir\n", "Callgrind"),
    ("v8-version,11,3,244,8,-node.38,0\n", "--cpu-prof"),
    (b"\x7fELF\2\1\1\0", "a program"),
    ("#\n# Samples: 1K of event 'cpu-clock'\n 74.7% spin spin [.] heavy\n", "perf report"),
    ("# austin: 3.7.0\n# mode: memory\n", "Austin's memory profile"),
    ("# austin: 3.7.0\nP1;T1;m.py:a:5\n", "profile:2: this line is damaged"),
    ("Tracing off-CPU time (us) of all threads by user + kernel stack\n    f\n        5\n", "time off the CPU"),
    (writers.speedscope().replace("sampled", "evented"), "holds spans"),
    (writers.speedscope().replace("3]", "30]"), "a frame that is not in the file"),
    (writers.firefox().replace('"weightType": "samples"', '"weightType": "bytes"'), "heap profile"),
    (writers.firefox().replace('"prefix": [null', '"prefix": [3'), "a caller that is not in the file"),
], ids=lambda value: value if isinstance(value, str) and len(value) < 33 and value.isprintable() else "")
def test_what_has_no_interval_is_named(simprof, content, message):
    assert message in simprof.refusal("analyze", simprof.file("profile", content).name)


@pytest.mark.parametrize("name, samples, hottest", [
    ("go-large.pb.gz", 24029, {"time.Now": 20517}),
    ("devtools-chrome-116.json.gz", 1600, {"(idle)": 1376, "gamma": 67}),
    ("devtools-node.json.gz", 206, {"(idle)": 106, "custom_gc": 70}), ("dtrace-stacks.txt", 4, {"dmu_objset_ds": 1})])
def test_public_files(simprof, real_files, name, samples, hottest):
    found = counts(simprof, real_files / "more" / name)
    assert sum(found.values()) == samples and hottest.items() <= found.items()


def long_cpuprofile(samples):
    nodes = [{"id": i, "callFrame": {"functionName": f"f{i}"}} for i in (7, 1234567)]
    return '{"nodes": %s,\n"samples": [%s]}' % (json.dumps(nodes), samples)


@pytest.mark.parametrize("between", [",", " ,\r\n  ", ",,", ",0"])
def test_no_number_is_cut_where_a_long_list_is_read_in_parts(simprof, between):
    text = long_cpuprofile(between.join(["1234567", "7", "1234567"] * 30000))
    assert counts(simprof, simprof.file("profile", text)) == {"f1234567": 60000, "f7": 30000}


@pytest.mark.parametrize("fault", ["7.5", "null", '"7"', "[7]"])
def test_a_fault_deep_in_a_list_of_numbers_has_its_place(simprof, fault):
    simprof.file("profile", long_cpuprofile("7,\n" * 70000 + f"7, {fault}, 7"))
    assert "profile:70002:4: a sample should be a node's id" in simprof.refusal("analyze", "profile")


def test_rows_may_be_long_or_loosely_written(simprof):
    rows = ["[0, 1]", "[0, 1,]", "[" + "0, " * 100000 + "2]", "[0, 2]"] * 3
    text = ('{"shared": {"frames": [{"name": "a"}, {"name": "b"}, {"name": "c"}]}, "other": [[{"x": [1]}, "y"], 2], '
            '"profiles": [{"type": "sampled", "unit": "seconds", "weights": %s, "samples": [%s]}]}'
            % ([0.01] * len(rows), ",".join(rows)))
    assert counts(simprof, simprof.file("profile", text)) == {"b": 6, "c": 6}
    for row, fault in ("[0, 1.5]", "a frame should be a whole number"), ("1", "a sample should be a list"):
        assert fault in simprof.refusal("analyze", simprof.file("profile", text.replace("[0, 2]", row)))


def test_samples_are_found_among_many_spans(simprof):
    spans = [{"ph": "X", "name": "Profiled", "ts": i, "dur": 1, "args": {"name": "Profile"}} for i in range(3000)]
    events = [each for event in json.loads(writers.devtools())["traceEvents"] for each in (*spans, None, event, *spans)]
    assert counts(simprof, simprof.file("trace", json.dumps({"traceEvents": events}))) == on_top()


def test_files_read_at_once_keep_their_order_and_name_the_first_fault(simprof):
    for run in range(12):
        simprof.file(f"{run}.folded", "".join(f"main;f{i} 1\n" for i in range(1 + 3000 * (run % 3))))
    paths = [f"{run}.folded" for run in range(12)]
    result = simprof.json("compare", "--before", *paths[:6], "--after", *paths[6:])
    assert [run["samples"] for run in result["before"] + result["after"]] == [1, 3001, 6001] * 4
    simprof.file("4.folded", "main;f 1\n" * 200000 + "late\n")
    simprof.file("5.folded", "main;f 1\nearly\n")
    assert "4.folded:200001:" in simprof.refusal("analyze", *paths)


def test_a_damaged_event_is_refused_rather_than_left_out(simprof):
    text = json.dumps(json.loads(writers.devtools())).replace('"ProfileChunk"', '"ProfileChunk"\f', 1)
    assert "not valid JSON" in simprof.refusal("analyze", simprof.file("trace", text))


@pytest.mark.parametrize("lines", [0, 20000])
def test_a_signal_ends_the_wait_for_every_converter(simprof, lines):
    sample = "app 1/1 1.000000: 1000000 cpu-clock: 1000 main (/app)"
    simprof.file("perf", f'#!/bin/sh\nyes "{sample}" | head -n {lines}\ntouch "$3.read"\nexec sleep 30\n').chmod(0o755)
    paths = [simprof.file(name, "PERFILE2" + 100 * "x") for name in ("1.data", "2.data")]
    variables = {"PATH": f"{simprof.folder}:{os.environ['PATH']}", "OMP_NUM_THREADS": "2"}
    with subprocess.Popen([PROGRAM, "analyze", *paths], env=os.environ | variables) as reader:
        while reader.poll() is None and len(list(simprof.folder.glob("*.read"))) < len(paths):
            time.sleep(0.01)
        time.sleep(0.2)
        reader.terminate()
        assert reader.wait(20) == 128 + signal.SIGTERM
