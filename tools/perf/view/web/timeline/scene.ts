// SPDX-License-Identifier: GPL-2.0-or-later
// What the timeline shows at one moment, for painting it and for finding what is under the mouse.
import { Axis, Call, Lane, Timeline } from "../api";
import { Range } from "../selection";
import { Track } from "./track";

export interface Scene {
  axis: Axis;
  view: Range;
  width: number;
  scrollTop: number;
  // Those on screen.
  tracks: Track[];
  whole: Timeline | null;
  latest: Timeline | null;
  range: Range | null;
  call: Call | null;
}

export function xOf({ view, width }: Pick<Scene, "view" | "width">, at: number): number {
  return ((at - view.from) / (view.to - view.from)) * width;
}

export function positionOf({ view, width }: Pick<Scene, "view" | "width">, x: number): number {
  return view.from + (x / width) * (view.to - view.from);
}

export function selectedRange({ call, range }: Scene): Range | null {
  return call ? { from: call.start, to: call.end } : range;
}

export function trackAt({ tracks, scrollTop }: Scene, y: number): Track | undefined {
  return tracks.find(({ top, height }) => top <= y + scrollTop && y + scrollTop < top + height);
}

export function lanesOf(answer: Timeline | null, track: Track): Lane[] {
  return answer?.tracks.filter(({ thread }) => thread === track.thread.id) ?? [];
}

// Coroutines have lanes of their own, and only an answer tells which one a call is in.
export function laneOf(answer: Timeline | null, call: Call | null): Lane | undefined {
  return answer?.tracks.find(({ thread, calls }) =>
    thread === call?.thread && calls.some(([, , , , id]) => id === call.id));
}

// Round positions in the view, about `spacing` pixels apart.
export function ticks({ view, width }: Scene, spacing: number): { step: number; at: number[] } {
  const least = Math.max(1, ((view.to - view.from) * spacing) / width);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.floor(view.from / step);

  return {
    step,
    at: Array.from({ length: Math.ceil(width / spacing) + 2 }, (_, i) => (first + i) * step),
  };
}
