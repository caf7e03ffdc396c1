# SPDX-License-Identifier: GPL-2.0-or-later
"""The profile ring, only ever on processes of our own and in a mount namespace of our own."""
import itertools
import os
import shutil
import struct
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import PERF_DB, compile_program, need, open_db, perf_db, run, scalar

FOLDER = "run/perf-db-profile"
MILLISECOND = 1_000_000


class Ring:
    def __init__(self, holder):
        self.holder = holder
        self.folder = Path(f"/proc/{holder}/root/{FOLDER}")

    def __call__(self, *argv, before=(), **options):
        return run("nsenter", "-m", "-t", self.holder, f"--wd={os.getcwd()}", *before, PERF_DB,
                   "profile", *argv, **options)

    def read(self):
        self("read", "-f", "-o", "trace.db")
        return open_db()


@contextmanager
def started(*argv):
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        yield child


@pytest.fixture
def ring():
    need("unshare", "nsenter")
    with started("unshare", "-m", "sh", "-c", "mount -t tmpfs none /run && echo && cat") as holder:
        if not holder.stdout.readline():
            pytest.skip("the profile ring needs root")
        ring = Ring(holder.pid)
        trial = ring("start", "--pid", holder.pid, status=None)
        if "needs root" in trial.stderr:
            pytest.skip("the profile ring needs root")
        assert trial.returncode == 0, trial.stderr
        ring("stop")
        yield ring
        ring("stop", status=None)


@pytest.fixture
def spinner():
    with started(compile_program("spinner.c", "-O1", "-g", output="spinner")) as process:
        burn(process, "a0")
        yield process


def burn(spinner, *steps):
    for step in steps:
        print(step, file=spinner.stdin, flush=True)
        spinner.stdout.readline()


def functions(db):
    return [name for name, in db.execute(
        "SELECT symbol FROM samples_view WHERE id AND symbol LIKE 'spin%' ORDER BY id")]


def overwritten(db):
    return int(scalar(db, "SELECT value FROM trace_info WHERE key = 'overwritten_samples'"))


def test_samples_come_oldest_first_and_only_once(ring, spinner):
    ring("start", "--pid", spinner.pid, "--rate", 1000)
    burn(spinner, "a150", "b50")
    db = ring.read()
    seen = functions(db)
    assert seen == sorted(seen) and seen.count("spin_a") > seen.count("spin_b") > 10
    assert set(db.execute("SELECT period FROM samples WHERE id")) == {(MILLISECOND,)}
    assert scalar(db, "SELECT self_period FROM functions_view WHERE name = 'spin_a'") == (
        seen.count("spin_a") * MILLISECOND)
    assert scalar(db, "SELECT command FROM samples_view WHERE symbol = 'spin_a'") == "spinner"
    assert overwritten(db) == 0

    burn(spinner, "b50")
    assert set(functions(ring.read())) == {"spin_b"}
    assert "0 samples" in ring("read").stderr


def test_read_prints_the_top_functions(ring, spinner):
    ring("start", "--pid", spinner.pid)
    burn(spinner, "b200", "a60")
    text = ring("read").stdout
    assert text.index("spin_b") < text.index("spin_a")
    assert os.listdir() == ["spinner"]


def test_full_ring_keeps_the_newest(ring, spinner):
    ring("start", "--pid", spinner.pid, "-F", 1000, "--size", 25)
    burn(spinner, "a100", "b100")
    done = ring("read", "-o", "trace.db")
    db = open_db()
    assert scalar(db, "SELECT count(*) FROM samples WHERE id") == 25
    assert set(functions(db)) == {"spin_b"}
    assert overwritten(db) > 50 and f"overwritten in the ring: {overwritten(db)}" in done.stderr
    assert done.stderr.count("overwritten") == 1
    assert overwritten(ring.read()) == 0


def test_kernel_mode_has_pid_zero(ring, spinner):
    ring("start", "--pid", spinner.pid, "-F", 1000)
    burn(spinner, "k60", "a60")
    db = ring.read()
    assert set(db.execute("SELECT ip_hex LIKE 'ffff%', pid FROM samples_view WHERE id")) == {
        (1, 0), (0, spinner.pid)}
    assert scalar(db, "SELECT count(*) FROM samples_view WHERE NOT pid AND symbol != 'unknown'")


