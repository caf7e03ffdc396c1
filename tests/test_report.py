# SPDX-License-Identifier: GPL-2.0-or-later
"""Reports on real traces of a program whose calls are known."""
import csv
import json
import shlex
import shutil
import sqlite3

import pytest

from support import (BTS, PROGRAMS, PT, compile_program, export, link_files_of, perf_db, record,
                     scalar, stock_perf)
from support import report_rows as rows

SOURCE = PROGRAMS / "known_costs.c"
TABLES = [["top"], ["top", "--sort", "total", "--by", "branches"], ["callers", "spin"],
          ["callees", "main"], ["loops"], ["diff", "extra.db"]]


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traces")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        compile_program(SOURCE, "-O0", "-g")
        for name, event, words in ("trace", PT, []), ("extra", PT, ["x"]), ("bts", BTS, []):
            record("./program", *words, event=event, output=f"{name}.data")
            export(recording=f"{name}.data", output=f"{name}.db")
        export("--no-samples", recording="trace.data", output="totals.db")
    return folder


@pytest.fixture(autouse=True)
def beside_the_traces(traces, in_scratch_folder):
    link_files_of(traces)


def report(*words):
    return perf_db("report", *words).stdout


def line_of(text):
    number = next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)
    return f"{SOURCE}:{number}"


@pytest.mark.parametrize("database", ["trace.db", "bts.db", "totals.db"])
def test_top_callers_and_callees(database):
    top = rows("-d", database, "top")[0]
    assert (top["function"], top["calls"], top["dso"]) == ("spin", 5, "program")
    assert top["self_pct"] > 80 and top["source"] in (line_of("void spin"), f"{SOURCE}:6")
    assert [(row["caller"], row["calls"]) for row in rows("-d", database, "callers", "spin")] == [
        ("heavy", 3), ("light", 2)]
    assert [row["callee"] for row in rows("-d", database, "callees", "main")] == [
        "heavy", "descend", "light"]


def test_self_costs_add_up_to_the_samples_and_totals_stay_within_them():
    everything = rows("top", "--by", "branches", "--sort", "total", "-n", "0")
    branches = scalar(sqlite3.connect("trace.db"), "SELECT count(*) FROM samples WHERE to_ip")
    assert sum(row["self_branches"] for row in everything) == pytest.approx(branches, rel=0.001)
    assert 90 < everything[0]["total_pct"] <= 100


def test_one_library():
    assert {row["dso"] for row in rows("top", "--dso", "libc")} == {"libc.so.6"}


def test_time_needs_timestamps():
    assert "self_time" in report("top", "--by", "time")
    assert "has no time" in perf_db("report", "-d", "bts.db", "--by", "time", status=1).stderr


def test_tree():
    tree = rows("tree", "main", "--percent-limit", "0")
    assert [(row["depth"], row["function"], row["calls"]) for row in tree] == [
        (0, "main", 1), (1, "heavy", 1), (2, "spin", 3), *((n, "descend", 1) for n in range(1, 11)),
        (11, "light", 1), (12, "spin", 1), (1, "light", 1), (2, "spin", 1)]
    whole = report("tree")
    assert "heavy" in whole and "light" not in whole and "--percent-limit" in whole


def test_loops():
    hottest, = [row for row in rows("loops", "--dso", "program") if row["function"] == "spin"]
    assert hottest["iterations"] == 3 * 99999 + 2 * 99
    assert hottest["source"] == line_of("the loop's head")


@pytest.mark.parametrize("words", TABLES, ids=" ".join)
def test_the_sql_and_every_format_give_the_same_rows(words):
    answer = rows(*words)
    *preamble, query = report(*words, "--sql").split(";\n")[:-1]
    db = sqlite3.connect("trace.db")
    db.executescript(";".join(preamble))
    assert answer and [tuple(row.values()) for row in answer] == db.execute(query).fetchall()
    assert list(csv.DictReader(report(*words, "--format", "csv").splitlines())) == [
        {key: "" if value is None else str(value) for key, value in row.items()} for row in answer]


@pytest.mark.parametrize("name", ["tree", "flamegraph", "timeline"])
def test_the_sql_behind_a_picture_runs(name):
    assert perf_db("query", report(name, "--sql")).stdout.count("\n") > 3


@pytest.mark.parametrize("words", [["top"], ["tree"], ["tree", "main"], ["callers", "spin"],
                                   ["callees", "main"], ["flamegraph"]], ids=" ".join)
def test_totals_are_read_and_never_the_large_tables(words):
    shutil.copy("trace.db", "small.db")
    sqlite3.connect("small.db").executescript("DROP TABLE samples; DROP TABLE calls")
    assert report("-d", "small.db", *words) == report(*words)


