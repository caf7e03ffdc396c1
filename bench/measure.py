# SPDX-License-Identifier: GPL-2.0-or-later
"""Running a command under the clock, and printing what was found."""
import sqlite3
import subprocess
import tempfile
import textwrap
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable, Optional, Sequence

HERE = Path(__file__).resolve().parent
REPEATS = 3
LONG_SECONDS = 5


class Failed(Exception):
    """A command failed, or did not do the work that it was timed for."""


class Skipped(Exception):
    """The figure needs something that the host lacks."""


@dataclass(frozen=True)
class Result:
    seconds: float
    output: str


@dataclass(frozen=True)
class Bench:
    perf_db: Path
    memory: Path  # a folder in a memory file system
    disk: Path
    quick: bool

    def scaled(self, size: int) -> int:
        return size // 10 if self.quick else size

    def compile(self, source: str, *flags: object) -> Path:
        program = self.disk / Path(source).stem
        run("cc", "-O2", HERE / source, "-o", program, *flags)
        return program

    def tidy(self) -> None:
        for path in [*self.memory.iterdir(), *self.disk.iterdir()]:
            if path.is_file():
                path.unlink()


def run(*argv: object, keep_output: bool = True) -> Result:
    words = [str(word) for word in argv]
    start = time.perf_counter()
    try:
        done = subprocess.run(words, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE,
                              stdout=subprocess.PIPE if keep_output else subprocess.DEVNULL,
                              text=True, errors="replace")
    except FileNotFoundError:
        raise Skipped(f"{words[0]} is not installed") from None
    if done.returncode:
        raise Failed(f"{' '.join(words)}: exit {done.returncode}: {done.stderr[-500:].strip()}")
    return Result(time.perf_counter() - start, done.stdout or "")


def time_and_memory(*argv: object) -> tuple[float, float]:
    """Seconds, and peak MiB. A child of our own would be charged for this interpreter's memory."""
    with tempfile.NamedTemporaryFile() as report:
        seconds = run("time", "-f", "%M", "-o", report.name, *argv).seconds
        return seconds, int(report.read()) / 1024


def best(*argv: object, makes: Optional[Path] = None, keep_output: bool = True,
         repeats: int = REPEATS) -> Result:
    """The quickest run. The file that the command makes is removed before each."""
    results: list[Result] = []
    while len(results) < repeats and not (results and results[0].seconds > LONG_SECONDS):
        if makes:
            makes.unlink(missing_ok=True)
        results.append(run(*argv, keep_output=keep_output))
    return min(results, key=lambda result: result.seconds)


def ask(database: Path, sql: str) -> list[Any]:
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as db:
        return db.execute(sql).fetchall()


def count(database: Path, table: str) -> int:
    return int(ask(database, f"SELECT count(*) FROM {table}")[0][0]) - 1  # the row of id 0


def rounded(number: float) -> str:
    """To three figures, with no exponent."""
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def paragraph(text: str) -> None:
    print(textwrap.fill(text, 100, break_on_hyphens=False), end="\n\n", flush=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The first column is a label, and the rest are figures."""
    for row in [headings, ["---"] + ["---:"] * (len(headings) - 1), *rows]:
        cells = [rounded(cell) if isinstance(cell, (int, float)) else str(cell) for cell in row]
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
