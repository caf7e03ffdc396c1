# SPDX-License-Identifier: GPL-2.0-or-later
"""The page of perf-db view in a real browser, against answers from SQL."""
import contextlib
import re
import shutil
import sqlite3

import pytest

from support import (BTS, ROOT, compile_program, export, need, perf_db, record, scalar,
                     sqlite_workload)
from support.browser import Browser
from support.handmade import HOSTILE_NAMES, from_stacks
from support.page import CTRL, SHIFT, Page
from support.sampling import need_sampling
from support.view import Server, serve

TRACKS, FLAMES = ".timeline .scroller > canvas", ".graph-region canvas"
FLAME_ROW = 18
OUTLIER = "SELECT id FROM calls_view WHERE symbol = 'serve' ORDER BY insn_count DESC"
WORKER = "SELECT tid FROM calls_view WHERE symbol = 'worker'"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    need("chromium")
    started = Browser(tmp_path_factory.mktemp("profile"))
    started.call("Emulation.setDeviceMetricsOverride", width=1280, height=800,
                 deviceScaleFactor=1, mobile=False)
    yield started
    started.close()


@pytest.fixture(autouse=True)
def no_script_errors(browser):
    set_motion(browser, "reduce")
    yield
    assert not browser.seen("Runtime.exceptionThrown")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_program("workers.c", "-O1", "-g", "-static", "-pthread",
                           output=tmp_path_factory.mktemp("workers") / "workers")


@pytest.fixture(scope="module")
def db(program):
    record(program, output=program.with_name("perf.data"))
    return export(recording=program.with_name("perf.data"), output=program.with_name("trace.db"))


@pytest.fixture(scope="module")
def page(browser, program, db):
    with serve(program.with_name("trace.db")) as server:
        yield Page(browser, server.address)


@pytest.fixture
def view(browser):
    """Serves another trace, and opens it."""
    with contextlib.ExitStack() as servers:
        yield lambda *flags, at="": Page(
            browser, servers.enter_context(Server("--no-browser", *flags)).address).open(at)


def set_motion(browser, wish):
    """Without a graphics card, smooth motion is costly to draw."""
    browser.call("Emulation.setEmulatedMedia",
                 features=[{"name": "prefers-reduced-motion", "value": wish}])


def number(text):
    return int(re.search(r"\d[\d,]*", text)[0].replace(",", ""))


def cost_of(db, call):
    return scalar(db, "SELECT insn_count FROM calls WHERE id = ?", call)


def total_of(db, name):
    return scalar(db, "SELECT total_insns FROM functions_view WHERE name = ?", name)


def shown_cost(page):
    return number(page.text(".toolbar .cost"))


def in_view(page):
    """The address follows a moment after the view; choosing what is in view shows it at once."""
    page.press("v")
    return [float(end) for end in page.state("view").split(",")]


def find_in_tracks(page, title, share=0.5):
    """Moves the mouse down the tracks until it is on something of that title."""
    box = page.box(TRACKS)
    x = box["x"] + share * box["width"]
    for y in range(int(box["top"]) + 30, int(box["bottom"]), 14):
        if (tooltip := page.tooltip_at(x, y)) and tooltip["title"].startswith(title):
            return x, y, tooltip
    pytest.fail(f"the timeline has no {title}")


def flame_at(page, depth, share=0.5):
    box = page.box(FLAMES)
    return box["x"] + share * box["width"], box["y"] + (depth + 0.5) * FLAME_ROW


def is_striped(page, x, y, canvas=TRACKS):
    return page.evaluate(f"""[-4, 4].some((down) => {{
        const canvas = document.querySelector('{canvas}');
        const {{ left, top }} = canvas.getBoundingClientRect();
        const row = canvas.getContext('2d').getImageData({x} - left, {y} - top + down, 12, 1);
        return new Set(new Uint32Array(row.data.buffer)).size > 2;
    }})""")


