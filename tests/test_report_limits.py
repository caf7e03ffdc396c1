# SPDX-License-Identifier: GPL-2.0-or-later
"""Reports on databases made by hand: odd names, odd shapes and missing parts."""
import json
import re
import sqlite3
import unicodedata

import pytest

from support import perf_db
from support import report_rows as rows
from support.handmade import CONTROL_NAME, HOSTILE_NAMES, blank, from_stacks, insert
from support.terminal import on_terminal

LONG = "std::vector<" + "some::deep::name_space::type, " * 12 + "int>::push_back"
DEEP = 500_000


def cells(line):
    return sum(1 + (unicodedata.east_asian_width(character) == "W") for character in line)


@pytest.mark.parametrize("columns", [50, 80, 132])
@pytest.mark.parametrize("words", [["top"], ["tree"], ["callers", LONG], ["callees", "main"]],
                         ids=lambda words: words[0])
def test_output_fits_the_terminal(words, columns):
    from_stacks({("main", LONG): 10**12, ("main", "漢字" * 50, LONG): 10**11,
                 ("main", *"abcdefghijklmnopqrstuvwxyz" * 2, CONTROL_NAME): 10**11})
    shown = on_terminal("report", *words, columns=columns, NO_COLOR="1")
    assert max(map(cells, shown.splitlines())) <= columns and "\x1b" not in shown
    assert "std::" in shown and "_back" in shown


def test_a_narrow_diff_shows_both_runs_or_neither():
    from_stacks({(LONG,): 10**9})
    from_stacks({(LONG,): 10**8}, path="after.db")
    headings = [on_terminal("report", "diff", "after.db", columns=columns)
                for columns in range(60, 130, 10)]
    assert {(text.count("before_"), text.count("after_")) for text in headings} == {
        (0, 0), (1, 1), (2, 2)}


def test_colour_and_cuts_are_only_for_a_terminal():
    from_stacks({("main", LONG): 1})
    coloured = on_terminal("report", "top")
    assert "\x1b[" in coloured
    assert re.sub("\x1b\\[\\d+m", "", coloured) == on_terminal("report", "top", TERM="dumb")
    piped = perf_db("report", "top", env={}).stdout
    assert LONG in piped and "\x1b" not in piped
    assert on_terminal("report", "flamegraph", status=2) == ""


@pytest.mark.parametrize("name", HOSTILE_NAMES)
def test_any_name_can_be_asked_about(name):
    from_stacks({("main", name, "leaf"): 3, ("main", "other"): 1})
    assert [row["caller"] for row in rows("callers", name)] == ["main"]
    assert [row["function"] for row in rows("tree", name)] == [name, "leaf"]
    sql = perf_db("report", "callees", name, "--sql").stdout
    assert [row[2:4] for row in sqlite3.connect("trace.db").execute(sql)] == [(0, "leaf")]


@pytest.mark.parametrize("wanted, offered", [
    ("mian", "main"), ("PARSE_LINE", "parse_line"), ("line", "parse_line"),
    ("flsuh", "io::Stream::flush(int)"), ("main@elsewhere", "main")])
def test_near_names_are_suggested(wanted, offered):
    from_stacks({("main", "parse_line"): 1, ("main", "io::Stream::flush(int)"): 1})
    assert f"did you mean '{offered}'?" in perf_db("report", "callers", wanted, status=1).stderr


def test_functions_that_share_a_name():
    db = from_stacks({("a", "init"): 1, ("b", "second"): 3, ("c", "C::init(int)"): 5})
    db.executescript("""UPDATE functions SET file = '/src/b.c' WHERE id = 4;
                        INSERT INTO dsos (id, short_name) VALUES (2, 'libb.so');
                        UPDATE symbols SET name = 'init', dso_id = 2 WHERE id = 4""")
    assert [row["function"] for row in rows("top")].count("init") == 2
    assert "2 functions" in perf_db("report", "callers", "init").stderr
    for name, callers in ("init", "ba"), ("init@libb.so", "b"), ("init@b.c", "b"), ("C::init", "c"):
        assert [row["caller"] for row in rows("callers", name)] == list(callers)


@pytest.mark.parametrize("name, shown, asked", [
    ("void ns::List<ARGS>::add<int>(ARGS) const", "void ns::List<..>::add<..>(..) const", "add"),
    ("A::operator<<(ARGS) [clone .isra.0]", "A::operator<<(..) [clone .isra.0]", "operator<<"),
    ("(anonymous namespace)::F::operator()(ARGS)", "(anonymous namespace)::F::operator()(..)",
     "F::operator()"),
    ("name[abi:cxx11](ARGS)", "name[abi:cxx11](..)", "name")])
