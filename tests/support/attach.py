# SPDX-License-Identifier: GPL-2.0-or-later
"""Running programs for the tests to attach to, and what can be seen of them from outside."""
import contextlib
import functools
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

from support import PERF_DB, compile_program, perf_db, wait_until

_folder = tempfile.TemporaryDirectory()
RECORD = ["record", "--engine", "software"]


@functools.cache
def attach_cases():
    os.chmod(_folder.name, 0o755)
    return compile_program("attach.c", "-D_GNU_SOURCE", "-O1", "-g", "-pthread", "-lm",
                           output=Path(_folder.name) / "cases")


@contextlib.contextmanager
def started(*argv, **options):
    pipe = subprocess.PIPE
    with subprocess.Popen(list(map(str, argv)), stdin=pipe, stdout=pipe, stderr=pipe, text=True,
                          **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def running(case, *prefix, **options):
    with started(*prefix, attach_cases(), case, **options) as program:
        assert program.stdout.readline() == "ready\n"
        yield program


def order(program, letter):
    print(letter, end="", file=program.stdin, flush=True)
    return program.stdout.readline().strip()


def finish(program):
    """The rest of its output."""
    output, errors = program.communicate(timeout=120)
    assert (program.returncode, errors) == (0, "")
    return output


def attach(pid, *flags, seconds=.01, **options):
    done = perf_db(*RECORD, "-q", "-p", pid, "--duration", seconds, *flags, **options)
    assert done.returncode or not done.stderr
    return done


@contextlib.contextmanager
def recording(pid, *flags):
    """Unless the recorder has ended by then, it gets a Ctrl-C at the end."""
    with started(PERF_DB, *RECORD, "-p", pid, *flags) as recorder:
        assert "software engine" in recorder.stderr.readline()
        assert "attached to" in recorder.stderr.readline()
        yield recorder
        if recorder.poll() is None:
            recorder.send_signal(signal.SIGINT)
            assert finish(recorder) == ""


def threads_of(pid):
    return sorted(Path(f"/proc/{pid}/task").iterdir())


def all_asleep(pid):
    return all("State:\tS" in (thread / "status").read_text() for thread in threads_of(pid))


def footprint(pid):
    """All that the engine changes in a process, once its threads are at rest."""
    wait_until(lambda: all_asleep(pid))
    statuses = [re.findall(r"^(?:Sig[BIC]|TracerPid).*", (thread / "status").read_text(), re.M)
                for thread in threads_of(pid)]
    return (Path(f"/proc/{pid}/maps").read_text().splitlines(), os.readlink(f"/proc/{pid}/exe"),
            sorted(os.listdir(f"/proc/{pid}/fd")), statuses)


def has_engine(pid):
    return " rwxp " in Path(f"/proc/{pid}/maps").read_text()


def call_chain(db, path):
    """The functions of a call path, outermost first."""
    names = []
    while path > 1:
        name, path = db.execute("SELECT s.name, parent_id FROM call_paths p JOIN symbols s"
                                " ON s.id = symbol_id WHERE p.id = ?", [path]).fetchone()
        names.insert(0, name)
    return names
