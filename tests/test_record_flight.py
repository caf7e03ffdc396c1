# SPDX-License-Identifier: GPL-2.0-or-later
"""The flight recorder, and the cores that it leaves."""
import os
import re
import resource
import signal
import struct
from pathlib import Path

import pytest

from support import BTS, PERF_DB, PT, compile_program, export, need, record, run, scalar
from support.engine import (another_round, branches, calls_of, conversation, engine_cases,
                            stock_branches, trace_errors)

both_events = pytest.mark.parametrize("event", [BTS, PT])
SEGV = 128 + signal.SIGSEGV


@pytest.fixture(scope="module")
def crasher(tmp_path_factory):
    return compile_program("crasher.c", "-g", "-O0", "-pthread", "-fPIE", "-pie",
                           output=tmp_path_factory.mktemp("crasher") / "crasher")


def gdb(program, *commands):
    need("gdb")
    return run("gdb", "-q", "-nx", "-batch", *(f"-ex={command}" for command in commands), program,
               "core").stdout


@both_events
@pytest.mark.parametrize("last", [1, 3000, 40000, 10**7])
def test_the_ring_holds_the_end_of_the_whole_trace(event, last):
    def in_pages(trace):
        """Each run loads the code at other addresses."""
        return [(source % 4096, target % 4096) for source, target in trace]

    record(engine_cases(), "work", 20000, event=event)
    whole, = branches(export()).values()
    record(engine_cases(), "work", 20000, event=event, flags=["--last", last])
    db = export()
    kept, = branches(db).values()
    assert min(last, 60000) <= len(kept) <= last * 5 // 4 + 1000
    assert in_pages(kept[-60000:]) == in_pages(whole[-len(kept):][-60000:])
    assert list(stock_branches().values()) == [kept] and not trace_errors(db)


@both_events
def test_each_thread_has_its_own_ring(event):
    record(engine_cases(), "threads", 50000, event=event, flags=["--last", 2000])
    sizes = [len(thread) for thread in branches(export()).values()]
    assert len(sizes) == 4 and all(2000 <= size < 4000 for size in sizes)


@both_events
def test_each_snapshot_is_readable_at_once_and_stays(event):
    with conversation(50000, "--last", 3000, event=event) as recorder:
        recorder.stderr.readline()
        for snapshots in (1, 2):
            recorder.send_signal(signal.SIGUSR2)
            assert "saved" in recorder.stderr.readline()
            kept, = branches(export()).values()
            assert 3000 * snapshots <= len(kept) < 5000 * snapshots
            another_round(recorder)
    assert recorder.returncode == 0
    db = export()
    assert 9000 <= sum(map(len, branches(db).values())) < 15000
    assert scalar(db, "SELECT value FROM trace_info WHERE key = 'trace_gaps'") == 2


def test_markers_and_code_that_no_trace_needs_are_dropped():
    record(engine_cases(), "marks", 50000, flags=["--last", 3000])
    assert 500 < scalar(export(), "SELECT count(DISTINCT time) FROM markers_view") < 2000
    os.remove(record(engine_cases(), "generated", 3000, flags=["--last", 3000]).stdout.strip())
    db = export()
    assert os.path.getsize("perf.data") < 200000
    assert calls_of(db, "in_place") > 50 and not trace_errors(db)


def test_a_child_keeps_the_maps_of_its_parent():
    record(engine_cases(), "processes", flags=["--last", 10**6])
    db = export()
    assert calls_of(db, "counted") == 58 and not trace_errors(db)


def test_memory_does_not_grow():
    def peak(recorder):
        """Without the thread's log, which is of a fixed size but is touched bit by bit."""
        status = Path(f"/proc/{recorder.pid}/status").read_text()
        kib = {name: int(size) for name, size in re.findall(r"(\w+):\s+(\d+) kB", status)}
        assert kib["RssShmem"] < 9 << 10
        return kib["VmHWM"] - kib["RssShmem"]

    if b"__asan_init" in PERF_DB.read_bytes():
        pytest.skip("AddressSanitizer holds on to freed memory")
    with conversation(1000000, "--last", 10000, event=BTS) as recorder:
        another_round(recorder)
        before = peak(recorder)
        for _ in range(10):
            another_round(recorder)
        assert peak(recorder) - before < 1024


@pytest.mark.parametrize("how, status, frames", [
    ("null", SEGV, ["null", "main"]),
    ("wild", SEGV, ["??", "wild", "main"]),
    ("abort", 128 + signal.SIGABRT, ["abort", "give_up", "main"]),
    ("overflow", SEGV, ["overflow"] * 8),
    ("thread", SEGV, ["null", "doomed"]),
])
def test_gdb_opens_the_core_whatever_the_limit(crasher, how, status, frames):
    done = record(crasher, how, flags=["--core", "core"], status=status,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))
    assert "perf-db crash core" in done.stderr and sorted(os.listdir()) == ["core", "perf.data"]
    assert os.stat("core").st_mode & 0o777 == 0o600
    text = gdb(crasher, "bt 8")
    names = re.findall(r"^#\d+ +(?:0x\w+ in )?(?:__GI_)?(\S+)", text, re.M)
    assert " ".join(frames) in " ".join(names) and "crasher.c:" in text


def test_the_core_has_the_threads_the_memory_and_the_signal(crasher):
    record(crasher, "thread", flags=["--core", "core"], status=SEGV)
    assert re.search(r"#\d+ .* main \(", gdb(crasher, "thread apply all bt"))
    record(crasher, "wild", flags=["--core", "core"], status=SEGV)
    text = gdb(crasher, "print pointer", "print $_siginfo._sifields._sigfault.si_addr")
    assert re.findall(r"^\$\d = .* (\w+)$", text, re.M) == ["0x1234567"] * 2


def test_the_note_is_the_recording(crasher):
    record(crasher, "null", flags=["--core", "core"], status=SEGV)
    recording = Path("perf.data").read_bytes()
    note = Path("core").read_bytes().split(b"PERF-DB\0PERFILE2")
    size, kind = struct.unpack("<II", note[0][-8:])
    Path("note.data").write_bytes((b"PERFILE2" + note[1])[:size])
    assert kind == 0x50444201 and size <= len(recording)
    assert stock_branches("note.data") == stock_branches()


def test_a_crash_in_a_child_leaves_the_core(crasher):
    record("sh", "-c", f"{crasher} null; exit 9", flags=["--core", "core"], status=9)
    assert scalar(export(recording="core"), "SELECT symbol FROM crash_view") == "null"


def test_no_crash_no_core(crasher):
    record(crasher, flags=["--core", "core"])
    assert os.listdir() == ["perf.data"]


def test_if_no_core_can_be_written_the_trace_is_saved(crasher):
    done = record(crasher, "null", flags=["--core", "missing/core"], status=SEGV)
    assert "missing/core: No such file" in done.stderr and "trace is in perf.data" in done.stderr
    assert scalar(export(), "SELECT symbol FROM crash_view") == "null"
