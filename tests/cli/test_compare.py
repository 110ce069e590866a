"""The compare command. Its error rates are measured in tests/unit/test_change.c."""
import collections
import csv
import io
import random

import pytest
from figures import needs_gnuplot
from test_analyze import mixed, perf_text

TIMED = ["--period", "1ms"]
BASE = {"physics": 1201, "draw": 503, "input": 307}


def profile(simprof, name, rng, weights, samples):
    counts = collections.Counter(rng.choices(range(len(weights)), weights, k=samples))
    return simprof.file(name, "".join(f"main;f{function} {count}\n" for function, count in counts.items()))


def runs(simprof, side, counts, number=5, variation=0.02, **factors):
    """Folded files of a program whose functions are so many times slower."""
    rng = random.Random(side)
    return [f"--{side}"] + [simprof.file(f"{side}{run}", "".join(
        f"main;{name} {round(count * factors.get(name, 1) * rng.lognormvariate(0, variation))}\n"
        for name, count in counts.items())) for run in range(number)]


def sides(simprof, number=5, **factors):
    return runs(simprof, "before", BASE, number) + runs(simprof, "after", BASE, number, **factors) + TIMED


def verdicts(result):
    return {row["name"]: row["verdict"] for row in result["functions"] if row["verdict"] != "none"}


def page(simprof, *words, **options):
    text = simprof.text("compare", *words, **options)
    assert max(map(len, text.splitlines())) <= 80
    return " ".join(text.split())


def test_ten_times_the_samples_is_no_change(simprof):
    rng, weights = random.Random(1), [1 / rank for rank in range(1, 200)]
    pairs = [(profile(simprof, f"a{i}", rng, weights, 500), profile(simprof, f"b{i}", rng, weights, 5000))
             for i in range(40)]
    alarms = sum(simprof.json("compare", *pair, "--threshold", 0)["changed"] for pair in pairs)
    assert alarms <= 2 + 3 * (40 * 0.05 * 0.95) ** 0.5


def test_a_total_of_one_sample_has_no_bounds(simprof):
    simprof.file("one", perf_text(mixed(1)))
    result = simprof.json("compare", "one", "one")
    assert result["total"]["ratio_low"] == 0
    assert "1.00 times as long, though any ratio would fit" in result["conclusion"]


def test_a_change_is_found_and_can_fail_a_build(simprof):
    simprof.file("old", "a 1700\nb 8300\ngone 200\n")
    simprof.file("new", "a 2100\nb 8100\n")
    result = simprof.json("compare", "old", "new", "--by", "share", "--threshold", 0)
    rows = {row["name"]: row for row in result["functions"]}
    assert {name for name, row in rows.items() if row["changed"]} == {"a", "b", "gone"}
    assert (rows["gone"]["after"], result["covers"]) == (0, "sampling")
    # Wald's interval at 1 - 0.05 / 3, which is near enough at these counts.
    assert (rows["a"]["low"], rows["a"]["high"]) == pytest.approx((0.0262, 0.0522), abs=3e-4)
    words = page(simprof, "old", "new", "--fail-on-change", status=3)
    assert "sampling noise only" in words and "The gate fails: gone disappeared" in words
    assert "a rise in one lowers the others" in words and "+3.9 +2.6 to +5.2 1.30 differs" in words
    assert "four times in five. The gate passes" in page(simprof, "old", "old", "--fail-on-change")


def test_several_runs_cover_the_programs_own_variation(simprof):
    for name, hits in zip("abcdefghi", [3013, 3607, 3301, 3502, 3105, 3411, 6003, 6307, 6109]):
        simprof.file(name, f"hot {hits}\nrest {10000 - hits}\n")
    assert simprof.json("compare", "a", "d")["functions"][0]["differs"]
    result = simprof.json("compare", "--before", "a,b,c", "--after", "d", "--after", "e", "--after", "f")
    assert (result["changed"], result["covers"], len(result["after"])) == (False, "runs", 3)
    assert simprof.json("compare", "--before", *"abc", "--after", *"ghi")["changed"]
    assert simprof.json("compare", "--before", "a,b,c,d,e,f", "--after", "g")["changed"]


