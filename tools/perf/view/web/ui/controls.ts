// SPDX-License-Identifier: GPL-2.0-or-later
// Controls that change the state, and follow it.
import { addressWith, amend, Change, go, isSet, Key, onChange, text } from "../state";
import { button, Child, element, hasModifier, span } from "./dom";

export function link(label: Child, change: Change, onFollow?: () => void): HTMLAnchorElement {
  const anchor = element("a", { href: addressWith(change) }, label);

  // The rest of the state may have changed since the link was made.
  anchor.onpointerdown = () => (anchor.href = addressWith(change));
  anchor.onclick = (event) => {
    event.stopPropagation();
    if (hasModifier(event) || event.shiftKey) return;
    event.preventDefault();
    onFollow?.();
    go(change);
  };
  return anchor;
}

export function toggle(label: string, title: string, key: Key, also: Change = {}): HTMLElement {
  const control = button(label, title, () => go({ ...also, [key]: !isSet(key) }));

  onChange(() => control.setAttribute("aria-pressed", String(isSet(key))));
  return control;
}

// The first option is the default. With nothing to choose from, there is no control.
export function choice(label: string, key: Key, options: [value: string, text: string][],
  also: Change = {}): Child {
  const select = element("select", { name: key },
    ...options.map(([value, name]) => element("option", { value }, name)));

  select.onchange = () => go({ ...also, [key]: select.selectedIndex ? select.value : null });
  onChange(() => {
    select.selectedIndex = Math.max(0, options.findIndex(([value]) => value === text(key)));
  });
  return options.length > 1 && element("label", { className: "choice" }, label, select);
}

export function searchBox(): HTMLInputElement {
  const input: HTMLInputElement = element("input", {
    id: "search", type: "search", placeholder: "Search functions", spellcheck: false,
    title: "Text or a regular expression (/)", oninput: () => amend({ search: input.value }),
  });

  onChange(() => {
    if (input.value !== text("search")) input.value = text("search");
  });
  return input;
}

export function chip(kind: string, label: string, removal: () => Change): HTMLElement {
  const remove = button("×", `Remove ${kind} ${label}`, () => go(removal()));

  remove.setAttribute("aria-label", remove.title);
  return span("chip", span("kind", kind), span("name", label), remove);
}
