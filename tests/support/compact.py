# SPDX-License-Identifier: GPL-2.0-or-later
"""Comparing a compact database with the plain export of the same recording."""
import os
import re
from pathlib import Path

from support import BUILD, need, open_db, perf_db, record, run, sqlite_workload

EXTENSION = BUILD / "perf-db-sqlite"


def host_environment():
    """A sanitized extension needs the sanitizer's library in its host."""
    found = re.search(r"=> (\S*libasan\S*)", run("ldd", f"{EXTENSION}.so").stdout)
    return {**os.environ, **({"LD_PRELOAD": found[1], "ASAN_OPTIONS": "detect_leaks=0"}
                             if found else {})}


def export_both(*flags, **options):
    perf_db("export", "-f", "-o", "plain.db", *flags, **options)
    perf_db("export", "-f", "-o", "compact.db", "--compact", *flags, **options)


def both_of_sqlite(folder, rows):
    """Fills the folder with a recording of sqlite3 and both of its databases."""
    need("sqlite3")
    record(*sqlite_workload(rows), cwd=folder)
    export_both(cwd=folder)
    return folder


def csv(database, sql):
    return perf_db("query", "-d", database, "--format", "csv", sql).stdout


def rows_of(db, table):
    return db.execute(f"SELECT * FROM {table} ORDER BY id").fetchall()


def assert_same_tables(folder=Path(), plain="plain.db", other="compact.db"):
    """Returns the names of the tables that have rows."""
    db = open_db(folder / plain)
    open_db(folder / other)
    tables = [name for name, in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
    checks = [f"ATTACH '{folder / plain}' AS plain"]
    for table in tables:
        columns = [name for _, name, *_ in db.execute(f"PRAGMA table_info({table})")]
        same = " AND ".join(f'a."{name}" IS b."{name}"' for name in columns)
        checks.append(f"SELECT '{table}' AS name, (SELECT count(*) FROM main.{table}) AS n,"
                      f" (SELECT count(*) FROM pragma_table_info('{table}', 'main')) AS columns,"
                      f" count(*) AS same FROM main.{table} a CROSS JOIN plain.{table} b"
                      f" ON a.id = b.id AND {same}")
    found = {line for line in csv(folder / other, ";".join(checks)).split()}
    filled = set()
    for table in tables:
        count, = db.execute(f"SELECT count(*) FROM {table}").fetchone()
        width = len(db.execute(f"PRAGMA table_info({table})").fetchall())
        assert f"{table},{count},{width},{count}" in found, table
        filled |= {table} if count else set()
    return filled
