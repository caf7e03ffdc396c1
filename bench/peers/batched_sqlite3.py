# SPDX-License-Identifier: GPL-2.0-or-later
"""usage: perf script --itrace=b -s batched_sqlite3.py DATABASE

The peer to beat: about the fastest export of branches and calls that stock perf allows. It
keeps rows in lists, and gives them to Python's sqlite3 many at a time, with no journal.
"""
import sqlite3
import sys
from typing import Callable

perf_db_export_mode = True
perf_db_export_calls = True

BATCH = 10_000
WIDTHS = {"selected_events": 2, "machines": 3, "threads": 5, "comms": 5, "comm_threads": 3,
          "dsos": 5, "symbols": 6, "branch_types": 2, "samples": 21, "call_paths": 4, "calls": 14}

db = sqlite3.connect(sys.argv[1])
pending: dict[str, list[tuple[object, ...]]] = {table: [] for table in WIDTHS}
samples = pending["samples"]


def flush() -> None:
    for table, rows in pending.items():
        db.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * WIDTHS[table])})", rows)
        rows.clear()


def handler(table: str) -> Callable[..., None]:
    append, width = pending[table].append, WIDTHS[table]
    return lambda *row: append(row[:width])


evsel_table = handler("selected_events")
machine_table = handler("machines")
thread_table = handler("threads")
comm_table = handler("comms")
comm_thread_table = handler("comm_threads")
dso_table = handler("dsos")
symbol_table = handler("symbols")
branch_type_table = handler("branch_types")
call_path_table = handler("call_paths")
call_return_table = handler("calls")


def sample_table(*row: object) -> None:
    samples.append(row[:15] + row[19:25])
    if len(samples) == BATCH:
        flush()


def trace_begin() -> None:
    db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
    for table, width in WIDTHS.items():
        columns = ", ".join(f"c{i}" for i in range(1, width))
        db.execute(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {columns})")


def trace_end() -> None:
    flush()
    db.executescript("CREATE INDEX pcpid_idx ON calls (c9); CREATE INDEX pid_idx ON calls (c11)")
    db.close()