def ask_sql(page, sql, waits=True):
    page.type("#editor", sql)
    page.press("Enter", CTRL, waits=waits)
    return page.texts(".results td")


def test_a_call_scopes_every_pane_and_back_and_reload_work(page, db):
    call, whole = scalar(db, OUTLIER), scalar(db, "SELECT sum(self_insns) FROM functions")
    page.open(f"call={call}").press("Escape")
    assert (page.text("#selection"), shown_cost(page)) == ("Whole trace", whole)
    x, y, tooltip = find_in_tracks(page, "serve")
    assert tooltip["Call"] == f"#{call}"
    page.click_at(x, y)
    assert shown_cost(page) == cost_of(db, call)
    assert page.texts(".call nav a")[-2:] == ["worker", "serve"]
    page.click("[role=tab]", "Functions")
    page.reload()
    assert [row[0] for row in page.rows("Functions")] == ["spin", "serve"]
    assert find_in_tracks(page, "serve") == (x, y, tooltip), "the view is kept too"
    page.press("4")
    assert ask_sql(page, "SELECT sum(self_insns) FROM functions") == [str(cost_of(db, call))]
    for _ in range(4):
        page.back()
    assert (page.text("#selection"), shown_cost(page)) == ("Whole trace", whole)
    assert all(event["request"]["url"].startswith(page.address)
               for event in page.browser.seen("Network.requestWillBeSent"))


def test_arrow_keys_go_from_call_to_call(page, db):
    call = scalar(db, OUTLIER)
    parent = scalar(db, "SELECT parent_id FROM calls WHERE id = ?", call)
    following = scalar(db, "SELECT min(id) FROM calls WHERE parent_id = ? AND id > ?", parent, call)
    child = scalar(db, "SELECT id FROM calls WHERE parent_id = ?", call)
    page.open(f"call={call}")
    for key, expected in ("Down", child), ("Up", call), ("Right", following), ("Up", parent):
        page.press(f"Arrow{key}")
        assert page.state("call") == str(expected)
    assert shown_cost(page) == cost_of(db, parent)


def test_a_thread_and_a_range(page, db):
    tid = scalar(db, WORKER)
    page.open("pane=sql&axis=branches")
    page.click(".thread-bar nav button", f"workers {tid}")
    page.click(".track .thread", f"workers {tid}")
    assert ask_sql(page, "SELECT DISTINCT tid FROM calls_view WHERE id") == [str(tid)]
    page.click("#selection button")
    box = page.box(TRACKS)
    page.drag(*[(box["x"] + box["width"] * share, box["y"] + 40) for share in (0.5, 0.25)], SHIFT)
    branches = scalar(db, "SELECT max(id) FROM samples")
    chosen = [int(page.state(end)) for end in ("from", "to")]
    assert chosen == pytest.approx([branches / 4, branches / 2], abs=branches / 500)
    assert [int(end) for end in ask_sql(page, "SELECT min(id), max(id) FROM samples WHERE id")
            ] == pytest.approx(chosen, abs=2)


def test_wheel_drag_and_keys_move_the_view(page):
    set_motion(page.browser, "no-preference")
    _, length = in_view(page.open("pane=trace"))
    box = page.box(TRACKS)
    x, y = box["x"] + box["width"] / 4, box["y"] + 40
    page.mouse("Wheel", x, y, deltaX=0, deltaY=-200)
    page.settle()
    start, end = in_view(page)
    assert end - start < length / 2
    assert start + (end - start) / 4 == pytest.approx(length / 4, rel=0.01), "under the mouse"
    page.drag((x, y), (x - box["width"] / 10, y))
    assert in_view(page) == pytest.approx([at + (end - start) / 10 for at in (start, end)], 0.01)
    for key, signs in ("w", (1, -1)), ("d", (1, 1)), ("a", (-1, -1)), ("s", (-1, 1)):
        before = [float(at) for at in page.state("view").split(",")]
        page.press(key)
        assert all(sign * (now - old) > 0 for sign, now, old in zip(signs, in_view(page), before))
    page.press("0")
    assert in_view(page) == [0, length]


