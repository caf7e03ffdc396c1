// SPDX-License-Identifier: GPL-2.0-or-later
// Paints the tracks.
import { Lane, Timeline } from "../api";
import { UNDECIDED } from "../format";
import { chosenThreads, searchMatcher } from "../selection";
import { clamp } from "../ui/dom";
import { Surface } from "../ui/surface";
import { frameColour, hatching, theme } from "../ui/theme";
import { laneOf, lanesOf, Scene, selectedRange, ticks, xOf } from "./scene";
import { HEADING, ROW, Track } from "./track";

export const TICK_SPACING = 110;
// Narrower calls have no gap after them.
const DISTINCT_WIDTH = 3;

export interface Box {
  from: number;
  to: number;
  y: number;
  height: number;
}

interface Look {
  name: string;
  colour: string;
  ink: string;
}

function looksOf(answer: Timeline): Record<number, Look | undefined> {
  const matches = searchMatcher();
  const { faded, muted, "frame-text": ink } = theme();

  return Object.fromEntries(Object.entries(answer.names).map(([id, { name, dso }]) => [id,
    !matches || matches(name) ? { name, colour: frameColour(name, dso ?? ""), ink } :
      { name, colour: faded, ink: muted }]));
}

// Paints one answer of the server.
class Painter {
  private readonly looks: Record<number, Look | undefined>;
  private readonly narrowest: number;
  private readonly bottom: number;
  private readonly selectionLeft: number;

  constructor(private readonly surface: Surface, private readonly scene: Scene,
    readonly answer: Timeline) {
    this.looks = looksOf(answer);
    this.narrowest = clamp(xOf(scene, scene.view.from + answer.step), 1, 2);
    this.bottom = scene.scrollTop + surface.height;
    this.selectionLeft = xOf(scene, selectedRange(scene)?.from ?? -Infinity);
  }

  // Paints only between those two positions.
  track(track: Track, from: number, to: number): void {
    const { context } = this.surface;
    const [left, right] = [from, to].map((at) => clamp(xOf(this.scene, at), 0, this.scene.width));

    if (right <= left) return;
    context.save();
    context.beginPath();
    context.rect(left, track.top, right - left, track.height);
    context.clip();
    for (const lane of lanesOf(this.answer, track)) {
      this.calls(track, lane);
      this.events(track, lane);
    }
    context.restore();
  }

  // Returns its left side and width on screen, or null if it is not there.
  private slice(look: Look, start: number, end: number, y: number,
    height: number): [number, number] | null {
    const { scene, surface } = this;
    const x = Math.max(-1, xOf(scene, start));
    const room = Math.min(scene.width + 1, xOf(scene, end)) - x;

    if (room < 0) return null;
    if (room < DISTINCT_WIDTH) {
      const width = Math.ceil(Math.max(room, this.narrowest));

      surface.box(look.colour, Math.floor(x), y, width, height);
      return [Math.floor(x), width];
    }
    surface.box(look.colour, x, y, room - 0.75, height);
    if (height > ROW / 2) {
      // Where there is room, the name moves into the selection, so that it is not dimmed.
      const shift = Math.max(0, this.selectionLeft - x);
      const indent = room - shift > surface.textWidth(look.name) + 7 ? shift : 0;

      surface.label(look.ink, look.name, x + indent + 4, y + height / 2, room - indent - 7);
    }
    return [x, room];
  }

  private calls(track: Track, lane: Lane): void {
    const top = track.callTop(lane.lane ?? 0, 0);
    const { rowHeight } = track;
    const height = track.isFolded ? rowHeight : rowHeight - 1;

    for (const [start, end, depth, fn, , flags] of lane.calls) {
      const y = top + depth * rowHeight;
      const look = this.looks[fn];

      if (!look || y > this.bottom || y + height < this.scene.scrollTop) continue;

      const place = this.slice(look, start, end, y, height);

      if (place && flags & UNDECIDED) {
        this.surface.box(hatching(theme().doubt), place[0], y, place[1], height);
      }
    }
  }

