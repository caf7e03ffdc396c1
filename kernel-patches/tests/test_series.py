# SPDX-License-Identifier: GPL-2.0-or-later
"""The patches as patches, and the three that mend perf."""
import os
from pathlib import Path

import pytest

from guest import CACHE, PATCHED_PERF, SERIES
from support import open_db, run, scalar
from traces import RECORD, branches, calls_to, freestanding, record, symbols

SYSTEM_PYTHON = {**os.environ, "PATH": "/usr/bin:/bin", "PYTHONDONTWRITEBYTECODE": "1"}


@pytest.mark.parametrize("patch", sorted(path.name for path in SERIES.glob("*.patch")))
def test_checkpatch(patch):
    done = run("scripts/checkpatch.pl", "--quiet", SERIES / patch, cwd=CACHE / "source",
               env=SYSTEM_PYTHON, status=None)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_only_patched_perf_records_on_amd(amd_guest, program):
    calls = program("calls.c")
    record(amd_guest, calls, 50)
    assert b"\x47\0\0\0\0\0\x30\0" not in Path("perf.data").read_bytes()  # no PERF_RECORD_AUXTRACE
    amd_guest.shell(f"{PATCHED_PERF.parent}/{RECORD} -- {calls} 50")
    assert calls_to(symbols(calls)["counted"], perf=PATCHED_PERF) == 50


def test_patched_perf_keeps_the_last_record(guest):
    record(guest, freestanding())
    whole = branches()
    # The PMU ends a buffer with padding. Hardware ends it with a branch.
    last = whole[-1][0].to_bytes(8, "little") + bytes(16)
    data = Path("perf.data").read_bytes()
    assert data.count(last + bytes(24)) == 1
    Path("perf.data").write_bytes(data.replace(last + bytes(24), bytes(24) + last))
    assert branches() == whole[:-1]
    assert branches(perf=PATCHED_PERF) == whole


def test_patched_script_exports_call_chains_without_calls(guest, program):
    guest.run("perf", "record", "-g", "-e", "page-faults", "-c", 1, "--", program("calls.c"), 1)

    def export(tree, **options):
        tools = CACHE / tree / "tools/perf"
        return run(PATCHED_PERF, "script", "-s", tools / "scripts/python/export-to-sqlite.py",
                   f"{tree}.db", "all", "callchains",
                   env={**SYSTEM_PYTHON, "PERF_EXEC_PATH": str(tools)}, **options)

    assert "'call_query' is not defined" in export("pristine", status=None).stderr
    export("source")
    assert scalar(open_db("source.db"), "SELECT count(*) FROM samples WHERE call_path_id > 1")
