# SPDX-License-Identifier: GPL-2.0-or-later
"""Builds perf.data files byte by byte, from the format's documentation, and reads them back."""
import ast
import ctypes
import struct
from dataclasses import dataclass, field
from pathlib import Path

from support import BUILD, run, stock_perf

(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER,
 STACK_USER, WEIGHT, DATA_SRC, IDENTIFIER, TRANSACTION, REGS_INTR, PHYS_ADDR, AUX, CGROUP,
 DATA_PAGE_SIZE, CODE_PAGE_SIZE, WEIGHT_STRUCT) = (1 << bit for bit in range(25))
USUAL = IDENTIFIER | IP | TID | TIME | CPU | PERIOD
HARDWARE, SOFTWARE, TRACEPOINT, CACHE, RAW_EVENT = range(5)
MMAP, LOST, COMM, EXIT, THROTTLE, UNTHROTTLE, FORK, _, SAMPLE, MMAP2 = range(1, 11)
SWITCH, KSYMBOL, TEXT_POKE, DEFERRED_CALLCHAIN = 14, 17, 20, 22
ATTR, TRACING_DATA, BUILD_ID, FINISHED_ROUND, AUXTRACE_INFO, AUXTRACE = 64, 66, 67, 68, 70, 71
FEATURE, COMPRESSED, COMPRESSED2 = 80, 81, 83
KERNEL, USER, GUEST_KERNEL, GUEST_USER = 1, 2, 4, 5
IN_KERNEL, IN_USER, USER_DEFERRED = (2**64 - n for n in (128, 512, 640))
# Bits of an attribute's flags.
INHERIT, EXCLUDE_KERNEL, EXCLUDE_HV, PRECISE, SAMPLE_ID_ALL, EXCLUDE_GUEST = 1, 5, 6, 15, 18, 20
PID = 100


def padded(data, unit=8):
    return data + bytes(-len(data) % unit)


def zstd(data):
    library = ctypes.CDLL("libzstd.so.1")
    packed = ctypes.create_string_buffer(len(data) + 1024)
    size = library.ZSTD_compress(packed, len(packed), data, len(data), 1)
    return packed[:size]


@dataclass
class Event:
    fields: int = USUAL
    type: int = SOFTWARE
    config: int = 0
    flags: dict = field(default_factory=lambda: {SAMPLE_ID_ALL: 1, EXCLUDE_GUEST: 1})
    read_format: int = 0
    branch_options: int = 0
    registers: int = 0
    id: int = 1


