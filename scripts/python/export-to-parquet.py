# SPDX-License-Identifier: GPL-2.0-or-later
# description: add the recording to a folder of Parquet tables
# args: FOLDER [--name NAME] [--no-samples] [--no-calls]
"""Add a recording to a folder of Parquet tables: FOLDER/TABLE/recording=NAME/part-N.parquet."""
from __future__ import annotations

import argparse
import atexit
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import perf_db

if TYPE_CHECKING:
    from _perf_db import Row, Table, Value

try:
    import pyarrow
    import pyarrow.compute
    import pyarrow.parquet
except ImportError as error:
    sys.exit(f"export-to-parquet.py: {error}; put a pyarrow for Python "
             f"{sys.version_info.major}.{sys.version_info.minor} on PYTHONPATH")

# These bound the memory. A row group stays in memory until it is full, and its statistics stay
# until its file is closed.
GROUP_ROWS = 1 << 16
FILE_GROUPS = 256


def as_text(value: Value) -> str | None:
    """Parquet has no column of mixed types."""
    if isinstance(value, bytes):
        return value.hex()
    return None if value is None else str(value)


class TableFiles:
    """The Parquet files of one table of one recording."""

    def __init__(self, table: Table, folder: Path) -> None:
        folder.mkdir()
        self.table, self.folder = table, folder
        self.schema = pyarrow.schema((name, pyarrow.int64() if kind is int else pyarrow.string())
                                     for name, kind in table["columns"].items())
        self.rows: list[Row] = [table["unknown_row"]] if table["unknown_row"] else []
        self.batches = bytearray()
        self.groups = 0
        self.file = self.open_file()

    def open_file(self) -> Any:
        path = self.folder / f"part-{self.groups // FILE_GROUPS}.parquet"
        return pyarrow.parquet.ParquetWriter(path, self.schema, compression="zstd")

    def insert(self, row: Row) -> None:
        self.rows.append(row)
        if len(self.rows) >= GROUP_ROWS:
            self.write_rows()

    def append(self, rows: memoryview) -> None:
        self.batches += rows
        if len(self.batches) >= GROUP_ROWS * self.table["arity"] * 8:
            self.write_batches()

    def write_rows(self) -> None:
        rows, self.rows = self.rows, []
        self.write([list(map(as_text, values)) if kind is object else values
                    for kind, values in zip(self.table["columns"].values(), zip(*rows))])

    def write_batches(self) -> None:
        batches, self.batches = self.batches, bytearray()
        values = pyarrow.Array.from_buffers(pyarrow.int64(), len(batches) // 8,
                                            [None, pyarrow.py_buffer(batches)])
        rows = pyarrow.FixedSizeListArray.from_arrays(values, self.table["arity"])
        self.write([pyarrow.compute.list_element(rows, i) for i in range(len(self.schema))])

    def write(self, columns: list[Any]) -> None:
        if self.groups and self.groups % FILE_GROUPS == 0:
            self.file.close()
            self.file = self.open_file()
        self.file.write_table(pyarrow.table(columns, schema=self.schema))
        self.groups += 1

    def finish(self) -> None:
        if self.rows:
            self.write_rows()
        if self.batches:
            self.write_batches()
        self.file.close()


class Partition:
    """A recording's part of every table. It is built in a hidden folder, and moved when whole."""

    def __init__(self, root: Path, name: str) -> None:
        partition = "recording=" + quote(os.fsencode(name), safe="")
        self.places = {table["name"]: root / table["name"] / partition for table in perf_db.TABLES}
        for place in self.places.values():
            if place.exists():
                sys.exit(f"export-to-parquet.py: {place}: already exists; choose another --name")
        root.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(prefix=".partial-", dir=root))
        atexit.register(shutil.rmtree, staging, ignore_errors=True)
        self.tables = {table["name"]: TableFiles(table, staging / table["name"])
                       for table in perf_db.TABLES}

    def insert(self, table: str, row: Row) -> None:
        self.tables[table].insert(row)

    def append(self, table: str, rows: memoryview) -> None:
        self.tables[table].append(rows)

    def finish(self) -> None:
        for table in self.tables.values():
            table.finish()
            for path in table.folder.iterdir():
                keep_private(path)
        # trace_info goes last, so every recording that it lists is complete.
        for name in sorted(self.tables, key=lambda name: name == "trace_info"):
            self.places[name].parent.mkdir(exist_ok=True)
            self.tables[name].folder.rename(self.places[name])


def keep_private(path: Path) -> None:
    """Make a file no more readable than the recording."""
    assert perf_db.recording
    status, allowed = path.stat(), perf_db.recording["mode"] | 0o600
    if status.st_gid != perf_db.recording["group"]:
        allowed = 0o600 | (allowed & allowed >> 3 & 0o7) * 0o11
    path.chmod(status.st_mode & allowed)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="perf-db script -s export-to-parquet.py",
                                     description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--name", help="of the recording (the input's, without its suffix)")
    parser.add_argument("--no-samples", action="store_true", help="leave the samples table empty")
    parser.add_argument("--no-calls", action="store_true", help="leave the calls table empty")
    arguments = parser.parse_args()
    if perf_db.recording is None:
        parser.error("this script needs perf-db")
    arguments.name = arguments.name or Path(perf_db.recording["path"]).stem
    return arguments


arguments = parse_arguments()
try:
    partition = Partition(arguments.folder, arguments.name)
except OSError as error:
    sys.exit(f"export-to-parquet.py: {error}")

perf_db_export_mode = perf_db_export_calls = perf_db_export_callchains = True
trace_end = partition.finish
if arguments.no_samples:
    sample_table = None
if arguments.no_calls:
    call_return_table = None
perf_db.add_handlers(globals(), partition)
