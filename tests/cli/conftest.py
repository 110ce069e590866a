"""What every command-line test shares: the program under test, and the real files where they are at hand."""
import json
import os
import pathlib
import signal
import subprocess

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("SIMPROF", str(ROOT / "build" / "simprof"))
REAL_FILES = pathlib.Path(os.environ.get("SIMPROF_REAL_FILES", ROOT.parent / "shared" / "files"))
# A shell starts background jobs with Ctrl-C ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Simprof:
    """Runs the program in a scratch folder."""

    def __init__(self, folder):
        self.folder = folder

    def run(self, *words, status=0, **options):
        options.setdefault("timeout", 300)
        done = subprocess.run([PROGRAM, *map(str, words)], capture_output=True, cwd=self.folder,
                              encoding="utf-8", **options)
        assert status is None or done.returncode == status, done.stderr
        return done

    def text(self, *words, **options):
        return self.run(*words, **options).stdout

    def json(self, *words, **options):
        return json.loads(self.text(*words, "--format", "json", **options))

    def refusal(self, *words, **options):
        """The one message that bad input earns."""
        done = self.run(*words, status=2, **options)
        assert done.stdout == "" and done.stderr.count("\n") == 1, done.stderr
        return done.stderr

    def file(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path


@pytest.fixture
def simprof(tmp_path):
    return Simprof(tmp_path)


@pytest.fixture
def real_files():
    """Other people's traces and profiles, which are no part of this project."""
    if not (REAL_FILES / "files.tsv").exists():
        pytest.skip("no real traces and profiles; SIMPROF_REAL_FILES names their folder")
    return REAL_FILES


@pytest.fixture
def recordings():
    """Real runs with a known truth, kept beside the real files."""
    if not (REAL_FILES.parent / "recordings").exists():
        pytest.skip("no recordings beside the folder that SIMPROF_REAL_FILES names")
    return REAL_FILES.parent / "recordings"
