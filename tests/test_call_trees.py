# SPDX-License-Identifier: GPL-2.0-or-later
"""Programs whose call tree is known: see support/calls.py.

Each case runs as it states, with BTS, and in one variant with PT. PERF_DB_VARIANTS asks for more.
"""
import itertools
import os
import random

import pytest

from support import BTS, PT, ROOT
from support.calls import AS_STATED, Case, Variant

VARIANTS = [Variant(*choice) for choice in itertools.product(
    ["gcc", "clang"], ["-O0", "-O1", "-O2", "-Os"],
    ["-pie", "-no-pie", "-static", "-static-pie"], ["named", "stripped"])]


def runs():
    for path in sorted((ROOT / "tests/cases").glob("[a-z]*.[cr]*")):
        case = Case(path)
        shuffled = random.Random(path.name).sample(VARIANTS, len(VARIANTS))
        variants = dict.fromkeys([AS_STATED, *map(case.allowed, shuffled)])
        count = 1 + int(os.environ.get("PERF_DB_VARIANTS", 1))
        for variant, event in zip(list(variants)[:count], itertools.cycle([BTS, PT])):
            words = [path.stem, event.split("/")[0], *filter(None, variant)]
            yield pytest.param(case, variant, event, id=",".join(words))


@pytest.mark.parametrize("case, variant, event", runs())
def test_case(case, variant, event):
    case.check(variant, event)
