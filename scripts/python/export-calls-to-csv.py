# SPDX-License-Identifier: GPL-2.0-or-later
# description: one line of CSV for each call
"""An example of a custom export: one line of CSV for each call, as it returns.

usage: perf-db script -s export-calls-to-csv.py > calls.csv
"""
import csv
import sys

perf_db_export_mode = True
perf_db_export_calls = True

symbol_names = {0: "unknown"}
path_symbols = {0: 0}
out = csv.writer(sys.stdout)
out.writerow(["function", "caller", "branches", "instructions"])


def symbol_table(symbol_id: int, dso_id: int, start: int, end: int, binding: int, name: str,
                 *_: object) -> None:
    symbol_names[symbol_id] = name


def call_path_table(path_id: int, parent_id: int, symbol_id: int, *_: object) -> None:
    path_symbols[path_id] = symbol_id


def call_return_table_batch(rows: memoryview) -> None:
    """A batch holds its rows end to end, so every 14th value makes a column."""
    def names(paths: memoryview) -> list[str]:
        return [symbol_names[path_symbols[path]] for path in paths]

    out.writerows(zip(names(rows[3::14]), names(rows[9::14]), rows[6::14], rows[12::14]))
