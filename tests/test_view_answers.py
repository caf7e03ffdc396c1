# SPDX-License-Identifier: GPL-2.0-or-later
"""What the server of perf-db view answers, against SQL on the rows of a plain database."""
import json
import shutil
import sqlite3
from collections import Counter

import pytest

from support import (BTS, ROOT, compile_program, export, need, perf_db, record, run, scalar,
                     sqlite_workload, stock_perf)
from support.handmade import insert
from support.sampling import need_sampling
from support.view import objects, serve

START, END, DEPTH, FUNCTION, ID, FLAGS = range(6)
CLOCKS = {"time": ("call_time", "return_time"), "branches": ("call_id", "return_id")}
# After lazy binding, whose calls come first.
DRAWN_START = """max(call_id, (SELECT coalesce(max(return_id), 0) FROM calls
    WHERE parent_id = c.parent_id AND parent_id AND thread_id = c.thread_id AND id < c.id))"""


def export_both(folder, *plain_flags):
    for name, flags in ("plain.db", plain_flags), ("compact.db", ["--compact"]):
        perf_db("export", "-i", folder / "perf.data", "-o", folder / name, *flags)
    return folder


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    record(compile_program("requests.c", "-O0", "-g", "-pthread", "-D_GNU_SOURCE",
                           output=folder / "program"), output=folder / "perf.data")
    return export_both(folder)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """With too many calls to be searched for one picture, or added up for one selection."""
    need("sqlite3")
    folder = tmp_path_factory.mktemp("large")
    record(*sqlite_workload(8000), output=folder / "perf.data")
    yield export_both(folder, "--no-samples")
    (folder / "plain.db").unlink()


@pytest.fixture(scope="module")
def db(small):
    return sqlite3.connect(small / "plain.db")


@pytest.fixture(scope="module", params=["plain.db", "compact.db"])
def server(small, request):
    with serve(small / request.param) as started:
        yield started


def calls_in(picture):
    return [call for track in picture["tracks"] for call in track["calls"]]


def axes_of(server):
    return {axis["name"]: (int(axis["origin"]), axis["length"])
            for axis in server.ask("trace")["axes"]}


def slow_request(db):
    return db.execute("SELECT id, call_id, return_id, insn_count FROM calls_view"
                      " WHERE symbol = 'request' ORDER BY insn_count DESC").fetchone()


def self_costs(answer):
    return {row["id"]: row["self_insns"] for row in objects(answer["functions"])
            if row["self_insns"]}


def costs_of_samples(db, condition):
    return dict(db.execute("SELECT p.symbol_id, sum(insn_count) AS n FROM samples JOIN call_paths p"
                           f" ON p.id = call_path_id WHERE {condition} GROUP BY 1 HAVING n"))


def assert_nested(track):
    """Each call is within the one above it, and beside no other of its row."""
    ends = {}
    for start, end, depth, *_ in track["calls"]:
        assert ends.get(depth, start) <= start <= end <= ends.get(depth - 1, end)
        ends[depth] = end


def test_describes_the_trace(server, db):
    trace = server.ask("trace")
    assert trace["metrics"] == ["insns", "branches", "time"]
    assert [(thread["id"], thread["tid"]) for thread in trace["threads"]] == db.execute(
        "SELECT id, tid FROM threads WHERE id > 0").fetchall()
    assert {thread["comm"] for thread in trace["threads"]} == {"program", "true", "worker"}
    origin, length = axes_of(server)["time"]
    first, last = db.execute(
        "SELECT min(call_time), max(return_time) FROM calls WHERE id > 0").fetchone()
    assert origin <= first < last <= origin + length


