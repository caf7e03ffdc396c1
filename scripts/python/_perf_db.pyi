# SPDX-License-Identifier: GPL-2.0-or-later
"""The database writer and the schema. Scripts reach them through the perf_db module."""
import os
from array import array
from typing import Protocol, Sequence, TypedDict, Union

Value = Union[int, float, str, bytes, None]
Row = Sequence[Value]


class Table(TypedDict):
    name: str
    handler: str
    arity: int  # arguments of the handler
    bulk: bool  # its batches are buffers of integers
    columns: dict[str, type]  # the first arguments, which are stored: int, str, or object for any
    unknown_row: Row  # the row of id 0, which no handler gets; empty if there is none


class Recording(TypedDict):
    path: str
    mode: int
    group: int
    jobs: int


class Sink(Protocol):
    def insert(self, __table: str, __row: Row) -> None: ...
    def append(self, __table: str, __rows: memoryview) -> None: ...


class Writer:
    """Failures are OSError. Nothing appears under the path before finish()."""

    def __init__(self, path: Union[str, bytes, os.PathLike[str]], *, branch_columns: bool = ...,
                 replace: bool = ..., mode: int = ..., group: int = ...,
                 jobs: int = ...) -> None: ...

    def insert(self, __table: str, __row: Row) -> None:
        """Missing values at the end are 0; extra ones are ignored."""

    def append(self, __table: str, __rows: Union[memoryview, array[int]]) -> None:
        """Whole rows of a bulk table, as 64-bit integers."""

    def end_batches(self) -> None:
        """Optional. Starts to index the bulk tables, which then take no more rows."""

    def finish(self) -> None: ...
    def close(self) -> None: ...


VERSION: str
TABLES: list[Table]
recording: Union[Recording, None]  # None under stock perf