def test_a_long_cxx_name_loses_its_arguments_and_can_be_typed_without(name, shown, asked):
    from_stacks({("main", name.replace("ARGS", LONG)): 1, ("other", "badd(ns::add<int>)"): 1})
    assert shown in on_terminal("report", "callees", "main", columns=100)
    for wanted in shown, asked:
        assert [row["caller"] for row in rows("callers", wanted)] == ["main"]


def test_glibc_s_variants_answer_to_the_plain_name():
    from_stacks({("a", "__strcmp_avx2"): 3, ("b", "strcmp"): 2, ("c", "__strcmp_chk"): 1})
    assert [row["caller"] for row in rows("callers", "strcmp")] == ["a", "b"]


def test_a_subject_gathers_its_outermost_calls_however_small():
    stacks = {(f"caller{i}", "f", "g"): 1 for i in range(200)}
    from_stacks({**stacks, ("f", "g", "h", "f", "g"): 50, ("elsewhere",): 10**6})
    assert [(row["depth"], row["function"], row["total_insns"])
            for row in rows("tree", "f", "--depth", "1")] == [(0, "f", 250), (1, "g", 250)]


def test_half_a_million_calls_deep():
    from_stacks({("dive",): 1}).executescript(f"""
        DELETE FROM call_path_totals;
        WITH RECURSIVE n(id) AS (SELECT 3 UNION ALL SELECT id + 1 FROM n WHERE id <= {DEEP})
        INSERT INTO call_paths (id, parent_id, symbol_id) SELECT id, id - 1, 1 FROM n;
        INSERT INTO call_path_totals (id, calls, self_insns, total_insns)
        SELECT id, 1, id > 1, min({DEEP}, {DEEP} + 2 - id) FROM call_paths""")
    assert "more than 64 deep" in perf_db("report", "tree").stdout
    assert len(perf_db("report", "flamegraph").stdout) < 100_000
    lines = perf_db("report", "flamegraph", "--folded").stdout.splitlines()
    assert sum(int(line.split()[1]) for line in lines) == DEEP
    whole = perf_db("report", "tree", "dive", "--depth", DEEP, "--percent-limit", 0, "--format=csv")
    assert whole.stdout.splitlines()[-1].startswith(f"{DEEP - 1},")


def test_a_tree_reads_only_the_paths_that_it_needs():
    db = from_stacks({("dive",) * 500: 1000, ("small", "leaf"): 1})
    sql = perf_db("report", "tree", "--depth", 3, "--sql").stdout
    assert [row[0] for row in db.execute(sql)] == [1, 2, 3, 4, 5]
    plan = [row[3] for row in db.execute("EXPLAIN QUERY PLAN " + sql)]
    assert "call_paths_idx" in str(plan)
    assert {step for step in plan if step.startswith("SCAN")} == {"SCAN tree"}


def test_paths_that_make_no_tree():
    from_stacks({("a", "b", "c"): 5, ("d",): 5}).executescript("""
        UPDATE call_paths SET parent_id = 4 WHERE id = 3;
        UPDATE call_paths SET symbol_id = 99 WHERE id = 5;
        UPDATE call_path_totals SET total_insns = 9223372036854775807 WHERE id = 2""")
    assert perf_db("report", "flamegraph", "--folded").stdout == "[unknown] 5\na 5\n"


@pytest.mark.parametrize("words, cause", [
    (["top", "--by", "time"], "has no time"), (["top", "--sort", "calls"], "do not count calls"),
    (["callers", "f"], "no call chains"), (["loops"], "branch trace"),
    (["aborts"], "no aborted transactions"), (["markers"], "no markers"),
    (["timeline"], "--no-samples"), (["top", "--dso", "nope"], "no dso 'nope'"),
    (["diff", "branches.db"], "has no period"), (["diff", "missing.db"], "missing.db: No such"),
])
def test_what_a_trace_lacks_is_said(words, cause):
    from_stacks({("f",): 1}, metric="period")
    from_stacks({("f",): 1}, path="branches.db")
    done = perf_db("report", *words, status=1)
    assert cause in done.stderr and not done.stdout


def test_a_database_of_perf_s_own_script():
    sqlite3.connect("trace.db").executescript("CREATE TABLE samples AS SELECT 1 AS id")
    assert "perf-db export" in perf_db("report", "top", status=1).stderr


def test_samples_of_two_events_in_unknown_code():
    with from_stacks({("unknown",): 1}, metric="period") as db:
        insert(db, "selected_events", id=1, name="cycles")
        insert(db, "selected_events", id=2, name="cache-misses")
    done = perf_db("report", "flamegraph", "--folded")
    assert done.stdout == "[program] 1\n" and "added together" in done.stderr


