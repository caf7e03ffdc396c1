# SPDX-License-Identifier: GPL-2.0-or-later
"""What machine/ reads from a file, against binutils."""
import os
import random
import re
import shutil
from pathlib import Path

import pytest

from support import compile_program, need, run
from support.names import address_of, ask, build_id_of, describe, functions

LIBC = Path("/lib/x86_64-linux-gnu/libc.so.6").resolve()


def build(*flags, compiler="g++"):
    twin = compile_program("names.cc", "-O2", "-g", "-fPIC", "-DTWIN", "-c", compiler=compiler,
                           output="twin.o")
    return compile_program("names.cc", "-O2", "-g", twin, *flags, compiler=compiler)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("names"))
        return build()


@pytest.fixture
def program(original):
    return Path(shutil.copy(original, "program")).resolve()


def main_name(path, original, **options):
    return describe(path, [address_of(original, "main")], **options)[0].name


def test_names_and_bounds_are_those_of_nm(program):
    expected = functions(program, "-C")
    assert {"shapes::area(int)", "shapes::area(double)", "main"} <= {f[2] for f in expected}
    places = describe(program, [address + size - 1 for address, size, _ in expected])
    assert [(p.start, p.end - p.start, p.name) for p in places] == expected


def test_a_symbol_with_no_size_reaches_the_next(program):
    start = address_of(program, "sizeless")
    assert describe(program, [start + 2])[0][:4] == ("sizeless", "function", start, start + 3)


def test_aliases_give_the_name_that_programmers_write():
    names = {name.split("@")[0]: address for address, _, name in functions(LIBC, "-D")}
    wanted = "malloc free read write open fopen printf raise longjmp signal mmap exit _exit".split()
    assert [place.name for place in describe(LIBC, [names[name] for name in wanted])] == wanted
    assert not any("@" in place.name for place in describe(LIBC, names.values()))


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_cold_parts_find_their_function_with_and_without_names(linker):
    need(f"ld.{linker}")
    program = build(f"-fuse-ld={linker}")
    listed = functions(program, "-p")
    colds = [address for address, _, name in listed if name == "twin.cold"]
    owners = [address for address, _, name in listed if name == "twin"]
    assert len(set(owners)) == 2
    assert [place.function for place in describe(program, colds)] == owners
    named = describe(program, [address for address, _, _ in listed])
    run("strip", program)
    stripped = describe(program, [address for address, _, _ in listed])
    for before, after in zip(named, stripped):
        assert after.name in (before.name, f"program+{before.start:#x}")
        assert after.end == before.end
        if before.function != after.function:
            # lld leaves a cold part next to its function, so a frameless one gives no hint.
            assert after.frame == "gone"
            assert after.possible_owner == before.function or linker == "lld"


PLT_STYLES = ["-Wl,-z,lazy", "-Wl,-z,now", "-no-pie", "-Wl,-z,ibtplt", "-fuse-ld=gold",
              "-fuse-ld=lld", "-fuse-ld=lld -Wl,-z,force-ibt", "-fuse-ld=lld -Wl,-z,retpolineplt",
              "-fuse-ld=lld -Wl,-z,retpolineplt,-z,now", "-static", "-static-pie",
              "-static -fuse-ld=lld"]


@pytest.mark.parametrize("style", PLT_STYLES)
def test_plt_entries(style):
    need(*(f"ld.{linker}" for linker in re.findall(r"ld=(\w+)", style)))
    Path("plt.c").write_text("#include <string.h>\nint main(int n, char **v)"
                             "{ return strlen(v[0]) + strcmp(v[0], v[n]); }")
    run("gcc", "plt.c", "-o", "program", *style.split())
    code = run("objdump", "-d", "--disassemble=main", "program").stdout
    targets = [int(target, 16) for target in re.findall(r"call +(\w+)", code)]
    assert [(place.name, place.start) for place in describe("program", targets)] == \
        list(zip(["strlen@plt", "strcmp@plt"], targets))
    for start, size in re.findall(r" \.i?plt\S* +PROGBITS +(\w+) \w+ (\w+)",
                                  run("readelf", "-SW", "program").stdout):
        places = describe("program", range(int(start, 16), int(start, 16) + int(size, 16)))
        assert {place.kind for place in places} <= {"plt", "header"}


def test_frame_states_are_those_of_readelf():
    rows = re.findall(r"^([0-9a-f]{16}) (\S+) ",
                      run("readelf", "-wFN", LIBC).stdout, re.M)
    expected = {int(at, 16): "gone" if rule == "rsp+8" else "live" for at, rule in rows}
    del expected[0]
    addresses = sorted(expected)[::7]
    wrong = [hex(at) for at, place in zip(addresses, describe(LIBC, addresses))
             if place.frame not in (expected[at], "unknown") or place.kind == "unknown"]
    assert len(addresses) > 1000 and wrong == []


