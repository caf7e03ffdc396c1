# SPDX-License-Identifier: GPL-2.0-or-later
"""Data flows one way: each folder includes only those that the design page allows it."""
import re

import pytest

from support import ROOT

SOURCE = ROOT / "tools/perf"
FOLDERS = sorted(path.name for path in SOURCE.iterdir())


def allowed(folder):
    design = (ROOT / "Documentation/design.md").read_text()
    names = re.search(rf"^\| `{folder}/` \| ([^|]*) \|", design, re.M).group(1).split()
    return set(FOLDERS) if names == ["anything"] else {folder, *names}


@pytest.mark.parametrize("folder", FOLDERS)
def test_includes_follow_the_design(folder):
    for path in (SOURCE / folder).rglob("*.[ch]"):
        included = set(re.findall(r'^#include "(\w+)/', path.read_text(), re.M)) & set(FOLDERS)
        assert included <= allowed(folder), path


def test_the_abi_needs_no_library():
    for path in (SOURCE / "abi").glob("*.h"):
        headers = re.findall(r"^#include <(.*)>", path.read_text(), re.M)
        assert set(headers) <= {"stddef.h", "stdint.h", "stdbool.h"}, path


def test_only_commands_exit():
    for path in SOURCE.rglob("*.c"):
        assert path.parent.name == "cmd" or not re.search(r"\sexit\(", path.read_text()), path
