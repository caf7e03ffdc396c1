# SPDX-License-Identifier: GPL-2.0-or-later
"""report coverage, against gcov on another build of the same program."""
import json
import os
from collections import defaultdict
from pathlib import Path

import pytest

from support import BTS, PROGRAMS, PT, compile_program, export, need, perf_db, record, run


def our_coverage():
    """Counts by line, calls by function, and each line's sorted counts of branches."""
    lines, functions, branches, totals = {}, {}, defaultdict(list), {}
    for text in perf_db("report", "coverage").stdout.splitlines():
        key, _, value = text.partition(":")
        fields = value.split(",")
        if key == "DA":
            lines[int(fields[0])] = int(fields[1])
        elif key == "FNDA":
            functions[fields[1]] = int(fields[0])
        elif key == "BRDA":
            branches[int(fields[0])].append(int(fields[3].replace("-", "0")))
        else:
            totals[key] = value
    assert totals["SF"] == str(PROGRAMS / "covered.c")
    for found, hit, counts in [("LF", "LH", list(lines.values())),
                               ("FNF", "FNH", list(functions.values())),
                               ("BRF", "BRH", sum(branches.values(), []))]:
        assert (int(totals[found]), int(totals[hit])) == (len(counts), sum(map(bool, counts)))
    return lines, functions, {line: sorted(counts) for line, counts in branches.items()}


def gcov_coverage():
    need("gcov")
    run(compile_program("covered.c", "--coverage", output="counted"))
    file, = json.loads(run("gcov", "--json-format", "--stdout", "--branch-probabilities",
                           *Path().glob("*.gcda")).stdout)["files"]
    return ({line["line_number"]: line["count"] for line in file["lines"]},
            {function["name"]: function["execution_count"] for function in file["functions"]},
            {line["line_number"]: sorted(branch["count"] for branch in line["branches"])
             for line in file["lines"] if line["branches"]})


@pytest.mark.parametrize("event", [PT, BTS])
def test_counts_are_those_of_gcov(event):
    record(compile_program("covered.c", "-g"), event=event)
    export("--totals-only")
    lines, functions, branches = our_coverage()
    gcov_lines, gcov_functions, gcov_branches = gcov_coverage()
    assert (functions, branches) == (gcov_functions, gcov_branches)
    assert {line: lines.get(line) for line in gcov_lines} == gcov_lines
    text = (PROGRAMS / "covered.c").read_text().splitlines()
    assert {text[line - 1] for line in lines.keys() - gcov_lines.keys()} <= {"{", "}"}
    assert functions["unused"] == 0


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_optimised_code_claims_no_line_that_did_not_run(compiler):
    record(compile_program("covered.c", "-g", "-O2", compiler=compiler))
    export()
    lines, functions, _ = our_coverage()
    gcov_lines, _, _ = gcov_coverage()
    assert not [line for line, count in gcov_lines.items() if not count and lines.get(line)]
    assert functions["unused"] == 0 and functions["collatz"] and functions["main"] == 1


def test_what_coverage_needs(monkeypatch):
    record(compile_program("covered.c"))
    export(output="bare.db")
    assert "build it with -g" in perf_db("report", "-d", "bare.db", "coverage", status=1).stderr
    record(compile_program("covered.c", "-g"), output="lines.data")
    export(recording="lines.data")
    os.remove("program")
    assert our_coverage()[1]["depth"] == 6
    monkeypatch.setenv("PERF_BUILDID_DIR", os.path.abspath("empty"))
    assert "needs the binary" in perf_db("report", "coverage", status=1).stderr
