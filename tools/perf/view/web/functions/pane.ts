// SPDX-License-Identifier: GPL-2.0-or-later
// The table of functions, beside the details of the chosen one.
import { Functions, Name, rowsOf } from "../api";
import { baseName, cost, count } from "../format";
import { isInlined, keyOfRow, searchMatcher, withFunction } from "../selection";
import { go, isSet, selection, text } from "../state";
import { div, span } from "../ui/dom";
import { Column, figureColumn, Grid, nameCell, shareColumn } from "../ui/grid";
import { Pane, Region } from "../ui/region";
import { undecidedTag } from "../undecided";
import { Details } from "./details";

const LIMIT = 10000;
const SORTS = ["self", "total", "calls", "function"] as const;

type Sort = typeof SORTS[number];

interface Listed extends Name {
  id: number;
  key: string;
  self: number;
  total: number;
  calls: number;
}

// A "-" before the name reverses the usual order: the most first, or names from A.
function chosenSort(): { by: Sort; isReversed: boolean } {
  return {
    by: SORTS.find((sort) => sort === text("sort").replace(/^-/, "")) ?? "self",
    isReversed: text("sort").startsWith("-"),
  };
}

function sortControl(column: Sort): Column<Listed>["sort"] {
  const { by, isReversed } = chosenSort();

  return {
    order: by !== column ? "none" : isReversed === (by === "function") ? "descending" : "ascending",
    choose: () => go({ sort: by === column && !isReversed ? `-${column}` : column }),
  };
}

export class FunctionsPane implements Pane {
  private readonly grid = new Grid<Listed>("Functions", {
    choose: ({ key }) => go(withFunction(key)),
  });
  private readonly region = new Region("functions", (answer) => this.show(answer), () => {
    this.functions = [];
    this.details.show(this.chosenKey());
  });
  private readonly details: Details;
  readonly root: HTMLElement;
  private answer: Functions | null = null;
  private functions: Listed[] = [];

  constructor(hasCalls: boolean) {
    this.details = new Details(hasCalls);
    this.root = div("pane functions", this.region.root, this.details.root);
  }

  update(): void {
    const { by } = chosenSort();

    this.region.ask({ ...selection(), sort: by === "function" ? "self" : by, limit: LIMIT });
    if (isSet("function") || !this.region.isBusy) this.details.show(this.chosenKey());
    this.follow();
  }

  // Until one is chosen, it is the first of the selection.
  private chosenKey(): string {
    return text("function") || (this.functions[0]?.key ?? "");
  }

  private show(answer: Functions): Node {
    this.answer = answer;
    this.functions = rowsOf(answer.functions).map((row) => ({
      id: Number(row.id),
      key: keyOfRow(row, String(row.function), answer),
      inlined: isInlined(Number(row.id), answer),
      name: String(row.function),
      dso: row.dso as string | null,
      source: row.source as string | null,
      self: Number(row[`self_${answer.metric}`]),
      total: Number(row[`total_${answer.metric}`]),
      calls: Number(row.calls ?? 0),
    }));
    if (this.functions.length === LIMIT) {
      answer.notes.push(`Only the costliest ${count(LIMIT)} functions are listed.`);
    }
    this.grid.root.scrollTop = 0;
    this.details.show(this.chosenKey());
    this.follow();
    return this.grid.root;
  }

  private follow(): void {
    if (!this.answer) return;

    const { metric, whole } = this.answer;
    const { by, isReversed } = chosenSort();
    const matches = searchMatcher();
    const rows = this.functions.filter(({ name }) => !matches || matches(name)).sort(
      (a, b) => (by === "function" ? a.name.localeCompare(b.name) : b[by] - a[by]));
    // Only functions that share a name need their file beside it.
    const namesakes = new Set(rows.map(({ name }) => name).sort().filter(
      (name, i, names) => name === names[i + 1]));

    if (isReversed) rows.reverse();
    this.grid.show([
      {
        title: "Function", width: "minmax(140px, 1fr)", sort: sortControl("function"),
        cell: (row) => nameCell(row.name, row.dso, undecidedTag(row.id),
          row.inlined && span("tag", "inlined"),
          namesakes.has(row.name) && span("library", baseName(row.source ?? row.dso ?? ""))),
      },
      {
        ...figureColumn("Self", rows, (row) => row.self, (value) => cost(metric, value)),
        sort: sortControl("self"),
      },
      shareColumn("", (row) => row.self, whole),
      { ...shareColumn("Total", (row) => row.total, whole), sort: sortControl("total") },
      this.functions.some((row) => row.calls) && {
        ...figureColumn("Calls", rows, (row) => (row.inlined ? null : row.calls), count),
        sort: sortControl("calls"),
      },
    ], rows, rows.findIndex(({ key }) => key === this.chosenKey()));
  }
}
