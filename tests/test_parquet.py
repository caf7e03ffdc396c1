# SPDX-License-Identifier: GPL-2.0-or-later
"""export-to-parquet.py, and the queries of Documentation/fleet.md. `make scale-test` runs these."""
import json
import os
import re
import resource
import sqlite3
from pathlib import Path

import pytest

from support import BTS, PT, ROOT, export, open_db, perf_db, record, run, sqlite_workload
from support.scripting import contents, needs_python, traced

ENVIRONMENT = Path(os.environ.get("PERF_DB_SCALE_ENV", "/nonexistent"))
PACKAGES = next(ENVIRONMENT.glob("lib/python3.*/site-packages"), None)
pytestmark = [needs_python, pytest.mark.skipif(not PACKAGES, reason="run by `make scale-test`")]

DUCKDB_VIEW, SPARK_VIEW, *QUERIES = re.findall(
    r"```sql\n(.*?);\n```", (ROOT / "Documentation" / "fleet.md").read_text(), re.S)
# The same questions, put to the views of each recording's database.
SQLITE_QUERIES = [
    ("SELECT name, dso, {n} AS recording, calls, self_insns FROM db{n}.functions_view",
     "SELECT name, dso, count(DISTINCT recording), sum(calls), sum(self_insns) FROM ({})"
     " GROUP BY 1, 2 ORDER BY 5 DESC, 1, 2"),
    ("SELECT caller, callee, calls, total_insns FROM db{n}.call_edges_view",
     "SELECT caller, callee, sum(calls), sum(total_insns) FROM ({})"
     " GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2"),
    ("SELECT symbol, insn_count FROM db{n}.calls_view WHERE id > 0",
     "SELECT symbol, max(insn_count) FROM ({}) GROUP BY 1 ORDER BY 2 DESC, 1"),
]
RECORDINGS = {
    "small": (BTS, sqlite_workload(10)),
    "007": (PT, sqlite_workload(200)),
    "a b/c=d": (PT, ["/bin/sh", "-c", "ls / | sort"]),
}


def to_parquet(*arguments, recording="perf.data", **options):
    return perf_db("script", "-i", recording, "-s", "export-to-parquet.py", *arguments,
                   env={**os.environ, "PYTHONPATH": str(PACKAGES)}, **options)


def ask(engine, folder, tables, queries):
    view = DUCKDB_VIEW if engine == "duckdb" else SPARK_VIEW
    statements = [view.replace("TABLE", table) for table in tables] + queries
    done = run(ENVIRONMENT / "bin" / "python", ROOT / "tests" / "scale" / "query.py", engine,
               input=json.dumps(statements), cwd=folder, timeout=1800, env={
                   **os.environ, "JAVA_HOME": str(ENVIRONMENT / "lib" / "jvm"),
                   "SPARK_HOME": str(PACKAGES / "pyspark"), "SPARK_SCALA_VERSION": "2.13",
                   "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
                   "SPARK_LOCAL_DIRS": str(folder)})
    return [list(map(tuple, rows)) for rows in json.loads(done.stdout)[len(tables):]]


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """A folder with every recording as Parquet in fleet/, and as N.db."""
    folder = tmp_path_factory.mktemp("fleet")
    for n, (name, (event, command)) in enumerate(RECORDINGS.items()):
        record(*command, event=event, output=folder / "perf.data")
        export(recording=folder / "perf.data", output=folder / f"{n}.db")
        to_parquet("fleet", "--name", name, cwd=folder)
    return folder


def test_every_row_is_sqlites(fleet):
    tables = contents(open_db(fleet / "0.db"))
    answers = ask("duckdb", fleet, tables, [
        f"SELECT * EXCLUDE recording FROM {table} WHERE recording = 'small' ORDER BY id"
        for table in tables])
    tables["comms"] = [row[:-1] for row in tables["comms"]]
    tables["trace_info"] = [(id, key, value if value is None else str(value))
                            for id, key, value in tables["trace_info"]]
    assert dict(zip(tables, answers)) == tables
    assert len(tables["samples"]) > 1 << 16


@pytest.mark.parametrize("engine", ["duckdb", "spark"])
def test_fleet_queries_equal_sqlites(fleet, engine):
    db = sqlite3.connect(":memory:")
    for n in range(len(RECORDINGS)):
        db.execute(f"ATTACH '{fleet}/{n}.db' AS db{n}")
    expected = [db.execute(total.format(" UNION ALL ".join(
        one.format(n=n) for n in range(len(RECORDINGS))))).fetchall()
        for one, total in SQLITE_QUERIES]
    names, *answers = ask(engine, fleet, os.listdir(fleet / "fleet"),
                          ["SELECT DISTINCT recording FROM trace_info", *QUERIES])
    assert {name for name, in names} == set(RECORDINGS)
    assert answers == expected
    assert all(len(rows) > 500 for rows in answers)


def test_totals_alone_and_permissions():
    traced(BTS)
    os.chmod("perf.data", 0o600)
    to_parquet("fleet", "--no-samples", "--no-calls")
    assert {path.stat().st_mode & 0o777 for path in Path("fleet").glob("*/*/*")} == {0o600}
    tables = ["samples", "calls", "functions"]
    functions = len(contents(export())["functions"])
    assert ask("duckdb", Path.cwd(), tables, [f"SELECT count(*) FROM {t}" for t in tables]) == [
        [(1,)], [(1,)], [(functions,)]]


def test_failures_leave_the_fleet_as_it_was():
    traced(BTS)
    to_parquet("fleet")
    before = sorted(Path("fleet").rglob("*"))
    assert "recording=perf: already exists" in to_parquet("fleet", status=1).stderr
    done = to_parquet("fleet", "--name", "full", status=1, preexec_fn=lambda: resource.setrlimit(
        resource.RLIMIT_FSIZE, (1000, 1000)))
    assert "File too large" in done.stderr
    assert sorted(Path("fleet").rglob("*")) == before
