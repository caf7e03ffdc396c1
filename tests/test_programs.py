# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the C unit tests and the shell tests, so that one command counts them all."""
import os

import pytest

from support import BUILD, ROOT, run

SKIPPED = 2


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("tests/unit/*.c")))
def test_unit(name):
    run(BUILD / "tests/unit" / name)


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("tests/shell/*.sh")))
def test_shell(name):
    done = run(ROOT / "tests/shell" / name, status=None,
               env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"})
    if done.returncode == SKIPPED:
        pytest.skip(done.stdout.strip())
    assert done.returncode == 0, done.stdout + done.stderr
