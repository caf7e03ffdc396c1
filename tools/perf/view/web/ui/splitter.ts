// SPDX-License-Identifier: GPL-2.0-or-later
import { clamp, element } from "./dom";
import { onDrag } from "./drag";

const KEY_STEP = 40;
const STORAGE_KEY = "split";

// A handle that sets the height of the element above it. A double click hides that, or shows it.
export function splitter(above: HTMLElement): HTMLElement {
  const handle = element("div", {
    className: "splitter", tabIndex: 0,
    attributes: { role: "separator", "aria-label": "Height of the timeline" },
  });
  const resize = (height: number): void => {
    above.style.height = `${clamp((100 * height) / innerHeight, 0, 85)}vh`;
    sessionStorage.setItem(STORAGE_KEY, above.style.height);
  };

  above.style.height = sessionStorage.getItem(STORAGE_KEY) ?? "";
  onDrag(handle, (first) => {
    const height = above.offsetHeight;

    return { move: (event) => resize(height + event.clientY - first.clientY) };
  });
  handle.ondblclick = () => resize(above.offsetHeight ? 0 : innerHeight / 2);
  handle.onkeydown = ({ key }) => {
    if (key === "ArrowUp") resize(above.offsetHeight - KEY_STEP);
    if (key === "ArrowDown") resize(above.offsetHeight + KEY_STEP);
  };
  return handle;
}
