// SPDX-License-Identifier: GPL-2.0-or-later
// The line above a flame graph or a call tree: the frame in focus, and what can be done with it.
import { callCount, headline, percent } from "../format";
import { functionKey, withFunction } from "../selection";
import { go, isSet, texts } from "../state";
import { chip, toggle } from "../ui/controls";
import { button, div, fill, span } from "../ui/dom";
import { nameCell } from "../ui/grid";
import { describeMatches, Frame, Tree } from "./model";

export function openFunction(frame: Frame): void {
  if (frame.fn !== -1) go(withFunction(functionKey(frame.fn, frame)));
}

function hide({ name }: Frame): void {
  go({ hide: [...texts("hide"), name.replace(/[*?[]/g, "[$&]")], focus: null });
}

export class Toolbar {
  private readonly focus = div("focus");
  private readonly actions = div("actions");
  readonly root = div("toolbar", this.focus, this.actions,
    toggle("Inverted", "Go from where the cost is spent to the callers", "inverted",
      { focus: null }));

  show(tree: Tree, frame: Frame, matching: Set<Frame> | null): void {
    const top = tree.frames[0];
    const isFunction = frame.fn !== -1;

    fill(this.focus,
      isFunction && nameCell(frame.name, frame.dso),
      span("cost", headline(tree, frame.total)),
      isFunction && span("muted", percent(frame.total, tree.whole)),
      isFunction && frame.calls > 0 && span("muted", callCount(tree, frame.calls)),
      span("matched", describeMatches(tree, matching)));
    fill(this.actions,
      isFunction && button("Details", "Its callers, calls and source", () => openFunction(frame)),
      frame !== top && button("Make root", "Merge all calls of this function into one tree",
        () => go({ root: functionKey(frame.fn, frame), focus: null })),
      frame !== top && button("Hide", "Charge its cost to its callers", () => hide(frame)),
      isSet("root") && chip("root", top.name, () => ({ root: null, focus: null })));
  }

  // The root may be why there is no tree, so there must still be a way to remove it.
  showFailure(): void {
    fill(this.focus);
    fill(this.actions, isSet("root") && chip("root", "function", () => ({ root: null })));
  }
}
