# SPDX-License-Identifier: GPL-2.0-or-later
"""The handlers that a script may define, and the types of what they get.

There is no such module at run time: import from it under TYPE_CHECKING. The handlers of
perf-db's own tables take the columns that perf_db.TABLES lists.
"""
from typing import Any, TypedDict

from perf_trace_context import Context


class Symbol(TypedDict):
    name: str
    start: int
    end: int
    binding: int


class Frame(TypedDict, total=False):
    ip: int
    sym: Symbol
    sym_off: int
    dso: str


Branch = TypedDict("Branch", {
    "from": int, "to": int, "mispred": bool, "predicted": bool, "in_tx": bool, "abort": bool,
    "cycles": int, "from_dsoname": str, "to_dsoname": str})
NamedBranch = TypedDict("NamedBranch", {
    "from": str, "to": str, "pred": str, "in_tx": str, "abort": str})


class _Sample(TypedDict):
    id: int
    stream_id: int
    pid: int
    tid: int
    cpu: int
    cpumode: int
    time: int
    period: int
    ip: int
    addr: int
    phys_addr: int
    weight: int
    ins_lat: int
    transaction: int
    datasrc: int
    datasrc_decode: str
    values: list[tuple[int, ...]]  # id, count and, if it was read, lost


class Sample(_Sample, total=False):
    time_enabled: int
    time_running: int
    flags: str
    flags_disp: str
    insn_cnt: int
    cyc_cnt: int
    addr_correlates_sym: bool
    addr_dso: str
    addr_dso_bid: str
    addr_dso_map_start: int
    addr_dso_map_end: int
    addr_symbol: str
    addr_symoff: int


class _Event(TypedDict):
    ev_name: str
    comm: str
    attr: bytes
    raw_buf: bytes
    sample: Sample
    callchain: list[Frame]
    brstack: list[Branch]
    brstacksym: list[NamedBranch]
    iregs: str
    uregs: str


class Event(_Event, total=False):
    dso: str
    dso_bid: str
    dso_map_start: int
    dso_map_end: int
    symbol: str
    symoff: int


def trace_begin() -> None: ...
def trace_end() -> None: ...
def process_event(event: Event) -> None: ...
def throttle(time: int, id: int, stream_id: int, cpu: int, pid: int, tid: int) -> None: ...
def unthrottle(time: int, id: int, stream_id: int, cpu: int, pid: int, tid: int) -> None: ...


def SYSTEM__NAME(name: str, context: Context, cpu: int, secs: int, nsecs: int, pid: int, comm: str,
                 callchain: list[Frame], *fields: Any) -> None:
    """A tracepoint. A handler with one more parameter than there are fields gets an Event."""


def trace_unhandled(name: str, context: Context, fields: dict[str, Any],
                    event: Event = ...) -> None: ...


def context_switch(time: int, cpu: int, pid: int, tid: int, other_pid: int, other_tid: int,
                   machine_pid: int, out: bool, preempted: bool, guest_pid: int,
                   vcpu: int) -> None: ...


def auxtrace_error(type: int, code: int, cpu: int, pid: int, tid: int, ip: int, time: int,
                   message: str, cpumode: int, guest_pid: int, vcpu: int) -> None: ...


perf_db_export_mode: bool
perf_db_export_calls: bool
perf_db_export_callchains: bool


def evsel_table(id: int, name: str) -> None: ...
def machine_table(id: int, pid: int, root_dir: str) -> None: ...
def thread_table(id: int, machine_id: int, process_id: int, pid: int, tid: int) -> None: ...
def comm_table(id: int, comm: str, thread_id: int, time: int, exec_flag: int) -> None: ...
def comm_thread_table(id: int, comm_id: int, thread_id: int) -> None: ...
def dso_table(id: int, machine_id: int, short_name: str, long_name: str, build_id: str) -> None: ...
def symbol_table(id: int, dso_id: int, start: int, end: int, binding: int, name: str) -> None: ...
def branch_type_table(id: int, name: str) -> None: ...
def call_path_table(id: int, parent_id: int, symbol_id: int, ip: int) -> None: ...
def synth_data(sample_id: int, config: int, raw: bytes) -> None: ...


def sample_table(id: int, evsel_id: int, machine_id: int, thread_id: int, comm_id: int,
                 dso_id: int, symbol_id: int, sym_offset: int, ip: int, time: int, cpu: int,
                 to_dso_id: int, to_symbol_id: int, to_sym_offset: int, to_ip: int, period: int,
                 weight: int, transaction: int, data_src: int, branch_type: int, in_tx: int,
                 call_path_id: int, insn_count: int, cyc_count: int, flags: int, event_id: int,
                 stream_id: int, ins_lat: int) -> None: ...


def call_return_table(id: int, thread_id: int, comm_id: int, call_path_id: int, call_time: int,
                      return_time: int, branch_count: int, call_id: int, return_id: int,
                      parent_call_path_id: int, flags: int, parent_id: int, insn_count: int,
                      cyc_count: int) -> None: ...


def context_switch_table(id: int, machine_id: int, time: int, cpu: int, thread_out_id: int,
                         comm_out_id: int, thread_in_id: int, comm_in_id: int,
                         flags: int) -> None: ...


def sample_table_batch(rows: memoryview) -> None: ...
def call_path_table_batch(rows: memoryview) -> None: ...
def call_return_table_batch(rows: memoryview) -> None: ...