def test_system_calls_and_markers(page, db):
    start, end = db.execute("SELECT time, time + duration FROM syscalls WHERE name GLOB '*sleep'"
                            ).fetchone()
    origin = page.open().evaluate("fetch('api/trace').then((r) => r.json())")["axes"][0]["origin"]
    page.open(f"view={start - int(origin)},{end - int(origin)}")
    tooltip = find_in_tracks(page, "clock_nanosleep")[2]
    assert float(tooltip["Duration"].split()[0]) == pytest.approx((end - start) / 1e6, rel=0.01)
    middle = (start + end) // 2 - int(origin)
    page.open(f"from={middle}&to={middle + 10**6}&by=branches&pane=functions")
    assert page.text(".toolbar .cost") == "1.00 ms" and "shown is time" in page.text("footer")
    assert "No branch was taken" in page.text(".source .empty")
    at = scalar(db, "SELECT time FROM markers") - int(origin)
    page.open(f"view={at - 1000},{at + 1000}")
    assert find_in_tracks(page, "prepared")[2]["note"] == "Marker"


def test_what_is_finer_than_the_clock_says_so(page, db):
    call, name = db.execute("""SELECT id, symbol FROM calls_view WHERE call_time = return_time
                               AND branch_count > 1 AND flags = ''""").fetchone()
    assert find_in_tracks(page.open(f"call={call}"), name)[2]["Duration"] == "under one clock tick"
    assert "exact ends" not in page.text("footer")
    page.press("v")
    assert "exact ends" in page.text("footer")


def test_flame_graph(page, db):
    worker = total_of(db, "worker")
    page.open("root=worker")
    assert number(page.tooltip_at(*flame_at(page, 2))["Total"]) == scalar(
        db, "SELECT total_insns FROM call_edges_view WHERE caller = 'serve' AND callee = 'spin'")
    page.click_at(*flame_at(page, 1))
    assert (page.text(".focus .name"), shown_cost(page)) == ("serve", total_of(db, "serve"))
    page.click(".toolbar button", "Hide")
    assert (page.tooltip_at(*flame_at(page, 1))["title"], shown_cost(page)) == ("spin", worker)
    page.click(".actions button", "Inlined")
    page.press("/")
    page.browser.type("^ST.r")
    share = re.search(r"([\d.]+)%", page.text(".matched"))[1]
    stir = scalar(db, "SELECT total_insns FROM inlined_view WHERE name = 'stir'")
    assert float(share) == pytest.approx(100 * stir / total_of(db, "spin"), abs=0.5)


def test_call_tree_inverted_by_keyboard(page, db):
    page.open("inverted=1").press("2")
    assert [number(page.rows("Call tree")[1][0]), page.rows("Call tree")[1][3]] == [
        total_of(db, "spin"), "spin"]
    callers = {row[3]: number(row[0]) for row in reversed(page.rows("Call tree"))}
    for caller, cost in db.execute(
            "SELECT caller, total_insns FROM call_edges_view WHERE callee = 'spin'"):
        assert callers[caller] == cost
    for key in "ArrowDown", "ArrowLeft":
        page.press(key)
    assert "prepare" not in [row[3] for row in page.rows("Call tree")[:4]]
    page.press("Enter")
    assert page.text(".details h2") == "spin"


def test_functions_sort_and_search(page, db):
    page.open("pane=functions")
    for title, cell, column in ("Self", 1, "self_insns"), ("Calls", 4, "calls"):
        if title != "Self":
            page.click("[role=columnheader] button", title)
        assert [(number(row[cell]),) for row in page.rows("Functions")[:10]] == db.execute(
            f"SELECT {column} FROM functions ORDER BY 1 DESC LIMIT 10").fetchall()
    page.type("#search", "^(serve|spin|prepare)$")
    for expected in ["prepare", "serve", "spin"], ["spin", "serve", "prepare"]:
        page.click("[role=columnheader] button", "Function")
        assert [row[0] for row in page.rows("Functions")] == expected


