# SPDX-License-Identifier: GPL-2.0-or-later
"""The page of perf-db view, used as a person uses it: by mouse and keyboard."""
import json
from urllib.parse import parse_qs

ALT, CTRL, SHIFT = 1, 2, 8
KEY_CODES = {"Enter": 13, "Escape": 27, "Tab": 9}
# The page marks whatever is waiting for the server, or still moving.
SETTLED = """new Promise((resolve) => {
    let calmFrames = 0;
    const look = () => {
        calmFrames = document.querySelector('[aria-busy]') ? 0 : calmFrames + 1;
        if (calmFrames > 2) resolve(); else requestAnimationFrame(look);
    };
    look();
})"""


class Page:
    def __init__(self, browser, address):
        self.browser, self.address = browser, address

    def evaluate(self, expression):
        return self.browser.evaluate(expression)

    def settle(self):
        self.evaluate(SETTLED)

    def open(self, fragment=""):
        self.browser.load("Page.navigate", url="about:blank")
        self.browser.load("Page.navigate", url=f"{self.address}#{fragment}")
        self.settle()
        return self

    def reload(self):
        self.browser.load("Page.reload")
        self.settle()

    def back(self):
        self.evaluate("new Promise((resolve) => { onpopstate = () => resolve(); history.back(); })")
        self.settle()

    def state(self, key):
        return parse_qs(self.evaluate("location.hash")[1:]).get(key, [None])[0]

    def each(self, selector, function):
        """A JavaScript function's value for each element on show."""
        return self.evaluate(f"""[...document.querySelectorAll({json.dumps(selector)})]
            .filter((found) => found.offsetParent || found.offsetWidth).map({function})""")

    def texts(self, selector):
        return self.each(selector, "(found) => found.textContent")

    def text(self, selector):
        return " ".join(self.texts(selector))

    def rows(self, label):
        """The cells of a table. A function's is only its name."""
        return self.each(f'[aria-label="{label}"] .rows .row', """(row) => [...row.children].map(
            (cell) => (cell.querySelector('.function .name') ?? cell).textContent)""")

    def box(self, selector, text=None):
        """Of the first element on show that has the text."""
        box = self.evaluate(f"""(() => {{
            const text = {json.dumps(text)};
            const found = [...document.querySelectorAll({json.dumps(selector)})].find(
                (one) => one.offsetWidth !== 0 && (text === null || one.textContent === text));
            if (found?.tagName !== 'CANVAS') found?.scrollIntoView({{ block: 'nearest' }});
            return found?.getBoundingClientRect().toJSON();
        }})()""")
        assert box, f"there is no {selector} with {text}"
        return box

    def mouse(self, kind, x, y, **more):
        self.browser.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **more)

    def drag(self, start, end, modifiers=0):
        self.mouse("Moved", *start)
        self.mouse("Pressed", *start, button="left", clickCount=1, modifiers=modifiers)
        self.mouse("Moved", *end, button="left", modifiers=modifiers)
        self.mouse("Released", *end, button="left", clickCount=1, modifiers=modifiers)
        self.settle()

    def click_at(self, x, y):
        self.browser.click(x, y)
        self.settle()

    def click(self, selector, text=None):
        box = self.box(selector, text)
        self.click_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def press(self, key, modifiers=0, waits=True):
        for kind in "keyDown", "keyUp":
            self.browser.call("Input.dispatchKeyEvent", type=kind, key=key, modifiers=modifiers,
                              code=f"Key{key.upper()}" if len(key) == 1 else key,
                              windowsVirtualKeyCode=KEY_CODES.get(key, 0))
        if waits:
            self.settle()

    def type(self, selector, text):
        """In place of what it holds."""
        self.click(selector)
        self.evaluate("document.activeElement.select()")
        self.browser.type(text)
        self.settle()

    def tooltip_at(self, x, y):
        """Its title and its facts, or None."""
        self.mouse("Moved", x, y)
        parts = self.texts("#tooltip > .name, #tooltip dt, #tooltip dd")
        return {"title": parts[0], "note": self.text("#tooltip .note"),
                **dict(zip(parts[1::2], parts[2::2]))} if parts else None
