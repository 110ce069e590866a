"""Each lesson's claims against its own figures, and the demo command."""
import html.parser
import json
import math
import os
import re
import shlex
import shutil
import subprocess

import pytest

from conftest import PROGRAM
from figures import about_share, assert_mean, assert_rmse, by_name, needs_gnuplot

CHECKS = {}


def claims(*phrases):
    """Registers a lesson's check. The phrases tie it to the words that it checks."""
    def register(check):
        CHECKS[check.__name__] = (phrases, check)
    return register


def functions(results, name):
    return [by_name(result)[name] for result in results]


def coverage(function, method="wilson"):
    return function["intervals"][method]["coverage"]


def keeps_its_promise(function, method, trials):
    return coverage(function, method) >= 0.95 - 4 * math.sqrt(0.95 * 0.05 / trials)


@claims("four runs in five never see", "no bias", "More samples do not help")
def aliasing(short, long, random):
    for hot in functions(short + long, "hot"):
        assert hot["missed"] == about_share(0.8, 2000) and hot["mean"] == pytest.approx(1 - hot["missed"])
        assert_mean(hot, 0.2)
    assert_rmse(by_name(random[0])["hot"], 0.004)


@claims("about 60 times", "on a grid, 5% stays locked", "At 50% both", "over 30 times", "timers are sound")
def jitter(little, swept, detuned):
    assert [result["finding"] for result in little] == ["noisy", "locked", "sound"]
    assert (by_name(little[0])["hot"]["rmse_theory"] / 0.004) ** 2 == pytest.approx(60, abs=5)
    most = functions([result for result in swept if result["jitter"] == 0.5], "hot")
    assert [hot["design_effect"] for hot in most] == pytest.approx([1, 1], abs=0.02)
    fixed, jittered = functions(detuned, "hot")
    assert jittered["rmse"] > 30 * fixed["rmse"]


@claims("every 2.5 s", "from 0% to about 50%", "no waves")
def beat(windowed, whole):
    assert [result["windows"]["beat_s"] for result in windowed] == [2.5, None]
    busy = by_name(windowed[0]["windows"])["busy"]
    assert (busy["lowest"], busy["highest"]) == pytest.approx((0, 0.5), abs=0.03)
    assert by_name(whole[0])["busy"]["rmse"] < 0.001


@claims("960 Hz, comes back as a false 40 Hz", "only odd", "every fifth is missing", "true line at 320 Hz")
def spectrum(half, fifth, jittered):
    lines = [{line["harmonic"]: line for line in step[0]["spectrum"]["lines"]} for step in (half, fifth, jittered)]
    assert list(lines[0]) == [1, 3, 5, 7, 9, 11, 13, 15] and list(lines[1])[:6] == [1, 2, 3, 4, 6, 7]
    assert (lines[0][3]["frequency_hz"], lines[0][3]["alias_hz"]) == (960, 40)
    assert lines[0][3]["sampled_amplitude"] == pytest.approx(2 / (3 * math.pi), rel=0.02)
    floor = jittered[0]["spectrum"]["floor"]
    assert floor > 100 * half[0]["spectrum"]["floor"]
    assert [line["sampled_amplitude"] for line in lines[2].values()] == pytest.approx([2 / math.pi] + [0] * 7,
                                                                                      abs=4 * floor)


@claims("A perfect timer locks", "RMSE of 0.4 points")
def nyquist(perfect, noisy):
    assert perfect[0]["finding"] == "locked"
    assert_mean(by_name(noisy[0])["check"], 0.2)
    assert_rmse(by_name(noisy[0])["check"], 0.004)


@claims("off by 70%", "one run of seven", "RMSE of 1.3 points")
def inlined(apart, grouped):
    sites = [function for function in apart[0]["functions"] if "@" in function["name"]]
    assert len(sites) == 100 and round(sum(site["rmse"] / site["true_share"] for site in sites) / 100, 1) == 0.7
    assert round(100 / sum(site["missed"] for site in sites)) == 7
    assert_rmse(by_name(grouped[0])["check"], 0.013)