def test_from_a_function_to_its_line_and_its_outlier(page, db):
    page.open("pane=functions")
    line, executions = db.execute("""SELECT line, executions FROM lines_view
                                     WHERE function = 'spin' ORDER BY insns DESC""").fetchone()
    row = next(row for row in page.rows("Source") if row[-2] == str(line))
    assert number(row[1]) == executions
    source = (ROOT / "tests/programs/workers.c").read_text().splitlines()
    assert row[-1].startswith(source[line - 1])
    assert [(row[0], number(row[1]), number(row[2])) for row in page.rows("Callers")] == db.execute(
        """SELECT caller, calls, total_insns FROM call_edges_view
           WHERE callee = 'spin' ORDER BY 3 DESC""").fetchall()
    page.click("[aria-label=Callers] .name", "serve")
    assert [row[0] for row in page.rows("Callees")] == ["spin"]
    assert page.each(".bars :enabled", "(bar) => parseInt(bar.ariaLabel)") == [19, 1]
    page.click(".bars button:last-child")
    call = scalar(db, OUTLIER)
    assert page.rows("Costliest calls") == [[f"#{call}", "worker", f"{cost_of(db, call):,}"]]
    page.click(".histogram a")
    assert find_in_tracks(page, "serve")[2]["Call"] == f"#{call}"


def test_functions_of_one_name_stay_apart_among_inlined_ones(view, program, db):
    shutil.copy(program.with_name("trace.db"), "trace.db")
    with sqlite3.connect("trace.db") as changed:
        changed.execute("UPDATE symbols SET name = 'serve' WHERE name = 'prepare'")
    page = view(at="pane=functions&inline=1&search=^(serve|stir)$&sort=total")
    for row, name in ("2", "serve"), ("4", "prepare"):
        page.click(f"[aria-label=Functions] [aria-rowindex='{row}'] .name")
        assert shown_cost(page) == total_of(db, name)
    page.click("[aria-label=Functions] .function:has(.tag) .name", "stir")
    assert "inlined" in page.text(".calls-region .empty")


def test_says_what_a_function_s_figures_leave_out(view, program, db):
    shutil.copy(program.with_name("trace.db"), "trace.db")
    with sqlite3.connect("trace.db") as changed:
        changed.executescript("""UPDATE symbols SET name = 'stir' WHERE name = 'serve';
                                 UPDATE symbols SET name = 'stir.part.0' WHERE name = 'prepare'""")
    notes = view(at="pane=functions&function=stir").text("footer")
    assert "'stir' was also inlined" in notes and "also made 'stir.part.0' of 'stir'" in notes


def test_sql_console(page, db):
    page.open("pane=sql")
    assert page.each(".cookbook button", "(button) => button.title") == re.findall(
        r"(?ms)^```sql\n(?!ATTACH)(.*?)\n```", (ROOT / "Documentation/cookbook.md").read_text())
    assert {"calls_view", "functions"} <= set(page.texts(".schema summary"))
    page.click(".cookbook button", "The cost of each library")
    assert page.texts(".results td") == [
        str(value) for row in db.execute(page.state("sql")) for value in row]
    ask_sql(page, "SELECT nothing")
    assert "syntax error" in page.text(".sql-region .empty")
    ask_sql(page, ENDLESS, waits=False)
    page.click(".console button", "Cancel")
    assert "cancelled" in page.text(".sql-region .empty")
    calls = ask_sql(page, OUTLIER)
    assert calls == [str(call) for call, in db.execute(OUTLIER)]
    page.click(".results a")
    assert find_in_tracks(page, "serve")[2]["Call"] == f"#{calls[0]}"
    assert page.texts(".results td") == calls


