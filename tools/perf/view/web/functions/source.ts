// SPDX-License-Identifier: GPL-2.0-or-later
// A function's source or instructions, with what each line cost.
import { Query, Row, Source } from "../api";
import { baseName, count } from "../format";
import { isSet } from "../state";
import { toggle } from "../ui/controls";
import { div, element, fill, span } from "../ui/dom";
import { figureColumn, Grid, shareColumn } from "../ui/grid";
import { emptyMessage, Region } from "../ui/region";

const CONTEXT_LINES = 6;
// Enough to make C and its relatives easier to read: comments, literals and keywords.
const TOKEN = new RegExp([
  /(\/\/.*|\/\*.*?(?:\*\/|$)|^\s*\*(?: .*|\/|$)|\s# .*)/,
  /("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|\b\d\w*)/,
  /\b(if|else|for|while|do|switch|case|default|break|continue|return|goto|try|catch|throw)\b/,
].map((pattern) => pattern.source).join("|"));
const TOKEN_CLASSES = ["", "comment", "literal", "keyword"];

// A line, or the name of the file or function in which the next ones lie.
type Entry = Row | string;

// An instruction comes padded for a terminal, which would push its source line out of sight.
function textOf(line: Row): string {
  return "file" in line ? String(line.text) :
    String(line.text).replace(/ +# /, "  # ").replace(/\b0x0{4,}(?=[\dA-F])([\dA-F]+)/g,
      (_, digits: string) => `0x${digits.toLowerCase()}`);
}

// After the code come what its inlined functions cost, and how often its branches were taken.
function codeOf(line: Row, metric: string): HTMLElement {
  const inlined = Number(line[`inlined_${metric}`]);

  return element("code", {},
    ...textOf(line).split(TOKEN).map(
      (part, i) => part && span(TOKEN_CLASSES[i % TOKEN_CLASSES.length], part)),
    inlined > 0 && span("tag", `${count(inlined)} inlined`),
    line.taken !== null && line.taken !== undefined && span("tag", `taken ${line.taken}`));
}

function valueOf(key: string): (entry: Entry) => number | null {
  return (entry) => (typeof entry === "string" ? null : Number(entry[key]) || null);
}

function placeOf(line: Row): string {
  return String(line.file ?? line.function ?? "");
}

function placeCell(place: string): HTMLElement {
  return element("strong", { title: place }, baseName(place));
}

function withHeadings(lines: Row[]): Entry[] {
  return lines.flatMap((line, i): Entry[] => {
    if (i === 0) return lines.every((other) => placeOf(other) === placeOf(line)) ? [line] :
      [placeOf(line), line];
    if (placeOf(line) !== placeOf(lines[i - 1])) return [placeOf(line), line];
    return Number(line.line) > Number(lines[i - 1].line) + 1 ? ["⋯", line] : [line];
  });
}

export class AnnotatedSource {
  private readonly grid = new Grid<Entry>("Source", {
    attributes: (entry) => ({ ...entry === this.hottest && { "data-match": "" } }),
  });
  private readonly place = element("h3", {}, "Source");
  private readonly region = new Region("source", (answer) => this.show(answer),
    () => fill(this.place, "Source"));
  readonly root = div("source", div("figures", this.place,
    toggle("Instructions", "Show the instructions in place of the source", "disassemble")),
  this.region.root);
  private hottest: Row | null = null;

  ask(query: Query): void {
    this.region.ask({ ...query, disassemble: isSet("disassemble") });
  }

  private show({ lines }: Source): Node {
    if (!lines.length) return emptyMessage("None of its code ran in this selection.");

    const metric = "period" in lines[0] ? "period" : "insns";
    const costOf = (line: Row): number => Number(line[metric]);
    const whole = lines.reduce((sum, line) => sum + costOf(line), 0);
    const entries = withHeadings(lines);
    const longest = lines.reduce((most, line) =>
      Math.max(most, textOf(line).replace(/\t/g, "    ").length), 0);
    const hottest = lines.reduce((best, line) => (costOf(line) > costOf(best) ? line : best));

    this.hottest = hottest;
    this.place.title = placeOf(hottest);
    fill(this.place, "file" in lines[0] ? baseName(placeOf(hottest)) : "Disassembly");
    this.grid.show([
      shareColumn("Share", valueOf(metric), whole),
      metric === "period" ? figureColumn("Period", entries, valueOf(metric), count) :
        figureColumn("Count", entries, valueOf("executions"), count),
      {
        title: "file" in lines[0] ? "Line" : "Address", width: "file" in lines[0] ? 48 : 72,
        isNumber: true,
        cell: (entry) => typeof entry !== "string" && `${entry.line ?? entry.address}`,
      },
      {
        title: "", width: `minmax(${longest * 7 + 160}px, 1fr)`,
        cell: (entry) => (typeof entry === "string" ? placeCell(entry) : codeOf(entry, metric)),
      },
    ], entries);
    // The grid has no size until it is on the page.
    queueMicrotask(() => this.grid.scrollTo(entries.indexOf(hottest), CONTEXT_LINES));
    return this.grid.root;
  }
}
