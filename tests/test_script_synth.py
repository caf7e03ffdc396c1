# SPDX-License-Identifier: GPL-2.0-or-later
"""Power events, ptwrites and errors, from a model CPU's trace to the text and to the scripts."""
import re

import pytest

from support import scalar
from support.pt_cpu import Cpu
from support.scripting import (assert_same_as_export, both, needs_python, stock_script,
                               write_script)
from test_pt_streams import SYNTH_TABLES, kit, save  # noqa: F401


@pytest.fixture(autouse=True)
def recording(kit, in_scratch_folder):  # noqa: F811
    cpu = Cpu(kit.user, ptw=True).start()
    cpu.run_to("asleep")
    cpu.sleep(0x21, 2, 1, 4, 33)
    cpu.laps(2)
    cpu.overflow("_start")
    cpu.laps(1)
    save(kit, cpu)


def both_loosely(*argv):
    """perf takes the labels inside a function for symbols, and times after a gap are guesses."""
    return [[re.sub(r"\w+\+0x\w+|\.\d{9}", "", line) for line in lines]
            for lines in both(*argv)]


def test_text():
    ours, stock = both_loosely("--itrace=wpe")
    assert ours == stock
    assert all(f" {name}: " in "".join(ours) for name in SYNTH_TABLES)


@needs_python
def test_intel_pt_events():
    ours, stock = both_loosely("--itrace=wpe", "-s", stock_script("intel-pt-events.py"))
    assert ours == stock
    assert all(f" {name} " in "".join(ours) for name in (*SYNTH_TABLES, "Trace error"))


@needs_python
def test_our_script_fills_the_tables():
    db = assert_same_as_export()
    assert all(scalar(db, f"SELECT count(*) FROM {table}") for table in SYNTH_TABLES)
    assert scalar(db, "SELECT min(payload) FROM ptwrite") < 0, "one has its top bit"


@needs_python
@pytest.mark.parametrize("samples", [
    "def sample_table(*row): last[:] = [row[0]]",
    "sample_table = lambda *row: last.append(row[0]); "
    "sample_table_batch = lambda rows: last.append(rows[-28])"])
def test_synth_data_follows_its_sample(samples):
    ours, stock = both("--itrace=bwp", "-s", write_script(f"""
        perf_db_export_mode = True
        last = []
        {samples}

        def synth_data(sample_id, config, raw):
            print(sample_id == last[-1], config, raw)
    """))
    assert ours == stock
    assert all(line.startswith("True") for line in ours) and len(ours) > 6
