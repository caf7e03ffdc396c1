// SPDX-License-Identifier: GPL-2.0-or-later
// Builds elements. A string always becomes a text node, so a name from a trace is never markup.

export type Child = Node | string | false | null | undefined;
type Tags = HTMLElementTagNameMap;
type Properties<Tag extends keyof Tags> = { attributes?: Record<string, string> } &
  Partial<Omit<Tags[Tag], "attributes" | "innerHTML" | "outerHTML">>;

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export function element<Tag extends keyof Tags>(
  tag: Tag,
  { attributes = {}, ...properties }: Properties<Tag>,
  ...children: Child[]
): Tags[Tag] {
  const made = Object.assign(document.createElement(tag), properties);

  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  fill(made, ...children);
  return made;
}

export function div(className: string, ...children: Child[]): HTMLDivElement {
  return element("div", { className }, ...children);
}

export function span(className: string, ...children: Child[]): HTMLSpanElement {
  return element("span", { className }, ...children);
}

export function button(label: Child, title: string, onclick: () => void): HTMLButtonElement {
  return element("button", { type: "button", title, onclick }, label);
}

// The first part that takes keys; or, while there is none, the parent itself.
export function focusWithin(parent: HTMLElement): void {
  parent.tabIndex = -1;
  (parent.querySelector<HTMLElement>("[tabindex], textarea") ?? parent).focus();
}

export function isTyping(event: KeyboardEvent): boolean {
  return event.target instanceof Element && event.target.matches("input, textarea, select");
}

export function hasModifier(event: KeyboardEvent | MouseEvent): boolean {
  return event.ctrlKey || event.metaKey || event.altKey;
}

export function clamp(value: number, lowest: number, highest: number): number {
  return Math.max(lowest, Math.min(highest, value));
}