@claims("under 90% of runs", "near 95%", "one run of five", "keeps its promise")
def intervals(independent, few, dependent):
    assert coverage(by_name(independent[0])["hot"]) == about_share(0.95, 2000)
    rare, hot = by_name(few[0])["rare"], by_name(dependent[0])["hot"]
    assert coverage(rare, "wald") < 0.9 and coverage(rare) == about_share(0.95, 2000)
    assert coverage(hot) == about_share(0.2, 500)
    assert keeps_its_promise(hot, "robust", 500) and hot["intervals"]["robust"]["width"] < 0.5


@claims("whatever the rate and the jitter", "0% or 100%")
def tick(precise, ticked):
    assert precise[0]["finding"] == "sound" and len(ticked) == 2
    for hot in functions(ticked, "hot"):
        assert hot["mean"] == pytest.approx(1 - hot["missed"]) and 0 < hot["mean"] < 1


@claims("gains as many samples as it loses", "over 90% of the blame", "can lose every sample")
def skid(on_time, on_misses, uneven):
    for function in on_time[0]["functions"]:
        assert_mean(function, function["true_share"])
    compute, lookup = by_name(on_misses[0])["compute"], by_name(uneven[0])["lookup"]
    assert compute["true_share"] == 0 and compute["mean"] > 0.9
    assert lookup["true_share"] > 0.2 and lookup["missed"] == 1


@claims("five cycles of six", "83%", "fourth nop", "names the right ones", "all seven look alike")
def retirement(interrupted, precise, skidding):
    for result, (first, second) in [(interrupted[0], ("nop[1]", "nop[5]")), (precise[0], ("load", "nop[4]"))]:
        assert_mean(by_name(result)[first], 5 / 6)
        assert_mean(by_name(result)[second], 1 / 6)
    assert [round(function["mean"], 1) for function in skidding[0]["functions"]] == [0.1] * 7


@claims("under 1% reads as over 60%", "narrower interval", "lost samples")
def safepoint(short, long):
    before, after = functions(short + long, "set-result")
    assert before["true_share"] < 0.01 and min(before["mean"], after["mean"]) > 0.6 and coverage(after) == 0
    assert after["intervals"]["wilson"]["width"] < before["intervals"]["wilson"]["width"] / 9
    assert short[0]["lost"] > 0


@claims("Both profiles are accurate", "at 58%", "does not exist", "half as long again")
def blocked(cpu, wall):
    assert cpu[0]["finding"] == wall[0]["finding"] == "sound"
    assert round(by_name(cpu[0])["render"]["true_share"], 2) == 0.58 and "query" not in by_name(cpu[0])
    assert round(by_name(wall[0])["query"]["mean"] / by_name(wall[0])["render"]["mean"], 1) == 1.5


@claims("half as long again", "off by 25 points", "a few samples do better", "nearly free", "both error and cost")
def tracing(short_calls, long_calls):
    every_call, outer_calls = (short_calls[0]["tracing"][key] for key in ("every_call", "outer_calls"))
    assert (round(every_call["overhead"], 1), round(every_call["error"], 2)) == (0.5, 0.25)
    assert every_call["overtaken_after_s"] < 10 * short_calls[0]["period_s"]
    assert outer_calls["overhead"] < 0.001 and outer_calls["functions_seen"] < every_call["functions_seen"]
    traced = long_calls[0]["tracing"]["every_call"]
    assert traced["error"] < long_calls[0]["tracing"]["sampling_error"]
    assert traced["overhead"] < long_calls[0]["overhead"]


@claims("0.3%", "even the p99 misses it", "it has 57%", "every such frame", "about one in four")
def jank(fast, slow):
    latency, rare = fast[0]["latency"], slow[0]["latency"]
    gc = by_name(latency)["gc"]
    assert (latency["cause"], round(gc["share"], 3), round(gc["late_share"], 2), gc["caught"]) == ("gc", 0.003, 0.57, 1)
    assert latency["p99_s"] < 1 / 60 < latency["longest_s"]
    assert by_name(rare)["gc"]["caught"] == about_share(0.012 * 19, rare["late_passes"] * rare["trials"])