def test_a_hidden_pane_drops_its_outdated_question(page):
    page.open("pane=trace").evaluate("""{
        const real = fetch;
        signals = [];
        fetch = (url, options) => url.startsWith('api/graph') ?
            new Promise(() => signals.push(options.signal)) : real(url, options);
    }""")
    dropped = "signals.map((signal) => signal.aborted)"
    for key in "12":
        page.press(key, waits=False)
    assert page.evaluate(dropped) == [False, False]
    page.press("v", waits=False)
    assert page.evaluate(dropped) == [True, True, False]


def test_the_theme_is_kept(page):
    background = "getComputedStyle(document.body).backgroundColor"
    before = page.open("pane=trace").evaluate(background)
    page.press("t")
    page.reload()
    assert page.evaluate(background) != before


def test_an_address_that_makes_no_sense(page):
    page.open("call=99999999&view=9,x&pane=nowhere&axis=time&focus=,,&search=(")
    assert "99999999" in page.text(".call-region .empty")
    page.click("#selection button")
    assert shown_cost(page) > 0


def test_bts_has_branches_as_its_axis(view, program):
    record(program, event=BTS)
    db = export()
    call, own, spanned = db.execute("SELECT id, branch_count, return_id - call_id FROM calls_view"
                                    " WHERE symbol = 'main'").fetchone()
    assert own < spanned, "the other thread's branches lie within it"
    tooltip = find_in_tracks(view("-i", "perf.data", at=f"call={call}"), "main")[2]
    assert tooltip["Length"] == f"{own:,} branches"


def test_undecided_calls_and_gaps_look_different(view, program, db):
    shutil.copy(program.with_name("trace.db"), "trace.db")
    call = scalar(db, OUTLIER)
    with sqlite3.connect("trace.db") as changed:
        changed.execute("UPDATE calls SET flags = 8 WHERE id = ?", [call])
        changed.execute("""INSERT INTO trace_errors (thread_id, sample_id, time, kind, message)
                           SELECT thread_id, call_id, call_time, 'lost-data', 'a hole'
                           FROM calls_view WHERE symbol = 'prepare'""")
    page = view(at=f"call={call}")
    x, y, tooltip = find_in_tracks(page, "serve")
    assert "Undecided" in tooltip["note"] and "Undecided" in page.text(".call .tag")
    assert is_striped(page, x, y)
    assert not is_striped(page, *find_in_tracks(page, "start_thread")[:2])
    at = scalar(db, "SELECT call_id FROM calls_view WHERE symbol = 'prepare'")
    page.open(f"axis=branches&view={at - 100},{at + 100}")
    assert find_in_tracks(page, "Gap")[2]["note"] == "a hole"


def test_functions_with_undecided_calls_are_marked(view):
    record(compile_program("undecided.c", "-O1", "-static", "-pthread"), "busy",
           flags=["--no-stack-hints"])
    db = export()
    (name, calls), = db.execute(
        "SELECT symbol, count(*) FROM calls_view WHERE flags GLOB '*undecided' GROUP BY 1")
    page = view("-i", "perf.data", at=f"root={name}")
    assert f" {calls} undecided calls" in page.tooltip_at(*flame_at(page, 0))["note"]
    assert is_striped(page, *flame_at(page, 0), FLAMES)
    assert not is_striped(page, *flame_at(page.open("root=busy"), 0), FLAMES)
    main, busy = (scalar(db, "SELECT id FROM calls_view WHERE symbol = ?", function)
                  for function in ("main", "busy"))
    marked = ".function:has(.undecided) > .name"
    for pane in "tree", "functions":
        assert set(page.open(f"pane={pane}&call={main}").texts(marked)) == {name}
    assert not page.open(f"pane=functions&call={busy}").texts(marked)
    assert len(page.open(f"pane=functions&function={name}").texts(".histogram .undecided")) == calls


