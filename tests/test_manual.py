# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the commands of the README, the tutorial and the cookbook, and checks the links.

  sh        Commands. Each file that they name for output must be written, and each question
            must be answered.
  console   Commands after "$ ", and what they print on a terminal. Each line that is shown
            must be printed, with figures of about that size.
  sql       A query on trace.db, which must find rows.

A comment on the line before a block can change that:
<!-- not run: WHY -->, <!-- no rows: WHY --> or <!-- exit 139 -->.
"""
import os
import re
from pathlib import Path

import pytest

from support import BUILD, ROOT, need, perf_db, run
from support.scripting import is_sanitized
from support.terminal import on_terminal

BLOCK = re.compile(r"^(?:<!-- (.*) -->\n)?```(\w*)\n((?s:.*?))^```$", re.M)
SET_UP = re.compile(r"^(make|git|sudo|cd perf-db)\b.*$", re.M)
PROMPTED = re.compile(r"^\$ ((?:.*\\\n)*.*)$", re.M)
OUTPUT_FILE = re.compile(r"(?: -o | --core | --output=|export-to-sqlite\.py )(\S+)")
QUESTION = re.compile(r"^perf.db (query|report)\b(?!.* -o ).*$", re.M)
# Addresses, ids, times and folders differ between runs, and glibc picks its routines by CPU.
VARYING = re.compile(r"0x[0-9a-f]+|\b(?:pid|tid|thread|process) \d+|\S*/"
                     r"|took [\d.]+ ms|until [\d.]+"
                     r"|[-_](?:sse\d+|avx\d*|evex\d*)[\w.:-]*")
PATH = f"{BUILD}:{os.environ['PATH']}"
FIGURE = re.compile(r"\d[\d,]*(?:\.\d+)?")


def shell(script, status=0):
    return run("bash", "-e", "-c", SET_UP.sub(":", script), status=status, input="",
               env={**os.environ, "PATH": PATH})


def words_and_figures(line):
    line = VARYING.sub("", line)
    figures = [float(figure.replace(",", "")) for figure in FIGURE.findall(line)]
    return FIGURE.sub("#", line).split(), figures


def is_like(shown, printed):
    (words, figures), (our_words, our_figures) = map(words_and_figures, (shown, printed))
    return words == our_words and all(a / 2 <= b <= a * 2 for a, b in zip(figures, our_figures))


def check_commands(text, status):
    shell(text, status)
    for name in OUTPUT_FILE.findall(text):
        assert Path(name).stat().st_size, text
    for question in QUESTION.finditer(text):
        assert len(shell(question[0]).stdout.splitlines()) > 1, question[0]


def check_transcript(text, status):
    script = "\n".join(["exec 2>&1", *PROMPTED.findall(text)])
    printed = on_terminal("-ec", script, program="bash", columns=100, status=status, PATH=PATH,
                          NO_COLOR="1", PAGER="cat")
    printed = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", printed)
    shown = [line for line in PROMPTED.sub("", text).splitlines() if line.strip(". ")]
    assert shown, text
    missing = [line for line in shown if not any(is_like(line, p) for p in printed.splitlines())]
    assert not missing, "\n".join([*missing, "is not like any line of:", printed])


def check_block(note, language, text):
    status = int(note.split()[1]) if note.startswith("exit") else 0
    if language == "sh":
        check_commands(text, status)
    elif language == "console":
        check_transcript(text, status)
    else:
        assert language == "sql", text
        answer = perf_db("query", "--format", "csv", "-", input=text).stdout
        assert (len(answer.splitlines()) > 1) != note.startswith("no rows"), text


@pytest.fixture
def no_server_left():
    yield
    if Path("redis.sock").exists():
        run("redis-cli", "-s", "redis.sock", "shutdown", status=None)


@pytest.mark.parametrize("page", ["README.md", "Documentation/tutorial.md",
                                  "Documentation/compact.md",
                                  "Documentation/cookbook.md", "Documentation/text.md"])
def test_commands(page, no_server_left):
    need("cc", "perf", "sqlite3", "gdb", "redis-server")
    if is_sanitized() and "'.load " in (ROOT / page).read_text():
        pytest.skip("the sqlite3 shell cannot load a sanitized extension")
    for name in "COPYING", "README.md", "Documentation", "scripts", "include":
        Path(name).symlink_to(ROOT / name)
    Path("build").symlink_to(BUILD)
    blocks = BLOCK.findall((ROOT / page).read_text())
    for note, language, text in blocks:
        if not note.startswith("not run"):
            check_block(note, language, text)
    assert list(Path().glob("*.db")) or Path("perf.data").exists()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links():
    readme, pages = ROOT / "README.md", list(ROOT.glob("Documentation/*.md"))
    assert all(f"(Documentation/{page.name})" in readme.read_text() for page in pages)
    for page in readme, *pages:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", BLOCK.sub("", page.read_text())):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page.name, link)


def test_the_schema_page_has_every_table_and_view():
    perf_db("run", "--compact", "--", "true")
    page = (ROOT / "Documentation/schema.md").read_text()
    names = perf_db("query", "--format", "csv", "SELECT name FROM sqlite_schema "
                    "WHERE type IN ('table', 'view')").stdout.split()[1:]
    assert "calls_view" in names
    assert not [name for name in names
                if f"`{name}`" not in page and f"`{name.removesuffix('_view')}`" not in page]
