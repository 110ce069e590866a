"""The source keeps to the order of folders in docs/development.md."""
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
FOLDERS = re.findall(r"^\| `(\w+)/` \|", (ROOT / "docs/development.md").read_text(), re.M)


def test_every_built_folder_is_listed():
    built = re.search(r"^FOLDERS := (.*)", (ROOT / "Makefile").read_text(), re.M)[1].split()
    assert FOLDERS == built


def test_no_folder_includes_one_listed_below_it():
    includes = [(path.relative_to(ROOT), included) for folder in FOLDERS for path in (ROOT / folder).rglob("*.[ch]")
                for included in re.findall(r'^#include "(\w+)/', path.read_text(), re.M)]
    assert includes
    assert [(path, other) for path, other in includes if FOLDERS.index(other) > FOLDERS.index(path.parts[0])] == []
