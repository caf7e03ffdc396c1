# SPDX-License-Identifier: GPL-2.0-or-later
"""Makes the first inputs in FOLDER/seeds, and the program that they map in FOLDER/symfs."""
import ctypes
import os
import shutil
import struct
import sys
from pathlib import Path

from support import BTS, PT, compile_program, export, record
from support import perf_data as pd
from support.kernel_core import kernel_core, trace_note
from support.perf_data import Event, PerfData

TEXT = 0x401000


def sideband(data, program):
    task = data.pack("4IQ", 101, pd.PID, 101, pd.PID, 2)
    return (data.comm(b"subject") + data.mmap(program, TEXT - 0x1000, 0x2000)
            + data.mmap(b"[kernel.kallsyms]_text", 2**64 - 2**31, 2**24, 1, pd.KERNEL, b"id")
            + data.sideband(pd.FORK, task, 2) + data.sideband(pd.SWITCH, b"", 3, 1 << 13)
            + data.sideband(pd.LOST, data.words(1, 5), 4) + data.round()
            + data.sideband(pd.THROTTLE, data.words(5, 1, 1), 5)
            + data.sideband(pd.KSYMBOL, data.pack("QIHH", 2**64 - 99, 9, 1, 0) + b"bpf\0", 6)
            + data.sideband(pd.TEXT_POKE, data.pack("QHH", TEXT, 1, 1) + b"\x90\xc3", 7, pd.USER)
            + data.sideband(pd.EXIT, task, 8) + data.round())


def sampled(program, order="<"):
    chains = Event(pd.USUAL | pd.CALLCHAIN | pd.BRANCH_STACK | pd.REGS_USER | pd.STACK_USER
                   | pd.WEIGHT | pd.TRANSACTION, registers=3)
    group = Event(pd.USUAL | pd.READ, id=2, read_format=0b1100)
    data = PerfData(chains, group, order=order)
    data.features.update({
        2: data.build_id(b"/other", b"id"), 11: data.pack("I", 1) + data.string(b"perf"),
        12: data.pack("III", 1, 0, 0) + data.string(b"named"),
        250: data.pack("II12sI2s", 1, 12, b"crash.signal", 2, b"11")})
    rest = data.words(1, TEXT, TEXT + 9, 1) + data.words(2, 7, 8, 8, 0, 8, 30, 0x2a)
    return data, (
        sideband(data, program)
        + data.sample(TEXT, 9, data.words(3, pd.IN_USER, TEXT, TEXT + 40) + rest)
        + data.sample(TEXT, 11, data.words(2, pd.USER_DEFERRED, 5) + rest, misc=pd.GUEST_USER)
        + data.sample(TEXT, 10, data.words(2, 5, 2, 6, 1), event=group)
        + data.sideband(pd.DEFERRED_CALLCHAIN, data.words(5, 1, TEXT), 12))


def sample_seeds(program):
    for order in "<>":
        data, records = sampled(program, order)
        yield data.file(records)
    data, records = sampled(program)
    yield data.pipe(records)
    data.features[128] = data.pack("I8sIQIQI5sQ", 49, b"/app.so", 2, 0, 1, 0, 8, b"draw", 0)
    data.features[132] = b"\x13\0\0\0\x0a\3/so\x10\2\x22\x0a\x08\0\x10\x08\x1a\4draw"
    yield data.file(data.mmap(b"/app.so", 0x1000) + data.mmap(b"/so", 0x2000) + records)
    data = PerfData(Event(pd.USUAL | pd.RAW, pd.TRACEPOINT, 7))
    data.features[1] = data.tracing_data([pd.tracepoint_format(
        [("short list[2]", 4, 1), ("__data_loc char[] path", 4, 1)], '"%s", __get_str(path)')])
    raw = data.pack("IHHi2hI4s", 20, 7, 0, 1, 2, 3, 4 << 16 | 16, b"/")
    yield data.pipe(data.sample(1, tail=raw))
    yield pd.core_file((b"CORE", 1, bytes(8)), (b"PERF-DB", 0x50444201, data.file(records)))


def reader_seeds(program):
    yield from sample_seeds(program)
    yield kernel_core(Path(os.fsdecode(program)), TEXT, trace_note(bytes(99), ring=128, offset=90),
                      generated=b"\xc3")
    data, records = sampled(program)
    for kind in pd.COMPRESSED, pd.COMPRESSED2:
        yield data.pipe(data.compressed(pd.zstd(records), kind, piece=99))
    data = PerfData(Event(type=pd.TRACEPOINT, config=7))
    tracing = data.features[1] = data.tracing_data([pd.tracepoint_format([], '""')])
    yield data.pipe(data.record(pd.AUXTRACE_INFO, data.words(2, 8)) + data.auxtrace(bytes(24))
                    + data.record(78, data.words(2, 1) + b"renamed\0") + data.sample(1))
    yield data.file(data.record(32772, data.pack("IHHI", 32777, 0, 0, len(tracing)) + tracing)
                    + data.record(32773) + data.record(32774, data.words(1, 0, 55)))


def trace_seeds(program, event):
    for flags in [], ["--last", "40"]:
        record(program, event=event, flags=flags)
        yield Path("perf.data").read_bytes()


def decompressed(blob):
    content = ctypes.create_string_buffer(1 << 16)
    size = ctypes.CDLL("libzstd.so.1").ZSTD_decompress(content, len(content), blob, len(blob))
    return content[:size]


def compact_seeds(program):
    """The blobs of compact databases, uncompressed, as compact.c takes them."""
    record(program)
    for recording in Path("perf.data").read_bytes(), next(sample_seeds(bytes(program))):
        Path("perf.data").write_bytes(recording)
        seed = b""
        for number, blob in export("--compact").execute("SELECT * FROM compact_blobs"):
            content = decompressed(blob)
            seed += struct.pack("<BH", number, len(content)) + content
        yield seed


def main():
    os.chdir(sys.argv[1])
    os.environ["PERF_BUILDID_DIR"] = os.path.abspath("build-ids")
    program = compile_program("fuzz_subject.c", "-O2", "-static", "-nostdlib")
    copy = Path(f"symfs{program}")
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(program, copy)
    targets = dict(reader=reader_seeds(bytes(program)), samples=sample_seeds(bytes(program)),
                   bts=trace_seeds(program, BTS), pt=trace_seeds(program, PT),
                   compact=compact_seeds(program))
    for target, seeds in targets.items():
        Path("seeds", target).mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds):
            Path("seeds", target, str(number)).write_bytes(seed)


if __name__ == "__main__":
    main()
