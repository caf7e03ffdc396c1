# SPDX-License-Identifier: GPL-2.0-or-later
"""Reports on a part of a trace, or on some of its frames, against its rows of branches."""
import json
import math
import sqlite3
from collections import Counter

import pytest

from support import (BTS, PT, compile_program, export, link_files_of, perf_db, record, scalar,
                     seconds)
from support import report_rows as rows

BOTH = pytest.mark.parametrize("database", ["trace.db", "compact.db"])


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scopes")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        compile_program("requests.c", "-O0", "-g", "-pthread", "-D_GNU_SOURCE")
        record("./program", event=PT)
        export()
        export("--no-samples", output="calls.db")
        perf_db("export", "--compact", "-o", "compact.db")
    return folder


@pytest.fixture(autouse=True)
def db(traces, in_scratch_folder):
    link_files_of(traces)
    return sqlite3.connect("trace.db")


def report(*words):
    return perf_db("report", *words).stdout


def slow_call(db):
    return db.execute("SELECT id, call_id, return_id, thread_id, call_time, return_time "
                      "FROM calls_view WHERE symbol = 'request' ORDER BY insn_count DESC"
                      ).fetchone()


def stacks_of_branches(db, condition):
    """The instructions of each stack, from the branches alone."""
    paths = {1: ()}
    for path, parent, name in db.execute(
            "SELECT p.id, parent_id, iif(y.name = 'unknown', '[' || trim(dso, '[]') || ']', y.name)"
            " FROM call_paths p JOIN symbols_view y ON y.id = symbol_id WHERE p.id > 1 ORDER BY 1"):
        paths[path] = (*paths[parent], name)
    stacks = Counter()
    for path, insns in db.execute("SELECT call_path_id, sum(insn_count) FROM samples "
                                  f"WHERE flags AND call_path_id AND {condition} GROUP BY 1"):
        stacks[paths[path]] += insns
    return +stacks


def changed(stacks, change):
    new = Counter()
    for stack, cost in stacks.items():
        new[tuple(change(stack)) or ("all",)] += cost
    return new


def folded(*words):
    stacks = Counter()
    for line in report("flamegraph", "--folded", *words).splitlines():
        stack, cost = line.rsplit(" ", 1)
        stacks[tuple(stack.split(";"))] += int(cost)
    return stacks


def assert_shows(stacks, *words):
    assert folded(*words) == stacks
    top = [row for row in rows("top", "-n", 0, *words) if "requests.c" in str(row["source"])]
    assert top
    for row in top:
        name = row["function"]
        assert row["self_insns"] == sum(n for stack, n in stacks.items() if stack[-1] == name)
        assert row["total_insns"] == sum(n for stack, n in stacks.items() if name in stack)


@BOTH
def test_one_call(db, database):
    call, first, last, thread, *_ = slow_call(db)
    stacks = stacks_of_branches(db, f"id > {first} AND id <= {last} AND thread_id = {thread}")
    scope = "-d", database, "--call", call
    assert_shows(changed(stacks, lambda stack: stack[stack.index("request"):]), *scope)
    assert [(row["caller"], row["calls"]) for row in rows("callers", "lib_copy", *scope)] == [
        ("rehash", 4), ("request", 1), ("lib_search", 1)]
    assert {row["text"] for row in rows("markers", *scope)} == {"slow"}
    slices = [event["name"] for event in json.loads(report("timeline", *scope))["traceEvents"]
              if event["ph"] == "X"]
    assert slices[0] == "request" and len(slices) == scalar(
        db, "WITH RECURSIVE below(id) AS (SELECT ? UNION ALL SELECT c.id FROM calls c, below "
            "WHERE parent_id = below.id) SELECT count(*) FROM below", call)


@BOTH
def test_a_range_of_time_cuts_through_calls(db, database):
    *_, start, end = slow_call(db)
    start = (start + end) // 2
    main_end = scalar(db, "SELECT max(return_time) FROM calls_view WHERE symbol = 'main'")
    stop = min(end + 100000, main_end - 1)
    scope = "-d", database, "--time", f"{seconds(start)},{seconds(stop)}"
    assert_shows(stacks_of_branches(db, f"time BETWEEN {start} AND {stop}"), *scope)
    tid = scalar(db, "SELECT min(tid) FROM threads WHERE id")
    main, = [row for row in rows("--by", "time", "-n", 0, "--tid", tid, *scope)
             if row["function"] == "main"]
    assert (main["total_time"], main["calls"]) == (stop - start, 0)


def test_without_branches_a_range_of_time_is_an_estimate(db):
    *_, start, end = slow_call(db)
    done = perf_db("report", "-d", "calls.db", "--time", f"{seconds(start)},{seconds(end)}")
    assert "estimated" in done.stderr and "lib_copy" in done.stdout


@BOTH
def test_threads_and_processes(db, database):
    (worker, tid), = db.execute("SELECT id, tid FROM threads WHERE tid != pid")
    pid = scalar(db, "SELECT pid FROM threads WHERE id = ?", worker)
    for scope in ["--tid", tid], ["--comm", "worker"], ["--pid", pid, "--tid", f"{tid}, 1"]:
        assert_shows(stacks_of_branches(db, f"thread_id = {worker}"), "-d", database, *scope)
    assert_shows(stacks_of_branches(db, f"thread_id IN (SELECT id FROM threads WHERE pid = {pid})"),
                 "-d", database, "--pid", pid)
    assert folded("-d", database, "--comm", "true") == stacks_of_branches(
        db, "comm_id IN (SELECT id FROM comms WHERE comm = 'true')")
    assert {row["tid"] for row in rows("-d", database, "calls", "request", "--tid", tid)} == {tid}
    assert "has no tid 1\n" in perf_db("report", "-d", database, "--tid", f"{tid},1").stderr


