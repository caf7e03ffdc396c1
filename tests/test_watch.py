# SPDX-License-Identifier: GPL-2.0-or-later
"""--only, --trigger and --capture."""
import functools
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from support import (BTS, PERF_DB, PROGRAMS, PT, ROOT, compile_program, export, need, perf_db,
                     record, report_rows, run, scalar, sqlite_workload)
from support.engine import branches, calls_of, stock_branches, trace_errors

both_events = pytest.mark.parametrize("event", [BTS, PT])


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    @functools.cache
    def build(*flags, compiler="gcc"):
        return compile_program("watched.c", "-O2", "-pthread", *flags, compiler=compiler,
                               output=tmp_path_factory.mktemp("watched") / "watched")
    return build


@pytest.fixture(scope="module")
def program(build):
    return build("-g")


@pytest.fixture(scope="module")
def unchanged(tmp_path_factory):
    return compile_program("engine_unchanged.c", "-D_GNU_SOURCE", "-O1", "-frounding-math",
                           "-pthread", "-lm", output=tmp_path_factory.mktemp("case") / "unchanged")


def traced(command, *flags, event=PT):
    record(*command, flags=flags, event=event)
    return export()


def tree(db):
    """How often each (caller, function, flags) occurs."""
    return Counter(db.execute(
        "SELECT iif(parent_id, parent_symbol, NULL), symbol, c.flags FROM ("
        " SELECT c.parent_id, c.flags, y.name AS symbol, z.name AS parent_symbol FROM calls c"
        " JOIN call_paths p ON p.id = c.call_path_id JOIN symbols y ON y.id = p.symbol_id"
        " JOIN call_paths q ON q.id = p.parent_id JOIN symbols z ON z.id = q.symbol_id"
        " WHERE c.id) c"))


def captured(db, symbol):
    """The values of each call, in order of the calls' ids, which must be calls of the symbol."""
    calls = defaultdict(dict)
    for call, name, value, same in db.execute(
            "SELECT v.call_id, v.name, value, y.name = v.symbol AND t.pid = w.pid"
            " FROM captures_view v LEFT JOIN calls c ON c.id = v.call_id"
            " LEFT JOIN threads t ON t.id = c.thread_id JOIN threads w ON w.tid = v.tid"
            " LEFT JOIN call_paths p ON p.id = c.call_path_id"
            " LEFT JOIN symbols y ON y.id = p.symbol_id WHERE v.symbol GLOB ?", (symbol,)):
        assert same and name not in calls[call]
        calls[call][name] = value
    return [calls[call] for call in sorted(calls)]


def pairs(db, symbol):
    return [(call.get("arg0"), call.get("return")) for call in captured(db, symbol)]


@both_events
def test_only_keeps_the_calls_and_their_callees(program, event):
    db = traced([program, "threads"], "--only", "work", event=event)
    assert tree(db) == {(None, "work", 0): 300, ("work", "leaf", 0): 300}
    assert not trace_errors(db) and stock_branches() == branches(db)


@pytest.mark.parametrize("function, expected", [
    ("work", {(None, "work", 0): 2, ("work", "leaf", 0): 2}),
    ("hop", {(None, "hop", 0): 1, ("hop", "work", 6): 1, ("work", "leaf", 0): 1}),
    ("descend", {(None, "descend", 0): 1, ("descend", "descend", 0): 3}),
    ("count_down", {(None, "count_down", 0): 1})])
def test_only_follows_tail_calls_recursion_and_loops(program, function, expected):
    assert tree(traced([program, "shapes"], "--only", function)) == expected


@both_events
def test_only_ends_at_a_longjmp(program, event):
    db = traced([program, "shapes"], "--only", "flee", event=event)
    assert {key: count for key, count in tree(db).items() if not key[0]} == {
        (None, "flee", 0): 2, (None, "flee", 2): 2}
    assert not calls_of(db, "outside") and not trace_errors(db)


