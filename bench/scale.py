# SPDX-License-Identifier: GPL-2.0-or-later
"""Time, memory and size as a trace grows from 4 million branches to 4 billion."""
import shutil
import time
from pathlib import Path

from bench.exporting import PT, ROWS, branch_count, questions, record_sqlite
from bench.measure import Bench, Failed, best, paragraph, run, table, time_and_memory

FACTORS = (1, 10, 100, 1000)
LARGEST_PLAIN_FACTOR = 10  # the next would take 33 GB
# The disk that one row of sqlite3's job needs: for its trace, or for that and its plain tables.
BYTES_PER_ROW, PLAIN_BYTES_PER_ROW = 2_500, 120_000
EXPORT_HEADINGS = ["M branches", "Seconds", "M branches/s", "Peak MiB", "Database MB",
                   "Bytes a branch"]


def export(bench: Bench, recording: Path, database: Path, *flags: str) -> list[float]:
    """The figures under EXPORT_HEADINGS."""
    database.unlink(missing_ok=True)
    seconds, peak = time_and_memory(bench.perf_db, "export", "-i", recording, "-o", database,
                                    *flags)
    branches, size = branch_count(database), database.stat().st_size
    return [branches / 1e6, seconds, branches / seconds / 1e6, peak, size / 1e6, size / branches]


def check(bench: Bench, database: Path) -> None:
    """The large tables must account for every sample and branch that was counted."""
    sql = """SELECT (SELECT max(id) FROM samples)
                    = (SELECT value FROM trace_info WHERE key = 'samples')
                AND (SELECT sum(branch_count) FROM calls WHERE parent_id = 0)
                    = (SELECT value FROM trace_info WHERE key = 'branches') AS whole"""
    if run(bench.perf_db, "query", "-d", database, sql).output.split() != ["whole", "1"]:
        raise Failed(f"the database of {branch_count(database)} branches lacks rows")


def slowest_question(bench: Bench, database: Path) -> float:
    return max(best(bench.perf_db, "query", "-d", database, sql).seconds
               for sql in questions(branch_count(database)).values())


def growth(bench: Bench) -> None:
    database = bench.disk / "trace.db"
    recordings, compact, totals, plain = [], [], [], []
    for factor in FACTORS:
        rows, has_plain = bench.scaled(ROWS) * factor, factor <= LARGEST_PLAIN_FACTOR
        needed = rows * (PLAIN_BYTES_PER_ROW if has_plain else BYTES_PER_ROW)
        if shutil.disk_usage(bench.disk).free < needed:
            paragraph(f"The disk had no room for {factor} times the first size.")
            break
        start = time.perf_counter()
        recording = record_sqlite(bench, PT, rows)
        seconds = time.perf_counter() - start
        figures = export(bench, recording, database, "--compact")
        check(bench, database)
        recordings.append([figures[0], seconds, recording.stat().st_size / 1e6])
        compact.append([*figures, slowest_question(bench, database) * 1000])
        totals.append(export(bench, recording, database, "--totals-only"))
        if has_plain:
            plain.append(export(bench, recording, database))
            check(bench, database)
        bench.tidy()

    paragraph("Ever longer PT traces of sqlite3, each recorded and exported once. The recording,"
              " the database and the export's scratch files are all on disk. The recording has"
              " just been written, so it is read from the kernel's page cache if that can hold it."
              " Peak MiB is the resident memory of perf-db, without that cache.")
    table(["M branches", "Seconds to record", "Recording MB"], recordings)
    paragraph("`perf-db export --compact`, and the slowest of four queries for a few samples or"
              " calls:")
    table([*EXPORT_HEADINGS, "Query ms"], compact)
    paragraph("`perf-db export --totals-only`:")
    table(EXPORT_HEADINGS, totals)
    paragraph("`perf-db export`, which writes plain tables:")
    table(EXPORT_HEADINGS, plain)
