# SPDX-License-Identifier: GPL-2.0-or-later
"""What record asks of perf on an Intel machine, which tests/support/mock_intel.py imitates."""
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import BTS, PERF_DB, ROOT, compile_program, export, perf_db, scalar
from support.mock_intel import MockIntel
from support.sampling import need_sampling
from support.uprobes import need_uprobes

COMMAND = ["--", "/bin/true"]


@pytest.mark.parametrize("cpus, memlock_kb, aux", [(4, 8192, 512), (8, 8192, 256), (16, 8192, 128),
                                                   (64, 8192, 128), (8, 64, 64)])
def test_the_trace_gets_the_most_that_the_budget_allows(cpus, memlock_kb, aux):
    machine = MockIntel(cpus, memlock_kb)
    assert machine.record(*COMMAND).stderr == ""
    trial, real = machine.calls()
    assert (trial["aux"], real["aux"], real["fits_twice"]) == (aux, aux, False)


@pytest.mark.parametrize("cpus, aux", [(4, 512), (8, 256), (64, 128)])
@pytest.mark.parametrize("flags", ["--last 100000", "--core core"])
def test_a_flight_recorder_fits_the_budget(flags, cpus, aux):
    machine = MockIntel(cpus)
    message = machine.record(*flags.split(), *COMMAND).stderr
    trial, real = machine.calls()
    assert "--snapshot=e" in trial["flags"] and trial["aux"] == real["aux"] == aux
    assert ("ulimit -l" in message and "--engine software" in message) == (cpus > 4)


def test_a_small_flight_recorder_takes_only_what_it_needs():
    machine = MockIntel()
    assert machine.record("--last", 1000, *COMMAND).stderr == ""
    assert machine.recording()["aux"] == 8


@pytest.mark.parametrize("options", [{}, {"privileged": True}], ids=["user", "container-root"])
def test_rings_shrink_until_the_kernel_takes_them(options):
    machine = MockIntel(pages_in_use=1032)
    machine.record(*COMMAND, **options)
    assert not machine.recording()["refused"] and machine.recording()["aux"] == 64


def test_each_thread_of_an_attached_process_has_its_share():
    script = ("import sys, threading\n"
              "for _ in range(5):\n"
              "    threading.Thread(target=threading.Event().wait, daemon=True).start()\n"
              "print(flush=True); sys.stdin.read()")
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as target:
        target.stdout.readline()
        machine = MockIntel(paranoid=1)
        machine.record("-e", BTS, "-p", target.pid)
    assert not machine.recording()["refused"] and not machine.recording()["fits_twice"]


def test_the_users_ring_sizes_are_kept_and_tried():
    machine = MockIntel()
    machine.record("-m", ",16", *COMMAND)
    assert [call["aux"] for call in machine.calls()] == [16, 16]

    machine = MockIntel()
    message = machine.record("-m", ",4096", *COMMAND).stderr
    assert "-m ,4096" in message and "ulimit -l" in message and "software engine" in message
    assert not machine.recording()


def test_the_limit_of_a_bts_snapshot_is_named():
    machine = MockIntel(cpus=64, paranoid=1)
    message = machine.record("-e", BTS, "--last", 1000000, *COMMAND).stderr
    assert machine.recording()["aux"] == 1024 and "BTS snapshot" in message and "4 MiB" in message


@pytest.mark.parametrize("event, paranoid, needed", [("intel_pt//u", 3, 2), (BTS, 2, 1)])
@pytest.mark.parametrize("engine, status", [("auto", 0), ("hardware", 1)])
def test_paranoia_is_named(event, paranoid, needed, engine, status):
    done = MockIntel(paranoid=paranoid).record("-e", event, "--engine", engine, *COMMAND,
                                               status=status)
    assert f"perf_event_paranoid at {needed} or less (it is {paranoid})" in done.stderr


@pytest.mark.parametrize("meltdown", ["Mitigation: PTI", "Not affected"])
def test_page_table_isolation_is_named(meltdown):
    message = MockIntel(pmus=["intel_pt"], meltdown=meltdown).record("-e", BTS, *COMMAND).stderr
    assert "no intel_bts PMU" in message
    assert ("page-table isolation" in message) == ("PTI" in meltdown)


@pytest.fixture
def marked_program():
    Path("marks.c").write_text('#include <perf_db.h>\nint main(void) { perf_db_mark("here"); }\n')
    return compile_program(Path("marks.c").resolve(), f"-I{ROOT}/include")


@pytest.mark.parametrize("flags", [[], ["--counters", "instructions"]], ids=["found", "asked-for"])
def test_markers_without_uprobes_choose_the_software_engine(marked_program, flags):
    machine = MockIntel()
    message = machine.record(*flags, marked_program).stderr
    assert "markers need root" in message and "software engine" in message
    assert not machine.recording()
    assert scalar(export(), "SELECT text FROM markers_view") == "here"


