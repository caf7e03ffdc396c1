// SPDX-License-Identifier: GPL-2.0-or-later
// Which functions have undecided calls in the selection. The panes are drawn again when it is known.
import { encode, rowsOf } from "./api";
import { counted } from "./format";
import { announce, chosenPart } from "./state";
import { Child, element, span } from "./ui/dom";
import { Region } from "./ui/region";

// By the function's id.
let counts = new Map<number, number>();
let countedPart = "";

const region = new Region("undecided", ({ functions }) => {
  counts = new Map(rowsOf(functions).map(({ id, calls }) => [Number(id), Number(calls)]));
  announce();
  return span("");
});

// It shows nothing, and is on the page only to be marked as busy.
export const undecidedRoot = element("div", { hidden: true }, region.root);

export function updateUndecided(): void {
  if (encode(chosenPart()) !== countedPart) counts.clear();
  countedPart = encode(chosenPart());
  region.ask(chosenPart());
}

export function undecidedCalls(fn: number): number {
  return counts.get(fn) ?? 0;
}

export function undecidedNote(fn: number): string {
  const calls = undecidedCalls(fn);

  return calls ? `This function has ${counted(calls, "undecided call")} in the selection` : "";
}

export function undecidedTag(fn: number): Child {
  return undecidedCalls(fn) > 0 &&
    element("span", { className: "tag undecided", title: undecidedNote(fn) }, "undecided");
}
