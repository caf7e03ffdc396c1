# SPDX-License-Identifier: GPL-2.0-or-later
"""lines, annotate and --inline, on a program whose counts are known."""
import os
import re
import shutil
import sqlite3
from collections import Counter

import pytest

from support import (PROGRAMS, compile_program, export, link_files_of, need, perf_db, record, run,
                     scalar)
from support import report_rows as rows
from support import stock_perf

SOURCE = PROGRAMS / "inlined_parts.c"
TEXT = SOURCE.read_text().splitlines()


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lines")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name, flags in ("trace", ["-O0", "-g"]), ("fast", ["-O2", "-g"]), ("bare", ["-O1"]):
            compile_program(SOURCE, *flags, output=name)
            record(f"./{name}", output=f"{name}.data")
            export(recording=f"{name}.data", output=f"{name}.db")
    return folder


@pytest.fixture(autouse=True)
def beside_the_traces(traces, in_scratch_folder):
    link_files_of(traces)


def line_of(comment):
    return next(n for n, line in enumerate(TEXT, 1) if f"/* {comment} */" in line)


def by(key, table):
    return {row[key]: row for row in table}


def test_lines():
    lines = by("line", rows("lines", "request", "-n", 0))
    assert (lines[line_of("mixes")]["function"], lines[line_of("mixes")]["executions"]) == (
        "mix", 1040)
    assert lines[line_of("three in four")]["executions"] == 780
    assert line_of("not reached") not in lines
    top = by("function", rows("top"))
    assert sum(row["insns"] for row in lines.values()) == top["request"]["self_insns"]
    assert {row["function"] for row in rows("lines", "checksum", "-n", 0)} == {"checksum", "mix"}
    assert {row["file"] for row in rows("lines", "--dso", "trace", "-n", 3)} == {str(SOURCE)}


def test_annotate():
    lines = by("line", rows("annotate", "request"))
    assert all(row["text"] == TEXT[number - 1] for number, row in lines.items())
    decides = lines[line_of("decides")]
    assert (decides["executions"], decides["taken"]) == (1040, "25%")
    assert lines[line_of("not reached")]["executions"] is None
    assert lines[line_of("inlines")]["inlined_insns"] == sum(
        row["insns"] for row in rows("lines", "checksum", "-n", 0))
    shown = perf_db("report", "annotate", "checksum").stdout
    assert re.search(rf"% +[\d,]+ +1,040  25% +{line_of('decides')}  {' ' * 16}if \(i % 4", shown)


def test_annotate_without_source_is_the_disassembly():
    need("objdump")
    listing = run("objdump", "--disassemble=request", "--no-show-raw-insn", "bare").stdout
    expected = dict(re.findall(r"^ +([0-9a-f]+):\t(\w+)", listing, re.M))
    shown = rows("-d", "bare.db", "annotate", "request")
    assert all(expected[row["address"]][0] == row["text"][0] for row in shown)
    assert sum(row["insns"] for row in shown) == by(
        "function", rows("-d", "bare.db"))["request"]["self_insns"]
    assert {"25%", "75%"} & {row["taken"] for row in shown}
    assert "inlined_parts.c:" in perf_db("report", "annotate", "request", "--asm").stdout


def test_source_that_is_gone_changed_or_saved_on_windows():
    with open("copy.c", "w", newline="\r\n", encoding="utf-8-sig") as copy:
        copy.write(SOURCE.read_text())
    compile_program(os.path.abspath("copy.c"), "-g")
    record("./program")
    export(output="copy.db")
    assert all(row["text"] == TEXT[row["line"] - 1]
               for row in rows("-d", "copy.db", "annotate", "request"))
    os.utime("copy.c", (2**32, 2**32))
    assert "may have moved" in perf_db("report", "-d", "copy.db", "annotate", "request").stderr
    os.remove("copy.c")
    assert "the disassembly" in perf_db("report", "-d", "copy.db", "annotate", "request").stderr


