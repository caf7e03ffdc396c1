# SPDX-License-Identifier: GPL-2.0-or-later
"""The software engine's trace, held to the single-stepped CPU and to stock perf."""
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import (BTS, PERF_DB, PT, compile_program, export, need, perf_db, record, run,
                     scalar, sqlite_workload, stock_perf)
from support.engine import (branches, calls_of, engine_cases, single_step, stock_branches, taken,
                            trace_errors)

both_events = pytest.mark.parametrize("event", [BTS, PT])
INSTRUCTIONS_OF = ("SELECT c.insn_count FROM calls c JOIN call_paths p ON p.id = call_path_id"
                   " JOIN symbols s ON s.id = symbol_id WHERE name = ? ORDER BY c.id")


@pytest.fixture(scope="module")
def stepped(request, tmp_path_factory):
    """A program, its instructions as the CPU ran them, and where each can fall through to."""
    program = compile_program(request.param, "-O2", "-static", "-nostdlib", "-fno-stack-protector",
                              output=tmp_path_factory.mktemp("stepped") / "program")
    return program, *single_step(program)


@both_events
@pytest.mark.parametrize("stepped", ["freestanding.c", "every_branch.c"], indirect=True)
def test_branches_and_instructions_are_the_cpus(stepped, event):
    program, path, _, following = stepped
    record(program, event=event)
    db = export()
    assert len(taken(path, following)) > 2000
    assert list(branches(db).values()) == [taken(path, following)]
    assert list(stock_branches().values()) == [taken(path, following)]
    assert scalar(db, "SELECT sum(insn_count) FROM samples") == len(path)


@both_events
@pytest.mark.parametrize("stepped", ["every_branch.c"], indirect=True)
def test_markers_count_what_the_cpu_did(stepped, event):
    program, path, code, following = stepped
    record(program, event=event)
    db = export()
    counts = [n + 1 for n, at in enumerate(path) if re.fullmatch(r"xchg +%rbx,%rbx", code[at])]
    values = "SELECT value FROM markers_view WHERE counter = ? ORDER BY time"
    assert len(counts) == 20
    assert [value for value, in db.execute(values, ["instructions"])] == counts
    assert [value for value, in db.execute(values, ["branches"])] == [
        len(taken(path[:count], following)) for count in counts]
    if event == PT:
        before = "SELECT count(*) FROM samples WHERE ip AND to_ip AND branch_type AND time < ?"
        for time, value in db.execute("SELECT time, value FROM markers_view"
                                      " WHERE counter = 'branches'").fetchall():
            assert scalar(db, before, time) == value


@both_events
@pytest.mark.parametrize("case, calls", [(["threads", 20000], 60000), (["processes"], 58),
                                         (["faults"], 5)], ids=["threads", "processes", "faults"])
def test_stock_perf_follows_it_too(event, case, calls):
    record(engine_cases(), *case, event=event)
    db = export()
    assert calls_of(db, "counted") == calls and not trace_errors(db)
    assert branches(db) == stock_branches()


def test_a_real_program_takes_under_two_bytes_a_branch():
    need("sqlite3")
    record(*sqlite_workload(1000))
    db = export("--no-samples")
    assert not trace_errors(db)
    assert os.path.getsize("perf.data") < 2 * scalar(db, "SELECT sum(self_branches)"
                                                     " FROM functions_view")


def test_counters_stay_exact_across_faults():
    record(engine_cases(), "faults")
    db = export()
    (start, _), (end, delta) = db.execute("SELECT time, delta FROM markers_view"
                                          " WHERE counter = 'instructions' ORDER BY time")
    assert delta == scalar(db, "SELECT sum(insn_count) FROM samples WHERE time BETWEEN ? AND ?",
                           start, end)


def test_a_long_row_of_forward_branches():
    record(engine_cases(), "forward", 500)
    assert 500 * 3001 <= scalar(export("--no-samples"), "SELECT self_branches FROM functions_view"
                                " WHERE name = 'forward'") <= 500 * 3001 + 2


def test_threads_have_their_names():
    record(engine_cases(), "threads", 1)
    assert {"one", "two", "three", "engine_cases"} <= {
        name for name, in export().execute("SELECT comm FROM comms")}


def test_time_advances_between_system_calls():
    record(engine_cases(), "work", 100000)
    assert scalar(export(), "SELECT count(DISTINCT time) FROM samples") > 1000


