// SPDX-License-Identifier: GPL-2.0-or-later
// What choosing a call, a range, a thread or a function does to the state.
import { Axis, Listing, Name, Query, Row, Thread, Trace } from "./api";
import { Change, isSet, text, texts } from "./state";

export interface Range {
  from: number;
  to: number;
}

// These belong to one selection, and mean nothing in the next.
const LEFT_BEHIND: Change = { call: null, exact: null, focus: null, bucket: null };

export const WHOLE_TRACE: Change = { ...LEFT_BEHIND, from: null, to: null, tid: null };

// Without a view, the timeline goes to the call.
export function withCall(id: number | string): Change {
  return { ...WHOLE_TRACE, call: id, view: null };
}

export function withoutCall(): Change {
  return LEFT_BEHIND;
}

export function withRange(range: Range | null): Change {
  const [from, to] = range ? [Math.floor(range.from), Math.ceil(range.to)] : [];

  return { ...LEFT_BEHIND, from, to };
}

export function withThreads(tids: number[]): Change {
  return { ...LEFT_BEHIND, tid: tids };
}

export function chosenRange(): Range | null {
  const [from, to] = [parseFloat(text("from")), parseFloat(text("to"))];

  return from <= to ? { from, to } : null;
}

export function chosenThreads(): number[] {
  return texts("tid").map(Number);
}

export function isPartChosen(): boolean {
  return isSet("call") || isSet("from") || isSet("to") || isSet("tid");
}

export function chosenAxis(trace: Trace): Axis | undefined {
  return trace.axes.find((axis) => axis.name === text("axis")) ?? trace.axes[0];
}

export function threadName(thread: Thread): string {
  return `${thread.comm ?? "thread"} ${thread.tid}`;
}

export function isInlined(id: number, answer: Listing): boolean {
  return id > answer.last_symbol && !isSet("language");
}

// How the address names a function: by its id or, if that changes with the selection, by its name.
export function functionKey(id: number, { name, dso, inlined }: Name): string {
  return inlined || isSet("language") ? `${name}@${dso ?? ""}` : String(id);
}

export function keyOfRow(row: Row, name: string, answer: Listing): string {
  const id = Number(row.id);

  return functionKey(id, { name, dso: row.dso as string, inlined: isInlined(id, answer) });
}

export function withFunction(key: string): Change {
  return { pane: "functions", function: key, bucket: null };
}

export function functionQuery(key: string): Query {
  return /^-?\d+$/.test(key) ? { fn: key } : { name: key.replace(/@$/, "") };
}

// C++ names are full of punctuation, so the text itself matches as well as its pattern.
export function searchMatcher(): ((name: string) => boolean) | null {
  const wanted = text("search").trim().toLowerCase();
  const contains = (name: string): boolean => name.toLowerCase().includes(wanted);

  if (!wanted) return null;
  try {
    const pattern = new RegExp(text("search").trim(), "i");

    return (name) => contains(name) || pattern.test(name);
  } catch {
    return contains;
  }
}
