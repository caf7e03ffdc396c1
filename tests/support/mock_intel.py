# SPDX-License-Identifier: GPL-2.0-or-later
"""
An Intel machine as an ordinary user finds it. In a private mount namespace, made-up files cover
those of /sys and /proc/sys that perf-db reads, and tests/programs/mock_perf.py is "perf".
"""
import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from support import PERF_DB, PROGRAMS, need, record, run

MOUNTS = """
mount --bind "$0/devices" /sys/bus/event_source/devices
mount --bind "$0/cpu" /sys/devices/system/cpu
mount --bind "$0/paranoid" /proc/sys/kernel/perf_event_paranoid
mount --bind "$0/mlock_kb" /proc/sys/kernel/perf_event_mlock_kb
mount --bind "$0/tracing" /sys/kernel/tracing
"""
DROP_PRIVILEGE = "setpriv --bounding-set=-all --inh-caps=-all"


class MockIntel:
    def __init__(self, cpus=8, memlock_kb=8192, paranoid=2, pages_in_use=0,
                 pmus=("intel_pt", "intel_bts"), meltdown="Not affected", core_kinds=None):
        need("unshare", "setpriv")
        self.unshare = ["unshare", "-m" if os.getuid() == 0 else "-rm"]
        if run(*self.unshare, "true", status=None).returncode:
            pytest.skip("mount namespaces are forbidden")
        if run("sh", "-c", f"ulimit -l {memlock_kb}", status=None).returncode:
            pytest.skip("raising the limit on locked memory needs root")
        self.folder = Path(tempfile.mkdtemp(prefix="machine-", dir=".")).resolve()
        self.memlock_kb = memlock_kb
        files = {"cpu/online": f"0-{cpus - 1}", "cpu/vulnerabilities/meltdown": meltdown,
                 "paranoid": paranoid, "mlock_kb": 516, "tracing/README": "",
                 "machine.json": json.dumps({"cpus": cpus, "memlock_kb": memlock_kb,
                                             "paranoid": paranoid, "pages_in_use": pages_in_use}),
                 **{f"devices/{pmu}/type": 8 for pmu in pmus},
                 **{f"devices/{pmu}/cpus": ids for pmu, ids in (core_kinds or {}).items()}}
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(f"{text}\n")
        (self.folder / "calls.json").touch()
        shutil.copy(PROGRAMS / "mock_perf.py", self.folder / "perf")
        record("true", output=self.folder / "canned.data", flags=["--last", 100])

    def record(self, *argv, privileged=False, **options):
        script = (f'{MOUNTS}ulimit -l {self.memlock_kb}\n'
                  f'PATH="$0:$PATH" exec {"" if privileged else DROP_PRIVILEGE} "$@"')
        return run(*self.unshare, "sh", "-ec", script, self.folder, PERF_DB, "record", *argv,
                   **options)

    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls.json").read_text().splitlines()]

    def recording(self):
        """The call that was no trial, or None."""
        return next((call for call in self.calls() if call["command"] != ["true"]), None)
