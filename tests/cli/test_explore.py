"""The server of simprof explore: its figures against the commands', and its guards."""
import csv
import os
import pathlib
import shlex
import time

import pytest
from exploring import exploring
from figures import by_name

SECRET_WORKLOAD = "steps: [{name: secret, time: 1ms}, {name: other, time: 2ms}]\n"


@pytest.fixture(scope="module")
def explorer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explore")
    for name in "secret.yaml", "a=1ms,b=3ms":
        (folder / name).write_text(SECRET_WORKLOAD)
    with exploring(folder, "--trials", 200) as running:
        yield running


def words_of(frame):
    return shlex.split(frame["command"])[1:]


@pytest.mark.parametrize("controls", [
    {}, {"sampler": "jitter", "jitter": "20%", "period": "997Hz", "skid": "10us", "seed": 7},
    {"sampler": "staggered", "length": "3ms", "share": "5%", "interval": "robust", "jitter": "9%"},
    {"workload": "steps", "steps": "it's a=1ms,$b=exponential:2ms", "phase": "1ms", "duration": "200ms"},
    {"workload": "game", "profiler": "perf", "duration": "200ms", "function": "ai"},
    {"workload": "parallel", "profiler": "gperftools", "duration": "1s"},
    {"workload": "pointer-chase", "sampler": "poisson", "skid": "2instructions", "duration": "100ms"}], ids=str)
def test_a_frame_is_what_its_command_gives(simprof, explorer, controls):
    frame = explorer.ask(**controls)
    document = simprof.json(*words_of(frame), "--per-trial", "runs.csv")
    assert (frame["page"], frame["conclusion"]) == (simprof.text(*words_of(frame)), document["conclusion"])
    drawn, = frame["results"]
    function = by_name(document["results"][0])[drawn["function"]]
    assert (drawn["rmse"], drawn["true_share"]) == (function["rmse"], function["true_share"])

    with open(simprof.folder / "runs.csv") as file:
        runs = [row for row in csv.DictReader(file) if row["name"] == drawn["function"] and row["estimate"]]
    bins, method = drawn["estimates"], drawn["intervals"]["method"]
    counts = [0] * len(bins["counts"])
    for run in runs:
        counts[int((float(run["estimate"]) - bins["first"]) / bins["width"] + 0.5 + 1e-7)] += 1
    assert counts == bins["counts"]
    for shown, run in zip(drawn["intervals"]["runs"], runs[:60], strict=True):
        keys = "estimate", f"{method}_low", f"{method}_high", "true_share"
        assert shown[:4] == pytest.approx([float(run[key]) for key in keys], rel=1e-4)


def lies_in(place, stretches, margin=0.002):
    return any(start - margin <= place <= end + margin for start, end, _ in stretches)


@pytest.mark.parametrize("controls", [{"sampler": "poisson"}, {"period": "1.37ms", "length": "2ms", "share": "40%"},
                                      {"workload": "steps", "steps": "a=1ms,b=2ms,c=3ms", "function": "b"}], ids=str)
def test_the_samples_that_hit_lie_on_the_function(explorer, controls):
    result, = explorer.ask(quick=1, **controls)["results"]
    for picture in result["clock"], *result["signal"]["lanes"]:
        assert {sample[1] for sample in picture["samples"]} == {0, 1}
        for place, hit, *_ in picture["samples"]:
            assert lies_in(place, picture["own"]) if hit else not lies_in(place, picture["own"], -0.002)


def test_threads_have_lanes(explorer):
    lanes = explorer.ask(quick=1, workload="twins", function="left", duration="1s")["results"][0]["signal"]["lanes"]
    hits = {lane["name"]: {hit for _, hit, _ in lane["samples"]} for lane in lanes}
    assert hits == {"first": {1}, "second": {0}}


def test_every_workload_sampler_and_profiler_is_drawn(simprof, explorer):
    for control, kind in ("workload", "workloads"), ("sampler", "samplers"), ("profiler", "profilers"):
        for entry in simprof.json("list", kind)["entries"]:
            result, = explorer.ask(quick=1, duration="300ms", **{control: entry["name"]})["results"]
            assert result["signal"]["lanes"] and result["estimates"]["runs"] > 0, entry


def test_the_curve_is_the_sweeps(simprof, explorer):
    points = explorer.ask("curve", sampler="jitter", jitter="1%", around="1ms", function="hot")["points"]
    spikes = {point["spike"]: point["rmse"] for point in points if "spike" in point}
    swept = simprof.json("sweep", "--exact", "--sampler", "jitter", "--jitter", "1%", "--period", "0.5ms,1ms,1.5ms")
    assert [spikes[period] for period in ("500us", "1ms", "1.5ms")] == [by_name(result)["hot"]["rmse_theory"]
                                                                        for result in swept["results"]]


def test_a_slow_workload_is_rough_first(explorer):
    quick, full = (explorer.ask(workload="server", duration="60s", quick=quick) for quick in (1, ""))
    assert quick["rough"] and 0 < quick["results"][0]["estimates"]["runs"] < full["results"][0]["estimates"]["runs"]
    assert not explorer.ask(quick=1)["rough"]


