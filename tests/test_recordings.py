# SPDX-License-Identifier: GPL-2.0-or-later
"""Recordings that outlive their binaries, and traces with parts missing."""
import os
import re
import shutil
from pathlib import Path

import pytest

from support import (BTS, PT, ROOT, export, open_db, perf_db, record, run, scalar,
                     sqlite_workload)
from support.calls import (AS_STATED, BTS_RECORD_SIZE, UNDECIDED, Case, Tree, assert_sound,
                           bts_buffers)


def build(name, *flags):
    run("gcc", "-O2", ROOT / "tests/cases" / name, "-o", "prog", *flags)
    return Path("prog").resolve()


def names(db):
    return {name for name, in db.execute("SELECT name FROM functions_view WHERE dso = 'prog'")}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PERF_BUILDID_DIR", str(tmp_path / "cache"))


@pytest.mark.parametrize("ids", ["sha1", "md5", "none"])
def test_a_rebuilt_program_keeps_its_old_names(ids):
    record(build("tail-call.c", f"-Wl,--build-id={ids}"))
    build("cold.c", f"-Wl,--build-id={ids}")
    assert {"a", "b", "c"} <= names(export())


def test_a_program_that_was_overwritten_in_place_keeps_them_too():
    record(build("tail-call.c"))
    Path("prog").write_bytes(Path("/bin/true").read_bytes())
    assert {"a", "b", "c"} <= names(export())


@pytest.mark.parametrize("event", [BTS, PT])
def test_a_missing_file_gets_one_warning_and_no_other_s_names(event):
    record(build("recursion.c"), event=event)
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", "prog").stdout)[1]
    os.mkdir("kept")
    shutil.move("prog", "kept")
    build("cold.c")
    shutil.rmtree("cache")
    warnings = [line for line in perf_db("export").stderr.splitlines() if "prog" in line]
    assert len(warnings) == 1 and build_id in warnings[0] and "--symfs" in warnings[0]
    assert names(open_db()) <= {"unknown"}
    assert_sound(open_db())
    assert "fib" in names(export("--symfs", "kept"))


def test_generated_code_keeps_its_names_without_the_map():
    record(build("jit.c"))
    Path(scalar(export(), "SELECT long_name FROM dsos WHERE long_name LIKE '%.map'")).unlink()
    assert [call.insns for call in Tree(export()).named("jitted")] == [2] * 10


def test_static_functions_of_one_name_stay_two():
    Case(ROOT / "tests/cases/static-twins.c").build(AS_STATED)
    record("./prog")
    calls = export().execute("SELECT calls FROM functions_view WHERE name = 'twin' ORDER BY 1")
    assert calls.fetchall() == [(2,), (3,)]


def test_functions_have_their_file_and_line():
    record(build("cold.c", "-g"))
    for name, file, line in export().execute(
            "SELECT name, file, line FROM functions_view WHERE name IN ('f', 'hot', 'rare')"):
        assert f"void {name}(" in Path(file).read_text().splitlines()[line - 1]


def test_recursion_counts_once_in_a_total():
    record(build("recursion.c", "-O0"))
    db = export()
    outermost = max(Tree(db).named("fib"), key=lambda call: call.insns)
    assert db.execute("SELECT calls, total_insns, self_insns FROM functions_view"
                      " WHERE name = 'fib'").fetchone() == (1973, outermost.insns, outermost.insns)
    assert scalar(db, "SELECT total_insns FROM call_edges_view"
                      " WHERE caller = 'fib' AND callee = 'fib'") < outermost.insns


def callers(db):
    return set(db.execute("SELECT caller, callee FROM call_edges_view WHERE calls"))


@pytest.mark.parametrize("event", [BTS, PT])
def test_a_trace_that_starts_in_the_middle_invents_no_call(event):
    record(*sqlite_workload(30), event=event)
    whole = callers(export())
    record(*sqlite_workload(30), event=event, flags=["--last", "30000"])
    db = export()
    assert_sound(db)
    assert len(callers(db)) > 50 and callers(db) <= whole


def test_gaps_leave_a_sound_tree_and_are_counted():
    record(*sqlite_workload(30), event=BTS)
    depth = Tree(export()).depth()
    data = bytearray(Path("perf.data").read_bytes())
    hole, holes = 37 * BTS_RECORD_SIZE, 0
    for start, size in list(bts_buffers(data)):
        for at in range(start + hole, start + size - 2 * hole, 50 * hole):
            data[at:at + hole] = bytes(hole)
            holes += 1
    Path("perf.data").write_bytes(data)
    db = export()
    assert_sound(db)
    assert Tree(db).depth() <= depth + 5
    assert scalar(db, "SELECT count(*) FROM trace_errors WHERE kind = 'lost-data'") > holes / 2 > 10
    assert scalar(db, "SELECT count(*) FROM calls WHERE flags & ?", UNDECIDED)
