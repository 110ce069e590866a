"""Formats, files and plots, and what happens when writing them goes wrong."""
import csv
import json
import os
import pty
import re
import resource
import shutil
import signal
import subprocess
import xml.etree.ElementTree

import pytest
from conftest import PROGRAM
from figures import by_name, needs_gnuplot

LONG_RUN = ["--workload", "server", "--trials", "1000000"]
ODD_NAMES = ["`touch ran`", "';!touch ran;'", '";!touch ran;"', "=1+1", "a,b\nc", "\x1b[2J", "x_1^{2}",
             "<b>&é漢\\", '"100%s" $1 @a']


def odd_workload(simprof):
    steps = [{"name": name, "time": "1ms"} for name in ODD_NAMES]
    return simprof.file("odd.yaml", json.dumps({"steps": steps, "name": ODD_NAMES[0]}, ensure_ascii=False))


def test_csv_has_the_figures_of_json(simprof):
    rows = list(csv.DictReader(simprof.text("--format", "csv").splitlines()))
    expected = [(result, function) for result in simprof.json()["results"] for function in result["functions"]]
    for row, (result, function) in zip(rows, expected, strict=True):
        assert (row["sampler"], row["name"]) == (result["sampler"], function["name"])
        assert float(row["rmse"]) == function["rmse"]
        assert float(row["wilson_coverage"]) == function["intervals"]["wilson"]["coverage"]


def test_many_functions_are_cut_short_in_the_table_alone(simprof):
    words = ["--workload", ",".join(f"f{i}={i + 1}us" for i in range(300)), "--trials", 50]
    page = simprof.text(*words)
    assert "f299" in page and "295 smaller functions are left out" in page
    assert len(simprof.json(*words)["results"][0]["functions"]) == 300


def test_many_samplers_keep_the_table_short_too(simprof):
    profilers = ",".join(entry["name"] for entry in simprof.json("list", "profilers")["entries"])
    page = simprof.text("--workload", ",".join(f"f{i}=1ms" for i in range(50)), "--profiler", profilers, "--trials", 2)
    assert "47 smaller functions are left out" in page


def test_json_is_indented_throughout(simprof):
    text = simprof.text("--format", "json")
    assert [len(line) - len(line.lstrip()) for line in text.splitlines()] == [
        len(line) - len(line.lstrip()) for line in json.dumps(json.loads(text), indent=2).splitlines()]


def test_trials_and_samples_agree_with_the_summary(simprof):
    result = simprof.json("--sampler", "jitter", "--trials", 50, "--per-trial", "t.csv", "--samples-out", "s.txt")
    hot = by_name(result["results"][0])["hot"]
    rows = [row for row in csv.DictReader((simprof.folder / "t.csv").read_text().splitlines()) if row["name"] == "hot"]
    assert [int(row["trial"]) for row in rows] == list(range(1, 51))
    assert sum(float(row["estimate"]) for row in rows) / 50 == pytest.approx(hot["mean"])
    profile = simprof.json("analyze", "s.txt")
    assert (profile["samples"], by_name(profile)["hot"]["samples"]) == (int(rows[0]["samples"]), int(rows[0]["hits"]))


def test_names_stay_text(simprof):
    words = ["--workload", odd_workload(simprof), "--sampler", "poisson", "--trials", 5]
    assert list(by_name(simprof.json(*words)["results"][0])) == ODD_NAMES
    rows = csv.DictReader(simprof.text(*words, "--format", "csv").splitlines(keepends=True))
    assert [row["name"] for row in rows] == ["'=1+1" if name == "=1+1" else name for name in ODD_NAMES]
    assert "\x1b" not in simprof.text(*words)


@needs_gnuplot
@pytest.mark.parametrize("name", ODD_NAMES[:3] + ODD_NAMES[6:])
def test_names_stay_text_in_a_plot(simprof, name):
    steps = [{"name": name, "time": "1ms"}, {"name": "rest", "time": "3ms"}]
    path = simprof.file("w.yaml", json.dumps({"steps": steps}, ensure_ascii=False))
    simprof.run("--workload", path, "--trials", 5, "--plot", "p.svg")
    assert name in "".join(xml.etree.ElementTree.parse(simprof.folder / "p.svg").getroot().itertext())
    assert not (simprof.folder / "ran").exists()


@needs_gnuplot
@pytest.mark.parametrize("path, start", [("p.png", b"\x89PNG"), ("p.pdf", b"%PDF"), ("it's `here`.svg", b"<?xml")])
def test_each_kind_of_picture(simprof, path, start):
    simprof.run("--trials", 20, "--plot", path)
    assert (simprof.folder / path).read_bytes().startswith(start)


