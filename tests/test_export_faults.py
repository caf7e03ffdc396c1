# SPDX-License-Identifier: GPL-2.0-or-later
"""Damaged input and interrupted work: a clear message, the right status, nothing misleading."""
import os
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import (BTS, PERF_DB, PT, compile_program, export, need, open_db, perf_db, record,
                     scalar)
from support import perf_data as pd
from support.perf_data import Event, PerfData, sampled

DATA, DB = Path("perf.data"), Path("trace.db")
ROWS = "SELECT count(*) FROM samples WHERE id > 0"


def try_export(recording, *flags, **options):
    DATA.write_bytes(recording)
    return perf_db("export", *flags, **options)


def salvaged(recording):
    assert re.search(r"perf\.data.* offset \d+", try_export(recording, "-f", status=3).stderr)
    db = open_db()
    assert int(scalar(db, "SELECT value FROM trace_info WHERE key = 'complete'")) == 0
    return db


def test_cut_samples():
    recording, sample = sampled(), PerfData().sample(0x1001)
    cut_at = recording.index(sample) + 1500 * len(sample) + 9
    assert scalar(salvaged(recording[:cut_at]), ROWS) == 1500


def test_killed_recorder():
    recording = sampled()
    end = recording.rindex(PerfData().sample(0x1001)) + len(PerfData().sample(0))
    assert scalar(salvaged(recording[:48] + bytes(8) + recording[56:end]), ROWS) == 2000


@pytest.mark.parametrize("event", [BTS, PT])
def test_cut_branch_trace_gives_the_first_branches(event):
    program = compile_program("fuzz_subject.c", "-O1", "-static", "-nostdlib", "-DROUNDS=3000")
    record(program, event=event)
    branches = "SELECT ip, to_ip FROM samples WHERE id > 0 AND ip AND to_ip"
    whole = export().execute(branches).fetchall()
    recording = DATA.read_bytes()
    queue, = pd.Reading(DATA).info["queues"]
    trace = max((buffer["bytes"] for buffer in queue), key=len)
    cut_at = recording.index(trace) + len(trace) // 2 + 1
    part = salvaged(recording[:cut_at]).execute(branches).fetchall()
    assert 1000 < len(part) < len(whole) and part == whole[:len(part)]


@pytest.mark.parametrize("contents", [b"", b"PERFILE2", b"ls 4242 [001] 1.5: cycles: ffff\n" * 9])
def test_what_is_no_recording_is_refused(contents):
    assert "perf.data" in try_export(contents, status=1).stderr
    assert os.listdir() == ["perf.data"]


def test_an_existing_database_needs_force():
    DB.write_bytes(b"mine")
    assert "trace.db: already exists; -f" in try_export(sampled(), status=1).stderr
    assert DB.read_bytes() == b"mine"
    try_export(sampled(), "-f")
    assert scalar(open_db(), ROWS) == 2000


@pytest.mark.parametrize("flags, cause", [
    ([], "already exists; -f"), (["-fo", "."], "regular file"), (["-o", "no/folder"], "No such")])
def test_run_refuses_its_output_before_the_program_starts(flags, cause):
    DB.write_bytes(b"mine")
    assert cause in perf_db("run", *flags, "--", "touch", "ran", status=1).stderr
    assert os.listdir() == ["trace.db"]


def test_run_tidies_up_though_nobody_reads_its_summary():
    reading, writing = os.pipe()
    os.close(reading)
    subprocess.run([PERF_DB, "run", "-q", "--engine", "software", "--", "true"], stderr=writing)
    os.close(writing)
    assert os.listdir() == ["trace.db"]


@pytest.mark.parametrize("limit", [1000, 40000, 400000])
def test_a_file_size_limit_keeps_the_earlier_database(limit):
    DB.write_bytes(b"mine")
    done = try_export(sampled(50000), "-f", status=1, preexec_fn=lambda: resource.setrlimit(
        resource.RLIMIT_FSIZE, (limit, limit)))
    assert "trace.db" in done.stderr
    assert sorted(os.listdir()) == ["perf.data", "trace.db"] and DB.read_bytes() == b"mine"


@pytest.mark.parametrize("name", [b"ch\xff'\xd0e", b"a\\x41\\", b"\xed\xa0\x80\xc3\xa9\n"])
def test_any_bytes_in_a_name_can_be_recovered(name):
    def recovered(text):
        return re.sub(rb"\\x([0-9a-f]{2})", lambda m: bytes.fromhex(m[1].decode()), text.encode())
    try_export(sampled(1, name))
    db = open_db()
    assert name in [recovered(comm) for comm, in db.execute("SELECT comm FROM comms")]
    assert b"/" + name in [recovered(path) for path, in db.execute("SELECT long_name FROM dsos")]


def test_private_input_gives_private_output():
    DATA.touch(0o600)
    try_export(sampled())
    assert DB.stat().st_mode & 0o077 == 0


def is_writing(pid):
    try:
        return int(re.search(r"wchar: (\d+)", Path(f"/proc/{pid}/io").read_text())[1]) > 1 << 20
    except FileNotFoundError:
        pytest.skip("this kernel does not count what a process writes")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_keeps_the_earlier_database(number):
    data = PerfData()
    block = b"".join(data.sample(0x1000 + n * 7919 % 4096, 0) for n in range(1000)) * 40
    DATA.write_bytes(data.pipe(data.compressed(pd.zstd(block) * 200)))
    DB.write_bytes(b"mine")
    with subprocess.Popen([PERF_DB, "export", "-f"], stderr=subprocess.DEVNULL) as child:
        while child.poll() is None and not is_writing(child.pid):
            time.sleep(0.002)
        child.send_signal(number)
    assert child.returncode not in (0, 3) and DB.read_bytes() == b"mine"
    assert number == signal.SIGKILL or sorted(os.listdir()) == ["perf.data", "trace.db"]


def test_losses_and_undecoded_data_are_named_and_the_rest_exports():
    data = PerfData(Event(pd.USUAL | pd.STACK_USER))
    arm_coresight = data.record(pd.AUXTRACE_INFO, data.pack("I4x", 3)) + data.auxtrace(bytes(64))
    done = try_export(data.file(
        arm_coresight + data.sample(1, tail=data.words(8, 0, 8)) + data.record(200)
        + data.sideband(pd.LOST, data.words(1, 4321), 2)))
    assert scalar(open_db(), ROWS) == 1
    assert re.search(r"4,?321", done.stderr) and "stack" in done.stderr and "ARM" in done.stderr


def test_samples_of_a_guest_export():
    data = PerfData()
    try_export(data.file(data.sample(1, misc=pd.GUEST_KERNEL) + data.sample(2, misc=pd.GUEST_USER)
                         + data.sample(3)))
    assert open_db().execute("SELECT ip, pid = -1 FROM samples JOIN machines m ON m.id = machine_id"
                             " WHERE ip").fetchall() == [(1, 0), (2, 0), (3, 1)]


def test_killing_perf_db_with_a_space_stops_the_export():
    need("perf")
    os.mkfifo("input")
    wrapper = subprocess.Popen(["perf", "db", "export", "-i", "input"], stdout=subprocess.PIPE,
                               env={**os.environ, "PATH": f"{PERF_DB.parent}:{os.environ['PATH']}"})
    with open("input", "wb"):
        wrapper.terminate()
        wrapper.communicate(timeout=60)  # returns once perf-db has closed the pipe too
    assert os.listdir() == ["input"]