def test_zoomed_in_the_timeline_has_every_call(server, db):
    _, first, last, _ = slow_request(db)
    left, right = first - 900, last + 900
    picture = server.ask("timeline", axis="branches", from_=left, to=right)
    assert picture["step"] == 0
    # Left of the view, the server does not know of a lazy binding.
    assert {(max(call[START], left), call[END], picture["names"][str(call[FUNCTION])]["name"],
             call[ID])
            for call in calls_in(picture)} == set(db.execute(
                f"SELECT max({DRAWN_START}, ?1), return_id,"
                " iif(name = 'unknown', '[' || dso || ']', name), c.id"
                " FROM calls_view c JOIN symbols_view y ON y.id = symbol_id"
                " WHERE return_id >= ?1 AND call_id <= ?2", [left, right]))
    for track in picture["tracks"]:
        assert_nested(track)


def test_calls_between_two_ticks_are_spread(server, db):
    call, time = db.execute("SELECT id, call_time FROM calls_view WHERE symbol = 'on_match'"
                            " AND call_time = return_time ORDER BY id DESC").fetchone()
    found = server.ask("call", id=call)
    assert 0 <= found["start"] - (time - axes_of(server)["time"][0]) < 4096
    assert found["start"] < found["end"] and found["time"] == 0
    assert [caller["name"] for caller in found["stack"]][-2:] == ["request", "lib_search"]
    for margin in 1, 3000:
        picture = server.ask("timeline", from_=found["start"] - margin, to=found["end"] + margin)
        assert [found[key] for key in "start end depth function id flags time".split()] \
            in calls_in(picture)
        for track in picture["tracks"]:
            assert_nested(track)


def test_a_tick_during_lazy_binding_makes_no_overlap(small):
    with sqlite3.connect(shutil.copy(small / "plain.db", "trace.db")) as db:
        fixup, bound, time = db.execute("""
            SELECT f.id, c.id, c.call_time FROM calls_view f JOIN calls c USING (parent_id)
            WHERE f.symbol = '_dl_fixup' AND c.id > f.id AND c.call_id < f.call_id
            ORDER BY f.id DESC""").fetchone()
        db.execute("UPDATE calls SET call_time = ? - 1, return_time = ? WHERE id = ?",
                   [time, time, fixup])
    with serve("trace.db") as server:
        at = time - axes_of(server)["time"][0]
        calls = {call[ID]: call for call in calls_in(
            server.ask("timeline", from_=at - 10, to=at + 5000))}
    assert calls[fixup][START] < calls[fixup][END] <= calls[bound][START]


def test_system_calls_and_markers(server, db):
    origin, _ = axes_of(server)["time"]
    tracks = server.ask("timeline", width=100)["tracks"]
    assert {track["thread"]: sum(group[-1] for group in track["syscalls"]) for track in tracks} \
        == dict(db.execute("SELECT thread_id, count(*) FROM syscalls GROUP BY 1"))
    assert sum(marker[2] for track in tracks for marker in track["markers"]) == 2
    thread, *row, call = db.execute(
        "SELECT thread_id, time - ?1, time + duration - ?1, name, result, path, id, call_id"
        " FROM syscalls WHERE name = 'openat'", [origin]).fetchone()
    track, = server.ask("timeline", from_=row[0], to=row[1], threads=thread)["tracks"]
    assert [*row, 1] in track["syscalls"]
    assert row[4] in [made["path"] for made in objects(server.ask("call", id=call)["syscalls"])]


def test_gaps_last_until_the_next_branch(small, db):
    sample, time, after = db.execute(
        "SELECT a.id, a.time, b.time FROM samples a JOIN samples b ON b.id = a.id + 1"
        " WHERE a.thread_id = 1 AND b.thread_id = 1 AND b.time > a.time").fetchone()
    with sqlite3.connect(shutil.copy(small / "plain.db", "trace.db")) as copy:
        insert(copy, "trace_errors", thread_id=1, sample_id=sample, time=time, kind="overflow")
        insert(copy, "trace_errors", thread_id=0, sample_id=sample, time=time, kind="lost-data")
    with serve("trace.db") as server:
        origin, _ = axes_of(server)["time"]
        first, *others = [track["gaps"] for track in server.ask("timeline")["tracks"]]
    anywhere = [time - origin, time - origin, "lost-data", None, 1]
    assert first == [anywhere, [time - origin, after - origin, "overflow", None, 1]]
    assert others == [[anywhere]] * 2


