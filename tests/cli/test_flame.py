"""--flame: the SVG is read back as XML, and its script is run in Chromium where that is installed."""
import collections
import html
import json
import os
import random
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

SVG = "{http://www.w3.org/2000/svg}"
Frame = collections.namedtuple("Frame", "name paint note x width top label")


class Picture:
    def __init__(self, path):
        self.root = ElementTree.parse(path).getroot()
        self.words = " ".join(text.text for text in self.root.findall(f"{SVG}text"))
        self.legend = [entry.get("class") for entry in self.root.find(f"{SVG}g[@id='legend']")]
        self.frames = []
        for node in self.root.find(f"{SVG}g[@id='frames']"):
            name, note = node.findtext(f"{SVG}title").split("\n", 1)
            box = [float(node.find(f"{SVG}rect").get(key)) for key in ("x", "width", "y")]
            self.frames.append(Frame(name, node.get("class"), note, *box, node.findtext(f"{SVG}text")))

    def __getitem__(self, name):
        frame, = (frame for frame in self.frames if frame.name == name)
        return frame

    def interval(self, name, heading="interval"):
        return [float(end) / 100 for end in re.search(heading + r": (\S+)% to (\S+)%", self[name].note).groups()]


def draw(simprof, *words):
    simprof.run(*words, "--flame", "flame.svg")
    return Picture(simprof.folder / "flame.svg")


def perf_text(stacks):
    """A sample a millisecond, of stacks such as "main;parse"."""
    return "".join(f"app 1 {1 + i / 1000:.6f}: 1000000 cpu-clock:\n"
                   + "".join(f"\t1 {name}+0x1 (/app)\n" for name in reversed(stack.split(";"))) + "\n"
                   for i, stack in enumerate(stacks))


def folded(counts):
    return "".join(f"{stack} {count}\n" for stack, count in counts.items())


STACKS = ["main;load;parse", "main;load", "main;solve;step;multiply", "main;solve;check", "main;log"]


def drawn(seed, count=3000, weights=(20, 10, 50, 19, 1)):
    return random.Random(seed).choices(STACKS, weights, k=count)


def test_frames_nest_in_name_order_and_are_as_wide_as_their_shares(simprof):
    picture = draw(simprof, "analyze", simprof.file("p", "main;b;c 300\nmain;a 500\nmain;b 100\nother;c 100\n"))
    assert [(frame.name, (frame.top - picture.frames[0].top) / 17) for frame in picture.frames] == [
        ("all", 0), ("main", 1), ("a", 2), ("b", 2), ("c", 3), ("other", 1), ("c", 2)]
    assert [(frame.x - 10) / 1180 for frame in picture.frames] == pytest.approx([0, 0, 0, .5, .5, .9, .9])
    assert [(frame.width + 1) / 1180 for frame in picture.frames] == pytest.approx([1, .9, .5, .4, .3, .1, .1])
    assert picture["b"].note == "40% (400 samples)\n95% interval: 37% to 43.1%"
    assert "p: 1,000 samples" in picture.words and "allow" not in picture.words


@pytest.mark.parametrize("words", ["analyze p", "compare p p"])
@pytest.mark.parametrize("stacks, flat", [("a 701\nb 300\n", True), ("a 701\na;b 300\n", False)])
def test_a_profile_without_callers_says_why_it_is_flat(simprof, words, stacks, flat):
    simprof.file("p", stacks)
    assert ("No sample has a caller" in draw(simprof, *words.split()).words) == flat


def test_paint_follows_the_interval(simprof):
    picture = draw(simprof, "analyze", simprof.file("p", "a 9000\nb 150\nc 50\nd 12\ne 7\nf 1\n"))
    assert [picture[name].paint for name in "abcdef"] == ["firm", "firm", "rough", "rough", "faded", "faded"]
    assert picture.legend == ["firm", "rough", "doubted", "faded"]


CUT = {";".join(f"r{i}" for i in range(40)): 300, "main;load": 690, "main;log": 10}
CASES = {
    "independent": ([perf_text(drawn(1))], [], None),
    "another level": ([perf_text(drawn(1))], ["--confidence", "99%"], "its 99% interval"),
    "stride": ([perf_text(STACKS * 600)], [], "Lockstep is suspected."),
    "phases": ([perf_text(sorted(drawn(2)))], [], "long phases"),
    "bursts": ([perf_text([stack for stack in drawn(3, 1000) for _ in range(6)])], [], None),
    "unseen": ([perf_text(drawn(4))], ["--cpu-time", "4s"], "25% of the time is unseen."),
    "cut": ([folded(CUT)], [], "30% of the stacks seem cut at 40 frames"),
    "focus": ([perf_text(drawn(5))], ["--focus", "solve"], None),
    "runs that agree": ([perf_text(drawn(seed, 1000 * seed)) for seed in (1, 2, 3)], [], "3 runs: 6,000 samples"),
    "runs that differ": ([perf_text(drawn(seed, 2000, (20, 10, 15 * seed, 19, 1))) for seed in (1, 2, 3, 4)], [],
                         "The runs differ by more than sampling noise."),
    "runs that stand still": ([perf_text(STACKS[:1] * 500)] * 3, [], "The runs may agree by chance."),
}


