# SPDX-License-Identifier: GPL-2.0-or-later
"""Measures perf-db and its peers, and prints the figures as Markdown. Use an idle machine."""
import argparse
import os
import platform
import re
import sys
import tempfile
from pathlib import Path
from typing import Callable

from bench import exporting, profile_ring, recording, scale, unwinding, viewing
from bench.measure import Bench, Failed, Skipped, paragraph, run

SECTIONS: dict[str, tuple[str, Callable[[Bench], None]]] = {
    "export": ("Export of a branch trace", exporting.branches),
    "sampled": ("Export of samples with call chains", exporting.samples),
    "dwarf": ("DWARF stacks", unwinding.dwarf_stacks),
    "decode": ("Decoding Intel PT", exporting.decoding),
    "reports": ("Reports", exporting.reports),
    "view": ("The viewer", viewing.viewer),
    "record": ("Recording", recording.engines),
    "syscalls": ("System calls", recording.system_calls),
    "markers": ("Markers", recording.markers),
    "ring": ("The profile ring", profile_ring.overhead),
    "scale": ("Scale", scale.growth),
}


def describe_machine(bench: Bench) -> None:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    versions = [run(program, "--version").output.strip() for program in (bench.perf_db, "perf")]
    paragraph(f"From one run of `make bench`{' at the quick scale' if bench.quick else ''}, on"
              f" {len(os.sched_getaffinity(0))} cores of {model[1] if model else 'a CPU'} with"
              f" {memory:.0f} GiB and Linux {'.'.join(platform.release().split('.')[:2])};"
              f" {versions[0]} beside {versions[1]}. Branch traces are the software engine's."
              " Times are the whole process's, by the wall clock: the best of three runs, or of"
              " one where that takes over five seconds.")


def measure_section(bench: Bench, name: str) -> bool:
    title, measure = SECTIONS[name]
    print(f"## {title}\n", flush=True)
    try:
        measure(bench)
    except Skipped as reason:
        paragraph(f"Not measured: {reason}.")
    except Failed as reason:
        print(f"bench: {name}: {reason}", file=sys.stderr)
        return False
    finally:
        bench.tidy()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--quick", action="store_true", help="small sizes, to try the benchmark")
    parser.add_argument("--build", type=Path, default=Path("build"), help="where perf-db is")
    parser.add_argument("--disk", type=Path, help="a folder with 8 GB free (the build's)")
    options = parser.parse_args()
    for name in set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section '{name}'")

    with tempfile.TemporaryDirectory(dir="/dev/shm") as memory, \
            tempfile.TemporaryDirectory(dir=options.disk or options.build) as disk:
        bench = Bench(options.build.resolve() / "perf-db", Path(memory), Path(disk).resolve(),
                      options.quick)
        os.environ["PERF_BUILDID_DIR"] = str(bench.disk / ".build-ids")
        # Stock perf embeds the first python3 on PATH, and only the system's has Qt.
        os.environ["PATH"] = "/usr/bin:/bin:" + os.environ["PATH"]
        describe_machine(bench)
        measured = [measure_section(bench, name) for name in options.sections or SECTIONS]
    return 0 if all(measured) else 1


sys.exit(main())
