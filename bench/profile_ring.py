# SPDX-License-Identifier: GPL-2.0-or-later
"""What the profile ring costs a busy process."""
import re
import shlex
from pathlib import Path
from typing import Optional

from bench.measure import Bench, Failed, Skipped, paragraph, run, table

ROUNDS = 15
TURNS = 300_000_000
FAST_RATE = 10_000
# The ring goes away with the mount namespace, and never meets one that the user runs.
PRIVATE = "unshare", "-m", "sh", "-c", 'mount -t tmpfs none /run && exec "$@"', "sh"


def time_work(bench: Bench, program: Path, options: Optional[str]) -> tuple[float, int]:
    """Seconds and samples, under a ring with these options or under none."""
    profile = f"{shlex.quote(str(bench.perf_db))} profile"
    steps = ("true", "echo 0 samples") if options is None else (
        f"{profile} start --pid $PPID {options}", f"{profile} read 2>&1 && {profile} stop")
    output = run(*PRIVATE, program, bench.scaled(TURNS), *steps).output
    samples = re.search(r"(\d+) samples", output)
    if not samples or (options is not None and samples[1] == "0"):
        raise Failed(f"the ring took no samples: {output}")
    return float(output.split()[0]), int(samples[1])


def overhead(bench: Bench) -> None:
    program = bench.compile("programs/fixed_work.c")
    try:
        run(*PRIVATE, program, 0, f"{shlex.quote(str(bench.perf_db))} profile start -p $PPID", ":")
    except Failed as reason:
        raise Skipped(f"the ring needs root and BPF ({reason})") from None

    settings = {"no ring": None, "the default rate": "", f"{FAST_RATE:,} Hz": f"-F {FAST_RATE}"}
    rounds = [[time_work(bench, program, options) for options in settings.values()]
              for _ in range(ROUNDS)]
    results = [min(times) for times in zip(*rounds)]
    (bare, _), (usual, usual_samples), (fast, fast_samples) = results
    paragraph(f"A loop under `profile start --pid`: the best of {ROUNDS} runs each, taken in turn.")
    table(["", "Seconds", "Samples", "Overhead"],
          [(label, f"{seconds:.4f}", str(samples), f"{seconds / bare - 1:.2%}")
           for label, (seconds, samples) in zip(settings, results)])
    each = (fast - bare) / fast_samples
    paragraph(f"By the last row, a sample costs {each * 1e6:.1f} microseconds, which at the default"
              f" rate is {each * usual_samples / usual:.2%} of a CPU.")
