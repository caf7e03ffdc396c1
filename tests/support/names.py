# SPDX-License-Identifier: GPL-2.0-or-later
"""Asking machine/ and binutils about a file."""
import re
from collections import namedtuple
from pathlib import Path

from support import BUILD, PROGRAMS, run

Place = namedtuple("Place",
                   "name kind start end function possible_owner frame pad line defined inlined")


def ask(path, addresses, build_id="", symfs=""):
    return run(BUILD / "tests/describe_dso", Path(path).absolute(), build_id, symfs,
               input="".join(f"{address:x}\n" for address in addresses), timeout=60)


def describe(path, addresses, **options):
    return [Place(*(int(field) if field.isdigit() else field for field in line.split("\t")))
            for line in ask(path, addresses, **options).stdout.splitlines()]


def functions(path, *flags):
    """(address, size, name) of each function that has a size."""
    listing = run("nm", "-S", *flags, path).stdout
    found = re.findall(r"^(\w{16}) (\w{16}) [TtW] (.*)$", listing, re.M)
    return [(int(address, 16), int(size, 16), name) for address, size, name in found]


def address_of(path, wanted):
    return int(re.search(rf"^(\w+) \w {wanted}$", run("nm", path).stdout, re.M)[1], 16)


def build_id_of(path):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", path).stdout)[1]


def line_of(comment, source="inlines.c"):
    """The number of the line of a test program that has this comment."""
    lines = (PROGRAMS / source).read_text().splitlines()
    return next(n for n, line in enumerate(lines, 1) if f"/* {comment} */" in line)
