# SPDX-License-Identifier: GPL-2.0-or-later
"""The writer's threads under ThreadSanitizer, as they finish, fail and are interrupted."""
import os

import pytest

from support import ROOT, run

SOURCE = ROOT / "tools/perf"


@pytest.mark.skipif(bool(os.environ.get("SANITIZE")), reason="it has a sanitizer of its own")
def test_no_data_race():
    sources = [path for folder in ("base", "schema", "db") for path in SOURCE.glob(f"{folder}/*.c")]
    run("gcc", "-fsanitize=thread", "-O1", "-g", "-D_GNU_SOURCE", "-I", SOURCE, *sources,
        ROOT / "tests/unit/db_faults.c", "-lsqlite3", "-lmd", "-o", "faults")
    done = run("./faults", status=None)
    if "unexpected memory mapping" in done.stderr:
        pytest.skip("this kernel's address space is too random for ThreadSanitizer")
    assert (done.returncode, done.stderr) == (0, "")
