# SPDX-License-Identifier: GPL-2.0-or-later
"""Built into perf-db. All but perf_set_itrace_options() ask about the sample being handled."""
from typing import NewType, Optional

Context = NewType("Context", object)
perf_script_context: Context


def common_pc(__context: Context) -> int: ...
def common_flags(__context: Context) -> int: ...
def common_lock_depth(__context: Context) -> int: ...
def perf_sample_insn(__context: Context) -> Optional[bytes]: ...
def perf_sample_srcline(__context: Context) -> tuple[Optional[str], int]: ...
def perf_sample_srccode(__context: Context) -> tuple[Optional[str], int, Optional[str]]: ...


def perf_set_itrace_options(__context: Context, __letters: str) -> int:
    """Returns 0, or 1 if --itrace was already chosen, or below 0 if invalid or too late.

    It is too late once trace_begin() has returned.
    """
