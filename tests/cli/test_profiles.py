"""Reading real profilers' files, and what analyze says of them."""
import csv
import gzip
import io
import json
import math
import random
import shutil

import pytest

STACKS = """\
# ========
# cmdline : perf record -g
Web Content 7 12/13 [001] 100.000100:        300 cycles:u:
\t    7f01 std::function<void (int)>::operator()(int) const+0x1f (/lib/a (1).so (deleted))
\t    7f02 walk+0x2 (inlined)
\t    7f03 walk (/bin/app)
\t    7f04 main (/bin/app)

Web Content 7 12/13 [001] 100.000200:       9999 sched:sched_switch: prev_comm=a ==> next_comm=b
\t    7f05 schedule ([kernel.kallsyms])

cc1 14/14 [000] 100.001100:        100 cycles:u:
\t    7f04 main+0x10 (/bin/app)
"""
OPERATOR = "std::function<void (int)>::operator()(int) const"
FOLDED = "{main};a b;c 3\n{main};a b 1\n\n{main};a b;c 4\n{main};never 0\n"
NODES = [{"id": 9, "callFrame": {"functionName": "(root)"}, "children": [4]},
         {"id": 4, "callFrame": {"functionName": ""}, "hitCount": 50, "children": [7]},
         {"id": 7, "callFrame": {"functionName": "work"}, "hitCount": 50}]
CPUPROFILE = json.dumps({"samples": [7, 4, 7, 7], "timeDeltas": [90000, 1000, -10, 2010], "nodes": NODES}, indent=1)


def shares(simprof, content, *options):
    result = simprof.json("analyze", simprof.file("profile", content), *options)
    return {f["name"]: f["share"] for f in result["functions"]}


def test_real_profiles_give_the_known_figures(simprof, real_files):
    with open(real_files / "files.tsv", newline="") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["samples"]]
    assert rows
    for row in rows:
        result = simprof.json("analyze", real_files / row["file"])
        top = result["functions"][0]
        assert (result["samples"], top["name"]) == (int(row["samples"]), row["hottest"].removesuffix("_[k]"))
        assert top["share"] == pytest.approx(float(row["share"]), abs=5e-5)
        assert not simprof.json("compare", real_files / row["file"], real_files / row["file"])["changed"]


def test_perf_script_is_weighted_by_period_within_one_event(simprof):
    assert shares(simprof, STACKS) == {OPERATOR: 0.75, "main": 0.25}
    assert shares(simprof, STACKS, "--inclusive") == {"main": 1, "walk": 0.75, OPERATOR: 0.75}
    assert shares(simprof, STACKS, "--event", "sched") == {"schedule": 1}
    for tid in "13", "12:13", "12/13", "Web Content 7":
        assert shares(simprof, STACKS, "--tid", tid) == {OPERATOR: 1}
    result = simprof.json("analyze", "profile")
    assert (result["samples"], result["effective_samples"]) == (2, pytest.approx(400**2 / (300**2 + 100**2)))
    assert "--event picks sched:sched_switch" in simprof.run("analyze", "profile").stderr
    assert "13 (Web Content 7) or 14 (cc1)" in simprof.refusal("analyze", "profile", "--tid", 5)
    assert "cycles:u or sched:sched_switch" in simprof.refusal("analyze", "profile", "--event", "faults")


@pytest.mark.parametrize("header", ["dd 7 [002] 5.000001: 1 cpu-clock:", "dd 7/7 5.000001001: cycles:ppp:",
                                    "dd -1/-1 [000] K 5.000001: 1 cpu/event=0x3c/:", "dd 7 cycles:",
                                    "dd 7 [002] 1 cycles:", "my app: 2 7 [1] cycles:", "5.000001: 1", "dd 7"])
@pytest.mark.parametrize("layout", ["{:>50}  {}\n", "{}\n\t{}\n\n", "{}\n        {}\n  app.c:12\n\n"])
def test_perf_script_may_leave_fields_out(simprof, header, layout):
    frames = ["401136 add+0x4 (/bin/dd)", "ffffffff8167cdc1 [unknown] ([kernel.kallsyms])"] * 2
    assert shares(simprof, "".join(layout.format(header, f"{frame:>30}") for frame in frames)) == {
        "add": 0.5, "[unknown]": 0.5}


def test_folded_stacks(simprof):
    assert shares(simprof, FOLDED) == {"c": 0.875, "a b": 0.125}
    assert shares(simprof, FOLDED, "--inclusive") == {"{main}": 1, "a b": 1, "c": 0.875}
    assert shares(simprof, "# title\n[unknown];f\t1 \n 3") == {"f": 0.25, "[unknown]": 0.75}
    result = simprof.json("analyze", "profile")
    assert (result["lockstep"], result["rate_hz"]) == ("unknown", None)