def test_each_folded_file_can_have_its_own_count(simprof):
    simprof.file("old", "a 10000000\nb 30000000\n")
    simprof.file("new", "a 20000000\nb 30000000\n")
    assert "--samples" in simprof.refusal("compare", "old", "new")
    result = simprof.json("compare", "old", "new", "--samples", 40, "--samples", 50)
    assert (result["before"][0]["samples"], result["after"][0]["samples"], result["changed"]) == (40, 50, False)


@pytest.mark.parametrize("words", [[], ["a"], ["a", "a", "a"], ["--before", "a"], ["--before", "", "--after", "a"]])
def test_both_sides_are_needed(simprof, words):
    simprof.file("a", "f 1\n")
    assert "give two profiles" in simprof.refusal("compare", *words)


def test_slower_everywhere_fails_unless_it_did_more_work(simprof):
    files = sides(simprof, physics=1.5, draw=1.5, input=1.5)
    result = simprof.json("compare", *files, "--fail-on-growth", status=3)
    total = result["total"]
    assert result["by"] == "time" and total["ratio_low"] < 1.5 < total["ratio_high"] < 1.6
    assert total["before_s"] == pytest.approx(sum(run["samples"] for run in result["before"]) / 5000)
    assert f"takes {total['ratio']:.2f} times as long, {total['ratio_low']:.2f} to" in result["conclusion"]
    assert "scales together" in result["conclusion"] and "--by share" in result["conclusion"]
    for options in ["--by", "share"], ["--work", "100,150"], ["--threshold", "60%"]:
        assert not simprof.json("compare", *files, "--fail-on-change", *options)["changed"]
    assert "under the threshold" in page(simprof, *files, "--threshold", "60%")
    simprof.run("compare", *files, "--fail-on-change", "--threshold", "45%", status=3)


def test_only_the_function_that_changed_is_blamed(simprof):
    files = sides(simprof, physics=0.5)
    result = simprof.json("compare", *files, "--fail-on-growth")
    assert verdicts(result) == {"physics": "shrank"} and not result["total"]["scales_together"]
    assert len(verdicts(simprof.json("compare", *files, "--by", "share"))) == 3
    simprof.run("compare", *files, "--fail-on-change", status=3)
    simprof.run("compare", *files, "--fail-on-change", "--function", "draw", "--function", "input")
    simprof.run("compare", *files, "--fail-on-change", "--function", "physics", status=3)
    assert "fails nothing" in simprof.run("compare", *files, "--function", "physics").stderr
    rows = list(csv.DictReader(io.StringIO(simprof.text("compare", *files, "--format", "csv"))))
    assert float(rows[0]["ratio"]) == pytest.approx(result["functions"][0]["ratio"])


def test_one_run_a_side_needs_a_factor_of_two(simprof):
    result = simprof.json("compare", *sides(simprof, 1, draw=1.5), "--fail-on-change")
    assert verdicts(result) == {"draw": "differs"} and "takes about 3 runs a side" in result["conclusion"]
    assert verdicts(simprof.json("compare", *sides(simprof, 3, draw=1.5))) == {"draw": "grew"}
    assert verdicts(simprof.json("compare", *sides(simprof, 1, draw=3))) == {"draw": "grew"}
    simprof.file("old", "a 6001\nb 4000\n")
    simprof.file("new", "a 8501\nb 1500\n")
    assert verdicts(simprof.json("compare", "old", "new")) == {"a": "grew", "b": "shrank"}


@pytest.mark.parametrize("baselines", [2, 6])
def test_more_baselines_keep_what_each_would_show(simprof, baselines):
    files = runs(simprof, "before", BASE, baselines, 0.3) + runs(simprof, "after", BASE, 1, draw=6)
    assert verdicts(simprof.json("compare", *files, *TIMED))["draw"] == "grew"


