# SPDX-License-Identifier: GPL-2.0-or-later
"""Recordings that stock perf makes here, and public ones, read by both of us."""
import csv
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from support import corpus, export, scalar, sqlite_workload, stock_perf
from support.perf_data import Reading, stock_lines

CLOCK = ["-e", "cpu-clock:u", "-c", "200000"]


def stock_record(*flags, output="perf.data", **options):
    done = stock_perf("record", "-q", "-N", "-o", output, *flags, "--", "sh", "-c",
                      'exec >/dev/null; "$@" & "$@"; wait; exec "$@"', "sh", *sqlite_workload(4000),
                      status=None, **options)
    if done.returncode:
        pytest.skip(f"perf record {' '.join(flags)} does not work here")
    return done


def assert_same_samples(reading, recording="perf.data"):
    ours = [[str(s["tid"]), f"{s['time'] // 10**9}.{s['time'] % 10**9:09}:", str(s["period"]),
             s["event"].decode() + ":", f"{s['ip']:x}"] for s in reading.samples]
    assert ours and not reading.damage
    theirs = stock_lines("tid,time,period,event,ip", recording, ["--ns", "-G"])
    assert sorted(ours) == sorted(theirs)


@pytest.mark.parametrize("flags", [
    CLOCK, [*CLOCK, "-g"], [*CLOCK, "-z", "-m", "8"], [*CLOCK, "--buildid-mmap", "--switch-events"],
    [*CLOCK, "--call-graph", "dwarf,512", "--intr-regs", "-d", "-W", "--data-page-size"],
    [*CLOCK, "--threads"], [*CLOCK, "--threads", "-z"], [*CLOCK, "-e", "page-faults/period=9/u"],
    ["-e", "{cpu-clock,page-faults,task-clock}:Su", "-c", "200000"]], ids=" ".join)
def test_samples(flags):
    stock_record(*flags)
    assert_same_samples(Reading(Path("perf.data")))


def test_pipe():
    done = stock_record(*CLOCK, "-g", output="-", text=False, errors=None)
    Path("saved").write_bytes(done.stdout)
    with subprocess.Popen(["cat", "saved"], stdout=subprocess.PIPE) as cat:
        assert_same_samples(Reading("-", stdin=cat.stdout), "saved")


def test_call_chains():
    stock_record("-e", "page-faults:u", "-c", "5", "-g")
    ours = Counter(ip for chain in Reading(Path("perf.data")).column("callchain") for ip in chain)
    dump = stock_perf("report", "-D").stdout.splitlines()
    assert ours == Counter(int(line.split()[-1], 16) for line in dump
                           if line.startswith("..... ") and len(line.split()) == 3)


@pytest.mark.parametrize("output", ["perf.data", "-"])
def test_tracepoints(output):
    done = stock_record("-e", "raw_syscalls:*", "-e", "sched:sched_process_*", "-e",
                        "syscalls:sys_enter_openat", output=output, text=False, errors=None)
    if output == "-":
        Path("perf.data").write_bytes(done.stdout)
    reading = Reading(Path("perf.data"))
    assert sorted([s["event"].decode() + ":", *s["printed"].decode().split()]
                  for s in reading.samples) == sorted(stock_lines("event,trace"))
    assert b"/usr/bin/sqlite3" in [fields.get("filename") for fields in reading.column("fields")]


def test_public_recordings():
    with corpus("MANIFEST.tsv").open() as manifest:
        entries = [row for row in csv.DictReader(manifest, delimiter="\t") if row["samples"] != "-"]
    assert entries
    for entry in entries:
        db = export("--no-itrace", recording=corpus(entry["file"]))
        ips = [ip for ip, in db.execute("SELECT ip FROM samples WHERE id > 0")]
        assert str(len(ips)) == entry["samples"], entry["file"]
        assert entry["ip_sum"] in ("-", f"{sum(ips) % 2**64:x}"), entry["file"]
        assert int(scalar(db, "SELECT value FROM trace_info WHERE key = 'complete'")) == 1
