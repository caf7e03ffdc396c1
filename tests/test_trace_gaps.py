# SPDX-License-Identifier: GPL-2.0-or-later
"""What trace hardware leaves out or writes oddly must not become a call that never happened."""
import random
import struct
from pathlib import Path
from types import SimpleNamespace

import pytest

from support import BTS, compile_program, export, record, scalar
from support.calls import bts_buffers
from support.pt_cpu import KERNEL_START, Binary, Cpu, Instruction
from support.pt_file import AUX, PID, TRUNCATED, PtFile

RETURN, INTERRUPT = 4, 1 << 6
STOPS = ["leaf", "logger", "recurse", "conflict", "target_long", "branchy"]


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gaps")
    bare = "-nostdlib", "-static"
    return SimpleNamespace(
        tool=compile_program("pt_tool.c", "-lipt", output=folder / "pt_tool"),
        user=Binary(compile_program("pt_user.S", *bare, output=folder / "subject")),
        kernel=Binary(compile_program("pt_newer.S", *bare, f"-Wl,-Ttext={KERNEL_START:#x},-e_text",
                                      output=folder / "vmlinux")))


POSSIBLE = {("_start", name) for name in (
    "branchy target_short target_long recurse logger transact ask_kernel idle".split())} | {
    ("target_long", "leaf"), ("recurse", "recurse"), ("transact", "critical"),
    ("critical", "conflict")}


def edges(db):
    return set(db.execute("SELECT caller, callee FROM call_edges_view WHERE caller IS NOT NULL"))


def errors(db):
    return [kind for kind, in db.execute("SELECT kind FROM trace_errors ORDER BY id")]


def branches(db):
    return [(ip % 2**64, to % 2**64) for ip, to in db.execute(
        "SELECT ip, to_ip FROM samples WHERE ip AND to_ip ORDER BY id")]


def one_thread(kit, cpu, **options):
    recording = PtFile(cpu, **options)
    recording.process(kit.user)
    recording.start()
    return recording


@pytest.mark.parametrize("seed", range(20))
def test_ring_that_was_full(kit, seed):
    """The offsets stay contiguous. For odd seeds, perf saves both sides in one buffer."""
    cpu = Cpu(kit.user, seed=seed).start()
    cpu.run(cpu.random.randrange(100, 300))
    cpu.cut()
    cpu.run(cpu.random.randrange(10, 100))
    cpu.cut()
    lost_until = len(cpu.branches)
    cpu.psb()
    cpu.laps(3)
    cpu.disable()
    before, _, after = cpu.encode(kit.tool)
    recording = one_thread(kit, cpu)
    if seed % 2:
        recording.add(AUX, recording.words(0, len(before), TRUNCATED))
        recording.trace(before + after)
    else:
        recording.trace(before, flags=TRUNCATED)
        recording.trace(after)
    recording.save()
    db = export()
    assert errors(db) == ["lost-data"] and edges(db) <= POSSIBLE
    found, tail = branches(db), cpu.branches[lost_until:]
    head = found[:-len(tail)]
    assert found[-len(tail):] == tail and head == cpu.branches[:len(head)]
    assert scalar(db, "SELECT count(*) FROM calls_view WHERE symbol = 'logger'") >= 2


def migrating_thread(kit, seed, snapshot):
    """One thread takes turns on two CPUs. Returns each CPU's stream, in one piece for each turn."""
    cpus = [Cpu(kit.user, seed=f"{seed}.{n}", mtc=True, compress=False) for n in range(2)]
    recording = PtFile(cpus[0], per_cpu=True, snapshot=snapshot)
    recording.process(kit.user)
    ip, stack, now = cpus[0].ip, [], cpus[0].tsc
    for turn in range(8):
        cpu = cpus[turn % 2]
        cpu.ip, cpu.stack = ip, stack
        if turn < 2:
            cpu.psb()
        recording.switch(0, PID, now + 1000, turn % 2)
        cpu.wait(now + 2000 - cpu.tsc)
        cpu.start()
        cpu.run_to(cpu.random.choice(STOPS))
        if not cpu.checkpoint:
            cpu.psb()
        cpu.run_to(cpu.random.choice(STOPS[:3]))
        cpu.disable()
        cpu.cut()
        ip, now = cpu.ip, cpu.tsc + 1000
        recording.switch(PID, 0, now, turn % 2)
    return recording, [cpu.encode(kit.tool) for cpu in cpus], now


