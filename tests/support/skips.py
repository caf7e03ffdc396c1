# SPDX-License-Identifier: GPL-2.0-or-later
"""A pytest plug-in. With PERF_DB_EXPECTED_SKIPS set, a skip that its file does not list fails.

A test that skips because a tool broke would otherwise pass for ever.
"""
import os
import re
import shutil
from pathlib import Path

import pytest


def conditions():
    linux = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
    return {
        "sanitized": bool(os.environ.get("SANITIZE")),
        "not root": os.geteuid() != 0,
        "old kernel": linux < (6, 12),
        "trace hardware": any(Path("/sys/bus/event_source/devices").glob("intel_[bp]t*")),
        "no micromamba": not shutil.which("micromamba"),
        "no corpus": os.environ.get("PERF_DB_CORPUS") == "",
    }


def is_expected(reason, listing):
    lines = re.findall(r"^(?:\[(.*?)\] )?([^#\n].*)$", Path(listing).read_text(), re.M)
    return any(re.search(pattern, reason) for condition, pattern in lines
               if not condition or conditions()[condition])


def fail_if_unexpected(report):
    listing = os.environ.get("PERF_DB_EXPECTED_SKIPS")
    if listing and report.skipped and not hasattr(report, "wasxfail"):
        path, line, reason = report.longrepr
        if not is_expected(reason, listing):
            report.outcome = "failed"
            report.longrepr = f"{path}:{line}: a skip that {listing} does not list. {reason}"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    fail_if_unexpected((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    fail_if_unexpected((yield).get_result())
