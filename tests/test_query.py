# SPDX-License-Identifier: GPL-2.0-or-later
import csv
import io
import json
import os
import sqlite3
import subprocess
from pathlib import Path

import pytest

from support import PERF_DB, perf_db, run
from support.handmade import CONTROL_NAME, HOSTILE_NAMES
from support.terminal import on_terminal

NAMES = [*HOSTILE_NAMES, CONTROL_NAME, ""]
ENDLESS = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT n FROM c"


@pytest.fixture(autouse=True)
def database(in_scratch_folder):
    """With no application_id, like perf's own."""
    db = sqlite3.connect("trace.db", isolation_level=None)
    db.execute("CREATE TABLE t (name)")
    db.executemany("INSERT INTO t VALUES (?)", [(name,) for name in NAMES])
    return db


def test_table_aligns_numbers_and_wide_characters():
    shown = perf_db("query", "SELECT '漢' AS a, 5 AS count UNION ALL SELECT 'abc', 123456").stdout
    assert shown == "a     count\n漢        5\nabc  123456\n"


def test_json_keeps_types_and_repeated_names():
    sql = "SELECT 1 << 63 AS a, 0.1 + 0.2 AS a, 2.0 AS b, NULL AS c, x'00ff' AS d, 1e999 AS e"
    row, = json.loads(perf_db("query", "--format", "json", sql).stdout)
    assert row == {"a": -2**63, "a:1": 0.1 + 0.2, "b": 2, "c": None, "d": "00ff", "e": None}
    assert isinstance(row["b"], float)


def test_names_stay_text():
    def query(*form):
        return perf_db("query", "--format", *form, "SELECT name FROM t", text=False, errors=None)

    assert [row["name"] for row in json.loads(query("json").stdout)] == NAMES
    raw = query("csv", "--raw").stdout.decode()
    assert list(csv.reader(io.StringIO(raw)))[1:] == [[name] for name in NAMES]
    for form in "table", "csv", "json":
        shown = on_terminal("query", "--format", form, "SELECT name FROM t", NO_COLOR="1")
        assert "bell" in shown and not set(shown) & set("\x1b\x07\x9b")


@pytest.mark.parametrize("text, cell", [
    ("=1+2", "'=1+2"), ("+a", "'+a"), ("-a", "'-a"), ("@SUM(1,2)", "'@SUM(1,2)"), (" =1", "' =1"),
    ("\uff1d1", "'\uff1d1"), ("\t=1", "\\x09=1"), ("a\r\n=1", "a\\x0d\\x0a=1"),
    ("\x1b[2J\x9b", "\\x1b[2J\\xc2\\x9b"), ('a="1"', 'a="1"'), ("a;=1", "a;=1")])
def test_csv_is_safe_for_a_spreadsheet(text, cell):
    sql = f"SELECT '{text}' AS '{text}', -1 AS n"
    shown = perf_db("query", "--format", "csv", sql).stdout
    assert list(csv.reader(io.StringIO(shown))) == [[cell, "n"], [cell, "-1"]]
    assert not any(part.startswith("=") for row in csv.reader(io.StringIO(shown), delimiter=";")
                   for part in row)


@pytest.mark.parametrize("comment", ["-- a comment", "--comment", "--format=json", "--"])
def test_sql_may_start_with_a_comment(comment):
    sql = f"{comment}\nSELECT 1 AS a"
    for words in [sql, "--format", "csv"], ["--format", "csv", sql], ["--format=csv", "--", sql]:
        assert perf_db("query", *words).stdout == "a\n1\n"


def test_bytes_that_are_not_utf8_give_valid_json():
    shown = perf_db("query", "--format", "json", "SELECT CAST(x'61ff' AS TEXT) AS a").stdout
    assert json.loads(shown) == [{"a": "a\\xff"}]


@pytest.mark.parametrize("form, shown", [("table", "name\n"), ("csv", "name\n"), ("json", "[]\n")])
def test_no_rows(form, shown):
    assert perf_db("query", "--format", form, "SELECT * FROM t WHERE 0").stdout == shown


@pytest.mark.parametrize("sql", [
    "DELETE FROM t", "SELECT 1; DROP TABLE t", "PRAGMA user_version = 9", "VACUUM",
    "PRAGMA journal_mode = WAL", "VACUUM INTO 'new.db'", "ATTACH 'new.db' AS new",
    "ATTACH 'file:new.db?mode=rwc' AS new", "ATTACH 'trace.db' AS again; DELETE FROM again.t",
    "PRAGMA query_only = 0; DELETE FROM t", "ANALYZE",
])
def test_nothing_is_written(sql):
    before = Path("trace.db").read_bytes()
    assert "trace.db" in perf_db("query", sql, status=1).stderr
    assert os.listdir() == ["trace.db"] and Path("trace.db").read_bytes() == before


def test_statements_from_standard_input():
    sql = "-- two\nATTACH 'trace.db' AS again; SELECT count(*) AS n FROM again.t; SELECT 2 AS m;\n"
    shown = perf_db("query", "--format", "csv", "-", input=sql).stdout
    assert shown == f"n\n{len(NAMES)}\n\nm\n2\n"


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_an_endless_result_streams(form):
    with subprocess.Popen([PERF_DB, "query", "--format", form, ENDLESS],
                          stdout=subprocess.PIPE) as process:
        assert b"12345" in process.stdout.read(1 << 20)
        process.kill()


def test_a_full_disk_stops_it():
    done = run("sh", "-c", 'exec "$0" query "$1" >/dev/full', PERF_DB, ENDLESS, status=1)
    assert "standard output: No space" in done.stderr


def test_a_newer_format_is_refused(database):
    database.executescript(f"PRAGMA application_id = {0x70666462}; PRAGMA user_version = 99")
    assert "newer perf-db" in perf_db("query", "SELECT 1", status=1).stderr


@pytest.mark.parametrize("path, cause", [("missing", "No such file"), (".", "not a regular file"),
                                         ("empty", "empty"), ("perf.data", "perf-db export"),
                                         ("cut", "malformed")])
def test_what_is_not_a_database(path, cause):
    Path("empty").touch()
    Path("perf.data").write_bytes(b"PERFILE2" * 100)
    Path("cut").write_bytes(Path("trace.db").read_bytes()[:200])
    message = perf_db("query", "-d", path, "SELECT * FROM t", status=1).stderr
    assert f"{path}: " in message and cause in message


@pytest.mark.parametrize("name", [":memory:", "file:x?mode=memory"])
def test_a_name_is_only_a_name(name):
    os.rename("trace.db", name)
    assert "bell" in perf_db("query", "-d", name, "SELECT * FROM t").stdout


def test_mistakes():
    assert "no such column: nope" in perf_db("query", "SELECT nope FROM t", status=1).stderr
    for words in [], ["SELECT", "1"], ["--format", "xml", "SELECT 1"], ["-x", "SELECT 1"]:
        assert "--help" in perf_db("query", *words, status=2).stderr