@pytest.mark.parametrize("controls, start", [
    ({"period": "5"}, "--period: "), ({"share": "100%"}, "--share: "), ({"length": "long"}, "--length: "),
    ({"sampler": "grid", "jitter": "60%"}, "--jitter: "), ({"sampler": "fixed,grid"}, "--sampler: "),
    ({"workload": "steps", "steps": "a=1ms,b"}, "--workload: "), ({"workload": "steps"}, "--workload: "),
    ({"skid": "--machine=secret.yaml"}, "--skid: "), ({"seed": "9" * 5000}, "a value may have")],
    ids=lambda x: str(x)[:40])
def test_a_bad_value_is_named(explorer, controls, start):
    assert explorer.refusal(**controls).startswith(start)


def test_no_request_names_a_file(explorer):
    for controls in {"workload": "secret.yaml"}, {"workload": "steps", "steps": "secret.yaml"}, {"workload": "file"}, \
            {"workload": "steps", "steps": "-"}:
        explorer.refusal(**controls)
    assert explorer.ask(workload="steps", steps="a=1ms,b=3ms")["functions"] == ["a", "b"]
    assert explorer.ask(machine="secret.yaml", plot="p.png", trials=5, **{"per-trial": "x"}) == explorer.ask()


def test_only_the_holder_of_the_address_is_served(explorer):
    path = explorer.path
    assert len(path) == 34 and explorer.status(path) == explorer.status(path, Host="localhost:9") == 200
    wrong = path[:-2] + ("0/" if path[-2] != "0" else "1/")
    assert [explorer.status(other) for other in ("/", "/frame", wrong, wrong + "frame", path[:9])] == [403] * 5
    assert explorer.status(path + "../secret.yaml") == 404 and explorer.status(path + "frame", "POST") == 405


@pytest.mark.parametrize("headers", [{"Host": "site.example"}, {"Host": "localhost.site.example"}, {"Origin": "null"},
                                     {"Origin": "http://127.0.0.1:1"}, {"Sec_Fetch_Site": "cross-site"},
                                     {"Sec_Fetch_Site": "same-site"}], ids=str)
def test_other_sites_are_refused(explorer, headers):
    assert explorer.status(explorer.path, **headers) == explorer.status(explorer.path + "frame", **headers) == 403


def test_it_listens_on_loopback_alone(explorer):
    rows = [line.split() for name in ("tcp", "tcp6") if (table := pathlib.Path("/proc/net", name)).exists()
            for line in table.read_text().splitlines()]
    port = f":{explorer.port:04X}"
    assert [row[1] for row in rows if row[1].endswith(port) and row[3] == "0A"] == ["0100007F" + port]


def test_work_is_bounded(explorer):
    explorer.refusal(sampler="poisson", period="1ns", duration="240h")
    assert explorer.ask("curve", workload="server", duration="10h")["points"] == []


def test_a_request_is_dropped_when_its_page_hangs_up(simprof):
    with exploring(simprof.folder, "--trials", 2000) as own:
        endless = own.send(own.url("frame", workload="server", duration="10h"))
        time.sleep(0.3)
        endless.close()
        started = time.monotonic()
        own.ask(quick=1)
        assert time.monotonic() - started < 15, "the next answer waited for the limit of 20 s"


def test_the_command_line_gives_the_start(simprof):
    path = simprof.file("mine.yaml", SECRET_WORKLOAD)
    with exploring(simprof.folder, "--workload", "mine.yaml", "--loop", "5ms", "--cost", "1us", "--trials", 9) as own:
        expected = simprof.text(*words_of(own.ask(workload="file")))
        path.unlink()
        frame = own.ask(workload="file")
        assert frame["page"] == expected and "--loop 5ms" in frame["command"] and "secret" in frame["functions"]
        other = own.ask(workload="gc")["command"]
        assert "--loop" not in other and "--cost 1us" in other


def test_a_recording_answers_nothing_faster_than_its_period(simprof):
    simprof.run("--sampler", "fixed", "--period", "1.37ms", "--duration", "1s", "--trials", 1,
                "--samples-out", "run.txt")
    with exploring(simprof.folder, "--workload", "run.txt", "--period", "2ms", "--trials", 9) as own:
        assert "nothing faster" in own.refusal(workload="file", period="1ms", quick=1)
        assert 0.00135 < own.ask("curve", workload="file", period="2ms")["points"][0]["period"] < 0.0015


def test_it_opens_a_browser_unless_told_not_to(simprof):
    simprof.file("xdg-open", '#!/bin/sh\necho "$1" >> opened\n').chmod(0o755)
    env, opened = {**os.environ, "PATH": str(simprof.folder)}, simprof.folder / "opened"
    with exploring(simprof.folder, env=env) as quiet, exploring(simprof.folder, opens=True, env=env) as own:
        deadline = time.monotonic() + 60
        while not (opened.exists() and opened.read_text()) and time.monotonic() < deadline:
            time.sleep(0.02)
        assert opened.read_text() == own.address + "\n" and quiet.path != own.path


def test_a_bad_start_is_refused(simprof, explorer):
    assert "--period" in simprof.refusal("explore", "--no-open", "--period", "1")
    assert "--function" in simprof.refusal("explore", "--no-open", "--function", "cold")
    assert "in use" in simprof.run("explore", "--no-open", "--port", explorer.port, status=1).stderr