def test_pid_covers_new_threads_and_no_other_process(ring, spinner):
    with started("./spinner") as second, started("./spinner") as stranger:
        ring("start", "--pid", f"{spinner.pid},{second.pid},{second.pid}", "-F", 1000)
        burn(spinner, "t40", "f40")
        burn(second, "a40")
        burn(stranger, "b40")
        db = ring.read()
    assert set(db.execute("SELECT symbol, pid, tid = pid FROM samples_view"
                          " WHERE symbol LIKE 'spin%'")) == {
        ("spin_in_thread", spinner.pid, 0), ("spin_a", second.pid, 1)}


def test_process_that_has_exited_keeps_its_symbols(ring, spinner):
    ring("start", "--pid", spinner.pid, "-F", 1000)
    burn(spinner, "a40")
    spinner.communicate()
    assert set(functions(ring.read())) == {"spin_a"}


# The linker's own ids are the same for files that differ only in the names of static functions.
with_any_ids = pytest.mark.parametrize("build_id", ["uuid", "0x" + "12" * 20, "none"],
                                       ids=["different", "same", "none"])


def build(name, build_id, *flags):
    """Files of the same layout, which differ only in the name of the function that spins."""
    return compile_program("changes_code.c", "-O1", f"-DNAME=spin_{name}",
                           f"-Wl,--build-id={build_id}", *(flags or ["-no-pie"]), output=name)


def phases(ring):
    """Where the samples spin, in order and without repeats. Stray unknown ones don't count."""
    rows = ring.read().execute("SELECT symbol FROM samples_view WHERE id AND pid AND (symbol LIKE"
                               " 'spin%' OR symbol = 'unknown') ORDER BY id")
    groups = [(name, len(list(same))) for (name,), same in itertools.groupby(rows)]
    return [name for name, _ in itertools.groupby(name for name, count in groups
                                                  if count > 3 or name != "unknown")]


@contextmanager
def profiled(ring, program, *first_orders):
    with started(program) as process:
        process.stdout.readline()
        burn(process, *first_orders)
        ring("start", "--pid", process.pid, "-F", 1000)
        yield process


@with_any_ids
def test_each_side_of_an_exec_has_its_own_names(ring, build_id):
    programs = [build(name, build_id) for name in "abc"]
    with profiled(ring, programs[0]) as process:
        burn(process, "spin", "exec ./b", "spin", "exec ./c", "spin")
        assert phases(ring) == ["spin_a", "unknown", "spin_c"]


@with_any_ids
def test_a_library_does_not_name_the_one_that_lay_there_before(ring, build_id):
    for name in "abc":
        build(name, build_id, "-shared", "-fPIC")
    with profiled(ring, build("main", build_id), "load ./a") as process:
        burn(process, "call", "spin", "load ./b", "call", "spin", "load ./c", "call")
        a, c = ("spin_a", "spin_c") if build_id == "uuid" else ("unknown", "unknown")
        assert phases(ring) == [a, "spin_main", "unknown", "spin_main", c]


@with_any_ids
@pytest.mark.parametrize("replace", [shutil.copyfile, os.rename], ids=["in-place", "renamed"])
def test_a_rebuilt_program_does_not_name_the_old_ones_samples(ring, build_id, replace):
    with profiled(ring, build("a", build_id)) as process:
        burn(process, "spin")
    replace(build("b", build_id), "a")
    assert phases(ring) == ["unknown"]


@with_any_ids
def test_a_program_that_replaces_itself(ring, build_id):
    with profiled(ring, build("a", build_id)) as process:
        burn(process, "spin")
        os.rename(build("b", build_id), "a")
        burn(process, "exec ./a", "spin")
        assert phases(ring) in (["unknown", "spin_b"], ["unknown"])


def test_a_program_that_was_installed_again_keeps_its_names(ring):
    with started(build("a", "uuid")) as process:
        process.stdout.readline()
        os.rename(shutil.copy("a", "copy"), "a")
        ring("start", "--pid", process.pid, "-F", 1000)
        burn(process, "spin")
        assert phases(ring) == ["spin_a"]


def test_a_program_in_another_mount_namespace_has_its_own_names(ring):
    build("a", "uuid")
    build("b", "uuid")
    Path("wrapper").write_text("#!/bin/sh\nexec unshare -m sh -c 'mount --bind b a; exec ./a'\n")
    os.chmod("wrapper", 0o755)
    with profiled(ring, "./wrapper") as process:
        burn(process, "spin")
        assert phases(ring) == ["spin_b"]


