# SPDX-License-Identifier: GPL-2.0-or-later
"""Calls from uprobes and return probes, as stock perf records them."""
import os
import re
import shutil
from collections import Counter, namedtuple

import pytest

from support import compile_program, export, run, scalar
from support.uprobes import TRACEFS, need_uprobes, with_tracefs

NO_CALL, NO_RETURN = 1, 2
LEAF_TIME = 2_000_000
GROUP = f"calls_{os.getpid()}"
Call = namedtuple("Call", "name caller pid tid start end flags")


@pytest.fixture
def program():
    need_uprobes()
    return compile_program("probed.c", "-O0", "-Wl,-z,now")


def offset(path, function):
    """In these files the text has the same offset as address."""
    symbols = run("nm", path).stdout + run("nm", "-D", path).stdout
    return int(re.search(rf"^(\w+) [TW] {function}(@.*)?$", symbols, re.M)[1], 16)


def pairs(path, *functions):
    return [probe for name in functions for probe in (
        ("p", name, path, offset(path, name)), ("r", f"{name}__return", path, offset(path, name)))]


def trace(probes, *command):
    added = "".join(f"{kind}:{GROUP}/{name} {path}:{at:#x}\n" for kind, name, path, at in probes)
    append = f"cat >>{TRACEFS}/uprobe_events"
    try:
        with_tracefs("sh", "-c", append, input=added)
        with_tracefs("perf", "record", "-N", "-o", "perf.data", "-e", f"{GROUP}:*", "--", *command)
    finally:
        for _, name, _, _ in probes:
            with_tracefs("sh", "-c", append, input=f"-:{GROUP}/{name}\n", status=None)
    return export()


def calls(db):
    return [Call(*row) for row in db.execute("""
        SELECT y.name, py.name, pid, tid, c.call_time, c.return_time, c.flags FROM calls c
        JOIN threads t ON t.id = c.thread_id
        JOIN call_paths p ON p.id = c.call_path_id JOIN symbols y ON y.id = p.symbol_id
        LEFT JOIN calls pc ON pc.id = c.parent_id AND c.parent_id
        LEFT JOIN call_paths pp ON pp.id = pc.call_path_id
        LEFT JOIN symbols py ON py.id = pp.symbol_id
        WHERE c.id ORDER BY c.id""")]


def stock_times(event):
    lines = run("perf", "script", "--ns", "-F", "time,event").stdout
    return [int(seconds + fraction) for seconds, fraction in
            re.findall(rf"(\d+)\.(\d+): +{GROUP}:{event}:", lines)]


def test_recursion(program):
    db = trace(pairs(program, "recurse", "leaf"), program, "recursion")
    nested = [call for call in calls(db) if call.name == "recurse"]
    assert [call.caller for call in nested] == [None] + ["recurse"] * 4
    assert [call.start for call in nested] == stock_times("recurse")
    assert [call.end for call in nested] == stock_times("recurse__return")[::-1]
    assert {call.flags for call in calls(db)} == {0}

    leaves = [call.end - call.start for call in calls(db) if call.name == "leaf"]
    assert len(leaves) == 6 and min(leaves) >= LEAF_TIME
    whole = nested[0].end - nested[0].start
    assert sorted(db.execute(
        "SELECT name, calls, total_time, self_time FROM functions_view WHERE calls")) == [
        ("leaf", 6, sum(leaves), sum(leaves)), ("recurse", 5, whole, whole - sum(leaves[:5]))]
    assert not scalar(db, "SELECT count(*) FROM calls JOIN samples a ON a.id = call_id"
                          " JOIN samples b ON b.id = return_id"
                          " WHERE a.time != call_time OR b.time != return_time")


def test_each_thread_has_its_own_stack(program):
    found = calls(trace(pairs(program, "threads", "recurse"), program, "threads"))
    assert Counter((call.tid == call.pid, call.caller, call.name) for call in found) == {
        (True, None, "threads"): 1, (True, "threads", "recurse"): 1,
        (True, "recurse", "recurse"): 2, (False, None, "recurse"): 1,
        (False, "recurse", "recurse"): 2}


def test_longjmp(program):
    found = calls(trace(pairs(program, "catcher", "jumper", "leaf"), program, "longjmp"))
    assert [(call.name, call.caller, call.flags) for call in found] == [
        ("catcher", None, 0), ("jumper", "catcher", NO_RETURN), ("leaf", None, 0)]


def test_vfork_returns_in_both_processes(program):
    libc = shutil.copy(re.search(r"=> (\S*/libc\.so\S*)", run("ldd", program).stdout)[1], ".")
    libc = os.path.abspath(libc)
    probes = pairs(program, "spawner", "leaf") + pairs(libc, "vfork")
    db = trace(probes, "env", f"LD_LIBRARY_PATH={os.getcwd()}", program, "vfork")
    found = [call._replace(name=call.name.lstrip("_")) for call in calls(db)]
    parent = [call for call in found if call.pid == found[0].pid]
    child = [call for call in found if call.pid != found[0].pid]
    assert [(call.name, call.caller, call.flags) for call in parent] == [
        ("spawner", None, 0), ("vfork", "spawner", 0), ("leaf", None, 0)]
    assert [(call.name, call.caller, call.flags) for call in child] == [
        ("spawner", None, NO_CALL | NO_RETURN), ("vfork", "spawner", NO_CALL),
        ("leaf", "spawner", 0)]
    assert [child[1].end, parent[1].end] == stock_times("vfork__return")
    assert parent[1].start <= child[1].start <= child[1].end < child[2].end < parent[1].end
    assert scalar(db, "SELECT calls FROM functions_view WHERE name LIKE '%vfork'") == 1


def test_fork_returns_in_both_processes(program):
    found = calls(trace(pairs(program, "forker", "leaf"), program, "fork"))
    assert Counter((call.pid == found[0].pid, call.caller, call.name, call.flags)
                   for call in found) == {
        (True, None, "forker", 0): 1, (True, "forker", "leaf", 0): 1, (True, None, "leaf", 0): 1,
        (False, None, "forker", NO_CALL): 1, (False, None, "leaf", 0): 1}


def test_entry_probe_without_a_return_probe_is_no_call(program):
    probes = pairs(program, "leaf") + pairs(program, "bystander")[:1]
    assert [call[:2] for call in calls(trace(probes, program, "recursion"))] == [("leaf", None)] * 6


def test_probes_with_unrelated_names(program):
    at = offset(program, "recurse")
    probes = [("p", "hello", program, at), ("r", "goodbye", program, at)]
    found = calls(trace(probes, program, "recursion"))
    assert [(call.caller, call.flags) for call in found] == [(None, 0)] + [("recurse", 0)] * 4


def test_return_without_its_entry(program):
    found = calls(trace(pairs(program, "leaf")[1:], program, "nothing"))
    assert [(call.name, call.flags, call.end - call.start) for call in found] == [
        ("leaf", NO_CALL, 0)]
