# SPDX-License-Identifier: GPL-2.0-or-later
"""The marker file in debugfs."""
import errno
import re

from support import export, scalar, stock_perf

TRACEFS = "/sys/kernel/tracing"
MARKER = "perf:perf_marker"


def test_odd_writes(guest, program, set_knob):
    set_knob(f"{TRACEFS}/events/perf/perf_marker/enable", 1)
    results = guest.shell(f": >{TRACEFS}/trace; {program('marks.c')} edges").stdout
    assert list(map(int, results.split())) == [1000, 5, 0, -errno.EFAULT]
    trace = guest.run("cat", f"{TRACEFS}/trace").stdout
    assert re.findall(r"perf_marker: (.*?) types=\{\}", trace, re.S) == ["x" * 255, "two\n"]


def test_markers_view_has_each_threads_own_counts(guest, program):
    guest.run("perf", "record", "-e", MARKER, "-e", "page-faults", "-e", "task-clock", "--",
              program("marks.c"), "faults")
    assert stock_perf("script").stdout.count("00 pages types=") == 8
    db = export()
    for pages in 100, 300:
        rows = db.execute("SELECT value, delta FROM markers_view WHERE counter = 'page-faults'"
                          " AND text = ? ORDER BY time", [f"{pages} pages"]).fetchall()
        assert pages <= rows[0][0] < pages + 20
        assert [delta for _, delta in rows[2:]] == [pages, pages]
    assert scalar(db, "SELECT count(*) FROM markers_view WHERE counter = 'task-clock'") == 8


def test_a_marker_without_counters(guest):
    guest.run("perf", "record", "-e", MARKER, "--",
              "sh", "-c", "echo alone >/sys/kernel/debug/perf_marker")
    assert export().execute("SELECT text, counter FROM markers_view").fetchall() == [
        ("alone", None)]
