# SPDX-License-Identifier: GPL-2.0-or-later
"""Reports on system calls, blocked time and hangs."""
import contextlib
import json
import os
import resource
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest

from support import (BTS, PERF_DB, PROGRAMS, PT, compile_program, export, perf_db, record,
                     report_rows, scalar, seconds)

MS = 10**6
both_events = pytest.mark.parametrize("event", [BTS, PT])


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_program("system_calls.c", "-g", "-O1", "-pthread",
                           output=tmp_path_factory.mktemp("calls") / "calls")


@pytest.fixture
def db(program):
    record(program, "requests")
    return export()


def the_sleep(db):
    return db.execute("SELECT time, duration FROM syscalls WHERE name GLOB '*sleep'").fetchone()


def by_name(*words):
    return [(row["syscall"], row["caller"], row["calls"], row["errors"], row["error"])
            for row in report_rows("syscalls", *words)]


@both_events
def test_a_slow_call_explains_itself(program, event):
    record(program, "requests", event=event)
    db = export()
    _, slept = the_sleep(db)
    assert slept >= 100 * MS
    slow, *others = report_rows("calls", "request", "--by", "blocked")
    failed = scalar(db, "SELECT duration FROM syscalls WHERE path = 'missing'")
    assert slow["blocked"] == slept + failed
    assert [call["blocked"] for call in others[1:]] == [0, 0, 0]
    assert slow["running"] == (slow["time"] - slow["blocked"] if event == PT else None)
    assert (slow["time"] is None) == (event == BTS)
    sleep = ("clock_nanosleep", "wait_for_disk", 1, None, None)
    assert by_name("--call", slow["id"]) == [sleep, ("access", "request", 1, 1, "ENOENT")]
    assert by_name("request") == [sleep, ("access", "request", 2, 2, "ENOENT")]
    assert by_name("--call", others[-1]["id"]) == by_name("spin") == []
    assert [row["function"] for row in report_rows("stacks", "--call", slow["id"])][3:6] == [
        "wait_for_disk", "request", "main"]
    if event == PT:
        assert "blocked in 2 system calls" in perf_db("report", "tree", "--call", slow["id"]).stdout


def test_running_and_blocked_add_up_to_the_time(db):
    def totals(cost, *flags):
        return {(row["function"], row["dso"]): row["total_time"]
                for row in report_rows("top", "-n0", "--by", cost, *flags)}

    start, slept = the_sleep(db)
    window = ["--time", f"{seconds(start - 1000)},{seconds(start + 7 * MS)}"]
    for flags, expected in ([], slept), (window, 7 * MS), (["--hide", "libc*"], slept):
        whole, running, blocked = (totals(cost, *flags) for cost in ("time", "running", "blocked"))
        assert blocked["wait_for_disk", "calls"] == expected
        for function in "main", "request", "wait_for_disk":
            key = function, "calls"
            assert running.get(key, 0) + blocked[key] == whole[key]
    assert report_rows("syscalls", *window)[0]["time"] == 7 * MS


@pytest.mark.parametrize("words", [["syscalls", "request"], ["syscalls", "--list", "slowest"],
                                   ["stacks"], ["top", "--by", "blocked"],
                                   ["syscalls", "--comm", "calls"]])
def test_the_sql_and_smaller_databases_give_the_same(db, words):
    rows = report_rows(*words)
    sql = perf_db("report", "--sql", *words).stdout
    assert rows and json.loads(perf_db("query", "--format", "json", "-", input=sql).stdout) == rows
    for flag in "--compact", "--totals-only":
        perf_db("export", "-f", flag)
        assert report_rows(*words) == rows


def test_stacks_at_a_time(db):
    start, _ = the_sleep(db)
    top = report_rows("stacks", "--time", seconds(start + 7 * MS))[0]
    assert (top["state"], top["function"], top["blocked_time"]) == (
        "blocked", "clock_nanosleep", 7 * MS)
    middle = scalar(db, "SELECT (call_time + return_time) / 2 FROM calls_view WHERE symbol = 'spin'"
                        " ORDER BY insn_count DESC")
    assert [(row["state"], row["function"]) for row in
            report_rows("stacks", "--time", seconds(middle), "--depth", 3)] == [
        ("running", "spin"), ("running", "request"), ("running", "main")]
    assert "the trace is from" in perf_db("report", "stacks", "--time", "0.1", status=1).stderr


