// SPDX-License-Identifier: GPL-2.0-or-later
// The timeline: a track for each thread, under an outline of the whole run and a ruler.
import { Axis, Call, Trace } from "../api";
import { chosenAxis, chosenRange, chosenThreads, Range, withCall, withRange } from "../selection";
import { Change, go, isSet, text } from "../state";
import { clamp, div, element } from "../ui/dom";
import { Drag, onDrag } from "../ui/drag";
import { setNotes } from "../ui/notes";
import { Pane } from "../ui/region";
import { Surface } from "../ui/surface";
import { hideTooltip, showTooltip } from "../ui/tooltip";
import { Camera } from "./camera";
import { Feed } from "./feed";
import { callBeside, Hit, hitAt } from "./hit";
import { paintTracks } from "./paint";
import { paintOverview, paintRuler } from "./rulers";
import { laneOf, positionOf, Scene, trackAt } from "./scene";
import { ThreadBar } from "./thread_bar";
import { HEADING, ROW, Track } from "./track";

// With more threads than this, their tracks begin folded.
const MOST_UNFOLDED = 8;
const LAST_BRANCHES = 400;
const ZOOM_PER_WHEEL_PIXEL = 0.004;
const PIXELS_PER_WHEEL_LINE = 32;
// In nanoseconds. A call can be drawn 4 µs after its time, which matters in a shorter range.
const SHORT_RANGE = 40000;
const ROUGH_ENDS = "In so short a range of time, the costs may not be those of the calls drawn " +
  "in it. For exact ends, select a call, or a range on the axis of branches.";
const NO_CALLS = "The timeline has no calls. To see them, export without --totals-only.";

export class TimelinePane implements Pane {
  private readonly overview: Surface = new Surface("The whole run",
    () => paintOverview(this.overview, this.scene()));
  private readonly ruler: Surface = new Surface("Ruler",
    () => paintRuler(this.ruler, this.scene()));
  private readonly surface: Surface = new Surface("Calls of each thread",
    () => paintTracks(this.surface, this.scene(), this.hovered), () => this.refresh());
  private readonly scroller = element("div", { className: "scroller", tabIndex: 0 });
  readonly root = div("timeline", div("overview", this.overview.canvas),
    div("ruler", this.ruler.canvas), this.scroller);
  private readonly camera = new Camera(this.scroller, () => this.refresh());
  private readonly tracks: Track[];
  private readonly threadBar: ThreadBar;
  private feed: Feed;
  private call: Call | null = null;
  private hovered: Hit | null = null;
  // A range that is still being dragged out.
  private draft: Range | null = null;
  // A place to scroll to, until the tracks have stopped growing.
  private wanted: { thread: number; depth: number } | null = null;
  // The track under the mouse, which keeps its place when those above it grow.
  private pointed: Track | undefined;
  private lastThreads = "";

  constructor(private readonly trace: Trace) {
    const isFolded = trace.threads.length > MOST_UNFOLDED;

    this.tracks = [...trace.threads].sort((a, b) => a.pid - b.pid || a.tid - b.tid).map(
      (thread) => new Track(thread, isFolded, () => this.layOut()));
    this.threadBar = new ThreadBar(this.tracks, ({ top }) => (this.scroller.scrollTop = top),
      () => this.layOut());
    this.root.append(this.threadBar.root);
    this.root.style.setProperty("--threads", String(this.tracks.length));
    this.feed = this.newFeed();
    this.scroller.setAttribute("aria-label", "Timeline");
    this.scroller.append(this.surface.canvas,
      div("tracks", ...this.tracks.map(({ root }) => root)));
    this.scroller.onscroll = () => this.refresh();
    this.listenToMouse();
  }

  update(): void {
    if (chosenAxis(this.trace) !== this.feed.axis) this.feed = this.newFeed();
    if (String(this.call?.id) !== text("call")) this.call = null;
    if (chosenThreads().join() !== this.lastThreads) {
      const track = this.tracks.find(({ thread }) => thread.tid === chosenThreads().pop());

      this.lastThreads = chosenThreads().join();
      if (track) this.wanted ??= { thread: track.thread.id, depth: 0 };
    }
    this.camera.follow();
    if (this.call && !isSet("view")) this.frameSelection();
    this.showNotes();
    this.layOut();
  }