def test_diff_by_function():
    changes = {row["function"]: row for row in rows("diff", "extra.db", "-n", "0")}
    assert next(iter(changes)) == "spin" and changes["spin"]["change_insns"] > 5000
    assert (changes["extra"]["before_calls"], changes["extra"]["after_calls"]) == (0, 1)
    assert "heavy" not in changes


def test_diff_finds_where_the_runs_part():
    last = report("diff", "extra.db").splitlines()[-2:]
    assert "trace.db: main+" in last[0] and "-> main+" in last[0]
    assert "extra.db: main+" in last[1] and "-> extra+0x0" in last[1]
    assert "without its branches" in report("diff", "totals.db")


def test_diff_ignores_addresses_and_sees_one_changed_branch():
    shutil.copy("trace.db", "moved.db")
    db = sqlite3.connect("moved.db", isolation_level=None)
    db.execute("UPDATE samples SET ip = ip + 4096 * (ip != 0), to_ip = to_ip + 4096 * (to_ip != 0)")
    assert "take the same branches" in report("diff", "moved.db")
    sample = scalar(db, "SELECT max(id) FROM samples_view WHERE to_symbol = 'heavy'")
    db.execute("UPDATE samples SET to_sym_offset = to_sym_offset + 1 WHERE id = ?", [sample])
    assert report("diff", "moved.db").count(f"(sample {sample},") == 2
    db.execute("DELETE FROM samples WHERE id >= ?", [sample])
    assert "moved.db: no more branches" in report("diff", "moved.db")


@pytest.mark.parametrize("database, clock", [("trace.db", "time"), ("bts.db", "sample ids")])
def test_timeline_has_every_call_and_they_nest(database, clock):
    done = perf_db("report", "-d", database, "timeline")
    timeline = json.loads(done.stdout)
    assert timeline["otherData"]["clock"] == clock
    assert ("no timestamps" in done.stderr) == (clock != "time")
    slices = [event for event in timeline["traceEvents"] if event["ph"] == "X"]
    assert len(slices) == scalar(sqlite3.connect(database), "SELECT count(*) FROM calls WHERE id")
    assert {"name": "program"} in [event["args"] for event in timeline["traceEvents"]]
    assert len({event["tid"] for event in slices}) == 1
    ends = []
    for event in slices:
        start, end = round(1000 * event["ts"]), round(1000 * (event["ts"] + event["dur"]))
        while ends and ends[-1] <= start:
            ends.pop()
        assert not ends or end <= ends[-1]
        ends.append(end)


def test_timeline_s_minimum_duration():
    def names(*words):
        events = json.loads(report("timeline", *words))["traceEvents"]
        return [event["name"] for event in events if event["ph"] == "X"]

    assert names("-d", "bts.db", "--min-duration", "90000")[-5:] == ["main", "heavy", *["spin"] * 3]
    heavy = scalar(sqlite3.connect("trace.db"),
                   "SELECT elapsed_time FROM calls_view WHERE symbol = 'heavy'")
    assert "heavy" in names("--min-duration", f"{heavy}ns")
    assert "heavy" not in names("--min-duration", f"{heavy / 1000 + 1}us")
    perf_db("report", "-d", "bts.db", "timeline", "--min-duration", "1ms", status=1)


def test_a_sampled_recording():
    if stock_perf("record", "-g", "-e", "cpu-clock:u", "-c", "20000", "-o", "perf.data",
                  "./program", status=None).returncode:
        pytest.skip("perf may not sample here")
    db = export(output="sampled.db")
    period = scalar(db, "SELECT sum(period) FROM samples")
    assert sum(row["self_period"] for row in rows("-d", "sampled.db", "-n", "0")) == period
    assert rows("-d", "sampled.db", "callers", "spin")[0]["caller"] == "heavy"
    folded = report("-d", "sampled.db", "flamegraph", "--folded")
    assert "main;heavy;spin " in folded
    assert sum(int(line.split()[-1]) for line in folded.splitlines()) == period
    events = json.loads(report("-d", "sampled.db", "timeline"))["traceEvents"]
    assert sum(event["ph"] == "i" for event in events) == scalar(db, "SELECT max(id) FROM samples")


def test_run_ends_with_the_top_and_hints_that_work():
    done = perf_db("run", "--engine", "software", "-o", "it's.db", "--", "./program")
    assert not done.stdout and "spin" in done.stderr
    hints = done.stderr.split("Ask next:\n")[1].splitlines()
    assert "callers spin" in hints[0]
    for hint in hints:
        perf_db(*shlex.split(hint)[1:])