def test_only_costs_what_the_whole_trace_says_in_a_real_program():
    def costs(*flags):
        done = record(*sqlite_workload(200), flags=flags)
        return done.stdout, export().execute(
            "SELECT insn_count FROM calls c JOIN call_paths p ON p.id = c.call_path_id"
            " JOIN symbols y ON y.id = p.symbol_id WHERE name = 'sqlite3VdbeMemGrow'"
            " ORDER BY c.id").fetchall()

    need("sqlite3")
    whole = costs()
    assert whole[1] and costs("--only", "sqlite3VdbeMemGrow") == whole


@pytest.mark.parametrize("flags", [[], ["--only", "work"]])
def test_signals_neither_lose_nor_repeat_a_call(program, flags):
    db = traced([program, "signals", 20000], "--capture", "work", *flags)
    assert pairs(db, "work") == [(n, 2 * n + 1) for n in range(20000)]
    assert calls_of(db, "work") == 20000 and not trace_errors(db)


@both_events
@pytest.mark.parametrize("layout", [[], ["--compact"]])
def test_values_belong_to_their_calls(program, event, layout):
    record(program, "shapes", event=event, flags=[
        f"--capture={name}" for name in ("hop", "work", "descend", "count_down:int", "flee")])
    perf_db("export", "-o", "asked.db", *layout)
    db = export()
    assert pairs(db, "hop") == [(1, 203)]
    assert sorted(pairs(db, "work")) == [(2, 5), (101, 203)]
    assert pairs(db, "descend") == [(3, 6), (2, 3), (1, 1), (0, 0)]
    assert pairs(db, "count_down") == [(5, 7)]
    assert pairs(db, "flee") == [(0, 0), (1, None), (2, 2), (3, None)]
    assert stock_branches() == branches(db)
    rows = report_rows("-d", "asked.db", "calls", "descend")
    assert [(row["arguments"], row["result"]) for row in rows] == [
        ("3", 6), ("2", 3), ("1", 1), ("0", 0)]


@pytest.mark.parametrize("flags", [[], ["--only", "split, work"]])
def test_children_are_watched_through_fork_and_exec(program, flags):
    db = traced([program, "children"], "--capture", "split", "--capture", "work", *flags)
    assert pairs(db, "split") == [(5, 11), (None, -10)]
    assert pairs(db, "work") == [(0, 1), (1, 3), (0, 1), (1, 3), (2, 5)]


def test_a_library_that_is_loaded_later_and_again(program):
    Path("plugin.c").write_text("long in_plugin(long n) { return n + 10; }")
    run("gcc", "-g", "-O2", "-shared", "-fPIC", "plugin.c", "-o", "plugin.so")
    done = record(program, "plugins", "./plugin.so",
                  flags=["--only", "in_plugin", "--capture", "in_plugin"])
    assert pairs(export(), "in_plugin") == [(0, 10), (1, 11), (2, 12)]
    assert "warning" not in done.stderr


def test_bad_and_long_strings(program):
    db = traced([program, "strings"], "--capture", "take")
    assert db.execute("SELECT value, type FROM captures WHERE name = 'arg0'").fetchall() == [
        (None, None), (None, None), (None, None), ("xxx", "cut str"), ("x" * 255, "cut str"),
        ("x" * 255, "str"), ("", "str"), ("123", "str"), ('\\xff\033[0m"', "str")]
    assert "\033" not in perf_db("report", "calls", "take").stdout


@pytest.mark.parametrize("flags", [["-g"], ["-static"]])
def test_an_ifunc(build, flags):
    db = traced([build(*flags), "strings"], "--capture", "strlen:str")
    assert pairs(db, "*").count(("xxx", 3)) == 1


def test_an_ifunc_that_chooses_from_a_table(program):
    Path("plugin.c").write_text("""
        static long twice(long n) { return 2 * n; }
        static void *volatile table[] = { 0, twice };
        static void *choose(void) { return table[1]; }
        long in_plugin(long) __attribute__((ifunc("choose")));""")
    run("gcc", "-O2", "-shared", "-fPIC", "plugin.c", "-o", "plugin.so")
    db = traced([program, "plugins", "./plugin.so"], "--only=in_plugin", "--capture=in_plugin")
    assert pairs(db, "twice") == [(0, 0), (1, 2), (2, 4)]


@pytest.mark.parametrize("compiler, flags", [("gcc", ["-g"]), ("gcc", ["-g", "-O0"]),
                                             ("gcc", ["-g", "-O3", "-flto"]), ("clang", ["-g"])])
