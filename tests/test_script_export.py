# SPDX-License-Identifier: GPL-2.0-or-later
"""The export handlers: our scripts, perf's own, and batches."""
import csv
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import (BTS, PT, ROOT, corpus, export, open_db, perf_db, record, run, scalar,
                     stock_perf)
from support.scripting import (OUR_SCRIPTS, assert_same_as_export, contents, is_sanitized,
                               needs_python, script, stock_script, traced, values)

pytestmark = needs_python

BRANCHES = """SELECT t.tid, s.ip, a.name, s.sym_offset, s.to_ip, b.name, s.branch_type
              FROM samples s JOIN threads t ON t.id = s.thread_id
              JOIN symbols a ON a.id = s.symbol_id JOIN symbols b ON b.id = s.to_symbol_id
              WHERE s.ip <> 0 AND s.to_ip <> 0 ORDER BY s.id"""
CALLS = "SELECT symbol, count(*) FROM calls_view WHERE symbol <> 'unknown' GROUP BY 1 ORDER BY 1"


@pytest.fixture
def qt(monkeypatch):
    pytest.importorskip("PySide2.QtSql")
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")  # Qt's


@pytest.mark.parametrize("event, columns", [(BTS, "branches"), (PT, "all")])
def test_same_database_as_export(event, columns):
    record("/bin/true", event=event)
    assert scalar(assert_same_as_export(columns=columns), "SELECT count(*) FROM calls") > 500


@pytest.mark.parametrize("name, table", [
    ("google_perf_data_converter/perf.data.intel_pt-4.14", "cbr"),
    ("google_perf_data_converter/perf.data.callgraph_and_branch-3.4", "branch_entries"),
    ("microsoft_LinuxTracepoints/perf.data", "tracepoint_fields"),
    ("emulated/transactions.data", "transactions")])
def test_same_database_from_public_recordings(name, table):
    assert scalar(assert_same_as_export(corpus(name)), f"SELECT count(*) FROM {table}")


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444])
def test_database_is_as_private_as_under_export(mode):
    traced(BTS)
    os.chmod("perf.data", mode)
    assert_same_as_export()
    assert os.stat("script.db").st_mode == os.stat("trace.db").st_mode


def test_database_is_not_replaced():
    traced(BTS)
    Path("trace.db").write_text("mine")
    done = perf_db("script", "-s", "export-to-sqlite.py", "trace.db", status=1)
    assert done.stderr == "export-to-sqlite.py: trace.db: already exists\n"
    assert Path("trace.db").read_text() == "mine"
    assert "usage:" in perf_db("script", "-s", "export-to-sqlite.py", "x", "some", status=2).stderr


@pytest.mark.parametrize("folder", [ROOT / "scripts" / "python", OUR_SCRIPTS],
                         ids=["source", "built"])
def test_our_script_under_stock_perf(folder, monkeypatch):
    if is_sanitized():
        pytest.skip("stock perf cannot load a sanitized module")
    monkeypatch.setenv("PERF_DB_BUILD", str(OUR_SCRIPTS.parents[1]))
    traced(BTS)
    stock_perf("script", "-s", folder / "export-to-sqlite.py", "stock.db", "branches", "calls")
    stock, ours = open_db("stock.db"), export()
    for query in BRANCHES, CALLS:
        assert stock.execute(query).fetchall() == ours.execute(query).fetchall() != []
    assert "totals" in scalar(stock, "SELECT value FROM trace_info WHERE key = 'missing'")


@pytest.mark.parametrize("event", [BTS, PT])
def test_stocks_sqlite_script(qt, event):
    traced(event)
    theirs = stock_script("export-to-sqlite.py")
    perf_db("script", "-s", theirs, "ours.db", "all", "calls", "callchains")
    stock_perf("script", "--itrace=b", "-s", theirs, "stock.db", "all", "calls", "callchains")
    for query in BRANCHES, CALLS:
        assert (open_db("ours.db").execute(query).fetchall()
                == open_db("stock.db").execute(query).fetchall() != [])


