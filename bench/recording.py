# SPDX-License-Identifier: GPL-2.0-or-later
"""What recording costs the program that is recorded."""
from bench.exporting import BTS, PT, sqlite_job
from bench.measure import HERE, REPEATS, Bench, best, paragraph, run, table

FILES = ["/usr/lib/x86_64-linux-gnu/libc.so.6", "/usr/bin/perf"]
PYTHON_LOOP = "d = {}\nfor i in range(%d): d[str(i %% 5000)] = i * i %% 7"


def jobs(bench: Bench) -> dict[str, list[object]]:
    return {
        "gzip": ["gzip", "-c", *(FILES[:1] if bench.quick else FILES)],
        "sqlite3": [*sqlite_job(bench.scaled(300_000))],
        "Python": ["python3", "-c", PYTHON_LOOP % bench.scaled(2_000_000)],
        "Python's start": ["python3", "-c", "pass"],
        "gcc": ["gcc", "-O2", "-c", "-o", "/dev/null", HERE / "programs/nested_calls.c"],
        "Two threads": [bench.compile("programs/two_threads.c", "-pthread"),
                        bench.scaled(1_000_000)],
    }


def engines(bench: Bench) -> None:
    output = bench.memory / "perf.data"
    record = [bench.perf_db, "record", "--engine", "software", "-o", output, "-e"]
    valgrind = ["valgrind", "--trace-children=yes"]
    prefixes: dict[str, list[object]] = {
        "PT": [*record, PT, "--"],
        "PT, `--last`": [*record, PT, "--last", 100_000, "--"],
        "`--trigger`": [*record, PT, "--last", 100_000, "--trigger", "exit>1s", "--"],
        "Outside `--only`": [*record, PT, "--only", "exit", "--"],
        "BTS, `--last`": [*record, BTS, "--last", 100_000, "--"],
        "Bare Valgrind": [*valgrind, "--tool=none"],
        "callgrind": [*valgrind, "--tool=callgrind", f"--callgrind-out-file={output}"],
    }
    rows = []
    for name, job in jobs(bench).items():
        native = best(*job, keep_output=False).seconds
        ratios, sizes = [], []
        for column, prefix in prefixes.items():
            result = best(*prefix, *job, makes=output, keep_output=False,
                          repeats=REPEATS if column == "PT" else 1)
            ratios.append(result.seconds / native)
            sizes.append(output.stat().st_size / 1e6 if output.exists() else 0)
        rows.append((name, native, *ratios, sizes[0]))
    paragraph("Times native, recording into a memory file system. gzip compresses system files,"
              " sqlite3 builds an index, Python fills a dictionary, gcc compiles a small file, and"
              " two threads each sort an array. The flight recorder keeps 100,000 branches."
              " The columns after PT are of one run each.")
    table(["", "Native seconds", *prefixes, "MB of PT"], rows)


def system_calls(bench: Bench) -> None:
    output = bench.memory / "perf.data"
    count = bench.scaled(100_000)
    job = ["dd", "if=/dev/zero", "of=/dev/null", "bs=1", f"count={count}", "status=none"]
    prefixes: dict[str, list[object]] = {
        "Native": [],
        "perf-db": [bench.perf_db, "record", "--engine", "software", "-o", output, "--"],
        "strace": ["strace", "-o", output],
    }
    seconds = {name: best(*prefix, *job, makes=output).seconds
               for name, prefix in prefixes.items()}
    paragraph("dd copies one byte at a time, so it does little but make system calls.")
    table(["", "ns a system call", "Times native"],
          [(name, taken * 1e9 / (2 * count), taken / seconds["Native"])
           for name, taken in seconds.items()])


def markers(bench: Bench) -> None:
    program = bench.compile("programs/idle_marks.c")
    with_mark, without = map(float, run(program, bench.scaled(200_000_000)).output.split())
    paragraph("A loop, while nothing records.")
    table(["", "ns an iteration"], [("empty", without), ("with `perf_db_mark()`", with_mark)])
