# SPDX-License-Identifier: GPL-2.0-or-later
"""record as a command: what the program sees, what the user is told, and what a kill leaves."""
import os
import resource
import shutil
import signal
import time
from pathlib import Path

import pytest

from support import (BTS, PERF_DB, PT, compile_program, export, need, perf_db, record, run, scalar,
                     stock_perf)
from support.engine import another_round, calls_of, conversation, engine_cases

no_trace_unit = pytest.mark.skipif(any(Path("/sys/bus/event_source/devices").glob("intel_[bp]t*")),
                                   reason="this machine has a trace unit")


def child_of(recorder):
    return int(run("pgrep", "-P", recorder.pid).stdout)


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 3", 3), ("kill -TERM $$", 143),
                                            ("kill -KILL $$", 137), ("kill -SEGV $$", 139)])
def test_the_status_is_the_programs(script, status):
    record("sh", "-c", script, status=status)
    assert os.listdir() == ["perf.data"]
    assert scalar(export(), "SELECT count(*) FROM crash_view") == (status == 139)


def test_the_standard_streams_are_the_programs():
    done = record("sh", "-c", "cat; echo problem >&2", flags=["-q"], input="text")
    assert (done.stdout, done.stderr) == ("text", "problem\n")


@pytest.mark.parametrize("extra", [{}, {"LD_PRELOAD": "libm.so.6"}], ids=["plain", "preload"])
@pytest.mark.parametrize("launcher",
                         [[], ["env", "env"], ["bash", "-c", 'exec -a other "$@"', "-"]],
                         ids=["directly", "after-exec", "renamed"])
def test_the_program_finds_what_it_would_untraced(launcher, extra):
    def ignore_and_block():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    environment = {"PATH": f"{engine_cases().parent}:/usr/bin:/bin", **extra,
                   "PERF_BUILDID_DIR": os.environ["PERF_BUILDID_DIR"],
                   "ASAN_OPTIONS": "verify_asan_link_order=0"}
    command = [*launcher, "engine_cases", "surroundings"]
    options = {"env": environment, "preexec_fn": ignore_and_block}
    assert record(*command, **options).stdout == run(*command, **options).stdout


def test_scripts_get_their_arguments():
    Path("script").write_text('#!/bin/sh\necho "$0" "$@"\n')
    os.chmod("script", 0o755)
    assert record("./script", "-e", "b c").stdout == "./script -e b c\n"


@no_trace_unit
def test_one_line_says_which_engine_records():
    line, = perf_db("record", "--", "true").stderr.splitlines()
    assert all(words in line for words in ("no intel_pt", "software engine", "user space only"))
    assert scalar(export(), "SELECT value FROM trace_info WHERE key = 'engine'") == "software"
    assert PT in stock_perf("evlist").stdout


def test_the_output_is_private_and_replaces_as_perf_does():
    Path("perf.data").write_text("older")
    record("true")
    assert Path("perf.data.old").read_text() == "older"
    assert os.stat("perf.data").st_mode & 0o777 == 0o600


def untraceable(kind):
    if kind == "setuid":
        shutil.copy("/bin/true", kind)
    elif kind == "32-bit":
        Path("start.s").write_text(".globl _start\n_start: mov $1, %eax; int $128\n")
        run("gcc", "-m32", "-static", "-nostdlib", "start.s", "-o", kind)
    else:
        Path(kind).write_text("#!/no/such/shell\n")
    os.chmod(kind, {"setuid": 0o4755, "Permission denied": 0o644}.get(kind, 0o755))
    return f"./{kind}"


@pytest.mark.parametrize("kind", ["setuid", "32-bit", "interpreter", "Permission denied"])
def test_a_program_that_cannot_be_traced_is_told_why(kind):
    os.rename(untraceable(kind), "subject")
    message = record("./subject", status=1).stderr
    assert "./subject" in message and kind in message and not Path("perf.data").exists()


def test_a_missing_program_leaves_the_older_recording():
    Path("perf.data").write_text("older")
    assert "nowhere: command not found" in record("nowhere", status=1).stderr
    assert Path("perf.data").read_text() == "older"


def test_a_child_that_cannot_be_traced_still_runs():
    done = record("sh", "-c", f"{untraceable('setuid')} && echo ran")
    assert done.stdout == "ran\n" and "./setuid runs untraced" in done.stderr


def test_an_instruction_that_the_engine_cannot_follow_lets_the_program_go():
    done = record(engine_cases(), "far")
    assert done.stdout == "landed\n" and "runs on untraced: it uses a far branch" in done.stderr
    assert export().execute("SELECT kind FROM trace_errors").fetchall() == [("untraced",)]


