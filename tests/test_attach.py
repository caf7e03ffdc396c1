# SPDX-License-Identifier: GPL-2.0-or-later
"""-p, -D and --duration trace a part of a process's life, and leave it as it was."""
import contextlib
import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from support import BTS, BUILD, PERF_DB, PT, export, need, open_db, perf_db, run, scalar, wait_until
from support.attach import (RECORD, attach, attach_cases, call_chain, finish, footprint, has_engine,
                            order, recording, running, started, threads_of)
from support.engine import branches, calls_of, stock_branches, trace_errors
from support.scripting import is_sanitized

NOBODY = 65534
SYS_PAUSE = 34
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def stacks_in_calls(db):
    """For each thread that never returned from a system call: the call and its stack."""
    return [(name, call_chain(db, path)) for name, path in db.execute(
        "SELECT name, call_path_id FROM syscalls WHERE result IS NULL AND id")]


def callers(db, name):
    return [row[0] for row in db.execute(
        "SELECT DISTINCT caller FROM call_edges_view WHERE callee = ?", [name])]


def test_a_busy_program_is_the_same_after_200_attaches():
    with running("busy") as program:
        untraced = finish(program)
    with running("busy", "nice", "-19") as program:
        for _ in range(10 if is_sanitized() else 200):  # a sanitized recorder is slow to start
            attach(program.pid, "-N", seconds=.002)
            assert not has_engine(program.pid)
        assert finish(program) == untraced


@pytest.mark.parametrize("event", [PT, BTS])
def test_stock_perf_finds_the_same_branches(event):
    with running("obey") as program, recording(program.pid, "-e", event):
        for letter in "ctct":
            order(program, letter)
    db = export()
    assert branches(db) == stock_branches()
    assert (calls_of(db, "counted"), trace_errors(db)) == (4, [])
    assert sorted(callers(db, "counted")) == ["count_once", "obey"]
    assert callers(db, "obey") == ["main"]


@pytest.mark.parametrize("flags", [[], ["--last", 1000]], ids=["all", "last"])
def test_blocked_threads_notice_nothing_and_show_their_calls(flags):
    with running("blocked") as program:
        before = footprint(program.pid)
        names = [(thread / "comm").read_text().strip() for thread in threads_of(program.pid)]
        for _ in range(3):
            attach(program.pid, *flags)
            assert footprint(program.pid) == before
        assert finish(program) == ""
    stacks = stacks_in_calls(export())
    assert sorted(call for call, _ in stacks) == sorted(
        "read" if name == "cases" else name for name in names)
    for _, stack in stacks:
        assert stack[0] == "_start" or "clone" in stack[0], stack
        assert any(name.startswith(("in_", "wait_for_end")) for name in stack), stack


def test_a_sleep_goes_on_where_it_was():
    """If each attach began it again, it would never end."""
    with running("sleeping") as program:
        for _ in range(300):
            if program.poll() is not None:
                break
            attach(program.pid, seconds=.1, status=None)
        assert program.poll() == 0 and finish(program) == ""


def test_a_handler_may_be_entered_on_one_side_and_left_on_the_other():
    with running("in_handler") as program:
        before = footprint(program.pid)
        with recording(program.pid):
            assert [order(program, "x"), order(program, "x")] == ["ready", "ready"]
        assert order(program, "x") == "ready" and footprint(program.pid) == before
        assert finish(program) == ""
    db = export()
    assert (calls_of(db, "counted"), callers(db, "counted")) == (2, ["interrupted"])
    assert callers(db, "wait_in_handler") == ["kill"] and trace_errors(db) == []


def test_generated_code_has_its_name_and_its_callers():
    with running("generated") as program:
        wait_until(lambda: has_engine(program.pid))
        for _ in range(3):
            attach(program.pid, seconds=.05)
        assert finish(program) == "7\n"
    assert callers(export("--totals-only"), "spin") == ["run_generated"]


def test_a_thread_that_logs_nothing_is_left_too():
    with running("generated") as program:
        done = perf_db(*RECORD, "-p", program.pid, "--duration", .01, "--only", "counted")
        assert done.stderr.count("warning") == 1 and "no call of the function" in done.stderr
        assert "perf-db log" not in Path(f"/proc/{program.pid}/maps").read_text()
        assert finish(program) == "7\n"


def test_only_trigger_and_capture_work_on_a_running_process():
    flags = ["--only", "counted", "--capture", "counted:int", "--trigger", "counted>1ns"]
    with running("obey") as program:
        before = footprint(program.pid)
        with recording(program.pid, *flags) as recorder:
            order(program, "c")
            assert "saved the trace" in recorder.stderr.readline()
        assert footprint(program.pid) == before
    db = export()
    assert db.execute("SELECT name FROM functions_view WHERE calls").fetchall() == [("counted",)]
    assert ("counted", "arg0") in db.execute("SELECT symbol, name FROM captures_view")


