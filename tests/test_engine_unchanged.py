# SPDX-License-Identifier: GPL-2.0-or-later
"""Under the software engine a program does what it does untraced, or the trace says otherwise."""
import os
import shutil
from pathlib import Path

import pytest

from support import BTS, PERF_DB, PT, compile_program, export, need, record, run, scalar
from support.engine import branches, calls_of, engine_cases, stock_branches

both_events = pytest.mark.parametrize("event", [BTS, PT])
GAPS = ("SELECT kind, message FROM trace_errors"
        " WHERE kind NOT IN ('ambiguous-stack', 'unmatched-return') AND id")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_program("engine_unchanged.c", "-D_GNU_SOURCE", "-O1", "-frounding-math",
                           "-pthread", "-lm", output=tmp_path_factory.mktemp("case") / "unchanged")


def same_as_untraced(*command, event=PT, flags=(), **options):
    """Returns the totals of a trace that has no gap."""
    untraced = run(*command, **options)
    traced = record(*command, event=event, flags=["-q", *flags], **options)
    assert (traced.stdout, traced.stderr) == (untraced.stdout, untraced.stderr)
    db = export("--totals-only")
    assert db.execute(GAPS).fetchall() == []
    return db


@both_events
@pytest.mark.parametrize("case, calls", [
    ("real_machine", 1), ("much_memory", 1), ("own_gs", 1), ("shared_memory", 2),
    ("failing_execs", 1), ("closed_descriptors", 1), ("turns", 1000), ("rewritten_in_place", 120),
    ("rewritten_through_alias", 120), ("short_threads", 300), ("patched_through_proc", 1),
    ("blocked_fault_signals", 2)])
def test_the_program_cannot_tell(program, case, calls, event):
    assert calls_of(same_as_untraced(program, case, event=event), "counted") == calls


@both_events
def test_a_branch_that_faults_halfway_is_undone(event):
    faults = compile_program("engine_faults.c", "-D_GNU_SOURCE", "-O1", "-no-pie")
    assert calls_of(same_as_untraced(faults, event=event), "on_fault") == 30


@both_events
def test_stock_perf_follows_the_vdso(program, event):
    record(program, "real_machine", event=event)
    db = export()
    assert scalar(db, "SELECT count(*) FROM samples_view WHERE dso_short_name = '[vdso]'")
    assert branches(db) == stock_branches()


@both_events
@pytest.mark.parametrize("case", ["patched_while_running", "patched_and_restored"])
def test_a_patched_jump_is_decoded_as_it_ran(program, case, event):
    counts = record(program, case, event=event).stdout.split()
    db = export("--totals-only")
    assert [calls_of(db, "first_callee"), calls_of(db, "second_callee")] == list(map(int, counts))
    assert db.execute(GAPS).fetchall() == []


def test_a_full_code_cache_is_flushed(program):
    # The cache is small where address space is limited.
    db = same_as_untraced("sh", "-c", f"ulimit -v 4000000; exec {program} much_code")
    assert scalar(db, "SELECT self_branches FROM functions_view WHERE name = 'much_code'") in range(
        600_000, 600_005)


@both_events
def test_a_thread_that_is_killed_in_its_code_keeps_its_trace(program, event):
    record(program, "killed_while_running", event=event, status=137)
    db = export("--totals-only")
    assert calls_of(db, "counted") > 99_000 and db.execute(GAPS).fetchall() == []


def test_times_are_those_of_the_monotonic_clock(program):
    lines = record(program, "print_clock").stdout.splitlines()
    times = export().execute("SELECT call_time FROM calls_view WHERE symbol = 'counted'").fetchall()
    assert len(times) == 5
    for (time,), (before, after) in zip(sorted(times), map(str.split, lines)):
        assert int(before) - 50_000 < time < int(after) + 50_000


def test_a_program_with_address_sanitizer():
    sanitized = compile_program("engine_cases.c", "-D_GNU_SOURCE", "-O1", "-fsanitize=address")
    assert calls_of(same_as_untraced(sanitized, "threads", 5), "counted") == 15


