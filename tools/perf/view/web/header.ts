// SPDX-License-Identifier: GPL-2.0-or-later
// The top line, with the selection; and the controls that all panes share.
import { Trace } from "./api";
import { costWithUnit, METRIC_NAMES, position } from "./format";
import {
  chosenAxis, chosenRange, chosenThreads, threadName, withoutCall, withRange, withThreads,
} from "./selection";
import { go, isSet, onChange, text, texts } from "./state";
import { chip, choice, searchBox, toggle } from "./ui/controls";
import { button, Child, div, element, fill, span } from "./ui/dom";
import { toggleTheme } from "./ui/theme";

function selectionChips(trace: Trace): Child[] {
  const range = chosenRange();
  const axis = chosenAxis(trace)?.name ?? "time";
  const tids = chosenThreads();
  const width = range ? range.to - range.from : 0;
  const chips = [
    ...tids.map((tid) => {
      const thread = trace.threads.find((candidate) => candidate.tid === tid);

      return chip("thread", thread ? threadName(thread) : String(tid),
        () => withThreads(tids.filter((other) => other !== tid)));
    }),
    range && chip("range",
      `${costWithUnit(axis, width)} from ${position(axis, range.from, width / 10)}`,
      () => withRange(null)),
    isSet("call") && chip("call", `#${text("call")}`, withoutCall),
  ].filter(Boolean);

  return [
    ...chips.length ? chips : [span("muted", "Whole trace")],
    ...texts("hide").map((glob) => chip("hidden", glob,
      () => ({ hide: texts("hide").filter((other) => other !== glob) }))),
  ];
}

function icon(name: string, title: string, onclick: () => void): HTMLElement {
  const control = button(null, title, onclick);

  control.className = `icon ${name}`;
  control.setAttribute("aria-label", title);
  return control;
}

export function header(trace: Trace, showHelp: () => void): HTMLElement {
  const chips = element("div", { id: "selection", attributes: { "aria-live": "polite" } });

  onChange(() => fill(chips, ...selectionChips(trace)));
  return element("header", {},
    element("h1", {}, "perf-db"),
    element("span", { className: "file", title: `${trace.info.command_line ?? ""}` }, trace.name),
    chips,
    trace.events.length === 1 && span("muted", `Event ${trace.events[0]}`),
    choice("Event", "event", trace.events.length > 1 ?
      [["", "default"], ...trace.events.map((name): [string, string] => [name, name])] : []),
    choice("Axis", "axis", trace.axes.map(({ name }) => [name, name]),
      { from: null, to: null, view: null }),
    choice("Cost", "by", trace.metrics.map((name) => [name, METRIC_NAMES[name]]), { bucket: null }),
    icon("theme", "Light or dark (T)", toggleTheme),
    icon("help", "Keys and mouse (?)", showHelp));
}

export function frameControls(trace: Trace): HTMLElement {
  const hide: HTMLInputElement = element("input", {
    id: "hide", placeholder: "Hide frames", spellcheck: false,
    title: "A name or a glob, such as std::*. Enter charges those frames to their callers",
    onkeydown: (event) => {
      if (event.key !== "Enter" || !hide.value.trim()) return;
      go({ hide: [...new Set([...texts("hide"), hide.value.trim()])], focus: null });
      hide.value = "";
    },
  });
  const inlined = toggle("Inlined", "Give inlined functions frames of their own", "inline",
    { focus: null, language: null });

  if (!trace.has.inlines) {
    inlined.title = "This trace has no inlined functions. Build with -g, and export again";
    onChange(() => inlined.toggleAttribute("disabled", !isSet("inline")));
  }

  const language = trace.has.language && toggle("Language",
    "Show the functions of Python, JavaScript or Java in place of the runtime's", "language",
    { focus: null, root: null, function: null, inline: null });

  return div("actions", language, inlined, hide, searchBox());
}