class PerfData:
    """Its methods return records; file() and pipe() wrap them."""

    def __init__(self, *events, order="<", attr_size=128):
        self.events, self.order, self.attr_size = events or (Event(),), order, attr_size
        self.features = {3: self.string(b"builder")}

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, *values):
        return self.pack(f"{len(values)}Q", *values)

    def string(self, text):
        text = padded(text + b"\0", 64)
        return self.pack("I", len(text)) + text

    def bit_fields(self, *fields):
        """Each is (position, width, value), as a little-endian compiler would place it."""
        return sum(value << (at if self.order == "<" else 64 - at - width)
                   for at, width, value in fields)

    def attr(self, event):
        flags = self.bit_fields(*((at, 1 + (at == PRECISE), value)
                                  for at, value in event.flags.items()))
        attr = self.pack("II5Q24x2Q8xQ", event.type, self.attr_size, event.config, 1000,
                         event.fields, event.read_format, flags, event.branch_options,
                         event.registers, event.registers)
        return attr.ljust(self.attr_size, b"\0")[:self.attr_size]

    def record(self, kind, body=b"", misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def sample(self, ip, time=1, tail=b"", event=None, misc=USER, tid=PID, cpu=0, period=1):
        """`tail` is whatever follows the period."""
        event = event or self.events[0]
        parts = [(IDENTIFIER, "Q", event.id), (IP, "Q", ip), (TID, "II", PID, tid),
                 (TIME, "Q", time), (ADDR, "Q", 0xadd), (ID, "Q", event.id),
                 (STREAM_ID, "Q", 77), (CPU, "I4x", cpu), (PERIOD, "Q", period)]
        return self.record(SAMPLE, self.choose(event, parts) + tail, misc)

    def samples(self, count, first=1):
        """Each one's ip and time are its number."""
        return b"".join(self.sample(n, n) for n in range(first, first + count))

    def choose(self, event, parts):
        return b"".join(self.pack(*part) for bit, *part in parts if event.fields & bit)

    def sideband(self, kind, body, time=0, misc=0):
        event = self.events[0]
        parts = [(TID, "II", PID, PID), (TIME, "Q", time), (ID, "Q", event.id),
                 (STREAM_ID, "Q", 77), (CPU, "I4x", 0), (IDENTIFIER, "Q", event.id)]
        trailer = self.choose(event, parts) if event.flags.get(SAMPLE_ID_ALL) else b""
        return self.record(kind, padded(body) + trailer, misc)

    def comm(self, name, time=0):
        return self.sideband(COMM, self.pack("II", PID, PID) + name + b"\0", time)

    def mmap(self, path, start=0x1000, size=0x1000, time=0, misc=USER, build_id=None):
        body = self.pack("II3Q", PID, PID, start, size, 0)
        if build_id is None:
            return self.sideband(MMAP, body + path + b"\0", time, misc)
        body += self.pack("B3x20sII", len(build_id), build_id, 5, 2)
        return self.sideband(MMAP2, body + path + b"\0", time, misc | 1 << 14)

    def build_id(self, path, build_id, misc=USER):
        body = self.pack("i20sB3x", -1, build_id, len(build_id)) + padded(path + b"\0", 64)
        return self.record(BUILD_ID, body, misc | 1 << 15)

    def round(self):
        return self.record(FINISHED_ROUND)

    def auxtrace(self, data, ring=0, offset=0):
        body = self.pack("3QIii4x", len(data), offset, 9, ring, PID + ring, -1)
        return self.record(AUXTRACE, body) + data

    def compressed(self, packed, kind=COMPRESSED, piece=60000):
        self.features[27] = self.pack("5I", 0, 1, 1, 1, 1 << 20)
        pieces = [packed[at:at + piece] for at in range(0, len(packed), piece)]
        if kind == COMPRESSED2:
            pieces = [padded(self.words(len(data)) + data) for data in pieces]
        return b"".join(self.record(kind, data) for data in pieces)

    def tracing_data(self, formats, system=b"test"):
        """`formats` are the texts of the events of one system."""
        def file(text):
            return self.words(len(text)) + text
        page = (b"\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                b"\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
                b"\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n")
        return (b"\x17\x08\x44tracing0.5\0" + self.pack("BBI", self.order == ">", 8, 4096)
                + b"header_page\0" + file(page) + b"header_event\0" + file(b"")
                + self.pack("II", 0, 1) + system + b"\0" + self.pack("I", len(formats))
                + b"".join(map(file, formats)) + self.pack("II", 0, 0))

    def magic(self):
        return self.words(int.from_bytes(b"PERFILE2", "little"))

    def file(self, records):
        ids = self.words(*(event.id for event in self.events))
        attrs = b"".join(self.attr(event) + self.words(104 + 8 * index, 8)
                         for index, event in enumerate(self.events))
        self.data_offset = 104 + len(ids) + len(attrs)
        table, sections = b"", b""
        for _, section in sorted(self.features.items()):
            table += self.words(self.data_offset + len(records) + 16 * len(self.features)
                                + len(sections), len(section))
            sections += section
        bits = sum(1 << feature for feature in self.features)
        header = self.words(104, self.attr_size + 16, 104 + len(ids), len(attrs), self.data_offset,
                            len(records), 0, 0)
        header += self.words(*(bits >> at & 2**64 - 1 for at in range(0, 256, 64)))
        return self.magic() + header + ids + attrs + records + table + sections

    def pipe(self, records):
        start = self.magic() + self.words(16)
        for event in self.events:
            start += self.record(ATTR, self.attr(event) + self.words(event.id))
        for feature, section in self.features.items():
            if feature == 1:
                section = padded(section)
                start += self.record(TRACING_DATA, self.pack("I4x", len(section))) + section
            else:
                start += self.record(FEATURE, self.words(feature) + section)
        self.data_offset = len(start)
        return start + records


def tracepoint_format(fields, print_format, name="probe", id=7):
    """`fields` are (declaration, size, signed); they follow the common ones without gaps."""
    def lines(fields, offset):
        text = ""
        for declaration, size, signed in fields:
            text += f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{signed};\n"
            offset += size
        return text
    common = [("unsigned short common_type", 2, 0), ("unsigned char common_flags", 1, 0),
              ("unsigned char common_preempt_count", 1, 0), ("int common_pid", 4, 1)]
    return (f"name: {name}\nID: {id}\nformat:\n{lines(common, 0)}\n{lines(fields, 8)}\n"
            f"print fmt: {print_format}\n").encode()


def core_file(*notes):
    """Each note is (owner, type, contents)."""
    segment = b"".join(struct.pack("<III", len(owner) + 1, len(contents), kind)
                       + padded(owner + b"\0", 4) + padded(contents, 4)
                       for owner, kind, contents in notes)
    return (b"\x7fELF" + struct.pack("<3B9xHHI3QI3H6x", 2, 1, 1, 4, 62, 1, 0, 64, 0, 0, 64, 56, 1)
            + struct.pack("<II6Q", 4, 0, 120, 0, 0, len(segment), 0, 4) + segment)


class Reading:
    """What our reader delivers, of a path or of the bytes of a file."""

    def __init__(self, recording, *flags, **options):
        if isinstance(recording, bytes):
            Path("perf.data").write_bytes(recording)
            recording = "perf.data"
        lines = run(BUILD / "tests/dump_records", recording, *flags, **options).stdout.splitlines()
        *self.records, self.info = map(ast.literal_eval, lines)
        self.samples = [record for record in self.records if "ip" in record]
        self.damage = self.info.get("damage", b"").decode()

    def column(self, name="ip"):
        return [sample[name] for sample in self.samples]


def stock_lines(fields, recording="perf.data", flags=()):
    """The words of each line that stock perf prints."""
    text = stock_perf("script", "-f", "-i", recording, "-F", fields, *flags).stdout
    return [line.split() for line in text.splitlines() if line.strip()]


def stock_ips(recording="perf.data"):
    return [int(ip, 16) for ip, in stock_lines("ip", recording, ["-G", "--no-itrace"])]


def sampled(count=2000, name=b"worker"):
    """A file with one process, and samples that are all alike."""
    data = PerfData()
    return data.file(data.comm(name) + data.mmap(b"/" + name) + data.sample(0x1001) * count)
