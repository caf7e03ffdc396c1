# SPDX-License-Identifier: GPL-2.0-or-later
"""Children that a script forks act as in any Python program, and do the export no harm."""
import pytest

from support import BTS, export, open_db
from support.scripting import contents, needs_python, script, traced

pytestmark = needs_python


@pytest.fixture(autouse=True)
def recording(in_scratch_folder):
    traced(BTS)


def test_signals_act_on_a_child_as_in_plain_python():
    done = script("""
        import multiprocessing, os, signal, time
        def sleep(ready):
            try:
                ready.set()
                time.sleep(20)
            except KeyboardInterrupt:
                time.sleep(1)  # longer than the grace period that the script itself has
                os._exit(7)
        def trace_end():
            for number in signal.SIGTERM, signal.SIGHUP, signal.SIGINT:
                ready = multiprocessing.Event()
                child = multiprocessing.Process(target=sleep, args=[ready])
                child.start()
                ready.wait()
                os.kill(child.pid, number)
                child.join()
                print(child.exitcode)
            with multiprocessing.Pool(2) as pool:
                print(pool.map(abs, [-1, -2]))
        """, timeout=30)
    assert (done.stdout, done.stderr) == ("-15\n-1\n7\n[1, 2]\n", "")


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("ending, status", [("return", 0), ("sys.exit(5)", 5), ("1 / 0", 1)])
def test_a_child_ends_when_it_leaves_its_handler(jobs, ending, status):
    done = script(f"""
        import os, sys, perf_db
        perf_db_export_mode = perf_db_export_calls = perf_db_export_callchains = True
        db = perf_db.create("script.db")
        def machine_table(*row):
            if not os.fork():
                print("child")
                {ending}
            print(os.waitstatus_to_exitcode(os.wait()[1]))
            db.insert("machines", row)
        trace_end = db.finish
        perf_db.add_handlers(globals(), db)
        """, "-j", jobs, timeout=30)
    assert done.stdout == f"child\n{status}\n"
    assert contents(open_db("script.db")) == contents(export())
