# SPDX-License-Identifier: GPL-2.0-or-later
"""Cores as the patched kernel writes them, built by hand around the engine's traces."""
import random
import re
import struct
from pathlib import Path

import pytest

from support import BTS, PT, compile_program, export, open_db, perf_db, record, run, scalar
from support.kernel_core import JIT, PAGE, PID, kernel_core, trace_note

OTHER_TID, RECORD = PID + 1, 24


def write_core(*arguments, **options):
    Path("core").write_bytes(kernel_core(*arguments, **options))


def branches(db, tid=None):
    return db.execute("SELECT ip, to_ip FROM samples JOIN threads ON threads.id = thread_id"
                      " WHERE samples.id AND tid = coalesce(?, tid) ORDER BY samples.id",
                      [tid]).fetchall()


def bts(path):
    return b"".join(struct.pack("<3Q", *branch, 0) for branch in path)


def errors(db):
    return scalar(db, "SELECT count(*) FROM trace_errors WHERE id")


@pytest.fixture
def program():
    return compile_program("freestanding.c", "-O2", "-g", "-static", "-nostdlib",
                           "-fno-stack-protector", "-Wl,--build-id")


@pytest.fixture
def path(program):
    """The program's branches, but for its exit."""
    record(program, event=BTS)
    return branches(export())[:-1]


def test_crash_facts_threads_and_names(program, path):
    ip = path[-1][1]
    write_core(program, ip, trace_note(bts(path)), trace_note(bts(path[:50]), tid=OTHER_TID))
    db = export(recording="core")
    assert (branches(db, PID), branches(db, OTHER_TID), errors(db)) == (path, path[:50], 0)
    assert scalar(db, "SELECT calls FROM functions_view WHERE name = 'hop'") == 57 + 1
    assert scalar(db, "SELECT count(*) FROM comms WHERE comm = 'victim'")
    shown = perf_db("crash", "core").stdout
    assert all(word in shown for word in ("SIGSEGV", "0xbad", str(PID), "freestanding.c:"))


@pytest.mark.parametrize("ring", [PAGE, 2 * PAGE])  # 16 and 8 bytes of padding
def test_a_trace_that_starts_anywhere_in_a_wrapped_ring(program, path, ring):
    slots, newer = ring // RECORD, 20
    older = bts(path[-slots:-newer]) + bytes(ring % RECORD)
    for dropped in 0, 1, 23, 24, len(older) - 41, len(older) - 17, len(older) - 1, len(older) + 1:
        write_core(program, 0, trace_note((older + bts(path[-newer:]))[dropped:], ring=ring,
                                          offset=(newer * RECORD + dropped) % ring))
        whole_older = max(0, slots - newer - -(-dropped // RECORD))
        whole = whole_older + newer - (dropped > len(older))
        assert branches(export(recording="core")) == path[-whole:], dropped


def test_intel_pt(program):
    record(program, event=PT)
    wanted = branches(export())
    data = Path("perf.data").read_bytes()
    trace = b"".join(data[found.start() + 48:][:struct.unpack("<Q", found[1])[0]]
                     for found in re.finditer(rb"\x47\0\0\0\0\0\x30\0(.{8})", data, re.S))
    write_core(program, 0, trace_note(trace, pmu=b"intel_pt"))
    assert branches(export(recording="core")) == wanted


def test_generated_code_comes_from_the_core(program):
    path = [(0, JIT), (JIT + 2, JIT + 5), (JIT + 5, JIT)]
    write_core(program, JIT, trace_note(bts(path)), generated=b"\x90\x90\xeb\x01\x90\xeb\xf9")
    db = export(recording="core")
    assert (branches(db), errors(db)) == (path, 0)
    assert scalar(db, "SELECT sum(insn_count) FROM samples") == 4


def test_a_rebuilt_program_gives_no_names(program, path, monkeypatch):
    write_core(program, 0, trace_note(bts(path)))
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", program).stdout)[1]
    program.write_bytes(program.read_bytes().replace(bytes.fromhex(build_id), bytes(20)))
    monkeypatch.setenv("PERF_BUILDID_DIR", "empty")
    assert build_id in perf_db("export", "-f", "-i", "core").stderr
    assert not scalar(open_db(), "SELECT count(*) FROM symbols WHERE name = 'hop'")


def test_a_trace_that_stopped_early_is_an_error_row(program, path):
    write_core(program, 0, trace_note(bts(path), flags=1))
    assert errors(export(recording="core")) == 1


def test_a_core_that_is_cut_in_the_note(program, path):
    write_core(program, 0, trace_note(bts(path)))
    whole = Path("core").read_bytes()
    Path("core").write_bytes(whole[:whole.index(bts(path)) + 100 * RECORD + 5])
    assert "cut short" in perf_db("export", "-f", "-i", "core", status=3).stderr
    assert branches(open_db()) == path[:100]


@pytest.mark.parametrize("fields, message", [
    ({"pmu": b"cs_etm"}, "cs_etm"), ({"pmu": b"x" * 32}, "damaged"), ({"ring": 0}, "damaged"),
    ({"offset": 1 << 20}, "damaged"), ({"size": 1 << 40, "ring": 1 << 50}, "damaged")])
def test_refusals(program, fields, message):
    write_core(program, 0, trace_note(bytes(RECORD), **fields))
    assert re.search(f"core: .*{message}", perf_db("export", "-i", "core", status=1).stderr)
    assert not Path("trace.db").exists()


def test_damage_anywhere_is_survived(program, path):
    write_core(program, 0, trace_note(bts(path[:4])), generated=b"\xc3")
    whole, chance = Path("core").read_bytes(), random.Random(7)
    for _ in range(60):
        damaged = bytearray(whole)
        for _ in range(4):
            damaged[chance.randrange(16, 2200)] = chance.choice([0, 1, 0x7f, 0x80, 0xff])
        Path("core").write_bytes(damaged)
        done = perf_db("export", "-f", "-i", "core", status=None)
        assert done.returncode in (0, 1, 3) and "Sanitizer" not in done.stderr
        assert "runtime error" not in done.stderr
