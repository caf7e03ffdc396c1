# SPDX-License-Identifier: GPL-2.0-or-later
"""From a recording to an answer: decoding, exporting and reporting."""
import struct
from pathlib import Path

from bench.measure import HERE, Bench, Failed, Skipped, ask, best, count, paragraph, run, table

BTS, PT = "intel_bts//u", "intel_pt//u"
STOCK_EXPORTER = Path("/usr/lib/perf-core/scripts/python/export-to-sqlite.py")
ROWS = 3000  # about 3.8 M branches
LONG_ROWS = 100_000  # about 130 M
# Stock's rate does not depend on the size, so it gets shorter traces.
STOCK_ROWS, BATCHED_ROWS = 200, 500
PERF_RECORD_AUXTRACE = 71


def sqlite_job(rows: int) -> list[str]:
    """A real, stripped program that makes many calls: sqlite3 filling and indexing a table."""
    return ["sqlite3", ":memory:", "CREATE TABLE t(a INTEGER PRIMARY KEY, b TEXT);"
            f"WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x+1 FROM c WHERE x<{rows})"
            " INSERT INTO t SELECT x, hex(x*7919) FROM c;"
            "CREATE INDEX i ON t(b); SELECT count(*), max(b) FROM t;"]


def record_sqlite(bench: Bench, event: str, rows: int) -> Path:
    path = bench.disk / f"{event.split('/')[0]}-{rows}.data"
    if not path.exists():
        run(bench.perf_db, "record", "--engine", "software", "-e", event, "-o", path, "--",
            *sqlite_job(rows))
    return path


def export_command(bench: Bench, recording: Path, database: Path) -> list[object]:
    return [bench.perf_db, "export", "-i", recording, "-o", database, "--columns", "branches"]


def branch_count(database: Path) -> int:
    """Of the whole trace, whether the database is plain, compact or has only totals."""
    return int(ask(database, "SELECT value FROM trace_info WHERE key = 'branches'")[0][0])


def print_rates(unit: str, measured: list[tuple[str, int, float]]) -> None:
    """Each entry is a label, a count and its seconds. The first is the one to compare with."""
    stock_rate = measured[0][1] / measured[0][2]
    table(["", unit.capitalize(), "Seconds", f"M {unit}/s", "Times stock"],
          [(label, rows, seconds, rows / seconds / 1e6, rows / seconds / stock_rate)
           for label, rows, seconds in measured])


def print_exports(unit: str, database: Path, commands: dict[str, list[object]],
                  check_table: str) -> None:
    """Each command writes the database; the first is the one to compare with."""
    measured = []
    for label, command in commands.items():
        seconds = best(*command, makes=database).seconds
        if count(database, check_table) < 10:
            raise Failed(f"{label} left {check_table} empty")
        measured.append((label, count(database, "samples"), seconds))
    print_rates(unit, measured)


def branches(bench: Bench) -> None:
    database = bench.memory / "trace.db"
    arguments = [database, "branches", "calls"]
    paragraph("sqlite3 building an index, exported with its calls and indexes into a memory file"
              " system. The batched handlers, in `bench/peers`, are the fastest export that a user"
              " of stock perf could write.")
    for name, event in (("BTS", BTS), ("PT", PT)):
        short, middle, long = (record_sqlite(bench, event, bench.scaled(rows))
                               for rows in (STOCK_ROWS, BATCHED_ROWS, ROWS))
        stock = ["perf", "script", "--itrace=b", "-i"]
        print_exports("branches", database, {
            f"{name}: stock perf, its export-to-sqlite.py":
                [*stock, short, "-s", STOCK_EXPORTER, *arguments],
            "stock perf, batched `sqlite3` handlers":
                [*stock, middle, "-s", HERE / "peers/batched_sqlite3.py", database],
            "`perf-db script -s export-to-sqlite.py`":
                [bench.perf_db, "script", "-i", long, "-s", "export-to-sqlite.py", *arguments],
            "`perf-db export -j 1`": [*export_command(bench, long, database), "-j", 1],
            "`perf-db export`": export_command(bench, long, database),
        }, check_table="calls")


