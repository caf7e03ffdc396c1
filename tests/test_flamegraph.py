# SPDX-License-Identifier: GPL-2.0-or-later
"""The picture as XML and in a real browser, and the folded stacks."""
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import need, perf_db
from support.browser import Browser
from support.handmade import CONTROL_NAME, HOSTILE_NAMES, from_stacks

SVG = "{http://www.w3.org/2000/svg}"
STACKS = {("main",): 100, ("main", "parse"): 100, ("main", "parse", "lex"): 200,
          ("main", "walk"): 100, ("main", "walk", "walk", "visit"): 500}
SHOWN_FRAMES = """Array.from(document.querySelectorAll('#frames > svg > rect'), (rect) => {
    const { x, y, width } = rect.getBoundingClientRect();
    return { name: rect.nextSibling.textContent, x, y, width, fill: getComputedStyle(rect).fill };
}).filter((frame) => frame.width > 0)"""


def draw(*flags):
    perf_db("report", "flamegraph", "-o", "flame.svg", *flags)
    frames = ElementTree.parse("flame.svg").find(f"{SVG}svg")
    return [(frame.find(f"{SVG}text").text, int(frame.get("data-cost"))) for frame in frames]


def folded(*flags):
    lines = perf_db("report", "flamegraph", "--folded", *flags).stdout.splitlines()
    return {tuple(stack.split(";")): int(cost) for stack, cost in (s.rsplit(" ", 1) for s in lines)}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    need("chromium")
    started = Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


def show(browser, stacks):
    from_stacks(stacks)
    draw()
    browser.open(Path("flame.svg"))


def shares(browser):
    frames = browser.evaluate(SHOWN_FRAMES)
    return [(frame["name"], round(100 * frame["width"] / frames[0]["width"])) for frame in frames]


def click(browser, name):
    frame = next(frame for frame in browser.evaluate(SHOWN_FRAMES) if frame["name"] == name)
    browser.click(frame["x"] + frame["width"] / 2, frame["y"] + 8)


def text_of(browser, element):
    return browser.evaluate(f"document.getElementById('{element}').textContent")


def test_zoom_and_reset(browser):
    show(browser, STACKS)
    whole = shares(browser)
    assert whole == [("all", 100), ("main", 100), ("parse", 30), ("lex", 20), ("walk", 60),
                     ("walk", 50), ("visit", 50)]
    click(browser, "parse")
    assert shares(browser) == [("all", 100), ("main", 100), ("parse", 100), ("lex", 67)]
    click(browser, "all")
    assert shares(browser) == whole
    click(browser, "visit")
    assert [share for _, share in shares(browser)] == [100] * 5
    browser.press("Escape")
    assert shares(browser) == whole


@pytest.mark.parametrize("text, names, share", [("walk", ["walk", "walk"], "60.00%"),
                                                ("^(lex|vis)", ["lex", "visit"], "70.00%"),
                                                ("(", [], "0.00%")])
def test_search(browser, text, names, share):
    show(browser, STACKS)
    before = browser.evaluate(SHOWN_FRAMES)
    browser.press("/")
    browser.type(text)
    assert [now["name"] for now in browser.evaluate(SHOWN_FRAMES) if now not in before] == names
    assert text_of(browser, "matched") == f"Matched: {share}"
    assert not browser.seen("Runtime.exceptionThrown")


def test_markup_in_names_stays_text(browser):
    show(browser, {(name,): 1 for name in [*HOSTILE_NAMES, CONTROL_NAME]})
    for name in HOSTILE_NAMES:
        click(browser, name)
        assert shares(browser) == [("all", 100), (name, 100)]
        assert text_of(browser, "details").startswith(name)
        browser.press("Escape")
    assert browser.evaluate("[typeof owned, document.querySelectorAll('script, img').length]") == [
        "undefined", 1]
    assert not browser.seen("Runtime.exceptionThrown")
    assert [event["request"]["url"] for event in browser.seen("Network.requestWillBeSent")] == [
        Path("flame.svg").resolve().as_uri()]


def test_folded_stacks_lose_no_cost():
    from_stacks(STACKS)
    assert folded() == STACKS
    assert folded("--depth", "2") == {("main",): 100, ("main", "parse"): 300, ("main", "walk"): 600}
    assert folded("--percent-limit", "40") == {("main",): 400, ("main", "walk"): 100,
                                               ("main", "walk", "walk", "visit"): 500}
    assert folded("walk") == {("walk",): 100, ("walk", "walk", "visit"): 500}


def test_folded_names_keep_to_their_frames():
    from_stacks({("a;b", "c\nd 5"): 7})
    assert folded() == {("a\\x3bb", "c\\x0ad 5"): 7}


def test_the_number_of_frames_is_bounded():
    from_stacks({(f"f{i}", f"g{j}"): 1 + j for i in range(150) for j in range(150)})
    frames = draw("--percent-limit", "0")
    assert 19000 < len(frames) <= 20000 and ("g149", 150) in frames and ("g0", 1) not in frames


def test_the_file_is_whole_private_and_no_database():
    from_stacks(STACKS)
    os.chmod("trace.db", 0o600)
    draw()
    drawn, files = Path("flame.svg").read_bytes(), os.listdir()
    assert os.stat("flame.svg").st_mode & 0o777 == 0o600
    perf_db("report", "flamegraph", "nothing", "-o", "flame.svg", status=1)
    assert "is a database" in perf_db("report", "flamegraph", "-o", "trace.db", status=1).stderr
    assert "No space" in perf_db("report", "flamegraph", "-o", "/dev/full", status=1).stderr
    assert Path("flame.svg").read_bytes() == drawn and os.listdir() == files
