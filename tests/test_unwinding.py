# SPDX-License-Identifier: GPL-2.0-or-later
"""Real stacks: a sample's DWARF stack against stock perf, and a core's against gdb."""
import os
import re
import signal

import pytest

from support import compile_program, export, need, perf_db, record, run, scalar
from support.scripting import both, needs_python, sampled, script

FLAGS = ["-O2", "-g", "-pthread"]
# It loses no samples on a busy machine, but is more than an ordinary user may lock.
LARGE_RING = ["-m", "1024"] if os.geteuid() == 0 else []


def sample(*flags, dump=32768):
    program = compile_program("unwound.c", *FLAGS, *flags)
    sampled("-e", "cpu-clock:u", "-F", "2000", "--call-graph", f"dwarf,{dump}", *LARGE_RING,
            command=[program])


def chains(lines):
    return [[frame.split() for frame in chain.splitlines() if frame]
            for chain in "\n".join(lines).split("\n\n") if chain.strip()]


def reaches_main(chain):
    return any(frame[1] == "main" for frame in chain)


@pytest.mark.parametrize("flags", [[], ["-O0"]])
def test_frames_are_those_of_stock_perf(flags):
    sample(*flags)
    ours, stock = (chains(lines) for lines in both("-F", "ip,sym", "--no-inline"))
    # Stock gives up in an epilogue whose rule puts a register below the stack pointer.
    pairs = [pair for pair in zip(ours, stock, strict=True) if reaches_main(pair[1])]
    assert len(pairs) > max(20, 0.9 * sum(map(reaches_main, ours)))
    for our_chain, stock_chain in pairs:
        assert [frame[0] for frame in our_chain] == [frame[0] for frame in stock_chain]
    assert {"compare", "handler", "realigned", "read_clock", "deep"} <= {
        frame[1] for chain in ours for frame in chain}


def test_inlined_frames():
    sample()
    ours, stock = ([chain[:3] for chain in chains(lines) if chain[0][1].startswith("inner")]
                   for lines in both("-F", "ip,sym,symoff,dso"))
    assert ours == stock != []
    assert [frame[-1] for frame in ours[0][:2]] == ["(inlined)"] * 2
    text = perf_db("script", "-F", "ip,sym,srcline", "--max-stack", "1").stdout
    assert re.search(r"inner\n  unwound.c:2[34] \(inlined\)\n"
                     r".* middle\n  unwound.c:29 \(inlined\)\n.* spin\n  unwound.c:35\n\n", text)


def test_inlined_frames_of_other_chains_are_shown_on_request():
    program = compile_program("unwound.c", *FLAGS, "-fno-omit-frame-pointer")
    sampled("-e", "cpu-clock:u", "-g", command=[program])
    assert "(inlined)" not in perf_db("script").stdout
    assert re.search(r" middle\S* \(inlined\)", perf_db("script", "--inline").stdout)


@needs_python
def test_handlers_get_the_frames():
    sample()
    text = "def process_event(e): print(*(f.get('sym', {}).get('name') for f in e['callchain']))"
    assert "inner middle spin realigned main " in script(text).stdout
    assert "\nspin realigned main " in script(text, "--no-inline").stdout


@pytest.mark.parametrize("flags", [[], ["-static"], ["-fno-asynchronous-unwind-tables", "-gz"]])
def test_export_has_the_callers(flags):
    """Without unwind tables, the rules are in .debug_frame."""
    sample(*flags)
    db = export()
    assert {name for name, in db.execute("SELECT caller FROM call_edges_view WHERE callee = 'spin'")
            } == {"compare", "handler", "realigned", "main", "deep"}
    assert db.execute("SELECT value FROM trace_info WHERE key LIKE '%stack_dumps'").fetchall() == [
        (0,), (0,)]


def test_a_dump_that_is_too_small_is_reported():
    sample(dump=4096)
    assert "deeper than their dump" in perf_db("export").stderr
    assert scalar(export(), "SELECT value FROM trace_info WHERE key = 'cut_stack_dumps'") > 0


def functions(text):
    """Those of the test's program: gdb and perf-db prefer different aliases in libc."""
    return re.findall(r"^ *#\d+ +(?:0x\w+ in )?(\w+).* at \S*unwound.c:(\d+)", text, re.M)


@pytest.mark.parametrize("place", ["qsort", "handler", "alloca", "tail", "deep"])
@pytest.mark.parametrize("last", [1000, 1000000])
def test_stacks_of_a_core_are_those_of_gdb(place, last):
    need("gdb")
    program = compile_program("unwound.c", *FLAGS)
    record(program, place, flags=["--last", last, "--core", "core"], status=128 + signal.SIGSEGV)
    crashed, other = perf_db("crash", "core").stdout.split("\nThread ")
    seen = [run("gdb", "-nx", "-batch", "-ex", f"thread apply {thread} bt", program, "core").stdout
            .split("\nThread ")[-1] for thread in (1, 2)]
    # gdb infers a function that made a tail call only sometimes.
    assert [f for f in functions(crashed) if f[0] != "tail_call"] == [
        f for f in functions(seen[0]) if f[0] != "tail_call"]
    assert functions(crashed)[-1][0] == "main" and "cannot be unwound" not in crashed + other
    assert ("Older than the trace" in crashed) == (last == 1000)
    assert functions(other) == functions(seen[1]) and functions(other)[0][0] == "wait_for_ever"
