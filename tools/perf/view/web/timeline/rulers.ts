// SPDX-License-Identifier: GPL-2.0-or-later
// Paints the two strips above the tracks: the whole run in outline, and the scale of the view.
import { Timeline } from "../api";
import { callCost, costWithUnit, position } from "../format";
import { Range } from "../selection";
import { clamp } from "../ui/dom";
import { Surface } from "../ui/surface";
import { theme } from "../ui/theme";
import { TICK_SPACING } from "./paint";
import { Scene, selectedRange, ticks, xOf } from "./scene";

const PROFILE_COLUMNS = 600;
const profiles = new WeakMap<Timeline, number[]>();

// For each part of the run, from 0 to 1: the depth of all stacks together, or the samples taken.
function profileOf(whole: Timeline): number[] {
  const heights = new Array<number>(PROFILE_COLUMNS).fill(0);
  const column = (at: number): number => (PROFILE_COLUMNS * at) / whole.to;

  for (const { calls, samples = [] } of whole.tracks) {
    for (const [start, end] of calls) {
      const last = Math.min(PROFILE_COLUMNS, column(end));

      for (let i = Math.max(0, Math.floor(column(start))); i < last; i++) {
        heights[i] += Math.min(i + 1, last) - Math.max(i, column(start));
      }
    }
    for (const [at, , count] of calls.length ? [] : samples) {
      heights[clamp(Math.floor(column(at)), 0, PROFILE_COLUMNS - 1)] += count;
    }
  }

  const tallest = Math.max(1, ...heights);

  return heights.map((height) => height / tallest);
}

export function paintOverview(surface: Surface, scene: Scene): void {
  const { context, width, height } = surface;
  const { accent, wash, outline, marker } = theme();
  const sides = ({ from, to }: Range): [number, number] => {
    const size = Math.max(3, ((to - from) / scene.axis.length) * width);

    return [Math.min(width - size, (from / scene.axis.length) * width), size];
  };
  const selected = selectedRange(scene);

  if (scene.whole) {
    const profile = profiles.get(scene.whole) ?? profileOf(scene.whole);

    profiles.set(scene.whole, profile);
    context.beginPath();
    context.moveTo(0, height);
    profile.forEach((share, i) =>
      context.lineTo((width * i) / (PROFILE_COLUMNS - 1), height - share * (height - 5)));
    context.lineTo(width, height);
    context.fillStyle = outline;
    context.fill();
  }
  if (scene.view.to - scene.view.from < scene.axis.length) {
    const [x, size] = sides(scene.view);

    surface.box(wash, x, 0, size, height);
    surface.outline(accent, x, 0, size, height);
  }
  if (selected) surface.box(marker, sides(selected)[0], height - 3, sides(selected)[1], 3);
}

// Returns the sides of the label that gives the selection's length.
function paintLength(surface: Surface, scene: Scene): [number, number] {
  const { height, width } = surface;
  const { wash, accent, panel } = theme();
  const selected = selectedRange(scene);

  if (!selected || selected.to < scene.view.from || selected.from > scene.view.to) return [-1, -1];

  const [left, right] = [selected.from, selected.to].map((end) => clamp(xOf(scene, end), 0, width));
  const axis = scene.axis.name;
  const label = scene.call ? callCost(axis, scene.call[axis]) :
    costWithUnit(axis, selected.to - selected.from);
  const room = surface.textWidth(label) + 12;
  const x = clamp((left + right - room) / 2, 0, width - room);

  surface.box(wash, left, 0, right - left, height);
  surface.box(accent, left, height - 2, Math.max(1, right - left), 2);
  surface.box(accent, x, 2, room, height - 2);
  surface.label(panel, label, x + 6, height / 2, room);
  return [x, x + room];
}

export function paintRuler(surface: Surface, scene: Scene): void {
  const { step, at } = ticks(scene, TICK_SPACING);
  const [takenFrom, takenTo] = paintLength(surface, scene);
  const axis = scene.axis.name;

  for (const tick of at) {
    const x = Math.round(xOf(scene, tick));
    const label = tick || axis === "time" ? position(axis, tick, step) : "0 branches";

    if (x < takenTo && x + surface.textWidth(label) + 8 > takenFrom) continue;
    surface.box(theme().line, x, 3, 1, surface.height - 5);
    surface.label(theme().muted, label, x + 5, surface.height / 2, TICK_SPACING);
  }
}
