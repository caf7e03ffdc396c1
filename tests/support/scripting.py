# SPDX-License-Identifier: GPL-2.0-or-later
"""Running scripts under perf-db and under stock perf, and recordings to run them on."""
import ast
import textwrap
from pathlib import Path

import pytest

from support import (BUILD, PERF_DB, STOCK_SCRIPTS, compile_program, export, open_db, perf_db,
                     record, run, stock_perf)

OUR_SCRIPTS = BUILD / "scripts" / "python"

needs_python = pytest.mark.skipif(not (OUR_SCRIPTS / "_perf_db.so").exists(),
                                  reason="perf-db was built without Python")


def is_sanitized():
    return "san.so" in run("ldd", PERF_DB).stdout


def write_script(text, path="script.py"):
    Path(path).write_text(textwrap.dedent(text))
    return path


def script(text, *argv, **options):
    return perf_db("script", *argv, "-s", write_script(text), **options)


def stock_script(name):
    if not (STOCK_SCRIPTS / name).exists():
        pytest.skip(f"perf's {name} is not installed")
    return STOCK_SCRIPTS / name


def both(*argv):
    """The lines that `script` prints under perf-db, and under stock perf."""
    return [done.stdout.splitlines()
            for done in (perf_db("script", *argv), stock_perf("script", "-f", *argv))]


def values(lines):
    return [ast.literal_eval(line) for line in lines]


def contents(db):
    """Every table's rows."""
    names = [name for name, in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    return {name: db.execute(f"SELECT * FROM {name} ORDER BY id").fetchall() for name in names}


def assert_same_as_export(recording="perf.data", columns="all"):
    perf_db("script", "-i", recording, "-s", "export-to-sqlite.py", "script.db", columns, "calls",
            "callchains")
    ours, direct = open_db("script.db"), export("--columns", columns, recording=recording)
    schema = "SELECT name, sql FROM sqlite_master"
    assert ours.execute(schema).fetchall() == direct.execute(schema).fetchall()
    assert contents(ours) == contents(direct)
    return ours


def freestanding_program():
    """It has no libc, so that perf and perf-db agree on every name."""
    return compile_program("scripted.c", "-g", "-O1", "-fno-omit-frame-pointer", "-fno-inline",
                           "-static", "-nostdlib")


def traced(event):
    record(freestanding_program(), event=event)


def sampled(*flags, rounds=0, command=None):
    """Record the program with stock perf, if the kernel allows it."""
    command = command or [freestanding_program(), *["x"] * rounds]
    done = stock_perf("record", "-o", "perf.data", *flags, "--", *command, status=None)
    if done.returncode:
        pytest.skip(f"perf record {' '.join(flags)} is not allowed here")
