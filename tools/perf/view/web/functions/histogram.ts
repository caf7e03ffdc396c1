// SPDX-License-Identifier: GPL-2.0-or-later
// How much a function's calls cost, and the costliest of them or of one bar.
import { Bucket, Calls, Metric, Query, Row, rowsOf } from "../api";
import { cost, costWithUnit, counted, shortCost } from "../format";
import { withCall } from "../selection";
import { go, pair } from "../state";
import { link } from "../ui/controls";
import { Child, div, element, span } from "../ui/dom";
import { figureColumn, Grid } from "../ui/grid";
import { emptyMessage, Region } from "../ui/region";
import { hideTooltip, showTooltip } from "../ui/tooltip";

const LISTED_CALLS = 50;

function describe(metric: Metric, { least, most }: Bucket): string {
  return `${least === most ? "" : `${cost(metric, least)} to `}${costWithUnit(metric, most)}`;
}

// Heights are logarithmic, so that one call in a million still has a bar to click.
function bar(answer: Calls, bucket: Bucket, tallest: number): HTMLElement {
  const isChosen = pair("bucket")?.[0] === bucket.least;
  const calls = counted(bucket.calls, "call");
  const range = describe(answer.metric, bucket);
  const filling = span("");

  filling.style.height = `${(100 * Math.log1p(bucket.calls)) / Math.log1p(tallest)}%`;
  return element("button", {
    disabled: !bucket.calls,
    attributes: { "aria-label": `${calls} of ${range}`, "aria-pressed": String(isChosen) },
    onclick: () => {
      hideTooltip();
      go({ bucket: !isChosen && `${bucket.least},${bucket.most}` });
    },
    onmousemove: (event) => showTooltip(event, calls, [["Each", range]]),
    onmouseleave: hideTooltip,
  }, filling);
}

// The flags come in words. A call whose start or end was not seen may have cost more.
function flagTag(flags: string): Child {
  return flags && span(flags.includes("undecided") ? "tag undecided" : "tag", flags);
}

export class Histogram {
  private readonly grid = new Grid<Row>("Costliest calls", {
    choose: (row) => go(withCall(Number(row.id))),
  });
  private readonly region = new Region("calls", (answer) => this.show(answer));
  readonly root = this.region.root;

  ask(query: Query): void {
    const [least, most] = pair("bucket") ?? [];

    this.region.ask({ ...query, least, most, limit: LISTED_CALLS });
  }

  say(message: string): void {
    this.region.say(message);
  }

  private show(answer: Calls): Node {
    const { metric, buckets } = answer;
    const calls = rowsOf(answer.costliest);
    const tallest = Math.max(...buckets.map((bucket) => bucket.calls));
    const figure = (label: string, value: number): Node =>
      element("span", { title: costWithUnit(metric, value) }, span("muted", `${label} `),
        shortCost(metric, value));

    if (!answer.calls) return emptyMessage("It has no calls in this selection.");
    this.grid.show([
      {
        title: pair("bucket") ? "In this bar" : "Costliest calls", width: 104,
        cell: (row) => link(`#${row.id}`, withCall(Number(row.id))),
      },
      {
        title: "Caller", width: "minmax(60px, 1fr)",
        cell: (row) => element("span", {},
          flagTag(String(row.flags ?? "")),
          span("name", String(row.caller ?? ""))),
      },
      calls.some(({ tid }) => tid !== calls[0].tid) &&
        figureColumn("Thread", calls, (row) => Number(row.tid), String),
      figureColumn("Cost", calls, (row) => Number(row[metric]), (value) => cost(metric, value)),
    ], calls);
    return div("histogram",
      div("figures", element("h3", {}, "Per call"), figure("median", answer.median),
        figure("p99", answer.p99), figure("max", answer.most)),
      div("bars", ...buckets.map((bucket) => bar(answer, bucket, tallest))),
      div("scale", span("", shortCost(metric, answer.least)), span("", "calls, on a log scale"),
        span("", shortCost(metric, answer.most))),
      this.grid.root);
  }
}