@claims("1.5 instructions a cycle", "about 0.4 for chase", "nearly 3 for multiply")
def correlation(slow, fast):
    assert [round(function["rate"], 1) for function in slow[0]["correlation"]["functions"]] == [1.5] * 3
    rates = by_name(fast[0]["correlation"])
    assert (round(rates["chase"]["rate"], 1), round(rates["multiply"]["rate"], 1)) == (0.4, 2.9)


@claims("about 2.5 CPUs' worth", "about 8 to 1", "80 to 20", "gets both right")
def shared(parallel, twins):
    serial = by_name(parallel[0])["serial"]
    assert serial["mean"] / (1 - serial["mean"]) == pytest.approx(8, abs=0.5)
    assert [result["thread_fault"] for result in parallel + twins] == ["merging", None, "race", None]
    assert_mean(by_name(twins[0])["left"], 0.8)
    assert parallel[1]["finding"] == twins[1]["finding"] == "sound"


@claims("never samples one", "a quarter of their time", "as 20%", "account for less", "sees them all")
def short(own, outliving):
    perf, go = functions(own, "request")
    assert perf["highest"] == 0 and go["mean"] == pytest.approx(0.2, abs=0.01)
    assert go["mean"] * own[1]["accounted"] / go["true_share"] == pytest.approx(0.25, abs=0.01)
    assert [result["accounted"] for result in own + outliving] == pytest.approx([0.5, 0.62, 1, 1], abs=0.01)
    assert [result["finding"] for result in outliving] == ["sound", "sound"]


@claims("hardly ever sampled", "a 4.8% function", "under 0.2% with a tight", "second takes its samples")
def woken(node, undisturbed):
    first, second = by_name(node[0])["first"], by_name(node[0])["second"]
    assert first["true_share"] == pytest.approx(0.048, abs=0.0005) and first["highest"] < 0.002
    assert first["intervals"]["wilson"]["width"] < 0.002 and coverage(first) == 0
    assert second["mean"] - second["true_share"] > 0.035
    assert (node[0]["finding"], undisturbed[0]["finding"]) == ("biased", "sound")


@claims("locks onto", "the estimate is right and its interval holds")
def record(modelled):
    assert [result["finding"] for result in modelled] == ["locked", "sound"]
    hot = by_name(modelled[1])["hot"]
    assert hot["rmse"] < 0.02 and keeps_its_promise(hot, "robust", 500)


def test_the_last_lessons_exercise_runs_as_printed(simprof):
    """Only a quiet machine locks, so that is left to the tests of real perf."""
    if not shutil.which("perf") or subprocess.run("perf record -e cpu-clock:u -o probe.data true", shell=True,
                                                  cwd=simprof.folder, capture_output=True).returncode:
        pytest.skip("perf is missing, or may not record here")
    plain, read, cured = (step["try"] for step in simprof.json("demo", "record")["lessons"][0]["steps"][1:])
    env = {**os.environ, "PATH": os.path.dirname(PROGRAM) + os.pathsep + os.environ["PATH"],
           "HOME": str(simprof.folder)}

    def output(command):
        return subprocess.run(command, shell=True, cwd=simprof.folder, env=env, capture_output=True, text=True,
                              check=True).stdout
    assert "hot" in output(plain) and "Timing: fixed" in output(read)
    staggered = json.loads(output(cured.replace(" -- ", " --confidence 99.999% --format json -- ")))
    hot, rest = by_name(staggered)["hot"], by_name(staggered)["rest"]
    assert hot["low"] < 0.2 * (hot["share"] + rest["share"]) < hot["high"] and staggered["timing"] == "staggered"


def test_every_lesson_has_a_check(simprof):
    assert [lesson["name"] for lesson in simprof.json("demo")["lessons"]] == list(CHECKS)
    assert sorted(entry["name"] for entry in simprof.json("list", "lessons")["entries"]) == sorted(CHECKS)


@pytest.mark.parametrize("name", CHECKS)
def test_claims(simprof, name):
    lesson, = simprof.json("demo", name)["lessons"]
    phrases, check = CHECKS[name]
    assert [phrase for phrase in phrases if phrase not in lesson["answer"]] == []
    check(*(step["output"]["results"] for step in lesson["steps"] if "run" in step))


