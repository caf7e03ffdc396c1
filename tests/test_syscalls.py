# SPDX-License-Identifier: GPL-2.0-or-later
"""The tables of system calls, from the engine and from tracepoints."""
import re
import struct
from collections import defaultdict
from pathlib import Path

import pytest

from support import BTS, PT, compile_program, export, need, perf_db, record, run, scalar, stock_perf
from support import perf_data as pd
from support.perf_data import Event, PerfData

both_events = pytest.mark.parametrize("event", [BTS, PT])
STRACE_LINE = re.compile(r"^\[ *(\d+)\] (\w+)\((.*)\) += (\S+)(?: (E\w+))?", re.M)
# These give addresses and ids, which differ from run to run. The engine refuses rseq.
VARYING = {"brk", "mmap", "set_tid_address", "getpid", "rseq"}
VARIADIC = {"futex", "fcntl", "openat", "prctl", "mremap"}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_program("system_calls.c", "-g", "-O1", "-pthread",
                           output=tmp_path_factory.mktemp("calls") / "calls")


def strace(*command, flags=()):
    """Each call's number, name, arguments, result and error."""
    need("strace")
    if run("strace", "-o", "/dev/null", "true", status=None).returncode:
        pytest.skip("ptrace is forbidden here")
    run("strace", "-n", "-o", "strace", "-s", 999, *flags, *command)
    return STRACE_LINE.findall(Path("strace").read_text())


@both_events
@pytest.mark.parametrize("command", [["/bin/ls", "-l", "/etc/passwd", "/usr/bin/env"],
                                     ["/usr/bin/env", "sqlite3", "new.db", "CREATE TABLE t(a)"]])
def test_the_calls_are_those_that_strace_sees(command, event):
    def fresh():
        Path("new.db").unlink(missing_ok=True)
        return command

    _, *raw = strace(*fresh(), flags=["-e", "raw=all"])
    _, *decoded = strace(*fresh(), flags=["-e", "trace=%file"])
    record(*fresh(), event=event)
    db = export()
    ours = db.execute("SELECT number, name, result, error, arg0, arg1, arg2, arg3, arg4, arg5"
                      " FROM syscalls_view ORDER BY id").fetchall()
    assert [row[:2] for row in ours] == [(int(call[0]), call[1]) for call in raw]
    for (_, name, result, error, *args), theirs in zip(ours, raw):
        their_args, their_result, their_error = theirs[2:]
        their_args = [int(arg, 0) for arg in their_args.split(", ") if arg]
        assert 6 - args.count(None) == len(their_args) or name in VARIADIC, name
        if name in ("read", "write", "pread64", "pwrite64"):
            assert (args[0], args[2]) == (their_args[0], their_args[2])
        if name != "rseq":
            assert error == (their_error or None), name
        if name not in VARYING and not error:
            assert result == (None if their_result == "?" else int(their_result, 0)), name
    assert db.execute("SELECT name, path FROM syscalls WHERE path NOT NULL").fetchall() == [
        (name, args.split('"')[1]) for _, name, args, *_ in decoded if name != "getcwd"]


@both_events
def test_paths_are_kept_and_buffers_are_not(program, event):
    record(program, "paths", event=event)
    db = export()
    assert db.execute("SELECT name, path, path2, error FROM syscalls WHERE id >"
                      " (SELECT id FROM syscalls WHERE name = 'write')").fetchall() == [
        ("rename", "a \\xff\n'file", "renamed", None), ("rename", "", "second", "EFAULT"),
        ("chdir", None, None, "EFAULT"), ("rmdir", "x" * 2000 + "...", None, "ENAMETOOLONG"),
        ("syscall_9999", None, None, "ENOSYS"), ("exit_group", None, None, None)]
    secret = Path("renamed").read_bytes()
    assert len(secret) == 8 and secret not in Path("perf.data").read_bytes()
    assert "a \\xff\\x0a'file" in perf_db("report", "syscalls", "--list=slowest", "-n0").stdout


