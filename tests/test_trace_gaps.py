# SPDX-License-Identifier: GPL-2.0-or-later
"""What trace hardware leaves out or writes oddly must not become a call that never happened."""
import random
import struct
from pathlib import Path

import pytest

from support import BTS, PERF_DB, export, record, run, scalar
from support.calls import bts_buffers
from support.perf_data import AUXTRACE, EXIT, FORK, INHERIT, padded
from support.pt_cpu import Cpu, Instruction
from support.pt_file import AUX, PID, TRUNCATED, PtFile
from support.pt_kit import build_kit, callers, errors

CALL, RETURN, TRACE_END, INTERRUPT = 2, 4, 1 << 9, 1 << 6
PARTIAL, ALREADY_RAN = 4, 1 << 13
STOPS = ["leaf", "logger", "recurse", "conflict", "target_long", "branchy"]


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    return build_kit(tmp_path_factory.mktemp("gaps"), "pt_newer.S")


POSSIBLE = {("_start", name) for name in (
    "branchy target_short target_long recurse logger transact ask_kernel idle".split())} | {
    ("target_long", "leaf"), ("recurse", "recurse"), ("transact", "critical"),
    ("critical", "conflict")}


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
    assert errors(db) == ["lost-data"] and callers(db) <= POSSIBLE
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
    assert set(errors(db)) == {"lost-data"} and callers(db) <= POSSIBLE


def test_snapshot_of_rings_that_have_not_wrapped(kit):
    recording, streams, now = migrating_thread(kit, 0, snapshot=True)
    for number, pieces in enumerate(streams):
        recording.trace(b"".join(pieces), cpu=number, reference=now)
    recording.save()
    db = export()
    assert errors(db) == [] and callers(db) <= POSSIBLE


@pytest.mark.parametrize("seed", range(5))
def test_gap_on_one_cpu_reaches_the_thread_on_another(kit, seed):
    recording, (first, second), now = migrating_thread(kit, seed, snapshot=False)
    recording.trace(b"".join(first), cpu=0, reference=now)
    recording.trace(second[0], cpu=1, reference=now, flags=TRUNCATED)
    recording.trace(second[3], cpu=1, reference=now)
    recording.save()
    db = export()
    assert set(errors(db)) == {"lost-data"} and callers(db) <= POSSIBLE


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


@pytest.mark.parametrize("says_target", [True, False])
def test_direct_call_out_of_an_address_filter(kit, says_target):
    """Only target_long is traced. Under erratum SKL014, its call of leaf has no target."""
    cpu, labels = Cpu(kit.user, compress=False), kit.user.labels
    start, end = labels["target_long"], labels["recurse"]
    cpu.psb()
    for _ in range(3):
        cpu.ip = start
        cpu.enable()
        cpu.run(3)
        cpu.emit_ip("pgd", labels["leaf"] if says_target else None)
        cpu.ip = cpu.stack.pop()
        cpu.enable()
        cpu.emit_ip("pgd", labels["_start"] + 7)
    offset = start - kit.user.start + kit.user.offset
    recording = one_thread(kit, cpu, filters=f"filter {offset:#x}/{end - start:#x}@{kit.user.path}")
    recording.trace(cpu.encode(kit.tool)[0])
    recording.save()
    db = export()
    assert errors(db) == []
    assert db.execute("SELECT to_ip, branch_type & ? FROM samples WHERE branch_type & ?",
                      (CALL | RETURN, TRACE_END)).fetchall() == [
        (labels["leaf"], CALL), (labels["_start"] + 7, RETURN)] * 3
    assert db.execute("SELECT symbol, parent_id FROM calls_view WHERE id").fetchall() == [
        ("target_long", 0)] * 3


@pytest.mark.parametrize("path", [None, "./subject", "/bin/link-to-it"])
def test_a_filter_has_the_path_as_it_was_typed(kit, path):
    """A system call ends tracing with no target too. The direct branches before it do not."""
    cpu = Cpu(kit.user).start()
    cpu.laps(2)
    cpu.disable()
    recording = one_thread(
        kit, cpu, filters=f"filter {kit.user.offset:#x}/{kit.user.size:#x}@{path or kit.user.path}")
    recording.trace(cpu.encode(kit.tool)[0])
    recording.save()
    db = export()
    assert errors(db) == [] and branches(db) == cpu.branches


def test_a_trace_that_the_kernel_paused(kit):
    cpu = Cpu(kit.user).start()
    cpu.laps(1)
    cpu.disable()
    recording = one_thread(kit, cpu)
    recording.trace(cpu.encode(kit.tool)[0], flags=PARTIAL)
    recording.save()
    assert errors(export()) == ["lost-data"]


@pytest.mark.parametrize("misc, expected", [(0, [("untraced", 777)]), (ALREADY_RAN, [])])
def test_a_new_thread_that_a_threads_ring_does_not_follow(kit, misc, expected):
    cpu = Cpu(kit.user).start()
    cpu.laps(1)
    cpu.disable()
    recording = one_thread(kit, cpu)
    recording.add(FORK, recording.pack("4iQ", PID, PID, 777, PID, 0), misc)
    recording.trace(cpu.encode(kit.tool)[0])
    recording.save()
    assert export().execute("SELECT kind, tid FROM trace_errors_view").fetchall() == expected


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
    assert callers(db) - POSSIBLE == {
        ("ask_kernel", "entry_syscall"), ("entry_syscall", "far_away"),
        ("far_away", "entry_interrupt"), ("far_away", "kernel_work")}
    assert scalar(db, "SELECT count(*) FROM samples WHERE branch_type = ?",
                  1 | RETURN | INTERRUPT) == 2


def test_threads_that_have_ended_cost_little(kit):
    """One after another, more than 2**17 of them. Their ids are used again, as the kernel's are."""
    count, cpu = 140_000, Cpu(kit.user).start()
    cpu.run_to("branchy")
    cpu.disable()
    stream, = cpu.encode(kit.tool)
    tsc = struct.pack("<Q", cpu.packets[1][1])[:7]
    recording = one_thread(kit, cpu)
    recording.events[0].flags[INHERIT] = 1
    parts = [recording.data]
    for number in range(count):
        tid, now = 1000 + number % 30_000, cpu.tsc + 1000 * number
        recording.data = b""
        for kind, when in (FORK, now), (EXIT, now + 900):
            recording.add(kind, recording.pack("4iQ", PID, PID, tid, PID, 0), tsc=when)
        trace = padded(stream.replace(tsc, struct.pack("<Q", now + 100)[:7]))
        parts += [recording.data, recording.record(AUXTRACE, recording.pack(
            "3QIii4x", len(trace), 0, now + 800, number, tid, -1)), trace, recording.round()]
    recording.data = b"".join(parts)
    recording.save()
    run("time", "-o", "peak", "-f", "%M", PERF_DB, "export", "--totals-only")
    calls = run(PERF_DB, "query", "SELECT calls FROM functions_view WHERE name = 'branchy'").stdout
    assert str(count) in calls.replace(",", "")
    if b"__asan" not in PERF_DB.read_bytes() and b"__tsan" not in PERF_DB.read_bytes():
        assert int(Path("peak").read_text()) < count * 1.5
