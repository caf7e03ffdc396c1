// SPDX-License-Identifier: GPL-2.0-or-later
// One function: its costs, callers and callees, the spread of its calls, and its source.
import { FunctionCosts, Row, rowsOf } from "../api";
import { callCount, cost, count, headline, percent } from "../format";
import { functionQuery, keyOfRow, withFunction } from "../selection";
import { go, isSet, selection } from "../state";
import { link } from "../ui/controls";
import { div, element, fill, span } from "../ui/dom";
import { figureColumn, Grid, nameCell, shareCell } from "../ui/grid";
import { emptyMessage, Region } from "../ui/region";
import { Histogram } from "./histogram";
import { AnnotatedSource } from "./source";

const TITLES = { caller: "Callers", callee: "Callees" };
const NO_SINGLE_CALLS = "This trace has no single calls. To see how they differ, record every " +
  "branch with perf-db run, and leave out --totals-only.";
const INLINED = "It was inlined, so it has no calls of its own.";

function neighbourGrid(role: keyof typeof TITLES): Grid<Row> {
  return new Grid<Row>(TITLES[role], { choose: ({ key }) => go(withFunction(String(key))) });
}

export class Details {
  private readonly heading = div("toolbar");
  private readonly grids = { caller: neighbourGrid("caller"), callee: neighbourGrid("callee") };
  private readonly neighbours = div("neighbours", this.grids.caller.root, this.grids.callee.root);
  private readonly region = new Region("function", (answer) => this.showCosts(answer), () => {
    fill(this.heading);
    this.root.classList.add("absent");
  });
  private readonly histogram = new Histogram();
  private readonly source = new AnnotatedSource();
  readonly root: HTMLElement = div("details", this.heading,
    div("columns", div("costs", this.histogram.root, this.region.root), this.source.root));
  private key = "";

  constructor(private readonly hasCalls: boolean) {}

  show(key: string): void {
    const query = { ...selection(), ...functionQuery(key) };

    this.key = key;
    if (!key) {
      this.root.classList.add("absent");
      fill(this.heading);
      this.region.say("Choose a function to see its callers, calls and source.");
      return;
    }
    this.region.ask(query);
    this.source.ask(query);
    if (!this.hasCalls) this.histogram.say(NO_SINGLE_CALLS);
    else if (isSet("inline") && key.includes("@")) this.histogram.say(INLINED);
    else this.histogram.ask(query);
  }

  private showCosts(answer: FunctionCosts): Node {
    const { metric, whole, total, self, calls } = answer;

    this.root.classList.remove("absent");
    fill(this.heading,
      div("focus", element("h2", { className: "name", title: answer.name }, answer.name),
        span("cost", headline(answer, total)),
        span("muted", `${percent(total, whole)} total`),
        span("muted", `${percent(self, whole)} self`),
        calls > 0 && span("muted", callCount(answer, calls))),
      link("Flame graph", { pane: null, root: this.key, focus: null }));
    for (const role of ["caller", "callee"] as const) {
      const rows = rowsOf(answer[`${role}s`]).map(
        (row): Row => ({ ...row, key: keyOfRow(row, String(row[role]), answer) }));
      const costOf = (row: Row): number => Number(row[`total_${metric}`]);

      this.grids[role].show([
        {
          title: rows.length ? TITLES[role] : `No ${role}s`, width: "minmax(100px, 1fr)",
          cell: (row) => nameCell(String(row[role]), row.dso as string | null),
        },
        calls > 0 && figureColumn("Calls", rows, (row) => Number(row.calls), count),
        {
          ...figureColumn("Total", rows, costOf, (value) => cost(metric, value)),
          cell: (row) => shareCell(cost(metric, costOf(row)), costOf(row), total),
        },
      ], rows);
    }
    if (total || calls) return this.neighbours;
    return emptyMessage(answer.estimated ? "It is in none of the stacks of this estimate." :
      "It did not run in this selection.");
  }
}
