// SPDX-License-Identifier: GPL-2.0-or-later
// The page's whole state is the fragment of its address. Panes change it, and then follow it.
import { encode, Parameter, Query } from "./api";

// These have the names that the server gives them.
const PART_KEYS = ["call", "from", "to", "tid", "event"] as const;
const COST_KEYS = ["axis", "by", "inline", "language", "hide", "exact"] as const;

export type Key = typeof PART_KEYS[number] | typeof COST_KEYS[number] |
  "pane" | "view" | "search" | "inverted" | "focus" | "root" | "function" | "sort" | "bucket" |
  "disassemble" | "sql";
export type Change = Partial<Record<Key, Parameter>>;

const listeners: (() => void)[] = [];
let current = new URLSearchParams(location.hash.slice(1));

export function text(key: Key): string {
  return current.get(key) ?? "";
}

export function texts(key: Key): string[] {
  return current.getAll(key);
}

export function isSet(key: Key): boolean {
  return text(key) !== "";
}

// Two numbers in order, with a comma between them.
export function pair(key: Key): [number, number] | null {
  const [low, high] = text(key).split(",").map(parseFloat);

  return low <= high && Number.isFinite(high - low) ? [low, high] : null;
}

function pick(keys: readonly string[]): Query {
  return Object.fromEntries(keys.map((key) => [key, current.getAll(key)]));
}

// The selection without what changes only its costs or its frames.
export function chosenPart(): Query {
  return pick([...PART_KEYS, "axis"]);
}

export function selection(): Query {
  return pick([...PART_KEYS, ...COST_KEYS]);
}

export function addressWith(change: Change): string {
  return `#${encode({ ...pick([...current.keys()]), ...change }).replace(/%2C/g, ",")}`;
}

export function onChange(listener: () => void): void {
  listeners.push(listener);
}

export function announce(): void {
  current = new URLSearchParams(location.hash.slice(1));
  listeners.forEach((listener) => listener());
}

// A step that Back undoes.
export function go(change: Change): void {
  if (addressWith(change) === addressWith({})) return;
  history.pushState(null, "", addressWith(change));
  announce();
}

// A change that is too small for a step of its own, such as a letter of a search.
export function amend(change: Change): void {
  history.replaceState(null, "", addressWith(change));
  announce();
}

addEventListener("popstate", announce);
