# SPDX-License-Identifier: GPL-2.0-or-later
from functools import cache

import pytest

from support import stock_perf


@cache
def may_sample():
    return not stock_perf("record", "-N", "--no-bpf-event", "-o", "/dev/null", "-e", "cpu-clock:u",
                          "true", status=None).returncode


def need_sampling():
    if not may_sample():
        pytest.skip("perf may not sample here")
