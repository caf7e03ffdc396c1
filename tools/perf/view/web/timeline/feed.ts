// SPDX-License-Identifier: GPL-2.0-or-later
// Asks the server for what is on screen, with one request at a time.
import { ask, Axis, encode, Query, Timeline } from "../api";
import { Range } from "../selection";

const WIDEST = 4096;

export class Feed {
  // The whole run, which stands in for whatever `latest` does not cover.
  whole: Timeline | null = null;
  latest: Timeline | null = null;
  failure = "";
  private wanted: Query = {};
  private answered: Query | null = null;
  private isAsking = false;

  // `owner` is marked as busy while an answer is awaited.
  constructor(readonly axis: Axis, private readonly owner: Element,
    private readonly onAnswer: () => void) {}

  want({ from, to }: Range, width: number, threads: number[]): void {
    const query = {
      axis: this.axis.name, from, to, width: Math.min(WIDEST, Math.round(width)),
      threads: threads.join(","),
    };

    if (!query.width || encode(query) === encode(this.wanted)) return;
    this.wanted = query;
    if (!this.isAsking) this.catchUp();
  }

  // Whether `latest` is of the view that is wanted now.
  get isCurrent(): boolean {
    return this.answered === this.wanted;
  }

  private async catchUp(): Promise<void> {
    this.isAsking = true;
    this.owner.setAttribute("aria-busy", "true");
    while (!this.isCurrent) {
      const asked = this.wanted;

      try {
        this.whole ??= await ask("timeline",
          { ...asked, from: 0, to: this.axis.length, threads: null });
        this.latest = this.isInWhole(asked) ? this.whole : await ask("timeline", asked);
        this.failure = "";
      } catch (error) {
        this.failure = (error as Error).message;
      }
      this.answered = asked;
      this.onAnswer();
    }
    this.isAsking = false;
    this.owner.removeAttribute("aria-busy");
  }

  private isInWhole({ from, to, threads }: Query): boolean {
    return !this.latest && from === 0 && to === this.axis.length && String(threads).split(",")
      .every((id) => this.whole?.tracks.some(({ thread }) => String(thread) === id));
  }
}