@pytest.mark.parametrize("case", CASES)
def test_a_function_with_one_frame_has_the_inclusive_tables_interval(simprof, case):
    texts, options, words = CASES[case]
    files = [simprof.file(f"run{i}", text) for i, text in enumerate(texts)]
    picture = draw(simprof, "analyze", *files, *options)
    rows = simprof.json("analyze", *files, *options, "--inclusive")["functions"]
    assert len(rows) == len(picture.frames) - 1
    for row in rows:
        assert picture.interval(row["name"]) == pytest.approx([row["low"], row["high"]], rel=0.05, abs=1e-6), row
        assert picture.interval(row["name"]) == pytest.approx([row["low"], row["high"]], abs=0.00051), row
        assert picture[row["name"]].width == pytest.approx(1180 * row["share"], abs=1.01)
    assert words is None or words in picture.words


def test_long_phases_get_both_readings_and_their_own_paint(simprof):
    picture = draw(simprof, "analyze", simprof.file("p", perf_text(["main;load"] * 1000 + ["main;solve"] * 2000)))
    assert picture["load"].paint == "doubted" and picture.interval("load")[1] > 2 / 3
    assert picture.interval("load", "if phases") == pytest.approx([0.317, 0.350], abs=0.001)


def test_a_lock_that_only_callers_show_widens_the_frames(simprof):
    leaves = random.Random(1).choices(["copy", "hash"], k=3000)
    path = simprof.file("p", perf_text(f"main;{'aab'[i % 3]};{leaf}" for i, leaf in enumerate(leaves)))
    assert simprof.json("analyze", path)["lockstep"] == "none"
    assert draw(simprof, "analyze", path).interval("b")[1] > 0.5


def test_a_lock_that_only_the_table_shows_widens_them_too(simprof):
    callers = random.Random(1).choices("abcdefgh", k=3000)
    path = simprof.file("p", perf_text(f"main;{caller};spin" for caller in callers))
    assert simprof.json("analyze", path)["lockstep"] == "suspected"
    assert draw(simprof, "analyze", path).interval("a")[1] > 0.5


def test_a_caller_with_every_sample_does_not_hide_what_a_lock_does_to_pooled_runs(simprof):
    runs = [["main;a"] * (300 * i) + ["main;b"] * (1490 - 300 * i) + ["main;c"] * 10 for i in (1, 2, 3, 4)]
    files = [simprof.file(f"run{i}", perf_text(run)) for i, run in enumerate(runs)]
    row, = (row for row in simprof.json("analyze", *files)["functions"] if row["name"] == "c")
    assert row["high"] > 0.2 and draw(simprof, "analyze", *files).interval("c")[1] == pytest.approx(row["high"], 0.01)


@pytest.mark.parametrize("options", [[], ["--inclusive"], ["--ignore", "f2"]])
def test_the_table_does_not_change(simprof, options):
    rng = random.Random(1)
    stacks = [";".join(["main"] + [f"f{int(3000 ** rng.random())}" for _ in range(3)]) for _ in range(3000)]
    path = simprof.file("p", perf_text(stack for stack in stacks for _ in range(rng.randint(1, 4))))
    assert simprof.json("analyze", path, *options, "--flame", "f.svg") == simprof.json("analyze", path, *options)


NAMES = {b"<script>alert(1)</script>": "<script>alert(1)</script>", b"a]]>b&amp\"c'": "a]]>b&amp\"c'",
         b"bell\x07\x1b[31m": "bell\\x07\\x1b[31m", b"bad\xff\xc0": "bad\ufffd\ufffd", b"%s%n": "%s%n",
         "end\ufffe\uffff".encode(): "end\\ufffe\\uffff", "flip\u202eab".encode(): "flip\\u202eab",
         "関数".encode(): "関数", b"surrogate\xed\xa0\x80": "surrogate\ufffd\ufffd\ufffd"}
ODD_NAMES = b"main;plain 100\n" * 40 + b"".join(b"main;" + name + b" 500\n" for name in NAMES)


