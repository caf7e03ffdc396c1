// SPDX-License-Identifier: GPL-2.0-or-later
// The call tree: the flame graph's frames as rows, the costliest first.
import { Graph } from "../api";
import { baseName, cost, count } from "../format";
import { amend, text } from "../state";
import { div, span } from "../ui/dom";
import { figureColumn, Grid, nameCell, shareColumn } from "../ui/grid";
import { Pane, Region } from "../ui/region";
import { undecidedTag } from "../undecided";
import {
  focusedFrame, focusKey, Frame, graphQuery, matchingFrames, pathTo, Tree, treeOf,
} from "./model";
import { openFunction, Toolbar } from "./toolbar";

// At first, a frame is open if one of its callees has this share of the whole.
const OPEN_SHARE = 0.1;
const INDENT = 12;

export class CallTree implements Pane {
  private readonly grid = new Grid<Frame>("Call tree", {
    choose: (frame) => this.setOpen(frame, !this.open.has(frame)),
    onKey: (key, frame) => this.onKey(key, frame),
    attributes: (frame) => ({
      "aria-level": String(frame.depth + 1),
      ...frame.children.length && { "aria-expanded": String(this.open.has(frame)) },
      ...this.matching?.has(frame) && { "data-match": "" },
    }),
  });
  private readonly toolbar = new Toolbar();
  private readonly region = new Region("graph", (graph) => this.show(graph), () => {
    this.tree = null;
    this.toolbar.showFailure();
  });
  readonly root = div("pane", this.toolbar.root, this.region.root);
  private tree: Tree | null = null;
  private open = new Set<Frame>();
  private rows: Frame[] = [];
  private matching: Set<Frame> | null = null;
  // The search that `open` was made for.
  private search: string | null = null;

  constructor() {
    this.grid.root.setAttribute("role", "treegrid");
  }

  update(): void {
    this.region.ask(graphQuery());
    this.follow();
  }

  updateHidden(): void {
    this.region.keepOnly(graphQuery());
  }

  private show(graph: Graph): Node {
    this.tree = treeOf(graph);
    this.tree.frames.forEach(({ children }) => children.sort((a, b) => b.total - a.total));
    this.search = null;
    this.follow();
    return this.grid.root;
  }

  private follow(): void {
    const { tree } = this;

    if (!tree) return;

    const focus = focusedFrame(tree);
    const format = (value: number): string => cost(tree.metric, value);

    if (this.search !== text("search")) this.openForSearch(tree);
    pathTo(focus).forEach(({ parent }) => this.open.add(parent as Frame));
    this.rows = this.rowsFrom(tree.frames[0]);
    this.toolbar.show(tree, focus, this.matching);
    this.grid.show([
      figureColumn(tree.isInverted ? "Self" : "Total", tree.frames, (row) => row.total, format),
      shareColumn("", (row) => row.total, tree.whole),
      !tree.isInverted && figureColumn("Self", tree.frames, (row) => row.self, format),
      tree.hasCalls && figureColumn("Calls", tree.frames, (row) => row.calls || null, count),
      { title: "Function", width: "minmax(300px, 1fr)", cell: (row) => this.nameOf(row) },
      { title: "Library", width: 160, cell: (row) => span("muted", row.dso) },
      { title: "Source", width: 160, cell: (row) => span("muted", baseName(row.source ?? "")) },
    ], this.rows, this.rows.indexOf(focus));
  }

  // Opens the way to each match or, if there is no search, to each costly frame.
  private openForSearch(tree: Tree): void {
    const [root] = tree.frames;
    const costly = tree.frames.filter(({ total, depth }) =>
      total >= OPEN_SHARE * root.total && (!tree.isInverted || depth <= 2));

    this.search = text("search");
    this.matching = matchingFrames(tree);
    this.open = new Set([root]);
    for (const frame of this.matching ?? costly) {
      for (let at = frame.parent; at && !this.open.has(at); at = at.parent) this.open.add(at);
    }
  }

  // A search leaves out the frames that neither match, nor lead to a match, nor lie under one.
  private rowsFrom(frame: Frame, rows: Frame[] = [], isWanted = !this.matching): Frame[] {
    rows.push(frame);
    for (const child of this.open.has(frame) ? frame.children : []) {
      const isChildWanted = isWanted || Boolean(this.matching?.has(child));

      if (isChildWanted || this.leadsToMatch(child)) this.rowsFrom(child, rows, isChildWanted);
    }
    return rows;
  }

  private leadsToMatch(frame: Frame): boolean {
    return frame.children.some((child) => this.matching?.has(child) || this.leadsToMatch(child));
  }

  private nameOf(frame: Frame): Node {
    const cell = div("indented", span("twisty"), nameCell(frame.name, frame.dso,
      frame.inlined && span("tag", "inlined"), undecidedTag(frame.fn)));

    // Deep frames move in by less and less, so that their names stay in sight.
    cell.style.paddingLeft = `min(${frame.depth * INDENT}px, ${40 + frame.depth / 8}%)`;
    return cell;
  }

  private setOpen(frame: Frame, isOpen: boolean): void {
    if (isOpen) this.open.add(frame);
    else this.open.delete(frame);
    amend({ focus: focusKey(frame) });
  }

  private onKey(key: string, frame: Frame): boolean {
    const isOpen = this.open.has(frame) && frame.children.length > 0;

    if (key === "Enter") openFunction(frame);
    else if (key === (isOpen ? "ArrowLeft" : "ArrowRight")) this.setOpen(frame, !isOpen);
    else if (key === "ArrowRight") this.grid.moveTo(this.rows.indexOf(frame) + 1);
    else if (key === "ArrowLeft") this.grid.moveTo(this.rows.indexOf(frame.parent ?? frame));
    else return false;
    return true;
  }
}
