// SPDX-License-Identifier: GPL-2.0-or-later
// A table of any length: only the rows on screen are elements. It works by keyboard.
import { percent, splitOffset } from "../format";
import { button, Child, clamp, div, element, fill, hasModifier, span } from "./dom";
import { frameColour, onThemeChange } from "./theme";

const ROW_HEIGHT = 22;
const SPARE_ROWS = 12;
const SHARE_WIDTH = 64;

export interface Column<Item> {
  title: string;
  // In pixels, or a track size of CSS.
  width: number | string;
  isNumber?: boolean;
  cell(item: Item): Child;
  sort?: { order: "ascending" | "descending" | "none"; choose(): void };
}

export interface Behaviour<Item> {
  // A click, or Enter.
  choose?(item: Item): void;
  // Returns whether it used the key.
  onKey?(key: string, item: Item): boolean;
  attributes?(item: Item): Record<string, string>;
}

// A column that is wide enough for its largest number. A value of null leaves the cell empty.
export function figureColumn<Item>(title: string, items: Item[],
  valueOf: (item: Item) => number | null, format: (value: number) => string): Column<Item> {
  const largest = items.reduce((most, item) => Math.max(most, valueOf(item) ?? 0), 0);
  const letters = Math.max(title.length + 2, format(largest).length, 7);

  return {
    title, isNumber: true, width: `calc(${letters}ch + 14px)`,
    cell: (item) => valueOf(item) !== null && format(valueOf(item) as number),
  };
}

// The text, over a bar that shows the part's share.
export function shareCell(text: string, part: number, whole: number): HTMLElement {
  const cell = element("span", { className: "share", title: percent(part, whole) }, text);

  cell.style.setProperty("--share", `${Math.min(100, (100 * part) / (whole || 1))}%`);
  return cell;
}

export function shareColumn<Item>(title: string, partOf: (item: Item) => number | null,
  whole: number): Column<Item> {
  return {
    title, isNumber: true, width: SHARE_WIDTH,
    cell: (item) => {
      const part = partOf(item);

      return part !== null && shareCell(percent(part, whole), part, whole);
    },
  };
}

export function nameCell(name: string, dso: string | null, ...extras: Child[]): HTMLElement {
  const swatch = span("swatch");
  const [head, offset] = splitOffset(name);

  swatch.style.background = frameColour(name, dso ?? "");
  return element("span", { className: "function", title: dso ? `${name}\n${dso}` : name }, swatch,
    span("name", span("", head), offset), ...extras);
}

export class Grid<Item> {
  readonly root: HTMLElement;
  private readonly head = element("div", { className: "row head", attributes: { role: "row" } });
  private readonly rows = div("rows");
  private columns: Column<Item>[] = [];
  private items: Item[] = [];
  private cursor = -1;
  private first = 0;

  constructor(label: string, private readonly behaviour: Behaviour<Item> = {}) {
    this.root = element("div", {
      className: behaviour.choose ? "grid choosable" : "grid",
      tabIndex: 0,
      attributes: { role: "grid", "aria-label": label },
      onscroll: () => this.firstOnScreen() !== this.first && this.render(),
      onkeydown: (event) => this.onKey(event),
    }, this.head, this.rows);
    new ResizeObserver(() => this.render()).observe(this.root);
    onThemeChange(() => this.render());
  }

  show(columns: (Column<Item> | false)[], items: Item[], cursor = -1): void {
    const focused = [...this.head.children].findIndex((cell) => cell.matches(":focus-within"));

    this.columns = columns.filter((column): column is Column<Item> => Boolean(column));
    this.items = items;
    this.cursor = cursor;
    this.root.style.setProperty("--columns", this.columns.map(
      ({ width }) => (typeof width === "number" ? `${width}px` : width)).join(" "));
    this.root.setAttribute("aria-rowcount", String(items.length + 1));
    fill(this.head, ...this.columns.map(({ title, isNumber, sort }) => element("div", {
      className: isNumber ? "number" : "",
      attributes: { role: "columnheader", "aria-sort": sort?.order ?? "none" },
    }, sort ? button(title, `Sort by ${title.toLowerCase()}`, sort.choose) : title)));
    this.head.children[focused]?.querySelector("button")?.focus();
    this.render();
  }

  // `context` is the number of rows to keep in sight on each side.
  scrollTo(index: number, context = 0): void {
    const { root } = this;
    const top = (index - context) * ROW_HEIGHT;
    const bottom = (index + context + 2) * ROW_HEIGHT;

    root.scrollTop = clamp(root.scrollTop, Math.min(top, bottom - root.clientHeight), top);
    this.render();
  }

  moveTo(index: number): void {
    this.cursor = clamp(index, 0, this.items.length - 1);
    this.scrollTo(this.cursor);
  }

  private firstOnScreen(): number {
    const row = Math.min(this.root.scrollTop / ROW_HEIGHT, this.items.length);

    return Math.max(0, (Math.floor(row / SPARE_ROWS) - 1) * SPARE_ROWS);
  }

  private render(): void {
    this.rows.style.height = `${this.items.length * ROW_HEIGHT}px`;
    this.first = this.firstOnScreen();

    const end = this.first + Math.ceil(this.root.clientHeight / ROW_HEIGHT) + 3 * SPARE_ROWS;

    this.rows.style.paddingTop = `${this.first * ROW_HEIGHT}px`;
    fill(this.rows, ...this.items.slice(this.first, end).map(
      (item, i) => this.row(item, this.first + i)));
  }

  private row(item: Item, index: number): HTMLElement {
    return element("div", {
      className: "row",
      attributes: {
        role: "row",
        "aria-rowindex": String(index + 2),
        "aria-selected": String(index === this.cursor),
        ...this.behaviour.attributes?.(item),
      },
      onclick: () => {
        if (!this.behaviour.choose) return;
        this.moveTo(index);
        this.behaviour.choose(item);
      },
    }, ...this.columns.map((column) => element("div",
      { className: column.isNumber ? "number" : "", attributes: { role: "gridcell" } },
      column.cell(item))));
  }

  private onKey(event: KeyboardEvent): void {
    const page = Math.floor(this.root.clientHeight / ROW_HEIGHT) - 1;
    const moves: Record<string, number | undefined> = {
      ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity,
    };
    const move = moves[event.key];
    const item = this.items[this.cursor];

    if (event.target !== this.root || hasModifier(event) || !this.behaviour.choose) return;
    if (move) this.moveTo(this.cursor + move);
    else if (!item) return;
    else if (this.behaviour.onKey?.(event.key, item)) this.render();
    else if (event.key === "Enter") this.behaviour.choose(item);
    else return;
    event.preventDefault();
  }
}
