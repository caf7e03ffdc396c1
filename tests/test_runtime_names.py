# SPDX-License-Identifier: GPL-2.0-or-later
"""Names that are in no symbol table, or not as the programmer wrote them."""
import os
import random
import re
from pathlib import Path

import pytest

from support import compile_program, export, need, perf_db, record, run, stock_perf
from support.names import ask, describe, functions
from support.perf_data import MMAP, PID, TEXT_POKE, USER, PerfData


def build_go(*flags):
    need("go")
    Path("m.go").write_text("package main\nvar sink int\n//go:noinline\nfunc inner() { sink++ }\n"
                            "func main() { inner() }\n")
    run("go", "build", *flags, "-o", "whole", "m.go")
    run("strip", "whole", "-o", "program")
    # The symbol table has labels too, and marks assembly functions with their calling convention.
    return [(address, size, name.removesuffix(".abi0")) for address, size, name in
            functions("whole") if re.match(r"(main|runtime)\.(?!e?text$)", name)]


@pytest.mark.parametrize("flags", [[], ["-buildmode=pie"],
                                   ["-buildmode=pie", "-ldflags=-linkmode=external"]])
def test_stripped_go_has_the_names_and_lines_of_the_whole_program(flags):
    listed = build_go(*flags)
    addresses = [address + size // 2 for address, size, _ in listed]
    places = describe("program", addresses)
    assert len(listed) > 500
    assert [(p.start, p.name) for p in places] == [(start, name) for start, _, name in listed]
    inner, = [p for p in places if p.name == "main.inner"]
    assert inner.line == inner.defined == f"{Path('m.go').resolve()}:4"
    # DWARF leaves out a few instructions, such as those that grow the stack.
    same = sum(a.line == b.line for a, b in zip(places, describe("whole", addresses)))
    assert same > 0.9 * len(places)


def test_a_damaged_go_table_does_no_harm():
    addresses = [address for address, _, _ in build_go()]
    start, size = (int(number, 16) for number in re.search(
        r"\.gopclntab +\w+ +\w+ (\w+) (\w+)", run("readelf", "-SW", "program").stdout).groups())
    whole, generator = Path("program").read_bytes(), random.Random(1)
    for reach, count in [(72, 1)] * 20 + [(size, 5000)] * 10:
        image = bytearray(whole)
        for _ in range(count):
            image[start + generator.randrange(reach)] = generator.choice([0, 1, 0x7f, 0x80, 0xff])
        Path("program").write_bytes(image)
        assert len(ask("program", addresses).stdout.split("\n")) > len(addresses)


def test_ocaml_names_are_those_of_perf():
    names = ["camlLedger__spin_81", "camlStdlib__List__$3e$3e$3d_12", "caml_alloc", "camlA__$x"]
    Path("names.s").write_text("".join(
        f'.type "{name}", @function; "{name}": ret; .size "{name}", 1\n' for name in names))
    run("gcc", "-shared", "-nostdlib", "names.s", "-o", "library")
    data = PerfData()
    Path("perf.data").write_bytes(data.file(
        data.mmap(bytes(Path("library").resolve()), 0x10000, 0x10000)
        + b"".join(data.sample(0x10000 + address) for address, _, _ in sorted(functions("library")))
    ))
    ours = perf_db("script", "-F", "ip,sym").stdout.split()[1::2]
    assert ours == ["Ledger.spin_81", "Stdlib.List.>>=_12", "caml_alloc", "A.$x"]
    assert ours == stock_perf("script", "-i", "perf.data", "-F", "ip,sym").stdout.split()[1::2]


def record_folded():
    need("ld.lld")
    Path("p.cc").write_text("""
        volatile int sink;
        #define KEEP __attribute__((noinline))
        struct cart { KEEP cart() { sink += 2; } };
        KEEP void add_item() { sink++; }
        KEEP void drop_item() { sink++; }
        extern "C" KEEP void __own() { sink--; }
        extern "C" void own() __attribute__((alias("__own")));
        int main() { cart c; own(); drop_item(); if (sink < 0) add_item(); }""")
    run("clang++", "-g", "-O1", "-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all", "p.cc",
        "-o", "p")
    record("./p")
    return export()


def test_folded_functions_keep_all_their_names():
    assert record_folded().execute(
        "SELECT name, folded_into FROM folded_names_view WHERE dso = 'p'").fetchall() == [
        ("drop_item()", "add_item()")]
    for words, shown in (
            ("callers drop_item", "main"), ("callers add_item", "main"), ("top -n 0", "main"),
            ("callees main", "add_item"), ("tree main", "add_item"), ("lines -n 0", "add_item"),
            ("flamegraph --folded", "add_item"), ("coverage", "add_item"),
            ("lines drop_item", "add_item"), ("annotate drop_item", "sink++"),
            ("top --show drop_item", "add_item")):
        done = perf_db("report", *words.split())
        assert shown in done.stdout, words
        assert done.stderr.count("'add_item()' and 'drop_item()' are folded") == 1, words
    perf_db("export", "--compact", "-o", "whole.db")
    for source in "perf.data", "whole.db":
        db = export("--under", "drop_item", recording=source)
        kept = {name for name, in db.execute("SELECT symbol FROM calls_view")}
        assert "add_item()" in kept and "own" not in kept


def test_coverage_says_that_functions_are_folded():
    Path("f.c").write_text("volatile int sink; void used(void) { sink++; }\n"
                           "void spare(void) { sink++; } int main(void) { used(); }\n")
    run("gcc", "-g", "-ffunction-sections", "-fuse-ld=gold", "-Wl,--icf=all", "f.c", "-o", "f")
    record("./f")
    export()
    assert "are folded" in perf_db("report", "coverage").stderr


def test_moved_text_keeps_its_names_in_samples():
    program = compile_program("inlines.c", "-O2", "-no-pie")
    address, = [start for start, _, name in functions(program) if name == "outer"]
    data = PerfData()
    Path("perf.data").write_bytes(data.file(
        data.mmap(bytes(program), 0x400000, 0x10000, time=1)
        + data.mmap(bytes(program), 0x40000000, 0x400000, time=1)
        + data.mmap(bytes(program), 0x80000000, 0x400000, time=1)
        + data.mmap(b"//anon", 0x400000, 0x200000, time=2)
        + data.mmap(b"/anon_hugepage (deleted)", 0x40000000, 0x200000, time=2)
        + data.mmap(b"//anon", 0x80000000, 0x10000, time=2)  # a JIT, after dlclose()
        + b"".join(data.sample(address - 0x400000 + base, time=3)
                   for base in (0x400000, 0x40000000, 0x80000000))
        + data.sideband(TEXT_POKE, data.pack("QHH", address, 0, 2) + b"\x0f\x0b", 4, USER)
        + data.sample(address, time=5)))
    assert [name for name, in export().execute("SELECT symbol FROM samples_view WHERE id")] == [
        "outer", "outer", "unknown", "unknown"]


@pytest.mark.parametrize("kept", ["head", "tail"])
def test_text_that_was_moved_before_the_recording(kept):
    Path("big.s").write_text(".type big, @function; big: .fill 0x500000; .size big, . - big\n")
    run("gcc", "-shared", "-nostdlib", "big.s", "-o", "big.so")
    data, base, mib = PerfData(), 0x40000000, 1 << 20

    def mapped(path, start, end):
        body = data.pack("II3Q", PID, PID, base + start, end - start, start)
        return data.sideband(MMAP, body + path + b"\0", 0, USER)

    path = bytes(Path("big.so").resolve())
    Path("perf.data").write_bytes(data.file(
        (mapped(path, 0x1000, 2 * mib) if kept == "head" else b"")
        + mapped(b"//anon", 2 * mib, 4 * mib)
        + (mapped(path, 4 * mib, 6 * mib) if kept == "tail" else b"")
        + mapped(b"//anon", 6 * mib, 8 * mib)
        + data.sample(base + 3 * mib) + data.sample(base + 7 * mib)))
    assert export().execute("SELECT symbol, dso_short_name FROM samples_view WHERE id"
                            ).fetchall() == [("big", "big.so"), ("unknown", f"[JIT] tid {PID}")]


def remove_dumps():
    dump, = Path().glob("jit-*.dump")
    os.remove(dump)


JIT_NAMES = "name IN ('alone', 'first', 'second')"


def test_jitdump_names_each_function_in_its_time():
    record(compile_program("jit_dump.c"), "5")
    remove_dumps()
    db = export()
    assert db.execute(f"SELECT name, line, sum(calls) FROM functions_view WHERE {JIT_NAMES}"
                      " GROUP BY 1").fetchall() == [
        ("alone", 30, 1), ("first", 10, 3), ("second", 20, 5)]
    assert db.execute("SELECT line, sum(executions), sum(insns) FROM lines_view"
                      " WHERE file = 'toy.js' AND line < 30 GROUP BY 1").fetchall() == [
        (10, 3, 3), (11, 15, 30), (12, 3, 3), (20, 5, 10), (21, 25, 50), (22, 5, 5)]


def sample_jit(*flags):
    need("perf")
    if perf_db("record", "-e", "cpu-clock:u", "-F", "2000", "-N", *flags, "--",
               compile_program("jit_dump.c"), "20000000", status=None).returncode:
        pytest.skip("perf record is not allowed here")


def test_jitdump_with_samples():
    sample_jit("-k", "mono")
    remove_dumps()
    lines = export().execute("SELECT DISTINCT function, line FROM lines_view WHERE line % 10 = 1"
                             " AND file = 'toy.js' ORDER BY 1").fetchall()
    assert lines == [("alone", 31), ("first", 11), ("second", 21)]


def test_a_reused_address_has_no_name_if_the_clocks_differ():
    sample_jit()
    assert "2 functions share their addresses" in perf_db("export").stderr
    names = export().execute(f"SELECT name FROM functions_view WHERE {JIT_NAMES} ORDER BY 1")
    assert names.fetchall() == [("alone",), ("second",)]  # the second at the address it moved to


def test_a_cut_or_damaged_jitdump_does_no_harm():
    run(compile_program("jit_dump.c"), "1")
    dump, = Path().resolve().glob("jit-*.dump")
    whole, data, generator = dump.read_bytes(), PerfData(), random.Random(1)
    alone = int.from_bytes(whole[56:64], "little")
    Path("perf.data").write_bytes(data.file(
        data.mmap(bytes(dump)) + data.mmap(b"//anon", alone) + data.sample(alone)))

    def name(contents):
        dump.write_bytes(contents)
        done = perf_db("script", "-F", "ip,sym,srcline")
        return done.stdout.split()[1], done.stderr

    assert name(whole[:whole.index(b"first")]) == ("alone", "")
    assert "not a jitdump" in name(whole[:39])[1]
    for _ in range(60):
        image = bytearray(whole)
        for _ in range(5):
            image[generator.randrange(len(image))] = generator.choice([0, 1, 0x7f, 0x80, 0xff])
        assert name(image)[0]
