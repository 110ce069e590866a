"""Real profilers record the programs in programs/, and simprof's counts must equal those of their own reports."""
import collections
import gzip
import os
import re
import shutil
import subprocess

import pytest

from conftest import ROOT

PROGRAMS = ROOT / "tests" / "cli" / "programs"


@pytest.fixture
def tool(simprof):
    """Runs a program in the scratch folder, and skips the test where it is missing or `may_fail` and does."""
    def run(*words, may_fail=False, **variables):
        if not shutil.which(str(words[0])) and "/" not in str(words[0]):
            pytest.skip(f"{words[0]} is missing")
        done = subprocess.run(list(map(str, words)), cwd=simprof.folder, capture_output=True, encoding="utf-8",
                              errors="replace", env=os.environ | variables)
        if may_fail and done.returncode != 0:
            pytest.skip(f"{words[0]} cannot do that here")
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def counts(simprof, *words, **options):
    return {f["name"]: f["samples"] for f in simprof.json("analyze", *words, **options)["functions"]}


def column(pattern, report):
    """Sums the group `count` by the group `name`."""
    found = collections.Counter()
    for row in re.finditer(pattern, report, re.MULTILINE):
        found[row["name"]] += int(row["count"])
    assert +found
    return +found


def record_with_perf(tool, *options):
    tool("cc", "-O0", "-g", "-o", "spin", PROGRAMS / "spin.c")
    tool("perf", "record", "--no-buildid-cache", "--no-bpf-event", "-o", "a b.data", *options, "./spin", may_fail=True)


def test_perf_data(simprof, tool):
    record_with_perf(tool, "-g", "-e", "cpu-clock:u")
    report = tool("perf", "report", "-i", "a b.data", "--stdio", "-n", "--no-children", "-g", "none", "--sort", "sym")
    named = re.sub(r"\] 0x\w+", "] [unknown]", report)
    expected = column(r"^ +[\d.]+% +(?P<count>\d+) +\[.\] (?P<name>\S+)", named)
    assert counts(simprof, "a b.data") == expected
    simprof.file("packed", gzip.compress((simprof.folder / "a b.data").read_bytes()))
    with open(simprof.folder / "packed") as file:
        assert counts(simprof, "-", stdin=file) == expected
    text = tool("perf", "script", "-i", "a b.data")
    assert counts(simprof, "a b.data", "--inclusive") == counts(simprof, "-", "--inclusive", input=text)
    assert counts(simprof, "a b.data", "--focus", "heavy", "--lines")["heavy (spin.c:7)"] > 0.9 * expected["heavy"]
    simprof.file("cut", (simprof.folder / "a b.data").read_bytes()[:150])
    assert simprof.refusal("analyze", "cut").startswith("simprof: cut: ")


def test_perf_script_with_other_fields(simprof, tool):
    record_with_perf(tool, "-d", "-W", "-I", "-F", 500, "-e", "cpu-clock:u")
    expected = counts(simprof, "a b.data")
    for option in "-F+addr,+weight,+data_src", "-F+iregs,+insnlen", "-F+srccode", "-Fcomm,ip,sym":
        assert counts(simprof, "-", input=tool("perf", "script", "-i", "a b.data", option)) == expected


def test_perf_data_of_several_timers(simprof, tool):
    record_with_perf(tool, "-e", "cpu-clock/period=1000003/u", "-e", "cpu-clock/period=2718281/u")
    result = simprof.json("analyze", "a b.data")
    assert (result["event"], result["samples"]) == ("cpu-clock:u", tool("perf", "script", "-i", "a b.data").count("\n"))