def test_a_selection_scopes_every_pane(server, db):
    call, first, last, insns = slow_request(db)
    thread, tid = db.execute(f"SELECT thread_id, tid FROM calls_view WHERE id = {call}").fetchone()
    origin, _ = axes_of(server)["time"]
    early, late = (scalar(db, "SELECT time FROM samples WHERE id = ?", sample)
                   for sample in (first - 500, last - 700))
    for selection, condition in [
            ({}, "1"), ({"tid": tid}, f"thread_id = {thread}"),
            ({"call": call}, f"thread_id = {thread} AND samples.id BETWEEN {first + 1} AND {last}"),
            ({"from": early - origin, "to": late - origin}, f"time BETWEEN {early} AND {late}"),
            ({"axis": "branches", "from": first - 500, "to": last - 700},
             f"samples.id BETWEEN {first - 500} AND {last - 700}")]:
        expected = costs_of_samples(db, condition)
        assert self_costs(server.ask("functions", **selection)) == expected
        graph, found = server.ask("graph", percent=0, **selection), Counter()
        for _, function, _, own, *_ in graph["frames"]:
            found[function] += own
        assert +found == expected and not graph["estimated"]
        assert server.ask("sql", "SELECT sum(insn_count) FROM samples", **selection)[
            "results"][0]["rows"] == [[sum(expected.values())]]
    assert server.ask("function", name="request", call=call)["total"] == insns
    assert server.ask("calls", name="lib_copy", call=call)["calls"] == 6
    assert {line["executions"] for line in server.ask("source", name="lib_copy", call=call)["lines"]
            if "sink++" in line["text"]} == {2004}


def test_frames_are_the_reports(server, small):
    graph = server.ask("graph", inverted=1, hide="lib_*", percent=0)
    found, stack = Counter(), []
    for depth, function, _, own, *_ in graph["frames"][1:]:
        stack[depth - 1:] = [graph["names"][str(function)]["name"]]
        found[";".join(stack)] += own
    folded = perf_db("report", "-d", small / "plain.db", "flamegraph", "--folded", "--inverted",
                     "--hide", "lib_*").stdout
    expected = Counter()
    for line in folded.splitlines():
        expected[line.rsplit(" ", 1)[0]] += int(line.rsplit(" ", 1)[1])
    assert +found == expected


def test_one_function(server, db, small):
    function = scalar(db, "SELECT id FROM symbols WHERE name = 'lib_copy'")
    callers = objects(server.ask("function", fn=function)["callers"])
    assert {row["id"]: row["calls"] for row in callers} == dict(db.execute(
        "SELECT caller_id, calls FROM call_edges WHERE callee_id = ?", [function]))
    costs = dict(db.execute("SELECT id, insn_count FROM calls_view WHERE symbol = 'lib_copy'"))
    for bucket in server.ask("calls", fn=function)["buckets"]:
        listed = objects(server.ask("calls", fn=function, least=bucket["least"],
                                    most=bucket["most"], limit=1000)["costliest"])
        assert len(listed) == bucket["calls"]
        assert {row["id"] for row in listed} == {
            call for call, cost in costs.items() if bucket["least"] <= cost <= bucket["most"]}
    assert [row["id"] for row in objects(server.ask("calls", fn=function)["costliest"])] == sorted(
        costs, key=lambda call: (-costs[call], call))[:20]
    assert server.ask("source", fn=function)["lines"] == json.loads(perf_db(
        "report", "-d", small / "plain.db", "annotate", "lib_copy", "--format", "json").stdout)
    assert "lib_copy" in server.refusal("function", name="lib_cpy")


