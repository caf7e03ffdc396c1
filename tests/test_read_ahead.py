# SPDX-License-Identifier: GPL-2.0-or-later
"""After an ambiguous jump, calls and samples wait for the returns that decide it."""
import pytest

from support import BTS, PT, compile_program, export, record, scalar
from support.calls import Tree, assert_sound

BUILD_FLAGS = "-O1", "-pthread", "-Wl,-z,lazy"


def trace(what, event, *flags):
    record(compile_program("undecided.c", *BUILD_FLAGS), what, event=event,
           flags=["--no-stack-hints"])
    return export(*flags)


def assert_samples_have_their_call_s_path(db):
    assert scalar(db, """
        SELECT count(*) FROM calls c JOIN samples s ON s.id = c.return_id
        WHERE c.id AND NOT c.flags & 2 AND s.call_path_id != c.call_path_id
        AND NOT EXISTS (SELECT 1 FROM calls t WHERE t.parent_id = c.id AND t.flags & 4)""") == 0


def levels_above(db, name):
    tree = Tree(db)
    return {[a.name for a in tree.ancestors(call)].count("level") for call in tree.named(name)}


@pytest.mark.parametrize("event", [BTS, PT])
@pytest.mark.parametrize("what", ["lazy", "signal", "mmap", "mark", "fork", "exec", "both"])
def test_the_jump_is_decided_whatever_comes_between(what, event):
    db = trace(what, event)
    assert db.execute("SELECT kind FROM trace_errors").fetchall() == []
    assert levels_above(db, "leaf") == {2}
    assert_samples_have_their_call_s_path(db)
    assert_sound(db)
    if what == "mark":
        assert db.execute("SELECT DISTINCT text FROM markers_view").fetchall() == [("between",)]
    if what == "exec":
        assert db.execute("""
            SELECT DISTINCT c.comm FROM samples s JOIN comms c ON c.id = comm_id
            JOIN symbols y ON y.id = symbol_id WHERE y.name = 'leaf' UNION
            SELECT command FROM calls_view WHERE symbol = 'leaf'""").fetchall() == [("program",)]
        assert scalar(db, """
            SELECT count(*) FROM samples s JOIN comms c ON c.id = comm_id
            JOIN dsos d ON d.id = dso_id WHERE d.short_name = 'true' AND comm != 'true'""") == 0


def test_instruction_samples_wait_too():
    db = trace("lazy", PT, "--itrace=i1i")
    assert db.execute("""
        SELECT DISTINCT p.symbol FROM samples s JOIN symbols y ON y.id = s.symbol_id
        JOIN call_paths_view p ON p.id = s.call_path_id WHERE y.name = 'leaf'""").fetchall() == [
        ("leaf",)]


def test_a_thread_that_sleeps_through_too_many_samples_is_flagged():
    db = trace("busy", PT)
    assert db.execute("SELECT kind FROM trace_errors").fetchall() == [("ambiguous-stack",)]
    assert db.execute("""
        SELECT s.call_path_id = c.call_path_id FROM calls_view c
        JOIN samples s ON s.id = c.return_id WHERE symbol = 'leaf'""").fetchall() == [(1,), (1,)]
    assert_sound(db)


def test_a_blocked_call_lasts_until_the_trace_ends():
    db = trace("blocked", PT)
    duration, = db.execute(
        "SELECT return_time - call_time FROM calls_view WHERE symbol = 'stuck'").fetchone()
    assert duration > 0.2e9
    assert scalar(db, "SELECT total_time FROM functions_view WHERE name = 'stuck'") == duration