  showCall(call: Call): void {
    this.call = call;
    this.wanted = call;
    if (!isSet("view")) this.frameSelection();
    this.layOut();
  }

  // On the axis of branches, where a wait takes no room from the calls before it.
  showCallsUpTo(thread: number, branch: number): void {
    go({
      ...this.feed.axis.name !== "branches" && { axis: "branches", from: null, to: null },
      view: `${branch - LAST_BRANCHES},${branch + LAST_BRANCHES / 8}`,
    });
    this.wanted = { thread, depth: 0 };
    this.layOut();
  }

  // Returns whether it used the key.
  onKey(event: KeyboardEvent): boolean {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const isHere = event.target === document.body || event.target === this.scroller;

    if (this.camera.press(event)) this.unhover();
    else if (key === "0") this.camera.moveTo({ from: 0, to: this.feed.axis.length });
    else if (key === "f") this.frameSelection();
    else if (key === "v") this.choose(withRange(this.camera.goal));
    else if (key.startsWith("Arrow") && isHere && this.feed.latest) {
      const id = callBeside(this.feed.latest, this.call, key);

      if (id) this.choose(withCall(id));
    } else return false;
    return true;
  }

  private newFeed(): Feed {
    const feed = new Feed(chosenAxis(this.trace) as Axis, this.root, () => {
      for (const lane of new Set([...feed.whole?.tracks ?? [], ...feed.latest?.tracks ?? []])) {
        this.tracks.find(({ thread }) => thread.id === lane.thread)?.makeRoomFor(lane);
      }
      this.showNotes();
      this.layOut();
    });

    this.feed = feed;
    this.call = null;
    this.camera.reset(feed.axis.length);
    return feed;
  }

  private showNotes(): void {
    const { axis, failure, latest } = this.feed;
    const range = chosenRange();
    const isRough = this.trace.has.calls && axis.name === "time" && range &&
      range.to - range.from < SHORT_RANGE;
    const lacksCalls = !this.trace.has.calls && this.trace.metrics.includes("branches");
    const notes = [failure, ...latest?.notes ?? [], isRough && ROUGH_ENDS, lacksCalls && NO_CALLS];

    setNotes(this.root, { notes: notes.filter((note): note is string => Boolean(note)) });
  }

  private scene(): Scene {
    const { scrollTop, clientHeight } = this.scroller;
    const { axis, whole, latest } = this.feed;

    return {
      axis, whole, latest, scrollTop,
      view: this.camera.shown,
      width: this.surface.width,
      tracks: this.tracks.filter(
        ({ top, height }) => top + height > scrollTop && top < scrollTop + clientHeight),
      range: this.draft ?? chosenRange(),
      call: this.draft ? null : this.call,
    };
  }

  private refresh(): void {
    const { tracks, width } = this.scene();
    const threads = tracks.map(({ thread }) => thread.id);

    if (threads.length) this.feed.want(this.camera.goal, width, threads);
    this.threadBar.show(tracks);
    [this.overview, this.ruler, this.surface].forEach((surface) => surface.repaint());
  }

  private layOut(): void {
    const { scroller, wanted } = this;
    const target = this.tracks.find(({ thread }) => thread.id === wanted?.thread);
    const pointedTop = this.pointed?.top;

    if (target && wanted?.depth) target.isFolded = false;
    this.tracks.reduce((top, track) => {
      track.place(top);
      return top + track.height;
    }, 0);
    scroller.scrollTop += (this.pointed?.top ?? 0) - (pointedTop ?? 0);
    if (target && wanted) {
      const y = target.callTop(laneOf(this.feed.latest, this.call)?.lane ?? 0, wanted.depth);
      const { scrollTop, clientHeight } = scroller;

      if (y < scrollTop + HEADING || y + ROW > scrollTop + clientHeight) {
        scroller.scrollTop = Math.max(target.top, y - clientHeight / 3);
      }
    }
    this.refresh();
    if (this.feed.isCurrent) this.wanted = null;
  }

  private choose(change: Change): void {
    go({ ...change, view: this.camera.save() });
  }

