# SPDX-License-Identifier: GPL-2.0-or-later
"""Each feature of perf.data, in a file made for it. Stock perf reads it too where it can."""
import os
import random
import subprocess
from pathlib import Path

import pytest

from support import BUILD, export, run
from support import perf_data as pd
from support.perf_data import Event, PerfData, Reading, stock_ips, stock_lines

either_order = pytest.mark.parametrize("order", "<>")
either_mode = pytest.mark.parametrize("mode", [PerfData.file, PerfData.pipe])


@either_order
@either_mode
def test_modes_and_byte_orders(mode, order):
    data = PerfData(order=order)
    reading = Reading(mode(data, data.comm(b"worker") + data.sample(0x1234, 5, tid=101, cpu=3)))
    sample, = reading.samples
    assert [sample[key] for key in ("ip", "time", "pid", "tid", "cpu")] == [0x1234, 5, 100, 101, 3]
    assert (reading.info["hostname"], reading.damage) == (b"builder", "")
    if (mode, order) != (PerfData.pipe, ">"):
        assert stock_lines("pid,tid,cpu,ip") == [["100/101", "[003]", "1234"]]


@either_order
def test_every_sample_field(order):
    hw_index_and_counters = 1 << 17 | 1 << 19
    data = PerfData(Event((1 << 25) - 1 - pd.WEIGHT, read_format=0b10111, registers=0b101,
                          branch_options=hw_index_and_counters), order=order)
    mispredicted_in_300_cycles = [(0, 1, 1), (4, 16, 300)]
    tail = (data.words(50, 60, 70, 1, 0) + data.words(2, 0xa, 0xb) + data.pack("I", 4) + b"data"
            + data.words(1, 9, 0xf0, 0x70, data.bit_fields(*mispredicted_in_300_cycles), 0xcc)
            + data.words(2, 11, 12) + data.words(16, 0, 0, 8) + data.words(3 << 48 | 2 << 32 | 1)
            + data.words(21, 22) + data.words(2, 13, 14) + data.words(23, 24, 25, 26, 8, 0))
    reading = Reading(data.file(data.sample(0x1234, 5, tail)))
    assert reading.samples == [dict(
        kind=0, event=b"cpu-clock", ip=0x1234, time=5, cpu=0, pid=100, tid=100, addr=0xadd, id=1,
        stream_id=77, period=50, time_enabled=60, time_running=70, counter_count=1,
        first_of_group=1, callchain=[0xa, 0xb], raw=b"data",
        branch_stack=[0xf0, 0x70, 300 << 4 | 1], user_regs=[11, 12], user_stack_size=8,
        weight=1, ins_lat=2, retire_lat=3, data_src=21,
        transaction=22, intr_regs=[13, 14], phys_addr=23, cgroup=24, data_page_size=25,
        code_page_size=26, aux_size=8)]
    assert not reading.damage


@either_mode
@pytest.mark.parametrize("size", [64, 80, 96, 136, 256])
def test_attributes_of_any_length(mode, size):
    data = PerfData(Event(id=1), Event(id=2, config=1), attr_size=size)
    reading = Reading(mode(data, data.sample(1, event=data.events[1]) + data.sample(2)))
    assert reading.column("event") == [b"task-clock", b"cpu-clock"]


@either_order
@pytest.mark.parametrize("event", [
    Event(type=pd.HARDWARE, config=1, flags={pd.EXCLUDE_KERNEL: 1, pd.EXCLUDE_HV: 1}),
    Event(type=pd.HARDWARE, config=5, flags={pd.PRECISE: 3, pd.EXCLUDE_GUEST: 1}),
    Event(type=pd.CACHE, config=0x10003, flags={}),
    Event(type=pd.CACHE, config=0x102),
    Event(config=2),
    Event(type=pd.RAW_EVENT, config=0x1c4)])
def test_unnamed_events_are_spelled_as_perf_does(event, order):
    data = PerfData(event, order=order)
    name, = Reading(data.file(data.sample(1))).column("event")
    assert stock_lines("event") == [f"{name.decode()}:".split()]