def test_an_estimate_says_so_until_it_is_counted(view):
    need("sqlite3")
    record(*sqlite_workload(8000))
    perf_db("export", "--compact")
    whole = scalar(sqlite3.connect("trace.db"), "SELECT sum(self_insns) FROM functions")
    page = view(at="axis=branches&from=0&to=1e12&root=sqlite3VdbeExec")
    assert re.search(r"about .* instructions.*about .* calls", page.text(".focus"))
    page.click(".toolbar .chip button")
    page.click("footer button", "Count exactly")
    assert page.text(".toolbar .cost") == f"{whole:,} instructions"
    assert "estimated" not in page.text("footer")


def test_a_crash(view, program):
    record(program, "crash", flags=["--core", "core"], status=None)
    db = export(recording="core")
    line, tid = db.execute("SELECT line, tid FROM crash_view").fetchone()
    page = view("-i", "core")
    assert page.text(".crash").startswith(
        f"SIGSEGV in main at workers.c:{line} on address 0x2 (thread {tid})")
    page.click(".crash button")
    call, name, start, end = db.execute("""SELECT id, symbol, call_id, return_id FROM calls_view
                                           WHERE tid = ? ORDER BY id DESC""", [tid]).fetchone()
    left, right = in_view(page)
    page.press("Escape")
    share = ((start + end) / 2 - left) / (right - left)
    assert right - left < 1000 and find_in_tracks(page, name, share)[2]["Call"] == f"#{call}"


def test_a_sampled_recording(view):
    need_sampling()
    perf_db("record", "-e", "cpu-clock:u", "-g", "--", "sh", "-c",
            "i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done")
    db = export()
    page = view("-i", "perf.data")
    assert shown_cost(page) == scalar(db, "SELECT sum(period) FROM samples")
    assert "Event cpu-clock" in page.text("header")
    page.press("3")
    assert number(page.rows("Functions")[0][1]) == scalar(
        db, "SELECT max(self_period) FROM functions")
    assert "perf-db run" in page.text(".calls-region .empty")


def test_a_database_without_the_newer_tables(view, program, db):
    shutil.copy(program.with_name("trace.db"), "trace.db")
    sqlite3.connect("trace.db").executescript("".join(f"DROP TABLE {table};" for table in (
        "lines inlines inline_calls blocks syscalls syscall_totals last_stacks event_totals".split()
    )) + "INSERT INTO selected_events (name) VALUES ('psb'), ('cbr')")
    page = view(at=f"pane=functions&call={scalar(db, OUTLIER)}")
    assert find_in_tracks(page, "serve") and page.rows("Callers")[0][0] == "serve"
    assert "export" in page.text(".source .empty") and not page.texts("[name=event]")


def test_a_timeline_without_calls_says_how_to_get_them(view, program, db):
    export("--totals-only", recording=program.with_name("perf.data"))
    assert "without --totals-only" in view().text("footer")


def test_language_frames(view):
    handmade = from_stacks({("main", "py::order:/a.py", "eval", "py::price:/a.py", "eval"): 30,
                            ("main", "py::order:/a.py", "eval"): 5})
    handmade.executescript("UPDATE dsos SET short_name = '[JIT] tid 70'")
    page = view(at="pane=functions")
    page.click(".actions button", "Language")
    assert [row[:2] for row in page.rows("Functions")][:2] == [["price", "30"], ["order", "5"]]
    assert page.rows("Callers")[0][0] == "order"


def test_names_stay_text(view):
    from_stacks({(name,): 10 + i for i, name in enumerate(HOSTILE_NAMES)})
    page = view()
    assert page.tooltip_at(*flame_at(page, 1))["title"] in HOSTILE_NAMES
    page.press("2")
    assert [row[3] for row in page.rows("Call tree")[1:]] == HOSTILE_NAMES[::-1]
    page.press("3")
    for name in HOSTILE_NAMES:
        page.click("[aria-label=Functions] .name", name)
        assert page.text(".details h2") == name
    page.press("4")
    assert ask_sql(page, "SELECT name FROM symbols") == HOSTILE_NAMES
    assert page.evaluate("[typeof owned, document.querySelectorAll('body :is(script, img)').length]"
                         ) == ["undefined", 0]
