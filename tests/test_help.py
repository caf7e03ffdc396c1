# SPDX-License-Identifier: GPL-2.0-or-later
"""The parser, --help, the man pages and the completion, which all come from one table."""
import re
import shlex
from pathlib import Path

import pytest

from support import BUILD, PERF_DB, ROOT, need, perf_db, run

COMMANDS = "run record export script query report view crash mark profile".split()


def test_man_pages_have_every_word_of_the_help():
    need("groff")
    run(ROOT / "packaging/man-pages.sh", PERF_DB, "man")
    assert len(list(Path("man").iterdir())) == 1 + len(COMMANDS)
    for command in ["", *COMMANDS]:
        page = run("groff", "-man", "-Tascii", "-ww", "-rLL=200n", "-P-cbou",
                   f"man/perf-db{command and '-'}{command}.1")
        assert not page.stderr
        shown = iter(re.findall(r"[\w-]+", page.stdout))
        text = re.sub(r"^(usage:|\w+( \w+)?:$)", "", perf_db(*command.split(), "--help").stdout,
                      flags=re.M)
        assert [word for word in re.findall(r"[\w-]+", text) if word not in shown] == []
        assert not command or "\nEXAMPLE" in page.stdout


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_every_help_has_the_same_layout(command):
    text = perf_db(*command.split(), "--help").stdout
    assert text.startswith(f"usage: perf-db {command}") and max(map(len, text.splitlines())) <= 80
    headings = re.findall(r"^(\w+):$", text, re.M)
    assert set(headings) <= {"Reports", "Actions", "Options", "Examples"}
    assert not command or headings[-1] == "Examples"


def complete(line):
    words = shlex.join(line.split(" "))
    return run("bash", "-c", f"""
        PATH={BUILD}:$PATH
        . {ROOT}/packaging/completion.bash
        COMP_WORDS=({words})
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _perf_db perf-db "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        printf '%s\\n' "${{COMPREPLY[@]}}"
        """).stdout.split()


@pytest.mark.parametrize("line, candidates", [
    ("perf-db ", COMMANDS),
    ("perf-db re", ["record", "report"]),
    ("perf-db run --col", ["--columns"]),
    ("perf-db run --columns ", ["all", "branches"]),
    ("perf-db export -i ", []),
    ("perf-db query --h", ["--hide", "--help"]),
    ("perf-db report -d x.db calle", ["callers", "callees"]),
    ("perf-db report diff ", []),
    ("perf-db script -s export-to-s", ["export-to-sqlite.py"]),
    ("perf-db record -- perf-db-e", ["perf-db-engine"]),
    ("perf-db record -- ls --", []),
    ("perf-db record ls --", []),
    ("perf-db report --format = c", ["csv"]),
    ("perf-db profile st", ["start", "stop"]),
    ("perf-db nonsense --", []),
])
def test_completion(line, candidates):
    assert complete(line) == candidates


@pytest.mark.parametrize("command", COMMANDS)
def test_what_is_completed_is_in_the_help_and_parses(command):
    text = perf_db(command, "--help").stdout
    for option in complete(f"perf-db {command} -")[:-1]:
        assert re.search(rf"(?<![\w-]){option}(?![\w-])", text), option
        assert "unknown option" not in perf_db(command, option, "--help", "--help",
                                               status=None).stderr
