# SPDX-License-Identifier: GPL-2.0-or-later
"""The trace in a core dump, byte by byte."""
import struct
from collections import namedtuple
from pathlib import Path

import pytest

from support import run
from traces import symbols

LENGTH = "/proc/sys/kernel/perf_event_core_aux_bytes"
NT_PERF_AUX, STOPPED, INTERRUPTED = 0x50415558, 1, 1 << 63
PAGE, RECORD, RUNG = 4096, 24, 3
HEADER = struct.Struct("<4I4Q32s")
Note = namedtuple("Note", "header_size flags tid type config ring_size ring_offset size pmu trace")


def trace_notes(core):
    data = Path(core).read_bytes()
    table, = struct.unpack_from("<Q", data, 32)
    _, _, at, _, _, size = struct.unpack_from("<2I4Q", data, table)  # PT_NOTE comes first
    end, notes = at + size, {}
    while at < end:
        name_size, size, kind = struct.unpack_from("<3I", data, at)
        body = at + 12 + (name_size + 3 & ~3)
        if (data[at + 12:at + 12 + name_size], kind) == (b"LINUX\0", NT_PERF_AUX):
            note = Note(*HEADER.unpack_from(data, body), data[body + HEADER.size:body + size])
            notes[note.tid] = note
        at = body + (size + 3 & ~3)
    assert at == end
    return notes


def crash(guest, ladder, pages, mode, rungs, length=65536):
    """Returns the crashed thread's id, its ring's head, and the core's notes by thread."""
    shown = guest.shell(f"""
        before=$(<{LENGTH}); echo {length} >{LENGTH}; trap "echo $before >{LENGTH}" EXIT
        ulimit -c unlimited
        {ladder} {pages} {mode} {rungs}
        mv /tmp/core.ladder.* core""")
    tid, head = map(int, shown.stdout.split())
    return tid, head, trace_notes("core")


def records(note):
    """The whole records in a note, less the padding."""
    places = range(note.size - RECORD + 1)
    starts = (n for n in places if (offset := (note.ring_offset + n) % note.ring_size) % RECORD == 0
              and offset + RECORD <= note.ring_size)
    return [r for r in (struct.unpack_from("<3Q", note.trace, n) for n in starts) if any(r)]


# Besides the rungs, an undisturbed trace has four records: a page is full after 166.
@pytest.mark.parametrize("rungs", [10, 165, 166, 167, 200, 336, 1000])
@pytest.mark.parametrize("mode", ["snapshot", "drain"])
def test_every_relation_of_head_length_and_size(guest, program, mode, rungs):
    ladder = program("ladder.c")
    end = symbols(ladder)["ladder_end"]
    path = [(at, at + RUNG, 0) for at in range(end - rungs * RUNG, end, RUNG)]
    path.append((end, 0, INTERRUPTED))
    likely_head = (rungs + 4) % (PAGE // RECORD) * RECORD

    for length in sorted({1, 100, likely_head or 1, likely_head + 1, 2000, PAGE - 1, PAGE, 9999}):
        tid, head, notes = crash(guest, ladder, 1, mode, rungs, length)
        ring, note = Path("ring").read_bytes(), notes[tid]
        wrapped = head >= PAGE or head < rungs * RECORD
        in_order = ring[head % PAGE:] * wrapped + ring[:head % PAGE]
        assert note.trace == in_order[-length:]
        assert (note.header_size, note.flags, note.size) == (HEADER.size, 0, len(note.trace))
        assert (note.ring_size, note.pmu.rstrip(b"\0")) == (PAGE, b"intel_bts")
        newest = records(note)[-len(path):]
        assert newest == path[len(path) - len(newest):] and (newest or length < 100)


def test_a_note_of_several_pages(guest, program):
    tid, head, notes = crash(guest, program("ladder.c"), 8, "snapshot", 2000, 20000)
    ring = Path("ring").read_bytes()
    assert head < 20000 and notes[tid].trace == (ring[head:] + ring[:head])[-20000:]


def test_each_thread_has_its_note_and_gdb_reads_the_core(guest, program):
    ladder = program("ladder.c")
    tid, _, notes = crash(guest, ladder, 1, "drain", 1000)
    assert len(notes) == 2 and all(map(records, notes.values()))
    shown = run("gdb", "-q", "-nx", "-batch", "-ex", "info threads", ladder, "core").stdout
    assert "SIGILL" in shown and "ladder_end" in shown
    assert all(f"LWP {thread}" in shown for thread in notes)


def test_a_trace_that_stopped_early_says_so(guest, program):
    tid, _, notes = crash(guest, program("ladder.c"), 1, "stopped", 100)
    assert notes[tid].flags == STOPPED and len(records(notes[tid])) < 10


@pytest.mark.parametrize("mode, length", [("kernel", 65536), ("snapshot", 0)])
def test_no_note(guest, program, mode, length):
    _, head, notes = crash(guest, program("ladder.c"), 1, mode, 100, length)
    assert head and not notes


@pytest.mark.parametrize("mode, threads", [("after-user", 2), ("after-kernel", 1)])
def test_a_closed_events_kernel_trace_stays_out(guest, program, mode, threads):
    tid, _, notes = crash(guest, program("ladder.c"), 1, mode, 100)
    assert tid in notes and len(notes) == threads
