// SPDX-License-Identifier: GPL-2.0-or-later
// The part of an axis that is on show, which moves smoothly to where it is sent.
import { Range } from "../selection";

// The time in which it covers about two thirds of the way that is left.
const EASE_MILLISECONDS = 55;
// As a share of the width.
const NEAR_ENOUGH = 0.0005;

const wantsStillness = matchMedia("(prefers-reduced-motion: reduce)");

// The width changes by equal factors, about the point that both ranges have in the same place.
function between(here: Range, there: Range, progress: number): Range {
  const [width, goal] = [here.to - here.from, there.to - there.from];
  const next = width * (goal / width) ** progress;
  const share = Math.abs(goal / width - 1) < 1e-6 ? progress : (next - width) / (goal - width);
  const from = here.from + (there.from - here.from) * share;

  return { from, to: from + next };
}

export class Glide {
  shown: Range = { from: 0, to: 1 };
  goal: Range = this.shown;
  private lastStep: number | null = null;

  // `owner` is marked as busy during a move.
  constructor(private readonly owner: Element, private readonly onMove: () => void) {}

  jump(range: Range): void {
    this.shown = this.goal = range;
    this.onMove();
  }

  to(range: Range): void {
    this.goal = range;
    if (wantsStillness.matches) {
      this.jump(range);
    } else if (this.lastStep === null) {
      this.lastStep = performance.now();
      this.owner.setAttribute("aria-busy", "true");
      requestAnimationFrame(() => this.step());
    }
  }

  private step(): void {
    const now = performance.now();
    const elapsed = now - (this.lastStep ?? now);
    const { goal } = this;
    const next = between(this.shown, goal, 1 - Math.exp(-elapsed / EASE_MILLISECONDS));
    const distance = Math.abs(next.from - goal.from) + Math.abs(next.to - goal.to);

    if (distance > NEAR_ENOUGH * (goal.to - goal.from)) {
      this.shown = next;
      this.lastStep = now;
      requestAnimationFrame(() => this.step());
    } else {
      this.shown = goal;
      this.lastStep = null;
      this.owner.removeAttribute("aria-busy");
    }
    this.onMove();
  }
}