def test_stacks_at_a_time_among_coroutines(program):
    record(program, "coroutines")
    middle = scalar(export(), """
        SELECT time - 1 FROM samples_view WHERE id > (SELECT max(id) FROM samples_view
            WHERE symbol = 'older' AND to_symbol = 'older') AND to_symbol = 'swapcontext'""")
    rows = report_rows("stacks", "--time", seconds(middle))
    assert [row["function"] for row in rows][:2] == ["older", "main"] and not rows[0]["flags"]
    export("--no-samples")
    assert report_rows("stacks", "--time", seconds(middle))[0]["flags"] == "undecided"


def test_an_older_database_is_to_be_exported_again(db):
    with contextlib.closing(sqlite3.connect("trace.db")) as old:
        old.executescript("DROP VIEW syscalls_view; DROP TABLE syscalls; DROP TABLE syscall_totals;"
                          "DROP TABLE last_stacks; DROP TABLE last_frames")
    for words in ["syscalls"], ["stacks"], ["top", "--by", "blocked"]:
        assert "export its recording again" in perf_db("report", *words, status=1).stderr
    assert "blocked" not in report_rows("calls", "request", "--comm", "calls")[0]


def waits_on(pid, addresses):
    """The kernel's word on which of these futexes the threads are in, with main in pause()."""
    calls = [path.read_text().split() for path in Path(f"/proc/{pid}/task").glob("*/syscall")]
    return ({call[1] for call in calls if call[0] == "202"} >= set(addresses)
            and any(call[0] == "34" for call in calls))


def forbid_cores():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@contextlib.contextmanager
def deadlock(program, *flags, event=PT):
    argv = [PERF_DB, "record", "--engine", "software", "-e", event, *flags, "--", program,
            "deadlock"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                          preexec_fn=forbid_cores) as recorder:
        pid, *locks = recorder.stdout.readline().split()
        try:
            while not waits_on(pid, locks):
                time.sleep(0.01)
            time.sleep(0.2)
            yield recorder, int(pid), locks
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)


def check_deadlock(locks, *source, least=150 * MS):
    lines = (PROGRAMS / "system_calls.c").read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "the deadlock" in text)
    frames = report_rows("stacks", *source)
    tops = [row for row in frames if not row["depth"]]
    assert sorted(row["syscall"] for row in tops) == [
        *sorted(f"futex({lock}, wait)" for lock in locks), "pause()"]
    assert all(row["state"] == "blocked" and row["blocked_time"] >= least for row in tops)
    assert [Path(row["source"]).name for row in frames if row["function"] == "transfer"] == [
        f"system_calls.c:{line}"] * 2
    assert {(lock, "transfer", 1) for lock in locks} <= {
        (row["address"], row["caller"], row["waits"])
        for row in report_rows("syscalls", "--list", "futexes", *source)}


@pytest.mark.parametrize("event, ending, flags", [
    (PT, signal.SIGKILL, []), (PT, signal.SIGTERM, []), (BTS, signal.SIGTERM, ["--last", "5000"])])
def test_a_deadlock_shows_however_it_is_ended(program, event, ending, flags):
    with deadlock(program, *flags, event=event) as (recorder, pid, locks):
        os.kill(pid, ending)
        recorder.wait()
    db = export("--totals-only")
    check_deadlock(locks)
    assert scalar(db, "SELECT count(*) FROM syscalls WHERE result IS NULL AND name != 'exit'") == 3
    text = perf_db("report", "stacks").stdout
    assert text.count("Thread ") == 3 and f"in futex({locks[0]}, wait)" in text
    ended = scalar(db, "SELECT tid FROM syscalls_view WHERE name = 'exit'")
    assert report_rows("stacks", "--tid", ended)[0]["state"] == "exiting"


@both_events
def test_a_deadlock_in_a_core(program, event):
    flags = "--core", "core", "--last", "5000"
    with deadlock(program, *flags, event=event) as (recorder, pid, locks):
        os.kill(pid, signal.SIGABRT)
        recorder.wait()
    check_deadlock(locks, "-i", "core")


def test_a_deadlock_in_snapshots(program):
    with deadlock(program, "--last", "5000") as (recorder, _, locks):
        for _ in range(2):
            recorder.send_signal(signal.SIGUSR2)
            while "saved the trace" not in recorder.stderr.readline():
                pass
            export()
            check_deadlock(locks)


def test_a_deadlock_after_the_recorder_is_killed(program):
    with deadlock(program) as (recorder, _, locks):
        while True:
            perf_db("export", "-f", status=3)
            if perf_db("query", "--format=csv", "SELECT count(*) FROM syscalls WHERE result IS NULL"
                       ).stdout.split()[1] == "4":
                break
        recorder.kill()
    perf_db("export", "-f", status=3)
    check_deadlock(locks, least=0)
