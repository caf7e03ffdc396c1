# SPDX-License-Identifier: GPL-2.0-or-later
"""A test file that imports this fixture leaves no /tmp/perf-PID.map behind."""
import re
from pathlib import Path

import pytest

from support import perf_db


def remove_maps():
    if Path("trace.db").exists():
        for pid in re.findall(r"\d+", perf_db("query", "SELECT DISTINCT pid FROM threads").stdout):
            Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)


@pytest.fixture(autouse=True)
def remove_perf_maps():
    yield
    remove_maps()
