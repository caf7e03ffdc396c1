# SPDX-License-Identifier: GPL-2.0-or-later
"""Lines and inlined copies from each form of DWARF, against binutils; and debuginfod."""
import os
import random
import re
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from support import PROGRAMS, compile_program, export, need, perf_db, report_rows, run
from support.names import address_of, ask, build_id_of, describe, line_of
from support.perf_data import IN_USER, CALLCHAIN, USUAL, Event, PerfData


def ours(program, addresses):
    """For each address: the copies' names from the innermost, and the line in each function."""
    for place in describe(program, addresses):
        fields = place.inlined.split("|")[:-1]
        yield fields[0::2], [os.path.normpath(line) for line in [place.line, *fields[1::2]]]


def addr2line(program, addresses):
    text = run("addr2line", "-aifC", "-e", program, *map(hex, addresses)).stdout
    for block in re.split(r"^0x\w+\n", text, flags=re.M)[1:]:
        lines = block.splitlines()
        yield lines[0:-2:2], [os.path.normpath(line.split()[0].replace(":?", ":0"))
                              for line in lines[1::2]]


def instructions(program, function):
    listing = run("objdump", "-d", f"--disassemble={function}", "--insn-width=15", program).stdout
    return [int(address, 16) for address in re.findall(r"^ *(\w+):\t", listing, re.M)]


def assert_as_addr2line(program, function, nesting, reference=None):
    addresses = instructions(program, function)
    found = list(ours(program, addresses))
    assert found == list(addr2line(reference or program, addresses))
    assert nesting in [names for names, _ in found]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
@pytest.mark.parametrize("split", [False, True])
def test_c(compiler, version, split):
    # binutils cannot read split DWARF, nor all of clang's DWARF 5. The code is the same.
    reference = compile_program("inlines.c", "-O2", "-gdwarf-4", compiler=compiler, output="plain")
    compile_program("inlines.c", "-O2", "-c", "-g", version, *["-gsplit-dwarf"] * split,
                    compiler=compiler, output="inlines.o")
    run(compiler, "inlines.o", "-o", "program")
    assert Path("inlines.dwo").exists() == split
    assert_as_addr2line("program", "outer", ["leaf", "middle"], reference)


@pytest.mark.parametrize("replace", [os.remove, lambda path: (os.remove(path), os.mkfifo(path))])
def test_split_dwarf_without_its_file_keeps_the_lines(replace):
    compile_program("inlines.c", "-O2", "-c", "-g", "-gsplit-dwarf", output="inlines.o")
    run("gcc", "inlines.o", "-o", "program")
    replace("inlines.dwo")
    place, = describe("program", [address_of("program", "real")])
    assert "inlines.c:" in place.line and place.inlined == ""
    assert "inlines.dwo is missing" in ask("program", [place.start]).stderr


@pytest.mark.parametrize("version", ["-gdwarf-4", "-gdwarf-5"])
def test_dwz(version):
    need("dwz")
    reference = compile_program("inlines.c", "-O2", version, output="plain")
    for name in "program", "twin":
        shutil.copy(reference, name)
    run("dwz", "-m", "shared.debug", "program", "twin")
    assert ".gnu_debugaltlink" in run("readelf", "-SW", "program").stdout
    assert_as_addr2line("program", "outer", ["leaf", "middle"], reference)


@pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_sections(method):
    reference = compile_program("inlines.c", "-O2", "-g", output="plain")
    if run("objcopy", f"--compress-debug-sections={method}", reference, "program",
           status=None).returncode:
        pytest.skip(f"objcopy cannot compress with {method}")
    assert_as_addr2line("program", "outer", ["leaf", "middle"], reference)
    whole, generator = Path("program").read_bytes(), random.Random(1)
    for _ in range(30):
        image = bytearray(whole)
        for _ in range(10):
            image[generator.randrange(0x3000, len(image))] = generator.choice([0, 1, 0x80, 0xff])
        Path("program").write_bytes(image)
        assert ask("program", [address_of(reference, "outer")]).stdout


def test_link_time_optimisation():
    program = compile_program("inlines.c", "-O2", "-gdwarf-4", "-flto")
    assert_as_addr2line(program, "outer", ["leaf", "middle"])


def test_rust():
    need("rustc")
    Path("geo.rs").write_text("""
        #[inline(always)] fn leaf(at: *mut u8) { unsafe { *at /= 3 } }
        #[inline(always)] fn middle(at: *mut u8) { leaf(at) }
        #[no_mangle] pub fn outer(at: *mut u8) { middle(at) }""")
    run("rustc", "--crate-type=dylib", "-Cprefer-dynamic", "-O", "-g", "geo.rs")
    assert_as_addr2line("libgeo.so", "outer", ["geo::leaf", "geo::middle"])


def test_go():
    need("go")
    Path("m.go").write_text("package main\nvar at *int\nfunc leaf() { *at /= 3 }\n"
                            "func middle() { leaf() }\n//go:noinline\nfunc outer() { middle() }\n"
                            "func main() { outer() }\n")
    run("go", "build", "-o", "program", "m.go")
    source = Path("m.go").resolve()
    assert (["main.leaf", "main.middle"], [f"{source}:{line}" for line in (3, 4, 6)]) in list(
        ours("program", instructions("program", "main.outer")))


