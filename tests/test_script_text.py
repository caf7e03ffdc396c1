# SPDX-License-Identifier: GPL-2.0-or-later
"""`script` without a script prints what stock perf prints."""
import re
import shutil

import pytest

from support import BTS, PERF_DB, PT, corpus, perf_db, record, run
from support.scripting import both, freestanding_program, sampled, traced


def assert_same(*argv, least=1):
    ours, stock = both(*argv)
    assert ours == stock
    assert len(ours) >= least


def test_samples_and_their_fields():
    sampled("-e", "cpu-clock:u", "-g", "--sample-cpu", "--user-regs=ax,sp,ip,r8", rounds=22)
    for flags in ([], ["-G"], ["--ns", "-F", "+pid,+misc"], ["-F", "-dso,-period"],
                  ["-F", "sw:comm,ip,sym"], ["-G", "-F", "ip,insn,insnlen,uregs"]):
        assert_same(*flags, least=5)


def test_addresses_of_page_faults():
    sampled("-e", "page-faults:u", "-c", "1", "-d", "--data-page-size", "--code-page-size")
    assert_same("-F", "event,addr,ip,data_page_size,code_page_size")


def test_tracepoints():
    sampled("-e", "raw_syscalls:*")
    assert_same(least=16)
    assert_same("-F", "trace:time,trace", least=16)


@pytest.mark.parametrize("event", [BTS, PT])
def test_branches(event):
    traced(event)
    for flags in ([], ["--itrace=b"], ["--itrace=cr", "-F", "tid,flags,ip,sym,addr"]):
        assert_same(*flags, least=100)


def test_source_lines():
    traced(BTS)
    ours, stock = both("--itrace=r", "-F", "ip,sym,srcline")
    assert ours == stock
    assert any(line.startswith("  scripted.c:") for line in ours)


@pytest.mark.parametrize("name, flags", [
    ("perf.data.branch-4.14", ["-F", "comm,tid,time,ip,dso,brstack"]),
    ("perf.data.branch-4.14", ["-F", "ip,brstacksym"]),
    ("perf.data.weight_struct", ["-F", "event,addr,weight,ins_lat"]),
    ("perf.data.systemwide.1-3.8", []),
    ("perf.data.i686-3.4", ["-F", "comm,pid,tid,time,period,event,ip"]),
])
def test_public_recordings(name, flags):
    assert_same("-i", corpus("google_perf_data_converter") / name, *flags)


def test_data_sources():
    recording = corpus("google_perf_data_converter/perf.data.weight_struct")
    ours, stock = both("-i", recording, "-F", "data_src")
    # perf 6.1 names a level twice if it is given both as a bit and as a number.
    assert [line.rstrip() for line in ours] == [
        re.sub(r"LVL (.*) or \1", r"LVL \1", line).rstrip() for line in stock] != []


@pytest.mark.parametrize("fields, complaint", [
    ("colour", "unknown field 'colour'"), ("ip,+sym", "a sign"), ("gpu:ip", "type 'gpu'"),
    ("", "no fields"), ("ip,,sym", "unknown field ''")])
def test_wrong_fields_are_misuse(fields, complaint):
    assert complaint in perf_db("script", "-F", fields, status=2).stderr


def test_field_that_was_not_recorded():
    sampled("-e", "cpu-clock:u")
    assert "perf.data: no event recorded the field 'weight'" in perf_db(
        "script", "-F", "+weight", status=1).stderr


def test_names_cannot_drive_the_terminal():
    record(shutil.copy(freestanding_program(), "./a\033[2Jb"), event=BTS)
    text = perf_db("script").stdout
    assert "\033" not in text and r"a\x1b[2Jb" in text


def test_full_output_fails():
    traced(BTS)
    done = run("sh", "-c", '"$0" script >/dev/full', PERF_DB, status=1)
    assert "standard output: No space left" in done.stderr