def test_a_weak_gate_says_how_many_runs_it_needs(simprof):
    def gate(number, status):
        few = {"physics": 31, "draw": 12}
        files = runs(simprof, "before", few, number) + runs(simprof, "after", few, number)
        return simprof.json("compare", *files, *TIMED, "--fail-on-growth", status=status)

    weak = gate(1, 4)
    needed = weak["gate"]["runs_needed"]
    assert f"missed a doubling of physics. It needs about {needed} runs a side" in weak["conclusion"]
    assert gate(needed, 0)["gate"]["detectable_ratio"] <= 2


def test_strays_do_not_eat_the_power(simprof):
    def width(strays):
        counts = {**BASE, **{f"stray{i}": 1 for i in range(strays)}}
        counts.update({name: 100 * count for name, count in BASE.items()})
        files = runs(simprof, "before", counts, 3) + runs(simprof, "after", counts, 3)
        row = simprof.json("compare", *files, *TIMED)["functions"][0]
        return row["ratio_high"] / row["ratio_low"] - 1

    assert width(1000) < 1.1 * width(0)


def test_a_function_can_appear(simprof):
    files = runs(simprof, "before", BASE, 3) + runs(simprof, "after", {**BASE, "log": 25}, 3)
    result = simprof.json("compare", *files, *TIMED)
    assert verdicts(result) == {"log": "appeared"} and "log, which appeared" in result["conclusion"]
    assert result["functions"][0]["ratio"] is None and result["functions"][0]["ratio_low"] > 1


def test_a_lock_hides_neither_the_total_nor_what_several_runs_show(simprof):
    for name, late in ("old", 500), ("new", 2000):
        simprof.file(name, perf_text((i / 1000, "early" if i < 500 else "late") for i in range(500 + late)))
    result = simprof.json("compare", "old", "new", "--fail-on-growth", status=3)
    assert result["before"][0]["lockstep"] == "suspected" and result["total"]["changed"] and not verdicts(result)
    files = "--before", "old,old,old", "--after", "new,new,new"
    assert verdicts(simprof.json("compare", *files)) == {"late": "grew"}
    assert "part of their variation" in page(simprof, *files)


def test_a_second_rate_confirms_a_lock(simprof):
    simprof.file("locked", perf_text((i / 1000, "b") for i in range(1000)))
    simprof.file("free", perf_text(mixed(625, gap=0.0016), 1600000))
    assert "these changes confirm the lock" in page(simprof, "locked", "free")


@pytest.mark.parametrize("words, message", [
    (["--by", "time"], "--period"), (["--work", "1,2"], "--period"), (["--work", "1", *TIMED], "before and after"),
    (["--work", "0,2", *TIMED], "--work"), (["--work", "1,2", "--by", "share"], "cannot go with"),
    (["--function", "physic"], "did you mean 'physics'"), (["--threshold", "5"], "5%")])
def test_bad_options(simprof, words, message):
    simprof.file("a", "physics 31\ndraw 12\n")
    assert message in simprof.refusal("compare", "a", "a", *words)


@needs_gnuplot
def test_ratios_are_plotted_even_where_they_are_endless(simprof):
    files = runs(simprof, "before", {**BASE, "gone": 90}) + runs(simprof, "after", {**BASE, "new": 90})
    simprof.run("compare", *files, *TIMED, "--plot", "ratios.svg")
    assert all(word in (simprof.folder / "ratios.svg").read_text() for word in ["times as long", "(total)", "gone"])


@pytest.mark.parametrize("before, after, status, changes", [
    ("gate/base*", "gate/slow*", 3, dict.fromkeys(BASE, "grew")),
    ("gate/base*", "gate/fast*", 0, {"physics": "shrank"}),
    ("repeats/phases/0[1-5]*", "repeats/phases-slow/*", 3, {"collatz": "grew"}),
    ("repeats/zlib/0[1-5]*", "repeats/zlib-slow/*", 3, {"crc32_z": "grew"})])
def test_real_changes(simprof, recordings, before, after, status, changes):
    files = "--before", *recordings.glob(before), "--after", *recordings.glob(after)
    assert verdicts(simprof.json("compare", *files, "--fail-on-growth", status=status)) == changes