def test_a_moment_shows_a_deadlock():
    with running("deadlock") as program:
        footprint(program.pid)
        perf_db("run", "--engine", "software", "-p", program.pid, "--duration", .1)
    _, *waiters = perf_db("report", "stacks").stdout.strip().split("\n\n")
    for name, stack in zip(["transfer", "audit"], waiters, strict=True):
        assert re.search(rf"blocked .* in futex.* lock_both .* {name} .* start_thread ", stack,
                         re.S), stack


def test_children_and_new_programs_are_traced_and_left():
    with running("obey") as program:
        with recording(program.pid):
            assert [order(program, letter) for letter in "cmec"] == ["0", "0", "ready", "0"]
            child = int(order(program, "f"))
            wait_until(lambda: Path(f"/proc/{child}/syscall").read_text().startswith("34 "))
        assert not has_engine(program.pid) and not has_engine(child)
        assert finish(program) == f"{attach_cases()}\n"
    db = export()
    assert (calls_of(db, "counted"), trace_errors(db)) == (3, [])


def test_the_keeper_cleans_up_after_a_killed_recorder():
    with running("blocked") as program:
        before = footprint(program.pid)
        for _ in range(3):
            with recording(program.pid) as recorder:
                recorder.kill()
                recorder.wait()
        wait_until(lambda: footprint(program.pid) == before)
        assert finish(program) == ""


def stop_if_idle(keeper, pid):
    """Stops the keeper, unless it has the process or a child under ptrace: see attach.md."""
    os.kill(keeper, signal.SIGSTOP)
    wait_until(lambda: all(" T " in (task / "stat").read_text() for task in threads_of(keeper)))
    for process in pid, *run("pgrep", "-P", pid, status=None).stdout.split():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            if "TracerPid:\t0" not in Path(f"/proc/{process}/status").read_text():
                os.kill(keeper, signal.SIGCONT)
                return False
    return True


def kill_recorder_and_keeper(pid):
    with recording(pid) as recorder:
        keeper = int(run("pgrep", "-P", recorder.pid).stdout)
        wait_until(lambda: stop_if_idle(keeper, pid))
        os.kill(keeper, signal.SIGKILL)
        recorder.kill()
        recorder.wait()


def test_the_next_attach_cleans_up_after_a_killed_keeper():
    with running("blocked") as program:
        before = footprint(program.pid)
        kill_recorder_and_keeper(program.pid)
        attach(program.pid)
        assert footprint(program.pid) == before and finish(program) == ""


def test_a_process_goes_on_if_the_keeper_is_killed_too():
    with running("busy") as program:
        untraced = finish(program)
    with running("busy") as program:
        kill_recorder_and_keeper(program.pid)
        wait_until(lambda: "perf-db log" not in Path(f"/proc/{program.pid}/maps").read_text())
        attach(program.pid)
        assert finish(program) == untraced


def test_the_recording_ends_with_the_process():
    with running("obey") as program, recording(program.pid) as recorder:
        finish(program)
        assert finish(recorder) == ""
    assert scalar(export(), "SELECT count(*) FROM syscalls WHERE name = 'exit_group'") == 1


def test_a_process_that_is_stopped_meanwhile_stays_so():
    with running("blocked") as program:
        before = footprint(program.pid)
        with recording(program.pid):
            program.send_signal(signal.SIGSTOP)
            os.waitid(os.P_PID, program.pid, os.WSTOPPED)
        wait_until(lambda: "State:\tT" in Path(f"/proc/{program.pid}/status").read_text())
        assert "kill -CONT" in attach(program.pid, status=1).stderr
        program.send_signal(signal.SIGCONT)
        assert footprint(program.pid) == before
        assert finish(program) == ""


def test_ctrl_z_does_not_hold_the_process_up():
    with running("obey") as program, recording(program.pid) as recorder:
        recorder.send_signal(signal.SIGTSTP)
        assert [order(program, "t") for _ in range(3)] == ["0"] * 3
        recorder.send_signal(signal.SIGCONT)


def test_a_filter_ends_the_trace_and_prevents_the_next():
    with running("obey") as program:
        before = footprint(program.pid)
        with recording(program.pid) as recorder:
            assert order(program, "s") == "0"
            assert "runs on untraced: its seccomp" in recorder.communicate(timeout=60)[1]
        assert "SystemCallFilter" in attach(program.pid, status=1).stderr
        assert footprint(program.pid) == before


@pytest.mark.parametrize("limit", ["--as=12000000", "--nofile=4"])
def test_an_attach_that_fails_halfway_is_undone(limit):
    need("prlimit")
    with running("obey") as program:
        size = int(Path(f"/proc/{program.pid}/statm").read_text().split()[0]) * 4096
        run("prlimit", "--pid", program.pid, limit.replace("12000000", str(size + (2 << 20))))
        before = footprint(program.pid)
        assert "no memory or descriptor" in attach(program.pid, status=1).stderr
        assert footprint(program.pid) == before and order(program, "c") == "0"


