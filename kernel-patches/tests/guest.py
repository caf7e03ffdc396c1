# SPDX-License-Identifier: GPL-2.0-or-later
"""A QEMU guest with the patched kernel, which runs commands for tests on the host."""
import os
import re
import select
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import BUILD, ROOT, run

SERIES = ROOT / "kernel-patches"
CACHE = Path(os.environ["PERF_DB_KERNEL_CACHE"]).resolve()
PATCHED_PERF = CACHE / "perf"
PATIENCE = 600  # seconds; only a hang should take this long
COMPLAINT = re.compile(r"WARNING:|BUG:|INFO:|Oops|Call Trace:|Kernel panic")


class Guest:
    def __init__(self, scratch, vendor):
        self.scratch = scratch
        self.folder = Path(tempfile.mkdtemp(prefix="guest-", dir=scratch))
        self.console_seen = 0
        self.qemu = subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL",
             "qemu-system-x86_64", "-nodefaults", "-display", "none", "-no-reboot",
             "-accel", "tcg", "-smp", "2,sockets=2", "-m", "2G", "-nic", "none",
             "-cpu", f"qemu64,vendor={vendor}",
             "-kernel", CACHE / "bzImage", "-initrd", self.make_initramfs(),
             "-append", "console=ttyS0 loglevel=7 panic=-1 oops=panic no_timer_check "
                        "coredump_filter=0x33",  # with ELF headers, as on Debian
             "-serial", "file:console", "-serial", "stdio",
             "-virtfs", "local,path=/,mount_tag=host,security_model=none,readonly=on,"
                        "multidevs=remap",
             "-virtfs", f"local,path={scratch},mount_tag=writable,security_model=none"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, cwd=self.folder)
        self.await_status()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.qemu.kill()
        self.qemu.communicate()

    def make_initramfs(self):
        shutil.copy("/bin/busybox", self.folder)
        shutil.copy(SERIES / "guest/init.sh", self.folder / "init")
        (self.folder / "folders").write_text(f"{ROOT}\n{BUILD}\n{CACHE}\n")
        (self.folder / "scratch").write_text(str(self.scratch))
        run("cpio", "-o", "-H", "newc", "-R", "0:0", "-O", "initramfs", cwd=self.folder,
            input="busybox\ninit\nfolders\nscratch\n")
        return self.folder / "initramfs"

    def console(self):
        return (self.folder / "console").read_text(errors="replace")

    def await_status(self):
        answered = select.select([self.qemu.stdout], [], [], PATIENCE)[0]
        line = self.qemu.stdout.readline() if answered else b""
        if not line:
            self.qemu.kill()
            pytest.exit(f"The guest hung or died:\n{self.console()[-8000:]}", returncode=1)
        return int(line)

    def shell(self, script, status=0):
        """Run bash -e in the current folder, and check the status unless that is None."""
        job = Path(tempfile.mkdtemp(dir=self.folder))
        home = shlex.quote(str(self.scratch))
        (job / "script").write_text(
            f"exec >{shlex.quote(f'{job}/stdout')} 2>{shlex.quote(f'{job}/stderr')}\n"
            f"export PATH=/usr/bin:/bin HOME={home} PERF_BUILDID_DIR={home}/.debug\n"
            "export PYTHONDONTWRITEBYTECODE=1\n"
            f"cd {shlex.quote(os.getcwd())}\n{script}\n")
        self.qemu.stdin.write(bytes(job / "script") + b"\n")
        done = subprocess.CompletedProcess(
            script, self.await_status(),
            *((job / name).read_text(errors="replace") for name in ("stdout", "stderr")))
        assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr[-2000:]}"
        return done

    def run(self, *argv, **options):
        return self.shell(quote(*argv), **options)

    def check_kernel_log(self):
        """Fail on any warning or lockdep report since the last call."""
        news = self.console()[self.console_seen:]
        self.console_seen += len(news)
        complaint = COMPLAINT.search(news)
        assert not complaint, news[complaint.start():][:8000]


def quote(*argv):
    return shlex.join(map(str, argv))