@pytest.mark.parametrize("flags, status, words", [
    (["--last", "0"], 2, "--last"),
    (["--engine", "steam"], 2, "steam"),
    (["--no-such-flag"], 2, "--no-such-flag"),
    (["-e", "intel_pt//k"], 1, "user space only"),
    (["-e", "intel_pt/bogus/u"], 1, "bogus"),
    (["-e", "intel_pt//u,cpu-clock"], 1, "alone"),
    (["-e", "cpu-clock"], 1, "cpu-clock"),
    (["-e", "cpu-clock", "--last", "5"], 1, "branch trace"),
    (["-p", "2147483647"], 1, "no such process"),
    (["-p", ""], 2, "process ids"),
    (["-a"], 1, "--all-cpus"),
    (["-D", "soon"], 2, "milliseconds"),
    (["--duration", "0"], 2, "above 0"),
    (["-b"], 1, "--branch-any"),
    (["-o", "no/folder/x"], 1, "no/folder/x"),
], ids=lambda value: value[0] if isinstance(value, list) else "")
def test_what_cannot_be_done_is_refused(flags, status, words):
    done = perf_db("record", "--engine", "software", *flags, "--", "touch", "ran", status=status)
    assert words in done.stderr and not os.listdir()


@no_trace_unit
def test_insisting_on_missing_hardware_fails():
    assert "no intel_bts PMU" in perf_db("record", "--engine", "hardware", "-e", BTS, "true",
                                         status=1).stderr


def test_a_full_disk_leaves_no_output_and_the_program_finishes():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8 << 20, 8 << 20))

    done = record("sh", "-c", f"{engine_cases()} work 1000000; echo finished", event=BTS,
                  preexec_fn=limit, status=1)
    assert "perf.data: File too large" in done.stderr
    assert done.stdout == "finished\n" and not os.listdir()


@pytest.mark.parametrize("event", [BTS, PT])
def test_a_killed_recorder_leaves_what_it_had_and_the_program_goes_on(event):
    with conversation(1000, event=event) as recorder:
        for _ in range(100):
            time.sleep(0.1)
            if calls_of(export(status=3), "counted") == 1000:
                break
        recorder.kill()
        recorder.wait()
        another_round(recorder)
    assert calls_of(export(status=3), "counted") == 1000


@pytest.mark.parametrize("event", [BTS, PT])
def test_a_killed_program_leaves_a_whole_recording(event):
    need("pgrep")
    with conversation(1000, event=event) as recorder:
        os.kill(child_of(recorder), signal.SIGKILL)
        assert recorder.wait() == 128 + signal.SIGKILL
    assert calls_of(export(), "counted") == 1000


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_the_recorder_goes_to_the_program(number):
    with conversation(1000) as recorder:
        recorder.send_signal(number)
        assert recorder.wait() == 128 + number
    assert calls_of(export(), "counted") == 1000


def test_a_process_that_outlives_the_command_runs_on():
    os.mkfifo("gate")
    done = run("sh", "-c", f"{PERF_DB} record --engine software -- "
               "sh -c '(read line <gate; /bin/echo $line) &' && echo later >gate")
    assert done.stdout == "later\n"
    assert scalar(export(), "SELECT value FROM trace_info WHERE key = 'complete'") == 1


@pytest.fixture
def sampling_allowed():
    if stock_perf("record", "-N", "-o", "/dev/null", "-e", "cpu-clock:u", "true",
                  status=None).returncode:
        pytest.skip("perf may not sample here")


def test_other_events_go_to_perf_with_its_flags(sampling_allowed):
    perf_db("record", "-e", "cpu-clock:u", "-F", 777, "-g", "-m", 16, "--", "sh", "-c",
            f"{engine_cases()} work 300000000; exit 5", status=5)
    attributes = stock_perf("evlist", "-v").stdout
    assert "777" in attributes and "CALLCHAIN" in attributes
    assert scalar(export(), "SELECT sum(self_period) FROM functions_view WHERE name = 'counted'")


def test_a_failure_of_perf_is_ours(sampling_allowed):
    assert "'perf record' failed" in perf_db("record", "-e", "no-such-event", "true",
                                             status=1).stderr
    assert not os.listdir()


def test_without_the_engine_the_message_says_how_to_get_it():
    shutil.copy(PERF_DB, ".")
    assert "without NO_VALGRIND" in run("./perf-db", "record", "--engine", "software", "true",
                                        status=1).stderr


@pytest.mark.parametrize("compiler, flags", [("gcc", ["-std=c89"]), ("g++", ["-xc++"]),
                                             ("clang", ["-O2"])])
def test_the_marker_header_compiles_anywhere(compiler, flags):
    need(compiler)
    Path("marks.c").write_text('#include <perf_db.h>\nint main(void) { perf_db_mark("here\\n");'
                               ' perf_db_mark(0); return 0; }\n')
    include = Path(__file__).parents[1] / "include"
    run(compiler, *flags, "-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{include}", "marks.c")
    run("./a.out")
    record("./a.out")
    assert export().execute("SELECT DISTINCT text FROM markers_view ORDER BY time").fetchall() == [
        ("here",), ("",)]


def test_a_static_program_needs_nothing_else():
    record(compile_program("engine_cases.c", "-D_GNU_SOURCE", "-static"), "threads", 4)
    assert calls_of(export(), "counted") == 12
