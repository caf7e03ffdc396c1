# SPDX-License-Identifier: GPL-2.0-or-later
"""The module of this name that perf's scripts import: times, system calls and error numbers."""
import errno
import functools
import sys
from typing import Any, Callable, Optional

NSECS_PER_SEC = 1_000_000_000

FUTEX_WAIT, FUTEX_WAKE = 0, 1
FUTEX_PRIVATE_FLAG, FUTEX_CLOCK_REALTIME = 1 << 7, 1 << 8
FUTEX_CMD_MASK = ~FUTEX_PRIVATE_FLAG & ~FUTEX_CLOCK_REALTIME


def avg(total: float, n: int) -> float:
    return total / n


def nsecs(secs: int, nsecs: int) -> int:
    return NSECS_PER_SEC * secs + nsecs


def nsecs_secs(nsecs: int) -> int:
    return nsecs // NSECS_PER_SEC


def nsecs_nsecs(nsecs: int) -> int:
    return nsecs % NSECS_PER_SEC


def nsecs_str(nsecs: int) -> str:
    return f"{nsecs_secs(nsecs):5}.{nsecs_nsecs(nsecs):09}"


def add_stats(stats: dict[Any, tuple[float, float, float, int]], key: Any, value: float) -> None:
    """Keep (least, most, average, count). As in perf, the newest value is half of the average."""
    least, most, average, count = stats.get(key, (value, value, value, 0))
    stats[key] = (min(least, value), max(most, value),
                  (average + value) / 2 if count else value, count + 1)


def clear_term() -> None:
    print("\033[H\033[2J")


@functools.cache
def _syscall_namer() -> Callable[[int], Optional[str]]:
    try:
        import audit
    except ImportError:
        print("system calls are shown by number: python3-audit has their names", file=sys.stderr)
        return lambda number: None
    machine = audit.audit_detect_machine()
    name: Callable[[int, int], Optional[str]] = audit.audit_syscall_to_name
    return lambda number: name(number, machine)


def syscall_name(id: int) -> str:
    """On this machine's architecture; the number, if it has no name."""
    return (_syscall_namer()(id) if 0 <= id < 1 << 31 else None) or str(id)


def strerror(nr: int) -> str:
    return errno.errorcode.get(abs(nr), f"Unknown {nr} errno")