def test_types_and_places_come_from_the_prototype(build, compiler, flags):
    db = traced([build(*flags, compiler=compiler), "prototypes"], "--capture", "mixed",
                "--capture", "narrow:int", "--capture", "cloned")
    if compiler == "gcc":
        assert captured(db, "mixed") == [{"arg0": -1, "arg2": 2**32 - 3, "arg5": "seven",
                                          "arg6": -8, "arg7": -9, "arg8": 10, "arg10": 12}]
    assert sorted(pairs(db, "narrow")) == [(-5, 5), (6, -6)]
    # What the compiler has removed may be unknown, but is never wrong.
    calls = captured(db, "cloned*")
    assert len(calls) == 2 and 3 in [call["arg2"] for call in calls]
    for call in calls:
        assert call["arg1"] in (7, None) and call["arg3"] in ("a", None)
        assert call["return"] in (7 * call["arg2"], None)


@pytest.mark.parametrize("flags", [[], ["-g1"]])
def test_without_a_prototype(build, flags):
    db = traced([build(*flags), "prototypes"], "--capture", "mixed",
                "--capture", " narrow : INT32, return=int32")
    assert sorted(captured(db, "mixed")[0]) == [f"arg{n}" for n in range(6)] + ["return"]
    assert sorted(pairs(db, "narrow")) == [(-5, 5), (6, -6)]


def test_cpp_names_objects_and_exceptions():
    need("g++")
    Path("shop.cc").write_text("""
        #include <string>
        #define APART __attribute__((noipa))
        volatile int sink;
        APART void after() { sink = 1; }
        namespace shop { struct Till {
            APART std::string add(std::string name, int count) { return name + char(count); }
            APART int add(int count) { if (count < 0) throw count; return count + 1; }
        }; }
        int main() {
            shop::Till till;
            till.add("tea", 33);
            for (int count : {1, -2, 3}) { try { till.add(count); } catch (int) {} after(); }
        }""")
    run("g++", "-g", "-O2", "shop.cc", "-o", "shop")
    db = traced(["./shop"], "--only", "Till::add", "--capture", "shop::Till::add")
    assert [(call.get("arg1"), call.get("arg2"), call.get("return"))
            for call in captured(db, "shop::*")] == [
        (None, 33, None), (1, None, 2), (-2, None, None), (3, None, 4)]
    assert not calls_of(db, "after()") and not trace_errors(db)
    assert len(captured(traced(["./shop"], "--capture", "add(int):int,int"), "shop::*")) == 3


def test_rust():
    need("rustc")
    Path("geo.rs").write_text("""
        #[inline(never)]
        fn find(name: &str, near: i32) -> usize { name.len() + (near + 5) as usize }
        fn main() { for name in ["Oslo", "Bergen"] { println!("{}", find(name, -2)); } }""")
    run("rustc", "-g", "geo.rs")
    assert captured(traced(["./geo"], "--capture", "geo::find"), "geo::find") == [
        {"arg0": "Oslo", "arg1": -2, "return": 7}, {"arg0": "Bergen", "arg1": -2, "return": 9}]


def test_go():
    need("go")
    Path("p.go").write_text("""package main
        //go:noinline
        func find(near int, name string, n int) int { return near + len(name) + n }
        func main() { println(find(-1, "Oslo, Bergen"[:4], 2)) }""")
    run("go", "build", "-ldflags=-s -w", "p.go")
    db = traced(["./p"], "--only", "main.find", "--capture", "main.find:int,str,int")
    assert captured(db, "main.find") == [{"arg0": -1, "arg1": "Oslo", "arg2": 2, "return": 5}]


@both_events
@pytest.mark.parametrize("flags", [[], ["--only", "slow_work"],
                                   ["--only", "slow_work", "--no-stack-hints"]])
def test_a_call_goes_on_after_its_coroutine_has_waited(program, event, flags):
    db = traced([program, "coroutines", 0], "--capture", "slow_work", *flags, event=event)
    assert pairs(db, "slow_work") == [(0, 1), (1, 3), (2, 5)]
    if flags:
        assert {key: count for key, count in tree(db).items() if key[0] in (None, "slow_work")} == {
            (None, "slow_work", 0): 3, ("slow_work", "pass_on", 0): 6, ("slow_work", "leaf", 0): 3,
            ("slow_work", "work", 6): 3}
        assert not calls_of(db, "outside") and not trace_errors(db)


