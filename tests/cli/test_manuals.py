"""The man page and the completions that the build makes."""
import os
import pathlib
import pty
import re
import select
import shutil
import subprocess

import pytest
from conftest import PROGRAM
from test_examples import COMMANDS

MANUALS = pathlib.Path(PROGRAM).parent / "manual"
TYPED = [("sw", "sweep"), ("--work", "--workload"), ("--sampler fixed,po", "fixed,poisson"),
         ("advise --profiler py", "py-spy"), ("list prof", "profilers"), ("analyze my", "my.folded")]


@pytest.mark.skipif(not shutil.which("groff"), reason="groff is not installed")
def test_the_man_page_has_every_option(simprof):
    done = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", MANUALS / "man"], capture_output=True,
                          text=True)
    assert done.stderr == ""
    for command in COMMANDS:
        for option in re.findall(r"^  (--\S+)", simprof.text(command, "--help"), re.M):
            assert option in done.stdout


@pytest.mark.parametrize("typed, completed", TYPED)
def test_bash(simprof, typed, completed):
    simprof.file("my.folded", "")
    script = f'. "$0"; COMP_WORDS=(simprof {typed}); COMP_CWORD={len(typed.split())}; _simprof; echo ${{COMPREPLY[@]}}'
    offered = subprocess.check_output(["bash", "-c", script, MANUALS / "bash"], cwd=simprof.folder, text=True)
    assert offered.split() == [completed]


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
def test_zsh(simprof):
    simprof.file("my.folded", "")
    shutil.copy(MANUALS / "zsh", simprof.folder / "_simprof")
    simprof.file(".zshrc", "fpath=($PWD $fpath); autoload compinit; compinit -u -D; PS1=ready\n"
                           "simprof() { echo got $* }")
    screen, terminal = pty.openpty()

    def wait_for(pattern):
        shown = b""
        while not re.search(pattern, shown, re.S):
            assert select.select([screen], [], [], 30)[0], shown
            shown += os.read(screen, 4096)
        return re.search(pattern, shown, re.S)

    shell = subprocess.Popen(["zsh", "-d", "-i"], stdin=terminal, stdout=terminal, stderr=terminal, cwd=simprof.folder,
                             env={"ZDOTDIR": str(simprof.folder), "TERM": "vt100"}, start_new_session=True)
    try:
        wait_for(b"ready")
        for typed, completed in TYPED:
            os.write(screen, f"simprof {typed}\t\n".encode())
            assert completed in wait_for(rb"got ([^\r]*)\r.*ready")[1].decode()
    finally:
        shell.kill()
        shell.wait()
        os.close(screen)
        os.close(terminal)


def test_the_man_page_has_a_commands_own_defaults():
    assert r"the default of \-\-trials is 30." in (MANUALS / "man").read_text()
