# SPDX-License-Identifier: GPL-2.0-or-later
"""Exporting a compact database again, asking a recording directly, and running out of room."""
import os
import re
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest

from support import (BTS, PERF_DB, compile_program, export, need, open_db, perf_db, record, run,
                     scalar, seconds, sqlite_workload)
from support import perf_data as pd
from support.compact import assert_same_tables, export_both, rows_of
from support.perf_data import Event, PerfData, sampled

DATA, DB, CACHE = Path("perf.data"), Path("trace.db"), Path("perf.data.cache.db")
COUNT = ["query", "--format", "csv", "SELECT count(*) FROM samples WHERE id > 0"]


def counted(*flags, **options):
    return int(perf_db(*COUNT, *flags, **options).stdout.split()[-1])


def file_size_limit(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.fixture(scope="module")
def threads(tmp_path_factory):
    folder = tmp_path_factory.mktemp("threads")
    program = compile_program("two_workers.c", "-O1", "-g", "-pthread", output=folder / "program")
    record(program, cwd=folder)
    export_both(cwd=folder)
    return folder


@pytest.mark.parametrize("flags", [[], ["--compact"]])
def test_the_whole_database_again(threads, flags):
    export(*flags, recording=threads / "compact.db")
    assert_same_tables(plain=threads / "plain.db", other="trace.db")
    assert DB.stat().st_mode == (threads / "compact.db").stat().st_mode


@pytest.mark.parametrize("choice", ["time", "tid", "under", "under@dso", "cost", "duration",
                                    "all", "no-samples"])
def test_a_part_has_the_rows_that_the_recording_gives(threads, choice):
    whole = open_db(threads / "plain.db")
    tid, = whole.execute("SELECT tid FROM threads WHERE tid <> pid AND id > 0").fetchone()
    times = [time for time, in whole.execute("SELECT time FROM samples_view WHERE tid = ?", [tid])]
    span = ["--time", f"{seconds(times[len(times) // 4])},{seconds(times[len(times) // 2])}"]
    flags = {"time": span, "tid": ["--tid", tid], "under": ["--under", "main"],
             "under@dso": ["--under", "main@program"], "cost": ["--min-cost", "300"],
             "duration": ["--min-cost", "30us"], "all": [*span, "--tid", tid, "--min-cost", "20"],
             "no-samples": ["--no-samples"]}[choice]
    direct = export(*flags, recording=threads / "perf.data", output="direct.db")
    part = export(*flags, recording=threads / "compact.db")
    assert rows_of(part, "calls") != rows_of(whole, "calls") or choice == "no-samples"
    for table in "samples", "calls":
        kept = {row[0] for row in rows_of(direct, table)}
        assert rows_of(part, table) == [row for row in rows_of(whole, table) if row[0] in kept]
    assert len(rows_of(part, "calls")) > 1
    assert rows_of(part, "functions") == rows_of(whole, "functions")
    assert rows_of(part, "trace_info") == rows_of(direct, "trace_info")


def test_the_details_of_a_sample_go_with_it():
    data = PerfData(Event(pd.USUAL | pd.BRANCH_STACK))
    DATA.write_bytes(data.file(b"".join(
        data.sample(0x1001, second * 10**9, data.words(1, second, 9, 0)) for second in (1, 2, 3))))
    export("--compact", output="compact.db")
    part = export("--time", "1.5,2.5", recording="compact.db")
    assert part.execute("SELECT sample_id, from_ip FROM branch_entries").fetchall() == [(2, 2)]


@pytest.mark.parametrize("flags, complaint", [
    (["--under", "absent"], "no function named 'absent'"), (["--tid", "1"], "none of those"),
    (["--time", "0.1,0.2"], "--time kept no rows")])
def test_a_filter_that_matches_nothing_says_so(threads, flags, complaint):
    assert complaint in perf_db("export", "-i", threads / "compact.db", *flags).stderr


def test_what_cannot_be_exported_again(threads):
    def refusal(*flags):
        return perf_db("export", "-i", *flags, status=1).stderr

    assert "a plain database" in refusal(threads / "plain.db")
    assert "--itrace" in refusal(threads / "compact.db", "--itrace=c")
    record("true", event=BTS)
    export("--compact", output="bts.db")
    assert "no time" in refusal("bts.db", "--time", "1,2")
    assert "another name" in refusal("bts.db", "-fo", "bts.db")
    with sqlite3.connect("bts.db") as db:
        db.execute("DELETE FROM compact_blobs WHERE id = 16")
    assert "bts.db: the database is damaged" in refusal("bts.db")
    assert not DB.exists()


def test_an_incomplete_database_stays_incomplete():
    DATA.write_bytes(sampled(2000)[:-50000])
    export("--compact", output="compact.db", status=3)
    assert "incomplete" in perf_db("export", "-i", "compact.db", status=3).stderr


def test_record_and_then_report():
    record(compile_program("known_costs.c", "-O1"))
    export(output="plain.db")
    assert perf_db("report", "top").stdout == perf_db("report", "-d", "plain.db", "top").stdout
    assert scalar(open_db(CACHE), "PRAGMA user_version") == 2
    assert CACHE.stat().st_mode & 0o077 == 0 and not DB.exists()
    assert "perf.data" in perf_db("report", "-d", "plain.db", "diff", "perf.data").stdout
    export(recording=CACHE)
    assert_same_tables(other="trace.db")


def test_the_cache_lasts_while_the_recording_is_the_same():
    DATA.write_bytes(sampled(10))
    assert counted() == 10
    made = CACHE.stat()
    assert counted("-i", DATA) == 10 and CACHE.stat().st_ino == made.st_ino
    # The same size and the same date, with other contents.
    before = DATA.stat()
    DATA.write_bytes(sampled(10).replace(b"worker", b"second"))
    os.utime(DATA, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "second" in perf_db("query", "SELECT comm FROM comms").stdout


def test_a_cache_that_was_made_without_a_binary_says_so(monkeypatch):
    monkeypatch.setenv("PERF_BUILDID_DIR", os.path.abspath("build-ids"))
    program = Path(shutil.copy("/bin/true", "program")).resolve()
    record(program)
    shutil.rmtree("build-ids", ignore_errors=True)
    program.rename("away")
    partial = counted()
    os.rename("away", program)
    warnings = perf_db(*COUNT).stderr
    assert f"{CACHE}: made without 1 of the binaries" in warnings and "has gaps" in warnings
    CACHE.unlink()
    assert counted() > partial and not perf_db(*COUNT).stderr


def test_a_damaged_cache_says_that_it_can_be_deleted():
    DATA.write_bytes(sampled(10))
    counted()
    run("sqlite3", CACHE, "UPDATE compact_blobs SET data = zeroblob(50) WHERE id = 16")
    assert "only a cache, so delete it" in perf_db(*COUNT, status=1).stderr


@pytest.mark.parametrize("size", [0, 5000])
def test_a_cut_cache_is_made_again(size):
    DATA.write_bytes(sampled(10))
    counted()
    os.truncate(CACHE, size)
    assert counted() == 10 and CACHE.stat().st_size > size


@pytest.mark.parametrize("kind", ["text", "database", "link"])
def test_another_file_under_the_name_of_the_cache_is_left_alone(kind, monkeypatch):
    os.mkdir("tmp")
    monkeypatch.setenv("TMPDIR", os.path.abspath("tmp"))
    DATA.write_bytes(sampled(3))
    export("--compact", output="mine.db")
    {"text": lambda: CACHE.write_text("mine"), "database": lambda: shutil.copy("mine.db", CACHE),
     "link": lambda: CACHE.symlink_to("mine.db")}[kind]()
    before = CACHE.read_bytes()
    DATA.write_bytes(sampled(10))
    assert counted() == 10 and CACHE.read_bytes() == before and not os.listdir("tmp")


def test_a_pipe_leaves_no_file(monkeypatch):
    monkeypatch.setenv("TMPDIR", os.getcwd())
    data = PerfData()
    assert counted("-i", "-", input=data.pipe(data.sample(1) * 4), text=False, errors=None) == 4
    assert not os.listdir()


def test_a_question_that_is_killed_leaves_no_folder(monkeypatch):
    monkeypatch.setenv("TMPDIR", os.getcwd())
    with subprocess.Popen([PERF_DB, *COUNT, "-i", "-"], stdin=subprocess.PIPE) as question:
        # More than a pipe holds, so the export has begun when the write returns.
        data = PerfData()
        question.stdin.write(data.pipe(data.sample(1) * 10_000))
        question.stdin.flush()
        assert os.listdir()
        question.kill()
    deadline = time.monotonic() + 60
    while os.listdir() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not os.listdir()


def test_which_file_is_asked():
    assert "trace.db" in perf_db(*COUNT, status=1).stderr
    assert "absent" in perf_db(*COUNT, "-i", "absent", status=1).stderr
    perf_db(*COUNT, "-i", DATA, "-d", DB, status=2)
    DATA.write_bytes(sampled(3))
    assert "another name" in perf_db("report", "-o", DATA, "top", status=1).stderr
    CACHE.unlink()
    export()
    assert perf_db(*COUNT).stderr == "" and counted("-i", DB) == 3
    DATA.write_bytes(sampled(5))
    os.utime(DB, (1, 1))
    assert counted() == 3 and "-i perf.data" in perf_db(*COUNT).stderr
    assert not CACHE.exists() and counted("-i", DATA) == 5


def test_a_large_plain_export_says_its_size_first():
    data = PerfData()
    head = data.record(pd.AUXTRACE_INFO, data.words(2, 8)) + data.sample(1)
    with DATA.open("wb") as file:
        file.write(data.pipe(head + data.record(pd.AUXTRACE, data.pack("3Q4I", 24 * 15_000_000, 0,
                                                                       0, 0, 1, 0, 0))))
        file.truncate(file.tell() + 24 * 15_000_000)
    done = perf_db("export", status=None, preexec_fn=file_size_limit(1 << 20))
    assert "about 1.1 GB" in done.stderr and "--compact" in done.stderr
    assert "GB" not in perf_db("export", "-f", "--no-itrace", "--no-samples", status=None).stderr


def test_the_size_of_a_pt_trace_is_estimated_from_its_packets():
    """Two traces of one size: in the second, three times as many branches are taken."""
    def estimate(packet):
        data = PerfData()
        psb = b"\x02\x82" * 8 + b"\x02\x23"
        DATA.write_bytes(data.pipe(data.record(pd.AUXTRACE_INFO, data.words(1, 8))
                                   + data.auxtrace((psb + packet * 4078) * 2000)))
        done = perf_db("export", "-f", status=None, preexec_fn=file_size_limit(1 << 20))
        return float(re.search(r"about ([\d.]+) GB", done.stderr)[1])

    assert 2.8 < estimate(b"\xfe") / estimate(b"\x86") < 3.2


def test_run_writes_a_compact_database_where_a_plain_one_cannot_fit():
    need("sqlite3")
    done = perf_db("run", "--engine", "software", "-e", "intel_pt//u", "--", *sqlite_workload(200),
                   preexec_fn=file_size_limit(16 << 20))
    assert "as a compact database instead" in done.stderr and os.listdir() == ["trace.db"]
    assert scalar(open_db(), "PRAGMA user_version") == 2
    assert counted() == scalar(open_db(), "SELECT value FROM trace_info WHERE key = 'samples'")


def many_different_samples():
    data = PerfData()
    block = b"".join(data.sample(0x1000 + n * n * 7919 % 999983, 0) for n in range(40000))
    return data, block


@pytest.mark.parametrize("limit", [1000, 100_000, 300_000])
def test_a_file_size_limit_keeps_the_earlier_database(limit):
    data, block = many_different_samples()
    DATA.write_bytes(data.file(block * 4))
    DB.write_bytes(b"mine")
    done = perf_db("export", "-f", "--compact", status=1, preexec_fn=file_size_limit(limit))
    assert "trace.db: File too large" in done.stderr
    assert sorted(os.listdir()) == ["perf.data", "trace.db"] and DB.read_bytes() == b"mine"


def has_output_open(pid):
    links = run("ls", "-l", f"/proc/{pid}/fd", status=None).stdout
    return f"{os.getcwd()}/#" in links or "/.perf-db-" in links


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("words", [["export", "-f", "--compact"], [*COUNT, "-i", "perf.data"]],
                         ids=["export", "query"])
def test_a_signal_keeps_the_earlier_database(words, number):
    data, block = many_different_samples()
    DATA.write_bytes(data.pipe(data.compressed(pd.zstd(block) * 100)))
    DB.write_bytes(b"mine")
    with subprocess.Popen([PERF_DB, *words], stderr=subprocess.DEVNULL) as child:
        while child.poll() is None and not has_output_open(child.pid):
            time.sleep(0.002)
        child.send_signal(number)
    assert child.returncode in (-number, 128 + number) and DB.read_bytes() == b"mine"
    assert not CACHE.exists()
    assert number == signal.SIGKILL or sorted(os.listdir()) == ["perf.data", "trace.db"]
