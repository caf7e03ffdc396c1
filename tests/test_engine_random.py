# SPDX-License-Identifier: GPL-2.0-or-later
"""Seeded random programs, held to the single-stepped CPU. ENGINE_SEEDS=N tries more of them."""
import os
from pathlib import Path

import pytest

from support import BTS, PT, export, need, record, run, scalar
from support.engine import branches, single_step, stock_branches, taken
from support.random_program import random_program

SEEDS = range(int(os.environ.get("ENGINE_SEEDS", 6)))
BYTES = {"text": False, "errors": None}


def build(seed, **options):
    need("gcc")
    Path("random.s").write_text(random_program(seed, **options))
    run("gcc", "-static", "-nostdlib", "random.s", "-o", "random")
    return "./random"


@pytest.mark.parametrize("seed", SEEDS)
def test_every_branch_and_register_is_the_cpus(seed):
    program = build(seed)
    registers = run(program, **BYTES).stderr
    path, _, following = single_step(program)
    assert len(registers) == 184 and len(taken(path, following)) > 100
    # The packer writes the first, and the walker the others.
    for event, flags in [(PT, []), (BTS, []), (PT, ["--last", len(path)])]:
        assert record(program, event=event, flags=["-q", *flags], **BYTES).stderr == registers
        db = export()
        assert list(branches(db).values()) == [taken(path, following)]
        assert list(stock_branches().values()) == [taken(path, following)]
        assert scalar(db, "SELECT sum(insn_count) FROM samples") == len(path)


@pytest.mark.parametrize("seed", SEEDS)
def test_muted_code_computes_the_same(seed):
    program = build(seed)
    muted = record(program, flags=["-q", "--only", "absent"], **BYTES)
    assert muted.stderr.startswith(run(program, **BYTES).stderr)


def test_a_long_run_crosses_chunks_of_the_log_unharmed():
    program = build(0, rounds=12000)
    registers = run(program, **BYTES).stderr
    totals = []
    for flags in [], ["--last", 10**9]:
        assert record(program, flags=["-q", *flags], **BYTES).stderr == registers
        totals.append(export("--totals-only").execute(
            "SELECT sum(self_branches), sum(self_insns) FROM functions_view").fetchone())
    assert totals[0] == totals[1] and totals[0][0] > 2_000_000
