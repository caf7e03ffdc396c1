# SPDX-License-Identifier: GPL-2.0-or-later
"""Raw bytes become typed fields and perf's text, whatever the format and the sample claim."""
import pytest

from support import perf_data as pd
from support.perf_data import Event, PerfData, Reading, stock_lines

FIELDS = [("s8 small", 1, 1), ("u8 address[3]", 3, 0), ("int negative", 4, 1),
          ("u64 large", 8, 0), ("char comm[8]", 8, 1), ("short list[2]", 4, 1),
          ("__data_loc char[] path", 4, 1), ("__data_loc u32[] counts", 4, 0),
          ("__rel_loc char[] near", 4, 1)]


def read_probe(fields, print_format, payload, order="<", mode=PerfData.file):
    data = PerfData(Event(pd.USUAL | pd.RAW, pd.TRACEPOINT, 7), order=order)
    data.features[1] = data.tracing_data([pd.tracepoint_format(fields, print_format),
                                          pd.tracepoint_format([], '"fine"', "other", 8)])
    raw = data.pack("HHi", 7, 0, pd.PID) + payload
    raw += bytes(-(len(raw) + 4) % 8)
    reading = Reading(mode(data, data.sample(1, tail=data.pack("I", len(raw)) + raw)))
    assert reading.column("event") == [b"test:probe"]
    return reading.samples[0]


@pytest.mark.parametrize("mode", [PerfData.file, PerfData.pipe])
@pytest.mark.parametrize("order", "<>")
def test_each_kind_of_field(order, mode):
    payload = PerfData(order=order).pack(
        "b3siQ8s2h3I4s2I4s", -2, b"\x7f\0\x01", -3, 2**64 - 1, b"a\xffb\0junk", -1, 2,
        4 << 16 | 48, 8 << 16 | 52, 4 << 16 | 12, b"/bin", 5, 2**32 - 1, b"by\0\0")
    sample = read_probe(FIELDS, '"%d", REC->negative', payload, order, mode)
    assert sample["fields"] == dict(
        small=-2, address=b"\x7f\0\x01", negative=-3, large=-1, comm=b"a\\xffb", list=b"[-1,2]",
        path=b"/bin", counts=b"[5,4294967295]", near=b"by")
    assert sample["printed"] == b"-3"


def test_printing_follows_the_format():
    sample = read_probe(
        [("int mode", 4, 1), ("char name[8]", 8, 1)],
        '"%s %#x %s %s", REC->name, REC->mode, __print_flags(REC->mode, "|", {1, "R"}, {4, "X"}),'
        ' __print_symbolic(REC->mode, {5, "five"})', b"\5\0\0\0door\0\0\0\0")
    assert sample["printed"] == b"door 0x5 R|X five"
    assert stock_lines("trace") == [sample["printed"].decode().split()]


def test_fields_outside_the_sample_have_no_value():
    sample = read_probe([("int n", 4, 1), ("__data_loc char[] path", 4, 1), ("u64 far", 8, 0)],
                        '"%s %llu", __get_str(path), REC->far', b"\1\0\0\0\xff\xff\xff\xff")
    assert (sample["fields"], sample["printed"]) == ({"n": 1}, b"n=1 path= far=")


@pytest.mark.parametrize("print_format", [
    '"%d", 1 / (REC->n & 0)', '"%s", __print_hex(REC->list, REC->n)', '"%d", REC->list[REC->n]',
    '"%s", __print_array(REC->list, REC->n, 4)', '"%d", ' + "(" * 400000 + "1"],
    ids=["division", "hex", "index", "array", "nesting"])
def test_a_format_that_would_crash_the_library_still_gives_fields(print_format):
    sample = read_probe([("int n", 4, 1), ("int list[1]", 4, 1)], print_format,
                        b"\xff\xff\xff\x7f\2\0\0\0")
    assert sample["fields"] == {"n": 2**31 - 1, "list": b"[2]"}
    assert sample["printed"] == b"n=2147483647 list=[2]"