@pytest.mark.parametrize("case, function, roots", [
    ("coroutine-longjmp", "hop", {0: 8, 2: 1}), ("coroutine-jump", "next", {0: 8}),
    ("coroutine-signal", "handler", {0: 7, 2: 1}), ("coroutine-migrate", "body", {2: 1})])
def test_only_with_other_kinds_of_switch(case, function, roots):
    run("gcc", "-O2", "-U_FORTIFY_SOURCE", "-pthread", ROOT / f"tests/cases/{case}.c", "-o", "p")
    found = tree(traced(["./p"], "--only", function))
    assert {key: count for key, count in found.items() if not key[0]} == {
        (None, function, flags): count for flags, count in roots.items()}


def test_the_limit_of_waiting_calls_is_reported():
    Path("p.c").write_text("""
        #include "switch.h"
        enum { COUNT = 16400, WORDS = 1024 };
        static void *stacks[COUNT][WORDS] __attribute__((aligned(16))), *saved[COUNT], *scheduler;
        static long now;
        long nap(long n) { switch_stack(&saved[n], scheduler); return n + 1; }
        static void task(void) { for (nap(now);;) switch_stack(&saved[now], scheduler); }
        int main(void) {
            for (now = 0; now < COUNT; now++) {
                stacks[now][WORDS - 2] = task;
                switch_stack(&scheduler, &stacks[now][WORDS - 8]);
            }
            for (now = 0; now < COUNT; now++)
                switch_stack(&scheduler, saved[now]);
        }""")
    run("gcc", "-g", "-I", ROOT / "tests/cases", "p.c", "-o", "p")
    assert "more than 16384 watched" in record("./p", flags=["--capture=nap", "--only=nap"]).stderr
    assert pairs(export(), "nap") == [(n, n + 1 if n < 16384 else None) for n in range(16400)]


def test_a_trigger_counts_the_wait_of_a_coroutine(program):
    done = record(program, "coroutines", 600000,
                  flags=["--trigger", "slow_work>500ms", "--capture", "slow_work"])
    assert re.findall(r"slow_work\((\d)\) took .* until \d", done.stderr) == ["0", "1", "2"]
    assert pairs(export(), "slow_work") == [(0, 1), (1, 3), (2, 5)]


@pytest.mark.parametrize("limit, said", [("0", "saved the trace for slow.db"),
                                         ("99s", "slow.db holds only the last branches")])
def test_under_run_a_trigger_names_the_database(program, limit, said):
    assert said in perf_db("run", "-o", "slow.db", "--trigger", f"flee>{limit}", "--",
                           program, "shapes").stderr


def test_a_trigger_says_that_a_call_did_not_return(program):
    done = record(program, "shapes", flags=["--trigger", "flee>0", "--capture", "flee"])
    assert re.findall(r"flee\((\d)\) took .* until a jump left it", done.stderr) == ["1", "3"]


def test_goroutines_that_sleep_and_move_their_stacks():
    need("go")
    run("go", "build", "-o", "p", PROGRAMS / "runtimes/watched.go")
    expected = [(n, n + 100) for n in range(8)]
    for flags in [], ["--only", "handle"]:
        db = traced(["./p"], "--capture", "main.handle:int", *flags)
        assert sorted(pairs(db, "main.handle")) == expected
    assert {key: count for key, count in tree(db).items() if not key[0]} == {
        (None, "main.handle", 0): 8}
    assert calls_of(db, "main.leaf") == 8 and not trace_errors(db)
    done = record("./p", "600ms",
                  flags=["--trigger=main.handle>500ms", "--capture=main.handle:int"])
    assert re.search(r"main.handle\(5\) took .* until \d", done.stderr)


@pytest.mark.parametrize("case, calls", [
    ("real_machine", 1), ("turns", 1000), ("rewritten_in_place", 120), ("short_threads", 300)])
