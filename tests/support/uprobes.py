# SPDX-License-Identifier: GPL-2.0-or-later
"""Access to tracefs that leaves the machine's mounts as they are."""
from functools import cache

import pytest

from support import need, run

TRACEFS = "/sys/kernel/tracing"


def with_tracefs(*argv, **options):
    script = f'mountpoint -q {TRACEFS} || mount -t tracefs none {TRACEFS} && exec "$@"'
    return run("unshare", "-m", "sh", "-c", script, "sh", *argv, **options)


def list_probes(**options):
    return with_tracefs("cat", f"{TRACEFS}/uprobe_events", **options)


@cache
def can_probe():
    return list_probes(status=None).returncode == 0


def need_uprobes():
    need("perf", "unshare")
    if not can_probe():
        pytest.skip("uprobes need root and CONFIG_UPROBE_EVENTS")