def samples(bench: Bench) -> None:
    program = bench.compile("programs/nested_calls.c", "-O0")
    recording, database = bench.disk / "sampled.data", bench.memory / "trace.db"
    try:
        run("perf", "record", "-N", "-e", "cpu-clock:u", "-c", 50_000, "-g", "-o", recording, "--",
            program, bench.scaled(10_000))
    except Failed:
        raise Skipped("`perf record -e cpu-clock:u` does not work here") from None
    paragraph("`perf record -e cpu-clock:u -g` of a recursive program with frame pointers.")
    arguments = [database, "all", "calls", "callchains"]
    print_exports("samples", database, {
        "stock perf, its export-to-sqlite.py":
            ["perf", "script", "-i", recording, "-s", STOCK_EXPORTER, *arguments],
        "`perf-db script -s export-to-sqlite.py`":
            [bench.perf_db, "script", "-i", recording, "-s", "export-to-sqlite.py", *arguments],
        "`perf-db export`": [bench.perf_db, "export", "-i", recording, "-o", database],
    }, check_table="call_paths")


def aux_data(recording: Path) -> bytes:
    """The packets of a recording of one thread."""
    data, packets = recording.read_bytes(), []
    at, size = struct.unpack_from("<QQ", data, 40)
    end = at + size
    while at < end:
        kind, _, size = struct.unpack_from("<IHH", data, at)
        payload = struct.unpack_from("<Q", data, at + 8)[0] if kind == PERF_RECORD_AUXTRACE else 0
        packets.append(data[at + size:at + size + payload])
        at += size + payload
    return b"".join(packets)


def decoding(bench: Bench) -> None:
    recording = record_sqlite(bench, PT, bench.scaled(ROWS * 3))
    database, packets = bench.memory / "plain.db", bench.disk / "packets.pt"
    run(*export_command(bench, recording, database))
    packets.write_bytes(aux_data(recording))
    sections = [word for row in ask(database, """
        SELECT long_name, offset, end - start, start FROM mmaps JOIN dsos ON dsos.id = dso_id
        WHERE prot & 4 AND long_name GLOB '/[^/]*' ORDER BY mmaps.id""") for word in row]
    total = count(database, "samples")
    [(instructions,)] = ask(database, "SELECT sum(insn_count) FROM samples")

    libipt = best(bench.compile("peers/libipt_blocks.c", "-lipt"), packets, *sections)
    if abs(int(libipt.output) / instructions - 1) > 0.01:
        raise Failed(f"libipt decoded {int(libipt.output)} instructions of {instructions}")
    stock = best("perf", "script", "--itrace=e", "-i", recording)
    measured = [("stock `perf script --itrace=e`", total, stock.seconds),
                ("libipt's block decoder, and nothing else", total, libipt.seconds)]
    long, output = record_sqlite(bench, PT, bench.scaled(LONG_ROWS)), bench.memory / "trace.db"
    for flags in ("--totals-only -j 1", "--totals-only", "--compact -j 1", "--compact"):
        done = best(bench.perf_db, "export", "-i", long, "-o", output, *flags.split(), makes=output)
        measured.append((f"`perf-db export {flags}`", branch_count(output), done.seconds))
    paragraph("The peers only follow sqlite3's branches, and get a shorter trace. perf-db also"
              " follows the calls, and writes a database into a memory file system.")
    print_rates("branches", measured)


def questions(branches: int) -> dict[str, str]:
    """SQL that looks at a few rows of the large tables, by a label."""
    middle = branches // 2
    return {
        "1,000 samples from the middle":
            f"SELECT * FROM samples_view WHERE id BETWEEN {middle} AND {middle + 999}",
        "the last 20 samples": "SELECT * FROM samples_view ORDER BY id DESC LIMIT 20",
        "the callees of one call":
            f"SELECT * FROM calls_view WHERE parent_id = {branches // 20} LIMIT 100",
        "the calls that cost the most": f"SELECT * FROM calls_view WHERE insn_count > {middle}",
    }


def reports(bench: Bench) -> None:
    recording = record_sqlite(bench, PT, bench.scaled(ROWS))
    plain, compact = bench.memory / "plain.db", bench.memory / "compact.db"
    run(*export_command(bench, recording, plain))
    run(*export_command(bench, recording, compact), "--compact")
    total = branch_count(plain)
    commands = {f"`report {report}`": ["report", *report.split()] for report in
                ("top", "tree", "callers sqlite3VdbeExec", "callees sqlite3VdbeExec")}
    commands |= {label: ["query", sql] for label, sql in questions(total).items()}
    commands |= {f"a scan of `{name}`": ["query", f"SELECT sum(insn_count) FROM {name}"]
                 for name in ("samples", "calls")}
    rows = []
    for label, (command, *words) in commands.items():
        first, second = (best(bench.perf_db, command, "-d", database, *words)
                         for database in (plain, compact))
        if first.output != second.output:
            raise Failed(f"{label}: the two databases give different answers")
        rows.append((label, first.seconds * 1000, second.seconds * 1000))
    paragraph(f"Milliseconds, on {total:,} branches in a memory file system.")
    table(["", "Plain", "Compact"], rows)
