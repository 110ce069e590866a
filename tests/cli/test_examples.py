"""The examples in the README, the docs and --help run as they stand."""
import os
import re
import shlex
import subprocess

import pytest
from conftest import PROGRAM, ROOT
from figures import needs_gnuplot

COMMANDS = "simulate sweep advise validate calibrate play audit record analyze compare explore demo list".split()
# The examples of the others need a recorded profile, or the hardware.
SELF_CONTAINED = ["simulate", "sweep", "advise", "list"]
pytestmark = needs_gnuplot


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.mark.parametrize("page", [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
                                  if blocks(page, "sh")], ids=lambda page: page.name)
def test_a_page(simprof, page):
    path = os.path.dirname(PROGRAM) + os.pathsep + os.environ["PATH"]
    done = subprocess.run(["bash", "-e", "-o", "pipefail", "-c", "".join(blocks(page, "sh"))], cwd=simprof.folder,
                          env={**os.environ, "PATH": path, "HOME": str(simprof.folder)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_readme_shows_the_real_output(simprof):
    command, shown = next(block for block in blocks(ROOT / "README.md", "console") if "RMSE" in block).split("\n", 1)
    assert simprof.text(*shlex.split(command)[2:]) == shown


@pytest.mark.parametrize("command", COMMANDS)
def test_help(simprof, command):
    page = simprof.text(command, "--help")
    examples = re.findall(r"^  simprof (.*)", page, re.M)
    assert examples and max(map(len, page.splitlines())) <= 80
    assert f"\n  {command} " in simprof.text("--help")
    for example in examples if command in SELF_CONTAINED else []:
        assert simprof.text(*shlex.split(example))
