# SPDX-License-Identifier: GPL-2.0-or-later
"""Counts by line from a branch trace: by construction, and against callgrind."""
import os
import re
from collections import Counter
from pathlib import Path

import pytest

from support import BTS, PROGRAMS, PT, compile_program, export, need, record, run, scalar
from support.names import line_of


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("event", [PT, BTS])
def test_counts_of_inlined_functions(compiler, event):
    record(compile_program("inlines.c", "-O2", "-g", compiler=compiler), event=event)
    db = export("--totals-only")
    (executions, insns), = db.execute(
        "SELECT executions, insns FROM lines_view WHERE function = 'leaf' AND line = ?",
        [line_of("leaf")])
    each = insns // 22
    assert (executions, insns) == (22, each * 22)
    assert set(db.execute("SELECT inlined_into, line, self_insns FROM inlined_view"
                          " WHERE name = 'leaf'")) == {
        ("middle", line_of("leaf in middle"), 20 * each),
        ("outer", line_of("leaf in outer"), 2 * each)}
    assert scalar(db, "SELECT total_insns - self_insns = (SELECT sum(total_insns) FROM inlines"
                  " WHERE parent_id = i.id) FROM inlines i WHERE name = 'middle'")
    calls = set(db.execute(
        "SELECT i.name, y.name, calls FROM inline_calls c LEFT JOIN inlines i ON i.id = inline_id"
        " JOIN symbols y ON y.id = callee_id"
        " WHERE c.symbol_id = (SELECT id FROM symbols WHERE name = 'outer')"))
    assert calls >= {("middle", "real", 20), ("middle", "getenv", 20), (None, "real", 2)}


def test_every_function_is_the_sum_of_its_lines():
    record(compile_program("inlines.c", "-O2", "-g"))
    db = export()
    differing = db.execute("SELECT name FROM functions_view f LEFT JOIN lines ON symbol_id = f.id"
                           " GROUP BY f.id HAVING self_insns != coalesce(sum(insns), 0)")
    # glibc's string functions share code.
    assert [name for name, in differing if not re.match("_*(mem|str|stp)", name)] == []
    assert scalar(db, "SELECT sum(insns) FROM lines") == scalar(
        db, "SELECT sum(insn_count) FROM samples")
    taken = db.execute("SELECT sum(taken) FROM blocks_view WHERE symbol = 'outer'").fetchone()
    assert taken == db.execute("SELECT count(*) FROM samples_view WHERE symbol = 'outer'"
                               " AND branch_type_name = 'conditional jump'").fetchone()


def test_a_loop_in_a_system_header_has_the_users_line():
    Path("p.cc").write_text("#include <map>\n"
                            "std::map<int, int> m; volatile bool sink;\n"
                            "__attribute__((noinline)) void look(int key) {\n"
                            "    sink = m.find(key) == m.end();\n"
                            "}\n"
                            "int main() { for (int i = 0; i < 99; i++) { m[i]; look(i); } }\n")
    run("g++", "-O2", "-g", "p.cc", "-o", "p")
    record("./p")
    db = export("--totals-only")
    assert db.execute("SELECT DISTINCT file, line FROM loops_view WHERE symbol = 'look(int)'"
                      ).fetchall() == [(str(Path("p.cc").resolve()), 4)]
    assert db.execute("SELECT 1 FROM lines_view WHERE file LIKE '%/stl_tree.h'").fetchone()


def callgrind_lines(path, binary):
    """Self instructions by (file's name, line) in one binary."""
    counts, current, skip = Counter(), {}, False
    for text in Path(path).read_text().splitlines():
        key, _, value = text.partition("=")
        if key in ("ob", "fl", "fi", "fe"):
            current["ob" if key == "ob" else "file"] = value
        elif key == "calls":
            skip = True
        elif re.fullmatch(r"\d+ \d+", text):
            line, count = map(int, text.split())
            if not skip and current["ob"] == str(binary) and line:
                counts[os.path.basename(current["file"]), line] += count
            skip = False
    return counts


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_instructions_by_line_are_callgrinds(compiler):
    need("valgrind")
    # Lazy binding has no line here. Valgrind 3.19 cannot read clang's DWARF 5.
    program = compile_program("word_count.cc", "-O2", "-gdwarf-4", "-Wl,-z,now",
                              compiler=compiler)
    command = program, PROGRAMS / "word_count.cc"
    run("valgrind", "--tool=callgrind", "--callgrind-out-file=callgrind.out",
        "--compress-strings=no", "--compress-pos=no", *command)
    record(*command)
    ours = Counter()
    for file, line, insns in export("--totals-only").execute(
            "SELECT file, line, insns FROM lines_view WHERE dso = 'program' AND line"):
        ours[os.path.basename(file), line] += insns
    expected = callgrind_lines("callgrind.out", program)
    assert len(expected) > 200 and len({file for file, _ in expected}) > 10
    assert {key: (ours[key], expected[key]) for key in {*ours, *expected}
            if ours[key] != expected[key]} == {}