def test_a_muted_program_is_unchanged(unchanged, case, calls):
    traced_run = record(unchanged, case, flags=["--only", "counted"])
    assert traced_run.stdout == run(unchanged, case).stdout
    assert calls_of(export(), "counted") == calls


def test_muted_branches_that_fault_halfway_are_undone():
    faults = compile_program("engine_faults.c", "-D_GNU_SOURCE", "-O1", "-no-pie")
    expected = calls_of(traced([faults]), "on_fault")
    assert record(faults, flags=["--only", "on_fault"]).stdout == run(faults).stdout
    assert calls_of(export(), "on_fault") == expected > 0


def test_the_limit_of_depth_is_reported(program):
    done = record(program, "deep", 9000, flags=["--capture", "descend"])
    assert "more than 8192 watched calls" in done.stderr
    assert pairs(export(), "descend") == [(n, n * (n + 1) // 2) for n in range(9000, 808, -1)]


@both_events
def test_a_trigger_saves_each_slow_call_with_its_values(program, event):
    done = record(program, "serve", 40000, event=event,
                  flags=["--last", 1000, "--trigger", "request > 500 ms", "--capture", "request"])
    assert re.findall(r'request\((\d+), "slow", 600000\) took', done.stderr) == ["5000", "25000"]
    assert done.stderr.count("raise --last") == 2
    db = export(status=None)
    assert [call for call in captured(db, "request") if call.get("arg1") == "slow"] == [
        {"arg0": n, "arg1": "slow", "arg2": 600000, "return": n + ord("s")} for n in (5000, 25000)]
    assert 3000 < sum(map(len, branches(db).values())) < 200000


def test_a_packed_ring_holds_the_end_of_the_whole_trace(program):
    def in_pages(db):
        trace, = branches(db).values()
        return [(source % 4096, target % 4096) for source, target in trace]

    whole = in_pages(traced([program, "plain", 8000]))
    db = traced([program, "plain", 8000], "--last", 10000, "--trigger", "take>1s")
    kept = in_pages(db)
    assert 10000 <= len(kept) < len(whole) * 3 // 4 and kept == whole[-len(kept):]
    assert stock_branches() == branches(db) and not trace_errors(db)


def test_a_trigger_leaves_a_readable_file_while_the_program_runs(program):
    argv = [PERF_DB, "record", "-q", "--trigger", "request>500ms", "--",
            "sh", "-c", f"{program} serve 5001; echo; read line"]
    pipe = subprocess.PIPE
    with subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as recorder:
        assert "saved the trace" in recorder.stderr.readline() and recorder.stdout.readline()
        db = export()
    assert scalar(db, "SELECT max(return_time - call_time) FROM calls c JOIN call_paths_view p"
                      " ON p.id = call_path_id WHERE symbol = 'request'") > 600000000


def test_only_says_what_it_has_left_out(program):
    assert "no call of the function" in record(program, "plain", 1, flags=["--only=hop"]).stderr
    assert "warning" not in record(program, "plain", 1, flags=["--only=work"]).stderr
    export()
    for report in "stacks", "syscalls":
        assert "--only" in perf_db("report", report, status=1).stderr
    traced([program, "plain", 1], "--only=exit")
    assert "--only" in perf_db("report", "stacks").stderr


def test_a_missing_function_gets_near_names(program):
    done = record(program, "plain", 1, flags=["--only", "decsend", "--capture", "work"])
    assert re.search("--only: no file .* 'decsend'; did you mean 'descend'", done.stderr)
    assert done.stderr.count("warning") == 1


@pytest.mark.parametrize("flags, status, words", [
    (["--trigger", "request"], 2, "in quotes"), (["--trigger", "request>5"], 2, "in quotes"),
    (["--trigger", ">5ms"], 2, "name of a function"), (["--only", " "], 2, "name of a function"),
    (["--capture", "f:float"], 2, "int32"), (["--capture", "f:" + "int," * 12 + "int"], 2, "12"),
    (["--only", "f", "--engine", "hardware"], 1, "filters by address"),
    (["--capture", "f", "-e", "cpu-clock"], 1, "needs a branch trace")])
def test_refusals(flags, status, words):
    assert words in perf_db("record", *flags, "--", "true", status=status).stderr
