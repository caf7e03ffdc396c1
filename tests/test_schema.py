# SPDX-License-Identifier: GPL-2.0-or-later
"""The schema against the one that perf's own script makes, and in perf's own viewer."""
import random
import shutil
import sqlite3
import sys

import pytest

from support import BTS, PROGRAMS, export, record, run, scalar
from support.scripting import stock_script

POWER_EVENTS = ["cbr", "mwait", "pwre", "exstop", "pwrx"]


def need_stock_script(name):
    pytest.importorskip("PySide2.QtSql")
    return stock_script(name)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("schema") / "perf.data"
    record("/bin/true", event=BTS, output=path)
    return path


def stock_database(columns):
    """What the script makes of no events, before it drops the empty tables."""
    driver = ("import sys; del sys.argv[0]; exec(open(sys.argv[0]).read());"
              "is_table_empty = lambda name: False; trace_begin(); trace_end()")
    run(sys.executable, "-c", driver,
        need_stock_script("export-to-sqlite.py"), "stock.db", columns, "calls",
        env={"PERF_EXEC_PATH": "."})
    return sqlite3.connect("stock.db")


def names(db, kind):
    return [name for name, in db.execute("SELECT name FROM sqlite_master WHERE type = ?", [kind])]


def rows(db, sql):
    return [[(type(value), value) for value in row] for row in db.execute(sql)]


def writable_copy(recording):
    export(recording=recording).close()
    db = sqlite3.connect(shutil.copyfile("trace.db", "copy.db"))
    for table in names(db, "table"):
        db.execute(f"DELETE FROM {table}")
    return db


def insert(db, table, *values):
    db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", values)


@pytest.mark.parametrize("columns", ["all", "branches"])
def test_everything_of_perfs_is_there(recording, columns):
    stock, ours = stock_database(columns), export("--columns", columns, recording=recording)
    assert (len(names(stock, "table")), len(names(stock, "view"))) == (18, 16)
    for name in names(stock, "table"):
        for sql in (f"PRAGMA table_info({name})",
                    f"SELECT * FROM pragma_index_list('{name}') WHERE name != 'call_paths_idx'"):
            assert rows(ours, sql) == rows(stock, sql)
        if name != "branch_types":  # perf sends its rows, not the script
            sql = f"SELECT * FROM {name} WHERE id = 0"
            assert rows(ours, sql) == rows(stock, sql)
    for name in names(stock, "view") + names(stock, "index"):
        sql = (f"SELECT name FROM pragma_table_info('{name}')"
               f" UNION ALL SELECT name FROM pragma_index_info('{name}')")
        assert rows(ours, sql) == rows(stock, sql) != []


def invent_tables(db, seed):
    """Small numbers, so that most references resolve and every CASE has each of its values."""
    generator = random.Random(seed)
    events = dict(enumerate(["unknown", "branches", "ptwrite", *POWER_EVENTS]))
    tables = {}
    for name in names(db, "table"):
        kinds = [column[2] for column in db.execute(f"PRAGMA table_info({name})")][1:]
        tables[name] = [[id] + [f"{name}{id}" if "char" in kind else generator.randrange(-1, 12)
                                for kind in kinds]
                        for id in range(10 if name in ("threads", "symbols", "dsos") else 600)]
    tables["selected_events"] = list(events.items())
    for call in tables["calls"]:
        call[10] %= 8  # the flags that perf has
    for name in ["ptwrite", *POWER_EVENTS]:
        tables[name] = [row for row, sample in zip(tables[name], tables["samples"])
                        if row[0] and events.get(sample[1]) == name]
    return tables


def test_views_answer_as_perfs_do(recording):
    stock, ours = stock_database("all"), writable_copy(recording)
    for name, table in invent_tables(stock, seed=1).items():
        stock.execute(f"DELETE FROM {name}")
        for row in table:
            insert(stock, name, *row)
            insert(ours, name, *row)
    for view in names(stock, "view"):
        sql = f"SELECT * FROM {view} ORDER BY 1, 2, 3"
        assert rows(ours, sql) == rows(stock, sql) != [], view


def test_undecided_calls_have_words(recording):
    db = writable_copy(recording)
    insert(db, "call_paths", 0, 0, 0, 0)
    for flags in 8, 9, 10, 11, 14, 15:
        insert(db, "calls", flags, *[0] * 9, flags, 0, 0, 0)
    assert [text for text, in db.execute("SELECT flags FROM calls_view ORDER BY id")] == [
        "undecided", "no call, undecided", "no return, undecided", "no call/return, undecided",
        "jump, undecided", "no call, jump, undecided"]


def test_transactions_view(recording):
    db = writable_copy(recording)
    for id, word in enumerate([0, 0x2a, 0xff00000006, 0x45, 0xffffffff00000092 - 2**64]):
        insert(db, "transactions", id, 7, word)
    assert db.execute("SELECT elision, transaction_, sync, async, retry, conflict, capacity_write,"
                      " capacity_read, abort_code, flags FROM transactions_view").fetchall() == [
        (0, 0, 0, 0, 0, 0, 0, 0, 0, ""),
        (0, 1, 0, 1, 0, 1, 0, 0, 0, "transaction async conflict"),
        (0, 1, 1, 0, 0, 0, 0, 0, 0xff, "transaction sync"),
        (1, 0, 1, 0, 0, 0, 1, 0, 0, "elision sync capacity_write"),
        (0, 1, 0, 0, 1, 0, 0, 1, 0xffffffff, "transaction retry capacity_read")]


def test_branch_stacks_view(recording):
    db = writable_copy(recording)
    insert(db, "symbols", 1, 0, 0, 0, 0, "caller")
    insert(db, "symbols", 2, 0, 0, 0, 0, "callee")
    insert(db, "branch_entries", 1, 9, 0, -16, 1, 4, 0x1000, 2, 0, 4 << 4 | 0b1001, 33)
    assert db.execute("SELECT from_ip_hex, from_symbol, to_symbol, mispredicted, predicted, in_tx,"
                      " aborted, type, cycles FROM branch_stacks_view").fetchall() == [
        ("fffffffffffffff0", "caller", "callee", 1, 0, 0, 1, "CALL", 33)]


def test_the_viewer_can_page_through_every_table(recording):
    db = export(recording=recording)
    assert (scalar(db, "PRAGMA application_id"), scalar(db, "PRAGMA user_version")) == (
        int.from_bytes(b"pfdb", "big"), 1)
    # The viewer knows that this one view of perf's has no id.
    for name in set(names(db, "table") + names(db, "view")) - {"comm_threads_view"}:
        ids = [row[0] for row in db.execute(f"SELECT * FROM {name} WHERE id > -1 ORDER BY id")]
        assert len(set(ids)) == scalar(db, f"SELECT count(*) FROM {name}"), name


def test_stock_viewer(recording):
    viewer = need_stock_script("exported-sql-viewer.py")
    calls = scalar(export(recording=recording), "SELECT count(*) FROM calls WHERE id > 0")
    shown = run(sys.executable, "-B", PROGRAMS / "browse_in_viewer.py", viewer, "trace.db",
                env={"QT_QPA_PLATFORM": "offscreen"}).stdout
    graph_nodes, tree_nodes, branches, top_calls = map(int, shown.split())
    assert graph_nodes > 100 and tree_nodes >= calls > 100 and branches > 100 and top_calls > 100