def test_go(simprof, tool):
    tool("go", "run", PROGRAMS / "spin.go")
    report = tool("go", "tool", "pprof", "-top", "-sample_index=samples", "-nodefraction=0", "cpu.pprof")
    assert "main.step (inline)" in report
    assert counts(simprof, "cpu.pprof") == column(r"^ +(?P<count>\d+) +\S+% +\S+% +\d+ +\S+% +(?P<name>\S+)", report)
    cumulative = column(r"% +(?P<count>\d+) +\S+% +(?P<name>[^\d ]\S+)", report)
    assert counts(simprof, "cpu.pprof", "--inclusive") == cumulative
    for name, kind in ("heap", "a heap profile"), ("mutex", "a lock or block profile"), ("goroutine", "goroutines"):
        assert kind in simprof.refusal("analyze", f"{name}.pprof")


def test_java_flight_recorder(simprof, tool):
    tool("javac", "-d", ".", PROGRAMS / "Spin.java")
    tool("java", "-XX:StartFlightRecording=filename=spin.jfr,settings=profile", "Spin")
    report = tool("jfr", "print", "--events", "jdk.ExecutionSample", "--stack-depth", 99, "spin.jfr")
    stacks = [re.findall(r"^    (\S+?)\(", event, re.MULTILINE) for event in report.split("jdk.ExecutionSample {")[1:]]
    (simprof.folder / "spin.jfr").rename(simprof.folder / "recording")
    on_top, anywhere = counts(simprof, "recording"), counts(simprof, "recording", "--inclusive")
    assert sum(on_top.values()) == len(stacks)
    for name in "Spin.heavy", "Spin.main":
        assert on_top.get(name, 0) == sum(stack[0] == name for stack in stacks)
        assert anywhere[name] == sum(name in stack for stack in stacks)


def test_gperftools(simprof, tool):
    tool("cc", "-O0", "-g", "-o", "spin", PROGRAMS / "spin.c", "-Wl,--no-as-needed", "-l:libprofiler.so.0",
         may_fail=True)
    tool("./spin", CPUPROFILE="spin.prof")
    report = tool("google-pprof", "--text", "spin", "spin.prof")
    expected = column(r"^ +(?P<count>\d+) +\S+% +\S+% +\d+ +\S+% (?P<name>heavy|light)$", report)
    found = counts(simprof, "spin.prof")
    assert expected.items() <= found.items() and f"Total: {sum(found.values())} samples" in report
    (simprof.folder / "pprof").symlink_to(tool("go", "env", "GOTOOLDIR").strip() + "/pprof")
    with_googles = counts(simprof, "spin.prof", env=os.environ | {"PATH": f"{simprof.folder}:{os.environ['PATH']}"})
    assert expected.items() <= with_googles.items()
    (simprof.folder / "spin").unlink()
    assert "spin, which is missing" in simprof.refusal("analyze", "spin.prof")


def test_stackprof(simprof, tool):
    tool("ruby", "-rstackprof", "-e", "", may_fail=True)
    tool("ruby", PROGRAMS / "spin.rb")
    for name in "stackprof", "totals":
        report = tool("ruby", "-rstackprof", "-e",
                      f"StackProf::Report.new(Marshal.load(File.binread('{name}.dump'))).print_text")
        assert counts(simprof, f"{name}.json") == column(r"%\) +(?P<count>\d+) +\(\S+%\) +(?P<name>.+)", report)
    assert "stackprof --json" in simprof.refusal("analyze", "stackprof.dump")


@pytest.mark.parametrize("content, package", [
    (b"PERFILE2h\0\0\0", "linux-perf"), (b"FLR\0\0\2\0\1", "default-jdk-headless"),
    (b"".join(word.to_bytes(8, "little") for word in (0, 3, 0, 10000, 0, 0, 1, 0)) + b"1-2 r-xp 0 0:0 1 /bin/sh\n",
     "google-perftools")], ids=["perf", "jfr", "gperftools"])
def test_a_missing_program_is_named_with_its_package(simprof, content, package):
    simprof.file("profile", content)
    variables = os.environ | {"PATH": "/none", "TMPDIR": str(simprof.folder)}
    done = simprof.run("analyze", "profile", status=1, env=variables)
    assert f"install the package {package}" in done.stderr
    assert [path.name for path in simprof.folder.iterdir()] == ["profile"]