  private events(track: Track, lane: Lane): void {
    const { syscalls = [], samples = [], markers = [], gaps = [] } = lane;
    const { scene, surface } = this;
    const { syscall, failed, marker, danger, text } = theme();
    const { eventHeight } = track;

    for (const [start, end, name, result] of syscalls) {
      const look = { name, colour: Number(result) < 0 ? failed : syscall, ink: text };

      this.slice(look, start, end, track.eventTop("syscalls"), eventHeight - 2);
    }
    for (const [at, fn] of samples) {
      surface.box(this.looks[fn]?.colour ?? syscall, xOf(scene, at) - 1, track.eventTop("samples"),
        2, eventHeight - 1);
    }
    markers.forEach(([at, label], i) => {
      const [x, y] = [xOf(scene, at), track.eventTop("markers") + eventHeight / 2];
      const next = markers[i + 1] ? xOf(scene, markers[i + 1][0]) : scene.width;

      surface.context.fillStyle = marker;
      surface.context.fill(new Path2D(`M${x} ${y - 5}l4.5 5l-4.5 5l-4.5 -5z`));
      if (!track.isFolded) surface.label(text, label, x + 8, y, next - x - 14);
    });
    for (const [start, end] of gaps) {
      const x = Math.max(-2, xOf(scene, start));
      const width = Math.min(scene.width + 2, xOf(scene, end)) - x;
      const [y, height] = [track.rowsTop, track.top + track.height - track.rowsTop];

      if (width > 0) surface.box(hatching(danger), x, y, width, height);
      surface.box(danger, x, y, 1.5, height);
    }
  }
}

function outline(surface: Surface, scene: Scene, colour: string, box: Box): void {
  const x = Math.max(-3, xOf(scene, box.from));
  const width = Math.min(scene.width + 3, xOf(scene, box.to)) - x;

  if (width >= 0) surface.outline(colour, x - 0.5, box.y - 0.5, Math.max(3, width), box.height + 1);
}

// Dims all that the selection leaves out.
function paintSelection(surface: Surface, scene: Scene, track: Track): void {
  const { veil, accent } = theme();
  const { call, width } = scene;
  const threads = call ? [call.tid] : chosenThreads();
  const range = selectedRange(scene);

  if (threads.length && !threads.includes(track.thread.tid)) {
    surface.box(veil, 0, track.top, width, track.height);
  } else if (range) {
    const [left, right] = [range.from, range.to].map((at) => clamp(xOf(scene, at), -2, width + 2));

    surface.box(veil, -2, track.top, left + 2, track.height);
    surface.box(veil, right, track.top, width, track.height);
    if (!call) [left, right - 1].forEach((x) => surface.box(accent, x, track.top, 1, track.height));
  }
  if (call?.thread === track.thread.id) {
    const lane = laneOf(scene.latest, call);

    outline(surface, scene, theme().text, {
      from: call.start, to: call.end, y: track.callTop(lane?.lane ?? 0, call.depth),
      height: track.rowHeight - 1,
    });
  }
}

export function paintTracks(surface: Surface, scene: Scene, hovered: Box | null): void {
  const [whole, latest] = [scene.whole, scene.latest].map(
    (answer) => answer && new Painter(surface, scene, answer));

  for (const at of ticks(scene, TICK_SPACING).at) {
    surface.box(theme().raised, Math.round(xOf(scene, at)), 0, 1, surface.height);
  }
  surface.context.translate(0, -scene.scrollTop);
  for (const track of scene.tracks) {
    if (latest && lanesOf(latest.answer, track).length) {
      whole?.track(track, -Infinity, latest.answer.from);
      whole?.track(track, latest.answer.to, Infinity);
      latest.track(track, latest.answer.from, latest.answer.to);
    } else {
      whole?.track(track, -Infinity, Infinity);
    }
    // The heading stays in sight, over the calls.
    if (track.top < scene.scrollTop && !track.isFolded) {
      surface.box(theme().panel, 0, Math.min(scene.scrollTop, track.top + track.height - HEADING),
        scene.width, HEADING);
    }
    paintSelection(surface, scene, track);
  }
  if (hovered) outline(surface, scene, theme().accent, hovered);
}