def test_registers_that_an_operation_ignores_are_not_kept(program):
    theirs = strace(program, "variadic")[-10:-1]
    record(program, "variadic")
    ours = export().execute("SELECT arg0, arg1, arg2, arg3, arg4, arg5 FROM syscalls").fetchall()
    assert ours[-8][2:] == (1, 0, 0, 7) and b"A" * 8 not in Path("perf.data").read_bytes()
    # strace skips the unused one in the middle.
    assert [6 - args.count(None) - (args == ours[-8]) for args in ours[-10:-1]] == [
        call[2].count(", ") + 1 for call in theirs]


@both_events
def test_each_is_tied_to_its_call_in_every_kind_of_database(program, event):
    record(program, "requests", event=event)
    assert "READ" not in stock_perf("script", "--itrace=e", "--show-task-events").stdout
    db = export()
    assert db.execute(
        "WITH requests AS MATERIALIZED (SELECT id FROM calls_view WHERE symbol = 'request')"
        "SELECT s.name, s.symbol, x.symbol, (SELECT count(*) FROM requests WHERE id <= c.id)"
        " FROM syscalls_view s JOIN calls c ON c.id = s.call_id"
        " AND c.call_path_id = s.call_path_id AND s.sample_id BETWEEN c.call_id AND c.return_id"
        " JOIN samples_view x ON x.id = s.sample_id WHERE s.duration > 1e8 AND s.name GLOB '*sleep'"
        " OR s.path = 'missing'").fetchall() == [
            ("clock_nanosleep",) * 3 + (4,), ("access",) * 3 + (4,), ("access",) * 3 + (5,)]
    sql = "SELECT * FROM syscalls_view; SELECT * FROM syscall_totals; SELECT * FROM last_stacks"
    plain = perf_db("query", sql).stdout
    for flags in ["--compact"], ["--no-samples"], ["--totals-only"]:
        perf_db("export", "-f", *flags)
        assert perf_db("query", sql).stdout == plain


def test_the_call_is_final_after_an_ambiguous_jump(program):
    record(program, "jump")
    assert scalar(export(), """
        WITH RECURSIVE up(id) AS (SELECT call_id FROM syscalls WHERE name = 'getppid'
                                  UNION SELECT parent_id FROM calls JOIN up USING (id))
        SELECT count(*) FROM up JOIN calls_view USING (id) WHERE symbol = 'level'""") == 3


@both_events
def test_interrupted_calls_are_as_under_strace(program, event):
    theirs = strace(program, "interrupted", flags=["-e", "trace=read,write,rt_sigreturn"])
    record(program, "interrupted", event=event)
    ours = export().execute("SELECT name, error, symbol FROM syscalls_view"
                            " WHERE name IN ('read', 'write', 'rt_sigreturn')").fetchall()[-7:]
    assert [row[0] for row in ours] == [call[1] for call in theirs[-7:]]
    assert [error for name, error, _ in ours if name == "read"] == ["ERESTARTSYS", None, "EINTR"]


def test_children_have_their_own_calls():
    record("sh", "-c", "/bin/true; /bin/false; exec /no/such", status=127)
    calls = defaultdict(list)
    for pid, *call in export().execute(
            "SELECT pid, name, coalesce(path, arg0), result FROM syscalls_view"
            " WHERE name IN ('execve', 'exit_group') ORDER BY time"):
        calls[pid].append(tuple(call))
    assert list(calls.values()) == [[("execve", "/bin/true", 0), ("exit_group", 0, None)],
                                    [("execve", "/bin/false", 0), ("exit_group", 1, None)],
                                    [("execve", "/no/such", -2), ("exit_group", 127, None)]]


@both_events
def test_a_ring_keeps_the_newest(program, event):
    record(program, "seek", 30000, event=event, flags=["--last", 2000])
    db = export()
    offsets = [offset for offset, in db.execute("SELECT arg1 FROM syscalls WHERE name = 'lseek'")]
    assert 20 < len(offsets) < 2000 and offsets == list(range(30000 - len(offsets), 30000))
    assert abs(len(offsets) - scalar(db, "SELECT calls FROM functions_view WHERE name GLOB"
                                         " '*lseek*' ORDER BY calls DESC")) <= 1


