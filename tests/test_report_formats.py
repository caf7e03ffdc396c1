# SPDX-License-Identifier: GPL-2.0-or-later
"""Other tools' formats, read by those tools."""
import os
import re
from collections import Counter

import pytest

from support import compile_program, export, need, perf_db, record, run
from support.handmade import CONTROL_NAME, HOSTILE_NAMES, from_stacks


@pytest.fixture
def db():
    compile_program("known_costs.c", "-O0", "-g")
    record("./program")
    return export("--totals-only")


def by_name(db, column):
    return +Counter(dict(db.execute(f"SELECT name, sum({column}) FROM functions_view GROUP BY 1")))


def pprof_top(*flags):
    need("go")
    shown = run("go", "tool", "pprof", "-top", "-nodefraction=0", "-nodecount=99999", *flags,
                "out.pb.gz", env={**os.environ, "HOME": os.getcwd()})
    assert not shown.stderr
    lines = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(.*)$", shown.stdout, re.M)
    return ({name: int(flat) for flat, _, name in lines if int(flat)},
            {name: int(total) for _, total, name in lines})


def test_pprof(db):
    perf_db("report", "pprof", "-o", "out.pb.gz")
    flat, totals = pprof_top()
    assert flat == by_name(db, "self_insns")
    for name in "main", "descend", "spin":
        assert totals[name] == by_name(db, "total_insns")[name]
    assert pprof_top("-sample_index=calls")[0] == by_name(db, "calls")
    assert any("known_costs.c:" in name for name in pprof_top("-lines")[0])


def annotate(*flags):
    need("callgrind_annotate")
    shown = run("callgrind_annotate", "--threshold=100", "--auto=no", "--show-percs=no", *flags,
                "callgrind.out")
    assert not shown.stderr
    costs = Counter()
    for cost, name in re.findall(r"^ *([\d,]+) +[^:\n]*:(.*) \[.*\]$", shown.stdout, re.M):
        costs[name] += int(cost.replace(",", ""))
    return +costs


def test_callgrind(db):
    perf_db("report", "callgrind", "-o", "callgrind.out")
    assert annotate() == by_name(db, "self_insns")
    inclusive = annotate("--inclusive=yes")
    for name in "main", "heavy", "spin":
        assert inclusive[name] == by_name(db, "total_insns")[name]


def test_names_stay_names():
    names = [*HOSTILE_NAMES, "(1) odd", "(anonymous namespace)::f"]
    from_stacks({("main", name): 5 for name in names})
    perf_db("report", "pprof", "-o", "out.pb.gz")
    perf_db("report", "callgrind", "-o", "callgrind.out")
    assert pprof_top()[0] == annotate() == dict.fromkeys(names, 5)
    from_stacks({(CONTROL_NAME,): 5}, "control.db")
    perf_db("report", "-d", "control.db", "callgrind", "-o", "callgrind.out")
    assert list(annotate().values()) == [5]
