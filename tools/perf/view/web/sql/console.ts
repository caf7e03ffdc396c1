// SPDX-License-Identifier: GPL-2.0-or-later
// The SQL console. It sees the selection as if the trace held nothing else.
import { encode, Result, Results, Schema, Value } from "../api";
import { count, counted, duration } from "../format";
import { isPartChosen, withCall } from "../selection";
import { go, isSet, selection, text } from "../state";
import { link } from "../ui/controls";
import { button, Child, div, element, fill, span } from "../ui/dom";
import { Pane, Region } from "../ui/region";
import { cookbook } from "./cookbook";

const FIRST_QUERY = "SELECT name, dso, calls, self_insns, total_insns\n" +
  "FROM functions_view ORDER BY self_insns DESC, self_period DESC LIMIT 20;";

function folder(title: Child, isOpen: boolean, ...children: Child[]): HTMLElement {
  return element("details", { open: isOpen }, element("summary", {}, title), ...children);
}

export class SqlConsole implements Pane {
  private readonly editor = element("textarea", {
    id: "editor", spellcheck: false, value: FIRST_QUERY, attributes: { "aria-label": "SQL" },
  });
  private readonly status = element("span", { className: "muted", attributes: { role: "status" } });
  private readonly cancelButton = button("Cancel", "Stop the query (Esc)", () => this.cancel());
  private readonly results = new Region("sql", (answer) => this.show(answer),
    () => this.finish(""));
  private readonly schema = new Region("schema", (answer) => this.showSchema(answer));
  readonly root: HTMLElement;
  // The query and selection that the rows on show are meant for.
  private asked: string | null = null;
  private loadedSql = "";
  private keepsRows = false;
  private startTime = 0;

  constructor() {
    const runButton = button("Run", "Run the query (Ctrl+Enter)", () => this.submit());
    const chapters = cookbook().map(({ title, recipes }) => div("chapter", element("h3", {}, title),
      ...recipes.map((recipe) => button(recipe.title, recipe.sql, () => {
        this.editor.value = recipe.sql;
        this.submit();
      }))));

    runButton.className = "primary";
    this.cancelButton.disabled = true;
    this.root = div("pane sql",
      element("aside", { className: "cookbook" }, element("h2", {}, "Cookbook"), ...chapters),
      div("console", this.editor,
        div("toolbar", runButton, this.cancelButton, this.status), this.results.root),
      element("aside", {}, element("h2", {}, "Schema"), this.schema.root));
    this.root.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.submit();
      else if (event.key === "Escape" && !this.cancelButton.disabled) this.cancel();
      else return;
      event.preventDefault();
    };
  }

  update(): void {
    const sql = text("sql");
    const question = `${encode(selection())} ${sql}`;
    const isNew = question !== this.asked && !this.keepsRows;

    this.schema.ask({});
    if (sql !== this.loadedSql) this.editor.value = sql || FIRST_QUERY;
    this.loadedSql = sql;
    this.asked = question;
    this.keepsRows = false;
    if (isNew) this.run();
  }

  private submit(): void {
    this.asked = null;
    if (this.editor.value === text("sql")) this.update();
    else go({ sql: this.editor.value });
  }

  private run(): void {
    if (!isSet("sql")) {
      this.results.say("Ctrl+Enter runs the query. The id of a call links to the timeline.");
      this.finish("");
      return;
    }
    this.startTime = performance.now();
    this.cancelButton.disabled = false;
    fill(this.status, "Running…");
    this.results.forget();
    this.results.ask(selection(), text("sql"));
  }

  private cancel(): void {
    this.results.say("The query was cancelled.");
    this.finish("");
  }

  private finish(status: string): void {
    if (document.activeElement === this.cancelButton) this.editor.focus();
    this.cancelButton.disabled = true;
    fill(this.status, status);
  }

  private show({ results }: Results): Node {
    const rows = results.reduce((sum, result) => sum + result.rows.length, 0);
    const elapsed = duration(1e6 * (performance.now() - this.startTime));

    this.finish(`${counted(rows, "row")} in ${elapsed}, from ${
      isPartChosen() ? "the selection" : "the whole trace"}`);
    return element("div", { className: "results", tabIndex: 0 }, ...results.flatMap((result) => [
      this.table(result),
      result.truncated && div("note", `These are the first ${count(result.rows.length)} rows. ` +
        "perf-db query prints them all."),
    ]));
  }

  private table({ columns, rows, call_columns: callColumns }: Result): HTMLElement {
    const classes = columns.map(
      (_, i) => (rows.some((row) => typeof row[i] === "number") ? "number" : ""));
    const content = (value: Value, column: number): Child => {
      if (value === null) return span("muted", "NULL");
      if (!value || !callColumns.includes(column)) return String(value);
      // The rows stay, so that one call after another can be looked at.
      return link(String(value), withCall(value), () => {
        this.keepsRows = String(value) !== text("call");
      });
    };

    return element("table", {},
      element("thead", {}, element("tr", {},
        ...columns.map((name, i) => element("th", { className: classes[i] }, name)))),
      element("tbody", {}, ...rows.map((row) => element("tr", {},
        ...row.map((value, i) => element("td", { className: classes[i] }, content(value, i)))))));
  }

  private showSchema({ tables }: Schema): Node {
    const insertion = (name: string): HTMLElement => button(name, "Put it in the query", () => {
      this.editor.setRangeText(name, this.editor.selectionStart, this.editor.selectionEnd, "end");
      this.editor.focus();
    });

    return div("schema", ...[...tables].sort((a, b) => a.name.localeCompare(b.name)).map(
      ({ name, columns }) => folder(name, false, ...[name, ...columns].map(insertion))));
  }
}
