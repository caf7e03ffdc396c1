# SPDX-License-Identifier: GPL-2.0-or-later
"""Programs whose call tree is known: see support/calls.py.

Each case runs as it states, with BTS, and in one variant with PT. PERF_DB_VARIANTS asks for more.
"""
import itertools
import os
import random
import re
import struct

import pytest

from support import BTS, PT, ROOT
from support.calls import AS_STATED, BTS_RECORD_SIZE, Case, Variant, bts_buffers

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


@pytest.mark.parametrize("path", [
    path for path in sorted((ROOT / "tests/cases").glob("*.[cr]*"))
    if re.search("coroutine|jmp|context|goto|exception|split", path.name)
    and "interrupted" not in path.name], ids=lambda p: p.stem)
def test_inference_without_stack_hints(path):
    Case(path).check(AS_STATED, PT, hints=False)


def as_a_cpu_writes_it(path):
    """A CPU is silent on its way into the kernel, and comes back from a kernel address."""
    data = bytearray(path.read_bytes())
    for start, size in list(bts_buffers(data)):
        for at in range(start, start + size - BTS_RECORD_SIZE + 1, BTS_RECORD_SIZE):
            source, target = struct.unpack_from("<QQ", data, at)
            struct.pack_into("<QQQ", data, at, target and (source or 0xffffffff81000000), target, 0)
    path.write_bytes(data)


@pytest.mark.parametrize("name", [
    "signal", "signal-async", "signal-altstack", "signal-pending", "signal-fault", "signal-restart",
    "signal-redirect", "signal-fork", "siglongjmp", "coroutine-signal", "instructions-exact",
    "fork-exec", "vfork", "threads"])
def test_case_without_the_engine_s_hints(name):
    Case(ROOT / "tests/cases" / f"{name}.c").check(AS_STATED, BTS, as_a_cpu_writes_it, hints=False)