def test_cpuprofile_counts_samples(simprof):
    assert shares(simprof, CPUPROFILE) == {"work": 0.75, "(anonymous)": 0.25}
    assert shares(simprof, CPUPROFILE, "--inclusive") == {"work": 0.75, "(anonymous)": 1}
    head = {"id": 1, "functionName": "(root)", "children": [{"id": 2, "functionName": "old", "children": []}]}
    assert shares(simprof, json.dumps({"head": head, "samples": [2, 2], "timestamps": [5000, 7000]})) == {"old": 1}
    assert simprof.json("analyze", "profile")["rate_hz"] == 500
    assert shares(simprof, json.dumps({"profile": {"nodes": NODES}})) == {"work": 0.5, "(anonymous)": 0.5}


@pytest.mark.parametrize("text", [STACKS, FOLDED, CPUPROFILE], ids=["perf", "folded", "cpuprofile"])
def test_how_a_file_is_saved_changes_nothing(simprof, text):
    text = text.replace("main", "mäin").replace("work", "wörk")
    clean = shares(simprof, text, "--inclusive")
    windows = "\ufeff" + text.replace("\n", "\r\n")
    for content in (windows.encode(), windows.encode("utf-16-le"), windows.encode("utf-16-be"), "\n\n" + text.rstrip(),
                    gzip.compress(windows.encode("utf-16-le"))):
        assert shares(simprof, content, "--inclusive") == clean
    assert len(simprof.json("analyze", "-", "--inclusive", input=text)["functions"]) == len(clean)


@pytest.mark.parametrize("content, message", [
    (STACKS.replace("\t    7f03 walk (/bin/app)", "\t    7f03 wal"), "profile:6: this line is damaged"),
    (STACKS.replace("\t    7f03", "\t    ?f03"), "profile:6: this line is damaged"),
    (STACKS.replace("100.001100:", "100.0"), "profile:12: this line is damaged"),
    (STACKS.replace("cc1 14/14 [000] 100.001100:        100 cycles:u:\n", ""), "profile:12: this line is damaged"),
    (STACKS + "Warning: 3 chunks lost\n", "profile:14: this line is damaged"),
    (STACKS.replace("schedule", "sch\0dule"), "profile:10: this line is damaged"),
    ("a 1 1.0: 1 cycles: 4f f (/a)\na 1 1.1: 1 cycles: 4f", "profile:2: this line is damaged"),
    ("a 1\nb\nc 2\n", "profile:2: a folded stack ends"),
    ("a 1\nb -2\n", "profile:2: a folded stack ends"),
    ("a 1\nb 1,200\n", "profile:2: a folded stack ends"),
    ("a 1\rb 2\r", "CR alone"),
    ("Dear reader\n", "profile:1: 'Dear reader' is not perf script text"),
    ("", "no samples"),
    ("# only a comment\n", "no samples"),
    (CPUPROFILE[:-2], "cut short"),
    (CPUPROFILE.replace("  4,", "  5,"), "sample 2 is of node 5"),
    (CPUPROFILE.replace("  4,", "  four,"), "profile:4:"),
    ('{"traceEvents": []}', "--workload"),
    ("a 1\n".encode("utf-16-le"), "UTF-16 with no byte-order mark"),
    (gzip.compress(FOLDED.encode())[:-9], "gzip data is damaged"),
], ids=lambda value: value if isinstance(value, str) and len(value) < 45 and value.isprintable() else "")
def test_bad_files_are_named(simprof, content, message):
    simprof.file("profile", content)
    assert message in simprof.refusal("analyze", "profile")


def test_nodes_in_a_loop_are_refused(simprof):
    simprof.file("profile", json.dumps({"nodes": [{"id": 1, "parent": 2}, {"id": 2, "parent": 1}], "samples": [1]}))
    assert "form a loop" in simprof.refusal("analyze", "profile", "--inclusive")


def test_inclusive_shares_are_limited_by_the_frames_of_sampled_stacks(simprof):
    depth, leaves = 1990, 101000
    nodes = [{"id": 1, "functionName": "main"}] + [
        {"id": i, "parent": min(i - 1, depth), "functionName": f"f{i}"} for i in range(2, depth + leaves + 1)]
    simprof.file("wide", json.dumps({"nodes": nodes, "samples": [node["id"] for node in nodes[depth:]]}))
    assert "wide: --inclusive: the distinct stacks have 201,091,000 frames" in simprof.refusal(
        "analyze", "wide", "--inclusive")
    simprof.run("analyze", "wide")
    assert shares(simprof, "main;" + "recurse;" * 30000 + "leaf 1\n", "--inclusive") == {
        "main": 1, "recurse": 1, "leaf": 1}