def test_events_with_different_fields_and_without_identifier():
    few = pd.IP | pd.TIME
    for first, second in [(pd.USUAL, pd.IDENTIFIER | few), (pd.ID | few, pd.ID | few)]:
        data = PerfData(Event(first), Event(second, config=1, id=2))
        reading = Reading(data.file(data.sample(8, 2, event=data.events[1]) + data.sample(7, 1)))
        assert reading.column() == [7, 8] == stock_ips()
        assert reading.column("event") == [b"cpu-clock", b"task-clock"]
        assert reading.column("period")[1] == 1000


def test_unknown_records_are_counted():
    data = PerfData()
    unknown = b"".join(data.record(kind, bytes(24)) for kind in (40, 200, 9999, 84, 85, 86))
    reading = Reading(data.file(data.sample(1) + unknown + data.sample(2)))
    assert (reading.column(), reading.info["unknown_records"], reading.damage) == ([1, 2], 3, "")


def shuffled_rounds(data, rounds, seed):
    """Four CPUs; the ring of each is emptied up to some moment within the round."""
    chance = random.Random(seed)
    rings = [[] for _ in range(4)]
    for time in range(1, rounds * 100):
        chance.choice(rings).append(time)
    records = b""
    for start in range(0, rounds * 100 + 1, 100):
        for cpu, ring in enumerate(rings):
            now = start + cpu * 25
            records += b"".join(data.sample(time, time, cpu=cpu) for time in ring if time <= now)
            ring[:] = [time for time in ring if time > now]
        records += data.round()
    return records


@pytest.mark.parametrize("with_rounds", [True, False])
def test_records_come_in_order_of_time(with_rounds):
    data = PerfData()
    records = shuffled_rounds(data, 12, seed=1)
    reading = Reading(data.file(records if with_rounds else records.replace(data.round(), b"")))
    assert reading.column() == list(range(1, 1200)) == stock_ips()
    assert reading.info["late_records"] == 0


def test_equal_times_keep_their_order_and_late_records_are_counted():
    data = PerfData()
    records = [data.sample(ip, time) for ip, time in [(1, 5), (4, 6), (2, 5), (5, 6), (3, 5)]]
    reading = Reading(data.file(b"".join(records) + data.round() * 2 + data.sample(6, 2)))
    assert (reading.column(), reading.info["late_records"]) == ([1, 2, 3, 4, 5, 6], 1)


def test_nothing_is_sorted_where_only_samples_have_times():
    data = PerfData(Event(flags={}))
    reading = Reading(data.file(data.sample(1, 9) + data.mmap(b"/late") + data.sample(2, 3)))
    assert [record.get("ip") for record in reading.records] == [1, None, 2]


def peak_memory(*argv):
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, env={
            **os.environ, "ASAN_OPTIONS": "quarantine_size_mb=1"}) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return usage.ru_maxrss << 10


@pytest.mark.parametrize("with_rounds, most", [(True, 40 << 20), (False, 160 << 20)])
def test_memory_does_not_grow_with_the_file(with_rounds, most):
    data = PerfData(Event(pd.USUAL | pd.RAW))
    with open("perf.data", "wb") as file:
        file.write(data.pipe(b""))
        for time in range(1, 5000):
            sample = data.sample(1, time, data.pack("I", 50004) + bytes(50004))
            file.write(sample[:64])
            file.seek(len(sample) - 64, os.SEEK_CUR)
            file.write(data.round() if with_rounds else data.sample(2, time, bytes(8)))
    # The child starts as a copy of this process, and its peak with it.
    most = max(most, peak_memory("true") * 1.1)
    assert peak_memory(BUILD / "tests/dump_records", "perf.data", "--info") <= most


@either_mode
@pytest.mark.parametrize("kind", [pd.COMPRESSED, pd.COMPRESSED2])
def test_records_span_compressed_records(mode, kind):
    data = PerfData()
    packed = pd.zstd(data.samples(300)[:-5]) + pd.zstd(data.samples(3, 300)[51:])
    reading = Reading(mode(data, data.compressed(packed, kind, piece=101)))
    assert (reading.column(), reading.damage) == (list(range(1, 303)), "")