@needs_gnuplot
def test_a_printed_command_gives_the_printed_output(simprof):
    page = simprof.text("demo", "aliasing", "jitter")
    commands = re.findall(r"^\$ simprof ((?:.*\\\n)*.*)$", page, re.MULTILINE)
    assert len(commands) == 6 and max(map(len, page.splitlines())) <= 80
    for command in commands:
        assert simprof.text(*shlex.split(command.replace("\\\n", ""))) in page


def test_a_lesson_runs_without_gnuplot(simprof):
    without = {"env": {**os.environ, "PATH": str(simprof.folder)}}
    done = simprof.run("demo", "aliasing", **without)
    assert "What follows" in done.stdout and "--plot" not in done.stdout and "gnuplot" in done.stderr
    assert simprof.run("demo", "aliasing", "--html", "page.html", **without).stderr == ""
    assert "gnuplot" in simprof.run("demo", own_lesson(simprof, "simprof"), "--html", "page.html", **without).stderr


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.ids, self.links, self.text = [], [], [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.ids += [value for key, value in attributes if key == "id"]
        self.links += [value for key, value in attributes if key in ("href", "xlink:href", "src")]

    def handle_data(self, data):
        self.text += data


def test_the_web_page_stands_alone(simprof):
    simprof.run("demo", "aliasing", "record", "--html", "page.html")
    page = Page(simprof.folder / "page.html")
    assert page.tags.count("section") == 2 and page.links == ["data:,", "#lesson-1", "#lesson-2"]
    assert "simprof record --rate" in page.text


def own_lesson(simprof, run):
    return simprof.file("own.yaml", f"question: Is a <b> & b?\nsteps:\n  - say: Look.\n    run: {run}\n"
                                    "    plot: true\nanswer: <script>alert(1)</script>\n")


@needs_gnuplot
def test_a_lesson_of_ones_own_stays_text_and_writes_nothing(simprof):
    lesson = own_lesson(simprof, "simprof --workload '<i>=1ms,b=2ms' --trials 5 --per-trial runs.csv")
    assert "<i>" in simprof.text("demo", lesson)
    simprof.run("demo", lesson, "--html", "page.html")
    page = Page(simprof.folder / "page.html")
    assert page.tags.count("script") == 2 and "svg" in page.tags and "i" not in page.tags
    assert "Is a <b> & b?" in page.text
    assert sorted(path.name for path in simprof.folder.iterdir()) == ["own.yaml", "page.html"]


@pytest.mark.parametrize("run, named", [("rm x", "start this with simprof"), ("simprof demo own.yaml", "another"),
                                        ("simprof --period 1", "--period"), ("simprof 'a", "quot"),
                                        ("simprof record -- true", "under try"), ("simprof explore", "under try")])
def test_a_bad_lesson_is_refused(simprof, run, named):
    message = simprof.refusal("demo", own_lesson(simprof, run))
    assert "own.yaml:4: run: " in message and named in message


@pytest.mark.parametrize("change, named", [
    ({"show": ["clok"]}, "'clock'"), ({"show": ["spectrum"]}, "option of that view"), ({"run": "simprof"}, "VALUE"),
    ({"run": "simprof sweep --period VALUE"}, "not sweep"), ({"values": ["1"]}, "--period"), ({"names": ["a"]}, "each"),
    ({"start": "3ms"}, "one of the values"), ({"function": "cold"}, "'cold'"), ({"values": ["1ms"] * 25}, "24")])
def test_a_bad_picture_is_refused(simprof, change, named):
    picture = {"say": "Look.", "run": "simprof --trials 5 --period VALUE", "show": ["clock"], "slider": "Period",
               "values": ["1ms", "2ms"], **change}
    lesson = {"question": "Q?", "picture": picture, "steps": [{"say": "Go.", "try": "ls"}], "answer": "A."}
    message = simprof.refusal("demo", simprof.file("own.yaml", json.dumps(lesson)), "--html", "page.html")
    assert "own.yaml:1: " in message and named in message


def test_an_unknown_lesson_gets_a_suggestion(simprof):
    assert "aliasing" in simprof.refusal("demo", "alising")
