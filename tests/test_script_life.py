# SPDX-License-Identifier: GPL-2.0-or-later
"""How a script starts and stops, and what it leaves behind."""
import os
import signal
import subprocess
from pathlib import Path

import pytest

from support import BTS, PERF_DB, ROOT, open_db, perf_db, run, scalar
from support.scripting import needs_python, script, traced, write_script

pytestmark = needs_python

EXPORTING = """
    import sys, time, perf_db
    perf_db_export_mode = True
    db = perf_db.create("trace.db")
    def trace_end(): db.finish()
"""


@pytest.fixture(autouse=True)
def recording(in_scratch_folder):
    traced(BTS)


def leftovers():
    return set(os.listdir()) - {"perf.data", "program", "script.py"}


def test_arguments_and_neighbours():
    os.mkdir("folder")
    write_script("WORD = 'near'", "folder/neighbour.py")
    write_script("import sys, neighbour; print(__name__, neighbour.WORD, ascii(sys.argv))",
                 "folder/main.py")
    assert perf_db("script", "-s", "python:folder/main.py", "a b", "-i", b"\xff").stdout == (
        "__main__ near ['folder/main.py', 'a b', '-i', '\\udcff']\n")


def test_another_python_on_the_path_is_ignored():
    Path("other/lib/python3.11").mkdir(parents=True)
    Path("other/lib/python3.11/os.py").touch()
    Path("other/bin").mkdir()
    Path("other/bin/python3").touch(0o755)
    script("import json", env={**os.environ, "PATH": str(Path("other/bin").resolve())})


def test_missing_script_and_stray_argument():
    assert "nowhere.py: no such script" in perf_db("script", "-s", "nowhere.py", status=1).stderr
    assert "'trace.db' needs a script" in perf_db("script", "trace.db", status=2).stderr


@pytest.mark.parametrize("code", [
    "1 / 0", "def trace_begin(): 1 / 0", "def symbol_table(*row): 1 / 0",
    "def sample_table_batch(rows): 1 / 0", "def trace_end(): 1 / 0"])
def test_exception_prints_its_traceback_and_leaves_nothing(code):
    errors = script(EXPORTING + "    " + code, status=1).stderr
    assert 'File "script.py", line 6' in errors and errors.count("ZeroDivisionError") == 1
    assert not leftovers()


def test_syntax_error():
    assert "SyntaxError" in script("def (", status=1).stderr


@pytest.mark.parametrize("code, status, errors", [("7", 7, ""), ("", 0, ""), ("'why'", 1, "why\n")])
def test_exit(code, status, errors):
    done = script(EXPORTING + f"    def sample_table(*row): print('last'); sys.exit({code})",
                  status=status)
    assert (done.stdout, done.stderr) == ("last\n", errors)
    assert not leftovers()


@pytest.mark.parametrize("number, handler", [
    (signal.SIGINT, "while True: pass"),
    (signal.SIGTERM, "time.sleep(1000)"),
    (signal.SIGINT, "while True:\n            try: time.sleep(1000)\n            except: pass")])
def test_signal_stops_a_handler_that_never_returns(number, handler):
    write_script(EXPORTING + f"""
    def sample_table(*row):
        print(flush=True)
        {handler}""")
    with subprocess.Popen([PERF_DB, "script", "-s", "script.py"], stdout=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            child.send_signal(number)
            assert child.wait(60) in (128 + number, -number)
        finally:
            child.kill()
    assert not leftovers()


def test_output_that_cannot_be_written_fails():
    write_script("print('lost')")
    run("sh", "-c", '"$0" script -s script.py >/dev/full', PERF_DB, status=1)


def test_closed_pipe_ends_quietly():
    write_script("while True: print('line')")
    done = run("bash", "-o", "pipefail", "-c", '"$0" script -s script.py | head -1', PERF_DB,
               status=128 + signal.SIGPIPE)
    assert (done.stdout, done.stderr) == ("line\n", "")


def test_cut_input_is_exported_and_marked():
    os.truncate("perf.data", os.path.getsize("perf.data") // 2)
    perf_db("script", "-s", "export-to-sqlite.py", "trace.db", status=3)
    assert scalar(open_db(), "SELECT value FROM trace_info WHERE key = 'complete'") == 0


def test_stubs_check_a_script():
    mypy = pytest.importorskip("mypy.api")
    write_script("""
        from perf_handlers import Event
        def process_event(event: Event) -> str:
            return event["sample"]["ip"]
    """)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MYPYPATH", str(ROOT / "scripts" / "python"))
        assert 'got "int", expected "str"' in mypy.run(["script.py"])[0]
