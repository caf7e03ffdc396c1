# SPDX-License-Identifier: GPL-2.0-or-later
"""Code and names come from the bytes that were executed, or from nowhere."""
import os
import shutil
import struct
from pathlib import Path

import pytest

from support import BTS, PT, compile_program, export, need, perf_db, record, run, stock_perf
from support.perf_data import KERNEL, PID, PerfData
from support.pt_cpu import KERNEL_START, Binary, Cpu
from support.pt_file import PtFile


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("PERF_BUILDID_DIR", str(tmp_path / "cache"))


def build_patcher():
    compile_program("patch_self.c", "-DLIBRARY", "-shared", output="library.so")
    return compile_program("patch_self.c", "-D_GNU_SOURCE")


def callees(db):
    """The first letter of each function that site() called, process by process."""
    return "".join(name[0] for name, in db.execute(
        "SELECT to_symbol FROM samples_view WHERE symbol = 'site' AND branch_type_name = 'call'"
        " ORDER BY pid, id"))


@pytest.mark.parametrize("event", [PT, BTS])
@pytest.mark.parametrize("steps, expected", [
    ("o.(b.).", "aab"), ("o(b.)(d.)(.).", "abda"), ("ob.(.d.).", "bbbd"), ("o.b.co.", "aba")])
def test_a_patch_belongs_to_one_process_and_one_mapping(event, steps, expected):
    record(build_patcher(), steps, event=event)
    db = export()
    assert callees(db) == expected
    assert db.execute("SELECT kind FROM trace_errors").fetchall() == []
    assert db.execute("SELECT count(*) FROM symbols WHERE name = 'site'").fetchone() == (1,)


def patch_on_disk():
    """Makes site() call beta(), and leaves the build id as it is."""
    image = Path("library.so").read_bytes()
    old, new = (b"\xc3\xc3\xc3\xe8" + struct.pack("<i", distance) for distance in (-8, -7))
    assert image.count(old) == 1
    Path("library.so").write_bytes(image.replace(old, new))


def test_two_files_with_one_build_id():
    program = build_patcher()
    record(program, "o.", output="old.data")
    patch_on_disk()
    record(program, "o.", output="new.data")
    os.remove("library.so")
    assert callees(export(recording="old.data")) == "a"
    assert callees(export(recording="new.data")) == "b"


def test_one_build_id_twice_in_a_recording():
    program = build_patcher()
    shutil.copy("library.so", "first.so")
    patch_on_disk()
    record("sh", "-c", f"{program} o.; cp first.so library.so; {program} o.")
    assert callees(export()) == "ba"


def move_code_in_file(path):
    """As strip may do: the code and its addresses stay, and its offset in the file changes."""
    image = bytearray(Path(path).read_bytes())
    (table,), (count,) = struct.unpack_from("<Q", image, 32), struct.unpack_from("<H", image, 56)
    for at in range(table, table + 56 * count, 56):
        kind, flags, offset, _, _, size = struct.unpack_from("<IIQQQQ", image, at)
        if kind == 1 and flags & 1:
            image += bytes((offset - len(image)) % 4096)
            struct.pack_into("<Q", image, at + 8, len(image))
            image += image[offset:offset + size]
    os.remove(path)
    Path(path).write_bytes(image)


def test_the_same_code_at_another_offset_in_its_file():
    program = build_patcher()
    for recording in "old.data", "new.data":
        move_code_in_file("library.so")
        record(program, "o.", output=recording)
    for recording in "old.data", "new.data":
        db = export(recording=recording)
        assert callees(db) == "a" and db.execute("SELECT kind FROM trace_errors").fetchall() == []


def test_a_file_that_was_patched_later_is_not_used():
    record(build_patcher(), "o.")
    shutil.rmtree("cache")
    run("strip", "library.so")
    assert callees(export()) == "a"
    patch_on_disk()
    assert "its code has been changed" in perf_db("export", "-f").stderr


def test_a_file_that_perf_recorded_and_that_was_patched_later():
    need("perf")
    spinner("first")
    if perf_db("record", "-e", "cpu-clock:u", "-N", "--", "./first", status=None).returncode:
        pytest.skip("perf record is not allowed here")
    assert perf_db("export").stderr.count("warning") == 0
    assert "first" in stock_perf("script", "-i", "perf.data", "-F", "ip,sym").stdout
    limit = struct.pack("<i", 50000000 - 1)
    Path("first").write_bytes(Path("first").read_bytes().replace(limit, bytes(4)))
    assert "its code has been changed" in perf_db("export", "-f").stderr