def test_recording_needs_no_ptrace(program):
    # The leak checker of a sanitized build would need it.
    run(program, "without_ptrace", PERF_DB, "record", "--engine", "software", "--", engine_cases(),
        "processes", env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
    assert calls_of(export(), "counted") == 58


def test_a_filter_that_spares_the_engine_is_traced_through(program):
    db = same_as_untraced(program, "without_ptrace", engine_cases(), "work", 9)
    assert calls_of(db, "counted") == 9


@both_events
def test_a_strict_filter_lets_the_program_go_and_says_so(program, event):
    assert "runs on untraced: its seccomp filter" in record(program, "strict_filter",
                                                            event=event).stderr
    db = export()
    (kind, message), = db.execute(GAPS)
    assert kind == "untraced" and "run on untraced" in message and calls_of(db, "counted") == 1


@pytest.mark.parametrize("case", ["unaligned_access", "legacy_fork"])
def test_what_the_engine_cannot_follow_runs_on_untraced(program, case):
    status = run(program, case, status=None).returncode
    assert "runs on untraced" in record(program, case, status=128 - status if status else 0).stderr
    db = export()
    assert [kind for kind, _ in db.execute(GAPS)] == ["untraced"] and calls_of(db, "counted") == 1


def test_a_debugger_can_stop_its_child(program):
    need("gdb")
    done = record("gdb", "-batch", "-nx", "-ex", "break counted", "-ex", "run own_gs", program,
                  flags=["--last", 1000])
    assert "Breakpoint 1, " in done.stdout and "started by a debugger" in done.stderr


def test_an_untraced_program_leaves_a_row():
    os.chmod(shutil.copy("/bin/true", "setuid"), 0o4755)
    record("sh", "-c", "./setuid; true")
    (kind, message), = export().execute(GAPS)
    assert kind == "untraced" and "cannot trace" in message


def test_bts_counts_the_rounds_of_an_endless_loop(program):
    record(program, "endless_loop", event=BTS)
    db = export("--totals-only")
    assert scalar(db, "SELECT self_branches FROM functions_view WHERE name = 'endless_loop'") > 1000
    assert db.execute(GAPS).fetchall() == []


@pytest.mark.parametrize("flags", [[], ["--last", 1000]], ids=["whole", "last"])
def test_pt_flags_the_rounds_of_an_endless_loop(program, flags):
    record(program, "endless_loop", flags=flags)
    db = export()
    (kind, message), = db.execute(GAPS)
    assert kind == "untraced" and "rounds" in message and calls_of(db, "leave") == 1


@pytest.mark.parametrize("rounds, from_the_start", [(1000, True), (3_000_000, False)])
def test_markers_in_a_library_that_is_loaded_later(rounds, from_the_start):
    library = compile_program("marker_plugin.c", "-O1", "-DLIBRARY", "-shared", "-fPIC",
                              output="plugin.so")
    host = compile_program("marker_plugin.c", "-O1")
    assert ("markers late" in record(host, library, rounds).stderr) != from_the_start
    db = export()
    (start, first, _), (end, _, change) = db.execute(
        "SELECT time, value, delta FROM markers_view WHERE counter = 'branches' ORDER BY time")
    between = ("SELECT count(*) FROM samples"
               " WHERE ip AND to_ip AND branch_type AND time BETWEEN ? AND ?")
    assert change == scalar(db, between, start, end) >= 999
    assert (first == scalar(db, between, 0, start)) == from_the_start


def test_gcc():
    need("gcc")
    Path("sum.c").write_text("int sum(int *a, int n) { return n ? *a + sum(a + 1, n - 1) : 0; }\n")
    assert calls_of(same_as_untraced("gcc", "-O2", "-S", "-o", "-", "sum.c"), "vfork") == 1


def test_git():
    need("git")
    script = """rm -rf work; git init -q work; cd work; seq 2000 >numbers; git add .
                git -c user.name=a -c user.email=a@example.org commit -qm one
                seq 3 7 2000 >numbers; git diff --stat; git gc -q; git log --format=%T"""
    db = same_as_untraced("sh", "-ec", script, env={**os.environ, "HOME": os.getcwd()})
    assert calls_of(db, "deflate") > 2


def test_go():
    need("go")
    Path("pool.go").write_text("""package main
        import ("fmt"; "runtime")
        func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }
        func main() {
            results, sum := make(chan int), 0
            for n := 0; n < 20; n++ { go func(n int) { runtime.GC(); results <- fib(n) }(n) }
            for n := 0; n < 20; n++ { sum += <-results }
            defer func() { fmt.Println(sum, recover()) }()
            var nowhere *int
            sum = *nowhere
        }""")
    run("go", "build", "pool.go", env={"GOCACHE": f"{os.getcwd()}/cache", **os.environ})
    assert calls_of(same_as_untraced("./pool"), "main.fib") > 30000


def test_node():
    need("node")
    same_as_untraced("node", "-e", """
        const mix = (a, b) => (a * 31 + b) % 1000003;
        let sum = 0;
        for (let i = 0; i < 300000; i++) sum = mix(sum, i);
        try { mix(1n, 2); } catch (error) { console.log(sum, mix("7", 1.5), error.name); }""")


def test_java():
    need("java", "javac")
    Path("Mix.java").write_text("""public class Mix {
        static int mix(int[] a, int i) { return a[i % a.length] * 31 + i; }
        public static void main(String[] words) {
            int[] a = { 1, 2, 3 };
            for (int i = 0; i < 300000; i++) a[i % 3] = mix(a, i);
            System.gc();
            try { mix(null, 1); } catch (NullPointerException e) { System.out.println(a[0]); }
        } }""")
    run("javac", "Mix.java")
    same_as_untraced("java", "-Xshare:auto", "-XX:+UseSerialGC", "-cp", ".", "Mix")


def test_redis():
    need("redis-server", "redis-cli")
    script = """redis-server --port 0 --unixsocket socket --save '' >log &
                until redis-cli -s socket ping >/dev/null 2>&1; do sleep 0.05; done
                redis-cli -s socket eval "for i = 1, 999 do redis.call('zadd', 'z', i % 7, i) end" 0
                redis-cli -s socket zrange z 500 505
                redis-cli -s socket bgsave
                redis-cli -s socket shutdown nosave
                wait"""
    assert calls_of(same_as_untraced("sh", "-c", script), "zaddCommand") == 999


def test_pythons_own_tests():
    if not Path("/usr/lib/python3.11/test/test_thread.py").exists():
        pytest.skip("libpython3.11-testsuite is not installed")
    done = record("/usr/bin/python3", "-m", "test", "test_thread", "test_mmap",
                  flags=["--last", 1000])
    assert "All 2 tests OK" in done.stdout and "untraced" not in done.stderr