def test_directory():
    data = PerfData()
    data.features[24] = data.words(1)
    Path("threads").mkdir()
    Path("threads/data").write_bytes(data.file(data.comm(b"worker")))
    for cpu in range(12):
        Path(f"threads/data.{cpu}").write_bytes(
            b"".join(data.sample(time, time) for time in range(cpu + 1, 1201, 12)))
    Path("threads/data.12").touch()
    reading = Reading(Path("threads"))
    assert (reading.column(), reading.damage) == (list(range(1, 1201)), "")
    assert reading.column() == stock_ips("threads")
    assert "other files" in Reading(Path("threads/data")).damage


@either_mode
def test_standard_input(mode):
    data = PerfData()
    Path("saved").write_bytes(mode(data, data.samples(3000)))
    with subprocess.Popen(["cat", "saved"], stdout=subprocess.PIPE) as cat:
        assert len(Reading("-", stdin=cat.stdout).samples) == 3000
    with open("saved", "rb") as file:
        assert len(Reading("-", stdin=file).samples) == 3000


def test_text_and_padding_in_a_pipe_are_no_damage():
    data = PerfData()
    reading = Reading(data.pipe(data.samples(2) + b"the program's output\n" + data.samples(2, 3)
                                + b"[ perf record: Woken up 1 times to write data ]\n"))
    assert (reading.column(), reading.damage) == ([1, 2, 3, 4], "")
    assert not Reading(data.pipe(data.samples(2) + bytes(3))).damage


def group(**options):
    return PerfData(*(Event(pd.USUAL | pd.READ, config=n, id=n + 1, read_format=0b1100, **options)
                      for n in range(3)))


def test_leader_sampling():
    data = group()
    readings = [(10, 5, 0), (10, 7, 1), (30, 7, 1)]
    reading = Reading(data.file(b"".join(
        data.sample(time, time, data.words(3, a, 1, b, 2, c, 3))
        for time, (a, b, c) in enumerate(readings, 1))))
    ours = [[str(s["period"]), s["event"].decode() + ":", str(s["ip"])] for s in reading.samples]
    assert ours == stock_lines("event,period,ip")
    assert reading.column("period") == [10, 5, 2, 1, 20]
    assert reading.column("first_of_group") == [1, 0, 1, 0, 1]
    assert set(reading.column("counter_count")) == {3}


def test_inherited_counters_count_for_each_thread():
    data = group(flags={pd.SAMPLE_ID_ALL: 1, pd.INHERIT: 1})
    reading = Reading(data.file(b"".join(
        data.sample(1, time, data.words(1, value, 1), tid=tid)
        for time, tid, value in [(1, 100, 50), (2, 101, 10), (3, 100, 55)])))
    assert reading.column("period") == [50, 10, 5]


def test_deferred_call_chains():
    data = PerfData(Event(pd.USUAL | pd.CALLCHAIN))

    def sample(time, *chain):
        return data.sample(time, time, data.words(len(chain), *chain))

    def rest(time, cookie, *chain):
        return data.sideband(pd.DEFERRED_CALLCHAIN, data.words(cookie, len(chain), *chain), time)

    kernel = [pd.IN_KERNEL, 0xf1]
    reading = Reading(data.file(
        sample(1, *kernel, pd.USER_DEFERRED, 71) + sample(2, *kernel, pd.USER_DEFERRED, 72)
        + sample(3, pd.IN_USER, 0xc) + data.round() * 3 + sample(4, pd.USER_DEFERRED, 71)
        + sample(5, *kernel, pd.USER_DEFERRED, 73) + rest(6, 72, 0xb) + rest(7, 71, 0xa1, 0xa2)
        + rest(8, 99, 0xd)))
    assert reading.column() == [1, 2, 3, 4, 5]
    assert reading.column("callchain") == [
        [*kernel, pd.IN_USER, 0xa1, 0xa2], [*kernel, pd.IN_USER, 0xb], [pd.IN_USER, 0xc],
        [pd.IN_USER, 0xa1, 0xa2], kernel]


@either_mode
def test_build_ids_reach_the_maps(mode):
    data = PerfData()
    table = (data.build_id(b"/listed", b"L" * 16) + data.build_id(b"/own", b"x" * 20)
             + data.build_id(b"[kernel.kallsyms]", b"K" * 20, pd.KERNEL))
    records = (data.mmap(b"/listed") + data.mmap(b"/own", build_id=b"O" * 8) + data.mmap(b"/none")
               + data.mmap(b"[kernel.kallsyms]_text", misc=pd.KERNEL))
    if mode is PerfData.file:
        data.features[2] = table
    else:
        records += table
    assert [record["build_id"] for record in Reading(mode(data, records)).records] == [
        b"L" * 16, b"O" * 8, b"", b"K" * 20]


