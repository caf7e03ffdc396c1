// SPDX-License-Identifier: GPL-2.0-or-later
// Zoom and search for a flame graph. Names are only ever read and written as text.
"use strict";

const LABELLED_PIXELS = 18;
const HINT = "Click a frame to zoom. / searches, Esc resets.";

/** @type {(parent: ParentNode, selector: string) => Element} */
const part = (parent, selector) => /** @type {Element} */ (parent.querySelector(selector));

// In depth-first order, so the root is first. It is at the bottom, or if inverted at the top.
const boxes = Array.from(part(document, "#frames").querySelectorAll("svg"), (element) => ({
  element,
  start: Number(element.dataset.start),
  cost: Number(element.dataset.cost),
  y: Number(element.getAttribute("y")),
  name: String(part(element, "text").textContent),
}));
const root = boxes[0];
let focused = root;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {object} properties
 * @param {string} style
 */
function addControl(parent, tag, properties, style) {
  const element = document.createElementNS("http://www.w3.org/1999/xhtml", tag);
  Object.assign(element, properties).style.cssText = style;
  return /** @type {HTMLElementTagNameMap[Tag]} */ (parent.appendChild(element));
}

const panel = addControl(part(document, "#controls"), "div", {}, "font: 12px sans-serif");
const details = addControl(panel, "div", { id: "details", textContent: HINT },
  "margin: 6px 0; overflow: hidden; white-space: nowrap; text-overflow: ellipsis");
const searchBox = addControl(panel, "input",
  { id: "search", placeholder: "Search (text or regular expression)" }, "width: 22em");
const resetButton = addControl(panel, "button", { id: "reset", textContent: "Reset" },
  "margin: 0 8px");
const matched = addControl(panel, "span", { id: "matched" }, "");

/** @param {typeof root} target */
function zoom(target) {
  focused = target;
  for (const frame of boxes) {
    const left = Math.max(frame.start, target.start);
    const right = Math.min(frame.start + frame.cost, target.start + target.cost);
    const share = (right - left) / target.cost;
    const { element } = frame;

    element.classList.toggle("hidden", share <= 0);
    if (share > 0) {
      element.classList.toggle("ancestor", Math.abs(frame.y - root.y) < Math.abs(target.y - root.y));
      element.classList.toggle("narrow", share * innerWidth < LABELLED_PIXELS);
      element.setAttribute("x", `${(100 * (left - target.start)) / target.cost}%`);
      element.setAttribute("width", `${100 * share}%`);
    }
  }
}

// C++ names are full of punctuation, so the text itself always matches too.
/** @type {(text: string) => (name: string) => boolean} */
function matcher(text) {
  try {
    const pattern = new RegExp(text);
    return (name) => name.includes(text) || pattern.test(name);
  } catch {
    return (name) => name.includes(text);
  }
}

/** @param {string} text */
function search(text) {
  const matches = matcher(text);
  let cost = 0;
  let countedUpTo = 0;

  for (const frame of boxes) {
    const match = text !== "" && matches(frame.name);

    frame.element.classList.toggle("match", match);
    // A match above another match is already counted.
    if (match && frame.start >= countedUpTo) {
      cost += frame.cost;
      countedUpTo = frame.start + frame.cost;
    }
  }
  matched.textContent = text && `Matched: ${((100 * cost) / root.cost).toFixed(2)}%`;
}

function reset() {
  searchBox.value = "";
  search("");
  zoom(root);
}

for (const frame of boxes) {
  frame.element.onclick = () => zoom(frame);
  frame.element.onmouseenter = () => {
    details.textContent = part(frame.element, "title").textContent;
  };
  frame.element.onmouseleave = () => (details.textContent = HINT);
}
searchBox.oninput = () => search(searchBox.value);
resetButton.onclick = reset;
addEventListener("resize", () => zoom(focused));
addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    reset();
  } else if (event.key === "/" && event.target !== searchBox) {
    event.preventDefault();
    searchBox.focus();
  }
});

document.documentElement.setAttribute("width", "100%");
zoom(root);
addEventListener("load", () => root.element.scrollIntoView({ block: "center" }));
