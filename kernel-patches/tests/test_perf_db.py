# SPDX-License-Identifier: GPL-2.0-or-later
"""perf-db on the software PMU, and on the cores that the kernel writes."""
import signal

import pytest

import support
from guest import SERIES, quote
from support import BTS, BUILD, PERF_DB, ROOT, compile_program, export, perf_db, run, scalar
from traces import RECORD, branches, freestanding, record

CALLS = ("SELECT count(*) FROM calls JOIN call_paths ON call_paths.id = call_path_id"
         " JOIN symbols ON symbols.id = symbol_id WHERE name = ?")


def engine(db):
    return scalar(db, "SELECT value FROM trace_info WHERE key = 'engine'")


def exported_branches(db):
    return db.execute("SELECT ip, to_ip FROM samples WHERE id ORDER BY id").fetchall()


def crashing_pie():
    return compile_program(SERIES / "tests/programs/crashes.c", "-O1", "-g", "-fPIE", "-pie",
                           "-Wno-array-bounds", "-Wl,-z,now")


def test_stock_perf_with_our_script_gives_call_counts(guest, program):
    record(guest, program("calls.c"), 1234)
    answer = guest.shell(f"""
        perf script -s {ROOT}/scripts/python/export-to-sqlite.py /tmp/$$.db branches calls >&2
        sqlite3 /tmp/$$.db "{CALLS.replace('?', "'counted'")}" """)
    assert answer.stdout == "1234\n"


def test_the_pmu_and_the_engine_agree(guest):
    program = freestanding()
    record(guest, program)
    support.record(program, event=BTS, output="engine.data")
    assert len(branches()) > 2000
    assert branches() == branches("engine.data") == exported_branches(export())


@pytest.mark.parametrize("case, function, count", [
    ("raised_signals", "handler", 10), ("timer_signals", "handler", 2), ("forks", "fork", 1)])
def test_call_trees_from_the_pmu(guest, program, case, function, count):
    record(guest, program("behaviour.c", "-mno-red-zone"), case)
    db = export()
    assert scalar(db, "SELECT sum(calls) FROM functions_view WHERE name LIKE ?",
                  function) == count
    assert db.execute("SELECT caller, calls FROM call_edges_view WHERE callee = 'counted'"
                      ).fetchall() == [("main", 100)]
    # BTS does not follow a child, and the database must say so.
    assert db.execute("SELECT kind FROM trace_errors WHERE id").fetchall() == (
        [("untraced",)] if case == "forks" else [])


# Busybox is static, and lies at the same addresses as the program.
@pytest.mark.parametrize("launchers", [["env"], ["busybox", "env"], ["/bin/busybox", "env"] * 2],
                         ids=["dynamic", "static", "twice"])
def test_each_side_of_an_exec_has_its_own_code(guest, program, launchers):
    # perf adds build ids only where it can map its output, and the vdso needs one.
    record(guest, *launchers, program("calls.c"), 1234, flags="-o /tmp/perf.data")
    guest.run("cp", "/tmp/perf.data", ".")
    db = export()
    assert not db.execute("SELECT * FROM trace_errors WHERE id").fetchall()
    assert scalar(db, CALLS, "counted") == 1234


def test_record_picks_the_pmu(guest, program):
    done = guest.run(PERF_DB, "record", "-e", BTS, "--", program("calls.c"), 1234)
    db = export()
    assert done.stdout == "done\n" and engine(db) != "software"
    assert scalar(db, CALLS, "counted") == 1234


def test_record_last_picks_the_pmu(guest, program):
    calls = program("calls.c")
    guest.run(PERF_DB, "record", "-e", BTS, "--last", 1000, "--", calls, 100_000)
    db = export()
    assert engine(db) != "software" and 1000 <= len(exported_branches(db)) < 100_000
    assert exported_branches(db)[-1][1] == 0  # the exit