@either_mode
def test_trace_data_is_indexed_by_ring(mode):
    data = PerfData()
    looks_like_records = data.samples(3)
    recording = mode(data, data.record(pd.AUXTRACE_INFO, data.pack("I4xQ", 2, 8))
                     + data.auxtrace(b"second", ring=1) + data.auxtrace(looks_like_records)
                     + data.sample(9) + data.auxtrace(b"goes on!" * 9, ring=1, offset=6))
    reading = Reading(recording)
    assert [[(buffer["tid"], buffer["offset"], buffer["bytes"]) for buffer in queue]
            for queue in reading.info["queues"]] == [
                [(100, 0, looks_like_records)], [(101, 0, b"second"), (101, 6, b"goes on!" * 9)]]
    assert (reading.column(), reading.info["aux_type"], reading.damage) == ([9], 2, "")
    cut = Reading(recording[:recording.index(b"goes on!") + 20])
    assert cut.info["queues"][1][1]["bytes"] == b"goes on!goes on!goes"
    assert "cut short" in cut.damage


def test_simpleperf_ids_and_split_records():
    data = PerfData(Event(), Event(type=pd.TRACEPOINT, config=7, id=2))
    tracing = data.tracing_data([pd.tracepoint_format([], '""', f"p{n}", n) for n in range(300)])
    size = 12 + len(tracing)
    whole = data.pack("IHHI", 32777, size >> 16, size & 0xffff, len(tracing)) + tracing
    assert size > 0xffff
    split = b"".join(data.record(32772, whole[at:at + 65527]) for at in range(0, size, 65527))
    for tracing_records in [split + data.record(32773), whole]:
        reading = Reading(data.file(tracing_records + data.record(32774, data.words(1, 1, 55))
                                    + data.sample(1, event=Event(id=55))))
        assert (reading.column("event"), reading.damage) == ([b"test:p7"], "")


def test_recording_in_a_core_file():
    data = PerfData()
    data.features[250] = data.pack("II12sI2s", 1, 12, b"crash.signal", 2, b"11")
    recording = data.file(data.samples(5) + data.auxtrace(b"branches"))
    core = pd.core_file((b"CORE", 1, b"odd"), (b"PERF-DB", 0x50444201, recording))
    reading = Reading(core)
    assert (len(reading.samples), reading.info["crash.signal"], reading.damage) == (5, b"11", "")
    assert reading.info["queues"][0][0]["bytes"] == b"branches"
    cut_at = core.index(data.sample(4, 4))
    reading = Reading(core[:cut_at + 9])
    assert reading.column() == [1, 2, 3] and f"offset {cut_at} " in reading.damage


def test_core_file_without_a_trace_says_how_to_make_one():
    Path("core").write_bytes(pd.core_file((b"CORE", 0x50444201, b"odd")))
    message = run(BUILD / "tests/dump_records", "core", status=1).stderr
    assert "core: " in message and "record --last N --core FILE" in message


@pytest.mark.parametrize("feature", [128, 132])
def test_simpleperf_names_the_functions_of_a_missing_file(feature):
    """The function is at address 0x70, and address 0x60 is at offset 0x20."""
    data = PerfData()
    entry = {128: b"/app.so\0" + data.pack("IQIQI5sQ", 2, 0x60, 1, 0x70, 8, b"draw", 0x20),
             132: b"\x0a\x07/app.so\x10\2\x18\x60\x22\x0a\x08\x70\x10\x08\x1a\4draw\x32\2\x08\x20"}
    data.features[feature] = data.pack("I", len(entry[feature])) + entry[feature]
    Path("perf.data").write_bytes(data.file(
        data.mmap(b"/app.so", 0x1000) + data.sample(0x1037) + data.sample(0x1038)))
    assert export().execute("SELECT symbol FROM samples_view WHERE id > 0").fetchall() == [
        ("draw",), ("unknown",)]
