"""What counts as one function, which samples count, and the files that are written."""
import pytest


def counts(simprof, content, *options):
    return {f["name"]: f["samples"]
            for f in simprof.json("analyze", simprof.file("profile", content), *options)["functions"]}


def flat(*samples, event="1000000 cpu-clock"):
    """perf script text of (command, ids, function), a millisecond apart."""
    return "".join(f"{command:>16} {ids} [000] {5 + i / 1000:.6f}: {event}:  {0x401000:16x} {name}+0x4 (/bin/app)\n"
                   for i, (command, ids, name) in enumerate(samples))


SPELLINGS = {
    "read": ["read_[k]", "read_[j]", "read+0x1f", "libc.so.1`read+0xa", "read<0000000000001139>", "read[inline]"],
    "parse (app.py)": ["parse (app.py:5)", "parse (/old/app.py:6)", "/new/app.py:parse:7", r"parse (C:\src\app.py:5)"],
    "parse (other.py)": ["parse (other.py:5)"],
    "get (web/views.py)": ["get (web/views.py:9)", "/usr/lib/python3/dist-packages/web/views.py:get:12"],
    "block in each (a.rb)": ["block in each - /src/a.rb:3", "block in each - a.rb:4"],
    "io.net.Pipe.read": ["io/net/Pipe:.read_[j]", "Lio/net/Pipe:::read", "io/net/Pipe.read_[i]", "io.net.Pipe.read:40"],
    "Main$$Lambda.run": ["Main$$Lambda$14/0x0000000800c03000.run", "Main$$Lambda$15+0x00007f3a.1418481495.run"],
    "draw (ui.js)": ["JS:*draw /srv/ui.js:5:9", "LazyCompile:~draw /srv/ui.js:5"],
    "net::poll": ["net::poll::h375c4bf72398a9c9", "net::poll::hdb622d175ae42c67 (.llvm.95990679)"],
    "[unknown]": ["[unknown]", "[libc.so.6]", "[[vdso]]", "[perf-12.map]_[j]", "0x7f0c6ab1224a"],
}
UNTOUCHED = ["net/http.(*Client).Do", "encoding/json.Marshal", "-[View draw:]", "Hash#[]", "[]", "operator+",
             "std::function<void (int)>::operator()(int) const", "[Symbol.iterator]", "[no_Java_frame]", "Kernel#`",
             "worker:1", "a - b", "f.constprop.0", "(anonymous namespace)::f"]


def test_spellings_of_a_function_are_one_name(simprof):
    frames = [frame for frames in SPELLINGS.values() for frame in frames] + UNTOUCHED
    text = "".join(f"main;{frame} 1\n" for frame in frames)
    names = {name: len(frames) for name, frames in SPELLINGS.items()} | dict.fromkeys(UNTOUCHED, 1)
    assert counts(simprof, text) == names
    assert counts(simprof, "".join(f"{name} {count}\n" for name, count in names.items())) == names
    assert counts(simprof, text, "--lines") == dict.fromkeys(frames, 1)


def test_adding_a_comment_changes_nothing(simprof):
    for name, first in ("before", 4), ("after", 5):
        simprof.file(name, "".join(f"main (app.py:{first + 9});parse (app.py:{first + i}) {300 + i}\n"
                                   for i in range(3)))
    assert not simprof.json("compare", "before", "after", "--inclusive")["changed"]
    assert any(f["before"] == 0 for f in simprof.json("compare", "before", "after", "--lines")["functions"])
    assert len(simprof.json("analyze", "before", "--lines", "--focus", "parse")["functions"]) == 3


