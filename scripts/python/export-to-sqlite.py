# SPDX-License-Identifier: GPL-2.0-or-later
# description: export to a SQLite database
# args: DATABASE [all|branches] [calls] [callchains]
"""usage: perf-db script -s export-to-sqlite.py DATABASE [all|branches] [calls] [callchains]

Export a recording to a new SQLite database. This runs under "perf script -s" too.

  all, branches  every column of the samples table, or only those that a branch has
  calls          follow calls and returns: fill calls, call_paths and the totals
  callchains     give each sample its call path

"all calls callchains" gives the same database as "perf-db export".
"""
from __future__ import annotations

import sys

import perf_db
import perf_trace_context as context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _perf_db import Value

columns = sys.argv[2] if len(sys.argv) > 2 else "all"
features = set(sys.argv[3:]) - {"pyside-version-1"}  # accepted by perf's script; ignored here
if (len(sys.argv) < 2 or sys.argv[1].startswith("-") or columns not in ("all", "branches")
        or features - {"calls", "callchains"}):
    print(__doc__, end="", file=sys.stderr)
    sys.exit(2)

perf_db_export_mode = True
perf_db_export_calls = "calls" in features
perf_db_export_callchains = "callchains" in features

try:
    db = perf_db.create(sys.argv[1], branch_columns=columns == "branches")
except OSError as error:
    sys.exit(f"export-to-sqlite.py: {error.strerror}")


def trace_begin() -> None:
    if perf_db.recording is None:  # by default, stock perf decodes only the calls
        context.perf_set_itrace_options(context.perf_script_context, "bxwpe")


def trace_end() -> None:
    perf_db.describe_stock_export(db)
    db.finish()


def evsel_table(*row: Value) -> None: db.insert("selected_events", row)
def machine_table(*row: Value) -> None: db.insert("machines", row)
def thread_table(*row: Value) -> None: db.insert("threads", row)
def comm_table(*row: Value) -> None: db.insert("comms", row)
def comm_thread_table(*row: Value) -> None: db.insert("comm_threads", row)
def dso_table(*row: Value) -> None: db.insert("dsos", row)
def symbol_table(*row: Value) -> None: db.insert("symbols", row)
def branch_type_table(*row: Value) -> None: db.insert("branch_types", row)
def context_switch_table(*row: Value) -> None: db.insert("context_switches", row)


# Stock perf calls these for each row.
def sample_table(*row: int) -> None: db.insert("samples", row)
def call_path_table(*row: int) -> None: db.insert("call_paths", row)
def call_return_table(*row: int) -> None: db.insert("calls", row)


# perf-db calls these instead, with many rows at once.
def sample_table_batch(rows: memoryview) -> None: db.append("samples", rows)
def call_path_table_batch(rows: memoryview) -> None: db.append("call_paths", rows)
def call_return_table_batch(rows: memoryview) -> None: db.append("calls", rows)
def batches_end() -> None: db.end_batches()


def synth_data(sample_id: int, config: int, raw: bytes, *_: object) -> None:
    perf_db.insert_synth(db, sample_id, config, raw)


def trace_unhandled(*_: object) -> None:
    """Only stock perf calls this: it makes no samples of tracepoints."""


# The tables that perf-db adds to perf's.
perf_db.add_handlers(globals(), db)
