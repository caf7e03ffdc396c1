# SPDX-License-Identifier: GPL-2.0-or-later
"""Intel PT that no engine here can record: streams from a model CPU and libipt's encoder.

There are three witnesses: the model, stock perf, and libipt's instruction decoder.
"""
import json
import struct
from collections import Counter
from types import SimpleNamespace

import pytest

from support import PROGRAMS, corpus, export, perf_db, run, scalar, stock_perf
from support.pt_cpu import KERNEL_START, Cpu
from support.pt_file import PID, TRUNCATED, PtFile, nanoseconds
from support.pt_kit import build_kit, callers, errors

LOST = 2
TX_ABORT = 1 << 7
NO_RETURN = 2
# perf fits the length of a cycle to the next MTC packet; we take it from the CBR packet.
CYC_TOLERANCE = 16
COLUMNS = "event", "tid", "cpu", "ip", "to_ip", "branch_type", "in_tx"
SYNTH_TABLES = "ptwrite", "mwait", "pwre", "exstop", "pwrx", "cbr"


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    return build_kit(tmp_path_factory.mktemp("pt"), "pt_kernel.S")


def signed(number):
    return number - (number >> 63 << 64) if number > 0 else number


def save(kit, cpu, buffers=None, path=None, **options):
    """Writes the perf.data of one thread, and returns its buffers."""
    if cpu.enabled:
        cpu.disable()
    buffers = buffers or cpu.encode(kit.tool)
    recording = PtFile(cpu, **options)
    if cpu.traces_kernel:
        recording.map_kernel(kit.kernel)
    recording.process(kit.user, path=path)
    recording.start()
    for stream in buffers:
        recording.trace(stream)
    recording.save()
    return buffers


def stock_samples(*flags):
    lines = stock_perf("script", "-i", "perf.data", *flags, "-s", PROGRAMS / "dump_samples.py")
    samples = [json.loads(line) for line in lines.stdout.splitlines()]
    for sample in samples:
        sample["event"] = sample["event"].split(":")[0]
        # A synth event that has no FUP gets the type of the branch before it.
        sample["branch_type"] *= "raw" not in sample
    return samples


def our_samples(db):
    rows = db.execute(
        "SELECT e.name, tid, cpu, ip, to_ip, branch_type, in_tx, time, period, insn_count,"
        " cyc_count FROM samples s JOIN selected_events e ON e.id = evsel_id"
        " JOIN threads t ON t.id = thread_id WHERE s.id ORDER BY s.id")
    names = *COLUMNS, "time", "period", "insn_count", "cyc_count"
    return [dict(zip(names, (event.split(":")[0], *rest))) for event, *rest in rows]


def pick(samples, *columns):
    return [tuple(sample[column] for column in columns) for sample in samples]


def same_as_stock(*flags, itrace="bxwpe", columns=COLUMNS, nanoseconds_off=0):
    flags = f"--itrace={itrace}", *flags
    stock = stock_samples(*flags)
    db = export(*flags)
    ours = our_samples(db)
    assert stock and pick(ours, *columns) == pick(stock, *columns)
    assert [sample["time"] for sample in ours] == pytest.approx(
        [sample["time"] for sample in stock], rel=0, abs=nanoseconds_off)
    return db


def branches(db, tid=PID):
    return [(ip % 2**64, to_ip % 2**64) for ip, to_ip in db.execute(
        "SELECT ip, to_ip FROM samples s JOIN threads t ON t.id = thread_id"
        " JOIN selected_events e ON e.id = evsel_id"
        " WHERE name LIKE 'branches%' AND ip AND to_ip AND tid = ? ORDER BY s.id", (tid,))]


