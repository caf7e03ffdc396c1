# SPDX-License-Identifier: GPL-2.0-or-later
"""Unwinding the stacks of "perf record --call-graph dwarf"."""
from bench.exporting import sqlite_job
from bench.measure import HERE, Bench, Failed, Skipped, best, count, paragraph, run, table


def measure(bench: Bench, frequency: int, job: list[object]) -> list[float]:
    recording, database = bench.memory / "dwarf.data", bench.memory / "trace.db"
    try:
        run("perf", "record", "-N", "-e", "cpu-clock:u", "-F", frequency, "--call-graph", "dwarf",
            "-m", "32M", "-o", recording, "--", *job)
    except Failed:
        raise Skipped("`perf record --call-graph dwarf` does not work here") from None

    def seconds(program: object, *flags: str) -> float:
        return best(program, "script", "-i", recording, "-F", "ip,sym", *flags,
                    keep_output=False).seconds

    stock, ours = seconds("perf"), seconds(bench.perf_db)
    bare = seconds("perf", "--no-inline") / seconds(bench.perf_db, "--no-inline")
    export = best(bench.perf_db, "export", "-i", recording, "-o", database, makes=database).seconds
    return [count(database, "samples"), stock, ours, stock / ours, bare, export]


def dwarf_stacks(bench: Bench) -> None:
    compile_job: list[object] = ["gcc", "-O2", "-S", "-o", "/dev/null",
                                 HERE / "programs/two_threads.c"]
    rows = [("gcc", *measure(bench, 4000, compile_job)),
            ("sqlite3", *measure(bench, 10_000, [*sqlite_job(bench.scaled(3_000_000))]))]
    paragraph("`script -F ip,sym`, which prints every frame, inlined ones too. Stock perf is slow"
              " for each new address, so gcc is a bad case for it and sqlite3 its best.")
    table(["", "Samples", "Stock seconds", "Our seconds", "Times stock", "Both with `--no-inline`",
           "Seconds to export"], rows)
