"""The command that advise prints for each installed profiler runs, and leaves a file that analyze reads."""
import contextlib
import os
import re
import shutil
import subprocess
import time

import pytest

from conftest import PROGRAM, ROOT
from test_emit import RECIPES

# The program's language, the tool that must be installed, and the file that the command leaves. For perf, the
# advice is simprof record.
PROFILERS = {
    "perf": ("c", "perf", "simprof*.data"), "perf-system": ("c", "perf", "perf.data"),
    "gperftools": ("c", "google-pprof", "cpu.prof"), "go": ("go", "go", "cpu.pprof"),
    "jfr": ("java", "jcmd", "profile.jfr"), "v8": ("javascript", "node", "*.cpuprofile"),
    "py-spy": ("python", "py-spy", "profile.json"),
}


def advised(simprof, profiler):
    return simprof.json("advise", "--profiler", profiler, "--workload", "only=1ms", "--rate", "100Hz", "--duration",
                        "2s", "--precision", "10%")["recommendation"]["command"]


def wait_for_file(simprof, pattern):
    """jcmd returns at once, and the JVM writes its file when the recording ends."""
    for _ in range(600):
        found = [path for path in simprof.folder.glob(pattern) if path.stat().st_size]
        if found:
            time.sleep(0.5 if pattern.endswith(".jfr") else 0)
            return found
        time.sleep(0.1)
    pytest.fail(f"no {pattern} was written")


@pytest.mark.parametrize("profiler", PROFILERS)
def test_the_advised_command(simprof, profiler):
    language, tool, pattern = PROFILERS[profiler]
    if not shutil.which(tool):
        pytest.skip(f"{tool} is missing")
    source, build, run = RECIPES[language]
    simprof.file(source, (ROOT / "tests/cli/programs/served.go").read_text() if profiler == "go" else
                 simprof.text("play", "--emit", language, "--workload", "heavy=1s"))
    if build:
        subprocess.run(build, cwd=simprof.folder, check=True)
    command = advised(simprof, profiler)
    with contextlib.ExitStack() as stack:
        if re.search("PROGRAM|COMMAND", command):
            command = re.sub("PROGRAM|COMMAND", f"{run[-1]} 1", command)
        else:
            program = stack.enter_context(subprocess.Popen([*run, "120"], cwd=simprof.folder, stdout=subprocess.PIPE))
            stack.callback(program.kill)
            host = program.stdout.readline().decode().strip() if profiler == "go" else time.sleep(1) or ""
            command = command.replace("PID", str(program.pid)).replace("HOST", host)
        variables = {"PATH": f"{os.path.dirname(PROGRAM)}:{os.environ['PATH']}", "PPROF_TMPDIR": str(simprof.folder),
                     "PERF_BUILDID_DIR": str(simprof.folder / "ids")}
        done = subprocess.run(command, shell=True, cwd=simprof.folder, env=os.environ | variables, text=True,
                              capture_output=True, stdin=subprocess.DEVNULL, timeout=120)
        if done.returncode != 0 and re.search("paranoid|ermission", done.stderr):
            pytest.skip(f"{tool} is denied here")
        assert done.returncode == 0, (command, done.stderr)
        files = wait_for_file(simprof, pattern)
    found = simprof.json("analyze", *files)
    assert any("heavy" in function["name"] and function["samples"] > 0 for function in found["functions"])
    assert found["profiler"] == profiler
    assert (found["known_bias"] is None) == (profiler in ("perf", "perf-system"))
    assert (found["known_bias"] or "") in " ".join(simprof.text("analyze", *files).split())
