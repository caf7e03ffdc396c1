# SPDX-License-Identifier: GPL-2.0-or-later
"""What recording costs the program that is recorded."""
from bench.exporting import BTS, PT
from bench.measure import Bench, best, paragraph, run, table

FILES = ["/usr/lib/x86_64-linux-gnu/libc.so.6", "/usr/bin/perf"]


def engines(bench: Bench) -> None:
    job = ["gzip", "-c", *(FILES[:1] if bench.quick else FILES)]
    output = bench.disk / "perf.data"
    record = [bench.perf_db, "record", "--engine", "software", "-o", output, "-e"]
    prefixes: dict[str, list[object]] = {
        "native": [],
        "bare Valgrind (`--tool=none`)": ["valgrind", "--tool=none"],
        "callgrind": ["valgrind", "--tool=callgrind", f"--callgrind-out-file={output}"],
        f"`perf-db record -e {PT}`": [*record, PT, "--"],
        f"`perf-db record -e {BTS}`": [*record, BTS, "--"],
        f"`perf-db record -e {BTS} --last 100000`": [*record, BTS, "--last", 100_000, "--"],
    }
    measured = []
    for label, prefix in prefixes.items():
        seconds = best(*prefix, *job, makes=output, keep_output=False).seconds
        measured.append((label, seconds, output.stat().st_size / 1e6 if output.exists() else ""))
    native, bare = measured[0][1], measured[1][1]
    paragraph("gzip compressing system files, recorded to disk.")
    table(["", "Seconds", "Times native", "Times bare Valgrind", "Output MB"],
          [(label, seconds, seconds / native, seconds / bare, size)
           for label, seconds, size in measured])


def markers(bench: Bench) -> None:
    program = bench.compile("programs/idle_marks.c")
    with_mark, without = map(float, run(program, bench.scaled(200_000_000)).output.split())
    paragraph("A loop, while nothing records.")
    table(["", "ns an iteration"], [("empty", without), ("with `perf_db_mark()`", with_mark)])
