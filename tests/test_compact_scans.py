# SPDX-License-Identifier: GPL-2.0-or-later
"""A long scan of a compact database decodes ahead of its rows, and no answer shows that."""
import shutil
import sqlite3
import sys
import textwrap
from pathlib import Path

import pytest

from support import need, open_db, perf_db, run, scalar
from support.compact import EXTENSION, both_of_sqlite, csv, host_environment, rows_of


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    """Both databases of a trace with about eight stripes of samples."""
    folder = both_of_sqlite(tmp_path_factory.mktemp("long"), 1500)
    assert scalar(open_db(folder / "plain.db"), "SELECT max(id) FROM samples") > 7 << 18
    return folder


@pytest.mark.parametrize("sql", [
    "SELECT count(*), sum(id * insn_count), sum(id * parent_id % 1009) FROM calls",
    "SELECT id, ip FROM samples WHERE id % 9973 = 0 ORDER BY id DESC",
    "SELECT * FROM calls WHERE id % 997 = 0 ORDER BY id DESC",
    "SELECT * FROM calls WHERE insn_count > 1500 ORDER BY id",
    # It stops while later stripes are being decoded.
    "SELECT * FROM samples WHERE id % 100000 = 0 ORDER BY id LIMIT 6",
    # The inner scan starts again many times, and loads stripes that the outer one is waiting for.
    "SELECT id, (SELECT b.ip FROM samples b WHERE b.id > a.id AND b.id + 0 = a.id + 600000)"
    " FROM samples a WHERE id % 300000 = 0 ORDER BY id"])
def test_the_rows_are_the_plain_ones(long, sql):
    rows = csv(long / "compact.db", sql)
    assert rows == csv(long / "plain.db", sql) and len(rows.splitlines()) > 1


def with_extra_column(blob):
    """It has a good checksum, so the damage shows only when the stripe is decoded."""
    Path("blob.zst").write_bytes(blob)
    run("zstd", "-qfd", "blob.zst")
    number, columns, *rest = Path("blob").read_bytes()
    Path("blob").write_bytes(bytes([number, columns + 1, *rest, 0]))
    run("zstd", "-qf", "--check", "blob")
    return Path("blob.zst").read_bytes()


@pytest.mark.parametrize("damage", [lambda blob: blob[:-1], with_extra_column])
def test_damage_ahead_shows_only_when_the_scan_reaches_it(long, damage):
    """With each blob damaged in turn, a scan gives every row before it, and then the error."""
    need("zstd")
    sql = "SELECT id FROM samples WHERE id % 65536 = 1"
    whole, missing = csv(long / "plain.db", sql), set()
    for number, blob in rows_of(open_db(long / "compact.db"), "compact_blobs"):
        shutil.copy(long / "compact.db", "trace.db")
        with sqlite3.connect("trace.db") as db:
            db.execute("UPDATE compact_blobs SET data = ? WHERE id = ?", (damage(blob), number))
        done = perf_db("query", "--format", "csv", sql, status=None)
        assert whole.startswith(done.stdout)
        assert done.stdout == whole or f"row {number} of compact_blobs" in done.stderr
        missing.add(len(whole.splitlines()) - len(done.stdout.splitlines()))
    # Only the last stripe, of at most four of these rows, can be lost with so few rows missing.
    assert missing & {1, 2, 3, 4}


def in_python(long, program):
    start = ("import os, signal, sqlite3, sys; db = sqlite3.connect(sys.argv[1]);"
             "db.enable_load_extension(True); db.load_extension(sys.argv[2])\n")
    return run(sys.executable, "-c", start + textwrap.dedent(program), long / "compact.db",
               EXTENSION, env=host_environment()).stdout.split()


def test_only_a_scan_that_decodes_has_a_thread(long):
    assert in_python(long, """
        import time

        def threads(expected):
            # A thread is listed for a moment after it has been joined.
            for _ in range(1000):
                if len(os.listdir("/proc/self/task")) != expected:
                    time.sleep(0.01)
            print(len(os.listdir("/proc/self/task")))

        for expected in 2, 1:
            rows = db.execute("SELECT id FROM samples WHERE id % 1000 = 0")
            rows.fetchmany(10)
            threads(1)
            rows.fetchmany(300)
            threads(expected)
            rows.close()
            threads(1)
        """) == ["1", "2", "1", "1", "1", "1"]


def test_a_forked_child_can_finish_a_scan_or_drop_it(long):
    count = scalar(open_db(long / "plain.db"), "SELECT count(*) FROM samples WHERE id % 1000 = 0")
    assert in_python(long, """
        rows = db.execute("SELECT id FROM samples WHERE id % 1000 = 0")
        rows.fetchmany(300)
        for finishes in False, True:
            if not os.fork():
                signal.alarm(60)
                print(300 + len(rows.fetchall()) if finishes else rows.close(), flush=True)
                os._exit(0)
            os.wait()
        print(300 + len(rows.fetchall()))
        """) == ["None", str(count), str(count)]
