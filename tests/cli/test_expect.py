"""analyze --expect, on profiles whose counts are known."""
import json
import math

import pytest


def truth(shares, symbols=False, **settings):
    functions = [{"name": name, "true_share": share} | ({"symbol": f"fn_{name}"} if symbols else {})
                 for name, share in shares.items()]
    return json.dumps({"functions": functions} | ({"command": "play", "settings": settings} if settings else {}))


def check(simprof, counts, expected, *options, status):
    simprof.file("p.folded", "".join(f"{stack} {count}\n" for stack, count in counts.items()))
    simprof.file("truth.json", expected)
    return simprof.json("analyze", "p.folded", "--expect", "truth.json", *options, status=status)


SQUARE = truth({"hot": 0.2, "rest": 0.8})


@pytest.mark.parametrize("hot, rest, status, words", [
    (2011, 7990, 0, "is consistent"), (2503, 7498, 3, "gives hot 25%, for a true 20%"), (1, 1000, 3, "contradicts"),
    (5, 16, 4, "too short to tell"), (19, 2, 3, "contradicts")])
def test_the_three_answers(simprof, hot, rest, status, words):
    assert words in check(simprof, {"hot": hot, "rest": rest}, SQUARE, status=status)["conclusion"]


@pytest.mark.parametrize("samples, share", [(401, 0.2), (5003, 0.01), (3001, 0.5), (53, 0.1)])
def test_false_alarms_by_the_exact_binomial(simprof, samples, share):
    hot = round(samples * share)
    simprof.file("p.folded", f"hot {hot}\nrest {samples - hot}\n")
    simprof.file("truth.json", truth({"hot": share, "rest": 1 - share}))
    row = simprof.json("analyze", "p.folded", "--expect", "truth.json", "--tolerance", "0", status=None)
    row = row["expect"]["functions"][0]
    low, high = round(row["allowed_low"] * samples), round(row["allowed_high"] * samples)

    def outside(low, high):
        return 1 - sum(math.exp(math.lgamma(samples + 1) - math.lgamma(k + 1) - math.lgamma(samples - k + 1) +
                                k * math.log(share) + (samples - k) * math.log(1 - share))
                       for k in range(low, high + 1))

    # Two functions and the samples elsewhere share the rate, and the range is no wider than that needs.
    assert outside(low, high) <= 0.001 / 3
    assert outside(low, high - 1) > 0.001 / 6 and (low == 0 or outside(low + 1, high) > 0.001 / 6)


def test_the_stated_margin_is_what_fails(simprof):
    margin = check(simprof, {"hot": 2001, "rest": 8000}, SQUARE, status=0)["expect"]["margin"]
    off = math.ceil(10001 * (0.2 + margin)) + 1
    check(simprof, {"hot": off, "rest": 10001 - off}, SQUARE, status=3)
    check(simprof, {"hot": off, "rest": 10001 - off}, SQUARE, "--tolerance", "2%", status=0)
    check(simprof, {"hot": 2001, "rest": 8000}, SQUARE, "--precision", "1%", status=4)
    check(simprof, {"hot": 2000001, "rest": 8000000}, SQUARE, "--samples", 10000001, "--tolerance", "0", status=0)


def test_names_callees_waits_and_the_runtime(simprof):
    counts = {"main.fn_hot": 150, "main.fn_hot;runtime.nanotime": 51, "Workload.fn_rest": 400, "fn_rest (w.py:9)": 401,
              "fn_rest;fn_nap;nanosleep": 700, "(idle)": 5000, "start;load": 90}
    emitted = truth({"hot": 0.2, "rest": 0.8}, symbols=True, clock="cpu")
    found = check(simprof, counts, "py-spy> Sampling\n" + emitted + "\npy-spy> Wrote", status=0)["expect"]
    assert (found["samples"], found["samples_elsewhere"]) == (1002, 90)
    assert [f["share"] for f in found["functions"]] == pytest.approx([201 / 1002, 801 / 1002])
    assert "none of these functions" in check(simprof, counts | {"[unknown]": 3000}, emitted, status=3)["conclusion"]


def test_inclusive_and_partial_truths(simprof):
    counts = {"main;a;a": 301, "main;b": 500, "other": 200}
    check(simprof, counts, truth({"main": 0.8, "a": 0.3, "b": 0.5, "other": 0.2}, inclusive=True), status=0)
    check(simprof, counts, truth({"main": 1, "a": 0.3, "b": 0.5, "other": 0.2}, inclusive=True), status=3)
    check(simprof, counts, truth({"a": 0.3}), status=0)
    check(simprof, counts, truth({"a": 0.5}), status=3)
    check(simprof, counts, truth({"main": 0.8}), "--inclusive", status=0)


def test_the_truth_that_play_prints(simprof):
    played = simprof.text("play", "--duration", "0.2s", "--format", "json")
    hot = round(1001 * json.loads(played)["functions"][0]["true_share"])
    check(simprof, {"hot": hot, "rest": 1001 - hot}, played, "--samples", 1001, status=0)
    assert simprof.text("analyze", "p.folded", "--expect", "truth.json", "--format", "csv").count("consistent") == 2


@pytest.mark.parametrize("text, words", [
    ("hot 20%", "no JSON"), ("{}", "no \"functions\""), ('{"functions": [{"name": "a", "true_share": 20}]}', "0 to 1"),
    (truth({"a": 0.7, "b": 0.7}), "--inclusive"), ('{"functions": [', "truth.json")])
def test_a_bad_truth(simprof, text, words):
    simprof.file("p.folded", "a 5\nb 7\n")
    assert words in simprof.refusal("analyze", "p.folded", "--expect", simprof.file("truth.json", text))
