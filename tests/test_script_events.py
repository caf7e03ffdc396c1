# SPDX-License-Identifier: GPL-2.0-or-later
"""The handlers and modules of perf's Python API give what they give under stock perf."""
import pytest

from support import BTS, PT, corpus, perf_db, record
from support.scripting import (both, needs_python, sampled, script, stock_script, traced, values,
                               write_script)

pytestmark = needs_python

# perf 6.1 has fewer keys than 6.12, another size of attr, and another "no data source".
DUMP_EVENTS = """
    def process_event(event):
        event["attr"] = event["attr"][:4]
        event["sample"]["values"] = len(event["sample"]["values"])
        print(event)
"""
IMPORTS = """
        import os, sys
        sys.path.append(os.environ["PERF_EXEC_PATH"] +
                        "/scripts/python/Perf-Trace-Util/lib/Perf/Trace")
        from Core import *
        from perf_trace_context import *
"""


def assert_covers(ours, stock, ignored=()):
    """Whatever stock perf gives, we give too."""
    if isinstance(stock, dict):
        for key in stock.keys() - set(ignored):
            assert_covers(ours[key], stock[key], ignored)
    elif isinstance(stock, (list, tuple)):
        assert len(ours) == len(stock)
        for pair in zip(ours, stock):
            assert_covers(*pair, ignored)
    else:
        assert ours == stock


def assert_same_events(*argv, ignored=()):
    ours, stock = map(values, both(*argv, "-s", write_script(DUMP_EVENTS)))
    assert stock
    assert_covers(ours, stock, ["datasrc", *ignored])


def test_sample_dict():
    sampled("-e", "cpu-clock:u", "-g", "--user-regs=ax,sp", "--intr-regs=ip,bp", rounds=22)
    # perf's symbols start at file offsets, ours at ELF addresses.
    assert_same_events(ignored=["start", "end"])


@pytest.mark.parametrize("event", [BTS, PT])
def test_branch_dict(event):
    traced(event)
    assert_same_events("--itrace=b", ignored=["datasrc_decode"])


def test_branch_stack_dict():
    assert_same_events("-i", corpus("google_perf_data_converter/perf.data.branch-4.14"),
                       ignored=["dso_map_start", "dso_map_end"])


def test_tracepoint_handlers():
    sampled("-e", "raw_syscalls:*,sched:sched_process_exec,sched:sched_process_exit")
    ours, stock = both("-s", write_script(IMPORTS + """
        def raw_syscalls__sys_enter(name, context, *rest):
            print(name, rest, common_pc(context), trace_flag_str(common_flags(context)),
                  common_lock_depth(context))

        def raw_syscalls__sys_exit(name, context, cpu, s, ns, pid, comm, chain, id, ret, event):
            print(id, ret, event["ev_name"], event["sample"]["time"], event["raw_buf"])

        def trace_unhandled(name, context, fields):
            print(name, sorted(fields.items()))
    """))
    assert ours == stock
    assert any("sched__sched_process_exec" in line for line in ours)


def test_names_of_flags_and_symbols():
    sampled("-e", "filelock:flock_lock_inode", command=["flock", "lock", "true"])
    ours, stock = both("-s", write_script(IMPORTS + """
        def trace_unhandled(name, context, fields):
            for field in fields.keys() & {"type", "fl_type"}:
                print(symbol_str(name, field, fields[field]))
            for field in fields.keys() & {"flags", "fl_flags"}:
                print(flag_str(name, field, fields[field]))
    """))
    assert ours == stock
    assert ours[:2] == ["F_WRLCK", "FL_FLOCK | FL_SLEEP"]


def test_context_switches():
    recording = corpus("google_perf_data_converter/perf.data.intel_pt-4.14")
    ours, stock = both("-i", recording, "--no-itrace", "-s", write_script("""
        def context_switch(*arguments):
            print(arguments[:9])
    """))
    assert ours == stock and ours


def test_throttles():
    recording = corpus("google_perf_data_converter/perf.data.hw_and_sw-3.4")
    ours, stock = both("-i", recording, "-s", write_script("""
        def throttle(*arguments): print("off", arguments[1:])
        def unthrottle(*arguments): print("on", arguments[1:])
    """))
    assert ours == stock and ours


def test_instruction_and_source_of_a_sample():
    traced(BTS)
    ours, stock = both("-s", write_script("""
        from perf_trace_context import *

        def trace_begin():
            print(perf_set_itrace_options(perf_script_context, "r"))

        def process_event(event):
            if event.get("symbol") == "fibonacci":
                print(perf_sample_insn(perf_script_context), event["sample"]["flags"],
                      perf_sample_srcline(perf_script_context)[1],
                      perf_sample_srccode(perf_script_context)[1:])
    """))
    assert ours == stock
    assert ours[1].startswith(r"b'\xc3' br")


def test_the_users_itrace_wins():
    traced(BTS)
    lines = script("""
        from perf_trace_context import *
        print(perf_set_itrace_options(perf_script_context, "c"))
        def process_event(event): print(event["sample"]["flags"])
    """, "--itrace=b").stdout.split()
    assert lines[0] == "1" and "br" in lines


def test_context_outside_a_sample_raises():
    traced(BTS)
    assert "RuntimeError" in script("""
        import perf_trace_context
        def trace_end(): perf_trace_context.perf_sample_insn(perf_script_context)
    """, status=1).stderr


@pytest.mark.parametrize("arguments", [[], ["--", "--include-tid", "--kernel"]])
def test_stackcollapse(arguments):
    sampled("-e", "cpu-clock:u", "-g", rounds=22)
    ours, stock = both("-s", stock_script("stackcollapse.py"), *arguments)
    assert ours == stock
    assert any("start;fibonacci;fibonacci" in line for line in ours)


@pytest.mark.parametrize("name, expected", [
    ("syscall-counts.py", "sched_yield"), ("syscall-counts-by-pid.py", "sched_yield"),
    ("failed-syscalls-by-pid.py", "EBADF")])
def test_system_call_scripts(name, expected):
    pytest.importorskip("audit")
    sampled("-e", "raw_syscalls:*")
    ours, stock = both("-s", stock_script(name))
    assert ours == stock
    assert any(expected in line for line in ours)


def test_intel_pt_events():
    traced(PT)
    ours, stock = both("-s", stock_script("intel-pt-events.py"))
    assert ours == stock
    assert len(ours) > 400


@pytest.mark.parametrize("option", ["--insn-trace", "--src-trace"])
def test_intel_pt_events_for_each_instruction(option):
    traced(PT)
    # _start has no line, and perf names a file for it all the same.
    ours, stock = ([line for line in lines if " _start+" not in line]
                   for lines in both("-s", stock_script("intel-pt-events.py"), "--", option))
    assert ours == stock
    assert len(ours) > 2000


def test_perfs_scripts_are_found_by_name():
    stock_script("stackcollapse.py")
    traced(BTS)
    assert perf_db("script", "-s", "stackcollapse").stdout.startswith("program ")


@pytest.mark.parametrize("handler", ["process_event", "sample_table"])
def test_handlers_leak_no_objects(handler):
    record("/bin/true", event=BTS)
    calls, growth = script(f"""
        import sys
        perf_db_export_mode = {handler == "sample_table"}
        calls = 0

        def {handler}(*arguments):
            global calls, early
            calls += 1
            if calls == 100:
                early = sys.getallocatedblocks()

        def trace_end(): print(calls, sys.getallocatedblocks() - early)
    """, "--itrace=b").stdout.split()
    assert int(calls) > 10_000 and int(growth) < 1000
