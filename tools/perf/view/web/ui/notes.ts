// SPDX-License-Identifier: GPL-2.0-or-later
// The warnings of all answers on show, at the foot of the page. Each is there once.
import { sentence } from "../format";
import { go } from "../state";
import { button, div, element, fill } from "./dom";

export interface Noted {
  notes: string[];
  estimated?: boolean;
}

const answers = new Map<HTMLElement, Noted>();

export const footer = element("footer", { className: "notes", attributes: { role: "status" } });

export function showNotes(): void {
  const shown = [...answers].filter(([owner]) => !owner.closest("[hidden]")).map(([, one]) => one);
  const distinct = new Set(shown.flatMap(({ notes }) => notes));

  fill(footer,
    shown.some(({ estimated }) => estimated) && div("note estimated",
      "The selection is large, so its costs and numbers of calls are estimated from stacks at " +
      "even steps.",
      button("Count exactly", "Read every branch of the selection", () => go({ exact: true }))),
    ...[...distinct].map((note) => div("note", sentence(note))));
}

// They count while `owner` is not hidden.
export function setNotes(owner: HTMLElement, { notes, estimated }: Noted): void {
  answers.set(owner, { notes, estimated });
  showNotes();
}
