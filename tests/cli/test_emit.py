"""play --emit: the programs build, run, and report what they were asked to do."""
import json
import shutil
import subprocess

import pytest

RECIPES = {
    "c": ("w.c", ["cc", "-O2", "-Wall", "-Wextra", "-Werror", "-pthread", "w.c", "-o", "w", "-lm"], ["./w"]),
    "go": ("w.go", ["go", "build", "w.go"], ["./w"]),
    "python": ("w.py", None, ["python3", "w.py"]),
    "javascript": ("w.js", None, ["node", "w.js"]),
    "java": ("Workload.java", ["javac", "Workload.java"], ["java", "-cp", ".", "Workload"]),
}
NAMES = ["main", "class", "a b", "a-b", "a_b", "9", "é😀", "\"\\u000a ??/ */ %s %d $body ${x} `\n'''", "x" * 300]
EVERYTHING = {"threads": [
    {"name": "one", "period": "40ms", "steps": [
        {"name": "outer", "repeat": 2, "steps": [
            {"name": "twice", "time": "lognormal:1ms:0.2ms"}, {"name": "read", "time": "1ms", "blocked": True}]},
        {"name": "twice", "time": "40us", "repeat": 25},
        {"name": "rare", "time": "normal:3ms:0.5ms", "every": 3},
        {"name": "maybe", "time": "uniform:1ms:3ms", "chance": "50%"},
        {"name": "pooled", "time": "exponential:1ms", "threads": 2},
        {"name": "fresh", "time": "0.5ms", "threads": 1, "fresh": True, "repeat": 2}]},
    {"name": "two", "count": 2, "period": "40ms", "steps": [{"name": name, "time": "0.2ms"} for name in NAMES]}]}


def play(simprof, language, *options, arguments=()):
    source, build, run = RECIPES[language]
    if not shutil.which((build or run)[0]):
        pytest.skip(f"there is no {language}")
    simprof.file(source, simprof.text("play", "--emit", language, *options))
    if build:
        subprocess.run(build, cwd=simprof.folder, check=True)
    done = subprocess.run([*run, *arguments], cwd=simprof.folder, check=True, capture_output=True, text=True)
    assert done.stderr == ""
    return json.loads(done.stdout)


@pytest.mark.parametrize("language", RECIPES)
def test_every_kind_of_step_and_any_name(simprof, language):
    simprof.file("w.json", json.dumps(EVERYTHING, ensure_ascii=False))
    truth = play(simprof, language, "--workload", "w.json", arguments=["1.5"])
    functions = {function["name"]: function for function in truth["functions"]}
    assert set(functions) == {"outer", "twice", "rare", "maybe", "pooled", "fresh", *NAMES}
    assert len({function["symbol"] for function in functions.values()}) == len(functions)
    assert truth["elapsed_s"] >= 1.5 and functions.pop("outer")["true_share"] == 0
    assert sum(function["true_share"] for function in functions.values()) == pytest.approx(1, abs=1e-4)
    assert all(function["wall_s"] >= function["cpu_s"] > 0 for function in functions.values())
    # Work sets the pace, so steps of constant length keep their proportions however busy the machine is.
    small = sum(functions[name]["cpu_s"] for name in NAMES)
    assert 0 < small <= 1.5 * 2 * 39 * len(NAMES) * 200e-6
    assert functions["twice"]["cpu_s"] / functions["fresh"]["cpu_s"] == pytest.approx(3, rel=0.3)


@pytest.mark.parametrize("language", RECIPES)
def test_inclusive_shares_of_wall_time(simprof, language):
    simprof.file("w.yaml", "steps: [{name: outer, steps: [{name: a, time: 30ms}, {name: nap, time: 50ms, blocked: true}"
                           "]}, {name: b, time: 20ms}]")
    truth = play(simprof, language, "--workload", "w.yaml", "--inclusive", "--clock", "wall", "--duration", "1s")
    shares = {function["name"]: function["true_share"] for function in truth["functions"]}
    assert shares["outer"] == pytest.approx(shares["a"] + shares["nap"], abs=1e-5)
    assert shares == pytest.approx({"outer": 0.8, "a": 0.3, "nap": 0.5, "b": 0.2}, abs=0.12)


def test_like_functions_stay_apart(simprof):
    play(simprof, "c", "--workload", "a=1ms,b=1ms", "--duration", "10ms")
    table = subprocess.run(["nm", "w"], cwd=simprof.folder, capture_output=True, text=True).stdout.splitlines()
    assert len({line.split()[0] for line in table if line.endswith((" fn_a", " fn_b"))}) == 2


def test_what_cannot_be_emitted(simprof):
    simprof.file("trace.json", '[{"name": "a", "ph": "X", "ts": 0, "dur": 1000, "pid": 1, "tid": 1}]')
    assert "a trace cannot" in simprof.refusal("play", "--emit", "c", "--workload", "trace.json")
    many = ",".join(f"f{i}=1ms" for i in range(501))
    assert "at most 500 steps" in simprof.refusal("play", "--emit", "c", "--workload", many)
    assert "python" in simprof.refusal("play", "--emit", "pyton")
    assert "--format" in simprof.refusal("play", "--emit", "c", "--format", "json")
    assert "take turns" in simprof.run("play", "--emit", "javascript", "--workload", "twins").stderr