def test_a_remark_of_any_size_is_harmless():
    data = PerfData()
    whole = struct.pack("<QqiBBH", 5, -2, 2, 0, 200, 0) + struct.pack("<6Q", *range(6)) + b"a\0b"

    def remark(payload, time, kind=1):
        return data.sideband(8, struct.pack("<IIQIHH", pd.PID, pd.PID, 0, 0x4b4d5250, kind,
                                            len(payload)) + pd.padded(payload), time)

    Path("perf.data").write_bytes(data.file(data.samples(1) + remark(whole, 8, kind=999) + b"".join(
        remark(whole[:size], 9) for size in range(len(whole) + 1))))
    rows = list(export().execute("SELECT name, duration, error, arg5, path, path2 FROM syscalls"))
    assert len(rows) == len(whole) + 1 - 24 and rows[-1] == ("open", 4, "ENOENT", 5, "a", None)


def tracepoints(calls, arch=b"x86_64", order="<", vdso=0x7f << 40):
    """`calls` are (time, tid, number, then six arguments or one result)."""
    fields = pd.USUAL | pd.IDENTIFIER | pd.RAW
    enter, leave = (Event(fields, pd.TRACEPOINT, config, id=config) for config in (7, 8))
    data = PerfData(enter, leave, order=order)
    number = ("long id", 8, 1)
    data.features[6] = data.string(arch)
    data.features[1] = data.tracing_data([
        pd.tracepoint_format([number, ("unsigned long args[6]", 48, 0)], '""', "sys_enter", 7),
        pd.tracepoint_format([number, ("long ret", 8, 1)], '""', "sys_exit", 8)], b"raw_syscalls")
    records = data.mmap(b"[vdso]", vdso)
    for time, tid, *values in calls:
        event = leave if len(values) == 2 else enter
        raw = data.pack(f"HHi{len(values)}q4x", event.id, 0, tid, *values)
        records += data.sample(1, time, data.pack("I", len(raw)) + raw, event, tid=tid)
    Path("perf.data").write_bytes(data.file(records))
    return export()


@pytest.mark.parametrize("order", "<>")
def test_tracepoints_are_paired_by_thread(order):
    db = tracepoints([(10, 1, 59, 0), (20, 1, 56, 1, 2, 3, 4, 5, 6), (25, 2, 56, 0),
                      (26, 2, 202, 4096, 128, 2, 0, 0, 0), (30, 1, 56, 2),
                      (40, 1, 0, 3, 8192, 9, 7, 7, 7), (50, 1, 0, -11),
                      (60, 1, 15, *[0] * 6), (65, 1, -1, 8),
                      (70, 1, 39, *[0] * 6), (80, 1, 3, 4, *[0] * 5), (126, 1, 3, 0)], order=order)
    assert db.execute("SELECT tid, time, duration, name, arg0, arg3, result, error"
                      " FROM syscalls_view ORDER BY time").fetchall() == [
        (1, 10, None, "execve", None, None, 0, None), (1, 20, 10, "clone", 1, 4, 2, None),
        (2, 26, 100, "futex", 4096, 0, None, None), (1, 40, 10, "read", 3, None, -11, "EAGAIN"),
        (1, 60, 5, "rt_sigreturn", None, None, 8, None),
        (1, 70, None, "getpid", None, None, None, None), (1, 80, 46, "close", 4, None, 0, None)]
    assert "blocked for 100 ns in futex(0x1000, wait)" in perf_db("report", "stacks").stdout


@pytest.mark.parametrize("arch, vdso, name", [
    (b"aarch64", 1 << 40, "read"), (b"x86_64", 1 << 40, "uname"), (b"x86_64", 1 << 31, "dup2"),
    (b"i686", 1 << 31, "dup2"), (b"vax", 1 << 31, "syscall_63")])
def test_names_follow_the_architecture(arch, vdso, name):
    db = tracepoints([(1, 1, 63, 0)], arch, vdso=vdso)
    assert scalar(db, "SELECT name FROM syscalls") == name