@pytest.mark.parametrize("name", ["plain.db", "compact.db"])
def test_zoomed_out_the_timeline_has_the_calls_at_each_step(large, name):
    db, steps = sqlite3.connect(large / "plain.db"), set()
    with serve(large / name) as server:
        axes = axes_of(server)
        for axis, share, width in [("branches", 1, 100), ("branches", 1, 2000),
                                   ("branches", 0.1, 500), ("time", 1, 50)]:
            (origin, length), (start, end) = axes[axis], CLOCKS[axis]
            first = int(length * (1 - share) / 2)
            picture = server.ask("timeline", axis=axis, from_=first, to=length - first, width=width)
            step = picture["step"]
            assert 0.5 < step / (length * share / width) < 4
            cost = "branch_count" if axis == "branches" else "return_time - call_time"
            assert {call[ID]: call[-1] for call in calls_in(picture)} == dict(db.execute(
                f"SELECT id, {cost} FROM calls WHERE {end} / {step} > {start} / {step}"
                f" AND {end} >= {origin + first} AND {start} <= {origin + length - first}"))
            assert_nested(*picture["tracks"])
            steps.add(step)
    assert len(steps) == 4


def test_a_large_selection_is_estimated(large):
    db = sqlite3.connect(large / "plain.db")
    call, insns = db.execute("SELECT id, insn_count FROM calls WHERE parent_id = 0"
                             " ORDER BY 2 DESC").fetchone()
    true = dict(sqlite3.connect(large / "compact.db").execute(
        "SELECT id, self_insns FROM functions"))
    with serve(large / "compact.db") as server:
        length = axes_of(server)["branches"][1]
        for selection in {"call": call}, {"axis": "branches", "from": 1000, "to": length - 1000}:
            answer = server.ask("functions", **selection)
            assert answer["estimated"] and answer["whole"] == pytest.approx(insns, rel=0.1)
            for function, cost in self_costs(answer).items():
                assert cost == pytest.approx(true[function], abs=0.05 * insns)
        answer = server.ask("functions", call=call, exact=1)
        assert not answer["estimated"] and answer["whole"] == insns


def test_bts_has_branches_as_its_axis():
    record("/bin/true", event=BTS)
    db = export()
    with serve("trace.db") as server:
        assert list(axes_of(server)) == ["branches"]
        assert self_costs(server.ask("functions", from_=2000, to=5000)) == costs_of_samples(
            db, "samples.id BETWEEN 2000 AND 5000")
        assert "no time" in server.refusal("graph", by="time")


def test_coroutines_get_lanes():
    run("gcc", "-O1", ROOT / "tests/cases/coroutine.c", "-static", "-o", "program")
    record("./program")
    db = export()
    with serve("trace.db") as server:
        picture = server.ask("timeline", axis="branches", width=4096)
    assert len(calls_in(picture)) == scalar(db, "SELECT count(*) FROM calls WHERE id > 0")
    assert len(picture["tracks"]) > 1
    for track in picture["tracks"]:
        assert_nested(track)


def test_a_sampled_recording():
    need_sampling()
    need("sqlite3")
    stock_perf("record", "-N", "--no-bpf-event", "-e", "cpu-clock:u", "-F", "5000", "-o",
               "perf.data", "--", *sqlite_workload(20000))
    db = export()
    with serve("trace.db") as server:
        trace = server.ask("trace")
        assert trace["metrics"] == ["period"] and trace["has"]["samples"]
        track, = server.ask("timeline")["tracks"]
        assert sum(group[2] for group in track["samples"]) == scalar(
            db, "SELECT count(*) FROM samples WHERE id > 0")
        assert "record with -g" in " ".join(server.ask("graph")["notes"])
        assert "branch trace" in server.refusal("calls", fn=track["samples"][0][1])


def test_a_database_of_the_first_release(small):
    with sqlite3.connect("old.db") as old:
        sqlite3.connect(small / "plain.db").backup(old)
        for table in "lines", "blocks", "inlines", "event_totals", "syscalls", "captures":
            old.executescript(f"DROP TABLE {table}; DROP VIEW IF EXISTS {table}_view")
    with serve("old.db") as server:
        call = slow_request(old)[0]
        assert not server.ask("trace")["has"]["lines"] and calls_in(server.ask("timeline"))
        assert server.ask("call", id=call)["name"] == "request"
        assert server.ask("graph", call=call)["whole"] == slow_request(old)[3]
        assert "export it again" in server.refusal("source", name="request")