def test_record_last_with_a_core(guest):
    guest.run(PERF_DB, "record", "-e", BTS, "--last", 1000, "--core", "core", "--", crashing_pie(),
              status=128 + signal.SIGSEGV)
    assert engine(export(recording="core")) != "software"
    assert "go_wrong" in perf_db("crash", "core").stdout


def record_as_ordinary_user(guest, memlock_kb, program, *arguments, flags=""):
    """The user may not pass through the host's folders, so it works in one of its own."""
    script = f"""
        cd $(mktemp -d); mkdir build; mount --bind {BUILD} build; cp {program} program; chown 1000 .
        ulimit -l {memlock_kb}
        HOME=$PWD PERF_BUILDID_DIR=$PWD/.debug setpriv --reuid 1000 --regid 1000 --clear-groups \\
            build/perf-db record -e {BTS} {flags} -- ./program {quote(*arguments)}
        cp -r perf.data $OLDPWD; cp -r .debug ~"""
    return guest.run("unshare", "-m", "bash", "-ec", script).stderr


def test_an_ordinary_user_gets_the_largest_ring_allowed(guest, program):
    record_as_ordinary_user(guest, 8192, program("calls.c"), 1234)
    assert " -m 128,2048 " in run("perf", "report", "-f", "--header-only").stdout
    db = export()
    assert engine(db) != "software" and scalar(db, CALLS, "counted") == 1234


def test_an_ordinary_users_flight_recorder_fits_the_limit(guest, program):
    message = record_as_ordinary_user(guest, 64, program("calls.c"), 1234, flags="--last 100000")
    assert "a ring of 512 KiB" in message and "ulimit -l" in message
    db = export()
    assert engine(db) != "software" and scalar(db, CALLS, "counted") == 1234


def test_an_ordinary_user_gets_markers_from_the_software_engine(guest):
    message = record_as_ordinary_user(guest, 8192, PERF_DB, "mark", "here")
    db = export()
    assert "markers need root" in message and engine(db) == "software"
    assert scalar(db, "SELECT text FROM markers_view") == "here"


def test_record_falls_back_where_stock_perf_records_nothing(amd_guest, program):
    done = amd_guest.run(PERF_DB, "record", "-e", BTS, "--", program("calls.c"), 1234)
    db = export()
    assert done.stdout == "done\n" and "perf record" in done.stderr and engine(db) == "software"
    assert scalar(db, CALLS, "counted") == 1234


@pytest.mark.parametrize("flags", ["--snapshot=e -m ,4", "-m ,4"], ids=["snapshot", "drained"])
def test_crash_and_export_read_the_kernels_core(guest, flags):
    program = crashing_pie()
    guest.shell(f"""
        ulimit -c unlimited
        {RECORD} {flags} --no-buildid-cache -- {program} || true
        mv /tmp/core.{program.name}.* core; rm -f /tmp/core.*""")
    db = export(recording="core")
    assert db.execute("SELECT signal, symbol FROM crash_view").fetchall() == [
        (signal.SIGSEGV, "store")]
    assert not db.execute("SELECT * FROM trace_errors WHERE id").fetchall()
    trace = exported_branches(db)
    assert len(trace) > 600 and trace[-600:] == branches()[-600:]
    assert scalar(db, "SELECT count(*) FROM functions_view WHERE dso = '[vdso]'")
    shown = perf_db("crash", "core").stdout
    assert all(word in shown for word in ("SIGSEGV", "0x10", "go_wrong", "crashes.c:"))
    assert "go_wrong" in run("gdb", "-q", "-nx", "-batch", "-ex", "bt", program, "core").stdout


def test_mark_with_counters(guest):
    guest.run(PERF_DB, "record", "-e", "cpu-clock", "--counters", "page-faults,task-clock", "--",
              "sh", "-c", f"{PERF_DB} mark here")
    assert sorted(export().execute("SELECT text, counter FROM markers_view WHERE value")) == [
        ("here", "page-faults"), ("here", "task-clock")]