def spinner(name):
    Path(f"{name}.c").write_text(
        f"void {name}(void) {{ for (volatile long i = 0; i < 50000000; i++); }}"
        f"int main(void) {{ {name}(); return 0; }}")
    run("gcc", f"{name}.c", "-o", name)


def sampled_names(script, *flags, prefix=()):
    spinner("first")
    spinner("second")
    os.mkdir("box")
    shutil.copy("second", "box/app")
    if stock_perf("record", "-e", "cpu-clock:u", "-F", "2000", "-N", "-o", "perf.data", *flags,
                  "--", *prefix, "sh", "-c", script, status=None).returncode:
        pytest.skip("perf record is not allowed here")
    return app_names()


def app_names():
    return {name for name, in export().execute(
        "SELECT symbol FROM samples_view WHERE dso_short_name = 'app'")} & {"first", "second"}


def test_a_path_in_another_mount_namespace():
    need("unshare")
    if run("unshare", "-rm", "true", status=None).returncode:
        pytest.skip("mount namespaces are not allowed here")
    assert "second" not in sampled_names("mount -t tmpfs none box && cp first box/app && box/app",
                                         prefix=["unshare", "-rm"])
    assert "not the one that was mapped" in perf_db("export", "-f").stderr


def test_a_file_that_was_replaced_while_recording():
    assert sampled_names("box/app; mv first box/app; box/app") == {"first"}
    named = export().execute("SELECT DISTINCT pid FROM samples_view WHERE symbol = 'first'")
    assert len(named.fetchall()) == 1


def test_a_file_with_no_recorded_id_that_was_replaced_later():
    assert sampled_names("box/app", "--no-buildid") == {"second"}
    os.rename("first", "box/app")
    assert app_names() == set()


def test_the_same_build_installed_again_keeps_its_names():
    assert sampled_names("box/app") == {"second"}
    os.rename("second", "box/app")
    assert app_names() == {"second"}


TEXT_FORMS = {
    "plain": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "joined": lambda text: "".join("\ufeff" + line for line in text.splitlines(True)),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blanks": lambda text: "\n" + text.replace(" ", " \t ").replace("\n", " \t\n\n  "),
    "unended": lambda text: text.rstrip(),
}


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_symbol_lists_as_people_save_them(form):
    data, top = PerfData(), 0xffffffff81000000
    Path("perf.data").write_bytes(data.file(
        data.mmap(b"//anon") + data.mmap(b"[kernel.kallsyms]_text", top, misc=KERNEL)
        + data.sample(0x1000) + data.sample(0x1010)
        + data.sample(top, misc=KERNEL) + data.sample(top + 16, misc=KERNEL)))
    os.mkdir("tmp")
    for path, text in ((f"tmp/perf-{PID}.map", "1000 10 one\n0x1010 0x10 two\n"),
                       ("kallsyms", f"{top:x} T three\n{top + 16:x} t four\n")):
        Path(path).write_bytes(TEXT_FORMS[form](text).encode())
    db = export("--symfs", ".", "--kallsyms", "kallsyms")
    assert [name for name, in db.execute("SELECT symbol FROM samples_view WHERE id")] == [
        "one", "two", "three", "four"]


@pytest.mark.parametrize("recording", ["folder", "folder/", "folder/data"])
def test_kcore_dir_gives_the_kernels_code_and_names(recording):
    bare = "-nostdlib", "-static"
    user = Binary(compile_program("pt_user.S", *bare))
    kernel = Binary(compile_program("pt_kernel.S", *bare, f"-Wl,-Ttext={KERNEL_START:#x},-e_text",
                                    output="vmlinux"))
    cpu = Cpu(user, kernel).start()
    cpu.run_to("entry_syscall")
    cpu.laps(2)
    cpu.disable()
    data = PtFile(cpu)
    data.map_kernel(kernel)
    data.process(user)
    data.start()
    for stream in cpu.encode(compile_program("pt_tool.c", "-lipt", output="pt_tool")):
        data.trace(stream)
    data.save()
    branches = "SELECT ip_hex, to_ip_hex, to_symbol FROM samples_view"
    expected = export("--vmlinux", "vmlinux").execute(branches).fetchall()
    assert "kernel_work" in {row[2] for row in expected}

    os.makedirs("folder/kcore_dir")
    os.rename("perf.data", "folder/data")
    Path("folder/kcore_dir/kallsyms").write_text(run("nm", "-n", "vmlinux").stdout)
    run("strip", "vmlinux", "-o", "folder/kcore_dir/kcore")
    assert export(recording=recording).execute(branches).fetchall() == expected
