# SPDX-License-Identifier: GPL-2.0-or-later
"""Call trees of runtimes that switch, cut and rebuild their stacks."""
import os
import re
from collections import Counter
from pathlib import Path

import pytest

from support import (BTS, PROGRAMS, PT, ROOT, export, need, perf_db, record, run, scalar,
                     sqlite_workload, stock_perf)
from support.calls import AS_STATED, Case, Tree, assert_parents_made_their_calls, assert_sound
from support.perf_maps import remove_perf_maps  # noqa: F401

RUNTIMES = PROGRAMS / "runtimes"
NO_HINTS = ["--no-stack-hints"]


def callers(tree, callee, among):
    """For each call of `callee`, its nearest ancestor whose name matches `among`."""
    return Counter(
        next((found[0] for a in tree.ancestors(call) if (found := re.search(among, a.name))), None)
        for call in tree.calls.values() if re.search(callee, call.name) and not call.flags & 1)


def levels_above(tree, callee, level):
    """For each call of `callee`, how many calls of `level` are open."""
    return Counter(sum(bool(re.search(level, a.name)) for a in tree.ancestors(call))
                   for call in tree.calls.values() if re.search(callee, call.name))


def roots(db):
    return {name for name, in db.execute(
        "SELECT symbol FROM call_paths_view WHERE parent_id = 1 AND id > 1")}


def undecided_share(db):
    return scalar(db, "SELECT value FROM trace_info WHERE key = 'undecided_insns'") / scalar(
        db, "SELECT total_insns FROM call_path_totals WHERE id = 1")


def assert_nothing_is_undecided(db):
    assert db.execute("SELECT kind FROM trace_errors").fetchall() == []
    assert undecided_share(db) == 0


def test_c():
    record(*sqlite_workload(100))
    assert_parents_made_their_calls(export(), 10_000)


@pytest.mark.parametrize("name", ["exception-library.cc", "coroutine-throw.cc", "panic.rs"])
def test_cpp_and_rust(name):
    Case(ROOT / "tests/cases" / name).build(AS_STATED)
    record(Path("prog").resolve())
    assert_parents_made_their_calls(export(), 500)


@pytest.fixture(scope="module")
def go_program(tmp_path_factory):
    need("go")
    folder = tmp_path_factory.mktemp("go")
    run("go", "build", "-o", folder / "program", RUNTIMES / "goroutines.go",
        env={"GOCACHE": str(folder / "cache"), **os.environ})
    return folder / "program"


@pytest.mark.parametrize("event, flags", [(BTS, []), (PT, []), (PT, NO_HINTS)])
def test_go(go_program, event, flags):
    record(go_program, event=event, flags=flags)
    db = export()
    assert_parents_made_their_calls(db, 10_000)
    assert_sound(db)
    if not flags:
        assert_nothing_is_undecided(db)
    tree = Tree(db)
    ours = r"^main\.\w+$"
    assert callers(tree, r"^main\.wait$", ours) == {"main.red": 40, "main.blue": 40}
    assert callers(tree, r"^main\.redDone$", ours) == {"main.red": 40}
    assert callers(tree, r"^main\.blueDone$", ours) == {"main.blue": 40}
    assert callers(tree, r"^main\.deep$", ours) == {"main.red": 40, "main.deep": 1600}
    assert callers(tree, r"^main\.leaf$", r"^main\.red$") == {"main.red": 40}
    assert callers(tree, r"^main\.spun$", r".+") == {"main.spin": 1}
    assert "main.spin" in callers(tree, r"^runtime\.asyncPreempt2$", ours)
    assert not roots(db) & {"main.wait", "main.red", "main.blue", "main.spin"}
    assert tree.depth() < 100


def test_stock_perf_decodes_past_hints(go_program):
    """The program lies low in memory and the vdso high, so a compressed address would show."""
    record(go_program)
    assert stock_perf("script", "--itrace=e").stdout == ""