@pytest.mark.parametrize("database", ["trace.db", "fast.db"])
def test_inlined_frames_have_the_exact_self_costs(database):
    shown = Counter()
    for row in rows("-d", database, "top", "--inline", "-n", 0, "--dso", database[:-3]):
        shown[row["function"]] += row["self_insns"]
    assert +shown == +Counter(dict(sqlite3.connect(database).execute(
        "SELECT function, sum(insns) FROM lines_view WHERE dso = ? GROUP BY 1", [database[:-3]])))
    assert shown["checksum"] and shown["mix"]


def test_a_callee_hangs_from_the_inlined_function_that_calls_it():
    assert [(row["caller"], row["calls"]) for row in rows("callers", "flush", "--inline")] == [
        ("log_it", 6), ("checksum", 2)]
    done = perf_db("report", "flamegraph", "--inline", "--folded")
    assert "main;retry;request;checksum;mix " in done.stdout and "averages" in done.stderr
    assert by("function", rows("-d", "fast.db", "diff", "trace.db", "--inline"))["mix"]


def test_coverage_of_a_part_of_a_run_is_flagged():
    assert not perf_db("report", "coverage").stderr
    perf_db("run", "--only", "request", "-o", "part.db", "./trace")
    assert "lacks the start" in perf_db("report", "-d", "part.db", "coverage").stderr
    perf_db("run", "--only", "main", "-o", "main.db", "./trace")
    assert "lacks the program's exit" in perf_db("report", "-d", "main.db", "coverage").stderr


def test_a_function_that_was_only_inlined_is_found():
    assert "was inlined" in perf_db("report", "syscalls", "mix", status=1).stderr
    assert [row["caller"] for row in rows("callers", "mix")] == ["checksum"]
    assert rows("tree", "checksum")[0]["function"] == "checksum"
    assert "was inlined" in perf_db("report", "calls", "mix", status=1).stderr
    perf_db("report", "-d", "fast.db", "diff", "trace.db", "mix", "--fail-above", 1, status=4)


def test_the_code_of_one_call():
    call = rows("calls", "request")[1]["id"]
    lines = by("line", rows("annotate", "request", "--call", call))
    assert [lines[line_of(comment)]["executions"] for comment in ("mixes", "three in four")
            ] == [40, 30]
    assert lines[line_of("decides")]["taken"] == "25%"
    assert [row["iterations"] for row in rows("loops", "--call", call)] == [40]
    top = by("function", rows("top", "--inline", "--call", call))
    assert top["mix"]["self_insns"] * 1040 == by(
        "function", rows("top", "--inline"))["mix"]["self_insns"] * 40


@pytest.mark.parametrize("words", ["lines --dso fast", "loops --dso fast", "annotate request"])
def test_a_part_that_is_the_whole_gives_the_same_rows(words):
    def counts(*scope):
        return sorted(map(str, rows("-d", "fast.db", *words.split(), *scope)))

    assert counts("--comm", "fast") == counts()


def test_a_database_from_before_lines():
    shutil.copy("trace.db", "old.db")
    sqlite3.connect("old.db").executescript(
        "DROP TABLE lines; DROP TABLE inlines; DROP TABLE blocks; DROP TABLE inline_calls")
    for words in ["lines"], ["annotate", "request"], ["top", "--inline"]:
        assert "export it again" in perf_db("report", "-d", "old.db", *words, status=1).stderr
    assert rows("-d", "old.db", "callers", "flush")


def test_a_sampled_recording():
    if stock_perf("record", "-g", "-e", "cpu-clock:u", "-c", "10000", "-o", "perf.data", "sh", "-c",
                  "for i in $(seq 60); do ./trace; done", status=None).returncode:
        pytest.skip("perf may not sample here")
    db = export(output="sampled.db")
    period = scalar(db, "SELECT sum(period) FROM samples_view JOIN samples USING (id) "
                        "WHERE symbol = 'request'")
    for words in (["lines", "-n", 0], ["annotate"], ["annotate", "--asm"],
                  ["annotate", "--comm=trace"]):
        assert period == sum(row["period"] or 0
                             for row in rows("-d", "sampled.db", words[0], "request", *words[1:]))
    top = by("function", rows("-d", "sampled.db", "--inline", "-n", 0))
    assert period == sum(top[name]["self_period"]
                         for name in ("request", "checksum", "mix", "log_it") if name in top)
