# SPDX-License-Identifier: GPL-2.0-or-later
"""--language: the recipes of Documentation/languages.md, and the names that runtimes write."""
import os
import re
import shutil
from pathlib import Path

import pytest

from support import BUILD, ROOT, compile_program, export, need, perf_db, record, report_rows, run
from support.calls import assert_parents_made_their_calls
from support.perf_maps import remove_maps, remove_perf_maps  # noqa: F401
from support.sampling import need_sampling

NEW_PYTHON = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache",
                  "perf-db/python-env/bin")


def follow_recipe(heading, path=os.environ["PATH"]):
    """The counts on the page are those that the program's source implies."""
    page = (ROOT / "Documentation/languages.md").read_text()
    lines = re.search(rf"## {heading}\n.*?```console\n(.*?)```", page, re.S)[1].splitlines()
    Path("Documentation").symlink_to(ROOT / "Documentation")
    script = "\n".join(line[2:] for line in lines if line.startswith("$ "))
    done = run("bash", "-ec", script, env={**os.environ, "PATH": f"{BUILD}:{path}"})
    assert sorted(done.stdout.splitlines()) == sorted(line for line in lines if line[0] != "$")
    assert "does not decide" not in done.stderr
    price, = [row for row in top() if re.search(r"\bprice\b", row["function"])]
    assert price["calls"] == 5200 and price["total_insns"] > 30 * 5200
    return price


def top(*flags):
    return report_rows("--language", "top", "-n", 0, *flags)


def test_python():
    path = f"{NEW_PYTHON}:{os.environ['PATH']}"
    if run(shutil.which("python3", path=path), "-c",
           "import sys; sys.activate_stack_trampoline", status=None).returncode:
        pytest.skip("needs Python 3.12, which 'make deps test' installs with micromamba")
    price = follow_recipe("Python", path)
    assert price["self_insns"] == price["total_insns"] and price["source"].endswith("/orders.py")
    assert not [row for row in top() if re.match("_?Py|py::", row["function"])]
    record(shutil.which("python3", path=path), "-S", ROOT / "Documentation/examples/orders.py",
           flags=["--language"])
    remove_maps()
    assert_parents_made_their_calls(
        export("--under", f"py::refund:{ROOT}/Documentation/examples/orders.py"), 1000)


def test_node():
    need("node")
    price = follow_recipe("Node")
    assert price["self_insns"] == price["total_insns"] and price["source"].endswith("/orders.js:3")


def test_java():
    need("java", "javac")
    assert follow_recipe("Java")["function"] == "Orders.price(int)"


def test_own_flags_stay_and_win():
    shown = record("sh", "-c", "echo $NODE_OPTIONS; echo $JAVA_TOOL_OPTIONS", flags=["--language"],
                   env={**os.environ, "NODE_OPTIONS": "--mine", "JAVA_TOOL_OPTIONS": "-Xss1m"})
    assert re.fullmatch(r"--perf-basic-prof.* --mine\n.*PerfMap.* -Xss1m\n", shown.stdout)
    export()
    assert "record with --language" in perf_db("report", "--language", status=1).stderr
    assert "--inline" in perf_db("report", "--language", "--inline", status=2).stderr


def test_run_ends_with_the_functions_of_the_language():
    program = compile_program("named_chain.c")
    shown = perf_db("run", "--language", "--", program, "py::outer:/a.py", "py::inner:/a.py").stderr
    assert re.search(r" inner +\[JIT\]", shown) and "_dl_" not in shown
    assert re.search("report --language callers (inner|outer)\n", shown)
    shown = perf_db("run", "-f", "--language", "--", "true").stderr
    assert "self_pct" in shown and "--language" not in shown


def test_sampled_stacks():
    need("node")
    need_sampling()
    Path("hot.js").write_text("""
        function inner() { let sum = 0; for (let i = 0; i < 1e5; i++) sum += i ** .5; return sum }
        function outer() { for (let i = 0; i < 100; i++) inner() }
        outer()""")
    perf_db("run", "--language", "-e", "cpu-clock", "-g", "--", "node", "--no-turbo-inlining",
            "hot.js")
    assert report_rows("--language", "callers", "inner")[0]["caller"] == "outer"


def trace_chain(*names):
    """Generated functions with these names, each of which calls the next."""
    record(compile_program("named_chain.c"), *names)
    export()
    folded = perf_db("report", "--language", "flamegraph", "--folded").stdout
    return max((line.rsplit(" ", 1)[0] for line in folded.splitlines()), key=len).split(";")


def test_names():
    assert trace_chain(
        "py::A.f.<locals>.g:/my files/a:b.py", "RegExp:a+b", "JS:~get size /my files/a.js:3:14",
        "LazyCompile:*old file:///a.mjs:7", "Script:~ node:fs:1:1", "StubRoutines (1)",
        "Interpreter", "I2C/C2I adapters", "int[] p.K$1.m(int, p.K)") == [
            "A.f.<locals>.g", "get size", "old", "(anonymous)", "[interpreted Java]",
            "p.K$1.m(int, p.K)"]
    assert {row["source"] for row in top()} == {
        "/my files/a:b.py", "/my files/a.js:3", "/a.mjs:7", "node:fs:1", None}
    assert [row["function"] for row in top("--show", "*.mjs")] == ["old"]
    assert [row["caller"] for row in report_rows("--language", "callers", "m")] == [
        "[interpreted Java]"]
    query = perf_db("report", "--language", "--sql", "top").stdout
    assert "get size" in perf_db("query", "-", input=query).stdout.split("  ")


def test_a_change_of_tier_is_no_call():
    f, call = "JS:{}f /a.js:1:1".format, "Builtins_Call_ReceiverIsAny"
    assert trace_chain(f("~"), "OnStackReplacement", f("^"), f("*"), f("*"), call, f("~"),
                       "JS:~f /b.js:1:1") == ["f"] * 4
    assert {row["source"]: row["calls"] for row in top()} == {"/a.js:1": 3, "/b.js:1": 1}


def test_a_method_that_passes_its_call_on_was_not_called():
    assert trace_chain("void K.main()", "int A.size()", "ic_miss_stub", "int Right.size()",
                       "wrong_method_stub", "int Right.size()") == ["K.main()", "Right.size()"]
    assert {row["function"]: row["calls"] for row in top() if row["calls"]} == {
        "K.main()": 1, "Right.size()": 1}
