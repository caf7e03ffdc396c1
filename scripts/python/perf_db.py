# SPDX-License-Identifier: GPL-2.0-or-later
"""What export scripts share: the tables, the database writer, and synth events as rows.

This works under perf-db, which has the writer built in, and under stock perf.
"""
from __future__ import annotations

import os
import struct
import sys

if "_perf_db" not in sys.builtin_module_names:
    # The extension lies beside this file once built or installed, but not in the source tree.
    _root = os.path.join(os.path.dirname(os.path.realpath(__file__)), "..", "..")
    _build = os.environ.get("PERF_DB_BUILD") or os.path.join(_root, "build")
    sys.path.append(os.path.join(_build, "scripts", "python"))

from _perf_db import TABLES, VERSION, Writer, recording  # noqa: E402

TYPE_CHECKING = False  # importing typing would double the time that Python takes to start
if TYPE_CHECKING:
    from typing import Any, Callable

    from _perf_db import Row, Sink

__all__ = ["TABLES", "VERSION", "Writer", "add_handlers", "create", "describe_stock_export",
           "insert_synth", "recording"]

PTWRITE, MWAIT, PWRE, EXSTOP, PWRX, CBR, PSB = range(7)

MISSING_UNDER_STOCK_PERF = (
    "function, call edge and loop totals; trace errors and counts of what was lost; maps; "
    "tracepoints; branch stacks; transactions; markers; whether the input was whole")


def create(path: str, *, branch_columns: bool = False, replace: bool = False) -> Writer:
    """Create a database no more readable than the recording. Under stock perf it is private."""
    if recording is None:
        return Writer(path, branch_columns=branch_columns, replace=replace)
    return Writer(path, branch_columns=branch_columns, replace=replace,
                  mode=recording["mode"], group=recording["group"], jobs=recording["jobs"])


def add_handlers(namespace: dict[str, Any], sink: Sink) -> None:
    """Send to the sink the rows of each table that has no handler in the namespace yet."""
    def row_handler(table: str) -> Callable[..., None]:
        return lambda *row: sink.insert(table, row)

    def batch_handler(table: str) -> Callable[[memoryview], None]:
        return lambda rows: sink.append(table, rows)

    for table in TABLES:
        handler = table["handler"]
        if handler in namespace or handler + "_batch" in namespace:
            continue
        namespace[handler] = row_handler(table["name"])
        if table["bulk"]:
            namespace[handler + "_batch"] = batch_handler(table["name"])


def insert_synth(sink: Sink, sample_id: int, config: int, raw: bytes) -> None:
    """Turn the arguments of synth_data() into a row, if the event has a table."""
    flags, payload = struct.unpack_from("<Iq", raw.ljust(12, b"\0"))
    if config == PTWRITE:
        sink.insert("ptwrite", (sample_id, payload, flags & 1))
    elif config == MWAIT:
        sink.insert("mwait", (sample_id, payload & 0xff, payload >> 32 & 3))
    elif config == PWRE:
        sink.insert("pwre", (sample_id, payload >> 12 & 15, payload >> 8 & 15, payload >> 7 & 1))
    elif config == EXSTOP:
        sink.insert("exstop", (sample_id, flags & 1))
    elif config == PWRX:
        sink.insert("pwrx", (sample_id, payload & 15, payload >> 4 & 15, payload >> 8 & 15))
    elif config == CBR:
        ratio, nominal, khz = flags & 0xff, flags >> 16 & 0xff, payload & 0xffffffff
        percent = (ratio * 1000 // nominal + 5) // 10 if nominal else 0
        sink.insert("cbr", (sample_id, ratio, (khz + 500) // 1000, percent))


def describe_stock_export(sink: Sink) -> None:
    """Fill trace_info under stock perf. Under perf-db, the exporter fills it."""
    if recording is not None:
        return
    facts: list[Row] = [("complete", None), ("decoder", "perf script"),
                        ("perf_db_version", VERSION), ("missing", MISSING_UNDER_STOCK_PERF)]
    for number, fact in enumerate(facts, 1):
        sink.insert("trace_info", (number, *fact))
