# SPDX-License-Identifier: GPL-2.0-or-later
"""The calls table as a tree, and the programs in tests/cases that state what it must be.

A case states its truth in comment lines:
  // build: COMMAND     shell; $SRC is the case, $OUT the program
  // calls: A > B N     N calls of B have A as their direct parent
  // calls: A >> B N    ... as their nearest ancestor among the functions that the case names
                        (A is - for no such ancestor, * for any); B has no unlisted calls
  // depth: N           no call is nested deeper
  // insns: F N         every call of F counts N instructions
  // flags: F N...      the calls of F have these flags and no others
  // doubts: yes        the trace cannot decide, and must say so; otherwise it must not
  // doubts: unhinted   the same, but only where it has no stack hints
  // status: N          the program's exit status
  // strip: yes         the program is stripped; `prog+0xADDRESS` must name each function
  // fixed: WHAT...     which of compiler, level, link and symbols a variant must leave alone
"""
import os
import re
import shutil
import struct
from collections import Counter, namedtuple
from pathlib import Path

from support import export, need, record, run, scalar

Call = namedtuple("Call", "parent name insns branches flags")
Variant = namedtuple("Variant", "compiler level link symbols")
AS_STATED = Variant(None, None, None, None)
DIRECTIVES = {
    "build": r".+", "calls": r".+ >>? .+ \d+", "depth": r"\d+", "insns": r"\S+( \d+)+",
    "flags": r"\S+( \d+)+", "doubts": "yes|unhinted", "status": r"\d+", "strip": "yes",
    "fixed": rf"(({'|'.join(Variant._fields)}) ?)+"}
UNDECIDED = 8
AUXTRACE, BTS_RECORD_SIZE = 71, 24


class Tree:
    def __init__(self, db, aliases=None):
        rows = db.execute(
            "SELECT c.id, c.parent_id, s.name, c.insn_count, c.branch_count, c.flags FROM calls c"
            " JOIN call_paths p ON p.id = c.call_path_id JOIN symbols s ON s.id = p.symbol_id"
            " WHERE c.id > 0 ORDER BY c.id")
        self.calls = {row[0]: Call(row[1], (aliases or {}).get(row[2], row[2]), *row[3:])
                      for row in rows}

    def named(self, name):
        return [call for call in self.calls.values() if call.name == name]

    def ancestors(self, call):
        while call := self.calls.get(call.parent):
            yield call

    def depth(self):
        depths = {0: 0}
        for number, call in self.calls.items():
            depths[number] = depths[call.parent] + 1
        return max(depths.values())


def assert_sound(db):
    """What holds for the tree of any trace."""
    assert scalar(db, """
        SELECT count(*) FROM calls c JOIN call_paths path ON path.id = c.call_path_id
        LEFT JOIN calls p ON p.id = c.parent_id AND p.id > 0 WHERE c.id > 0 AND (
            path.parent_id != coalesce(p.call_path_id, 1) OR c.call_time > c.return_time OR
            c.branch_count > p.branch_count OR c.insn_count > p.insn_count)""") == 0
    branches = scalar(db, "SELECT count(*) FROM samples WHERE branch_type OR to_ip")
    assert db.execute("SELECT sum(self_branches), max(total_branches) <= ? FROM functions_view",
                      [branches]).fetchone() == (branches, 1)


def assert_parents_made_their_calls(db, at_least):
    """The call instruction, which the decoder found by itself, lies in the parent's function.

    Cold parts and the lazy resolver have no frames. Those of libstdc++ and of a stripped Node
    have no names.
    """
    checked, wrong = db.execute("""
        SELECT count(*), group_concat(DISTINCT nullif(site.name, parent.name)) FROM calls c
        JOIN samples s ON s.id = c.call_id JOIN symbols site ON site.id = s.symbol_id
        JOIN call_paths p ON p.id = c.parent_call_path_id
        JOIN symbols parent ON parent.id = p.symbol_id
        WHERE c.id AND NOT c.flags & 5 AND s.branch_type = 3 AND site.name != 'unknown'
        AND site.name NOT GLOB '*.cold*' AND site.name NOT GLOB '_dl_runtime_resolve*'
        AND site.name NOT GLOB 'ld-linux*' AND site.name NOT GLOB 'libstdc++.so*+0x*'
        AND site.name NOT GLOB 'node+0x*' AND site.name NOT GLOB 'libnode.so*+0x*'
        """).fetchone()
    assert wrong is None and checked > at_least


