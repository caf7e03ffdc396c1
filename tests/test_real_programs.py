# SPDX-License-Identifier: GPL-2.0-or-later
"""Call trees of Debian's stripped programs, against gdb's stacks and callgrind's counts."""
import re
from collections import Counter, defaultdict, namedtuple
from pathlib import Path

import pytest

from support import (BTS, PROGRAMS, PT, compile_program, export, need, record, run, scalar,
                     sqlite_workload)
from support.calls import Tree, assert_sound

Workload = namedtuple("Workload", "command event dso watched")
WORKLOADS = {
    "sqlite3": Workload(sqlite_workload(30), BTS, "libsqlite3.so", "sqlite3BtreeInsert"),
    "python3": Workload(["/usr/bin/python3", "-SBc", """
def descend(n):
    try:
        return list(map(descend, range(n))) if n else float(' 1') / 0
    except ZeroDivisionError:
        return [float(' 2')]
descend(4)"""], PT, "python3", "PyFloat_FromString"),
    # Each "return" is a longjmp, to one of several levels that called sigsetjmp from one place.
    "bash": Workload(["/bin/bash", "--norc", "-c", """
descend() { for i in 1 2; do (($1)) || return; eval "descend $(($1 - 1))"; done; return 0; }
descend 4; :"""], PT, "bash", "execute_command_internal"),
}
IS_JUMP = 4


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """Makes a program do the same work in each run: Python hashes by address, and bash parses
    every variable."""
    heap = compile_program("fixed_heap.c", "-shared", "-fPIC", "-fno-builtin",
                           output=tmp_path_factory.mktemp("heap") / "fixed_heap.so")
    return {"PYTHONHASHSEED": "0", "PYTHONMALLOC": "malloc", "PATH": "/usr/bin:/bin",
            "LD_PRELOAD": str(heap)}


@pytest.fixture(scope="module", params=WORKLOADS)
def traced(request, tmp_path_factory, environment):
    workload = WORKLOADS[request.param]
    need(workload.command[0])
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp(request.param))
        record("env", "-i", *map("=".join, environment.items()), *workload.command,
               event=workload.event)
        return workload, export()


def test_tree_is_sound(traced):
    _, db = traced
    assert_sound(db)
    assert db.execute("SELECT * FROM trace_errors WHERE kind != 'ambiguous-stack'").fetchall() == []
    assert Tree(db).depth() < 200
    unknown = scalar(db, "SELECT total(self_branches) FROM functions_view WHERE name = 'unknown'")
    assert unknown < scalar(db, "SELECT count(*) FROM samples") / 1000


def call_sites(db, call):
    """Where in its page each call instruction on the stack is, outermost first."""
    sites = []
    while call:
        call, flags, ip = db.execute("SELECT parent_id, c.flags, ip FROM calls c JOIN samples s"
                                     " ON s.id = call_id WHERE c.id = ?", [call]).fetchone()
        if call and not flags & IS_JUMP:
            sites.append(ip % 4096)
    return sites[::-1]


def test_stacks_are_those_that_gdb_unwinds(traced, environment):
    workload, db = traced
    need("gdb")
    done = run("gdb", "-nx", "-batch", "-iex", "set breakpoint pending on",
               "-x", PROGRAMS / "gdb_stacks.py", "--args", *workload.command,
               env={**environment, "LD_PRELOAD": "", "FUNCTION": workload.watched})
    if "ptrace" in done.stderr:
        pytest.skip("gdb may not trace here")
    real = [[int(address, 16) for address in line.split()[1:]]
            for line in done.stdout.splitlines() if line.startswith("stack ")]
    ours = [call_sites(db, number) for number, call in Tree(db).calls.items()
            if call.name == workload.watched]
    assert len(real) > 10 and list(map(len, ours)) == list(map(len, real))
    for sites, returns in zip(ours, real):
        assert all(2 <= (back - site) % 4096 <= 8 for site, back in zip(sites, returns))


def read_callgrind(path, dso):
    """By address in the dso: how often each instruction ran, and was called."""
    executed, entered = Counter(), Counter()
    lines = iter(Path(path).read_text().splitlines())
    home = away = ""
    for line in lines:
        key, _, value = line.partition("=")
        if key == "ob":
            home = value
        elif key == "cob":
            away = value
        elif key == "calls":
            count, target = value.split()[:2]
            next(lines)  # the cost of the call
            if dso in (away or home):
                entered[int(target, 16)] += int(count)
            away = ""
        elif line.startswith("0x") and dso in home:
            address, count = line.split()
            executed[int(address, 16)] += int(count)
    return executed, entered


def has_instruction(path, spans, pattern):
    return any(re.search(pattern, run("objdump", "-d", f"--start-address={span.start}",
                                      f"--stop-address={span.stop}", path).stdout)
               for span in spans)


def functions_in(db, dso):
    """Name, start, calls, and the instructions and address ranges of its own code: no stubs."""
    spans, own = defaultdict(list), Counter()
    for function, start, end, insns in db.execute("""
            SELECT p.symbol_id, sym_start, sym_end, sum(insn_count) FROM samples s
            JOIN call_paths p ON p.id = call_path_id JOIN symbols y ON y.id = s.symbol_id
            WHERE s.dso_id = ? AND name NOT GLOB '*[@.]plt' GROUP BY 1, y.id""", [dso]):
        spans[function].append(range(start, end))
        own[function] += insns
    for function, *facts in db.execute("SELECT id, name, sym_start, calls FROM functions JOIN"
                                       " symbols USING (id) WHERE dso_id = ? AND sym_end", [dso]):
        yield *facts, own[function], spans[function]


def test_self_instructions_are_those_of_the_samples(traced):
    _, db = traced
    assert dict(db.execute("SELECT id, self_insns FROM functions WHERE self_insns")) == dict(
        db.execute("SELECT p.symbol_id, sum(insn_count) FROM samples JOIN call_paths p"
                   " ON p.id = call_path_id WHERE insn_count GROUP BY 1"))


def test_counts_are_those_of_callgrind(traced, environment):
    """Documentation/calls.md explains each allowance that is made here."""
    workload, db = traced
    need("valgrind.bin", "objdump")
    run("valgrind.bin", "--tool=callgrind", "--callgrind-out-file=profile", "--skip-plt=no",
        "--compress-strings=no", "--compress-pos=no", "--dump-instr=yes", "--dump-line=no",
        *workload.command, env=environment)
    executed, entered = read_callgrind("profile", workload.dso)
    dso, path = db.execute("SELECT id, long_name FROM dsos WHERE short_name LIKE ?",
                           [f"{workload.dso}%"]).fetchone()
    functions, differences = list(functions_in(db, dso)), {}
    for name, start, calls, insns, spans in functions:
        their_insns = sum(executed[address] for span in spans for address in span)
        if insns != their_insns and not (insns < their_insns and
                                         has_instruction(path, spans, r"\trep")):
            differences[name] = ("insns", insns, their_insns)
        if calls != entered[start] and "+0x" not in name and not (
                calls < entered[start] and has_instruction(path, spans, rf"\tj\w+ +{start:x} ")):
            differences[name] = ("calls", calls, entered[start])
    assert len(functions) > 200
    # One function still varies: bash's that prints a pid, and Python's that decodes UTF-8, whose
    # quick path depends on where the arguments lie on the stack.
    assert len(differences) <= (workload.dso != "libsqlite3.so"), differences
    assert all(what == "insns" and abs(ours - theirs) < theirs / 100
               for what, ours, theirs in differences.values()), differences