@pytest.mark.parametrize("options", [[], ["--inclusive"]])
def test_a_recording_is_the_same_as_what_stackcollapse_makes_of_it(simprof, options):
    frames = {"do_read+0x4 ([kernel.kallsyms])": ";do_read_[k]", "[unknown] (/lib/libz.so.1)": ";[libz.so.1]",
              "Lio/Pipe;.read(Ljava/lang/String;)V (/tmp/perf-7.map)": ";io/Pipe:.read_[j]",
              "Lio/Pipe;::write (/tmp/perf-7.map)": ";io/Pipe:::write_[j]",
              "std::function<int (int)>::operator() (/bin/app)": ";std::function<int ",
              "(anonymous namespace)::f (/bin/app)": "", "net/http.(*Client).Do (/bin/app)": ";net/http.(*Client).Do"}
    simprof.file("perf", "".join(f"my app 7 {5 + i / 1000:.6f}: cycles:\n\t4011 {frame}\n\t4012 main (/bin/app)\n\n"
                                 for i, frame in enumerate(frames)))
    simprof.file("folded", "".join(f"my_app;main{frame} 1\n" for frame in frames.values()))
    for files in ["perf", "folded"], ["folded", "perf"]:
        rows = simprof.json("compare", *files, *options)["functions"]
        assert len(rows) == len(frames) and all(row["before"] == row["after"] for row in rows)


FRAME = f"{0x55d0c0de:16x} add+0x4 (/bin/app)"
HEADER = f"{'app':>16} 12 5.000001: 1 cycles: "


@pytest.mark.parametrize("sample", [
    f"{HEADER}{0:16} {FRAME}\n", f"{HEADER}{0x7f00:16x} table+0x0 (/lib/libc.so.6) {FRAME}\n",
    f"{HEADER}{0x1e05080021:16x} |OP N/A|LVL N/A or N/A|BLK  N/A{35:16} {FRAME}\n",
    f"{HEADER} {FRAME} ABI:2    AX:0xb48    BX:0x7ff\n", f"{HEADER} {FRAME} ilen: 3 insn: 48 29 d0\n",
    f"{HEADER} {FRAME}{0x1234000:16x} 4K\n", f"{HEADER} {FRAME}\n|7        for (i = 0; i < 9; i++) x: 1\n",
    f"PERF_RECORD_FINISHED_ROUND\n{HEADER} {FRAME}\n",
    f"perf-exec 0 0.000000: PERF_RECORD_NAMESPACES 3/3 - nr_namespaces: 7\n\t\t[0/net: 7/0xe, \n\t\t 4/user: 7/0xe]\n"
    f"{HEADER} {FRAME}\n",
    f"{HEADER}\n\t{FRAME}\n ABI:2    AX:0xb48\n\n", f"app 12 cycles:\n{FRAME.strip()}\n4012 main (/bin/app)\n\n",
    f"{'app':>16}  {0x401136:16x} add\n", f" {0x401136:16x} add\n",
    f"my app \n\t{0x1182:16x} add\n\t{0x12:16x} main\n\n",
    f"\n\t{0x1182:16x} add\n\t{0x12:16x} main\n\n"], ids=range(15))
def test_perf_script_fields_change_no_name(simprof, sample):
    assert counts(simprof, 2 * sample) == {"add": 2}


def test_perf_script_lines(simprof):
    text = f"{HEADER}\n\t{FRAME}\n  app.c:7\n\t4012 main (/bin/app)\n  app.c:20\n\n{HEADER}\n\t{FRAME}\n  app.c:8\n\n"
    assert counts(simprof, text) == {"add": 2}
    assert counts(simprof, text, "--lines") == {"add (app.c:7)": 1, "add (app.c:8)": 1}
    assert "no source lines" in simprof.run("analyze", simprof.file("plain", "a 1\n"), "--lines").stderr


def test_gaps_are_not_taken_for_times(simprof):
    def write(times):
        return simprof.file("profile", "".join(f"app 1 {time / 1e6:.6f}: 1 cycles: {FRAME}\n" for time in times))

    assert "--deltatime" in simprof.refusal("analyze", write([0, 250, 249, 250, 5000, 250, 250]))
    assert simprof.json("analyze", write(range(0, 1000, 250)))["duration_s"] == pytest.approx(0.001)


