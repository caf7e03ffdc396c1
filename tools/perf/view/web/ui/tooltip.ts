// SPDX-License-Identifier: GPL-2.0-or-later
import { Child, clamp, div, element, fill } from "./dom";

const MARGIN = 14;
const tooltip = element("div", { id: "tooltip", hidden: true, attributes: { role: "tooltip" } });

export type Fact = [label: string, value: Child] | false;

export function factList(facts: Fact[]): HTMLElement {
  const known = facts.filter((fact): fact is Exclude<Fact, false> => Boolean(fact && fact[1]));

  return element("dl", {}, ...known.flatMap(([label, value]) => [
    element("dt", {}, label),
    element("dd", {}, value),
  ]));
}

export function showTooltip(event: MouseEvent, title: string, facts: Fact[], note?: Child): void {
  fill(tooltip, div("name", title), factList(facts), note && div("note", note));
  document.body.append(tooltip);
  tooltip.hidden = false;

  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const fitsBelow = event.clientY + height + 2 * MARGIN < innerHeight;
  const x = clamp(event.clientX + MARGIN, 0, innerWidth - width - MARGIN);
  const y = fitsBelow ? event.clientY + MARGIN : event.clientY - MARGIN - height;

  tooltip.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px)`;
}

export function hideTooltip(): void {
  tooltip.hidden = true;
}
