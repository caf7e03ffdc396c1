# SPDX-License-Identifier: GPL-2.0-or-later
"""Totals, narrowing and threads, each against what SQL makes of the full export."""
import os
import pty
import subprocess
from pathlib import Path

import pytest

from support import (BTS, PERF_DB, PT, compile_program, export, open_db, perf_db, record, scalar,
                     sqlite_workload)

NAMED_CALLS = ("calls c JOIN call_paths p ON p.id = c.call_path_id"
               " JOIN symbols s ON s.id = p.symbol_id")
TOTALS = "SELECT name, dso, calls, self_insns, total_insns, total_time FROM functions_view"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workers")
    program = compile_program("two_workers.c", "-O0", "-g", "-pthread", output=folder / "workers")
    record(program, output=folder / "perf.data")
    export(recording=folder / "perf.data", output=folder / "full.db")
    return folder


@pytest.fixture
def full(folder):
    return open_db(folder / "full.db")


def ids(db, table, condition="1"):
    return {id for id, in db.execute(f"SELECT id FROM {table} WHERE id > 0 AND {condition}")}


def with_ancestors(db, calls):
    parents = dict(db.execute("SELECT id, parent_id FROM calls"))
    found = set()
    for call in calls:
        while call and call not in found:
            found.add(call)
            call = parents[call]
    return found


def narrowed(folder, full, *flags):
    db = export(*flags, recording=folder / "perf.data")
    assert sorted(db.execute(TOTALS)) == sorted(full.execute(TOTALS))
    return db


def test_self_costs_add_up_to_the_trace(full):
    trace = full.execute(
        "SELECT count(*), sum(insn_count) FROM samples WHERE branch_type & 1").fetchone()
    assert full.execute(
        "SELECT sum(self_branches), sum(self_insns) FROM functions_view").fetchone() == trace
    assert scalar(full, "SELECT max(total_insns) FROM functions_view") <= trace[1]


def test_totals_equal_the_sums_of_calls(full):
    for name, calls in [("leaf", 20400), ("inner", 400), ("outer", 400), ("worker", 2)]:
        assert full.execute(
            "SELECT calls, total_branches, total_insns, total_time FROM functions_view"
            " WHERE name = ?", [name]).fetchall() == full.execute(
            f"SELECT {calls}, sum(branch_count), sum(insn_count), sum(return_time - call_time)"
            f" FROM {NAMED_CALLS} WHERE s.name = ?", [name]).fetchall()
    assert dict(full.execute("SELECT caller, calls FROM call_edges_view WHERE callee = 'leaf'")) \
        == {"inner": 20000, "outer": 400}


def test_recursion_counts_once(full):
    outermost = scalar(full, f"SELECT max(insn_count) FROM {NAMED_CALLS} WHERE name = 'fibonacci'")
    assert full.execute("SELECT calls, total_insns FROM functions_view"
                        " WHERE name = 'fibonacci'").fetchone() == (1973, outermost)
    assert scalar(full, "SELECT total_insns FROM call_edges_view"
                        " WHERE caller = 'fibonacci' AND callee = 'fibonacci'") < outermost


def test_loops_are_counted(full):
    assert scalar(full, "SELECT iterations FROM loops l JOIN symbols s ON s.id = l.symbol_id"
                        " WHERE s.name = 'inner'") == 20000


def test_no_samples(folder, full):
    db = narrowed(folder, full, "--no-samples")
    assert not ids(db, "samples") and ids(db, "calls") == ids(full, "calls")


def test_totals_only(folder, full):
    db = narrowed(folder, full, "--totals-only")
    assert not ids(db, "samples") and not ids(db, "calls")
    assert "fibonacci" in perf_db("report", "tree").stdout


def test_tid(folder, full):
    thread, tid = full.execute("SELECT id, tid FROM threads WHERE tid != pid").fetchone()
    db = narrowed(folder, full, "--tid", tid)
    for table in "samples", "calls":
        assert ids(db, table) == ids(full, table, f"thread_id = {thread}")


