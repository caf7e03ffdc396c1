# SPDX-License-Identifier: GPL-2.0-or-later
"""What a user meets before the first build."""
from pathlib import Path

import pytest

from support import ROOT, run

PLAIN_ENV = {"PATH": "/usr/bin:/bin"}


def planned(*arguments):
    return run("make", "-n", "-C", ROOT, f"O={Path.cwd()}", *arguments, env=PLAIN_ENV).stdout


def test_only_the_tests_install_their_packages():
    heavy = {"chromium", "postgresql", "python3-pyside2.qtgui", "rustc"}
    demo, test = (set(planned("deps", task).replace(";", " ").split()) for task in ("demo", "test"))
    assert {"libzydis-dev", "sqlite3"} <= demo and not heavy & demo
    assert heavy | {"libzydis-dev", "sqlite3"} <= test


def test_warnings_are_errors_only_on_request():
    assert "-Wall" in planned() and "-Werror" not in planned()
    assert "-Werror" in planned("WERROR=1")


@pytest.mark.parametrize("header, text, message", [
    ("sqlite3.h", "#define SQLITE_VERSION_NUMBER 3031001",
     "SQLite 3.38, and the installed one is older (Debian: libsqlite3-dev)"),
    ("intel-pt.h", "#include <no-such-file.h>", "libipt 2.0, and it is missing")])
def test_a_bad_library_is_named(header, text, message):
    Path(header).write_text(text + "\n")
    done = run("make", "-C", ROOT, f"O={Path.cwd()}/build", f"CPPFLAGS=-I{Path.cwd()}", status=2,
               env=PLAIN_ENV)
    assert message in done.stderr and done.stderr.count("perf-db needs") == 1