@pytest.mark.parametrize("words, said", [
    ("--call 99999999", "has no call 99999999"), ("--tid 1", "has no tid 1"),
    ("--pid 1", "has no pid 1"), ("--comm nobody", "has no command 'nobody'"),
    ("--time 0.1,0.2", "nothing ran"), ("timeline --time 0.1,0.2", "nothing ran"),
    ("--event cycles", "no sampled event"), ("--hide *", "leave no function"),
    ("diff --call 99999999", "has no call")])
def test_a_scope_that_holds_nothing(words, said):
    assert said in perf_db("report", *words.split(), status=1).stderr


def test_what_a_scope_needs():
    export("--totals-only", output="totals.db")
    assert "--totals-only" in perf_db("report", "-d", "totals.db", "--call", 5, status=1).stderr
    assert folded("-d", "totals.db", "--hide", "lib_*") == folded("--hide", "lib_*")
    record("/bin/true", event=BTS, output="bts.data")
    export(recording="bts.data", output="bts.db")
    assert "no time" in perf_db("report", "-d", "bts.db", "--time", "1,", status=1).stderr


def test_a_filtered_export_is_flagged():
    export("--under", "rehash", output="under.db")
    assert "the whole trace's" in perf_db("report", "-d", "under.db").stderr
    assert "left calls out" in perf_db("report", "-d", "under.db", "calls", "request").stderr
    assert "left rows out" in perf_db("report", "-d", "under.db", "--comm", "program").stderr
    assert not perf_db("report", "-d", "calls.db").stderr


@BOTH
def test_calls(db, database):
    expected = db.execute("SELECT id, tid, insn_count, elapsed_time FROM calls_view "
                          "WHERE symbol = 'request' ORDER BY 3 DESC, 1").fetchall()
    assert [tuple(row.values())[:4] for row in rows("-d", database, "calls", "request", "-n", 0)
            ] == expected
    costs = sorted(row[2] for row in expected)
    median, p99 = (costs[math.ceil(len(costs) * share) - 1] for share in (0.5, 0.99))
    heading, *histogram = report("-d", database, "calls", "request").split("\n\n")[0].splitlines()
    assert f"150 calls; median {median:,} instructions, p99 {p99:,}," in heading
    buckets = [[int(word) for word in line.replace(",", "").split() if word.isdigit()]
               for line in histogram]
    assert [count for *_, count in buckets] == [
        sum(least <= cost <= most for cost in costs) for least, most, _ in buckets]
    assert sum(count for *_, count in buckets) == 150 and histogram[-1].endswith(" 1  #")


@BOTH
def test_a_call_against_the_median(db, database):
    call = slow_call(db)[0]
    changes = {row["function"]: row for row in rows("-d", database, "diff", "--call", call)}
    assert (changes["rehash"]["before_calls"], changes["rehash"]["after_calls"]) == (0, 4)
    assert "lib_search" not in changes and "main" not in changes
    assert f"  call {call}: request+" in report("-d", database, "diff", "--call", call)


@pytest.mark.parametrize("words, kept", [
    (["--hide", "lib_*"], lambda name: not name.startswith("lib_")),
    (["--hide", "lib_copy@requests.c", "--hide", "re[h]ash"],
     lambda name: name not in ("lib_copy", "rehash")),
    (["--show", "re*t", "--show", "on_match"], lambda name: name in ("request", "on_match")),
    (["--show", "*@program", "--hide", "[!ro]*", "--hide", "register_*"],
     lambda name: name in ("request", "rehash", "on_match"))])
def test_hidden_frames_are_charged_to_the_nearest_that_is_kept(db, words, kept):
    assert_shows(changed(stacks_of_branches(db, "1"), lambda stack: filter(kept, stack)), *words)


def test_hiding_a_library():
    assert "libc.so.6" not in {row["dso"] for row in rows("-n", 0, "--hide", "libc.*")}
    assert rows("callers", "on_match", "--hide", "lib_*")[0]["caller"] == "request"
    assert "matches no function" in perf_db("report", "--hide", "nothing*").stderr


def test_inverted(db):
    assert folded("--inverted") == changed(stacks_of_branches(db, "1"), reversed)
    assert [row["function"] for row in rows("tree", "on_match", "--inverted")][:3] == [
        "on_match", "lib_search", "request"]
    top = rows("tree", "--inverted")[0]
    assert top["total_insns"] == rows("top")[0]["self_insns"] and top["self_pct"] is None


@pytest.mark.parametrize("words", ["top --comm worker --hide lib_*", "calls request --comm worker",
                                   "callers lib_copy --call {call}", "top --time {start},"])
def test_query_obeys_the_scope_of_a_reports_sql(db, words):
    call, *_, start, _ = slow_call(db)
    words = words.format(call=call, start=seconds(start)).split()
    shown = perf_db("query", "--format", "json", "-", input=report(*words, "--sql")).stdout
    assert json.loads(shown) == rows(*words)


def test_query_in_a_scope(db):
    sql = "SELECT count(*) AS n FROM calls_view WHERE symbol = 'lib_copy'"
    assert perf_db("query", "--call", slow_call(db)[0], "--hide", "rehash", sql
                   ).stdout.split() == ["n", "6"]
    perf_db("query", "--call", slow_call(db)[0], "DELETE FROM functions", status=1)