@pytest.mark.parametrize("flags", [["--engine", "hardware"], ["--switch-events"]], ids=" ".join)
def test_markers_are_dropped_where_only_hardware_will_do(marked_program, flags):
    machine = MockIntel()
    assert "recording without markers" in machine.record(*flags, marked_program).stderr
    assert machine.recording()
    assert "markers need root" in machine.record(*flags, "--counters", "", marked_program,
                                                 status=1).stderr


@pytest.mark.parametrize("counters, warns", [("branch", True), ("i", True), ("branches,inst", True),
                                             ("branches2", True), ("branches", False),
                                             ("instructions:u, branches,", False)])
def test_counters_that_the_software_engine_lacks_are_named(counters, warns):
    done = perf_db("record", "-q", "--engine", "software", "--counters", counters, *COMMAND)
    assert (counters in done.stderr) == warns


@pytest.fixture
def hybrid():
    need_uprobes()
    cpus = sorted(os.sched_getaffinity(0))
    kinds = {"cpu_core": f"{cpus[0]},900-903", "cpu_atom": f"{cpus[-1]}-{cpus[-1] + 3}"}
    return MockIntel(core_kinds=kinds), cpus


@pytest.mark.parametrize("counters, member, cpu", [
    ("page-faults,cycles", "cpu_core/cycles,name='cycles'", 0),
    ("branch-misses:u", "cpu_core/branch-misses,name='branch-misses:u'", 0),
    ("cycles,cpu_atom/instructions/", "cpu_atom/cycles,name='cycles'", -1),
    ("page-faults,sched:sched_switch,msr/tsc/", None, None)])
def test_hybrid_counters_keep_the_command_on_their_cores(hybrid, counters, member, cpu):
    machine, cpus = hybrid
    done = machine.record("-e", "cpu-clock", "--counters", counters, "--", sys.executable, "-c",
                          "import os; print(sorted(os.sched_getaffinity(0)))", privileged=True)
    group = machine.recording()["flags"][-1]
    assert done.stdout == f"{[cpus[cpu]] if member else cpus}\n"
    assert ("hybrid" in done.stderr) == bool(member) == ("cpu_" in group)
    assert (member or "") in group and "cpu_core/page-faults" not in group


def test_hybrid_counters_of_two_kinds_are_refused(hybrid):
    done = hybrid[0].record("-e", "cpu-clock", "--counters", "cpu_core/cycles/,cpu_atom/cycles/",
                            *COMMAND, privileged=True, status=1)
    assert "cannot mix cpu_core and cpu_atom" in done.stderr


@pytest.mark.parametrize("given, passed", [
    ("-S", "--snapshot"), ("-Se64K", "--snapshot=e64K"), ("--aux-sample=4096", "--aux-sample=4096"),
    ("--control=fifo:a,b", "--control fifo:a,b"), ("--overwrite", "--overwrite")])
def test_flags_of_trace_hardware_go_to_perf(given, passed):
    machine = MockIntel()
    machine.record(given, "/bin/true")
    assert " ".join(machine.recording()["flags"]).endswith(passed)
    assert passed.split("=")[0].split()[0] in perf_db("record", "--engine", "software", given,
                                                      "true", status=1).stderr


def wait_for(condition):
    for _ in range(2000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


SAMPLED = ["-e", "cpu-clock:u", "--no-bpf-event"]


def test_sigusr2_switches_the_output():
    need_sampling()
    with subprocess.Popen([PERF_DB, "record", *SAMPLED, "--switch-output", "--", "sh", "-c",
                           "echo; read line; exit 7"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as recorder:
        recorder.stdout.readline()
        wait_for(lambda: recorder.send_signal(signal.SIGUSR2) or list(Path().glob("perf.data.*")))
        time.sleep(0.02)  # the names count hundredths of a second
    assert recorder.returncode == 7
    parts = sorted(Path().glob("perf.data.*"))
    assert len(parts) > 1 and scalar(export(recording=parts[-1]), "SELECT count(*) FROM threads")
    assert "recorded nothing" in perf_db("record", "-o", "other", "-e", "no-such-event",
                                         "--switch-output", "true", status=1).stderr


@pytest.mark.parametrize("argv", ["run", "record --core core"])
def test_switching_outputs_is_refused_where_one_is_needed(argv):
    assert "--switch-output" in perf_db(*argv.split(), "--switch-output", "true", status=2).stderr


def test_run_removes_a_recording_that_is_a_folder():
    need_sampling()
    perf_db("run", *SAMPLED, "--threads", "true")
    assert os.listdir() == ["trace.db"]


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_run_leaves_nothing_after_sigkill(kill):
    with subprocess.Popen([PERF_DB, "run", "--engine", "software", "sh", "-c", "echo; read line"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          start_new_session=True) as runner:
        runner.stdout.readline()
        assert os.listdir()
        kill(runner.pid, signal.SIGKILL)
        wait_for(lambda: not os.listdir())
