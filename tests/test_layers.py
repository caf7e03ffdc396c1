# SPDX-License-Identifier: GPL-2.0-or-later
"""Data flows one way: between folders as the design page allows, and between files too."""
import graphlib
import re
from collections import defaultdict

import pytest

from support import BUILD, ROOT, need, run

SOURCE = ROOT / "tools/perf"
DESIGN = (ROOT / "Documentation/design.md").read_text()
FOLDERS = sorted(path.name for path in SOURCE.iterdir())


def allowed(folder):
    names = re.search(rf"^\| `{folder}/` \| ([^|]*) \|", DESIGN, re.M).group(1).split()
    return set(FOLDERS) if names == ["anything"] else {folder, *names}


def includes(path):
    headers = (SOURCE / name for name in re.findall(r'^#include "(.*)"', path.read_text(), re.M))
    return [header.relative_to(SOURCE) for header in headers if header.exists()]


@pytest.fixture(scope="module")
def uses():
    """For each module (x.c with x.h), the others that it includes or links to."""
    need("nm")
    graph, owners, wanted, objects = defaultdict(set), {}, [], {}
    for path in SOURCE.rglob("*.[ch]"):
        module = path.relative_to(SOURCE).with_suffix("")
        graph[module].update(header.with_suffix("") for header in includes(path))
        built = BUILD / "tools/perf" / f"{module}.o"
        if path.suffix == ".c" and built.exists():
            objects[str(built)] = module
    for line in run("nm", "-gPA", *objects).stdout.splitlines():
        built, symbol = line.rsplit(": ", 1)
        name, kind, *_ = symbol.split()
        if kind == "U":
            wanted.append((objects[built], name))
        else:
            owners[name] = objects[built]
    for module, name in wanted:
        # Between top folders the table decides, and two programs may have one name.
        if name in owners and owners[name].parts[0] == module.parts[0]:
            graph[module].add(owners[name])
    return {module: others - {module} for module, others in graph.items()}


def cycle_in(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return " -> ".join(map(str, reversed(error.args[1])))
    return None


@pytest.mark.parametrize("folder", FOLDERS)
def test_includes_follow_the_design(folder):
    for path in (SOURCE / folder).rglob("*.[ch]"):
        assert {header.parts[0] for header in includes(path)} <= allowed(folder), path


@pytest.mark.parametrize("folder", FOLDERS)
def test_no_cycle_between_files(folder, uses):
    assert cycle_in({module: uses[module] for module in uses if module.parts[0] == folder}) is None


def test_no_cycle_between_folders(uses):
    graph = defaultdict(set)
    for module, others in uses.items():
        # The files at the top of a folder join its subfolders, and hold what those share.
        if len(module.parts) > 2:
            graph[module.parent] |= {other.parent for other in others} - {module.parent}
    assert cycle_in(graph) is None


def test_elf_says_only_what_one_file_says(uses):
    for module, others in uses.items():
        if module.match("machine/elf/*"):
            assert {str(other.parent) for other in others} <= {"base", "machine/elf"}, module


def test_the_design_names_every_subfolder():
    for path in SOURCE.glob("*/*/"):
        assert not path.is_dir() or f"`{path.relative_to(SOURCE)}/`" in DESIGN, path


def test_the_abi_needs_no_library():
    for path in (SOURCE / "abi").glob("*.h"):
        headers = re.findall(r"^#include <(.*)>", path.read_text(), re.M)
        assert set(headers) <= {"stddef.h", "stdint.h", "stdbool.h"}, path


def test_only_commands_exit():
    for path in SOURCE.rglob("*.c"):
        assert path.parent.name == "cmd" or not re.search(r"\sexit\(", path.read_text()), path