def test_names_stay_text(simprof):
    picture = draw(simprof, "analyze", simprof.file("<b>&\x01.folded", ODD_NAMES))
    assert {frame.name for frame in picture.frames} == {"all", "main", "plain", *NAMES.values()}
    assert picture.words.startswith("<b>&\\x01.folded:")
    assert len(picture.root.findall(f".//{SVG}script")) == 1


def test_long_names_keep_both_ends_and_labels_fit(simprof):
    long, marks = "start" + "é" * 5000 + "end", "x" + "\u0301" * 5000
    picture = draw(simprof, "analyze", simprof.file("p", folded({long: 10, marks: 10, "関" * 90: 10, "tiny": 3})))
    assert all(len(frame.name.encode()) <= 400 for frame in picture.frames)
    assert all(re.fullmatch("starté+…é+end", text) for text in (picture.frames[1].name, picture.frames[1].label))
    assert 0.8 < 2 * 7.25 * len(picture["関" * 90].label.replace("…", "")) / picture["関" * 90].width < 1


def test_a_large_profile_keeps_its_widest_frames_and_all_its_width(simprof):
    counts = {f"main;group{i % 7};leaf{i}": 1 + (i >= 30000) for i in range(36000)}
    picture = draw(simprof, "analyze", simprof.file("p", folded(counts)))
    stand_ins = [frame for frame in picture.frames if frame.paint == "hidden"]
    names = {frame.name for frame in picture.frames}
    assert len(picture.frames) == 1 + 10000 + len(stand_ins) and all(f"leaf{i}" in names for i in range(30000, 36000))
    assert sum(int(frame.name.split()[0].replace(",", "")) for frame in stand_ins) == 26008
    assert stand_ins[-1].x + stand_ins[-1].width + 1 == pytest.approx(1190, abs=0.02)
    assert "26,008 frames too narrow or too deep" in picture.words and "hidden" in picture.legend
    assert (simprof.folder / "flame.svg").stat().st_size < 2.5e6


def test_what_is_not_drawn_does_not_look_like_a_lock(simprof):
    rng = random.Random(1)
    deep = ";".join(["main"] * 500)
    picture = draw(simprof, "analyze", simprof.file("p", perf_text(f"{deep};f{rng.randrange(50)}" for _ in range(300))))
    assert len(picture.frames) == 502 and picture.interval("50 other callees")[0] > 0.95


def test_the_file_is_named_and_kept_safely(simprof):
    path = simprof.file("p.folded", "a 1\n")
    assert "ends in .svg" in simprof.refusal("analyze", path, "--flame", "flame.png")
    assert "--flame: cannot write" in simprof.refusal("analyze", path, "--flame", "absent/f.svg")
    older = simprof.file("f.svg", "older")
    simprof.refusal("analyze", "absent", "--flame", older)
    assert older.read_text() == "older"
    assert ElementTree.fromstring(simprof.text("analyze", path, "--flame", "-")).tag == f"{SVG}svg"


@pytest.mark.parametrize("options", [[], ["--by", "share"], ["--work", "2,3"], ["--threshold", "150%"]])
def test_frames_are_compared_as_inclusive_functions_are(simprof, options):
    files = [simprof.file(f"run{seed}", perf_text(drawn(seed, 4000, (20, 10, 50, 19, 1)) if seed < 4 else
                                                  drawn(seed, 5200, (60, 10, 50, 9, 1)))) for seed in range(8)]
    words = ["compare", "--before", *files[:4], "--after", *files[4:], *options]
    picture = draw(simprof, *words)
    rows = [row for row in simprof.json(*words, "--inclusive")["functions"] if row["name"] != "main"]
    assert {row["changed"] for row in rows} == {True, False}
    for row in rows:
        frame = picture[row["name"]]
        assert frame.paint == ("plain" if not row["changed"] else "grew" if row["ratio"] > 1 else "shrank")
        # step and multiply have the same samples and count once, which makes the family a little smaller.
        ends = map(float, re.search(r"ratio: (\S+) to (\S+)", frame.note).groups())
        assert list(ends) == pytest.approx([row["ratio_low"], row["ratio_high"]], rel=0.03)
    assert simprof.json(*words, "--flame", "f.svg") == simprof.json(*words)