@pytest.mark.parametrize("seed", range(20))
def test_snapshot_across_a_migration(kit, seed):
    """The first CPU's ring reaches further back than the second's, which has wrapped."""
    recording, (first, second), now = migrating_thread(kit, seed, snapshot=True)
    cut = random.Random(seed).randrange(1, len(b"".join(second[:3])))
    recording.trace(b"".join(first), cpu=0, reference=now)
    recording.trace(b"".join(second)[cut:], cpu=1, reference=now)
    recording.save()
    db = export()
    assert set(errors(db)) == {"lost-data"} and edges(db) <= POSSIBLE


def test_snapshot_of_rings_that_have_not_wrapped(kit):
    recording, streams, now = migrating_thread(kit, 0, snapshot=True)
    for number, pieces in enumerate(streams):
        recording.trace(b"".join(pieces), cpu=number, reference=now)
    recording.save()
    db = export()
    assert errors(db) == [] and edges(db) <= POSSIBLE


@pytest.mark.parametrize("seed", range(5))
def test_gap_on_one_cpu_reaches_the_thread_on_another(kit, seed):
    recording, (first, second), now = migrating_thread(kit, seed, snapshot=False)
    recording.trace(b"".join(first), cpu=0, reference=now)
    recording.trace(second[0], cpu=1, reference=now, flags=TRUNCATED)
    recording.trace(second[3], cpu=1, reference=now)
    recording.save()
    db = export()
    assert set(errors(db)) == {"lost-data"} and edges(db) <= POSSIBLE


@pytest.mark.parametrize("skipped, gaps", [(8, False), (16, False), (24, True)])
def test_wrap_of_a_bts_ring(skipped, gaps):
    record("sqlite3", ":memory:", "select 1", event=BTS)
    data = bytearray(Path("perf.data").read_bytes())
    buffers = list(bts_buffers(data))
    assert len(buffers) > 1
    for number, (start, size) in enumerate(buffers):
        struct.pack_into("<Q", data, start - 32,
                         sum(size + skipped for _, size in buffers[:number]))
    Path("perf.data").write_bytes(data)
    assert ("lost-data" in errors(export("--totals-only"))) == gaps


def test_fred_returns_and_absolute_jump(kit):
    cpu = Cpu(kit.user, kit.kernel).start()
    for label, size, mnemonic in ("eretu", 4, "sysretq"), ("erets", 4, "iretq"), ("jmpabs", 11, ""):
        at = cpu.labels[f"at_{label}"]
        cpu.code[at] = Instruction(at + size, mnemonic, "")
    cpu.code[cpu.labels["kernel_work"]] = Instruction(None, "ret", "")
    cpu.run_to("at_jmpabs")
    cpu.interrupt()
    cpu.run_to("at_jmpabs")
    cpu.far(cpu.labels["kernel_work"])
    cpu.run_to("idle")
    cpu.disable()
    recording = one_thread(kit, cpu)
    recording.map_kernel(kit.kernel)
    recording.trace(cpu.encode(kit.tool)[0])
    recording.save()
    db = export("-k", kit.kernel.path)
    assert errors(db) == [] and branches(db) == cpu.branches
    assert edges(db) - POSSIBLE == {
        ("ask_kernel", "entry_syscall"), ("entry_syscall", "far_away"),
        ("far_away", "entry_interrupt"), ("far_away", "kernel_work")}
    assert scalar(db, "SELECT count(*) FROM samples WHERE branch_type = ?",
                  1 | RETURN | INTERRUPT) == 2
