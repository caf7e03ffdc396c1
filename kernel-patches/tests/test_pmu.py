# SPDX-License-Identifier: GPL-2.0-or-later
"""The software intel_bts PMU, through stock perf."""
import pytest

from support import BTS, export, scalar
from traces import RECORD, branches, calls_to, freestanding, record, reported_loss, symbols

MAX_STALL = "/sys/module/bts_soft/parameters/max_stall_ms"
AN_HOUR = 3_600_000

# The result, the number of signals, and the trap flag in their frames.
BEHAVIOUR = {
    "pushf": "0 0 0", "pushf_after_mov_ss": "0 0 0", "r11": "0 0 0", "own_trap_flag": "0 6 256",
    "breakpoint": "0 1 0", "null_call": "0 1 0", "raised_signals": "0 10 0",
    "timer_signals": "2 2 0", "forks": "42 0 0", "threads": "4 0 0", "execs": "0 0 0",
}


def attach(calls, times, flags=""):
    """Shell lines that leave perf attached to a program that waits at the FIFO /tmp/go."""
    return f"""
        rm -f /tmp/go /tmp/control /tmp/ack
        mkfifo /tmp/go /tmp/control /tmp/ack
        {calls} {times} /tmp/go & program=$!
        until grep -q '(calls) S' /proc/$program/stat; do sleep 0.1; done
        {RECORD} {flags} -p $program -D -1 --control fifo:/tmp/control,/tmp/ack & perf=$!
        echo enable >/tmp/control
        read -r </tmp/ack
        user_time() {{ cut -d' ' -f14 /proc/$program/stat; }}
        let_it_run() {{
            local start=$(user_time)
            until (( $(user_time) > start + 10 )); do sleep 0.1; done
        }}
    """


def stall_reader(calls, times):
    """The same, but perf is stopped and the program has filled the buffer."""
    return attach(calls, times, "-m ,4") + """
        kill -STOP $perf; : >/tmp/go
        until grep -q bts_soft /proc/$program/wchan; do sleep 0.1; done
    """


@pytest.mark.parametrize("case", BEHAVIOUR)
def test_program_behaves_as_untraced(guest, program, case):
    behaviour = program("behaviour.c", "-mno-red-zone")
    assert guest.run(behaviour, case).stdout.strip() == BEHAVIOUR[case]
    assert record(guest, behaviour, case).stdout.strip() == BEHAVIOUR[case]
    assert calls_to(symbols(behaviour)["counted"]) == 100
    assert not reported_loss()


def test_32_bit_program(guest, program):
    compat = program("compat.S", "-m32", "-nostdlib")
    record(guest, compat)
    assert calls_to(symbols(compat)["counted"]) == 100


def test_a_signal_closes_the_trace_and_sigreturn_reopens_it(guest, program):
    behaviour = program("behaviour.c", "-mno-red-zone")
    record(guest, behaviour, "raised_signals")
    trace, handler = branches(), symbols(behaviour)["handler"]
    deliveries = [n for n, branch in enumerate(trace) if branch == (0, handler)]
    assert len(deliveries) == 10
    for n in deliveries:
        interrupted = trace[n - 1][0]
        assert trace[n - 3:n] == [(interrupted - 2, 0), (0, interrupted), (interrupted, 0)]
        assert next(to for source, to in trace[n + 1:] if not source) == interrupted


def test_a_debugger_steps_a_traced_program(guest, program):
    calls = program("calls.c")
    session = ("gdb -q -nx -batch -p $program -ex 'break counted' -ex 'shell : >/tmp/go &' "
               "-ex continue -ex 'stepi 2' -ex 'info symbol $pc' -ex 'print $eflags' "
               "-ex delete -ex detach")
    shown = guest.shell(attach(calls, 100) + f"{session}; wait $program; wait $perf").stdout
    assert "main + " in shown and "IF" in shown and " TF " not in shown and "done" in shown
    assert calls_to(symbols(calls)["counted"]) == 100