@pytest.mark.parametrize("numbers", [[250000 * 30, 250000 * 16], [10101010 * 30, 10101010 * 16], [30 * 4096, 16 * 4096],
                                     [52544315, 28023635], [0.3, 0.16]])
def test_folded_periods_need_a_count(simprof, numbers):
    simprof.file("periods", f"main;a {numbers[0]}\nmain;b {numbers[1]}\n")
    assert "--samples N" in simprof.refusal("analyze", "periods")
    scaled = simprof.json("analyze", "periods", "--samples", 46)
    counted = simprof.json("analyze", simprof.file("counts", "main;a 30\nmain;b 16\n"))
    assert scaled["samples"] == 46
    assert scaled["functions"] == [pytest.approx(row, rel=1e-4) for row in counted["functions"]]


@pytest.mark.parametrize("numbers", [[8000, 2000], [812345, 187655], [10 * n for n in range(1, 40)], [100] * 40])
def test_plain_counts_are_taken_as_counts(simprof, numbers):
    simprof.file("counts", "".join(f"main;f{i} {number}\n" for i, number in enumerate(numbers)))
    assert simprof.json("analyze", "counts")["samples"] == sum(numbers)


def test_intervals_ranks_and_length_needed(simprof):
    simprof.file("counts", "a 300\nb 93\nc 90\nd 78\n")
    result = simprof.json("analyze", "counts", "--precision", "2%")
    assert (result["functions"][1]["low"], result["functions"][1]["high"]) == pytest.approx((0.137, 0.199), abs=5e-4)
    assert [(f["best_rank"], f["worst_rank"]) for f in result["functions"]] == [(1, 1), (2, 4), (2, 4), (2, 4)]
    longer = simprof.json("analyze", "counts", "--samples", int(result["samples_needed"]))
    # The plan is for a share of a half, which a's interval holds, and a has 53.5%.
    assert max(f["high"] - f["low"] for f in longer["functions"]) / 2 == pytest.approx(
        0.02 * math.sqrt(4 * 300 * 261) / 561, rel=1e-3)


def test_intervals_cover_when_a_function_has_the_heavy_samples(simprof):
    rng, runs, held = random.Random(1), 150, 0
    for _ in range(runs):
        heavy = [rng.random() < 0.05 for _ in range(600)]
        text = "".join(f"app 1 {20 if is_heavy else 1} cycles:  4011 {'heavy' if is_heavy else 'light'} (/app)\n"
                       for is_heavy in heavy)
        top = simprof.json("analyze", "-", input=text)["functions"]
        held += any(f["name"] == "heavy" and f["low"] <= 1 / 1.95 <= f["high"] for f in top)
    assert held / runs >= 0.95 - 3 * math.sqrt(0.95 * 0.05 / runs)


def test_names_stay_text(simprof):
    names = ["=cmd|`touch ran`", '"a%s", \x1b[31m', "語" * 90]
    simprof.file("names", "".join(f"{name} {9 - i}\n" for i, name in enumerate(names)))
    assert [f["name"] for f in simprof.json("analyze", "names")["functions"]] == names
    rows = csv.DictReader(io.StringIO(simprof.text("analyze", "names", "--format", "csv")))
    assert [row["name"] for row in rows] == ["'" + names[0]] + names[1:]
    for command in ["analyze", "names"], ["compare", "names", "names"]:
        page = simprof.text(*command)
        assert "\x1b" not in page and max(len(line) + line.count("語") for line in page.splitlines()) <= 80
        if shutil.which("gnuplot"):
            simprof.run(*command, "--plot", "names.svg")
            assert '"a%s"' in (simprof.folder / "names.svg").read_text().replace("&quot;", '"')
            assert not (simprof.folder / "ran").exists()


@pytest.mark.parametrize("words, message", [
    ([], "give a profile"), (["folded", "--rate", "fast"], "--rate"), (["absent"], "absent: No such file"),
    (["folded", "--tid", 1], "--tid"), (["folded", "--samples", 0], "--samples"),
    (["perf", "--samples", 9], "--samples"), (["folded", "--precision", "0"], "--precision")])
def test_bad_usage(simprof, words, message):
    simprof.file("folded", FOLDED)
    simprof.file("perf", STACKS)
    assert message in simprof.refusal("analyze", *words)
