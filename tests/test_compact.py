# SPDX-License-Identifier: GPL-2.0-or-later
"""A compact database has the rows of the plain one, and needs nothing but itself."""
import os
import random
import shutil
import sqlite3
import sys
from pathlib import Path

import pytest

from support import (BTS, PT, ROOT, compile_program, corpus, export, need, open_db, perf_db,
                     record, run, scalar)
from support.compact import (EXTENSION, assert_same_tables, both_of_sqlite, csv, export_both,
                             host_environment, rows_of)

PARTS = [
    "SELECT * FROM samples WHERE id BETWEEN 40000 AND 41000",
    "SELECT * FROM samples_view ORDER BY id DESC LIMIT 50",
    "SELECT * FROM samples WHERE symbol_id = 20 ORDER BY id",
    "SELECT * FROM calls WHERE id IN (1, 9, 300, 700) ORDER BY id",
    "SELECT * FROM calls WHERE parent_id IN (0, 2, 30) ORDER BY id",
    "SELECT * FROM calls WHERE parent_call_path_id IN (1, 5, 40) ORDER BY id",
    "SELECT * FROM calls WHERE insn_count > 3000 ORDER BY id",
    "SELECT * FROM calls_view ORDER BY insn_count DESC, id LIMIT 50",
    "SELECT name, type FROM pragma_table_info('samples')",
]


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """Both databases of a program that fills several stripes of each table."""
    return both_of_sqlite(tmp_path_factory.mktemp("real"), 200)


def test_a_real_program(real):
    assert_same_tables(real)
    for sql in PARTS:
        assert csv(real / "compact.db", sql) == csv(real / "plain.db", sql), sql
    db = open_db(real / "compact.db")
    assert scalar(db, "PRAGMA user_version") == 2
    assert scalar(open_db(real / "plain.db"), "PRAGMA user_version") == 1
    assert scalar(db, "SELECT sum(length(data)) FROM compact_blobs") < \
        (real / "plain.db").stat().st_size / 50


@pytest.mark.parametrize("event", [PT, BTS])
@pytest.mark.parametrize("case", ["threads.c", "coroutine-migrate.c", "fork-exec.c", "jit.c",
                                  "longjmp-undecided.c"])
def test_without_the_recording_or_the_program(case, event, monkeypatch):
    monkeypatch.setenv("PERF_BUILDID_DIR", os.path.abspath("cache"))
    need("gcc")
    run("gcc", "-O1", "-pthread", ROOT / "tests/cases" / case, "-o", "program")
    record("./program", event=event, status=None, flags=["--no-stack-hints"])
    export_both()
    shutil.rmtree("cache")
    os.remove("perf.data")
    os.remove("program")
    assert_same_tables()


@pytest.mark.parametrize("flags", [
    ["--no-samples"], ["--totals-only"], ["--columns", "branches"], ["--min-cost", "500"],
    ["--under", "main"], ["--itrace=bi100i"], ["--itrace=cr"]], ids=" ".join)
def test_options_that_change_the_rows(flags):
    record(compile_program("known_costs.c", "-O1"))
    export_both(*flags)
    assert_same_tables()


def test_markers_and_a_core():
    record(compile_program("markers.c", "-O1", "-pthread", f"-I{ROOT}/include"), "count")
    export_both()
    assert "markers" in assert_same_tables()
    record(compile_program("crasher.c", "-O1", "-pthread"), "null", flags=["--core", "core"],
           status=None)
    export_both("-i", "core")
    assert_same_tables()
    assert scalar(open_db("compact.db"), "SELECT count(*) FROM crash_view") == 1


def test_public_recordings():
    """Samples, call chains, tracepoints, branch stacks, gaps and synth events."""
    recordings = [path for path in sorted(corpus().rglob("*.data*"))
                  if path.is_file() and path.stat().st_size < 400_000]
    tables = set()
    for recording in recordings[::3] + [path for path in recordings if "pt" in path.name]:
        if perf_db("export", "-f", "-i", recording, "-o", "plain.db", status=None).returncode != 1:
            perf_db("export", "-f", "-i", recording, "-o", "compact.db", "--compact", status=None)
            tables |= assert_same_tables()
    assert {"calls", "trace_errors", "branch_entries", "cbr", "tracepoint_fields"} <= tables


def test_the_same_bytes_for_any_number_of_jobs(real):
    for jobs in 1, 5:
        export("--compact", "-j", jobs, recording=real / "perf.data")
        assert Path("trace.db").read_bytes() == (real / "compact.db").read_bytes()


@pytest.mark.parametrize("words", [
    ["top"], ["tree"], ["callers", "malloc"], ["loops"], ["flamegraph", "--folded"],
    ["timeline", "--min-duration", "20us"]], ids=" ".join)
