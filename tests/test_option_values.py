# SPDX-License-Identifier: GPL-2.0-or-later
"""Values as people type them, and filters that match nothing."""
import sqlite3

import pytest

from support import PT, compile_program, export, perf_db, record, scalar


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("values")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        compile_program("known_costs.c", "-O0", "-g")
        record("./program", event=PT)
        export()
    return folder


def kept_calls(folder, *flags):
    done = perf_db("export", "-f", "--no-samples", "-i", folder / "perf.data", *flags)
    return scalar(sqlite3.connect("trace.db"), "SELECT count(*) FROM calls WHERE id"), done.stderr


@pytest.mark.parametrize("plain, typed", [
    ("1500us", ["1.5MS", "1.5 ms", " 1.5ms ", "1.5\u00a0msec", "0.0015 S"]),
    ("10us", ["10 us", "10\u00b5s", "10 \u03bcs", "10US"]),
    ("10000", ["10,000", " 10000", "1e4"])])
def test_units(folder, plain, typed):
    def timeline(amount):
        return perf_db("report", "-d", folder / "trace.db", "timeline", "--sql",
                       "--min-duration", amount).stdout

    assert {timeline(amount) for amount in typed} == {timeline(plain)} != {timeline("1")}
    assert kept_calls(folder, "--min-cost", typed[0]) == kept_calls(folder, "--min-cost", plain)


@pytest.mark.parametrize("amount", ["1,5ms", "10,00", "10 u s", "ms", "-1", "nan", "1e99", ""])
def test_what_is_no_amount(amount):
    assert "--min-cost takes" in perf_db("export", "--min-cost", amount, status=2).stderr


@pytest.mark.parametrize("line", [
    "report --format CSV", "report TOP --by Branches --sort TOTAL", "report --by INSTRUCTIONS",
    "query --format JSON SELECT(1)", "script -F IP,Sym", "script --itrace=i100US -F ip"])
def test_keywords_in_any_case(folder, line):
    plain = line.lower().replace("-f ", "-F ").replace("select", "SELECT")
    assert perf_db(*line.split(), cwd=folder).stdout == perf_db(*plain.split(), cwd=folder).stdout


def test_keywords_of_run():
    perf_db("run", "--engine", "Software", "--columns", "BRANCHES", "--", "/bin/true")
    columns = [row[1] for row in sqlite3.connect("trace.db").execute("PRAGMA table_info(samples)")]
    assert "ip" in columns and "weight" not in columns


def test_a_time_that_matches_nothing_says_when_the_recording_is(folder):
    first = scalar(sqlite3.connect(folder / "trace.db"), "SELECT min(time) FROM samples WHERE id")
    count, said = kept_calls(folder, "--time", "0.1, 0.2s")
    assert count == 0 and "--time kept no rows" in said and f"from {first // 10**9}." in said
    count, said = kept_calls(folder, "--time", f"{first // 10**9},")
    assert count and not said


def test_under_a_function_of_one_file(folder):
    heavy = kept_calls(folder, "--under=heavy")
    for place in "program", "known_costs.c", "programs/known_costs.c":
        assert kept_calls(folder, "--under", f"heavy@{place}") == heavy
    assert kept_calls(folder, "--under", "exit@libc") == kept_calls(folder, "--under", "exit")
    for place in "libc.so.6", "costs.c", "prog":
        count, said = kept_calls(folder, "--under", f"heavy@{place}")
        assert count == 0 and "--under kept no rows" in said
