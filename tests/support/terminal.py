# SPDX-License-Identifier: GPL-2.0-or-later
"""perf-db on a pseudo-terminal."""
import contextlib
import fcntl
import os
import struct
import subprocess
import termios

from support import PERF_DB


def on_terminal(*argv, program=PERF_DB, columns=80, status=0, **variables):
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    inherited = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "NO_COLOR")}
    process = subprocess.Popen([program, *argv], stdout=theirs, stderr=subprocess.DEVNULL,
                               env={**inherited, "TERM": "xterm", **variables})
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):
        while more := os.read(ours, 1 << 16):
            shown += more
    os.close(ours)
    assert process.wait() == status
    return shown.decode().replace("\r\n", "\n")