def test_only_one_can_record_or_debug():
    need("strace")
    with running("obey") as program:
        with recording(program.pid):
            assert "another perf-db" in attach(program.pid, "-o", "other", status=1).stderr
        with started("strace", "-p", program.pid) as strace:
            assert "attached" in strace.stderr.readline()
            assert f"strace (process {strace.pid}) is tracing it" in attach(program.pid,
                                                                            status=1).stderr


@needs_root
def test_an_ordinary_user_attaches_or_is_told_how_to():
    nobody = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    for name in ("perf-db", "perf-db-engine"):
        shutil.copy(BUILD / name, attach_cases().parent)
    folder = attach_cases().parent / "home"
    folder.mkdir()
    os.chown(folder, NOBODY, NOBODY)

    def try_as_nobody(pid, status):
        return run("../perf-db", *RECORD, "-qN", "-p", pid, "--duration", .01, cwd=folder,
                   status=status, **nobody).stderr

    with running("obey") as program:
        assert "belongs to user 0; run perf-db as that user" in try_as_nobody(program.pid, 1)
    with running("obey", **nobody) as program:
        assert try_as_nobody(program.pid, 0) == ""
        order(program, "d")
        assert "PR_SET_DUMPABLE; run perf-db with sudo" in try_as_nobody(program.pid, 1)


@needs_root
def test_a_process_in_another_pid_namespace():
    need("unshare")
    with running("blocked", "unshare", "--pid", "--mount-proc", "--kill-child") as program:
        pid = int(run("pgrep", "-P", program.pid).stdout)
        before = footprint(pid)
        attach(pid)
        assert footprint(pid) == before and finish(program) == ""
    assert ["in_poll" in stack for call, stack in stacks_in_calls(export())
            if call == "poll"] == [True]


def test_run_takes_a_list_from_pidof_and_a_command_as_its_timer():
    with running("obey") as one, running("obey") as other:
        perf_db("run", "--engine", "software", "-p", f"{one.pid} {other.pid}\n", "--", "grep",
                "-q", "perf-db log", f"/proc/{other.pid}/maps")
        recorded = {pid for pid, in open_db().execute("SELECT pid FROM threads")}
        assert recorded >= {one.pid, other.pid}


def test_a_command_runs_natively_after_its_duration():
    with running("obey", PERF_DB, *RECORD, "-q", "--duration", "500ms", "env") as recorder:
        pid = int(run("pgrep", "-P", recorder.pid, "cases").stdout)
        wait_until(lambda: not has_engine(pid))
        order(recorder, "c")
        assert finish(recorder) == f"{attach_cases()}\n"
    db = export()
    assert calls_of(db, "counted") == 0
    assert scalar(db, "SELECT name FROM syscalls WHERE id ORDER BY time LIMIT 1") == "brk"


def test_a_command_and_its_children_run_natively_until_the_delay():
    with running("obey", PERF_DB, *RECORD, "-q", "-D", 1000) as recorder:
        pid = int(run("pgrep", "-P", recorder.pid, "cases").stdout)
        child = int(order(recorder, "f"))
        was_native = not has_engine(pid)
        wait_until(lambda: all("perf-db log" in Path(f"/proc/{each}/maps").read_text()
                               for each in (pid, child)))
        wait_until(lambda: Path(f"/proc/{child}/syscall").read_text().startswith(f"{SYS_PAUSE} "))
        order(recorder, "c")
        finish(recorder)
    db = export()
    assert not was_native or calls_of(db, "counted") == 1
    assert callers(db, "obey") == ["main"]
    assert ("pause",) in db.execute("SELECT name FROM syscalls_view WHERE pid = ?", [child])


def test_a_command_that_ends_before_the_delay_keeps_its_status():
    done = perf_db(*RECORD, "-q", "-D", "1min", "sh", "-c", "exit 7", status=7)
    assert "the recording is empty" in done.stderr


def test_perf_is_stopped_after_the_duration():
    need("perf")
    if run("perf", "record", "-e", "cpu-clock", "true", status=None).returncode:
        pytest.skip("this user may not sample")
    with running("generated") as program:
        perf_db("record", "-e", "cpu-clock", "-p", program.pid, "--duration", .2)
        finish(program)
    assert scalar(export(), "SELECT count(*) FROM samples WHERE id")
    done = perf_db("record", "-e", "cpu-clock", "--duration", .01, "sleep", 1)
    assert "Events disabled" in done.stderr


def test_a_process_with_restartable_sequences_is_refused():
    Path("p.c").write_text(r"""
        #include <sys/prctl.h>
        #include <unistd.h>
        asm(".pushsection __rseq_cs, \"aw\"; .quad 0; .popsection");
        int main(void) { prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); write(1, "\n", 1); pause(); }
        """)
    run("gcc", "p.c", "-o", "p")
    with started("./p") as program:
        program.stdout.readline()
        before = footprint(program.pid)
        assert "restartable sequences" in attach(program.pid, status=1).stderr
        assert footprint(program.pid) == before
