# SPDX-License-Identifier: GPL-2.0-or-later
import signal

import pytest

pytest.register_assert_rewrite("support")

from support.skips import pytest_make_collect_report, pytest_runtest_makereport  # noqa: E402, F401


@pytest.fixture(scope="session", autouse=True)
def private_build_id_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PERF_BUILDID_DIR", str(tmp_path_factory.mktemp("build-ids")))
        patch.delenv("DEBUGINFOD_URLS", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def signals_reach_children():
    """A background job ignores these, and its children would too. They do not inherit a handler."""
    for number in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    """A file's tests share its fixtures, so they go to one core. The call trees share none."""
    from xdist.scheduler import LoadFileScheduling

    class Scheduler(LoadFileScheduling):
        def _split_scope(self, nodeid):
            return nodeid if "test_call_trees.py" in nodeid else super()._split_scope(nodeid)

    return Scheduler(config, log)
