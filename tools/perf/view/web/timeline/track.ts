// SPDX-License-Identifier: GPL-2.0-or-later
// One thread's part of the timeline: its heading, and where each of its rows lies.
import { Lane, Thread } from "../api";
import { chosenThreads, threadName, withThreads } from "../selection";
import { go } from "../state";
import { button, div, element, hasModifier, span } from "../ui/dom";

export const HEADING = 22;
export const ROW = 16;
const FOLDED_CALLS = 22;
const FOLDED_EVENT = 7;
const PADDING = 3;
// In rows.
const LANE_GAP = 0.5;
const EVENT_KINDS = ["markers", "syscalls", "samples"] as const;

export type EventKind = typeof EVENT_KINDS[number];

export class Track {
  readonly root: HTMLElement;
  // Rows are only ever added, so that the tracks keep still while the view moves.
  private readonly eventRows = new Set<EventKind>();
  private readonly depths: number[] = [];
  private readonly nameButton: HTMLElement;
  private readonly foldButton: HTMLElement;
  top = 0;

  constructor(readonly thread: Thread, public isFolded: boolean, onFold: () => void) {
    this.foldButton = button(span("twisty"), "Fold or unfold this track", () => {
      this.isFolded = !this.isFolded;
      onFold();
    });
    this.foldButton.setAttribute("aria-label", `Unfold ${threadName(thread)}`);
    this.nameButton = element("button", {
      className: "thread", title: "Select this thread. With Shift, add it to the others",
      onclick: (event) => this.choose(event.shiftKey || hasModifier(event)),
    }, span("name", thread.comm ?? "thread"), " ", span("muted", String(thread.tid)));
    this.root = div("track", div("heading", this.foldButton, this.nameButton));
  }

  get rowHeight(): number {
    return this.isFolded ? Math.min(4, FOLDED_CALLS / this.rowsBefore(Infinity)) : ROW;
  }

  get eventHeight(): number {
    return this.isFolded ? FOLDED_EVENT : ROW;
  }

  // The heading of a folded track lies over its rows.
  get rowsTop(): number {
    return this.top + (this.isFolded ? PADDING : HEADING);
  }

  get height(): number {
    return Math.max(HEADING + PADDING, Math.ceil(this.callTop(Infinity, 0) - this.top) + 1);
  }

  makeRoomFor(lane: Lane): void {
    const number = lane.lane ?? 0;

    for (const kind of EVENT_KINDS) if (lane[kind]?.length) this.eventRows.add(kind);
    this.depths[number] = lane.calls.reduce(
      (most, [, , depth]) => Math.max(most, depth + 1), this.depths[number] ?? 0);
  }

  place(top: number): void {
    this.top = top;
    this.root.style.height = `${this.height}px`;
    this.root.classList.toggle("folded", this.isFolded);
    this.foldButton.setAttribute("aria-expanded", String(!this.isFolded));
    this.nameButton.setAttribute("aria-pressed", String(chosenThreads().includes(this.thread.tid)));
  }

  eventTop(kind: EventKind): number {
    const before = EVENT_KINDS.slice(0, EVENT_KINDS.indexOf(kind));

    return this.rowsTop +
      this.eventHeight * before.filter((other) => this.eventRows.has(other)).length;
  }

  callTop(lane: number, depth: number): number {
    return this.rowsTop + this.eventRows.size * this.eventHeight +
      (this.rowsBefore(lane) + depth) * this.rowHeight;
  }

  private rowsBefore(lane: number): number {
    return this.depths.slice(0, lane).reduce((sum, rows) => sum + rows + LANE_GAP, 0);
  }

  private choose(isAdded: boolean): void {
    const { tid } = this.thread;
    const chosen = chosenThreads();
    const others = chosen.filter((other) => other !== tid);

    if (isAdded) go(withThreads(chosen.includes(tid) ? others : [...others, tid]));
    else go(withThreads(chosen.includes(tid) && !others.length ? [] : [tid]));
  }
}
