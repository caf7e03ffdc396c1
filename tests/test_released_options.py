# SPDX-License-Identifier: GPL-2.0-or-later
"""Every long option of the first release still parses, and so does every abbreviation of one."""
import pytest

from support import perf_db

INPUT = "input jobs vmlinux itrace no-itrace symfs kallsyms"
EXPORT = "output force columns no-samples totals-only under min-cost"
RECORD = """output event engine last core counters markers-in no-buildid-cache quiet freq count pid
    tid uid all-cpus cpu cgroup mmap-pages call-graph per-thread timestamp period raw-samples
    all-user buildid-all buildid-mmap no-buildid no-bpf-event verbose branch-any branch-filter data
    weight transaction stat delay clockid no-inherit realtime filter switch-events sample-cpu
    phys-data namespaces all-kernel user-callchains kernel-callchains kcore threads max-size"""
RELEASED = {
    "run": f"{RECORD} {EXPORT} jobs itrace",
    "record": RECORD,
    "export": f"{INPUT} {EXPORT} time tid",
    "script": f"{INPUT} script fields hide-call-graph ns force",
    "query": "database format",
    "report": "database output sql format limit by sort dso percent-limit depth folded "
              "min-duration",
    "crash": f"{INPUT} branches",
    "profile start": "pid rate freq size bpf",
    "profile read": "input output force symfs vmlinux kallsyms",
}


@pytest.mark.parametrize("command", RELEASED)
def test_an_abbreviation_keeps_its_meaning(command):
    """If this fails for a new option, set its is_later."""
    names = {*RELEASED[command].split(), "help"}

    def outcome(word):
        # An option that takes a value swallows the first --help.
        done = perf_db(*command.split(), f"--{word}", "--help", "--help", status=None)
        return done.returncode, done.stderr

    broken = []
    for name in names:
        shortest = next(name[:n] for n in range(1, len(name) + 1) if name[:n] == name
                        or not any(other.startswith(name[:n]) for other in names - {name}))
        expected = outcome(name)
        assert "unknown option" not in expected[1]
        broken += [name[:n] for n in range(len(shortest), len(name))
                   if outcome(name[:n]) != expected]
    assert broken == []
