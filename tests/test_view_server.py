# SPDX-License-Identifier: GPL-2.0-or-later
"""The server of perf-db view: who may ask, what can be read, and its limits."""
import os
import shutil
import signal
import sqlite3
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from support import PERF_DB, compile_program, export, need, perf_db, record, run, scalar, wait_until
from support.handmade import HOSTILE_NAMES, from_stacks
from support.view import Server, objects, serve

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("view")
    program = compile_program("two_workers.c", "-O0", "-g", "-static", "-pthread",
                              output=folder / "program")
    record(program, output=folder / "perf.data")
    export(recording=folder / "perf.data", output=folder / "trace.db")
    return folder / "trace.db"


@pytest.fixture(scope="module")
def server(trace):
    with serve(trace) as started:
        yield started


def status_of(server, path, **options):
    return server.send(path, **options).getresponse().status


def test_listens_on_loopback_only(server):
    rows = [line.split() for name in ("tcp", "tcp6") if Path(f"/proc/net/{name}").exists()
            for line in Path(f"/proc/net/{name}").read_text().splitlines()]
    assert [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{server.port:04X}")] \
        == [f"0100007F:{server.port:04X}"]


def test_needs_its_token(server, trace):
    wrong = server.root[:-2] + ("0" if server.root[-2] != "0" else "1") + "/"
    for root in "/", wrong, server.root[:-2] + "/", server.root[:-1] + "0/":
        assert status_of(server, root) == status_of(server, root + "api/trace") == 403
    assert status_of(server, server.root) == 200
    with serve(trace) as other:
        assert len(other.root) == 34 and other.root != server.root


@pytest.mark.parametrize("host, status", [
    ("localhost:9000", 200), ("LOCALHOST", 200), ("[::1]:9000", 200), ("example.test", 403),
    ("localhost.example.test", 403), ("127.0.0.1:80.example.test", 403), ("", 403)])
def test_checks_the_host(server, host, status):
    assert status_of(server, server.root + "api/trace", headers={"Host": host}) == status


def test_serves_only_its_own_pages(server):
    page = server.send(server.root).getresponse()
    assert page.getheader("Content-Type").startswith("text/html")
    assert "default-src 'none'" in page.getheader("Content-Security-Policy")
    for path in "trace.db", "../trace.db", "%2e%2e/trace.db", "api/", "api/trace/x":
        assert status_of(server, server.root + path) == 404
    assert status_of(server, server.root + "api/sql") == 405
    assert status_of(server, server.root + "api/trace", body="") == 405


@pytest.mark.parametrize("route, parameters", [
    ("timeline", {"width": 5000}), ("timeline", {"from": "nan"}), ("timeline", {"axis": "x"}),
    ("timeline", {"from": 2, "to": 1}), ("timeline", {"threads": "1) OR (1"}),
    ("call", {"id": "1x"}), ("functions", {"sort": "1; --"}), ("graph", {"tid": "main"}),
    ("graph", {"call": 2**64}), ("function", {})])
def test_refuses_bad_parameters(server, route, parameters):
    assert server.refusal(route, status=400, **parameters)


def test_limits_of_size(server):
    assert "64 KiB" in server.refusal("sql", "SELECT 1" + " " * 65536, status=413)
    assert status_of(server, server.root + "?" + "a" * 66000) in (414, 431)
    assert "16 MiB" in server.refusal("sql", "SELECT zeroblob(1e6) FROM calls", status=413)
    assert "too big" in server.refusal("sql", "SELECT zeroblob(1e9)")
    wide = "SELECT " + ", ".join(f"zeroblob({15_000_000 + i}) || ''" for i in range(20))
    assert "256 MiB" in server.refusal("sql", wide, status=413)
    result, = server.ask("sql", "SELECT id FROM samples")["results"]
    assert result["truncated"] and len(result["rows"]) == 1000


@pytest.mark.parametrize("sql", [
    "DELETE FROM calls", "CREATE TEMP TABLE t (a)", "ATTACH 'other.db' AS other",
    "ATTACH ':memory:' AS other", "VACUUM INTO 'copy.db'", "PRAGMA temp_store_directory = '.'",
    "PRAGMA user_version = 9", "PRAGMA hard_heap_limit = 1", "BEGIN",
    "SELECT load_extension('other')", "SELECT readfile('other.db')"])
def test_console_only_reads_its_database(server, trace, sql):
    before = trace.stat().st_mtime_ns
    shutil.copy(trace, "other.db")
    assert server.refusal("sql", sql.replace("'other", f"'{Path.cwd()}/other")
                          .replace("'copy", f"'{Path.cwd()}/copy"))
    assert trace.stat().st_mtime_ns == before and os.listdir() == ["other.db"]
    assert server.ask("sql", "PRAGMA user_version")["results"][0]["rows"] == [[1]]


def test_console_keeps_values_whole(server):
    values, calls = server.ask("sql", """
        SELECT 9007199254740991, 9007199254740993, -9223372036854775807, 0.5, NULL, x'00ff', '"é';
        SELECT symbol, id, call_id, parent_id FROM calls_view LIMIT 1 -- the end""")["results"]
    assert values["rows"] == [[2**53 - 1, str(2**53 + 1), str(1 - 2**63), 0.5, None, "00ff", '"é']]
    assert calls["call_columns"] == [1, 3] and not calls["truncated"]


def test_schema(server, trace):
    db = sqlite3.connect(trace)
    assert {table["name"]: table["columns"] for table in server.ask("schema")["tables"]} == {
        name: [row[1] for row in db.execute(f"PRAGMA table_info({name})")]
        for name, in db.execute("SELECT name FROM sqlite_schema WHERE type != 'index'")}


def test_closing_a_request_cancels_it_and_no_other(trace):
    with serve(trace) as server:
        endless = server.send(server.root + "api/sql", ENDLESS)
        wait_until(server.workers)
        worker, = server.workers()
        waiting = server.send(server.root + "api/sql", "SELECT 7")
        assert server.ask("timeline")["tracks"] and server.ask("graph")["frames"]
        assert worker in server.workers()
        endless.close()
        assert b'"rows":[[7]]' in waiting.getresponse().read()
        assert worker not in server.workers()
        server.send(server.root + "api/sql", ENDLESS)
        workers = server.workers()
    assert not any(Path(f"/proc/{pid}").exists() for pid in workers)


def test_only_32_questions_may_wait(trace):
    with serve(trace) as server:
        waiting = [server.send(server.root + "api/sql", ENDLESS) for _ in range(32)]
        wait_until(lambda: status_of(server, server.root + "api/schema") == 503)
        for connection in waiting:
            connection.close()
        wait_until(lambda: status_of(server, server.root + "api/schema") == 200)


def test_stops_cleanly_as_a_question_arrives(trace):
    with serve(trace) as server:
        server.ask("schema")
        server.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, server.process.pid, os.WSTOPPED)
        late = [server.send(server.root + "api/sql", ENDLESS) for _ in range(20)]
        server.process.terminate()
        server.process.send_signal(signal.SIGCONT)
        assert server.process.wait() == 0
        for connection in late:
            connection.close()