@both_events
def test_generated_code_is_saved_as_it_changes(event):
    os.remove(record(engine_cases(), "generated", 6, event=event).stdout.strip())
    db = export()
    assert [n for n, in db.execute(INSTRUCTIONS_OF, ["in_place"])] == [4, 5, 6] * 2
    assert [n for n, in db.execute(INSTRUCTIONS_OF, ["through_alias"])] == [11, 10, 9] * 2
    assert not trace_errors(db)


@both_events
def test_code_patched_in_a_file_is_saved(event):
    record(engine_cases(), "patch", event=event)
    assert [n for n, in export().execute(INSTRUCTIONS_OF, ["patched"])] == [5, 2]


@pytest.mark.parametrize("event", ["intel_pt/ptw/u", "intel_pt/ptw=1,branch=0/u"])
def test_ptwrite_becomes_a_packet(event):
    payloads = [2**64 - 2, 6, 3, 0xfedcba9876543210, 77]
    record(engine_cases(), "ptwrites", event=event)
    text = stock_perf("script", "--itrace=we", "-F", "synth").stdout
    assert [int(word, 16) for word in re.findall(r"payload: (\w+)", text)] == payloads
    db = export()
    assert [value % 2**64 for value, in db.execute("SELECT payload FROM ptwrite")] == payloads
    assert calls_of(db, "counted") == ("branch=0" not in event) and not trace_errors(db)
    if "branch=0" in event:
        assert "has no branches" in perf_db("report", status=1).stderr


@both_events
def test_ptwrite_does_nothing_unless_asked_for(event):
    record(engine_cases(), "ptwrites", event=event)
    assert calls_of(export(), "counted") == 1
    assert "PTWRITE" not in stock_perf("script", "-D").stdout


@pytest.mark.parametrize("flag", ["-Wl,--build-id", "-Wl,--build-id=none"])
def test_a_recording_outlives_a_program_rewritten_in_place(flag):
    program = compile_program("engine_cases.c", "-D_GNU_SOURCE", "-O1", flag)
    record(program, "work", 12)
    program.write_bytes(Path("/bin/sh").read_bytes())
    assert calls_of(export(), "counted") == 12


def test_the_cache_is_perfs_and_has_the_debug_file():
    need("objcopy")
    program = compile_program("engine_cases.c", "-D_GNU_SOURCE", "-O1", "-DUNLIKE_THE_OTHERS", "-g",
                              "-Wl,--build-id=uuid")
    run("objcopy", "--only-keep-debug", program, "program.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=program.debug", program)
    record(program, "work", 12)
    program.unlink()
    os.remove("program.debug")
    assert calls_of(export(), "counted") == 12
    text = stock_perf("--buildid-dir", os.environ["PERF_BUILDID_DIR"], "script", "--itrace=ce",
                      "-F", "addr,sym").stdout
    assert text.count("counted") == 12 and "trace error" not in text


def test_a_program_in_other_namespaces_is_followed():
    need("unshare")
    unshare = ["unshare", "--user", "--map-root-user", "--mount", "--pid", "--fork"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("namespaces are forbidden here")
    os.mkdir("inside")
    program = compile_program("engine_cases.c", "-D_GNU_SOURCE", "-O1", "-Wl,--build-id=uuid")
    record(*unshare, "sh", "-ec",
           "mount -t tmpfs none inside; mv program inside; inside/program threads 5")
    assert not program.exists() and not os.listdir("inside")
    assert calls_of(export(), "counted") == 15


def test_only_the_programs_own_files_are_mapped():
    record("/bin/true")
    text = stock_perf("script", "--show-mmap-events", "--no-itrace").stdout
    assert sorted(Path(path).name for path in re.findall(r"r-xp (.*)", text)) == [
        "[vdso]", "ld-linux-x86-64.so.2", "libc.so.6", "true"]


def test_an_ordinary_user_can_record():
    if os.geteuid():
        pytest.skip("every test here runs as an ordinary user")
    with tempfile.TemporaryDirectory() as folder:
        for file in (PERF_DB, PERF_DB.with_name("perf-db-engine"), engine_cases()):
            shutil.copy(file, folder)
        os.chmod(folder, 0o777)
        run("./perf-db", "record", "--engine", "software", "-N", "--", "./engine_cases", "work", 3,
            user=65534, group=65534, cwd=folder)
        assert calls_of(export(recording=f"{folder}/perf.data"), "counted") == 3
