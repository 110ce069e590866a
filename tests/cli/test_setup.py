"""`make setup`, on a PATH that has a stand-in for apt and no packages."""
import pathlib
import shutil
import subprocess

import pytest

ROOT = pathlib.Path(__file__).parents[2]


@pytest.fixture
def setup(tmp_path):
    """Runs it with an apt-get that installs only what matches `available`; gives the run, and what was installed."""
    for name in "make", "id", "env", "grep", "fold", "nproc", "uname":
        (tmp_path / name).symlink_to(shutil.which(name))
    installed = tmp_path / "installed"
    installed.touch()

    def script(name, text):
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)

    def run(available):
        script("sudo", 'exec "$@"')
        script("dpkg-query", "exit 1")
        if available:
            script("apt-get", f'echo Reading package lists; case "$*" in update) ;; {available}) echo "$@" >>'
                              f' "{installed}";; *) echo "E: Unable to locate package" >&2; exit 100;; esac')
        done = subprocess.run(["make", "setup"], cwd=ROOT, env={"PATH": str(tmp_path)}, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return done, installed.read_text().split()

    return run


def test_it_names_what_it_installs_and_leaves_out_what_apt_says(setup):
    done, installed = setup("*")
    assert done.returncode == 0 and {"libgsl-dev", "linux-perf"} <= set(installed)
    assert "linux-tools-generic" not in installed and "clang" not in installed
    assert "libgsl-dev" in done.stdout and "Reading package lists" not in done.stdout
    assert len(done.stdout.splitlines()) <= 5 and max(map(len, done.stdout.splitlines())) <= 80


def test_a_failure_stops_it_with_what_apt_said(setup):
    done, installed = setup("nothing")
    assert done.returncode != 0 and "E: Unable to locate package" in done.stdout and not installed


def test_perf_is_found_under_ubuntus_name(setup):
    done, installed = setup("*libgsl-dev*|*linux-tools-generic")
    assert done.returncode == 0 and "linux-tools-generic" in installed and "could not" not in done.stdout


def test_it_goes_on_without_perf(setup):
    done, _ = setup("*libgsl-dev*")
    assert done.returncode == 0 and "perf could not be installed" in done.stdout


def test_without_apt_it_lists_the_libraries_and_their_least_versions(setup):
    done, _ = setup(None)
    assert done.returncode != 0
    assert "glib-2.0 2.72 or later (missing)" in " ".join(done.stdout.split())
