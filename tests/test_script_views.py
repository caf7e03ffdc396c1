# SPDX-License-Identifier: GPL-2.0-or-later
"""The views and filters of `perf script` print what stock perf prints."""
import re
from itertools import zip_longest
from pathlib import Path

import pytest

from support import (BTS, PROGRAMS, PT, compile_program, corpus, need, perf_db, record, run,
                     stock_perf)
from support.scripting import (both, freestanding_program, needs_python, sampled, script, traced,
                               write_script)

PUBLIC = "google_perf_data_converter"


def first_difference(ours, stock):
    return next((pair for pair in zip_longest(ours, stock) if pair[0] != pair[1]), None)


def assert_same(*argv, least=1):
    ours, stock = both(*argv)
    assert first_difference(ours, stock) is None
    assert len(ours) >= least


@pytest.mark.parametrize("flags", [
    "--call-trace", "--call-ret-trace", "--insn-trace", "--itrace=b -F +callindent,+addr",
    "--itrace=i100ig", "--itrace=i100ig2",
    "--itrace=i100il8 -F ip,brstack", "--itrace=i100il -F ip,brstacksym",
    "--itrace=i100il4 -F +brstackinsn",
    "--itrace=i100il4 -F ip,brstackinsnlen",
    "--itrace=bs7 -F +addr", "--itrace=cs3 -F +addr"])
def test_views_of_a_trace(flags):
    traced(PT)
    # Stock perf dates an instruction by the last time that it has read, which may lie ahead.
    assert_same(*flags.split(), "-F", "-time", least=10)


def test_call_trace_of_bts():
    def margins(lines):
        return re.findall(r" (call|return) .*\t( *)", "\n".join(lines))

    traced(BTS)
    ours, stock = both("--call-ret-trace")
    assert first_difference(map(str.split, ours), map(str.split, stock)) is None
    # Stock perf forgets the stack at each BTS buffer, so its margins come from the same run in PT.
    traced(PT)
    assert margins(ours) == margins(both("--call-ret-trace")[1]) and len(set(margins(ours))) > 10


def test_shorter_chains_and_relative_times():
    sampled("-e", "cpu-clock:u", "-g", rounds=22)
    assert_same("--max-stack", "2", least=5)
    assert_same("--reltime", least=5)
    assert_same("--deltatime", "--ns", least=5)