def test_the_signal_is_drawn_for_long_enough_to_show_its_function(simprof):
    simprof.run("--workload", "game", "--sampler", "fixed", "--trials", 2, "--function", "ai", "--plot", "p.gp")
    signal_points = (simprof.folder / "p.gp").read_text().split("$signal0 << END")[1].split("END")[0]
    assert " 1\n" in signal_points


@pytest.mark.parametrize("trials", [60, 61, 2000])
def test_a_plots_histogram_counts_every_run(simprof, trials):
    document = simprof.json("--sampler", "fixed", "--trials", trials, "--panels", "estimates", "--plot", "p.gp")
    hot = by_name(document["results"][0])["hot"]
    bins = (simprof.folder / "p.gp").read_text().split("$bins0 << END")[1].split("END")[0].split()
    missed = round(trials * hot["missed"])
    assert bins == ["0", f"{100 * missed / trials:g}", "100", f"{100 * (trials - missed) / trials:g}"]


@pytest.mark.parametrize("line", ["--duration 1000s", "--duration 200h", "--duration 200h --period 1.0001ms",
                                  "--workload a=1ms", "--workload a=1ns,b=1s --period 1.37us --trials 5"])
def test_no_range_reads_as_a_point(simprof, line):
    page = simprof.text("--sampler", "fixed", "--interval", "wilson", *line.split())
    ranges = re.findall(r"([\d.]+)-([\d.]+)%", page)
    assert ranges and all(float(low) < float(high) for low, high in ranges), page
    assert max(map(len, page.splitlines())) <= 80


def test_without_gnuplot_only_pictures_fail(simprof):
    bare = {"PATH": str(simprof.folder)}
    simprof.run("--plot", "p.gp", env=bare)
    assert "plot " in (simprof.folder / "p.gp").read_text()
    assert "install" in simprof.run("--plot", "p.png", env=bare, status=1).stderr


def assert_untouched(simprof, *others):
    assert (simprof.folder / "old.csv").read_text() == "old"
    assert {path.name for path in simprof.folder.iterdir()} == {"old.csv", *others}


def test_a_failing_gnuplot_changes_no_file(simprof):
    simprof.file("old.csv", "old")
    simprof.file("gnuplot", "#!/bin/sh\necho out of ink >&2\nexit 1\n").chmod(0o755)
    done = simprof.run("--per-trial", "old.csv", "--plot", "p.png", env={"PATH": str(simprof.folder)}, status=1)
    assert "out of ink" in done.stderr
    assert_untouched(simprof, "gnuplot")


def test_a_full_disk_is_an_error(simprof):
    simprof.file("old.csv", "old")
    done = simprof.run("--per-trial", "old.csv", status=1,
                       preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert "old.csv" in done.stderr
    assert_untouched(simprof)
    with open("/dev/full", "w") as full:
        done = subprocess.run([PROGRAM], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "No space" in done.stderr


def test_a_closed_pipe_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([PROGRAM], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_terminal_gets_a_progress_bar_and_ctrl_c_stops_cleanly(simprof):
    simprof.file("old.csv", "old")
    screen, terminal = pty.openpty()
    with subprocess.Popen([PROGRAM, *LONG_RUN, "--per-trial", "old.csv"], cwd=simprof.folder, stderr=terminal,
                          stdout=subprocess.PIPE, env={**os.environ, "TERM": "xterm"}) as process:
        os.close(terminal)
        shown = b""
        while b"left" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        assert (process.wait(timeout=20), process.stdout.read()) == (130, b"")
    os.close(screen)
    assert_untouched(simprof)


def test_a_decimal_comma_locale_changes_nothing(simprof):
    if not os.path.exists("/usr/share/i18n/locales/de_DE"):
        pytest.skip("the locales package is not installed")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", simprof.folder / "de_DE"], check=True)
    # glibc's newlocale leaks its copy of LOCPATH.
    leaks = simprof.file("leaks", "leak:__argz_add_sep\n")
    german = {**os.environ, "LOCPATH": str(simprof.folder), "LC_ALL": "de_DE", "LSAN_OPTIONS": f"suppressions={leaks}"}
    assert subprocess.check_output(["locale", "decimal_point"], env=german) == b",\n"
    for words in ["--format", "json"], ["--format", "csv"], ["--plot", "-"] * bool(shutil.which("gnuplot")):
        assert simprof.text("--period", "0.5ms", *words, env=german) == simprof.text("--period", "0.5ms", *words)
