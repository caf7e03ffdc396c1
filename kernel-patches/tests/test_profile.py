# SPDX-License-Identifier: GPL-2.0-or-later
"""/proc/system_profile, and the BPF ring across the whole system."""
import struct
from collections import Counter, namedtuple
from pathlib import Path

import pytest

from support import PERF_DB, open_db
from traces import symbols

PROFILE = "/proc/system_profile"
RING_SAMPLES = 1024  # guest/config
KERNEL = 1 << 63
Sample = namedtuple("Sample", "time ip pid tid cpu overwritten")


def samples(name):
    return [Sample(*fields) for fields in struct.iter_unpack("<2Q4I", Path(name).read_bytes())]


def drain(name):
    return f"dd if={PROFILE} of={name} bs=1M count=1 status=none"


def spin_on_both_cpus(spin, milliseconds=1000):
    return f"taskset 1 {spin} {milliseconds} & taskset 2 {spin} {milliseconds}; wait $!"


def test_reading_gives_both_cpus_in_order_and_consumes(guest, program):
    spin = program("spin.c")
    pids = guest.shell(f"echo >{PROFILE}; {spin_on_both_cpus(spin)}\n"
                       f"{drain('first')}; {drain('second')}").stdout.split()
    first, second, code = samples("first"), samples("second"), symbols(spin)
    times = [sample.time for sample in first]
    assert times == sorted(times) and not set(first) & set(second)
    assert all((sample.pid == 0) == (sample.ip >= KERNEL) for sample in first)
    hot = Counter((s.pid, s.cpu) for s in first if code["spin"] <= s.ip < code["main"])
    assert {pid for pid, _ in hot} == set(map(int, pids)) and {cpu for _, cpu in hot} == {0, 1}
    assert len(hot) == 2 and any(sample.pid == 0 for sample in first)


def test_overflow_is_counted_and_writing_resets(guest, program):
    spin = program("spin.c")
    guest.shell(f"""
        ticks() {{ awk '/LOC:/ {{ print $3 }}' /proc/interrupts; }}
        taskset 2 {spin} 1000000 & sleep 0.5
        echo >{PROFILE}
        start=$(ticks); until (( $(ticks) > start + {RING_SAMPLES} * 3 / 2 )); do sleep 1; done
        {drain('full')}; sleep 0.5; kill $!; wait $! || true
        echo >{PROFILE}; {drain('reset')}""")
    full = [sample for sample in samples("full") if sample.cpu == 1]
    assert len(full) >= RING_SAMPLES and full[0].overwritten > RING_SAMPLES // 4
    assert full[-1].overwritten == 0
    spinner = Counter(sample.pid for sample in full).most_common(1)[0][0]
    assert not any(sample.overwritten or sample.pid == spinner for sample in samples("reset"))


def test_concurrent_readers_share_no_sample(guest, program):
    reader = f"dd if={PROFILE} bs=32 count=1 status=none"
    guest.shell(f"""
        {spin_on_both_cpus(program("spin.c"))}
        for _ in {{1..30}}; do {reader}; done >a &
        for _ in {{1..30}}; do {reader}; done >b; wait $!""")
    assert len(set(samples("a") + samples("b"))) == 60


def test_refusals(guest):
    assert guest.run("stat", "-c", "%a", PROFILE).stdout == "600\n"
    for refused, reason in [(["--reuid=65534"], "Permission denied"),
                            (["--bounding-set=-all"], "Operation not permitted")]:
        assert reason in guest.run("setpriv", *refused, "cat", PROFILE, status=1).stderr
    assert "Invalid argument" in guest.run("dd", f"if={PROFILE}", "bs=31", status=1).stderr


@pytest.mark.parametrize("options", ["", "--bpf -F 500"], ids=["proc", "bpf"])
def test_perf_db_profile_sees_the_whole_system(guest, program, options):
    spin = program("spin.c")
    # The guest's clock lags, so a file of the host's could seem to have changed after its samples.
    done = guest.shell(f"""
        cp {spin} /tmp/spin.$$
        {PERF_DB} profile start {options}
        taskset 1 /tmp/spin.$$ 1000000 & first=$!
        taskset 2 /tmp/spin.$$ 1000000 & second=$!
        trap 'kill $first $second' EXIT
        echo $first $second
        grep -c perf-db-profile /proc/mounts >bpf-mounts || true
        for pid in $first $second; do
            until (( $(cut -d' ' -f14 /proc/$pid/stat) > 100 )); do sleep 0.2; done
        done
        {PERF_DB} profile read -o /tmp/profile.db; mv /tmp/profile.db trace.db
        {PERF_DB} profile reset
        {PERF_DB} profile stop
        ! grep perf-db-profile /proc/mounts""")
    assert int(Path("bpf-mounts").read_text()) == bool(options)
    db = open_db()
    spinners = db.execute("SELECT DISTINCT pid FROM samples_view WHERE symbol = 'spin'")
    assert {pid for pid, in spinners} == set(map(int, done.stdout.split()[:2]))
    assert db.execute("SELECT DISTINCT pid FROM samples_view WHERE id AND ip_hex LIKE 'ffff%'"
                      ).fetchall() == [(0,)]