def test_filters():
    recording = corpus(PUBLIC) / "perf.data.systemwide.1-3.8"
    fields = ["-i", recording, "-F", "comm,tid,cpu,time,ip,dso"]
    everything = perf_db("script", *fields, "-F", "+pid").stdout.splitlines()
    samples = [re.match(r" *(.*?) +(\d+)/(\d+) +\[(\d+)\] +([\d.]+):.*\((.*)\)", line).groups()
               for line in everything]
    comm, pid, tid, _, _, dso = next(sample for sample in samples if ".so" in sample[5])
    times = [sample[4] for sample in samples[::len(samples) // 5]]
    for flags in (["--comms", f"{comm},absent"], ["--pid", pid], ["--tid", f"{tid},1"],
                  ["-C", "0,2-3"], ["--time", f"{times[1]},{times[2]}"], ["--time", f",{times[1]}"],
                  ["--time", f"{times[0]},{times[1]} {times[3]},"], ["--dsos", dso],
                  ["--dsos", Path(dso).name, "-c", comm]):
        ours, stock = both(*fields, *flags)
        assert ours == stock and 0 < len(ours) < len(everything), flags


def test_symbols():
    need("g++")
    Path("sum.cc").write_text("int sum(int a, long b) { return a + b; } int other() { return 0; }"
                              "int main() { return sum(0, other()); }")
    run("g++", "sum.cc", "-o", "sum")
    record("./sum")
    for name in "sum(int, long)", "sum":
        chosen = perf_db("script", "--itrace=b", "-F", "ip,sym", "-S", f"main,{name}").stdout
        assert set(re.findall(r"\w+ (.*)", chosen)) == {"main", "sum(int, long)"}
    assert " _Z3sumil\n" in perf_db("script", "--itrace=b", "-F", "ip,sym", "--no-demangle").stdout
    done = perf_db("script", "-S", "absent")
    assert done.stdout == "" and "the filters match none" in done.stderr


@pytest.mark.parametrize("flags", [
    ["--pid", "x"], ["-C", "3-1"], ["--tid", ""], ["--time", "10%/1"], ["--comms", ","],
    ["--itrace=il2000"], ["--insn-trace=words"], ["--reltime", "--deltatime"], ["-g", "perl"]])
def test_wrong_values_are_misuse(flags):
    perf_db("script", *flags, status=2)


def test_records_that_are_no_samples():
    sampled("-e", "cpu-clock:u", "-F", "1", "--switch-events",
            command=["sh", "-c", "/bin/true; sleep 0.01"])
    assert_same("--show-task-events", "--show-mmap-events", "--show-switch-events", "-F",
                "comm,pid,tid,misc,time", least=15)
    traced(PT)
    assert_same("--no-itrace", "--show-task-events", "--show-mmap-events", least=3)


@pytest.mark.parametrize("name", ["perf.data.intel_pt-4.14", "perf.data.systemwide.1-3.8"])
def test_records_of_public_recordings(name):
    assert_same("-i", corpus(PUBLIC) / name, "--no-itrace", "-F", "comm,tid,time",
                "--show-task-events", "--show-mmap-events", "--show-switch-events",
                "--show-lost-events", least=100)


def test_code_between_branches_needs_a_branch_stack():
    assert "needs a branch stack" in perf_db(
        "script", "-i", corpus(PUBLIC) / "perf.data.systemwide.1-3.8", "-F", "+brstackinsn",
        status=1).stderr


def without_details(lines):
    return [re.sub(r"use .* to display", "", line) for line in lines]


@pytest.mark.parametrize("name", ["perf.data.intel_pt-4.14", "perf.data.branch-4.14",
                                  "perf.data.group_desc-4.14", "perf.data.i686-3.4", None])
def test_header(name):
    if not name:
        traced(PT)
    recording = corpus(PUBLIC) / name if name else "perf.data"
    ours, stock = both("-i", recording, "--header-only")
    assert without_details(ours) == without_details(stock)
    assert perf_db("script", "-i", recording, "--header").stdout.splitlines()[:len(ours)] == ours


def test_assembly_is_that_of_objdump():
    need("objdump")
    program = freestanding_program()
    record(program)
    listing = dict(re.findall(r"^ +(\w+):\t(.*)$",
                              run("objdump", "-d", "--no-show-raw-insn", program).stdout, re.M))
    bare = ["-F", "-comm,-tid,-time,-sym,-dso"]
    ran = perf_db("script", "--insn-trace=disasm", *bare).stdout
    assert ran == perf_db("script", "--insn-trace", "--xed", *bare).stdout
    for address, ours in (line.split(None, 1) for line in ran.splitlines()):
        assert re.findall(r"%\w+", ours) == re.findall(r"%\w+", listing[address])
        if ours.startswith(("call", "j")):
            assert int(ours.split()[1], 16) == int(listing[address].split()[1], 16)
    assert "\tcall 0x" in ran


def test_a_trace_s_history_cannot_be_exported():
    traced(PT)
    assert "cannot be exported" in perf_db("export", "--itrace=bl", status=1).stderr


@needs_python
def test_handlers_get_the_chosen_samples():
    traced(PT)
    text = """
        def process_event(event):
            print(event["symbol"], [frame["ip"] for frame in event["callchain"]],
                  [(entry["from"], entry["to"]) for entry in event["brstack"]])
        """
    leaf = perf_db("script", "--itrace=i100i", "-F", "ip,sym").stdout.split()[-1]
    assert_same("--itrace=i100igl4", "-S", leaf, "-s", write_script(text))
    short = script("def process_event(e): print(len(e['callchain']))", "--itrace=i100ig",
                   "--max-stack", "2")
    assert set(short.stdout.split()) == {"2"}
    done = script("perf_db_export_mode = True", "--pid", "1", status=1)
    assert "an export script gets every sample" in done.stderr


@needs_python
def test_list_of_scripts():
    def described(text):
        return {line.split()[0]: line.split()[1:] for line in text.splitlines()[1:]}

    ours, stock = (described(program("script", "-l").stdout) for program in (perf_db, stock_perf))
    assert ours["sctop"] == stock["sctop"] and "DATABASE" in ours["export-to-sqlite"]
    assert "Core" not in ours and "perf_db" not in ours


@needs_python
def test_generated_script():
    sampled("-e", "raw_syscalls:*", "-e", "page-faults:u", "-c", "1")
    perf_db("script", "-g", "python")
    assert "def raw_syscalls__sys_exit(" in Path("perf-script.py").read_text()
    ours, stock = both("-s", "perf-script.py")
    assert ours == stock and any("id=60, args=" in line for line in ours)
    assert any("symbol=_start" in line for line in ours)
    assert "-f replaces it" in perf_db("script", "-g", "python", status=1).stderr
    perf_db("script", "-f", "-g", "python")


def test_profile_guided_build():
    """The recipe of Documentation/text.md. The profile must say what really happened."""
    need("clang", "llvm-profgen-14")
    flags = ["-O2", "-g", "-fno-inline", "-no-pie"]
    record(compile_program("biased.c", *flags, compiler="clang"))
    Path("branches.txt").write_text(perf_db("script", "--itrace=i997il32", "-F", "ip,brstack",
                                            "--show-mmap-events").stdout)
    run("llvm-profgen-14", "--perfscript=branches.txt", "--binary=program", "--format=text",
        "--output=program.prof")
    entered = {name: int(count) for name, count in
               re.findall(r"^(\w+):\d+:(\d+)$", Path("program.prof").read_text(), re.M)}
    assert 7 < entered["common"] / entered["rare"] < 11
    code = run("clang", *flags, "-fprofile-sample-use=program.prof", "-S", "-emit-llvm", "-o", "-",
               PROGRAMS / "biased.c").stdout
    assert "branch_weights" in code
