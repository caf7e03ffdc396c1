# SPDX-License-Identifier: GPL-2.0-or-later
"""Databases with chosen contents, for what no real program would give."""
import functools
import sqlite3
import tempfile
from collections import Counter

from support import BTS, export, record


@functools.cache
def schema():
    with tempfile.TemporaryDirectory() as folder:
        record("/bin/true", event=BTS, output=f"{folder}/perf.data")
        db = export(recording=f"{folder}/perf.data", output=f"{folder}/trace.db")
        return [sql for sql, in db.execute("SELECT sql FROM sqlite_schema WHERE sql NOT NULL")]


def insert(db, table, **values):
    db.execute(f"INSERT INTO {table} ({', '.join(values)}) VALUES ({','.join('?' * len(values))})",
               list(values.values()))


def blank(path="trace.db"):
    """Our tables, with one thread and one dso."""
    db = sqlite3.connect(path)
    db.executescript("PRAGMA synchronous = OFF;" + ";".join(schema()))
    insert(db, "dsos", id=1, short_name="program")
    insert(db, "threads", id=1, pid=70, tid=70)
    return db


def from_stacks(stacks, path="trace.db", metric="insns"):
    """`stacks` maps tuples of names, the outermost first, to their own costs."""
    db = blank(path)
    symbols, paths = {}, {(): 1}
    totals, selves, edges = Counter(), Counter(), Counter()
    for stack, cost in stacks.items():
        for end, name in enumerate(stack, 1):
            symbols.setdefault(name, len(symbols) + 1)
            paths.setdefault(stack[:end], len(paths) + 1)
        totals.update(dict.fromkeys([*stack, *(stack[:n] for n in range(len(stack) + 1))], cost))
        edges.update(dict.fromkeys(zip(stack, stack[1:]), cost))
        selves.update({stack: cost, stack[-1]: cost})

    def costs(key):
        zeros = {f"{kind}_{other}": 0 for kind in ("self", "total")
                 for other in ("branches", "insns", "time", "period")}
        return {**zeros, "calls": 0, f"self_{metric}": selves[key], f"total_{metric}": totals[key]}

    for name, symbol in symbols.items():
        insert(db, "symbols", id=symbol, dso_id=1, name=name)
        insert(db, "functions", id=symbol, file="/src/program.c", line=symbol, **costs(name))
    for stack, number in paths.items():
        insert(db, "call_paths", id=number, parent_id=paths[stack[:-1]] if stack else 0,
               symbol_id=symbols[stack[-1]] if stack else 0)
        insert(db, "call_path_totals", id=number, **costs(stack))
    for number, ((caller, callee), cost) in enumerate(edges.items(), 1):
        insert(db, "call_edges", id=number, caller_id=symbols[caller], callee_id=symbols[callee],
               calls=0, **{f"total_{metric}": cost})
    db.commit()
    return db


HOSTILE_NAMES = [
    "<script>window.owned = 1</script>",
    '"><img src=x onerror="window.owned = 1"/>',
    "]]></text></svg><!-- &amp; &nope;",
    "operator<<(std::vector<int, 'a'>&, \"b\")",
    "x'); DROP TABLE symbols; -- $1 %s %n",
    "semi;colon,comma\\",
    "漢字 \U0001f525",
]
CONTROL_NAME = "\x1b[2J\nbell\x07\x9b\uffff"
