# SPDX-License-Identifier: GPL-2.0-or-later
"""What the tests of recording share."""
import contextlib
import functools
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import pytest

from support import PERF_DB, PT, compile_program, need, run, scalar, stock_perf

_folder = tempfile.TemporaryDirectory()


@functools.cache
def engine_cases():
    return compile_program("engine_cases.c", "-D_GNU_SOURCE", "-O1", "-pthread",
                           output=Path(_folder.name) / "engine_cases")


@functools.cache
def _stepper():
    return compile_program("single_step.c", output=Path(_folder.name) / "single_step")


def disassemble(program):
    """The code at each address, and where each can fall through to."""
    need("objdump")
    listing = run("objdump", "-d", "--no-show-raw-insn", program).stdout
    code = {int(at, 16): text for at, text in re.findall(r"^ +(\w+):\t(.*)$", listing, re.M)}
    return code, {at: after for at, after in zip(code, list(code)[1:])
                  if not code[at].startswith("call")}


def single_step(program):
    """The addresses that the CPU runs, and what disassemble() gives."""
    steps = [int(line, 16) for line in run(_stepper(), program, status=None).stdout.split()]
    if not steps:
        pytest.skip("ptrace is forbidden here")
    code, following = disassemble(program)
    path = [at for before, at in zip([None] + steps, steps)
            if at != before or not code[at].startswith("rep")]
    return path, code, following


def taken(path, following):
    return [(a, b) for a, b in zip(path, path[1:]) if b != following.get(a)]


def calls_of(db, name):
    return scalar(db, "SELECT total(calls) FROM functions_view WHERE name = ?", name)


def trace_errors(db):
    return db.execute("SELECT * FROM trace_errors WHERE id").fetchall()


def branches(db):
    """Each thread's branches, without the rows at which tracing begins or ends."""
    threads = defaultdict(list)
    for tid, *branch in db.execute(
            "SELECT tid, ip, to_ip FROM samples s JOIN threads t ON t.id = thread_id"
            " WHERE ip AND to_ip AND branch_type ORDER BY s.id"):
        threads[tid].append(tuple(branch))
    return threads


def stock_branches(recording="perf.data"):
    threads = defaultdict(list)
    text = stock_perf("script", "-i", recording, "--itrace=be", "-F", "tid,ip,addr").stdout
    assert "error" not in text
    for tid, source, _, target in (line.split() for line in text.splitlines() if "=>" in line):
        if source != "0" and target != "0":
            threads[int(tid)].append((int(source, 16), int(target, 16)))
    return threads


@contextlib.contextmanager
def conversation(rounds, *flags, event=PT):
    """A recorder whose program has done one round of work, and does another for each line."""
    argv = [PERF_DB, "record", "--engine", "software", "-e", event, *flags, "--", engine_cases(),
            "converse", rounds]
    pipe = subprocess.PIPE
    with subprocess.Popen(list(map(str, argv)), stdin=pipe, stdout=pipe, stderr=pipe,
                          text=True) as recorder:
        assert recorder.stdout.readline() == "ready\n"
        yield recorder


def another_round(recorder):
    print(file=recorder.stdin, flush=True)
    assert recorder.stdout.readline() == "ready\n"