def synth_row(sample):
    """A synth table's row from perf's raw layout, which starts with 4 bytes of padding."""
    raw = bytes.fromhex(sample["raw"])
    first, payload = struct.unpack_from("<Iq", raw.ljust(12, b"\0"))
    return {
        "ptwrite": (payload, first & 1),
        "mwait": (payload & 0xff, payload >> 32 & 3),
        "pwre": (payload >> 12 & 15, payload >> 8 & 15, payload >> 7 & 1),
        "exstop": (first & 1,),
        "pwrx": (payload & 15, payload >> 4 & 15, payload >> 8 & 15),
        "cbr": (first & 0xff, (payload % 2**32 + 500) // 1000,
                ((first & 0xff) * 1000 // max(first >> 16 & 0xff, 1) + 5) // 10),
    }[sample["event"]]


def assert_synth_tables(db):
    stock = stock_samples("--itrace=wp")
    for table in SYNTH_TABLES:
        assert [row[1:] for row in db.execute(f"SELECT * FROM {table} ORDER BY id")] == [
            synth_row(sample) for sample in stock if sample["event"] == table], table


ENCODINGS = {
    "plain": {},
    "no return compression": {"compress": False},
    "long TNT": {"long_tnt": True},
    "deferred TIP": {"defer_tips": True},
    "MTC": {"mtc": True},
    "CYC": {"cyc": True},
    "MTC and CYC": {"mtc": True, "cyc": True},
}


def wander(cpu, stretches=60):
    """Runs with a PSB or an interrupt now and then."""
    for _ in range(stretches):
        cpu.run(cpu.random.randrange(1, 80))
        if not cpu.checkpoint and cpu.ip < KERNEL_START:
            cpu.random.choice([cpu.psb, cpu.interrupt, cpu.flush])()
    cpu.laps(1)
    return cpu


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_flow_and_time_in_each_encoding(kit, encoding):
    cpu = wander(Cpu(kit.user, seed=encoding, **ENCODINGS[encoding]).start())
    stream, = save(kit, cpu)
    flow = run(kit.tool, "flow", kit.user.path, kit.user.offset, kit.user.size, kit.user.start,
               input=stream, text=False, errors=None).stdout
    assert list(map(int, flow.split())) == cpu.executed

    db = same_as_stock()
    assert branches(db) == cpu.branches and errors(db) == []
    assert scalar(db, "SELECT sum(insn_count) FROM samples") == len(cpu.executed)
    assert [sample["ip"] for sample in our_samples(export("--itrace=i1i"))] == cpu.executed


@pytest.mark.parametrize("encoding", ["CYC", "MTC"])
def test_cycles(kit, encoding):
    cpu = wander(Cpu(kit.user, **ENCODINGS[encoding]).start())
    save(kit, cpu)
    stock = sum(sample["cyc_count"] for sample in stock_samples("--itrace=b"))
    ours = scalar(export("--itrace=b"), "SELECT sum(cyc_count) FROM samples")
    assert stock > 0 and ours == pytest.approx(stock, rel=0 if cpu.cyc else 0.1)


def test_trace_that_states_no_frequency(kit):
    cpu = wander(Cpu(kit.user).start())
    cpu.packets = [packet for packet in cpu.packets if packet[0] != "cbr"]
    save(kit, cpu)
    assert_synth_tables(same_as_stock())


def test_trace_without_time(kit):
    cpu = wander(Cpu(kit.user).start())
    save(kit, cpu, timed=False)
    assert branches(same_as_stock()) == cpu.branches


def test_returns_deeper_than_the_compression_stack(kit):
    cpu = Cpu(kit.user).start()
    cpu.run_to("recurse")
    for _ in range(2 * 100):
        cpu.step(taken=False)
    cpu.laps(2)
    save(kit, cpu)
    assert branches(same_as_stock()) == cpu.branches


def test_buffers_that_continue_each_other(kit):
    cpu = wander(Cpu(kit.user, mtc=True).start())
    stream, = save(kit, cpu)
    save(kit, cpu, [stream[at:at + 104] for at in range(0, len(stream), 104)])
    db = export()
    assert branches(db) == cpu.branches and errors(db) == []


@pytest.mark.parametrize("fup", [True, False])
@pytest.mark.parametrize("branch", [True, False])
def test_ptwrite(kit, fup, branch):
    cpu = Cpu(kit.user, ptw=True, fup_on_ptw=fup, branch=branch, mtc=True).start()
    cpu.laps(5)
    save(kit, cpu)
    db = same_as_stock()
    assert_synth_tables(db)
    rows = db.execute("SELECT ip * exact_ip, payload FROM ptwrite JOIN samples USING (id)")
    assert rows.fetchall() == [(ip * fup, signed(payload)) for ip, payload in cpu.payloads]


@pytest.mark.parametrize("branch", [True, False])
@pytest.mark.parametrize("cyc", [True, False])
def test_power_events(kit, branch, cyc):
    cpu = Cpu(kit.user, branch=branch, mtc=True, cyc=cyc).start()
    for state, reason, ratio in (1, 1, 8), (2, 4, 33), (6, 8, 33), (3, 1, 20):
        cpu.run_to("asleep")
        cpu.sleep(state << 4 | 1, state, 1, reason, ratio)
        cpu.laps(1)
        cpu.psb()
    save(kit, cpu)
    db = same_as_stock(nanoseconds_off=CYC_TOLERANCE * cyc)
    assert_synth_tables(db)
    counts = Counter(sample["event"] for sample in our_samples(db))
    assert [counts[name] for name in ("mwait", "pwre", "exstop", "pwrx", "cbr", "psb")] == [
        4, 4, 4, 4, 4, 5]
    assert db.execute("SELECT * FROM cbr ORDER BY id").fetchall()[1][1:] == (8, 800, 40)


def test_scripts_get_the_same_synth_bytes(kit):
    cpu = Cpu(kit.user, ptw=True).start()
    cpu.run_to("asleep")
    cpu.sleep(0x21, 2, 1, 1, 30)
    cpu.laps(1)
    cpu.psb()
    cpu.laps(1)
    save(kit, cpu)
    ours = perf_db("script", "--itrace=wp", "-s", PROGRAMS / "dump_samples.py").stdout
    stock = pick(stock_samples("--itrace=wp"), "config", "raw")
    assert {config for config, _ in stock} == set(range(7))
    assert pick(map(json.loads, ours.splitlines()), "config", "raw") == stock


def test_transactions(kit):
    cpu = Cpu(kit.user, mtc=True).start()
    cpu.laps(1)
    for _ in range(3):
        cpu.run_to("contended")
        cpu.abort()
    cpu.run_to("conflict")
    cpu.psb()
    cpu.laps(2)
    save(kit, cpu)
    db = same_as_stock()
    assert branches(db) == cpu.branches and errors(db) == []
    assert scalar(db, "SELECT count(*) FROM samples s JOIN selected_events e ON e.id = evsel_id"
                      " WHERE name LIKE 'branches%' AND branch_type & ?", TX_ABORT) == 3

    assert {caller for caller, callee in callers(db) if callee == "take_lock"} == {"transact"}
    unwound = db.execute(
        "SELECT name, count(*) FROM calls JOIN call_paths p ON p.id = call_path_id"
        " JOIN symbols y ON y.id = symbol_id WHERE flags & ? AND name != '_start' GROUP BY name",
        (NO_RETURN,))
    assert dict(unwound) == {"critical": 3, "conflict": 3}


@pytest.mark.parametrize("encoding", ["MTC", "MTC and CYC"])
def test_overflow(kit, encoding):
    cpu = Cpu(kit.user, **ENCODINGS[encoding]).start()
    for _ in range(3):
        cpu.run_to("target_long")
        cpu.overflow("logger")
        cpu.laps(1)
    save(kit, cpu)
    db = same_as_stock(nanoseconds_off=CYC_TOLERANCE * cpu.cyc)
    assert branches(db) == cpu.branches
    assert errors(db).count("overflow") == 3


def test_kernel_code(kit):
    cpu = wander(Cpu(kit.user, kit.kernel, mtc=True).start())
    save(kit, cpu)
    db = same_as_stock("-k", kit.kernel.path)
    assert branches(db) == cpu.branches and errors(db) == []
    assert {("ask_kernel", "entry_syscall"), ("entry_syscall", "kernel_work"),
            ("entry_interrupt", "kernel_work")} <= callers(db)
    assert {caller for caller, callee in callers(db) if callee == "branchy"} == {"_start"}


def test_kernel_code_without_its_image(kit):
    cpu = Cpu(kit.user, kit.kernel).start()
    for _ in range(3):
        cpu.laps(1)
        cpu.psb()
    save(kit, cpu)
    db = export()
    assert errors(db).count("no-code") >= 3
    assert [to for _, to in branches(db)].count(kit.user.labels["logger"]) == 3


@pytest.mark.parametrize("cpu_wide", [True, False])
def test_per_cpu_with_context_switches(kit, cpu_wide):
    """Three processes take turns on two CPUs, so each moves at every turn."""
    cpus = [Cpu(kit.user, seed=seed, mtc=True, compress=False) for seed in (1, 2)]
    tasks = {pid: SimpleNamespace(ip=cpus[0].ip, stack=[], branches=[]) for pid in (100, 101, 102)}
    recording = PtFile(cpus[0], per_cpu=True, cpu_wide=cpu_wide)
    for pid in tasks:
        recording.process(kit.user, pid)
    now = cpus[0].tsc
    for turn in range(12):
        pid, cpu = 100 + turn % 3, cpus[turn % 2]
        vars(cpu).update(vars(tasks[pid]))
        if turn < 2:
            cpu.psb()
        recording.switch(0, pid, now + 1000, turn % 2)
        recording.start(pid, tsc=now + 1100, cpu=turn % 2)
        cpu.wait(now + 2000 - cpu.tsc)
        cpu.enable()
        cpu.run_to(cpu.random.choice(["leaf", "logger", "recurse"]))
        cpu.disable()
        tasks[pid].ip, now = cpu.ip, cpu.tsc + 1000
        recording.switch(pid, 0, now, turn % 2)
    for number, cpu in enumerate(cpus):
        recording.trace(cpu.encode(kit.tool)[0], cpu=number, reference=now)
    recording.save()

    db = same_as_stock(itrace="be")
    assert errors(db) == []
    for pid, task in tasks.items():
        assert branches(db, pid) == task.branches
    assert {caller for caller, callee in callers(db) if callee == "logger"} == {"_start"}
    assert scalar(db, "SELECT count(*) FROM context_switches") >= 24


def in_pieces(kit, count, **options):
    """A stream cut before each PSB, and the branches of each piece."""
    cpu = Cpu(kit.user, **options).start()
    pieces = []
    for number in range(count):
        before = len(cpu.branches)
        cpu.laps(3)
        cpu.interrupt()
        pieces.append(cpu.branches[before:])
        if number < count - 1:
            cpu.cut()
            cpu.psb()
    cpu.disable()
    return cpu, cpu.encode(kit.tool), pieces


def test_snapshots_that_overlap(kit):
    cpu, streams, pieces = in_pieces(kit, 8)
    windows = [(0, 3), (1, 5), (3, 5), (6, 8)]
    save(kit, cpu, [streams[first - 1][-7:] * bool(first) + b"".join(streams[first:end])
                    for first, end in windows], snapshot=True)
    stock = list(filter(all, pick(stock_samples("--itrace=b"), "ip", "to_ip")))
    assert branches(export()) == stock == sum(pieces[:5] + pieces[6:], [])


def test_lost_data_between_buffers(kit):
    cpu, streams, pieces = in_pieces(kit, 3)
    recording = PtFile(cpu)
    recording.process(kit.user)
    recording.start()
    recording.trace(streams[0], flags=TRUNCATED)
    recording.trace(streams[2])
    recording.save()
    db = export()
    assert branches(db) == pieces[0] + pieces[2]
    assert errors(db).count("lost-data") == 1
    assert "-m ,PAGES, or with --engine software" in perf_db("export", "-f").stderr


def test_garbage_in_the_middle(kit):
    cpu, streams, pieces = in_pieces(kit, 3)
    save(kit, cpu, [streams[0] + b"\x02\xff" * 20 + streams[1][30:] + streams[2]])
    db = export()
    found = branches(db)
    assert found[:len(pieces[0])] == pieces[0] and found[-len(pieces[2]):] == pieces[2]
    assert set(found) <= set(cpu.branches) and "bad-packet" in errors(db)


@pytest.mark.parametrize("seed", range(10))
def test_damage_never_spoils_the_next_sync_point(kit, seed):
    cpu, streams, pieces = in_pieces(kit, 4, seed=seed, mtc=True, cyc=True, ptw=True)
    damaged = bytearray(streams[1])
    for _ in range(5):
        damaged[cpu.random.randrange(len(damaged))] = cpu.random.randrange(256)
    save(kit, cpu, [streams[0] + damaged + streams[2] + streams[3]])
    found = branches(export())
    assert found[:len(pieces[0])] == pieces[0] and found[-len(pieces[3]):] == pieces[3]


def test_packets_that_libipt_does_not_know(kit):
    """Event tracing and PEBS: skipped, and their FUPs are not taken for interrupts."""
    interrupt_event, event_data = b"\x02\x13\x81\x0e", b"\x02\x53\x00" + bytes(range(1, 9))
    pebs_block = b"\x02\x63\x04" + b"\x04\x02\x82\x02\x82\x0d\x1d\xff\xff" + b"\x02\xb3"
    cpu = Cpu(kit.user).start()
    for _ in range(2):
        cpu.run_to("leaf")
        cpu.cut()
        cpu.emit_ip("fup", cpu.ip)
    cpu.run_to("logger")
    cpu.emit("exec", 1, 0)
    cpu.emit_ip("fup", cpu.ip)
    cpu.laps(1)
    cpu.disable()
    first, second, third = cpu.encode(kit.tool)
    save(kit, cpu, [first + event_data + interrupt_event + second + pebs_block + third])
    db = same_as_stock(itrace="be")
    assert branches(db) == cpu.branches and errors(db) == []


def test_code_that_is_mapped_while_the_trace_runs(kit):
    cpu, _, _ = in_pieces(kit, 1)
    recording = PtFile(cpu)
    cpu.wait(1000)
    recording.process(kit.user, tsc=cpu.tsc - 500)
    cpu.branches.clear()
    cpu.start().laps(2)
    cpu.disable()
    recording.start()
    recording.trace(cpu.encode(kit.tool)[0])
    recording.save()
    db = export()
    assert branches(db) == cpu.branches and "no-code" in errors(db)


def test_no_sample_overtakes_a_record(kit):
    """A CBR packet releases the time that was held back, and makes a sample in the same step."""
    cpu = Cpu(kit.user, mtc=True).start()
    recording = PtFile(cpu)
    recording.process(kit.user)
    recording.start()
    for ratio in range(20, 30):
        cpu.laps(1)
        cpu.flush()
        recording.add(LOST, struct.pack("<QQ", 0, 1), tsc=cpu.tsc + 1000)
        cpu.wait(5000)
        cpu.emit("cbr", ratio)
    cpu.disable()
    recording.trace(cpu.encode(kit.tool)[0])
    recording.save()
    db = export()
    assert errors(db) == ["lost-records"] * 10
    assert not scalar(db, "SELECT count(*) FROM trace_errors e"
                          " JOIN samples s ON s.id = e.sample_id WHERE s.time > e.time")


def test_snapshot_that_starts_in_the_middle(kit):
    cpu, streams, pieces = in_pieces(kit, 3, mtc=True)
    save(kit, cpu, [streams[0][45:] + streams[1] + streams[2]], snapshot=True)
    db = export()
    assert branches(db) == pieces[1] + pieces[2] and errors(db) == []


def test_psb_with_an_address_before_tracing_is_enabled(kit):
    """Broadwell and Skylake do this."""
    cpu = Cpu(kit.user)
    for _ in range(3):
        cpu.enabled = True
        cpu.start().laps(1)
        cpu.disable()
    save(kit, cpu)
    assert branches(same_as_stock()) == cpu.branches


def test_missing_binary(kit):
    cpu, _, _ = in_pieces(kit, 3)
    save(kit, cpu, path="/nowhere/subject")
    done = perf_db("export")
    assert "/nowhere/subject" in done.stderr
    db = export()
    assert branches(db) == [] and errors(db).count("no-code") >= 3
    assert scalar(db, "SELECT count(*) FROM cbr") == 1


@pytest.mark.parametrize("letters", "b c r cr x w p bx i1i i7i i100ib".split())
def test_itrace_letters(kit, letters):
    cpu = Cpu(kit.user, ptw=True, mtc=True).start()
    cpu.run_to("contended")
    cpu.abort()
    cpu.run_to("asleep")
    cpu.sleep(0x10, 1, 0, 1, 25)
    save(kit, wander(cpu, 20))
    same_as_stock(itrace=letters, columns=("event", "ip", "period"))


def test_instructions_by_time(kit):
    cpu = wander(Cpu(kit.user, mtc=True, cyc=True).start(), 200)
    save(kit, cpu)
    samples = our_samples(export("--itrace=i1us"))
    microseconds = (nanoseconds(cpu.tsc) - samples[0]["time"]) / 1000
    assert len(samples) == pytest.approx(microseconds, rel=0.1)
    assert {sample["ip"] for sample in samples} <= set(cpu.executed)


def test_hardware_trace_whose_binaries_are_lost():
    db = export(recording=corpus("google_perf_data_converter/perf.data.intel_pt-4.14"))
    assert scalar(db, "SELECT count(*) FROM cbr") == 2
    assert "no-code" in errors(db)


def test_transaction_flags_of_samples():
    db = export("--symfs", corpus("emulated"), recording=corpus("emulated/transactions.data"))
    assert Counter(word for word, in db.execute("SELECT transaction_ FROM samples WHERE id")) == {
        0x2a: 5, 0xff00000006: 3, 0x45: 2, signed(0xffffffff00000092): 1}
    assert Counter(db.execute("SELECT flags, abort_code FROM transactions_view")) == {
        ("transaction async conflict", 0): 5, ("transaction sync", 0xff): 3,
        ("elision sync capacity_write", 0): 2, ("transaction retry capacity_read", 0xffffffff): 1}
