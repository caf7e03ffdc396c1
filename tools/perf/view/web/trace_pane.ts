// SPDX-License-Identifier: GPL-2.0-or-later
// How the trace was made, what it lacks, and its threads.
import { Row, rowsOf, Thread, Trace } from "./api";
import { baseName } from "./format";
import { withThreads } from "./selection";
import { go } from "./state";
import { button, div, element, span } from "./ui/dom";
import { Grid } from "./ui/grid";
import { Pane } from "./ui/region";
import { factList } from "./ui/tooltip";

const SIGNALS: Record<string, string | undefined> = {
  3: "SIGQUIT", 4: "SIGILL", 5: "SIGTRAP", 6: "SIGABRT", 7: "SIGBUS", 8: "SIGFPE", 11: "SIGSEGV",
  24: "SIGXCPU", 25: "SIGXFSZ", 31: "SIGSYS",
};

function describeCrash(crash: Row): string {
  return [
    `in ${crash.symbol ?? `0x${crash.ip_hex}`}`,
    crash.file && `at ${baseName(String(crash.file))}:${crash.line}`,
    crash.fault_address_hex && `on address 0x${crash.fault_address_hex}`,
    `(thread ${crash.tid})`,
  ].filter(Boolean).join(" ");
}

export function crashBanner(trace: Trace,
  showEnd: (thread: number, branch: number) => void): HTMLElement {
  return div("notes",
    ...rowsOf(trace.crashes).map((crash) => div("note crash",
      element("strong", {}, SIGNALS[`${crash.signal}`] ?? `Signal ${crash.signal}`),
      span("", ` ${describeCrash(crash)}`),
      Boolean(crash.last_branch) && button("Show the last calls", "Go to the end of its thread",
        () => showEnd(Number(crash.thread_id), Number(crash.last_branch))))));
}

export function tracePane(trace: Trace): Pane {
  const threads = new Grid<Thread>("Threads", { choose: ({ tid }) => go(withThreads([tid])) });
  const facts = factList(Object.entries(trace.info).filter(([key]) => key !== "cache_key").map(
    ([key, value]) => [key.replace(/_/g, " "), `${value}`]));

  threads.show([
    { title: "Thread", width: "1fr", cell: ({ comm }) => span("name", comm) },
    { title: "tid", width: 90, isNumber: true, cell: ({ tid }) => String(tid) },
    { title: "pid", width: 90, isNumber: true, cell: ({ pid }) => String(pid) },
  ], trace.threads);
  facts.tabIndex = 0;
  return { root: div("pane trace", facts, threads.root), update: () => undefined };
}