@pytest.fixture(scope="module", params=["as installed", "stripped"])
def node(request, tmp_path_factory):
    """Node's own builds name V8's builtins. Debian's does not, and nor does a stripped copy."""
    need("node", "strip")
    if request.param == "as installed":
        return "node"
    path = tmp_path_factory.mktemp("stripped") / "node"
    run("strip", "-o", path, run("node", "-p", "process.execPath").stdout.strip())
    return path


def under_outer(totals):
    """Exports the calls under outer(), whose full name differs between versions of Node."""
    outer = scalar(totals, "SELECT name FROM functions_view WHERE name GLOB '*~outer *'")
    return export("--under", outer)


@pytest.mark.parametrize("flags", [[], NO_HINTS])
def test_node(node, flags):
    record(node, "--allow-natives-syntax", "--perf-basic-prof-only-functions",
           "--interpreted-frames-native-stack", RUNTIMES / "throws.js", flags=flags,
           env={name: value for name, value in os.environ.items() if not name.startswith("NODE_")})
    db = export("--totals-only")
    assert not [name for name in roots(db) if re.search("Builtin|throws.js|node:", name)]
    assert undecided_share(db) < 0.01
    db = under_outer(db)
    tree, ours = Tree(db), r"\w+(?= \S*throws\.js)"
    assert_parents_made_their_calls(db, 1000)
    assert callers(tree, r"\WafterCatch ", ours) == {"catcher": 6}
    assert callers(tree, r"\WafterDeopt ", ours) == {"outer": 1}
    assert any("Deoptimiz" in call.name for call in tree.calls.values())
    if not flags:
        assert_nothing_is_undecided(db)
        assert levels_above(tree, r"\Wcaught ", r"\Wlevel ") == {3: 1}


@pytest.mark.parametrize("compiler", ["-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation"])
def test_java(compiler):
    need("java", "javac")
    run("javac", "-d", ".", RUNTIMES / "Throws.java")
    record("java", compiler, "-XX:-Inline", "-XX:CompileCommand=compileonly,Throws::*", "Throws",
           flags=["--language"])
    db = export("--under", "void Throws.level(int)")
    assert_nothing_is_undecided(db)
    assert_parents_made_their_calls(db, 1000)
    assert levels_above(Tree(db), r"Throws\.leaf", r"Throws\.level") == {2: 60}


def test_node_deoptimises_a_recursion(node):
    record(node, "--allow-natives-syntax", "--no-turbo-inlining", "--no-sparkplug",
           RUNTIMES / "deoptimised.js", flags=["--language"])
    db = export("--totals-only")
    is_stripped = not scalar(db, "SELECT count(*) FROM functions_view WHERE name GLOB 'Builtins_*'")
    assert ("Node is stripped" in perf_db("report", "--language").stderr) == is_stripped
    db = under_outer(db)
    assert_nothing_is_undecided(db)
    tree = Tree(db)
    assert sorted(levels_above(tree, "Deoptimizer::New", r"\*level ")) == [1, 2, 3, 4, 5, 6]
    # In the first five calls, no level is optimised. The last atTwo() is outside them all.
    assert levels_above(tree, r"\WatFour ", r"\*level ") == {0: 5, 4: 2}
    assert levels_above(tree, r"\WatTwo ", r"\*level ") == {0: 6, 2: 2}


@pytest.mark.parametrize("ending", ["return", "throw"])
def test_java_deoptimises_a_recursion(ending):
    need("java", "javac")
    run("javac", "-d", ".", RUNTIMES / "Deoptimised.java")
    record("java", "-XX:CompileCommand=compileonly,Deoptimised*::*",
           "-XX:CompileCommand=dontinline,Deoptimised::*", "Deoptimised", ending,
           flags=["--language"])
    db = export("--under", "void Deoptimised.outer(boolean)")
    assert_nothing_is_undecided(db)
    tree = Tree(db)
    assert set(levels_above(tree, "^DeoptimizationBlob", r"\.level")) == set(range(1, 7))
    assert levels_above(tree, r"\.atFour", r"\.level") == {4: 101}
    assert levels_above(tree, r"\.atTwo", r"\.level") == {2: 101}