def test_time_limit(trace):
    with serve(trace, "--time-limit", 1) as server:
        assert "--time-limit" in server.refusal("sql", ENDLESS, status=504)
        assert not server.workers()


def test_outlives_its_workers(trace):
    with serve(trace) as server:
        endless = server.send(server.root + "api/sql", ENDLESS)
        wait_until(server.workers)
        os.kill(int(server.workers()[0]), signal.SIGKILL)
        assert endless.getresponse().status == 500
        assert server.ask("sql", "SELECT 7")["results"][0]["rows"] == [[7]]


def test_a_replaced_database_needs_a_reload(trace):
    shutil.copy(trace, "trace.db")
    with Server() as server:
        assert server.ask("function", name="leaf")["calls"] == 20400
        from_stacks({("main",): 5}, "new.db").close()
        os.replace("new.db", "trace.db")
        assert "reload" in server.refusal("functions", status=409)
        assert "--totals-only" in server.ask("trace")["no_timeline"]
        assert server.ask("functions")["whole"] == 5


def test_names_stay_text():
    from_stacks({(name,): 1 for name in HOSTILE_NAMES}).close()
    with serve("trace.db") as server:
        functions = objects(server.ask("functions")["functions"])
        assert {function["function"] for function in functions} == set(HOSTILE_NAMES)
        for function in functions:
            assert server.ask("function", fn=function["id"])["name"] == function["function"]


@pytest.mark.parametrize("name, is_read", [
    ("notes.c", True), ("link.h", True), ("notes", False), ("notes.txt", False),
    ("to_notes.c", False), ("fifo.c", False), ("folder.c", False)])
def test_reads_only_source_files(trace, name, is_read):
    for file in "notes.c", "notes", "notes.txt":
        Path(file).write_text("private\n" * 100)
    os.symlink("notes.c", "link.h")
    os.symlink("notes", "to_notes.c")
    os.mkfifo("fifo.c")
    os.mkdir("folder.c")
    with sqlite3.connect(shutil.copy(trace, "trace.db")) as db:
        for table in "lines", "functions":
            db.execute(f"UPDATE {table} SET file = ?", [str(Path.cwd() / name)])
    with serve("trace.db") as server:
        lines = server.ask("source", name="leaf")["lines"]
    assert lines and any(line["text"] == "private" for line in lines) == is_read


def test_opens_a_recording_and_the_browser(trace):
    shutil.copy(trace.with_name("perf.data"), ".")
    Path("browser").write_text('#!/bin/sh\necho "$1" > part; mv part opened\n')
    os.chmod("browser", 0o755)
    with Server("-i", "perf.data", env={**os.environ, "BROWSER": "./browser"}) as server:
        wait_until(Path("opened").exists)
        address = urlsplit(Path("opened").read_text().strip())
        assert (address.hostname, address.port) == ("127.0.0.1", server.port)
        assert server.send(address.path).getresponse().getheader("Location") == server.root
        assert status_of(server, address.path) == 403, "a command line is no secret"
        assert server.ask("trace")["name"] == "perf.data"
        assert server.ask("functions")["whole"] == scalar(
            sqlite3.connect(trace), "SELECT sum(self_insns) FROM functions")


def test_says_why_it_cannot_start(server, trace):
    assert "trace.db: No such file" in perf_db("view", status=1).stderr
    assert f"127.0.0.1:{server.port}: Address already in use" in perf_db(
        "view", "--no-browser", "-d", trace, "--port", server.port, status=1).stderr


def test_other_commands_do_not_load_the_http_library():
    need("ldd")
    assert "microhttpd" not in run("ldd", PERF_DB).stdout
