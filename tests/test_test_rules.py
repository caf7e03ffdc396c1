# SPDX-License-Identifier: GPL-2.0-or-later
"""The rules that keep a test from passing by mistake."""
import os
import sys
from pathlib import Path

import pytest

from support import ROOT, run
from support.calls import Case


@pytest.mark.parametrize("reason, corpus, status", [
    ("run by `make scale-test`", "/corpus", 0),
    ("perf is not installed", "/corpus", 1),
    ("PERF_DB_CORPUS does not name the corpus", "", 0),
    ("PERF_DB_CORPUS does not name the corpus", None, 1)])
def test_ci_fails_on_an_unexpected_skip(reason, corpus, status):
    Path("test_it.py").write_text(f"import pytest\ndef test(): pytest.skip({reason!r})\n")
    env = {"PYTHONPATH": str(ROOT / "tests"), "PATH": os.defpath,
           "PERF_DB_EXPECTED_SKIPS": str(ROOT / ".ci/expected-skips")}
    if corpus is not None:
        env["PERF_DB_CORPUS"] = corpus
    done = run(sys.executable, "-B", "-m", "pytest", "-p", "support.skips", "test_it.py", env=env,
               status=status)
    assert ("1 failed" if status else "1 skipped") in done.stdout


@pytest.mark.parametrize("line", ["// call: a > b 1", "//calls: a > b 1", "// Calls: a > b 1",
                                  "// calls : a > b 1", "// fixed: levels", "// doubts: no"])
def test_a_misspelt_directive_is_refused(line):
    Path("case.c").write_text(f"// build: true\n// calls: a > b 1\n{line}\n")
    with pytest.raises(ValueError, match="case.c"):
        Case(Path("case.c"))
