# SPDX-License-Identifier: GPL-2.0-or-later
import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture(scope="session", autouse=True)
def private_build_id_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PERF_BUILDID_DIR", str(tmp_path_factory.mktemp("build-ids")))
        yield


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
