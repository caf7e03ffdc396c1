# SPDX-License-Identifier: GPL-2.0-or-later
"""A signal at every instruction of the code that the software engine generates."""
import os
import struct

import pytest

from support import BTS, PERF_DB, PROGRAMS, PT, compile_program, export, need, run
from support.engine import branches, disassemble, taken

PTRACE_ORDER = ("r15 r14 r13 r12 rbp rbx r11 r10 r9 r8 rax rcx rdx rsi rdi orig_rax rip cs flags"
                " rsp ss fs_base gs_base ds es fs gs").split()
CONTEXT_ORDER = "r8 r9 r10 r11 r12 r13 r14 r15 rdi rsi rbp rbx rdx rax rcx rsp rip flags".split()
STATUS_FLAGS = 0xcd5
# A signal ends a sequence, so it takes a round to reach each further instruction of one.
BUILDS = {"low": ["-DROUNDS=80"],
          "far from the cache": ["-DROUNDS=12", "-Wl,-Ttext-segment=0x200000000"],
          "writable": ["-DROUNDS=12", "-Wl,-N,--no-warn-rwx-segments"]}


def symbols(file):
    need("nm")
    return {name: int(address, 16)
            for address, _, name in map(str.split, run("nm", file).stdout.splitlines())}


def states(output, order, start, end):
    """The registers, wherever rip is in a range."""
    for values in struct.iter_unpack(f"{len(order)}Q", output):
        state = dict(zip(order, values))
        state["flags"] &= STATUS_FLAGS
        if start <= state["rip"] < end:
            yield tuple(state[name] for name in CONTEXT_ORDER)


@pytest.mark.parametrize("build, event, flags", [
    *zip(BUILDS, [PT, BTS, PT], [[], [], ["--capture=plain:int"]]),
    ("low", PT, ["--only=plain", "--capture=plain:int"])])
def test_the_handler_sees_a_state_of_the_cpu_and_no_branch_is_lost(build, event, flags):
    program = compile_program("every_sequence.S", "-static", "-nostdlib", *BUILDS[build])
    stepper = compile_program("signal_every_step.c", "-O1", "-D_GNU_SOURCE",
                              f"-I{PROGRAMS}/../../tools/perf", output="stepper")
    at, engine = symbols(program), symbols(PERF_DB.with_name("perf-db-engine"))
    rounds = at["round"], at["handler"]
    binary = {"text": False, "errors": None, "timeout": 120}
    untraced = list(states(run(stepper, program, status=None, **binary).stdout, PTRACE_ORDER,
                           *rounds))
    if not untraced:
        pytest.skip("ptrace is forbidden here")

    output = run(stepper, "-e", f"{engine['cache_run']:x}", f"{engine['interruptible_call']:x}",
                 PERF_DB, "record", "--engine", "software", "-e", event, *flags, "--", program,
                 **binary, env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}).stdout
    seen = list(states(output, CONTEXT_ORDER, *rounds))
    step_of = {state: step for step, state in enumerate(untraced)}
    assert [dict(zip(CONTEXT_ORDER, state)) for state in seen if state not in step_of] == []
    steps = [step_of[state] for state in seen]
    assert steps == sorted(steps) and len(steps) > 400

    db = export()
    path = [state[CONTEXT_ORDER.index("rip")] for state in untraced]
    if flags:
        assert [name for name, in db.execute("SELECT name FROM captures")] == [
            "arg0", "return"] * path.count(at["plain"])
    if "--only=plain" not in flags:
        assert list(branches(db).values()) == [taken(path, disassemble(program)[1])]