def test_changes_have_marks_and_both_sides_have_width(simprof):
    before = simprof.file("old", folded({"main;gone": 2000, "main;same": 4000, "main;drift": 3997, "main;rare": 3}))
    after = simprof.file("new", folded({"main;come": 1000, "main;same": 4000, "main;drift": 5000}))
    picture = draw(simprof, "compare", before, after, "--period", "1ms", "--function", "same")
    assert [(frame.label, frame.paint) for frame in picture.frames[2:]] == [
        ("▲ come", "grew"), ("drift", "plain"), ("▼ gone", "shrank"), (None, "faded"), ("same", "plain")]
    assert (picture["gone"].width, picture["come"].width) == (117, 58)
    assert picture["gone"].note.startswith("2 s before, 0") and picture["gone"].note.endswith("disappeared")
    assert picture["drift"].note.endswith("change: differs") and picture["all"].note.startswith("10 s before, 10 s")
    assert "time changed beyond sampling noise, by more than a factor of 2." in picture.words
    assert picture.legend == ["grew", "shrank", "plain", "faded"]


def test_a_change_in_what_is_not_drawn_has_colour(simprof):
    deep = ";".join(["main"] * 500)
    files = [simprof.file(f"run{count}", folded({f"{deep};a": count, "other": 1000})) for count in (100, 1000)]
    picture = draw(simprof, "compare", *files)
    assert (picture["1 other callee"].paint, picture["other"].paint) == ("grew", "shrank")
    assert "A rise in one share lowers the others." in picture.words


def test_a_lock_colours_nothing(simprof):
    before, after = (simprof.file(name, perf_text([f"main;{name}"] * 2000)) for name in ("old", "new"))
    picture = draw(simprof, "compare", before, after)
    assert {frame.paint for frame in picture.frames} == {"plain"} and "Lockstep is suspected" in picture.words


def test_many_frames_of_few_functions_are_seldom_coloured_by_chance(simprof):
    rng, pairs, coloured = random.Random(1), 60, 0
    stacks = [";".join(f"{i:08b}") for i in range(256)]
    for _ in range(pairs):
        files = [simprof.file(name, folded(collections.Counter(rng.choices(stacks, k=12000)))) for name in "ab"]
        picture = draw(simprof, "compare", *files, "--threshold", "0")
        coloured += any(frame.paint in ("grew", "shrank") for frame in picture.frames)
    assert coloured <= 0.05 * pairs + 3 * (0.05 * 0.95 * pairs) ** 0.5


USER = """
const groups = [...document.querySelectorAll("#frames g")], seen = {};
const nameOf = group => group.firstChild.textContent.split("\\n")[0];
const look = () => Object.fromEntries(groups.filter(group => group.getBoundingClientRect().width > 0).map(
    group => [nameOf(group), [group.children[1].getBBox().width, group.children[2]?.textContent]]));
seen.opened = look();
groups.find(group => nameOf(group) === "load").children[1].dispatchEvent(new MouseEvent("click", {bubbles: true}));
seen.zoomed = look();
window.dispatchEvent(new KeyboardEvent("keydown", {key: "Escape"}));
seen.reset = look();
document.getElementById("search").value = "LOAD";
document.getElementById("search").dispatchEvent(new Event("input"));
seen.found = groups.filter(group => group.classList.contains("found")).map(nameOf);
seen.tally = document.getElementById("tally").textContent;
seen.markup = document.querySelectorAll("#frames b").length;
document.documentElement.setAttribute("data-seen", JSON.stringify(seen));
"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium")
def test_zoom_and_search_in_a_browser(simprof):
    counts = {"main;load;<b>x</b>": 10, "main;load;preload": 10, "main;solve;reload": 80, "main;solve": 900}
    picture = draw(simprof, "analyze", simprof.file("p", folded(counts)))
    text = (simprof.folder / "flame.svg").read_text()
    page = simprof.file("used.svg", text.replace("</svg>", f"<script><![CDATA[{USER}]]></script></svg>"))
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
             "--disable-component-update", "--disable-sync", f"--user-data-dir={simprof.folder / 'browser'}",
             "--window-size=1000,600", "--dump-dom"] + ["--no-sandbox"] * (os.geteuid() == 0)
    dom = subprocess.run(["chromium", *flags, page.as_uri()], capture_output=True, text=True, timeout=300).stdout
    seen = json.loads(html.unescape(re.search('data-seen="([^"]*)"', dom)[1]))
    assert seen["opened"] == {frame.name: [pytest.approx(frame.width, abs=0.01), frame.label]
                              for frame in picture.frames}
    assert seen["zoomed"] == {"all": [1179, "all"], "main": [1179, "main"], "load": [1179, "load"],
                              "<b>x</b>": [589, "<b>x</b>"], "preload": [589, "preload"]}
    assert {name: width for name, (width, _) in seen["reset"].items()} == {
        name: width for name, (width, _) in seen["opened"].items()}
    assert (seen["found"], seen["tally"], seen["markup"]) == (["load", "preload", "reload"], "3 frames, 10% of all", 0)
