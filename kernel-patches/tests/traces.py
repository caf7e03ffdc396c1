# SPDX-License-Identifier: GPL-2.0-or-later
"""Making traces in the guest, and reading them with stock tools."""
from guest import quote
from support import BTS, PROGRAMS, compile_program, run, stock_perf

# Without --no-bpf-event, each recording takes over a second longer.
RECORD = f"perf record --no-bpf-event --per-thread -e {BTS}"


def record(guest, *command, flags="", **options):
    return guest.shell(f"{RECORD} {flags} -- {quote(*command)}", **options)


def freestanding():
    return compile_program(PROGRAMS / "freestanding.c", "-O2", "-static", "-nostdlib",
                           "-fno-stack-protector")


def symbols(program):
    lines = run("nm", "--defined-only", program).stdout.splitlines()
    return {name: int(address, 16) for address, _, name in map(str.split, lines)}


def branches(recording="perf.data", perf="perf"):
    """The (from, to) pairs that perf decodes."""
    text = run(perf, "script", "-f", "-i", recording, "--itrace=b", "-F", "ip,addr").stdout
    return [tuple(int(address, 16) for address in line.split("=>")) for line in text.splitlines()]


def calls_to(address, **options):
    return sum(1 for source, target in branches(**options) if source and target == address)


def reported_loss(recording="perf.data"):
    return "Lost trace data" in stock_perf("script", "-i", recording, "--itrace=e").stdout
