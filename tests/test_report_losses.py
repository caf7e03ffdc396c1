# SPDX-License-Identifier: GPL-2.0-or-later
"""Whoever reads a report may not have seen the export's warnings, so the report repeats them."""
import shutil
from pathlib import Path

import pytest

from support import export, perf_db, record, run
from support.perf_data import LOST, PerfData


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    perf_db("run", "--engine", "software", "--", "/bin/true", cwd=folder)
    return folder / "trace.db"


def test_a_whole_trace_has_no_warning(whole):
    assert perf_db("report", "-d", whole, "top").stderr == ""


@pytest.mark.parametrize("key", [
    "trace_gaps", "truncated_traces", "lost_records", "lost_samples", "throttles",
    "cut_stack_dumps", "undecoded_trace_bytes", "undecoded_stack_dumps", "undecoded_aux_samples"])
def test_each_count_that_the_export_writes_is_read(whole, key):
    shutil.copy(whole, "trace.db")
    run("sqlite3", "trace.db", f"UPDATE trace_info SET value = 1234 WHERE key = '{key}'")
    assert ": 1234)" in perf_db("report", "top").stderr


@pytest.mark.parametrize("flags", [[], ["--compact"]])
def test_a_trace_through_a_missing_binary(whole, flags, monkeypatch):
    monkeypatch.setenv("PERF_BUILDID_DIR", str(Path("build-ids").resolve()))
    program = Path(shutil.copy("/bin/true", "program")).resolve()
    record(program)
    shutil.rmtree("build-ids", ignore_errors=True)
    program.unlink()
    perf_db("export", *flags)
    for words in ["top", "--format=json"], ["tree"], ["flamegraph"], ["diff", whole]:
        done = perf_db("report", *words)
        assert done.stderr.count("trace.db: made without 1 of the binaries") == 1
        assert done.stderr.count("gaps in the branch trace") == 1
        assert "export again" in done.stderr and "gaps" not in done.stdout


def test_records_that_the_kernel_lost():
    data = PerfData()
    lost = data.sideband(LOST, data.words(1, 7))
    Path("perf.data").write_bytes(data.file(data.mmap(b"/worker") + data.sample(0x1001) + lost))
    export()
    assert "records that the kernel lost: 7" in perf_db("report", "top").stderr
