# SPDX-License-Identifier: GPL-2.0-or-later
"""A callee that several inlined functions share is charged to each by what its calls cost."""
from collections import Counter
from pathlib import Path

import pytest

from support import BTS, PT, compile_program, export, open_db, perf_db, record
from support import report_rows as rows

FLAGS = "-O2", "-g", "-Wl,-z,now"
PAIRS = "plain", "short", "stub", "jump", "yield", "exit"
STORED = ("SELECT call_path_id, inline_id, calls, total_branches, total_insns, total_time"
          " FROM inline_call_paths ORDER BY 1, 2")


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inline_calls")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        record(compile_program("shared_callee.c", *FLAGS, "-fno-inline", "-DNO_INLINING",
                               output="apart"))
        export(output="apart.db")
        record(compile_program("shared_callee.c", *FLAGS), event=BTS, output="bts.data")
        record("./program", event=PT)
        export()
    return folder


@pytest.fixture(autouse=True)
def linked(traces, in_scratch_folder):
    for path in traces.iterdir():
        Path(path.name).symlink_to(path)


@pytest.mark.parametrize("recording", ["perf.data", "bts.data"])
def test_costs_are_the_sums_of_the_calls(recording):
    db = export(recording=recording, output="own.db")
    summed = db.execute("""
        SELECT c.call_path_id, (
            SELECT inline_id FROM blocks b JOIN lines l ON l.id = line_id
            WHERE l.symbol_id = y.id AND y.sym_start + s.sym_offset - address
            BETWEEN 0 AND length(code) - 1) AS copy,
        count(*), sum(branch_count), sum(c.insn_count), sum(return_time - call_time)
        FROM calls c JOIN samples s ON s.id = c.call_id JOIN symbols y ON y.id = s.symbol_id
        WHERE y.name IN ('request', 'repeated', 'descend', 'jumps', 'yields', 'exits')
        AND c.call_path_id IN (SELECT call_path_id FROM inline_call_paths)
        GROUP BY 1, 2 ORDER BY 1, 2""").fetchall()
    waiting = {path for path, in db.execute(
        "SELECT p.id FROM call_paths p JOIN symbols y ON y.id = symbol_id"
        " WHERE name = 'work_and_yield'")}
    paths = {row[0] for row in summed}
    stored = [row for row in db.execute(STORED) if row[0] in paths]
    assert len(stored) > 2 * len(PAIRS)
    assert [row[:5] for row in stored] == [row[:5] for row in summed]
    # A call's time includes the waits of its coroutine, and a path's does not.
    assert [row for row in stored if row[0] not in waiting] == [
        row for row in summed if row[0] not in waiting]
    assert db.execute("""
        SELECT t.id FROM call_path_totals t JOIN inline_call_paths i ON i.call_path_id = t.id
        GROUP BY 1 HAVING sum(i.total_time) != t.total_time
        OR sum(i.total_insns) != t.total_insns""").fetchall() == []


@pytest.mark.parametrize("flags", [["--totals-only"], ["--compact"], ["-j", "3"],
                                   ["--itrace=bxwpei1000000000000i"]], ids=" ".join)
def test_every_way_through_the_calls_agrees(flags):
    perf_db("export", "-o", "other.db", *flags)
    other = perf_db("query", "-d", "other.db", "--format", "csv", STORED).stdout
    assert other == perf_db("query", "--format", "csv", STORED).stdout


def callees(*words):
    """By caller: the cost of what it calls."""
    return {row["function"]: row["total_insns"] - row["self_insns"]
            for row in rows("top", "-n", 0, *words)
            if row["function"].startswith(("light_", "heavy_"))}


def test_inlined_functions_cost_what_they_do_when_called():
    inlined = callees("--inline")
    assert set(inlined) == {f"{weight}_{pair}" for weight in ("light", "heavy") for pair in PAIRS}
    assert inlined == callees("-d", "apart.db")
    assert inlined["heavy_plain"] > 1000 * inlined["light_plain"]
    # Only the recursion has too many orders of its inlined functions to show them all.
    assert "'descend' in 'descend'" in perf_db("report", "top", "--inline").stderr


@pytest.mark.parametrize("flags", [[], ["--compact"]])
def test_one_call_has_its_own_costs(flags):
    perf_db("export", "-o", "own.db", *flags)
    ours, theirs = (rows("-d", name, "calls", "request") for name in ("own.db", "apart.db"))
    assert len(ours) == 2
    for inlined, apart in zip(ours, theirs):
        part = "-d", "own.db", "--inline", "--call", inlined["id"]
        assert callees(*part) == callees("-d", "apart.db", "--call", apart["id"])
        assert "that call it" not in perf_db("report", "top", *part).stderr


def test_a_part_without_its_samples_is_flagged():
    perf_db("export", "-o", "own.db", "--no-samples")
    call = rows("-d", "own.db", "calls", "request")[0]["id"]
    assert "'work' in 'request'" in perf_db("report", "-d", "own.db", "top", "--inline", "--call",
                                            call).stderr


def test_the_gate_blames_only_the_function_that_grew():
    Path("grown").mkdir()
    grown = compile_program("shared_callee.c", *FLAGS, "-DHEAVY_ROUNDS=20000",
                            output="grown/program")
    record(grown, output="grown.data")
    export(recording="grown.data", output="grown.db")
    for function, status in ("light_plain", 0), ("heavy_plain", 4):
        perf_db("report", "-d", "trace.db", "diff", "grown.db", function, "--fail-above", 1,
                status=status)


def test_frames_keep_each_function_whole():
    shown = Counter()
    for row in rows("top", "--inline", "-n", 0):
        shown[row["function"]] += row["self_insns"]
    assert shown.total() == open_db().execute("SELECT sum(insn_count) FROM samples").fetchone()[0]
    assert {row["caller"]: row["calls"] for row in rows("callers", "forward", "--inline")} == {
        "light_short": 500, "heavy_short": 500}
