// SPDX-License-Identifier: GPL-2.0-or-later
// Puts the page together: the timeline above, and one of the other panes below.
import { ask, Trace } from "./api";
import { CallBar } from "./call_bar";
import { CallTree } from "./frames/call_tree";
import { FlameGraph } from "./frames/flame_graph";
import { FunctionsPane } from "./functions/pane";
import { frameControls, header } from "./header";
import { showHelp } from "./help";
import { isPartChosen, WHOLE_TRACE } from "./selection";
import { SqlConsole } from "./sql/console";
import { announce, go, onChange, text } from "./state";
import { TimelinePane } from "./timeline/pane";
import { crashBanner, tracePane } from "./trace_pane";
import { div, element, fill, focusWithin, hasModifier, isTyping } from "./ui/dom";
import { footer, setNotes, showNotes } from "./ui/notes";
import { emptyMessage, Pane } from "./ui/region";
import { splitter } from "./ui/splitter";
import { startTheme, toggleTheme } from "./ui/theme";
import { hideTooltip } from "./ui/tooltip";
import { undecidedRoot, updateUndecided } from "./undecided";

interface Tab {
  // Its name in the address. The first tab needs none.
  key: string;
  button: HTMLElement;
  pane: Pane;
}

function makeTabs(trace: Trace): Tab[] {
  const panes: [key: string, title: string, pane: Pane][] = [
    ["", "Flame graph", new FlameGraph()],
    ["tree", "Call tree", new CallTree()],
    ["functions", "Functions", new FunctionsPane(trace.has.calls)],
    ["sql", "SQL", new SqlConsole()],
    ["trace", "Trace", tracePane(trace)],
  ];

  return panes.map(([key, title, pane], i) => ({
    key,
    pane,
    button: element("button", {
      title: `${title} (${i + 1})`, attributes: { role: "tab" }, onclick: () => go({ pane: key }),
    }, title),
  }));
}

function showChosenTab(tabs: Tab[]): void {
  const chosen = tabs.find(({ key }) => key === text("pane")) ?? tabs[0];

  for (const tab of tabs) {
    tab.button.setAttribute("aria-selected", String(tab === chosen));
    tab.pane.root.hidden = tab !== chosen;
    if (tab !== chosen) tab.pane.updateHidden?.();
  }
  chosen.pane.update();
}

// Returns whether it used the key.
function onKey(event: KeyboardEvent, tabs: Tab[]): boolean {
  const tab = tabs[Number(event.key) - 1];

  if (tab) {
    go({ pane: tab.key });
    focusWithin(tab.pane.root);
  } else if (event.key === "/") document.getElementById("search")?.focus();
  else if (event.key === "?") showHelp();
  else if (event.key.toLowerCase() === "t") toggleTheme();
  else if (event.key === "Escape") go(isPartChosen() ? WHOLE_TRACE : { focus: null, search: null });
  else return false;
  return true;
}

function listenToKeys(tabs: Tab[], timeline: TimelinePane | undefined): void {
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || hasModifier(event) || document.querySelector("dialog")) return;
    if (isTyping(event)) {
      if (event.key === "Escape") (event.target as HTMLElement).blur();
    } else if (timeline?.onKey(event) || onKey(event, tabs)) {
      event.preventDefault();
    }
  });
}

function show(trace: Trace): void {
  const timeline = trace.axes.length ? new TimelinePane(trace) : undefined;
  const callBar = new CallBar((call) => timeline?.showCall(call));
  const tabs = makeTabs(trace);

  document.title = `${trace.name} – perf-db`;
  document.body.classList.toggle("sampled", !trace.has.calls);
  fill(document.body,
    header(trace, showHelp),
    crashBanner(trace, (thread, branch) => timeline?.showCallsUpTo(thread, branch)),
    timeline?.root ?? div("no-timeline", emptyMessage(trace.no_timeline ?? "")),
    timeline && splitter(timeline.root),
    callBar.root,
    div("tabs",
      element("div", { attributes: { role: "tablist" } }, ...tabs.map(({ button }) => button)),
      frameControls(trace)),
    element("main", {}, ...tabs.map(({ pane }) => pane.root)),
    footer, undecidedRoot);
  setNotes(document.body, trace);
  onChange(() => {
    hideTooltip();
    timeline?.update();
    callBar.update();
    if (trace.has.calls && Number(trace.info.undecided_calls)) updateUndecided();
    showChosenTab(tabs);
    showNotes();
  });
  listenToKeys(tabs, timeline);
  announce();
}

startTheme();
ask("trace").then(show, (error: Error) => fill(document.body, emptyMessage(error.message)))
  .finally(() => document.body.removeAttribute("aria-busy"));
