# SPDX-License-Identifier: GPL-2.0-or-later
"""What the tests share: running perf-db and its peers, and reading databases."""
import json
import os
import shutil
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PERF_DB_BUILD", ROOT / "build")).resolve()
PERF_DB = BUILD / "perf-db"
PROGRAMS = ROOT / "tests" / "programs"
STOCK_SCRIPTS = Path("/usr/lib/perf-core/scripts/python")
BTS, PT = "intel_bts//u", "intel_pt//u"


def run(*argv, status=0, **options):
    """Run a command, and check its exit status unless that is None."""
    options = {"text": True, "errors": "replace", "timeout": 600, **options}
    done = subprocess.run([os.fspath(a) if isinstance(a, (Path, bytes)) else str(a) for a in argv],
                          capture_output=True, **options)
    assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr[-2000:]}"
    return done


def perf_db(*argv, **options):
    return run(PERF_DB, *argv, **options)


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")


def seconds(nanoseconds):
    """A time as an option takes it."""
    return f"{nanoseconds // 10**9}.{nanoseconds % 10**9:09}"


def link_files_of(folder):
    """Gives each file of the folder its name in the current one too."""
    for path in folder.iterdir():
        os.symlink(path, path.name)


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def stock_perf(*argv, **options):
    need("perf")
    # It embeds the first python3 on PATH.
    return run("perf", *argv, env={**os.environ, "PATH": "/usr/bin:/bin"}, **options)


def corpus(name=""):
    if not os.environ.get("PERF_DB_CORPUS"):
        pytest.skip("PERF_DB_CORPUS does not name the corpus of public recordings")
    return Path(os.environ["PERF_DB_CORPUS"]) / name


def compile_program(source, *flags, compiler="gcc", output="program"):
    """Build a file of tests/programs in the current folder."""
    need(compiler)
    run(compiler, PROGRAMS / source, "-o", output, *flags)
    return Path(output).resolve()


def open_db(path="trace.db"):
    db = sqlite3.connect(f"file:{path}?mode=ro", uri=True)
    assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return db


def scalar(db, sql, *parameters):
    return db.execute(sql, parameters).fetchone()[0]


def record(*command, event=PT, output="perf.data", flags=(), **options):
    return perf_db("record", "--engine", "software", "-e", event, "-o", output, *flags, "--",
                   *command, **options)


def export(*flags, recording="perf.data", output="trace.db", **options):
    perf_db("export", "-f", "-i", recording, "-o", output, *flags, **options)
    return open_db(output)


def report_rows(*words):
    return json.loads(perf_db("report", "--format", "json", *words).stdout)


def sqlite_workload(rows):
    """A real, stripped, call-heavy program: about 1,250 branches a row."""
    return ["/usr/bin/sqlite3", ":memory:",
            "CREATE TABLE t(a INTEGER PRIMARY KEY, b TEXT);"
            f"WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x+1 FROM c WHERE x<{rows})"
            " INSERT INTO t SELECT x, hex(x*7919) FROM c;"
            "CREATE INDEX i ON t(b); SELECT count(*), max(b) FROM t;"]
