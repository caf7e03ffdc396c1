# SPDX-License-Identifier: GPL-2.0-or-later
"""The gate for CI, and the flame graph of a diff, mostly on databases with chosen costs."""
import json
import re
from xml.etree import ElementTree

import pytest

from support import PERF_DB, ROOT, perf_db, run
from support import report_rows as rows
from support.handmade import from_stacks


def two_runs(before, after):
    for path, stacks in ("trace.db", before), ("after.db", after):
        from_stacks({tuple(stack.split(";")): cost for stack, cost in stacks.items()}, path)


@pytest.mark.parametrize("words, status", [
    ("--fail-above 2%", 0), ("--fail-above 1.99", 4), ("--fail-above 0", 4), ("", 0),
    ("parse --fail-above 50%", 0), ("parse --fail-above 49%", 4), ("draw --fail-above 0", 0),
    ("parse --fail-above 250", 0), ("--fail-above 2% --format csv --hide lex", 0),
    ("missing --fail-above 2%", 1), ("--fail-above -1", 2), ("--fail-above much", 2)])
def test_the_gate(words, status):
    two_runs({"main;parse": 60, "main;parse;lex": 40, "main;draw": 900},
             {"main;parse": 60, "main;parse;lex": 90, "main;draw": 870})
    done = perf_db("report", "diff", "after.db", *words.split(), status=status)
    assert ("which is above" in done.stderr) == (status == 4)


def test_runs_at_fixed_addresses_cost_the_same():
    if run("setarch", "-R", "true", status=None).returncode:
        pytest.skip("setarch -R is not allowed here")
    for path in "trace.db", "after.db":
        run("setarch", "-R", PERF_DB, "run", "--engine", "software", "--compact", "-o", path, "--",
            "sort", "--parallel=1", "-S", "1M", ROOT / "COPYING")
    totals = json.loads(perf_db("report", "diff", "after.db", "--fail-above=0", "--format=json",
                                "--totals").stdout)
    assert totals["before"] == totals["after"] > 100_000


def test_json_can_carry_the_totals():
    two_runs({"main;f": 100}, {"main;f": 125})
    perf_db("report", "diff", "after.db", "--fail-above=10", "--format=json", "--totals", "-o", "a",
            status=4)
    assert json.load(open("a")) == {
        "metric": "insns", "function": None, "before": 100, "after": 125, "change_pct": 25,
        "fail_above": 10, "failed": True, "changes": rows("diff", "after.db")}


@pytest.mark.parametrize("name, clones", [
    ("f", "f.constprop.0"), ("f", "f.isra.0"), ("f", "f;f.part.0"),
    ("f", "f.constprop.0;f"), ("f", "f;f.part.0;f"),
    ("f.isra.0", "f.constprop.1;f.part.0.constprop.2"), ("f.llvm.123", "f.llvm.456"),
    ("n::f(int)", "n::f(int);n::f(int) [clone .part.0] [clone .isra.0]"),
    ("app::f::h0123456789abcdef", "app::f::hfedcba9876543210")])
def test_a_clone_is_the_function_that_it_was_made_from(name, clones):
    two_runs({f"main;{name}": 100, f"main;{name};g": 50},
             {f"main;{clones}": 100, f"main;{clones};g": 50})
    assert rows("diff", "after.db") == rows("diff", "after.db", "--sort", "total") == []
    base = re.sub(r"\..*|::h.*", "", name)
    totals = rows("diff", "after.db", base, "--totals")
    assert (totals["before"], totals["after"]) == (150, 150)


def test_other_names_with_dots_stay_apart():
    two_runs({"main.part.func1": 1}, {"main.part.func2": 1})
    assert len(rows("diff", "after.db")) == 2


def test_a_flame_graph_of_a_diff():
    two_runs({"main;same": 10, "main;grew": 10, "main;shrank": 40, "main;gone;too": 5},
             {"main;same.isra.0": 10, "main;grew": 30, "main;shrank": 20, "main;fresh": 7})
    folded = perf_db("report", "flamegraph", "--diff", "after.db", "--folded").stdout
    assert sorted(folded.splitlines()) == [
        "main;fresh 0 7", "main;gone;too 5 0", "main;grew 10 30", "main;same.isra.0 10 10",
        "main;shrank 40 20"]
    svg = ElementTree.fromstring(perf_db("report", "flamegraph", "--diff", "after.db").stdout)
    frames = {text.text: (title.text, rect.get("fill"))
              for title, rect, text in svg.find("*[@id='frames']")}
    for name, said, hue in [("grew", "was 10, +200.00%", "5,"), ("fresh", "new", "5,"),
                            ("shrank", "was 40, -50.00%", "215,"), ("same.isra.0", "+0.00", "0,0")]:
        assert said in frames[name][0] and frames[name][1].startswith(f"hsl({hue}")