def write_samples(program, samples):
    """Each sample is a period and a call chain."""
    data, bias = PerfData(Event(USUAL | CALLCHAIN)), 0x10000000
    records = data.mmap(bytes(program), bias, 0x10000, build_id=bytes.fromhex(build_id_of(program)))
    for period, *chain in samples:
        chain = [bias + address for address in chain]
        records += data.sample(chain[0], tail=data.words(len(chain) + 1, IN_USER, *chain),
                               period=period)
    Path("perf.data").write_bytes(data.file(records))


def test_periods_by_line_and_copy():
    program = compile_program("inlines.c", "-O2", "-g")
    addresses = instructions(program, "outer")
    by_nesting = {tuple(names): address
                  for address, (names, _) in zip(addresses, addr2line(program, addresses))}
    call = int(re.search(r"(\w+):.*call.*<real>", run("objdump", "-d", program).stdout)[1], 16)
    write_samples(program, [(1, by_nesting["leaf", "middle"]), (10, by_nesting["leaf", "middle"]),
                            (100, by_nesting["leaf", ]), (1000, by_nesting[()]),
                            (10000, address_of(program, "real"), call + 5)])
    db = export()
    assert db.execute("SELECT line, period FROM lines_view WHERE function = 'leaf'").fetchall() == [
        (line_of("leaf"), 111)]
    assert set(db.execute("SELECT name, inlined_into, line, self_period, total_period"
                          " FROM inlined_view")) == {
        ("middle", "outer", line_of("middle in outer"), 0, 11),
        ("leaf", "middle", line_of("leaf in middle"), 11, 11),
        ("leaf", "outer", line_of("leaf in outer"), 100, 100)}
    assert db.execute("SELECT i.name, y.name, period FROM inline_calls c JOIN inlines i ON"
                      " i.id = inline_id JOIN symbols y ON y.id = callee_id").fetchall() == [
        ("middle", "real", 10000)]
    assert db.execute("SELECT sum(period) FROM blocks").fetchone() == (11111,)


def test_a_shared_callee_goes_by_the_periods_of_each_path():
    program = compile_program("shared_callee.c", "-O2", "-g")
    code = run("objdump", "-d", "--disassemble=request", program).stdout
    calls = [int(address, 16) for address in re.findall(r"(\w+):.*call.*<work>", code)]
    after = {names[0]: call + 5 for call, (names, _) in zip(calls, addr2line(program, calls))}
    work, light, heavy = address_of(program, "work"), after["light_plain"], after["heavy_plain"]
    main, jumps = address_of(program, "main") + 1, address_of(program, "jumps") + 1
    write_samples(program, [(1, work, light, main), (1000, work, heavy, main),
                            (500, work, light, jumps), (2, work, heavy, jumps)])
    export()
    assert set(perf_db("report", "flamegraph", "--inline", "--folded").stdout.splitlines()) == {
        "main;request;light_plain;work 1", "main;request;heavy_plain;work 1000",
        "jumps;request;light_plain;work 500", "jumps;request;heavy_plain;work 2"}


@pytest.fixture
def served(monkeypatch):
    """A debuginfod server on loopback. Its protocol is only paths, so a folder of files will do."""
    folder = Path("served").resolve()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("DEBUGINFOD_URLS", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(Path("fetched").resolve()))
    monkeypatch.setenv("PERF_BUILDID_DIR", str(Path("cache").resolve()))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def place_of(binary, kind):
        path = folder / "buildid" / build_id_of(binary) / kind
        path.parent.mkdir(parents=True, exist_ok=True)
        return path
    yield place_of
    server.shutdown()
    server.server_close()


def inlined_in_outer():
    return {name for name, in export().execute(
        "SELECT name FROM inlined_view WHERE function = 'outer'")}


def test_debuginfod_gives_debug_files_and_binaries(served, monkeypatch):
    program = compile_program("inlines.c", "-O2", "-g")
    addresses = instructions(program, "outer")
    shutil.copy(program, "twin")
    run("dwz", "-m", "shared.debug", program, "twin")
    run("objcopy", "--only-keep-debug", program, served(program, "debuginfo"))
    os.rename("shared.debug", served("shared.debug", "debuginfo"))
    run("strip", program)
    write_samples(program, [(1, address) for address in addresses])
    with monkeypatch.context() as offline:
        offline.delenv("DEBUGINFOD_URLS")
        assert inlined_in_outer() == set() and not os.path.exists("fetched")
    assert inlined_in_outer() >= {"leaf", "middle"}
    os.rename(program, served(program, "executable"))
    assert inlined_in_outer() >= {"leaf", "middle"}


def test_debuginfod_gives_source_files(served):
    source = Path(shutil.copy(PROGRAMS / "inlines.c", "gone.c")).resolve()
    program = compile_program(source, "-O2", "-g")
    write_samples(program, [(1, address) for address in instructions(program, "outer")])
    export()
    expected = report_rows("annotate", "outer")
    source.rename(served(program, f"source{source}"))
    assert report_rows("annotate", "outer") == expected and "line" in expected[0]


def test_a_wrong_file_from_debuginfod_is_not_used(served):
    program = compile_program("inlines.c", "-O2", "-g")
    addresses = instructions(program, "outer")
    compile_program("inlines.c", "-O1", "-g", output=served(program, "debuginfo"))
    run("strip", program)
    write_samples(program, [(1, address) for address in addresses])
    assert export().execute("SELECT DISTINCT file FROM lines").fetchall() == [(None,)]
    assert os.path.exists(f"fetched/{build_id_of(program)}/debuginfo")