@pytest.fixture
def postgres(monkeypatch):
    """A server of our own, on a Unix socket alone. Gives the folder of its programs."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
    if not programs or not list(Path("/usr/lib").glob("*/qt5/plugins/sqldrivers/libqsqlpsql.so")):
        pytest.skip("postgresql or libqt5sql5-psql is not installed")
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        owner = {"cwd": home}
        if os.geteuid() == 0:  # which the server refuses to be
            owner["user"] = "nobody"
            shutil.chown(home, "nobody")
        monkeypatch.setenv("PGHOST", home)
        monkeypatch.setenv("PGUSER", "tester")
        run(programs / "initdb", "-D", "data", "-U", "tester", "-A", "trust", "-E", "UTF8",
            "--no-locale", "--no-sync", **owner)
        control = [programs / "pg_ctl", "-D", "data", "-l", "log", "--wait"]
        run(*control, "-o", f"-k {home} -c listen_addresses= -c fsync=off", "start",
            stdin=subprocess.DEVNULL, **owner)
        yield programs
        run(*control, "-m", "immediate", "stop", **owner)


def test_stocks_postgresql_script(qt, postgres):
    traced(PT)
    theirs = stock_script("export-to-postgresql.py")
    perf_db("script", "-s", theirs, "ours", "all", "calls", "callchains")
    stock_perf("script", "--itrace=bxwpe", "-s", theirs, "stock", "all", "calls", "callchains")
    for query in BRANCHES, CALLS, "SELECT pid, tid FROM threads WHERE tid > 0":
        ours, stock = (run(postgres / "psql", "-XAt", "-c", query, name).stdout
                       for name in ("ours", "stock"))
        assert ours == stock != ""


def test_rows_come_after_what_they_refer_to():
    traced(BTS)
    done = script("""
        perf_db_export_mode = True
        samples, symbols, paths = {0}, {0}, {0}

        def trace_begin():
            global perf_db_export_calls, perf_db_export_callchains
            perf_db_export_calls = perf_db_export_callchains = True

        def symbol_table(id, *_): symbols.add(id)

        def call_path_table(id, parent, symbol, ip):
            assert parent in paths and symbol in symbols
            paths.add(id)

        def sample_table(*row):
            assert len(row) == 28 and {row[6], row[12]} <= symbols and row[21] in paths
            samples.add(row[0])

        def call_return_table(*row):
            assert len(row) == 14 and row[7] in samples and row[3] in paths
            print(row[0])
    """)
    assert len(done.stdout.split()) == scalar(export(), "SELECT count(*) FROM calls WHERE id")


def test_batches_replace_rows_and_may_be_kept():
    record("/bin/true", event=BTS)
    addresses, threads = values(script("""
        perf_db_export_mode = True
        kept, threads = [], []
        def sample_table(*row): raise AssertionError
        def sample_table_batch(rows): kept.append(rows[8::28])
        def thread_table_batch(rows): threads.extend(rows)

        def trace_end():
            assert len(kept) > 1
            print((sum(map(len, kept)), sum(map(sum, kept))))
            print(threads)
    """).stdout.splitlines())
    db = export()
    assert addresses == db.execute("SELECT count(*), sum(ip) FROM samples WHERE id").fetchone()
    assert threads == db.execute("SELECT * FROM threads WHERE id").fetchall()


def test_writer_checks_what_it_is_given():
    traced(BTS)
    done = script("""
        from array import array
        import perf_db
        db = perf_db.create("trace.db")

        for mistake in [
            lambda: db.insert("nothing", (1,)),
            lambda: db.insert("symbols", (1, [])),
            lambda: db.insert("symbols", (1, 1 << 64)),
            lambda: db.insert("trace_info", (1, "a\\0b")),
            lambda: db.append("symbols", array("q", range(6))),
            lambda: db.append("call_paths", array("q", range(5))),
            lambda: db.append("call_paths", array("d", range(4))),
            lambda: db.append("call_paths", memoryview(bytes(33))[1:].cast("q")),
            lambda: db.insert("ptwrite", (1, (1 << 64) - 2)) or db.finish() or db.finish(),
        ]:
            try:
                mistake()
            except Exception as error:
                print(type(error).__name__.removesuffix("Error"))
    """)
    assert done.stdout.split() == "Value Type Overflow Value Value Value Type Type Value".split()
    assert contents(open_db())["ptwrite"] == [(1, -2, 0)]


def test_the_writer_takes_no_batch_after_their_end():
    traced(BTS)
    done = script("""
        from array import array
        import perf_db
        perf_db_export_mode = perf_db_export_calls = True
        db = perf_db.create("trace.db")
        def call_return_table_batch(rows): db.append("calls", rows)

        def batches_end():
            db.end_batches()
            db.end_batches()

        def trace_end():
            try:
                db.append("call_paths", array("q", range(4)))
            except OSError as error:
                print(error.strerror)
    """)
    assert done.stdout == "trace.db: call_paths cannot take rows after the end of the batches\n"


def test_example_export():
    traced(BTS)
    rows = list(csv.DictReader(perf_db("script", "-s", "export-calls-to-csv").stdout.splitlines()))
    assert sum(row["function"] == row["caller"] == "fibonacci" for row in rows) == 3 * 66
