# SPDX-License-Identifier: GPL-2.0-or-later
"""Cut, damaged and lying recordings: every whole record is delivered, and the damage is named."""
import random
import struct
from pathlib import Path

import pytest

from support import BUILD, run
from support import perf_data as pd
from support.perf_data import Event, PerfData, Reading

SIZE = len(PerfData().sample(1))
either_mode = pytest.mark.parametrize("mode", [PerfData.file, PerfData.pipe])


def overwritten(recording, at, new):
    return recording[:at] + new + recording[at + len(new):]


def refusal(recording):
    Path("perf.data").write_bytes(recording)
    message = run(BUILD / "tests/dump_records", "perf.data", status=1).stderr
    assert "perf.data: " in message
    return message


def test_a_file_cut_anywhere():
    data = PerfData()
    recording = data.file(data.samples(3))
    for size in range(0, len(recording), 5):
        if size < data.data_offset:
            refusal(recording[:size])
            continue
        reading = Reading(recording[:size])
        whole = min(3, (size - data.data_offset) // SIZE)
        assert reading.column() == [1, 2, 3][:whole] and "cut short" in reading.damage
        if whole < 3:
            assert f"offset {data.data_offset + whole * SIZE} " in reading.damage


def test_a_recorder_that_was_killed():
    data = PerfData()
    recording = overwritten(data.file(data.samples(9)), 48, bytes(8))
    reading = Reading(recording[:data.data_offset + 9 * SIZE])
    assert len(reading.samples) == 9 and "did not finish" in reading.damage


@either_mode
@pytest.mark.parametrize("size, lost", [(0, 1), (4, 1), (8, 1), (SIZE - 8, 1), (SIZE + 8, 0),
                                        (SIZE + 3, 0), (0xffff, 0), (3 * SIZE, 0)])
def test_a_record_with_a_false_size(mode, size, lost):
    data = PerfData()
    recording = mode(data, data.samples(20))
    at = data.data_offset + 5 * SIZE
    reading = Reading(overwritten(recording, at + 6, struct.pack("<H", size)))
    assert reading.column() == [*range(1, 6), *range(6 + lost, 21)]
    assert at <= int(reading.damage.split("offset ")[1].split()[0]) < at + SIZE


@either_mode
@pytest.mark.parametrize("filler", [bytes(1000), b"\xff" * 1000, random.Random(1).randbytes(1000)],
                         ids=["zeros", "ones", "noise"])
def test_reading_goes_on_after_a_ruined_stretch(mode, filler):
    data = PerfData()
    recording = mode(data, data.samples(100))
    at = data.data_offset + 10 * SIZE
    reading = Reading(overwritten(recording, at, filler))
    assert reading.column() == [*range(1, 11), *range(11 + -(-len(filler) // SIZE), 101)]
    assert f"offset {at} " in reading.damage


def test_bytes_missing_from_a_pipe():
    data = PerfData()
    recording = data.pipe(data.samples(10))
    at = data.data_offset + 4 * SIZE + 10
    reading = Reading(recording[:at] + recording[at + 13:])
    assert reading.column() == [1, 2, 3, 4, 6, 7, 8, 9, 10] and reading.damage


@pytest.mark.parametrize("field", [
    pd.CALLCHAIN, pd.BRANCH_STACK, pd.RAW, pd.STACK_USER, pd.AUX, pd.READ])
@pytest.mark.parametrize("count", [9, 2**61 + 2**20, 2**64 - 1])
def test_a_false_count_loses_only_its_sample(field, count):
    data = PerfData(Event(pd.USUAL | field, read_format=0b1100))
    reading = Reading(data.file(b"".join(
        data.sample(ip, ip, data.words(count if ip == 2 else 0)) for ip in (1, 2, 3))))
    assert reading.column() == [1, 3] and "does not fit" in reading.damage


@either_mode
@pytest.mark.parametrize("excess", [0, 24, 8192 + 16 + SIZE])
def test_large_samples_are_sorted_and_survive_a_false_size(mode, excess):
    data = PerfData(Event(pd.USUAL | pd.STACK_USER))
    samples = [data.sample(n, n, data.words(8192) + b"s" * 8192 + data.words(8192))
               for n in [*range(41, 81), *range(1, 41)]]
    samples[50] = overwritten(samples[50], 6, struct.pack("<H", len(samples[50]) + excess))
    reading = Reading(mode(data, b"".join(samples)))
    assert sorted(reading.column()) == [*range(1, 81)] and bool(reading.damage) == bool(excess)
    assert excess or reading.column() == [*range(1, 81)]


def test_a_name_without_an_end_and_a_sample_without_an_event():
    data = PerfData(Event(flags={}), Event(id=2))
    assert Reading(data.file(data.record(pd.COMM, b"x" * 24))).damage
    reading = Reading(data.file(data.sample(1, event=Event(id=3)) + data.sample(2)))
    assert reading.column() == [2] and "no event" in reading.damage


@pytest.mark.parametrize("size", [2**20, 2**63, 2**64 - 48])
def test_trace_data_with_a_false_size_hides_no_records(size):
    data = PerfData()
    recording = data.file(data.auxtrace(b"branches") + data.samples(3))
    reading = Reading(overwritten(recording, data.data_offset + 8, data.words(size)))
    assert reading.info["queues"][0][0]["bytes"] == b"branches"
    assert reading.column() == [1, 2, 3] and reading.damage


@pytest.mark.parametrize("at", [8, 16, 24, 32, 40], ids=[
    "header size", "event size", "events offset", "events size", "records offset"])
@pytest.mark.parametrize("value", [1, 2**31, 2**63, 2**64 - 1])
def test_a_header_that_lies_is_refused(at, value):
    data = PerfData()
    recording = overwritten(data.file(data.samples(3)), at, data.words(value))
    if (at, value) != (24, 1):  # any bytes are an event
        refusal(recording)


@pytest.mark.parametrize("size", [SIZE, 2**31, 2**64 - 1])
def test_a_false_size_of_the_records_loses_none(size):
    data = PerfData()
    reading = Reading(overwritten(data.file(data.samples(3)), 48, data.words(size)))
    assert reading.column() == [1, 2, 3] and reading.damage


@pytest.mark.parametrize("feature", [1, 2, 3, 11, 12, 250])
def test_a_feature_that_lies_loses_no_records(feature):
    data = PerfData()
    data.features[feature] = b"\xff" * 40
    reading = Reading(data.file(data.samples(3)))
    assert reading.column() == [1, 2, 3] and "feature section" in reading.damage


def test_too_many_events_are_refused():
    data = PerfData(*[Event()] * 65537, attr_size=64)
    assert "65536 events" in refusal(data.file(data.sample(1)))


def test_endless_noise_is_refused_at_once():
    assert "not a perf.data" in run(BUILD / "tests/dump_records", "/dev/zero", status=1).stderr


def test_cut_and_damaged_compressed_records():
    data = PerfData()
    frames = [data.compressed(pd.zstd(data.samples(50, first))) for first in (1, 51, 101)]
    cut = Reading(data.pipe(frames[0] + frames[1][:-9]))
    assert cut.column() == list(range(1, 51)) and "cut short" in cut.damage
    ruined = Reading(data.pipe(frames[0] + overwritten(frames[1], 12, b"\xff" * 8) + frames[2]))
    assert ruined.column() == [*range(1, 51), *range(101, 151)] and "unpacked" in ruined.damage
    with_a_hole = data.samples(2) + bytes(9) + data.samples(2, 3)
    inside = Reading(data.pipe(data.compressed(pd.zstd(with_a_hole))))
    assert inside.column() == [1, 2, 3, 4] and inside.damage


def zstd_frame(window_log, blocks):
    return b"\x28\xb5\x2f\xfd\0" + bytes([window_log - 10 << 3]) + blocks


@pytest.mark.parametrize("byte", [b"\0", b"\x09"])
def test_a_zstd_bomb_is_refused(byte):
    """100 GB of one byte."""
    data = PerfData()
    run_of_128_kib = (1 << 20 | 2).to_bytes(3, "little") + byte
    bomb = data.compressed(zstd_frame(17, run_of_128_kib * 800000))
    assert "4096 times" in refusal(data.pipe(bomb))


def test_a_bomb_of_whole_records_is_refused():
    data = PerfData()
    bomb = data.compressed(pd.zstd(data.record(pd.FINISHED_ROUND) * (8 << 20)) * 500)
    assert "4096 times" in refusal(data.pipe(bomb))


def test_a_zstd_window_of_gigabytes_is_not_allocated():
    data = PerfData()
    assert "unpacked" in Reading(data.pipe(data.compressed(zstd_frame(31, bytes(9))))).damage


@pytest.mark.parametrize("base", [0x108000, 0x401000, 0x510000])
def test_addresses_in_a_cut_trace_are_not_taken_for_records(base):
    data, chance = PerfData(), random.Random(base)
    trace = b"".join(data.words(base + chance.randrange(64), base + chance.randrange(64), 0)
                     for _ in range(4000))
    recording = data.pipe(data.auxtrace(trace))
    for missing in chance.sample(range(1, 20000), 8):
        reading = Reading(recording[:-missing])
        assert reading.info["queues"][0][0]["bytes"] == trace[:-missing] and not reading.records


@pytest.mark.parametrize("seed", range(40))
def test_random_damage_loses_only_the_records_that_it_touches(seed):
    """Low addresses and tids are the bytes most like headers."""
    data, chance = PerfData(Event(pd.USUAL | pd.CALLCHAIN)), random.Random(seed)
    records, spans = b"", []
    for number in range(1, 300):
        chain = [0x108000 + chance.randrange(999) for _ in range(chance.randrange(9))]
        sample = data.sample(number, number, data.words(len(chain), *chain), tid=number % 23)
        spans.append((len(records), len(records) + len(sample)))
        records += sample
    start, _ = chance.choice(spans[:200])
    if seed % 2:
        start, junk = start + 6, chance.randbytes(2)
    else:
        junk = chance.randbytes(chance.choice([8, 64, 3000]))
    reading = Reading(data.file(overwritten(records, start, junk)))
    untouched = {number for number, (first, end) in enumerate(spans, 1)
                 if end <= start or first >= start + len(junk)}
    assert reading.damage and untouched <= set(reading.column()) <= set(range(1, 300))