@pytest.mark.parametrize("counter", ["page-faults", "page-faults/inherit/"])
def test_markers_and_their_counters_are_not_a_mix_of_events(counter):
    with from_stacks({("f",): 1}, metric="period") as db:
        events = "cpu-clock", "perf_db_switch", "perf_db_7:mark", counter
        for number, name in enumerate(events, 1):
            insert(db, "selected_events", id=number, name=name)
        insert(db, "markers", id=1, counter="page-faults")
    assert not perf_db("report", "top").stderr


def test_a_timeline_of_a_few_calls_and_no_samples():
    with from_stacks({("f",): 1}) as db:
        insert(db, "calls", id=10**7, thread_id=1, call_path_id=2, call_time=10**18,
               return_time=10**18 + 1500)
    done = perf_db("report", "timeline")
    [event] = json.loads(done.stdout)["traceEvents"]
    assert (event["ts"], event["dur"], done.stderr) == (0, 1.5, "")


def test_call_paths_that_the_export_left_out():
    with from_stacks({("f", "g"): 1}) as db:
        db.execute("DELETE FROM call_path_totals WHERE id = 3")
        insert(db, "trace_info", id=1, key="call_paths_left_out", value=1)
    assert "left out of the export" in perf_db("report", "tree", "f").stderr
    assert "no call path to 'g'" in perf_db("report", "tree", "g", status=1).stderr


def test_an_incomplete_trace_is_flagged():
    with from_stacks({("f",): 1}) as db:
        insert(db, "trace_info", id=1, key="complete", value=0)
    assert "cut short" in perf_db("report").stderr


@pytest.mark.parametrize("words", [
    "nope", "callers", "top main", "tree a b", "top --by cycles", "top -n -1", "top --folded",
    "tree --depth 0", "tree --percent-limit nan", "timeline --min-duration 5kg",
    "timeline --format csv", "diff x --sort calls", "top -d"])
def test_misuse(words):
    assert "--help" in perf_db("report", *words.split(), status=2).stderr


def test_aborts_by_function_and_cause():
    with from_stacks({("lock",): 1, ("grow",): 1}) as db:
        aborts = [(1, 100, 0x2a), (1, 50, 0x2a), (2, 900, 0x46), (1, 7, 0xffffffff00000006 - 2**64)]
        for number, (symbol, weight, flags) in enumerate(aborts, 1):
            insert(db, "samples", id=number, symbol_id=symbol)
            insert(db, "transactions", id=number, weight=weight, flags=flags)
    keys = "function", "aborts", "share_pct", "total_weight", "flags", "abort_code"
    assert [tuple(row[key] for key in keys) for row in rows("aborts")] == [
        ("grow", 1, 25, 900, "transaction sync capacity_write", 0),
        ("lock", 2, 50, 150, "transaction async conflict", 0),
        ("lock", 1, 25, 7, "transaction sync", 0xffffffff)]


def test_markers_with_their_counters():
    text, start = HOSTILE_NAMES[3], 1_700_000_000_000_000_000
    with blank() as db:
        insert(db, "samples", id=1, thread_id=1, time=start)
        for number, counter in enumerate(["faults", "clock"], 1):
            insert(db, "markers", id=number, sample_id=1, thread_id=1, time=start + 1501, text=text,
                   counter=counter, value=10 * number, delta=number)
    assert rows("markers")[1] == {"elapsed_time": 0, "tid": 70, "text": text, "counter": "clock",
                                  "value": 20, "delta": 2}
    events = json.loads(perf_db("report", "timeline").stdout)["traceEvents"]
    assert [(event["ph"], event["name"], event["ts"]) for event in events] == [
        ("i", text, 1.501), ("C", "faults of 70", 1.501), ("C", "clock of 70", 1.501)]


def test_a_coroutine_gets_a_track_of_its_own():
    with from_stacks({("f",): 1}) as db:
        for number, (parent, start, end) in enumerate([(0, 1, 99), (1, 10, 20), (0, 15, 40),
                                                       (3, 16, 18), (1, 20, 50)], 1):
            insert(db, "calls", id=number, thread_id=1, call_path_id=2, parent_id=parent,
                   call_id=start, return_id=end, call_time=0, return_time=0)
    events = json.loads(perf_db("report", "timeline").stdout)["traceEvents"]
    assert [(event["ts"], event["tid"] == 70) for event in events if event["ph"] == "X"] == [
        (1, True), (10, True), (15, False), (16, False), (20, True)]
