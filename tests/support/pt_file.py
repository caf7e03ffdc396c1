# SPDX-License-Identifier: GPL-2.0-or-later
"""Wraps PT streams in a perf.data, as `perf record -e intel_pt//` would."""
from pathlib import Path

from support import perf_data
from support.perf_data import (AUXTRACE, AUXTRACE_INFO, COMM, CPU, EXCLUDE_KERNEL, IDENTIFIER, IP,
                               KERNEL, MMAP, PID, SAMPLE_ID_ALL, SWITCH, TID, TIME, USER, padded)
from support.pt_cpu import BASE_RATIO, MTC_SHIFT, TSC_PER_CTC, TSC_START

PMU_TYPE, DUMMY = 8, 9
PT, CYC, POWER, FUP_ON_PTW, MTC, TSC, NO_COMPRESSION, PTW, BRANCH = (
    1 << bit for bit in (0, 1, 4, 5, 9, 10, 11, 12, 13))
MTC_PERIOD_AT = 14
AUX, ITRACE_START, SWITCH_CPU_WIDE = 11, 12, 15
CONTEXT_SWITCH, AUXTRACE_FEATURE = 26, 18
SWITCH_OUT, TRUNCATED = 1 << 13, 1


def nanoseconds(tsc):
    """The TSC runs at 2 GHz."""
    return 1000 + tsc // 2


def pt_config(cpu):
    return (PT | TSC | POWER | BRANCH * cpu.branch | CYC * cpu.cyc | PTW * cpu.ptw
            | NO_COMPRESSION * (not cpu.compress) | FUP_ON_PTW * (cpu.ptw and cpu.fup_on_ptw)
            | (MTC | MTC_SHIFT << MTC_PERIOD_AT) * cpu.mtc)


class PtFile(perf_data.PerfData):
    def __init__(self, cpu, per_cpu=False, timed=True, snapshot=False, cpu_wide=True, filters=""):
        fields = IP | TID | IDENTIFIER | TIME * timed | CPU * per_cpu
        flags = {SAMPLE_ID_ALL: 1, EXCLUDE_KERNEL: not cpu.traces_kernel}
        super().__init__(
            perf_data.Event(fields, PMU_TYPE, pt_config(cpu), flags),
            perf_data.Event(fields, config=DUMMY, flags={**flags, CONTEXT_SWITCH: per_cpu}, id=2))
        self.features[AUXTRACE_FEATURE] = self.words(0)
        self.cpu, self.snapshot, self.cpu_wide, self.offsets = cpu, snapshot, cpu_wide, {}
        switches = (3 if cpu_wide else 2) if per_cpu else 0
        self.data = self.record(AUXTRACE_INFO, self.words(
            1, PMU_TYPE, 31, 1 << 30, nanoseconds(0), 1, TSC, NO_COMPRESSION, switches, snapshot,
            per_cpu, MTC, 15 << MTC_PERIOD_AT, TSC_PER_CTC, 1, CYC, BASE_RATIO, len(filters))
            + (padded(filters.encode() + b"\0") if filters else b""))

    def add(self, kind, body, misc=0, pid=PID, tsc=TSC_START - 100, cpu=0):
        trailer = self.choose(self.events[1], [
            (TID, "ii", pid, pid), (TIME, "Q", nanoseconds(tsc)), (CPU, "Q", cpu),
            (IDENTIFIER, "Q", self.events[1].id)])
        self.data += self.record(kind, padded(body) + trailer, misc)

    def map_kernel(self, binary):
        self.add(MMAP, self.pack("ii3Q", -1, 0, binary.start, binary.size, binary.start)
                 + b"[kernel.kallsyms]_text\0", KERNEL)

    def process(self, binary, pid=PID, path=None, **when):
        self.add(COMM, self.pack("ii", pid, pid) + b"subject\0", pid=pid)
        self.add(MMAP, self.pack("ii3Q", pid, pid, binary.start, binary.size, binary.offset)
                 + f"{path or binary.path}\0".encode(), USER, pid, **when)

    def start(self, pid=PID, **when):
        self.add(ITRACE_START, self.pack("ii", pid, pid), pid=pid, **when)

    def switch(self, old, new, tsc, cpu):
        for pid, other, misc in (old, new, SWITCH_OUT), (new, old, 0):
            if self.cpu_wide:
                self.add(SWITCH_CPU_WIDE, self.pack("ii", other, other), misc, pid, tsc, cpu)
            elif pid:
                self.add(SWITCH, b"", misc, pid, tsc, cpu)
            tsc += 10

    def trace(self, stream, cpu=None, reference=None, flags=0):
        """Appends a buffer to the CPU's queue, or to the thread's."""
        offset = self.offsets.get(cpu, 0)
        self.offsets[cpu] = 0 if self.snapshot else offset + len(stream)
        reference = reference or self.cpu.tsc
        self.add(AUX, self.words(offset, len(stream), flags), tsc=reference, cpu=cpu or 0)
        queue = (0, PID, -1) if cpu is None else (cpu, -1, cpu)
        self.data += self.record(AUXTRACE, self.pack(
            "3QIii4x", len(padded(stream)), offset, reference, *queue)) + padded(stream)

    def save(self):
        Path("perf.data").write_bytes(self.file(self.data))
