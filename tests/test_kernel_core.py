# SPDX-License-Identifier: GPL-2.0-or-later
"""Cores as the patched kernel writes them, built here by hand around the engine's traces."""
import random
import re
import signal
import struct
from pathlib import Path

import pytest

from support import BTS, PT, compile_program, export, open_db, perf_db, record, run, scalar

PID, OTHER_TID, PAGE, RECORD = 4242, 4243, 4096, 24
PT_LOAD, PT_NOTE, READABLE, CODE = 1, 4, 4, 5
NT_PRSTATUS, NT_PRPSINFO, NT_SIGINFO, NT_FILE, NT_TRACE = 1, 3, 0x53494749, 0x46494C45, 0x50415558
JIT = 0x7000_0000


def note(owner, kind, body):
    def padded(data):
        return data + bytes(-len(data) % 4)
    owner += b"\0"
    return struct.pack("<3I", len(owner), len(body), kind) + padded(owner) + padded(body)


def trace_note(trace, tid=PID, pmu=b"intel_bts", ring=1 << 20, offset=0, flags=0, size=None):
    header = struct.pack("<4I4Q32s", 80, flags, tid, 8, 0, ring, offset,
                         len(trace) if size is None else size, pmu)
    return note(b"LINUX", NT_TRACE, header + trace)


def write_core(program, ip, *traces, generated=b""):
    """A core of a static program: its first page, its code, and maybe anonymous code."""
    image = program.read_bytes()
    table, count = struct.unpack_from("<Q16xH", image, 32)
    loads = [struct.unpack_from("<2I6Q", image, table + 56 * n) for n in range(count)]
    _, _, code_offset, code, _, size, _, _ = next(s for s in loads if s[:2] == (PT_LOAD, CODE))
    regions = [(READABLE, loads[0][3], PAGE, image[:PAGE]), (CODE, code, size, b""),
               (CODE, JIT, PAGE, generated)]
    files = struct.pack("<8Q", 2, PAGE, loads[0][3], loads[0][3] + PAGE, 0,
                        code, code + size, code_offset // PAGE) + 2 * (bytes(program) + b"\0")
    notes = b"".join([
        note(b"CORE", NT_PRSTATUS, struct.pack("<12xh18xi204xQ88x", signal.SIGSEGV, PID, ip)),
        note(b"CORE", NT_PRPSINFO, struct.pack("<24xi12x16s80x", PID, b"victim")),
        note(b"CORE", NT_SIGINFO, struct.pack("<i4xi4xQ104x", signal.SIGSEGV, 1, 0xbad)),
        note(b"CORE", NT_FILE, files), *traces])
    at = 64 + 56 * (len(regions) + 1)
    headers = struct.pack("<2I6Q", PT_NOTE, 0, at, 0, 0, len(notes), 0, 4)
    at += len(notes)
    for flags, start, length, dumped in regions:
        headers += struct.pack("<2I6Q", PT_LOAD, flags, at, start, 0, len(dumped), length, PAGE)
        at += len(dumped)
    elf = struct.pack("<16s2HI3QI6H", b"\x7fELF\2\1\1", 4, 62, 1, 0, 64, 0, 0, 64, 56,
                      len(regions) + 1, 0, 0, 0)
    Path("core").write_bytes(elf + headers + notes + b"".join(region[3] for region in regions))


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