def test_a_hybrid_cpu_has_one_event(simprof):
    text = flat(("app", 1, "a"), event="9 cpu_atom/cycles/P")
    text += flat(*[("app", 1, "b")] * 3, event="9 cpu_core/cycles/P")
    text += flat(("app", 1, "c"), event="9 cpu_core/instructions/P")
    assert counts(simprof, text) == counts(simprof, text, "--event", "cycles") == {"a": 1, "b": 3}
    assert counts(simprof, text, "--event", "cpu_core") == {"b": 3}
    assert simprof.json("analyze", "profile")["event"] == "cycles:P"


@pytest.mark.parametrize("event", ["cpu-clock", "cpu-clock/period={}/"])
def test_several_timers_are_one_profile_of_equal_samples(simprof, event):
    ticks = sorted((period * turn, period) for period in (700001, 2000003) for turn in range(1, 10**8 // period))
    simprof.file("profile", "".join(f"app 1 {time / 1e9:.9f}: {period} {event.format(period)}: {FRAME}\n"
                                    .replace("add", f"f{period}") for time, period in ticks))
    done, result = simprof.run("analyze", "profile"), simprof.json("analyze", "profile")
    assert (done.stderr, result["event"], result["samples"]) == ("", "cpu-clock", len(ticks))
    assert result["functions"][0]["share"] == pytest.approx(result["functions"][0]["samples"] / len(ticks))


SYSTEM = flat(*[("swapper", "0/0", "halt_in_a_new_way")] * 6, ("app", "7/7", "parse"), ("app", "7/8", "draw"),
              ("app", "7/8", "draw"), ("sh", "9/9", "read"))


def test_idle_samples(simprof):
    assert counts(simprof, SYSTEM)["halt_in_a_new_way"] == 6
    conclusion = simprof.json("analyze", "profile")["conclusion"]
    assert "60% of the samples are idle" in conclusion and "draw has" in conclusion and "halt" not in conclusion
    assert counts(simprof, SYSTEM, "--idle", "drop") == {"draw": 2, "parse": 1, "read": 1}
    assert simprof.json("analyze", "profile", "--idle", "drop")["duration_s"] == pytest.approx(0.01)
    folded = "swapper;start;halt 60\nsh;do_idle;halt 9\napp;main;work 3\napp;(idle) 5\n"
    assert counts(simprof, folded, "--idle", "drop") == {"work": 3}


def test_samples_that_are_left_out_are_no_gap(simprof):
    work, other = [("app", "7/7", "parse"), ("app", "7/7", "draw")] * 400, [("sh", "9/9", "read")] * 900
    simprof.file("profile", flat(*work, *other, *work))
    for options in ["--ignore", "read"], ["--pid", 7], ["--focus", "parse", "--cpu-time", "2.5s"]:
        result = simprof.json("analyze", "profile", *options)
        assert (result["unseen"], result["duration_s"]) == (0, pytest.approx(2.5))
    lines = flat(*work, *other, *work).splitlines(keepends=True)
    simprof.file("paused", "".join(lines[:850] + lines[1650:]))
    assert simprof.json("analyze", "paused", "--pid", 7)["unseen"] > 0.3


def test_lost_samples_may_all_be_of_the_function_in_focus(simprof):
    simprof.file("profile", flat(*[("app", 7, "a")] * 10, *[("app", 7, "b")] * 80)
                 + "app 7 5.1: PERF_RECORD_LOST lost 10\n")
    result = simprof.json("analyze", "profile", "--focus", "a")
    assert result["unseen"] == pytest.approx(0.5) and "lost 10 of 100" in result["conclusion"]


def test_a_lock_is_no_less_of_one_among_samples_that_are_left_out(simprof):
    simprof.file("profile", flat(*([("app", 7, "a"), ("app", 7, "b")] + [("sh", 9, "c")] * 18) * 300))
    ignored, chosen = (simprof.json("analyze", "profile", *words) for words in (["--ignore", "c"], ["--tid", 7]))
    assert ignored["lockstep"] == "suspected"
    assert ignored["functions"][0]["high"] == pytest.approx(chosen["functions"][0]["high"])


def test_processes(simprof):
    assert counts(simprof, SYSTEM, "--pid", 7) == {"draw": 2, "parse": 1}
    assert counts(simprof, SYSTEM, "--pid", "7,9", "--tid", "sh") == {"read": 1}
    assert "Use 0, 7 or 9" in simprof.refusal("analyze", "profile", "--pid", 8)
    simprof.file("profile", SYSTEM.replace("7/", "").replace("9/", ""))
    assert "-F +pid" in simprof.run("analyze", "profile", "--pid", 7).stderr


@pytest.mark.parametrize("words, message", [
    (["--focus", "pars"], "did you mean 'parse'"), (["--focus", "zzzzzzzz"], "no function 'zzzzzzzz'"),
    (["--ignore", "*"], "no sample is left after --ignore"), (["--pid", "app"], "--tid takes a name"),
    (["--idle", "none"], "--idle"), (["--focus", ""], "--focus")])
def test_bad_choices(simprof, words, message):
    assert message in simprof.refusal("analyze", simprof.file("profile", SYSTEM), *words)


def test_a_name_that_matches_nothing_is_reported(simprof):
    simprof.file("old", "main;a 5\nmain;log 5\n"), simprof.file("new", "main;a 5\n")
    assert simprof.run("compare", "old", "new", "--ignore", "log").stderr == ""
    assert "no function is 'gol'" in simprof.run("compare", "old", "new", "--ignore", "gol").stderr


def test_samples_counts_those_that_are_left_out_too(simprof):
    assert counts(simprof, "main;a 0.3\nmain;b 0.1\n", "--samples", 40, "--ignore", "a") == {"b": 10}


def test_folded_output(simprof):
    simprof.file("old", "main;a 5\nmain;b 2\nmain;a 1\n"), simprof.file("new", "main;a 4\nmain;c 3\n")
    done = simprof.run("analyze", "old", "--ignore", "b", "--folded", "-")
    assert done.stdout == "main;a 6\n" and "6 samples" in done.stderr
    assert simprof.text("compare", "old", "new", "--folded", "-") == "main;a 6 4\nmain;b 2 0\nmain;c 0 3\n"


def test_folded_output_of_unequal_periods_keeps_shares_and_claims_no_more(simprof):
    simprof.file("profile", flat(*[("app", 1, f"f{i}") for i in range(300)], event="10 cycles")
                 + flat(*[("app", 1, "heavy")] * 100, event="90 cycles"))
    simprof.run("analyze", "profile", "--folded", "out")
    result = simprof.json("analyze", "out")
    assert result["samples"] == round(12000**2 / (300 * 10**2 + 100 * 90**2))
    assert result["functions"][0]["share"] == pytest.approx(0.75, abs=1 / result["samples"])


def test_outputs_replace_neither_inputs_nor_each_other(simprof):
    workload = "version: 1\nsteps: [{name: a, time: 1ms}]\n"
    simprof.file("w.yaml", workload), simprof.file("p.svg", "a 1\n")
    (simprof.folder / "link").symlink_to("w.yaml")
    assert "is an input" in simprof.refusal("--workload", "w.yaml", "--per-trial", "link")
    assert "is an input" in simprof.refusal("analyze", "p.svg", "--plot", "./p.svg")
    assert "is an input" in simprof.refusal("compare", "--before", "p.svg,p.svg", "--after", "x", "--folded", "p.svg")
    with open(simprof.folder / "p.svg") as file:
        assert "is an input" in simprof.refusal("analyze", "-", "--folded", "p.svg", stdin=file)
    assert "both name" in simprof.refusal("--per-trial", "out", "--samples-out", "./out")
    assert "both name" in simprof.refusal("--per-trial", "-", "--samples-out", "-")
    assert "would spoil" in simprof.refusal("--per-trial", "-", "--format", "json")
    rows = simprof.text("--workload", "w.yaml", "--sampler", "fixed", "--trials", 3, "--per-trial", "-").splitlines()
    assert [row.split(",")[0] for row in rows] == ["sampler"] + 3 * ["fixed"]
    assert sorted(path.name for path in simprof.folder.iterdir()) == ["link", "p.svg", "w.yaml"]
    assert (simprof.folder / "w.yaml").read_text() == workload