def test_pids_are_those_of_the_pid_namespace(ring, spinner):
    script = """
        mount -t tmpfs none /run; mkfifo orders answers
        ./spinner <orders >answers & exec 3>orders 4<answers
        echo a0 >&3; read done <&4
        "$0" profile start --pid $! -F 1000
        echo a40 >&3; read done <&4
        "$0" profile read -o trace.db; "$0" profile stop; echo $!"""
    done = run("unshare", "-mpf", "--mount-proc", "sh", "-ec", script, PERF_DB)
    assert open_db().execute("SELECT DISTINCT pid FROM samples_view WHERE symbol = 'spin_a'"
                             ).fetchall() == [(int(done.stdout),)]


def test_reset_empties_and_sampling_goes_on(ring, spinner):
    ring("start", "--pid", spinner.pid, "-F", 1000, "--size", 100)
    burn(spinner, "a300")
    ring("reset")
    burn(spinner, "b10")
    db = ring.read()
    assert set(functions(db)) == {"spin_b"} and overwritten(db) == 0


def test_failed_read_loses_nothing(ring, spinner):
    ring("start", "--pid", spinner.pid, "-F", 1000)
    burn(spinner, "a40")
    Path("taken.db").write_text("mine")
    assert "taken.db" in ring("read", "-o", "taken.db", status=1).stderr
    assert "nowhere" in ring("read", "-o", "nowhere/trace.db", status=1).stderr
    assert Path("taken.db").read_text() == "mine"
    assert "spin_a" in functions(ring.read())


def test_stop_removes_everything(ring, spinner):
    mounts = Path(f"/proc/{ring.holder}/mountinfo")
    before = mounts.read_text()
    ring("start", "--pid", spinner.pid)
    assert "already running" in ring("start", "--pid", spinner.pid, status=1).stderr
    assert ring.folder.exists()
    ring("stop")
    assert not ring.folder.exists() and mounts.read_text() == before
    if not Path("/proc/system_profile").exists():
        for action in "read", "reset", "stop":
            assert "no profile is running" in ring(action, status=1).stderr


def test_failed_start_leaves_nothing(ring, spinner):
    done = ring("start", "--pid", f"{spinner.pid},{2**22 + 1}", status=1)
    assert f"no process {2**22 + 1}" in done.stderr and not ring.folder.exists()


def test_missing_privilege_is_named(ring, spinner):
    need("setpriv")
    done = ring("start", "--pid", spinner.pid, before=("setpriv", "--bounding-set=-all"), status=1)
    assert "needs root" in done.stderr


def cris_dump(pairs):
    return b"".join(struct.pack("<II", *pair) for pair in pairs).ljust(8192, b"\0")


@pytest.mark.parametrize("count", [0, 5, 1024])
def test_cris_dump(count):
    pairs = [(i % 3, 0x80000 + i if i % 3 else 0xc0004000 + i) for i in range(count)]
    Path("dump").write_bytes(cris_dump(pairs))
    perf_db("profile", "read", "-i", "dump", "-o", "trace.db")
    rows = open_db().execute("SELECT pid, ip FROM samples s JOIN threads t ON t.id = thread_id"
                             " WHERE s.id ORDER BY s.id")
    assert rows.fetchall() == pairs


def test_cris_dump_takes_only_the_symbols_that_it_is_given():
    Path("dump").write_bytes(cris_dump([(0, 0xc0004010), (0, 0), (0, 0xc0004014), (1, 0x80000)]))
    Path("System.map").write_text("c0004000 T schedule\nc0005000 T do_fork\nc0006000 T _etext\n")
    perf_db("profile", "read", "-i", "dump", "--kallsyms", "System.map", "-o", "trace.db")
    assert open_db().execute("SELECT symbol, command FROM samples_view WHERE id").fetchall() == [
        ("schedule", "kernel"), ("schedule", "kernel"), ("unknown", ":1")]
    assert "schedule" in perf_db("profile", "read", "-i", "dump", "--kallsyms", "System.map").stdout


@pytest.mark.parametrize("size", [0, 8191, 8193])
def test_file_that_is_no_cris_dump(size):
    Path("dump").write_bytes(b"x" * size)
    done = perf_db("profile", "read", "-i", "dump", "-o", "trace.db", status=1)
    assert "dump: too" in done.stderr and os.listdir() == ["dump"]


@pytest.mark.parametrize("argv", ["", "dance", "read --rate 5", "stop now", "reset -o x",
                                  "read --size", "start --pid 1,x", "start --pid x --size 0"])
def test_wrong_usage(argv):
    assert "--help" in perf_db("profile", *argv.split(), status=2).stderr
