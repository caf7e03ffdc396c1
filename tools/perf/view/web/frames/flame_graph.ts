// SPDX-License-Identifier: GPL-2.0-or-later
// The flame graph. Like the timeline, it has callees below their callers.
import { Graph } from "../api";
import { costWithUnit, count, percent } from "../format";
import { Range } from "../selection";
import { amend, go } from "../state";
import { div, element, hasModifier } from "../ui/dom";
import { Glide } from "../ui/glide";
import { Pane, Region } from "../ui/region";
import { Surface } from "../ui/surface";
import { frameColour, hatching, theme } from "../ui/theme";
import { hideTooltip, showTooltip } from "../ui/tooltip";
import { undecidedCalls, undecidedNote } from "../undecided";
import { focusedFrame, focusKey, Frame, graphQuery, matchingFrames, Tree, treeOf } from "./model";
import { openFunction, Toolbar } from "./toolbar";

const ROW = 18;
const NARROWEST = 0.4;

function extent({ start, total }: Frame): Range {
  return { from: start, to: start + Math.max(total, 1) };
}

function largest(frames: Frame[]): Frame | undefined {
  return [...frames].sort((a, b) => b.total - a.total)[0];
}

export class FlameGraph implements Pane {
  private readonly surface = new Surface("Flame graph", () => this.paint());
  private readonly spacer = div("spacer");
  private readonly scroller = element("div", { className: "scroller", tabIndex: 0 },
    this.surface.canvas, this.spacer);
  private readonly toolbar = new Toolbar();
  private readonly region = new Region("graph", (graph) => this.show(graph), () => {
    this.tree = null;
    this.toolbar.showFailure();
  });
  readonly root = div("pane", this.toolbar.root, this.region.root);
  private readonly glide = new Glide(this.scroller, () => this.surface.repaint());
  private tree: Tree | null = null;
  private focus: Frame | null = null;
  private hovered: Frame | undefined;
  private matching: Set<Frame> | null = null;

  constructor() {
    const { canvas } = this.surface;

    this.scroller.onscroll = () => this.surface.repaint();
    this.scroller.onkeydown = (event) => this.onKey(event);
    canvas.onmousemove = (event) => this.hover(event, this.frameAt(event));
    canvas.onmouseleave = (event) => this.hover(event, undefined);
    canvas.onclick = (event) => {
      const frame = this.frameAt(event);

      if (frame && event.detail < 2) go({ focus: focusKey(frame) });
      else if (frame && this.focus) openFunction(this.focus);
      this.hover(event, undefined);
    };
  }

  update(): void {
    this.region.ask(graphQuery());
    this.follow();
  }

  // The call tree's question would wait at the server behind an outdated one of this pane.
  updateHidden(): void {
    this.region.keepOnly(graphQuery());
  }

  private show(graph: Graph): Node {
    this.tree = treeOf(graph);
    this.glide.jump(extent(focusedFrame(this.tree)));
    this.follow();
    // The scroller has no size until it is on the page.
    queueMicrotask(() => this.scrollToFocus());
    return this.scroller;
  }

  private follow(): void {
    if (!this.tree) return;

    const deepest = this.tree.frames.reduce((most, { depth }) => Math.max(most, depth), 0);

    this.focus = focusedFrame(this.tree);
    this.matching = matchingFrames(this.tree);
    this.spacer.style.height = `${(deepest + 2) * ROW}px`;
    this.toolbar.show(this.tree, this.focus, this.matching);
    this.glide.to(extent(this.focus));
    this.surface.repaint();
  }

  private frameAt(event: MouseEvent): Frame | undefined {
    const { x, y } = this.surface.pointOf(event);
    const { from, to } = this.glide.shown;
    const depth = Math.floor((y + this.scroller.scrollTop) / ROW);
    const at = from + (x / this.surface.width) * (to - from);

    return this.tree?.frames.find(
      (frame) => frame.depth === depth && frame.start <= at && at < frame.start + frame.total);
  }

  private hover(event: MouseEvent, frame: Frame | undefined): void {
    if (frame !== this.hovered) this.surface.repaint();
    this.hovered = frame;
    this.surface.canvas.style.cursor = frame ? "pointer" : "";
    if (!frame || !this.tree) {
      hideTooltip();
      return;
    }

    const { metric, whole, isInverted } = this.tree;
    const share = (part: number): string =>
      `${costWithUnit(metric, part)} (${percent(part, whole)})`;

    showTooltip(event, frame.name, [
      [isInverted ? "Self" : "Total", share(frame.total)],
      !isInverted && ["Self", share(frame.self)],
      frame.calls > 0 && ["Calls", count(frame.calls)],
      ["Library", frame.dso],
      ["Source", frame.source],
    ], frame.inlined ? "Inlined" : undecidedNote(frame.fn));
  }

  private onKey(event: KeyboardEvent): void {
    const { focus } = this;

    if (!focus || hasModifier(event)) return;

    const siblings = focus.parent?.children ?? [];
    const targets: Record<string, Frame | null | undefined> = {
      ArrowUp: focus.parent,
      ArrowDown: largest(focus.children),
      ArrowLeft: siblings[siblings.indexOf(focus) - 1],
      ArrowRight: siblings[siblings.indexOf(focus) + 1],
      Home: this.tree?.frames[0],
    };
    const target = targets[event.key];

    if (event.key === "Enter") openFunction(focus);
    if (event.key in targets) event.preventDefault();
    if (!target) return;
    amend({ focus: focusKey(target) });
    this.scrollToFocus();
  }

  private scrollToFocus(): void {
    this.scroller.scrollTop = (this.focus?.depth ?? 0) * ROW - this.scroller.clientHeight / 3;
  }

  private paint(): void {
    const { surface, focus, matching } = this;
    const { from, to } = this.glide.shown;
    const { width, height, context } = surface;
    const { scrollTop } = this.scroller;
    const scale = width / (to - from);
    const colours = theme();
    const font = context.font;

    for (const frame of this.tree?.frames ?? []) {
      const x = Math.max(0, (frame.start - from) * scale);
      const room = Math.min(width, (frame.start + frame.total - from) * scale) - x;
      const y = frame.depth * ROW - scrollTop;

      if (room < (matching?.has(frame) ? 0 : NARROWEST) || y < -ROW || y > height) continue;

      const isFaded = frame.fn === -1 || (matching && !matching.has(frame));
      const drawn = room > 3 ? room - 1 : Math.max(room, matching?.has(frame) ? 1.5 : 0);

      context.globalAlpha = focus && frame.depth < focus.depth ? 0.5 : frame.inlined ? 0.72 : 1;
      surface.box(isFaded ? colours.faded : frameColour(frame.name, frame.dso ?? ""), x, y, drawn,
        ROW - 1);
      if (undecidedCalls(frame.fn)) surface.box(hatching(colours.doubt), x, y, drawn, ROW - 1);
      context.globalAlpha = 1;
      if (frame.inlined) context.font = `italic ${font}`;
      surface.label(isFaded ? colours.muted : colours["frame-text"], frame.name, x + 4,
        y + (ROW - 1) / 2, room - 7);
      if (frame.inlined) context.font = font;
      if (frame === this.hovered || (frame === focus && frame.parent)) {
        surface.outline(colours.text, x, y, drawn, ROW - 1);
      }
    }
  }
}
