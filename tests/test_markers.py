# SPDX-License-Identifier: GPL-2.0-or-later
"""Markers, under the software engine and in recordings by the kernel."""
import os
import re
import shutil
import signal
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from support import BTS, PERF_DB, PT, compile_program, export, need, perf_db, record, run, scalar
from support.uprobes import TRACEFS, list_probes, need_uprobes

ODD_TEXTS = ["x" * 255] * 2 + ["line", "two\nlines\n", "", "'; DROP TABLE samples; -- \\xff é"]
LINUX = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
inherited_groups = pytest.mark.skipif(LINUX < (6, 12), reason="needs Linux 6.12")


@pytest.fixture
def program():
    return compile_program("markers.c", "-O1", "-Wl,-z,now")


@pytest.fixture
def kernel():
    need_uprobes()


def kernel_record(*command, flags=("--counters", "page-faults,task-clock"), before=(), **options):
    """Also checks that the recorder took its probes away."""
    done = run(*before, "sh", "-c", 'echo $$ >recorder; exec "$@"', "sh", PERF_DB, "record",
               "-e", "cpu-clock", *flags, "--", *command, **options)
    assert f"perf_db_{int(Path('recorder').read_text())}/" not in list_probes().stdout
    return done


def texts(db):
    return [text for text, in db.execute(
        "SELECT text FROM markers_view GROUP BY sample_id ORDER BY min(id)")]


def test_mark_does_nothing_when_nothing_records(program):
    run(program, "texts")
    done = perf_db("mark", "--", "-text")
    assert done.stdout == done.stderr == ""
    perf_db("mark", status=2)


@pytest.mark.parametrize("event", [BTS, PT])
def test_engine_counts_exactly(program, event):
    record(program, "count", event=event)
    db = export()
    for counter, per_turn in ("instructions", 2), ("branches", 1):
        rows = db.execute("SELECT value, delta FROM markers_view WHERE counter = ? ORDER BY id",
                          (counter,)).fetchall()
        (first, _), (second, second_delta), (third, third_delta) = rows
        assert (second - first, third - second) == (second_delta, third_delta)
        assert third_delta - second_delta == 1000 * per_turn


def test_engine_texts(program):
    record(program, "texts")
    assert texts(export()) == ODD_TEXTS


def test_engine_marks_of_a_shell_script():
    record("sh", "-c", '"$0" mark one; "$0" mark "two words"', PERF_DB)
    assert texts(export("--no-samples")) == ["one", "two words"]


@inherited_groups
def test_kernel_counts_across_cpus_threads_and_children(kernel, program):
    kernel_record(program, "tasks")
    db = export()
    faults = defaultdict(list)
    for tid, text, delta in db.execute(
            "SELECT tid, text, delta FROM markers_view WHERE counter = 'page-faults' ORDER BY id"):
        faults[tid].append((text, delta))
    assert len(faults) == 4
    for marks in faults.values():
        assert [text for text, _ in marks] == ["start", "300", "500", "0"]
        # A few more faults come from code and stack that are used for the first time.
        assert all(0 <= delta - int(text) < 15 for text, delta in marks[1:]), marks
    assert scalar(db, "SELECT count(*) FROM markers_view WHERE counter = 'task-clock'"
                      " AND text != 'start' AND delta > 0") == 12


def test_kernel_texts(kernel, program):
    kernel_record(program, "texts")
    too_long_for_a_uprobe, *others = texts(export())
    assert too_long_for_a_uprobe in ("", "x" * 255) and others == ODD_TEXTS[1:]
    kernel_record(PERF_DB, "mark", "y" * 20000)
    assert texts(export()) == ["y" * 255]


def test_counters_keep_their_names(kernel, program):
    names = ["page-faults:u", "software/config=5,config1=0/", "cs"]
    kernel_record(program, "count", flags=("--counters", ",".join(names)))
    rows = export().execute("SELECT counter FROM markers_view ORDER BY id")
    assert [name for name, in rows] == names * 3


def test_counters_stay_out_of_the_profile(kernel, program):
    kernel_record(program, "tasks")
    db = export()
    assert scalar(db, "SELECT sum(self_period) FROM functions_view") == scalar(
        db, "SELECT sum(period) FROM samples JOIN selected_events e ON e.id = evsel_id"
            " WHERE name LIKE 'cpu-clock%'")


def test_marks_without_counters(kernel, program):
    kernel_record(program, "count", flags=())
    assert export().execute("SELECT text, counter FROM markers_view").fetchall() == [
        ("counted", None)] * 3


@inherited_groups
def test_kernel_marks_of_a_shell_script(kernel, program):
    kernel_record("sh", "-c", '"$0" mark one; ./program count; "$0" mark two; exit 7', PERF_DB,
                  status=7)
    assert texts(export()) == ["one", "counted", "counted", "counted", "two"]


def test_marks_in_libraries(kernel):
    Path("a folder").mkdir()
    library = compile_program("marker_library.c", "-shared", "-fPIC", output="a folder/libmark.so")
    kernel_record(compile_program("markers.c", "-Wl,--no-as-needed", library), "library")
    assert texts(export()) == ["library"]

    plugin = Path(shutil.copy(library, "plugin.so")).resolve()
    plugin.chmod(0o644)
    kernel_record(compile_program("markers.c"), "plugin", plugin, flags=("--markers-in", plugin))
    assert texts(export()) == ["library"]


def test_tracefs_need_not_be_mounted(kernel, program):
    script = f'umount -q {TRACEFS}; "$@" && ! mountpoint -q {TRACEFS}'
    kernel_record(program, "count", before=("unshare", "-m", "sh", "-c", script, "sh"))
    assert texts(export()) == ["counted"] * 3


@pytest.mark.parametrize("flag", ["--per-thread", "--no-inherit"])
def test_recording_of_the_first_thread_alone(kernel, program, flag):
    kernel_record(program, "tasks", flags=(flag, "--counters", "page-faults"))
    rows = export().execute("SELECT text, delta / 100 FROM markers_view WHERE text != 'start'")
    assert rows.fetchall() == [("300", 3), ("500", 5), ("0", 0)]


def test_counters_of_whole_cpus_are_refused(program):
    need("perf")
    done = perf_db("record", "-e", "cpu-clock", "--counters", "cs", "-G", "no-such-cgroup", "--",
                   program, "count", status=1)
    assert "do not go with --cgroup" in done.stderr


def test_unknown_counter(kernel, program):
    done = kernel_record(program, "count", flags=("--counters", "bananas"), status=1)
    assert "bananas" in done.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_probes_of_a_stopped_recorder_go_away(kernel, program, stop):
    with subprocess.Popen([PERF_DB, "record", "-e", "cpu-clock", "--counters", "cs", "-o", "x.data",
                           "--", "sh", "-c", "echo; exec cat"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as recorder:
        recorder.stdout.readline()
        assert f"perf_db_{recorder.pid}/" in list_probes().stdout
        recorder.send_signal(stop)
        recorder.communicate()
    if stop == signal.SIGKILL:
        kernel_record(program, "count")
    assert f"perf_db_{recorder.pid}/" not in list_probes().stdout


def test_missing_privilege_is_named(program):
    need("perf", "setpriv")
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) < 2:
        pytest.skip("kernel.perf_event_paranoid lets everyone count in the kernel")
    powerless = ["setpriv", "--bounding-set=-all"] * (os.geteuid() == 0)
    done = run(*powerless, PERF_DB, "record", "-e", "cpu-clock", "--counters", "cs", program,
               "count", status=1)
    assert "markers need" in done.stderr and not Path("perf.data").exists()
