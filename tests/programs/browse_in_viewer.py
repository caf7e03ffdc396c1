# SPDX-License-Identifier: GPL-2.0-or-later
"""usage: browse_in_viewer.py VIEWER.py DATABASE

Prints how many items perf's viewer has in its call graph, call tree, branches and top calls.
"""
import importlib
import sys
import time
from pathlib import Path


def count_nodes(item):
    return 1 + sum(count_nodes(item.getChildItem(i)) for i in range(max(item.childCount(), 0)))


def fetched(rows):
    """Rows come from another process."""
    deadline = time.monotonic() + 120
    while not rows.child_count and time.monotonic() < deadline:
        application.processEvents()
        time.sleep(0.01)
    return rows.child_count


script = Path(sys.argv[1])
sys.path.insert(0, str(script.parent))
viewer = importlib.import_module(script.stem)
application = viewer.QApplication([])
reference = viewer.DBRef(True, sys.argv[2])
state = viewer.Glb(reference, *reference.Open("main"))
events = [name.split(":")[0] for name in viewer.GetEventList(state.db)]
branches = viewer.BranchModel(state, events.index("branches") + 1, "")
top_calls = viewer.TopCallsModel(state, viewer.ReportVars(limit="200"))
counts = [count_nodes(viewer.CallGraphModel(state).root),
          count_nodes(viewer.CallTreeModel(state).root),
          fetched(branches.root), fetched(top_calls)]
state.ShutdownInstances()
for model in (branches, top_calls):
    model.fetcher.thread.wait()
print(*counts)
