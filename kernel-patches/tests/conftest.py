# SPDX-License-Identifier: GPL-2.0-or-later
import functools

import pytest

pytest.register_assert_rewrite("support", "guest", "traces")

from guest import SERIES, Guest  # noqa: E402
from support import compile_program  # noqa: E402
from support.skips import pytest_make_collect_report, pytest_runtest_makereport  # noqa: E402, F401


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PERF_BUILDID_DIR", str(tmp_path_factory.getbasetemp() / ".debug"))


@pytest.fixture(scope="session")
def intel_guest(tmp_path_factory):
    with Guest(tmp_path_factory.getbasetemp(), "GenuineIntel") as booted:
        assert booted.run("nproc").stdout == "2\n"
        yield booted
        # Lockdep turns itself off after a report, or when it runs out of room.
        booted.shell("grep -qx 0 /proc/sys/kernel/tainted\n"
                     "grep -q 'debug_locks: *1' /proc/lockdep_stats")


@pytest.fixture
def guest(intel_guest):
    yield intel_guest
    intel_guest.check_kernel_log()


@pytest.fixture
def amd_guest(tmp_path_factory):
    with Guest(tmp_path_factory.getbasetemp(), "AuthenticAMD") as booted:
        yield booted
        booted.check_kernel_log()


@pytest.fixture
def set_knob(guest):
    """Write a file of the guest's /proc or /sys for the length of a test."""
    before = {}

    def write(path, value):
        before.setdefault(path, guest.shell(f"cat {path}; echo {value} >{path}").stdout.strip())

    yield write
    for path, value in before.items():
        guest.shell(f"echo {value} >{path}")


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """Build a file of programs/ once; statically, since the dynamic linker is slow to step."""
    folder = tmp_path_factory.mktemp("programs")

    @functools.cache
    def build(source, *flags):
        path = SERIES / "tests/programs" / source
        return compile_program(path, "-O1", "-g", "-static", "-pthread", "-D_GNU_SOURCE", *flags,
                               output=folder / path.stem)

    return build
