// SPDX-License-Identifier: GPL-2.0-or-later
import { button, div, element } from "./ui/dom";
import { factList } from "./ui/tooltip";

const SECTIONS: Record<string, [keys: string, action: string][]> = {
  Timeline: [
    ["W S, wheel", "Zoom"],
    ["A D, drag", "Pan"],
    ["Shift+wheel", "Scroll the tracks"],
    ["0", "Show the whole run"],
    ["F, double click", "Zoom to the selection"],
  ],
  Selection: [
    ["Click", "A call, or a thread's name"],
    ["Shift+drag", "A range; or drag on the ruler"],
    ["V", "The range in view"],
    ["← ↑ → ↓", "A neighbouring call"],
    ["Esc", "The whole trace"],
  ],
  Panes: [
    ["1 to 5", "Go to a pane"],
    ["/", "Search"],
    ["← ↑ → ↓", "Move among frames or rows"],
    ["Enter", "Open the function"],
    ["Ctrl+Enter", "Run the query"],
  ],
  Page: [
    ["Alt+←", "Undo the last step"],
    ["Drag the divider", "Resize the timeline"],
    ["T", "Light or dark"],
    ["?", "This list"],
  ],
};

export function showHelp(): void {
  const dialog: HTMLDialogElement = element("dialog", { attributes: { "aria-label": "Keys" } },
    div("sections", ...Object.entries(SECTIONS).map(
      ([title, keys]) => div("", element("h3", {}, title), factList(keys)))),
    button("Close", "Close (Esc)", () => dialog.close()));

  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}
