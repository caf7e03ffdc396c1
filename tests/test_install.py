# SPDX-License-Identifier: GPL-2.0-or-later
"""Every way to install, each used by an ordinary user once the source is gone.

There are two builds: one of a clone, which also makes the package and the tarball, and one of
the tarball, at first without the optional features.
"""
import os
import pwd
import shutil
import tempfile
from pathlib import Path

import pytest

from support import BUILD, ROOT, need, run

pytestmark = pytest.mark.skipif(bool(os.environ.get("SANITIZE")),
                                reason="these make builds of their own, without sanitizers")

PLAIN_ENV = {"PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8"}
ROUTES = {"clone": "opt/perf db", "deb": "deb/usr", "tarball": "staged/usr/local"}
TOP_CALLS = "select symbol, count(*) from calls_view group by 1 order by 2 desc limit 100"


def make(folder, *arguments):
    run("make", "-C", folder, "CFLAGS=-O0", *arguments, env=PLAIN_ENV, umask=0o077,
        timeout=1800)


def publish(folder):
    """A git repository of the source as it is now, committed or not."""
    shutil.copytree(ROOT, folder, symlinks=True,
                    ignore=lambda at, names: [name for name in names if name == ".git"
                                              or Path(at, name) in (BUILD, ROOT / "build")])
    for command in (["init"], ["add", "-A"], ["commit", "-m", "All"]):
        run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *command,
            cwd=folder, env=PLAIN_ENV)
    return folder.as_uri()


def install_every_way(top, source):
    clone = source / "clone"
    run("git", "clone", publish(source / "origin"), clone)
    make(clone, "install", f"prefix={top / ROUTES['clone']}")
    make(clone, "install", f"prefix={top / 'removed'}")
    make(clone, "uninstall", f"prefix={top / 'removed'}")
    make(clone, "deb", "dist")

    [package], [tarball] = clone.glob("build/*.deb"), clone.glob("build/*.tar.gz")
    shutil.copy(package, top / "perf-db.deb")
    run("dpkg-deb", "--extract", package, top / "deb")

    run("tar", "-xf", tarball, "-C", source)
    unpacked = source / tarball.name.removesuffix(".tar.gz")
    make(unpacked, "install", f"prefix={top / 'bare'}", "NO_PYTHON=1", "NO_LIBBPF=1",
         "NO_VALGRIND=1")
    make(unpacked, "install", f"DESTDIR={top / 'staged'}")


@pytest.fixture(scope="module")
def installed():
    need("git", "make", "dpkg-deb", "dpkg-shlibdeps")
    # Not under pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory() as top:
        os.chmod(top, 0o755)
        with tempfile.TemporaryDirectory() as source:
            install_every_way(Path(top), Path(source))
        yield Path(top)


def ordinary_user(prefix, home):
    """Returns a function that runs a command with the installation on PATH."""
    options = {"cwd": home, "env": {"PATH": f"{prefix}/bin:/usr/bin:/bin", "HOME": str(home)}}
    home.mkdir()
    if os.geteuid() == 0:
        nobody = pwd.getpwnam("nobody")
        os.chown(home, nobody.pw_uid, nobody.pw_gid)
        options.update(user=nobody.pw_uid, group=nobody.pw_gid, extra_groups=[])
    return lambda *argv, **more: run(*argv, **options, **more)


@pytest.mark.parametrize("route", ROUTES)
def test_main_job(installed, route):
    need("perf", "sqlite3")
    user = ordinary_user(installed / ROUTES[route], installed / f"home-{route}")
    assert user("perf", "db", "record", "-e", "intel_bts//", "--",
                "sqlite3", ":memory:", "select 1").stdout == "1\n"
    user("perf", "db", "script", "-s", "export-to-sqlite.py", "trace.db", "branches", "calls")
    assert "malloc" in user("perf", "db", "query", TOP_CALLS).stdout
    user("perf-db", "run", "-o", "run.db", "--", "sqlite3", ":memory:", "select 1")
    assert "sqlite3_step" in user("perf-db", "report", "-d", "run.db", "top", "-n", "0").stdout


def test_missing_features_say_what_to_install(installed):
    user = ordinary_user(installed / "bare", installed / "home-bare")
    user(installed / ROUTES["clone"] / "bin/perf-db", "record", "--", "/bin/true")
    for command, package in [("record --engine software -o other.data -- true", "NO_VALGRIND"),
                             ("script -s export-to-sqlite.py other.db", "python3-dev"),
                             ("profile start", "libbpf-dev")]:
        done = user("perf-db", *command.split(), status=None)
        assert done.returncode and package in done.stderr, command
    user("perf-db", "export")
    assert "ld-linux" in user("perf-db", "query", "select short_name from dsos").stdout
    libraries = run("ldd", installed / "bare/bin/perf-db").stdout
    assert "libpython" not in libraries and "libbpf" not in libraries


@pytest.mark.parametrize("route", ROUTES)
def test_layout(installed, route):
    prefix = installed / ROUTES[route]
    assert os.readlink(prefix / "bin/perf-db") == "../libexec/perf-db/perf-db"
    assert (prefix / "libexec/perf-db/perf-db-sqlite.so").is_file()
    assert (prefix / "share/doc/perf-db/Documentation/schema.md").exists()
    assert (prefix / "share/doc/perf-db/Documentation/examples/words.c").exists()
    assert (prefix / "share/bash-completion/completions/perf-db").exists()
    assert all(path.stat().st_mode & 0o026 == 0o004 for path in prefix.rglob("*"))
    run("cc", "-fsyntax-only", "-I", prefix / "include", "-xc", "-",
        input='#include <perf_db.h>\nvoid f(void) { perf_db_mark("here"); }\n')


def test_uninstall_leaves_no_file(installed):
    assert [path for path in (installed / "removed").rglob("*") if not path.is_dir()] == []


def test_package_names_the_libraries_it_needs(installed):
    depends = run("dpkg-deb", "--field", installed / "perf-db.deb", "Depends").stdout.strip()
    assert all(name in depends for name in ("libsqlite3-0", "libipt2", "libpython3"))
    run("dpkg-checkbuilddeps", "-d", depends, os.devnull)
    owners = {line.split()[1] for line in
              run("dpkg-deb", "--contents", installed / "perf-db.deb").stdout.splitlines()}
    assert owners == {"root/root"}
