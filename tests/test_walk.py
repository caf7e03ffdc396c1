# SPDX-License-Identifier: GPL-2.0-or-later
"""The walk's shortcuts against the walk without them, and one stream on several cores."""
import random
import sys
from pathlib import Path

import pytest

from support import (BTS, PT, compile_program, export, perf_db, record, scalar,
                     sqlite_workload)

# With instruction samples no branch is an edge, so every one takes the general way. This
# period is never reached.
NO_SHORTCUTS = "--itrace=bxwpei1000000000000i"
TOTALS = "call_paths", "call_path_totals", "functions", "call_edges", "loops", "lines", "blocks"
WORKLOADS = {
    "sqlite3": sqlite_workload(150),
    "gzip": ["sh", "-c", "head -c 20000 /bin/sh | gzip > /dev/null"],
    "python": [sys.executable, "-SIc", "sorted(map(str, range(500)))"],
}


def assert_same(flags, tables):
    db = export(*flags)
    export(*flags, NO_SHORTCUTS, output="general.db")
    db.execute("ATTACH 'general.db' AS general")
    for table in tables:
        count = scalar(db, f"SELECT count(*) FROM {table}")
        assert count and count == scalar(db, f"SELECT count(*) FROM general.{table}"), table
        assert not db.execute(f"SELECT * FROM general.{table} EXCEPT SELECT * FROM main.{table}"
                              " LIMIT 1").fetchall(), table
    return db


def assert_same_for_any_jobs(*flags, jobs=(2, 6)):
    for count in 1, *jobs:
        perf_db("export", "-f", "-j", count, "-o", f"{count}.db", *flags)
        assert Path(f"{count}.db").read_bytes() == Path("1.db").read_bytes(), count


def last_row(database, sql):
    line = perf_db("query", "-d", database, "--format", "csv", sql).stdout.splitlines()[-1]
    return tuple(map(int, line.split(",")))


@pytest.mark.parametrize("event", [PT, BTS])
def test_shortcuts_change_no_row(event):
    record(*WORKLOADS["sqlite3"], event=event)
    assert_same([], ("samples", "calls", "symbols", *TOTALS))


@pytest.mark.parametrize("name", WORKLOADS)
def test_repeated_calls_change_no_total(name):
    record(*WORKLOADS[name])
    assert_same(["--totals-only"], TOTALS)


def test_executed_code_adds_up_to_the_trace():
    record(*WORKLOADS["sqlite3"])
    db = export()
    # Stubs are no functions, and so have no blocks.
    assert (scalar(db, "SELECT sum(insns * executions) FROM blocks")
            == scalar(db, "SELECT sum(insn_count) FROM samples"
                          " WHERE symbol_id IN (SELECT id FROM functions)"))


def test_edges_are_forgotten_between_processes():
    """Each process has its own addresses, and together they have too many edges to keep."""
    record("sh", "-c", "for i in $(seq 60); do sqlite3 :memory: 'select 1'; done")
    general = export("--totals-only", NO_SHORTCUTS)
    assert_same_for_any_jobs("--compact", jobs=[3])
    for sql in ("SELECT sum(self_insns), sum(calls) FROM functions",
                "SELECT sum(insns * executions), sum(taken) FROM blocks"):
        assert last_row("3.db", sql) == general.execute(sql).fetchone()
    assert (last_row("3.db", "SELECT sum(insn_count) FROM samples")
            == general.execute("SELECT sum(self_insns) FROM functions").fetchone())


@pytest.mark.parametrize("event, rows", [(PT, 5000), (BTS, 1500)])
def test_segments_change_no_byte(event, rows):
    """With six jobs, a stream of this length is always cut."""
    record(*sqlite_workload(rows), event=event)
    assert_same_for_any_jobs("--compact")


def test_segments_of_a_damaged_trace_change_no_byte():
    record(*sqlite_workload(5000))
    data = bytearray(Path("perf.data").read_bytes())
    psb = b"\x02\x82" * 8
    generator = random.Random(1)
    for _ in range(60):
        after_psb = data.index(psb, generator.randrange(len(data) * 3 // 4)) + len(psb)
        data[after_psb + generator.randrange(1500)] = generator.randrange(256)
    Path("perf.data").write_bytes(data)
    statuses = set()
    for jobs in 1, 6:
        statuses.add(perf_db("export", "--compact", "-j", jobs, "-o", f"{jobs}.db",
                             status=None).returncode)
    assert len(statuses) == 1 and Path("1.db").read_bytes() == Path("6.db").read_bytes()
    assert "mismatch" in perf_db("query", "-d", "1.db", "SELECT kind FROM trace_errors").stdout


def test_decoding_goes_past_markers():
    record(compile_program("busy_markers.c", "-O1", "-pthread"))
    assert_same_for_any_jobs("--compact")
    assert last_row("6.db", "SELECT count(DISTINCT sample_id),"
                            " sum(earlier.time > m.time OR later.time < m.time) FROM markers m"
                            " JOIN samples earlier ON earlier.id = sample_id - 1"
                            " JOIN samples later ON later.id = sample_id + 1") == (600, 0)
