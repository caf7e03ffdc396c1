# SPDX-License-Identifier: GPL-2.0-or-later
"""Recordings of several sampled events, against their samples."""
import json
from collections import Counter
from pathlib import Path

import pytest

from support import compile_program, export, perf_db, scalar, stock_perf
from support import report_rows as rows
from support.perf_data import Event, PerfData

CLOCK, FAULTS = "cpu-clock/period=20000/u", "page-faults/period=1/u"


def sample(*events, flags=("-g", "-d")):
    compile_program("known_costs.c", "-O0", "-g")
    if stock_perf("record", *flags, "-o", "perf.data", "-e", ",".join(events), "./program",
                  status=None).returncode:
        pytest.skip("perf may not sample here")
    return export()


def periods(db, event):
    return dict(db.execute("SELECT symbol, sum(period) FROM samples_view JOIN samples USING (id) "
                           "WHERE event = ? GROUP BY 1", [event]))


@pytest.mark.parametrize("events", [(CLOCK, FAULTS), (FAULTS, CLOCK),
                                    ("alignment-faults:u", CLOCK, FAULTS)])
def test_the_totals_hold_the_first_event_that_has_samples(events):
    full = sample(*events)
    first, other = events[-2:]
    for db in full, export("--totals-only", output="totals.db"):
        assert scalar(db, "SELECT value FROM trace_info WHERE key = 'period_event'") == first
        assert dict(db.execute("SELECT name, sum(self_period) FROM functions_view "
                               "WHERE self_period GROUP BY 1")) == periods(full, first)
        for event in first, other:
            assert dict(db.execute("SELECT name, sum(self_period) FROM event_totals_view "
                                   "WHERE event = ? GROUP BY 1", [event])) == periods(full, event)
    assert sum(row["self_period"] for row in rows("-n", 0)) == sum(periods(full, first).values())
    said = perf_db("report").stderr
    assert f"this is {first}; --event chooses {other}" in said
    for database in "trace.db", "totals.db":
        chosen = rows("-d", database, "-n", 0, "--event", other.split("/")[0])
        assert sum(row["self_period"] for row in chosen) == sum(periods(full, other).values())
    assert first in perf_db("report", "--event", "cycles", status=1).stderr


@pytest.mark.parametrize("flags", [["-g"], []])
def test_a_part_of_a_sampled_recording(flags):
    db = sample(FAULTS, CLOCK, flags=flags)
    start = scalar(db, "SELECT time FROM samples WHERE id = (SELECT max(id) / 4 FROM samples)")
    shown = Counter()
    for row in rows("-n", 0, "--event", CLOCK, "--time", f"{start // 10**9}.{start % 10**9:09},"):
        shown[row["function"]] += row["self_period"]
    assert +shown == dict(db.execute(
        "SELECT symbol, sum(period) FROM samples_view v JOIN samples USING (id) "
        "WHERE event = ? AND v.time >= ? GROUP BY 1", [CLOCK, start]))
    tid = scalar(db, "SELECT max(tid) FROM threads")
    assert sorted(map(str, rows("-n", 0, "--tid", tid))) == sorted(
        str(row) for row in rows("-n", 0) if row["total_period"])


def test_the_timeline_has_samples_with_a_data_address():
    db = sample(FAULTS)
    events = json.loads(perf_db("report", "timeline").stdout)["traceEvents"]
    with_address = scalar(db, "SELECT count(*) FROM samples WHERE to_ip")
    assert sum(event["ph"] == "i" for event in events) == with_address > 20


def test_events_that_share_a_name_stay_apart():
    first, second = Event(id=1), Event(id=2)
    data = PerfData(first, second)
    # The second is sampled first, and so gets the lower id.
    Path("perf.data").write_bytes(data.file(
        data.mmap(b"/absent") + data.sample(0x1001, 1, event=second, period=700)
        + data.sample(0x1002, 2, event=first, period=30)))
    name = scalar(export(), "SELECT name FROM selected_events WHERE id = 1")

    def period(*flags):
        return sum(row["self_period"] for row in rows(*flags))

    assert f"this is {name}#2; --event chooses {name}#1" in perf_db("report").stderr
    assert period() == period("--time", "0,") == period("--event", f"{name}#2") == 30
    assert period("--event", f"{name}#1") == 700
    assert f"{name}#1, {name}#2" in perf_db("report", "--event", name, status=1).stderr


@pytest.mark.parametrize("report", ["top", "tree"])
def test_a_recording_without_mappings_is_all_unknown(report):
    data = PerfData(Event())
    Path("perf.data").write_bytes(data.file(data.samples(5)))
    done = perf_db("report", report)
    assert "100.00%" in done.stdout and "unknown" in done.stdout
    assert "which files were mapped" in done.stderr and "export" not in done.stderr