def test_landing_pad_begins_the_catch(program):
    code = run("objdump", "-d", "--disassemble=main", program).stdout
    calls = {name: int(at, 16) for at, name in re.findall(r"(\w+):.*call.*<(.*)>", code)}
    throws, cannot = describe(program, [calls["_ZN6shapes4areaEi"], address_of(program, "main")])
    assert describe(program, [throws.pad])[0].function == address_of(program, "main")
    assert throws.pad > calls["twin"] and cannot.pad == 0


@pytest.mark.parametrize("compiler, flag", [("g++", "-gdwarf-4"), ("g++", "-gz"),
                                            ("clang++", "-gdwarf-5")])
def test_source_lines_are_those_of_addr2line(compiler, flag):
    program = build(flag, compiler=compiler)
    start = address_of(program, "_ZN6shapes4areaEi")
    places = describe(program, range(start, start + 6))
    expected = run("addr2line", "-e", program, *map(hex, range(start, start + 6))).stdout
    assert [place.line for place in places] == [line.split()[0] for line in expected.splitlines()]
    file, line = places[0].defined.split(":")
    assert "int area(int side)" in Path(file).read_text().splitlines()[int(line) - 1]


@pytest.mark.parametrize("scheme", ["legacy", "v0"])
def test_rust_names(scheme):
    need("rustc")
    Path("geo.rs").write_text("pub mod shapes { #[inline(never)] pub fn area() -> u8 { 1 } }"
                              "#[no_mangle] pub fn entry() -> u8 { shapes::area() }")
    run("rustc", "--crate-type=dylib", "-Cprefer-dynamic", "geo.rs",
        *(["-Csymbol-mangling-version=v0"] if scheme == "v0" else []))
    places = describe("libgeo.so", [address for address, _, _ in functions("libgeo.so")])
    assert {"geo::shapes::area", "entry"} <= {place.name for place in places}


@pytest.mark.parametrize("ids", ["sha1", "none"])
def test_debug_link_must_match(ids):
    program = build(f"-Wl,--build-id={ids}")
    original = shutil.copy(program, "original")
    Path(".debug").mkdir()
    run("objcopy", "--only-keep-debug", program, ".debug/symbols")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=.debug/symbols", program)
    place, = describe(program, [address_of(original, "main")])
    assert place.name == "main" and "names.cc:" in place.defined
    run("objcopy", "--only-keep-debug", "/bin/true", ".debug/symbols")
    assert main_name(program, original).startswith("program+0x")


def test_debug_file_by_build_id(program, original):
    build_id = build_id_of(program)
    folder = Path("root/usr/lib/debug/.build-id", build_id[:2])
    folder.mkdir(parents=True)
    run("objcopy", "--only-keep-debug", program, folder / f"{build_id[2:]}.debug")
    run("strip", program)
    assert main_name(program, original, build_id=build_id, symfs="root") == "main"


def test_mini_debug_info(program, original):
    need("xz")
    run("objcopy", "--only-keep-debug", program, "mini")
    run("xz", "-0", "mini")
    run("objcopy", "--strip-all", "--add-section", ".gnu_debugdata=mini.xz", program)
    assert main_name(program, original) == "main"


def test_a_file_with_no_section_headers_keeps_its_bounds(program, original):
    image = bytearray(program.read_bytes())
    image[0x28:0x30] = bytes(8)
    image[0x3c:0x40] = bytes(4)
    program.write_bytes(image)
    assert main_name(program, original) == f"program+{address_of(original, 'main'):#x}"


def test_only_the_recorded_build_is_used(program, original, monkeypatch):
    build_id = build_id_of(program)
    shutil.copy("/bin/true", program)
    assert ask(program, [], build_id).stderr == "the file has another build id"
    monkeypatch.setenv("PERF_BUILDID_DIR", "cache")
    folder = Path("cache/.build-id", build_id[:2], build_id[2:])
    folder.mkdir(parents=True)
    shutil.copy(program, folder / "elf")
    assert main_name(program, original, build_id=build_id) == "unknown"
    shutil.copy(original, folder / "elf")
    assert main_name(program, original, build_id=build_id) == "main"


def test_what_is_not_a_binary_is_refused():
    os.mkfifo("fifo")
    Path("text").write_text("text")
    for path in ["fifo", "text", "."]:
        assert ask(path, [0]).stderr == "not an ELF file"
    assert ask("absent", [0]).stderr == "not found"


def test_damaged_files_do_no_harm(program):
    addresses = [address + 1 for address, _, _ in functions(program)]
    whole = program.read_bytes()
    generator = random.Random(1)
    for _ in range(100):
        image = bytearray(whole)
        for _ in range(generator.choice([5, 50, 500])):
            image[generator.randrange(len(image))] = generator.choice([0, 1, 0x7f, 0x80, 0xff])
        program.write_bytes(image)
        assert len(ask(program, addresses).stdout.split("\n")) > len(addresses)
