# SPDX-License-Identifier: GPL-2.0-or-later
"""What other users may read of a recording, and what a core leaves out."""
import os
import signal
from pathlib import Path

import pytest

from support import PERF_DB, compile_program, need, perf_db, record, run
from support.mock_intel import MockIntel
from support.sampling import need_sampling


def pages_in(core):
    data = Path(core).read_bytes()
    return "".join(letter for letter in "ABCDEFG" if letter.encode() * 4096 in data)


# B and E are marked MADV_DONTDUMP. F is shared anonymous memory, and G a shared file.
@pytest.mark.parametrize("dump_filter, dumped", [("0x33", "ACDF"), ("0x31", "ACD"),
                                                 ("0x3b", "ACDFG"), ("0x32", "F")])
def test_a_core_leaves_out_what_the_kernel_would(dump_filter, dumped):
    program = compile_program("secrets.c")
    record(program, dump_filter, flags=["--core", "core"], status=128 + signal.SIGILL)
    assert pages_in("core") == dumped
    assert "SIGILL" in perf_db("crash", "core").stdout


def test_a_core_leaves_it_out_under_perf_too():
    machine = MockIntel()
    machine.record("--core", "core", compile_program("secrets.c"), "0x33", status=None)
    assert machine.recording() and pages_in("core") == "ACDF"


def test_gdb_reads_the_memory_around_a_hidden_page():
    need("gdb")
    program = compile_program("secrets.c", "-g")
    record(program, "0x33", flags=["--core", "core"], status=128 + signal.SIGILL)
    questions = [word for page in range(4) for word in ("-ex", f"output/c pages[{page} * 4096]")]
    shown = run("gdb", "-q", "-nx", "-batch", *questions, program, "core").stdout
    assert [letter for letter in "ABCD" if f"'{letter}'" in shown] == ["A", "C", "D"]


@pytest.mark.parametrize("output", ["empty", "link"])
@pytest.mark.parametrize("flags", ["--engine software", "-e cpu-clock:u"])
def test_an_empty_file_of_the_same_name_becomes_private(flags, output):
    if "cpu-clock" in flags:
        need_sampling()
    Path("empty").touch()
    os.chmod("empty", 0o666)
    os.symlink("empty", "link")
    perf_db("record", *flags.split(), "-o", output, "--", "true")
    assert os.stat(output).st_size and os.stat(output).st_mode & 0o777 == 0o600


def test_another_users_empty_file_is_not_written_into():
    need("setpriv")
    if os.getuid():
        pytest.skip("giving a file away needs root")
    Path("perf.data").touch()
    os.chmod("perf.data", 0o666)
    os.link("perf.data", "theirs")
    os.chown("theirs", 12345, 12345)
    run("setpriv", "--bounding-set=-all", PERF_DB, "record", "--engine", "software", "true")
    assert os.stat("perf.data").st_mode & 0o777 == 0o600 and not os.stat("theirs").st_size
