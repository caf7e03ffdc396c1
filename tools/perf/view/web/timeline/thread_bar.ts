// SPDX-License-Identifier: GPL-2.0-or-later
// Names every thread, since one deep stack can push the other tracks out of sight.
import { threadName } from "../selection";
import { button, div, element } from "../ui/dom";
import { Track } from "./track";

export class ThreadBar {
  readonly root: HTMLElement;
  private readonly buttons: HTMLElement[];
  private readonly foldButton: HTMLElement;

  constructor(private readonly tracks: Track[], scrollTo: (track: Track) => void,
    onFold: () => void) {
    this.buttons = tracks.map(
      (track) => button(threadName(track.thread), "Scroll to its track", () => scrollTo(track)));
    this.foldButton = button("", "Folded tracks are small enough to see many at once", () => {
      const isFolded = !this.isAllFolded();

      tracks.forEach((track) => (track.isFolded = isFolded));
      onFold();
    });
    this.root = div("thread-bar",
      element("nav", { attributes: { "aria-label": "Tracks" } }, ...this.buttons), this.foldButton);
    this.root.hidden = tracks.length < 2;
  }

  show(onScreen: Track[]): void {
    const action = this.isAllFolded() ? "Unfold all" : "Fold all";

    this.tracks.forEach((track, i) => {
      const isCurrent = String(onScreen.includes(track));

      if (this.buttons[i].getAttribute("aria-current") !== isCurrent) {
        this.buttons[i].setAttribute("aria-current", isCurrent);
      }
    });
    if (this.foldButton.textContent !== action) this.foldButton.textContent = action;
  }

  private isAllFolded(): boolean {
    return this.tracks.every(({ isFolded }) => isFolded);
  }
}