def test_reports(real, words):
    plain, compact = (perf_db("report", "-d", real / name, *words).stdout
                      for name in ("plain.db", "compact.db"))
    assert plain and plain == compact


def test_a_filter_decodes_only_the_stripes_that_it_needs(real):
    """With the first stripes gone, questions about the end still get their answers."""
    shutil.copy(real / "compact.db", "trace.db")
    with sqlite3.connect("trace.db") as db:
        db.execute("DELETE FROM compact_blobs WHERE id = 16")
    plain = open_db(real / "plain.db")
    sample, time = plain.execute("SELECT id, time FROM samples ORDER BY id DESC").fetchone()
    call, parent, path = plain.execute(
        "SELECT id, parent_id, call_path_id FROM calls ORDER BY call_path_id DESC").fetchone()
    symbol = scalar(plain, "SELECT max(symbol_id) FROM samples")
    for sql in ["SELECT max(id) FROM samples", f"SELECT * FROM samples WHERE id = {sample}",
                f"SELECT * FROM samples WHERE time >= {time}",
                f"SELECT * FROM samples WHERE symbol_id = {symbol}",
                f"SELECT * FROM calls_view WHERE id = {call}",
                f"SELECT * FROM calls WHERE parent_id = {parent}",
                f"SELECT * FROM calls WHERE call_path_id IN (SELECT {path})",
                "SELECT * FROM calls WHERE branch_count > 20000"]:
        assert csv("trace.db", sql) == csv(real / "plain.db", sql), sql
    for table in "samples", "calls":
        assert "damaged" in perf_db("query", f"SELECT sum(id) FROM {table}", status=1).stderr


def test_the_small_tables_need_no_extension(real):
    db = open_db(real / "compact.db")
    sql = "SELECT * FROM functions_view"
    assert db.execute(sql).fetchall() == open_db(real / "plain.db").execute(sql).fetchall()
    with pytest.raises(sqlite3.OperationalError, match="no such module: perf_db"):
        db.execute("SELECT * FROM samples")


def test_the_extension_in_the_shell(real):
    compact = run("sqlite3", real / "compact.db", f".load {EXTENSION}", *PARTS[:-1],
                  env=host_environment())
    assert compact.stdout == run("sqlite3", real / "plain.db", *PARTS[:-1]).stdout != ""


def test_the_extension_in_python(real):
    program = ("import sqlite3, sys; db = sqlite3.connect(sys.argv[1]);"
               "db.enable_load_extension(True); db.load_extension(sys.argv[2]);"
               "print(db.execute(sys.argv[3]).fetchall())")
    done = run(sys.executable, "-c", program, real / "compact.db", EXTENSION, PARTS[7],
               env=host_environment())
    assert done.stdout == f"{open_db(real / 'plain.db').execute(PARTS[7]).fetchall()}\n"


WHOLE = ("SELECT * FROM samples; SELECT * FROM calls;"
         "SELECT * FROM calls WHERE parent_id = 3; SELECT * FROM samples WHERE symbol_id = 2")


def test_damage_gives_an_error_and_no_wrong_row():
    record(compile_program("fuzz_subject.c", "-O1", "-static", "-nostdlib"))
    blobs = dict(rows_of(export("--compact", output="good.db"), "compact_blobs"))
    good, chance = csv("good.db", WHOLE), random.Random(1)

    def flipped(data):
        bit = chance.randrange(8 * len(data))
        return data[:bit // 8] + bytes([data[bit // 8] ^ 1 << bit % 8]) + data[bit // 8 + 1:]

    for number, data in blobs.items():
        other = next(blob for key, blob in blobs.items() if key != number)
        for damaged in [None, "text", b"", data[:-1], data + b"\0", other,
                        *(flipped(data) for _ in range(4))]:
            shutil.copy("good.db", "trace.db")
            with sqlite3.connect("trace.db") as db:
                db.execute("UPDATE compact_blobs SET data = ? WHERE id = ?", (damaged, number))
            done = perf_db("query", "--format", "csv", WHOLE, status=None)
            # zstd has a few bits that mean nothing.
            if done.returncode or done.stdout != good:
                assert done.returncode == 1 and good.startswith(done.stdout)
                assert "trace.db: the database is damaged" in done.stderr


def test_a_table_that_reads_itself_is_refused(real):
    shutil.copy(real / "compact.db", "trace.db")
    sqlite3.connect("trace.db").executescript(
        "DROP TABLE compact_blobs; CREATE VIEW compact_blobs AS SELECT id, ip AS data FROM samples")
    assert "damaged" in perf_db("query", "SELECT * FROM samples", status=1).stderr
