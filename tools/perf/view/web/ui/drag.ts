// SPDX-License-Identifier: GPL-2.0-or-later

// Less movement than this is a click.
const SLACK = 4;

export interface Drag {
  move(event: PointerEvent): void;
  end?(): void;
  click?(event: PointerEvent): void;
}

// `begin` is called at each press of the main button.
export function onDrag(target: HTMLElement, begin: (event: PointerEvent) => Drag): void {
  target.onpointerdown = (first) => {
    if (first.button !== 0) return;

    const drag = begin(first);
    let hasMoved = false;

    target.setPointerCapture(first.pointerId);
    target.onpointermove = (event) => {
      hasMoved ||= Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) > SLACK;
      target.classList.toggle("dragging", hasMoved);
      if (hasMoved) drag.move(event);
    };
    target.onpointerup = target.onpointercancel = (event) => {
      target.onpointermove = target.onpointerup = target.onpointercancel = null;
      target.classList.remove("dragging");
      if (hasMoved) drag.end?.();
      else if (event.type === "pointerup") drag.click?.(event);
    };
  };
}
