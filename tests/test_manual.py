# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the commands of the README, the tutorial and the cookbook.

A block is `sh` (commands), `console` (commands after "$ ", and what they print) or `sql`
(a query on trace.db, which must find rows). A comment on the line before can change that:
<!-- not run: WHY -->, <!-- no rows: WHY --> or <!-- exit 139 -->.
"""
import os
import re
from pathlib import Path

import pytest

from support import BUILD, ROOT, need, perf_db, run

BLOCK = re.compile(r"^(?:<!-- (.*) -->\n)?```(\w*)\n((?s:.*?))^```$", re.M)
SET_UP = re.compile(r"^(make|git|sudo|cd perf-db)\b.*$", re.M)
EXAMPLES = "".join(path.read_text() for path in ROOT.glob("Documentation/examples/*.c"))
EXAMPLE_FUNCTIONS = set(re.findall(r"^\w.*?(\w+)\(", EXAMPLES, re.M))


def shell(script, status):
    done = run("bash", "-e", "-c", SET_UP.sub(":", script), status=status, input="",
               env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"})
    return done.stdout + done.stderr


def functions_in(text):
    return EXAMPLE_FUNCTIONS & set(re.findall(r"\w+", text))


def run_block(note, language, text):
    status = int(note.split()[1]) if note.startswith("exit") else 0
    if language == "sh":
        shell(text, status)
    elif language == "console":
        command = re.compile(r"^\$ ((?:.*\\\n)*.*)$", re.M)
        printed = shell("\n".join(command.findall(text)), status)
        assert functions_in(command.sub("", text)) <= functions_in(printed), printed
    elif language == "sql":
        answer = perf_db("query", "--format", "csv", "-", input=text).stdout
        assert note.startswith("no rows") or len(answer.splitlines()) > 1, text


@pytest.mark.parametrize("page", ["README.md", "Documentation/tutorial.md",
                                  "Documentation/cookbook.md"])
def test_commands(page):
    need("cc", "perf", "sqlite3", "gdb")
    for name in "COPYING", "README.md", "Documentation", "scripts", "include":
        Path(name).symlink_to(ROOT / name)
    Path("build").symlink_to(BUILD)
    blocks = BLOCK.findall((ROOT / page).read_text())
    for note, language, text in blocks:
        if not note.startswith("not run"):
            run_block(note, language, text)
    assert list(Path().glob("*.db"))
