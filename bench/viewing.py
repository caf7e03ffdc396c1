# SPDX-License-Identifier: GPL-2.0-or-later
"""How quickly `perf-db view` answers, on a compact database of a billion branches."""
import http.client
import json
import random
import re
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any, Iterator
from urllib.parse import urlencode, urlsplit

from bench.exporting import PT, branch_count, record_sqlite
from bench.measure import Bench, Failed, paragraph, run, table

BILLION_BRANCH_ROWS = 750_000
WIDTH = 1600
PANS = 4


class Viewer:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdout
        self.pid = process.pid
        self.address = urlsplit(process.stdout.readline().strip())
        if not self.address.port:
            raise Failed("perf-db view did not start")

    def ask(self, route: str, parameters: dict[str, object]) -> tuple[Any, float]:
        """The answer, and the milliseconds until it was parsed."""
        start = time.perf_counter()
        connection = http.client.HTTPConnection("127.0.0.1", self.address.port)
        connection.request("GET", f"{self.address.path}api/{route}?{urlencode(parameters)}")
        answer = json.load(connection.getresponse())
        if "error" in answer:
            raise Failed(f"{route}: {answer['error']}")
        return answer, (time.perf_counter() - start) * 1000

    def picture(self, axis: str, start: float, length: float) -> float:
        answer, milliseconds = self.ask(
            "timeline", {"axis": axis, "from": start, "to": start + length, "width": WIDTH})
        if not answer["tracks"][0]["calls"]:
            raise Failed(f"the timeline is empty at {start}")
        return milliseconds

    def peak_mib(self) -> float:
        """The peaks of the server and of each worker, added together."""
        workers = Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split()
        return sum(int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])
                   for pid in [self.pid, *workers]) / 1024


def windows(length: float) -> Iterator[tuple[float, float]]:
    """At every scale, by halves, some that are far apart: so none is still in a cache."""
    places, width = random.Random(0), length
    while width > 100:
        for _ in range(PANS):
            yield places.uniform(0, length - width), width
        width /= 2


def explore(viewer: Viewer, started: float) -> None:
    axes = viewer.ask("trace", {})[0]["axes"]
    length = axes[0]["length"]
    viewer.picture("time", 0, length)
    viewer.ask("graph", {})
    first = (time.perf_counter() - started) * 1000
    rows: list[list[object]] = [["From the start to the first timeline and flame graph", "", first]]
    for axis in axes:
        times = [viewer.picture(axis["name"], *window) for window in windows(axis["length"])]
        rows.append([f"A pan or zoom, by {axis['name']}", statistics.median(times), max(times)])
    for route, label in ("graph", "flame graph"), ("functions", "functions"):
        times = [viewer.ask(route, {"from": start, "to": start + width})[1]
                 for start, width in windows(length) if width > length / 2**14]
        rows.append([f"The {label} of a range", statistics.median(times), max(times)])
    table(["", "Median ms", "Slowest ms"], rows)
    paragraph(f"The peak memory of the server and its workers adds up to {viewer.peak_mib():.0f}"
              " MiB.")


def viewer(bench: Bench) -> None:
    database = bench.disk / "trace.db"
    run(bench.perf_db, "export", "--compact", "-o", database,
        "-i", record_sqlite(bench, PT, bench.scaled(BILLION_BRANCH_ROWS)))
    paragraph(f"`perf-db view` on a compact database of {branch_count(database) / 1e6:,.0f} M"
              " branches of sqlite3, on disk and just written. Each time is from a request to its"
              f" parsed answer, for a timeline {WIDTH} pixels wide; the browser's drawing is not in"
              " it. The windows are at random places, at every scale from the whole run to a few"
              " calls. A range of over a million calls is estimated.")
    started = time.perf_counter()
    with subprocess.Popen([bench.perf_db, "view", "--no-browser", "-d", database], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            explore(Viewer(process), started)
        finally:
            process.terminate()