  private frameSelection(): void {
    const range = this.call ? { from: this.call.start, to: this.call.end } : chosenRange();

    if (range) this.camera.frame(range);
  }

  private listenToMouse(): void {
    const { canvas } = this.surface;
    const wheeled: HTMLElement[] = [this.overview.canvas, this.ruler.canvas, this.scroller];

    onDrag(canvas, (event) => (event.shiftKey ? this.selectRange(event) : this.dragView(event)));
    onDrag(this.ruler.canvas, (event) => this.selectRange(event));
    onDrag(this.overview.canvas, (event) => this.dragOverview(event));
    for (const target of wheeled) {
      target.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    }
    canvas.onmousemove = (event) => this.hover(event);
    canvas.onmouseleave = () => {
      this.camera.pivot = 0.5;
      this.pointed = undefined;
      this.unhover();
    };
    canvas.ondblclick = (event) => {
      const hit = hitAt(this.scene(), this.surface.pointOf(event));

      if (hit && hit.to > hit.from) this.camera.frame(hit);
      this.unhover();
    };
  }

  private hover(event: MouseEvent): void {
    const point = this.surface.pointOf(event);
    const hit = event.buttons ? null : hitAt(this.scene(), point);

    this.camera.pivot = point.x / this.surface.width;
    this.pointed = trackAt(this.scene(), point.y);
    if (!hit) {
      this.unhover();
      return;
    }
    this.hovered = hit;
    this.surface.canvas.style.cursor = hit.change ? "pointer" : "";
    showTooltip(event, hit.title, hit.facts, hit.note);
    this.surface.repaint();
  }

  private unhover(): void {
    if (this.hovered) this.surface.repaint();
    this.hovered = null;
    this.surface.canvas.style.cursor = "";
    hideTooltip();
  }

  private onWheel(event: WheelEvent): void {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_WHEEL_LINE;
    const [across, down] = [event.deltaX * unit, event.deltaY * unit];
    const { width } = this.surface;

    event.preventDefault();
    this.unhover();
    if (event.shiftKey) {
      this.scroller.scrollTop += across + down;
    } else if (Math.abs(across) > Math.abs(down)) {
      this.camera.pan(across / width);
    } else {
      // A pinch comes as a wheel with Ctrl, in small steps.
      const amount = clamp(down * ZOOM_PER_WHEEL_PIXEL * (event.ctrlKey ? 3 : 1), -1, 1);

      this.camera.zoom(Math.exp(amount), this.surface.pointOf(event).x / width);
    }
  }

  private dragView(first: PointerEvent): Drag {
    const { view: { from, to }, width, scrollTop } = this.scene();

    return {
      move: (event) => {
        const shift = ((first.clientX - event.clientX) / width) * (to - from);

        this.camera.moveTo({ from: from + shift, to: to + shift }, true);
        this.scroller.scrollTop = scrollTop + first.clientY - event.clientY;
      },
      click: (event) => {
        const change = hitAt(this.scene(), this.surface.pointOf(event))?.change;

        if (change) this.choose(change);
      },
    };
  }

  private selectRange(first: PointerEvent): Drag {
    const at = (event: MouseEvent): number =>
      clamp(positionOf(this.scene(), this.surface.pointOf(event).x), 0, this.feed.axis.length);
    const start = at(first);

    return {
      move: (event) => {
        this.draft = { from: Math.min(start, at(event)), to: Math.max(start, at(event)) };
        this.refresh();
      },
      end: () => {
        const range = this.draft;

        this.draft = null;
        this.choose(withRange(range));
      },
    };
  }

  // A drag within the view's window moves it. Any other draws a new one.
  private dragOverview(first: PointerEvent): Drag {
    const { length } = this.feed.axis;
    const at = (event: MouseEvent): number =>
      (this.overview.pointOf(event).x / this.overview.width) * length;
    const { from, to } = this.camera.goal;
    const start = at(first);
    const isInWindow = to - from < length && from <= start && start <= to;

    return {
      move: (event) => this.camera.moveTo(isInWindow ?
        { from: from + at(event) - start, to: to + at(event) - start } :
        { from: Math.min(start, at(event)), to: Math.max(start, at(event)) }, true),
      click: () => this.camera.pan((start - (from + to) / 2) / (to - from)),
    };
  }
}