def test_time(folder, full):
    start, end = (scalar(full, "SELECT time FROM samples WHERE id = (SELECT max(id) * ?"
                               " / 10 FROM samples)", tenths) for tenths in (5, 7))
    db = narrowed(folder, full, "--time",
                  ",".join(f"{time // 10**9}.{time % 10**9:09}" for time in (start, end)))
    assert ids(db, "samples") == ids(full, "samples", f"time BETWEEN {start} AND {end}")
    assert ids(db, "calls") == ids(full, "calls", f"return_time >= {start} AND call_time <= {end}")


def test_under_keeps_the_enclosing_stacks(folder, full):
    db = narrowed(folder, full, "--under", "inner")
    inner = {id for id, in full.execute(f"SELECT c.id FROM {NAMED_CALLS} WHERE name = 'inner'")}
    parents = full.execute("SELECT id, parent_id FROM calls")
    below = {id for id, parent in parents if parent in inner}
    assert ids(db, "calls") == with_ancestors(full, below)
    assert scalar(db, "SELECT count(*) FROM samples WHERE branch_type & 1") == scalar(
        full, "SELECT total_branches FROM functions_view WHERE name = 'inner'")


def test_under_warns_of_a_name_that_never_ran(folder):
    assert "no function named 'innr'" in perf_db(
        "export", "-i", folder / "perf.data", "--under", "innr").stderr


def test_tid_warns_of_a_thread_that_never_ran(folder, full):
    def complaint(tid):
        return perf_db("export", "-f", "-i", folder / "perf.data", "--totals-only", "--tid", tid)

    assert "--tid kept no rows" in complaint(1).stderr
    assert "--tid" not in complaint(scalar(full, "SELECT max(tid) FROM threads")).stderr


def test_min_cost(folder, full):
    assert ids(narrowed(folder, full, "--min-cost", 500), "calls") == ids(
        full, "calls", "insn_count >= 500")
    assert ids(narrowed(folder, full, "--min-cost", "20us"), "calls") == ids(
        full, "calls", "return_time - call_time >= 20000")


@pytest.mark.parametrize("event", [BTS, PT])
def test_the_database_is_the_same_for_any_number_of_jobs(folder, event):
    record("sh", "-c", '"$0" & exec "$@"', folder / "workers", *sqlite_workload(100), event=event)
    databases = set()
    for jobs in 1, 2, 7:
        perf_db("export", "-f", "-j", jobs)
        databases.add(Path("trace.db").read_bytes())
    assert len(databases) == 1


def test_progress_shows_only_on_a_terminal(folder):
    command = [PERF_DB, "export", "-f", "-i", folder / "perf.data"]
    reader, terminal = pty.openpty()
    subprocess.run(command, stderr=terminal, check=True)
    assert b"%" in os.read(reader, 4096)
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""


def test_a_time_may_have_a_fraction():
    record("true")
    calls = "SELECT count(*) FROM calls"
    assert scalar(export("--min-cost", "0.25ms"), calls) == scalar(
        export("--min-cost", "250us"), calls) < scalar(export(), calls)


def test_the_recording_is_never_replaced():
    record("true")
    assert "this is the recording" in perf_db("export", "-f", "-o", "perf.data", status=1).stderr


@pytest.mark.parametrize("flags", [["--time", "2,1"], ["--time", "x"], ["--tid", "1,"], ["-j", "0"],
                                   ["--min-cost", "5x"], ["--min-cost", "9" * 30],
                                   ["--columns", "some"], ["--itrace=z"],
                                   ["--no-such"], ["-o"], ["-o", "-"], ["perf.data"]])
def test_wrong_usage(flags):
    assert "--help" in perf_db("export", *flags, status=2).stderr


def test_run_leaves_only_the_database_and_the_program_s_own_output():
    done = perf_db("run", "--", "sh", "-c", "cat; exit 7", input="hello", status=7)
    assert done.stdout == "hello" and "perf-db report" in done.stderr
    assert os.listdir() == ["trace.db"]
    assert scalar(open_db(), "SELECT count(*) FROM calls") > 100


def test_run_refuses_to_replace_before_it_runs_anything():
    Path("trace.db").write_text("mine")
    assert "trace.db" in perf_db("run", "touch", "ran", status=1).stderr
    assert os.listdir() == ["trace.db"]
    perf_db("run", "-f", "--no-samples", "touch", "ran")
    assert not ids(open_db(), "samples")
