# SPDX-License-Identifier: GPL-2.0-or-later
"""A long scan of a compact database decodes ahead of its rows, and no answer shows that."""
import shutil
import sqlite3

import pytest

from support import need, open_db, perf_db, record, scalar, sqlite_workload
from support.compact import csv, export_both


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    """Both databases of a trace with about eight stripes of samples."""
    need("sqlite3")
    folder = tmp_path_factory.mktemp("long")
    record(*sqlite_workload(1500), cwd=folder)
    export_both(cwd=folder)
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


def test_damage_ahead_shows_only_when_the_scan_reaches_it(long):
    """Without each blob in turn, a scan gives every row before the loss, and then the error."""
    sql = "SELECT id FROM samples WHERE id % 65536 = 1"
    whole, lengths = csv(long / "plain.db", sql), set()
    blobs = open_db(long / "compact.db").execute("SELECT id FROM compact_blobs").fetchall()
    for blob in blobs:
        shutil.copy(long / "compact.db", "trace.db")
        with sqlite3.connect("trace.db") as db:
            db.execute("DELETE FROM compact_blobs WHERE id = ?", blob)
        done = perf_db("query", "--format", "csv", sql, status=None)
        assert whole.startswith(done.stdout)
        assert (done.stdout == whole) or f"row {blob[0]} of compact_blobs" in done.stderr
        lengths.add(len(done.stdout.splitlines()))
    # Only the last stripe, of at most four of these rows, can be lost with so few rows missing.
    assert any(0 < len(whole.splitlines()) - length <= 4 for length in lengths)
