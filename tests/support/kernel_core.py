# SPDX-License-Identifier: GPL-2.0-or-later
"""Builds core files as the patched kernel writes them."""
import signal
import struct

PID, PAGE = 4242, 4096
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


def kernel_core(program, ip, *traces, generated=b""):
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
    return elf + headers + notes + b"".join(region[3] for region in regions)