def test_attach(guest, program):
    calls = program("calls.c")
    guest.shell(attach(calls, 1000) + ": >/tmp/go; wait $program; wait $perf")
    assert calls_to(symbols(calls)["counted"]) == 1000


def test_detach_leaves_the_program_running(guest, program):
    calls = program("calls.c")
    guest.shell(attach(calls, 1 << 60) + """
        : >/tmp/go; let_it_run
        kill -TERM $perf; wait $perf || true
        let_it_run; kill -TERM $program; wait $program""", status=128 + 15)
    assert calls_to(symbols(calls)["counted"])


@pytest.mark.parametrize("pages", [4, 2])  # 16 and 8 bytes are left over at the end
def test_a_small_ring_loses_nothing(guest, pages):
    program = freestanding()
    record(guest, program, flags="-o whole.data")
    record(guest, program, flags=f"-m ,{pages}")
    assert len(branches()) > 2000
    assert branches() == branches("whole.data")


def test_snapshot_holds_the_newest_branches(guest):
    program = freestanding()
    record(guest, program, flags="-o whole.data")
    record(guest, program, flags="-m ,4 --snapshot=e")
    newest = branches()
    assert 600 < len(newest) <= 4 * 4096 // 24
    assert newest == branches("whole.data")[-len(newest):]


def test_a_stalled_reader_holds_the_program_back(guest, program, set_knob):
    calls = program("calls.c")
    set_knob(MAX_STALL, AN_HOUR)
    guest.shell(stall_reader(calls, 5000) + "kill -CONT $perf; wait $program; wait $perf")
    assert calls_to(symbols(calls)["counted"]) == 5000
    assert not reported_loss()


def test_a_held_program_can_be_killed(guest, program, set_knob):
    set_knob(MAX_STALL, AN_HOUR)
    guest.shell(stall_reader(program("calls.c"), 5000) + """
        kill -KILL $program; wait $program || status=$?
        kill -CONT $perf; wait $perf; exit $status""", status=128 + 9)


def test_a_held_program_outlives_its_reader(guest, program, set_knob):
    set_knob(MAX_STALL, AN_HOUR)
    script = stall_reader(program("calls.c"), 5000) + "kill -KILL $perf; wait $program"
    assert guest.shell(script).stdout == "done\n"


def test_a_reader_that_stalls_too_long_is_told_of_the_loss(guest, program, set_knob):
    calls = program("calls.c")
    set_knob(MAX_STALL, AN_HOUR)
    script = stall_reader(calls, 5000) + f"""
        echo 100 >{MAX_STALL}; wait $program; kill -CONT $perf; wait $perf"""
    assert guest.shell(script).stdout == "done\n"
    assert 0 < calls_to(symbols(calls)["counted"]) < 5000
    assert reported_loss()
    assert scalar(export(), "SELECT count(*) FROM trace_errors WHERE id") == 1


def test_tracing_resumes_after_a_loss(guest, program, set_knob):
    calls = program("calls.c")
    set_knob(MAX_STALL, AN_HOUR)
    guest.shell(stall_reader(calls, 1 << 60) + f"""
        echo 0 >{MAX_STALL}
        let_it_run
        size=$(stat -c %s perf.data)
        kill -CONT $perf
        until (( $(stat -c %s perf.data) > size + 100000 )); do sleep 0.1; done
        kill -KILL $program; wait $perf""")
    trace = branches()
    assert reported_loss()
    # Past the opening of the FIFO the program makes no system call.
    loop = trace[[to for _, to in trace].index(symbols(calls)["counted"]):]
    gap = [to for _, to in loop].index(0)
    assert loop[gap + 1][0] == 0 and len(loop) > gap + 1000


def test_a_whole_cpu_is_refused(guest):
    assert "<not supported>" in guest.shell(f"perf stat -a -e {BTS} true", status=None).stderr