def bts_buffers(data):
    start, size = struct.unpack_from("<QQ", data, 40)
    at = start
    while at < start + size:
        kind, _, length = struct.unpack_from("<IHH", data, at)
        payload = struct.unpack_from("<Q", data, at + 8)[0] if kind == AUXTRACE else 0
        if payload:
            yield at + length, payload
        at += length + payload


class Case:
    def __init__(self, path):
        self.path = path
        self.lines = []
        # Whatever looks like a directive must be one, so that a misspelt one is not ignored.
        for line in re.findall(r"^ *//+ *(?!SPDX)[\w-]+ *:.*$", path.read_text(), re.M):
            key, _, value = line.removeprefix("// ").partition(": ")
            if key not in DIRECTIVES or not re.fullmatch(DIRECTIVES[key], value):
                raise ValueError(f"{path}: not a directive: {line}")
            self.lines.append((key, value))
        if len(self.stated("build")) != 1 or not self.stated("calls") + self.stated("insns"):
            raise ValueError(f"{path}: a case needs one build line, and calls or insns")

    def stated(self, key):
        return [value for name, value in self.lines if name == key]

    def allowed(self, variant):
        return variant._replace(**{what: None for line in self.stated("fixed")
                                   for what in line.split()})

    def build(self, variant):
        """Makes ./prog, and returns the real names of its functions if it is stripped."""
        command = self.stated("build")[0]
        if variant.compiler == "clang":
            command = command.replace("gcc ", "clang ").replace("g++ ", "clang++ ")
        if variant.level:
            command = command.replace("-O2", variant.level)
        if variant.link:
            command = command.replace("-o $OUT", f"-o $OUT {variant.link}")
        need(*re.findall(r"\b(?:gcc|g\+\+|clang|rustc)(?= )", command),
             *(f"ld.{linker}" for linker in re.findall(r"-fuse-ld=(\w+)", command)))
        run("sh", "-ec", command,
            env={**os.environ, "SRC": str(self.path), "OUT": os.path.abspath("prog")})
        if not self.stated("strip") and variant.symbols != "stripped":
            return {}
        symbols = re.findall(r"^(\w+) [tTW] (.*)$", run("nm", "-C", "prog").stdout, re.M)
        shutil.copy("prog", "prog.full")
        run("strip", "prog")
        return {f"prog+{int(address, 16):#x}": name for address, name in symbols}

    def wrong_callers(self, tree):
        edges = [re.fullmatch(r"(.*) (>>?) (.*) (\d+)", line).groups()
                 for line in self.stated("calls")]
        named = {edge[0] for edge in edges} | {edge[2] for edge in edges}
        for callee in sorted({edge[2] for edge in edges}):
            want = Counter({caller: int(n) for caller, _, b, n in edges if b == callee})
            direct = any(arrow == ">" for _, arrow, b, _ in edges if b == callee)
            got = Counter("*" if "*" in want else next(
                (a.name for a in tree.ancestors(call) if direct or a.name in named), "-")
                for call in tree.named(callee))
            if got != want:
                yield f"callers of {callee}: want {dict(want)}, got {dict(got.most_common(4))}"

    def faults(self, tree, db, hints):
        yield from self.wrong_callers(tree)
        for limit in self.stated("depth"):
            if tree.depth() > int(limit):
                yield f"depth {tree.depth()}, over {limit}"
        for column in "insns", "flags":
            for function, *numbers in map(str.split, self.stated(column)):
                got = {getattr(call, column) for call in tree.named(function)}
                if got != set(map(int, numbers)):
                    yield f"{column} of {function}: want {numbers}, got {sorted(got)[:4]}"
        errors = db.execute("SELECT DISTINCT kind FROM trace_errors").fetchall()
        undecided = {call.name for call in tree.calls.values() if call.flags & UNDECIDED}
        doubts = self.stated("doubts") == ["yes"] or (bool(self.stated("doubts")) and not hints)
        if {bool(errors), bool(undecided)} != {doubts}:
            yield f"errors {errors}, undecided calls {undecided}"

    def check(self, variant, event, edit=None, hints=True):
        aliases = self.build(variant)
        record(Path("prog").resolve(), event=event, status=int(*self.stated("status")),
               flags=[] if hints else ["--no-stack-hints"])
        if edit:
            edit(Path("perf.data"))
        db = export()
        for name, in db.execute("SELECT long_name FROM dsos WHERE short_name LIKE '[JIT]%'"):
            Path(name).unlink(missing_ok=True)
        assert list(self.faults(Tree(db, aliases), db, hints)) == []
        assert_sound(db)