@pytest.mark.parametrize("mode", ["-joff", "-jon"])
def test_luajit(mode):
    need("luajit")
    record("luajit", mode, RUNTIMES / "coroutines.lua")
    db = export()
    assert_sound(db)
    assert_parents_made_their_calls(db, 1000)
    assert_nothing_is_undecided(db)
    assert len(roots(db)) <= 2, "the dynamic linker's start, and the program's"
    assert callers(Tree(db), "^(__vdso_)?time$", "^lua_pcall$|^lua_resume$").keys() == {"lua_pcall"}
    assert Tree(db).depth() < 60
    assert scalar(db, "SELECT self_insns FROM functions_view WHERE name = 'luaL_openlibs'") < 1000


@pytest.fixture(scope="module")
def named_luajit(tmp_path_factory):
    """Debian's is stripped, but its static library names each part of the interpreter."""
    folder = tmp_path_factory.mktemp("luajit")
    (folder / "main.c").write_text("""
        #include <luajit-2.1/lauxlib.h>
        #include <luajit-2.1/lualib.h>
        int main(int count, char **words) {
            lua_State *state = luaL_newstate();
            luaL_openlibs(state);
            return luaL_dofile(state, words[1]);
        }""")
    run("gcc", folder / "main.c", "-l:libluajit-5.1.a", "-lm", "-o", folder / "luajit")
    return folder / "luajit"


@pytest.mark.parametrize("flags", [[], NO_HINTS])
@pytest.mark.parametrize("is_stripped", [True, False])
def test_luajit_errors(named_luajit, is_stripped, flags):
    need("luajit")
    record("luajit" if is_stripped else named_luajit, RUNTIMES / "errors.lua", flags=flags)
    db = export()
    assert roots(db) <= {"_start"}
    if flags:
        assert {kind for kind, in db.execute("SELECT kind FROM trace_errors")} == {
            "ambiguous-stack"}
        return
    assert_nothing_is_undecided(db)
    assert_parents_made_their_calls(db, 1000)
    tree = Tree(db)
    if is_stripped:
        (outer, outer_calls), = levels_above(tree, "^getuid$", "").items()
        (inner, inner_calls), = levels_above(tree, "^getgid$", "").items()
        assert outer < inner and outer_calls == inner_calls == 100
    else:
        among = "^lj_cf_(string_gsub|table_sort)$"
        assert callers(tree, "^getuid$", among) == {None: 100}
        assert callers(tree, "^getgid$", among) == {"lj_cf_string_gsub": 100}


def test_reports_say_how_much_is_undecided():
    for name, expected in ("coroutine-mistaken.c", True), ("coroutine.c", False):
        Case(ROOT / "tests/cases" / name).build(AS_STATED)
        record(Path("prog").resolve(), flags=NO_HINTS)
        assert (0 < undecided_share(export()) < 1) == expected


def test_node_with_a_builtin_that_catches_and_an_interpreted_caller(node):
    record(node, "--allow-natives-syntax", "--no-turbo-inlining", "--no-sparkplug",
           RUNTIMES / "builtins.js", flags=["--language"])
    db = under_outer(export("--totals-only"))
    assert_nothing_is_undecided(db)
    tree = Tree(db)
    assert callers(tree, r"\WcloseIterator ", r"\w+(?= \S*builtins\.js)") == {"outer": 1}
    assert levels_above(tree, "Deoptimizer::New", r"\*level ") == {1: 1}
    assert levels_above(tree, r"\WafterReturn ", r"~level ") == {1: 3, 2: 3, 3: 3}
