# SPDX-License-Identifier: GPL-2.0-or-later
"""From a real crash to its explanation, with nothing but the core and the binaries."""
import os
import re
import signal
from pathlib import Path

import pytest

from support import BTS, PROGRAMS, PT, compile_program, export, perf_db, record, run, scalar

WRAPPED, WHOLE = 2000, 2000000

# The signal, the fault address, the end of the stack, and the very last branch.
CRASHES = {
    "null": (signal.SIGSEGV, 0, ["null", "main"], r"call +main\S* at \S+ -> null"),
    "wild": (signal.SIGSEGV, 0x1234567, ["0x1234567", "wild", "main"],
             r"call +wild\S* at \S+:{wild} -> 0x1234567 \(not mapped\)"),
    "call-zero": (signal.SIGSEGV, 0, ["0x0", "wild", "main"],
                  r"call +wild\S* at \S+:{wild} -> 0x0 \(not mapped\)"),
    "smash": (signal.SIGSEGV, 0x4141414141, ["smash", "main"],
              r"return +smash\S* at \S+:{smash} -> 0x4141414141 \(not mapped\)"),
    "abort": (signal.SIGABRT, None, ["abort", "give_up", "main"], r".*pthread_kill.*"),
    "overflow": (signal.SIGSEGV, None, ["overflow"] * 20,
                 r"call +overflow\S* at \S+:{overflow} -> overflow ×\d+"),
    "runaway": (signal.SIGSEGV, None, ["runaway"] * 20,
                r"call +runaway\S* at \S+:{runaway} -> runaway ×\d+"),
    "thread": (signal.SIGSEGV, 0, ["null", "doomed"], r"call +doomed\S* at \S+ -> null"),
}
LINES = {name: number
         for number, line in enumerate((PROGRAMS / "crasher.c").read_text().splitlines(), 1)
         for name in re.findall(r"line of (\w+)", line)}


@pytest.fixture(scope="module")
def crasher(tmp_path_factory):
    output = tmp_path_factory.mktemp("crasher") / "crasher"
    return compile_program("crasher.c", "-g", "-O0", "-pthread", output=output)


@pytest.mark.parametrize("event, last", [(BTS, WRAPPED), (BTS, WHOLE), (PT, WRAPPED), (PT, WHOLE)])
@pytest.mark.parametrize("how", CRASHES)
def test_crash_shows_how_it_got_there(crasher, how, event, last):
    number, address, stack, last_branch = CRASHES[how]
    record(crasher, how, event=event, flags=["--last", last, "--core", "core"], status=128 + number)
    for path in Path().glob("perf.data*"):
        os.remove(path)

    text = perf_db("crash", "core").stdout
    assert f"died of {number.name}" in text
    assert address is None or f"Fault address: {address:#x}\n" in text
    assert " ".join(stack) in " ".join(re.findall(r"^  #\d+ +(\S+)", text, re.M))
    assert re.fullmatch(last_branch.format(**LINES), text.splitlines()[-1].strip())

    db = export(recording="core")
    assert scalar(db, "SELECT signal FROM crash_view") == number
    assert scalar(db, "SELECT value FROM trace_info WHERE key = 'trace_gaps'") == 0
    began_at_start = scalar(db, "SELECT count(*) FROM functions_view WHERE name = '_start'")
    assert bool(began_at_start) == (last == WHOLE)


def test_frames_have_the_lines_of_their_calls(crasher):
    record(crasher, "abort", flags=["--core", "core"], status=128 + signal.SIGABRT)
    assert re.search(rf"#\d+ +give_up at \S*crasher.c:{LINES['give_up']}\n",
                     perf_db("crash", "core").stdout)
    assert "give_up" in perf_db("script", "-i", "core").stdout


@pytest.mark.parametrize("how", ["overflow", "runaway"])
def test_endless_recursion_is_as_deep_in_pt_as_in_bts(crasher, how):
    calls = []
    for event in BTS, PT:
        # With its addresses at random, the stack would have a little more room in one run.
        record("setarch", "-R", crasher, how, event=event, status=128 + signal.SIGSEGV)
        db = export("-f", "--no-samples")
        calls.append(scalar(db, "SELECT calls FROM functions_view WHERE name = ?", how))
    assert calls[0] == calls[1] > 100


def test_a_division_by_zero_has_the_programs_own_address(crasher):
    record(crasher, "divide", flags=["--last", WRAPPED, "--core", "core"],
           status=128 + signal.SIGFPE)
    db = export(recording="core")
    assert scalar(db, "SELECT symbol FROM crash_view WHERE fault_address = ip") == "divide"
    assert "): crashed\n" in perf_db("report", "stacks").stdout


def test_a_database_is_not_taken_for_a_recording():
    record("true")
    export()
    for command in "crash", "script":
        assert "a database, not a recording" in perf_db(command, "-i", "trace.db", status=1).stderr


def test_a_core_that_is_cut_before_its_trace_says_so(crasher):
    record(crasher, "null", flags=["--last", WRAPPED, "--core", "core"],
           status=128 + signal.SIGSEGV)
    for size in 20000, 500, 100, 64:
        os.truncate("core", size)
        assert f"cut short at offset {size}" in perf_db("crash", "core", status=1).stderr
    os.truncate("core", 40)
    assert "cut short" in perf_db("crash", "core", status=1).stderr


@pytest.mark.parametrize("path", ["core", "perf.data"])
def test_a_cut_is_never_taken_for_a_run_without_a_crash(crasher, path):
    record(crasher, "null", flags=["--last", WRAPPED, "--core", "core"],
           status=128 + signal.SIGSEGV)
    whole, recording_size = Path(path).read_bytes(), os.path.getsize("perf.data")
    for missing in [8, 40, *range(100, recording_size - 8, recording_size // 12)]:
        Path("cut").write_bytes(whole[:-missing])
        done = perf_db("crash", "cut", status=None)
        assert done.returncode in (1, 3) and "cut short" in done.stderr, missing
        assert "no crash" not in done.stderr
        assert ("SIGSEGV" in done.stdout) == (done.returncode == 3)


def test_a_repeated_branch_is_one_line():
    Path("loop.s").write_text(".globl main\nmain: mov $1001, %ecx\n1: dec %ecx; jnz 1b; ud2\n")
    run("gcc", "-z", "noexecstack", "loop.s", "-o", "loop")
    record("./loop", status=128 + signal.SIGILL)
    heading, call, loop = perf_db("crash", "-n", 2, "perf.data").stdout.splitlines()[-3:]
    assert heading.startswith("The last 1001 of ") and call.endswith("-> main")
    assert re.fullmatch(r" +if +main\+0x7 in loop -> main\+0x5 ×1000", loop)


def test_a_recording_without_a_crash_says_how_to_make_one(crasher):
    record(crasher)
    assert "record --core" in perf_db("crash", "perf.data", status=1).stderr
