// SPDX-License-Identifier: GPL-2.0-or-later
// Finds what is at a point of the tracks, or next to a call.
import { Call, Lane, Slice, Timeline } from "../api";
import { callCost, costWithUnit, count, oddities, position } from "../format";
import { withCall, withFunction, withRange, withThreads } from "../selection";
import { Change } from "../state";
import { Point } from "../ui/surface";
import { Fact } from "../ui/tooltip";
import { Box } from "./paint";
import { laneOf, lanesOf, positionOf, Scene, trackAt } from "./scene";
import { Track } from "./track";

// How many pixels the mouse may be beside something thin.
const REACH = 4;
const GAP_KINDS = ["lost-data", "overflow"];

export interface Hit extends Box {
  title: string;
  facts: Fact[];
  note?: string;
  // What a click on it does.
  change?: Change;
}

class Finder {
  private readonly at: number;
  private readonly pixel: number;

  constructor(private readonly scene: Scene, private readonly answer: Timeline,
    private readonly track: Track, x: number, private readonly y: number) {
    this.at = positionOf(scene, x);
    this.pixel = positionOf(scene, x + 1) - this.at;
  }

  find(lane: Lane): Hit | undefined {
    return this.call(lane) ?? this.syscall(lane) ?? this.marker(lane) ?? this.sample(lane) ??
      this.gap(lane);
  }

  // Each item begins with its start, and then its end if it has one.
  private nearest<Item extends [number, ...unknown[]]>(items: Item[] | undefined, hasEnd: boolean,
    top: number, height = this.track.eventHeight): [Item, Box] | undefined {
    let best: [Item, Box] | undefined;
    let least = REACH * this.pixel;

    if (this.y < top || this.y >= top + height) return undefined;
    for (const item of items ?? []) {
      const [from, to] = [item[0], item[hasEnd ? 1 : 0] as number];
      const distance = Math.max(0, from - this.at, this.at - to);

      if (distance < least) {
        best = [item, { from, to, y: top, height: height - 1 }];
        least = distance;
      }
    }
    return best;
  }

  private place({ from, to }: Box, others: number, cost?: number): Fact[] {
    const axis = this.scene.axis.name;

    return [
      [axis === "time" ? "Duration" : "Length",
        cost === undefined ? to > from && costWithUnit(axis, to - from) : callCost(axis, cost)],
      ["At", position(axis, from, this.pixel)],
      others > 0 && ["Nearby", `${count(others)} more`],
    ];
  }

  private call(lane: Lane): Hit | undefined {
    const { rowHeight } = this.track;
    const top = this.track.callTop(lane.lane ?? 0, 0);
    const depth = Math.floor((this.y - top) / rowHeight);
    const found = this.nearest(lane.calls.filter((slice) => slice[2] === depth), true,
      top + depth * rowHeight, rowHeight);

    if (!found) return undefined;

    const [[, , , fn, id, flags, cost], box] = found;
    const { name, dso } = this.answer.names[fn];

    return {
      ...box, title: name,
      facts: [...this.place(box, 0, cost), ["Library", dso], ["Call", `#${id}`]],
      note: oddities(flags).join(". "), change: withCall(id),
    };
  }

  private syscall(lane: Lane): Hit | undefined {
    const found = this.nearest(lane.syscalls, true, this.track.eventTop("syscalls"));

    if (!found) return undefined;

    const [[, , name, result, path, , made], box] = found;

    return {
      ...box, title: name, note: "System call",
      facts: [
        ["Path", path], ["Result", `${result ?? "never returned"}`], ...this.place(box, made - 1),
      ],
      change: { ...withThreads([this.track.thread.tid]), ...withRange(box) },
    };
  }

  private marker(lane: Lane): Hit | undefined {
    const found = this.nearest(lane.markers, false, this.track.eventTop("markers"));

    return found && {
      ...found[1], title: found[0][1], facts: this.place(found[1], found[0][2] - 1), note: "Marker",
    };
  }

  private sample(lane: Lane): Hit | undefined {
    const found = this.nearest(lane.samples, false, this.track.eventTop("samples"));

    if (!found) return undefined;

    const [[, fn, samples], box] = found;
    const { name, dso } = this.answer.names[fn];

    return {
      ...box, title: name, facts: [...this.place(box, samples - 1), ["Library", dso]],
      note: "Sample", change: withFunction(String(fn)),
    };
  }

  private gap(lane: Lane): Hit | undefined {
    const found = this.nearest(lane.gaps, true, this.track.top, this.track.height);

    if (!found) return undefined;

    const [[, , kind, message, errors], box] = found;

    return {
      ...box, title: GAP_KINDS.includes(kind) ? "Gap" : "Trace error", note: message,
      facts: [["Kind", kind], ...this.place(box, errors - 1)],
    };
  }
}

export function hitAt(scene: Scene, point: Point): Hit | null {
  const track = trackAt(scene, point.y);

  if (!track || !scene.latest) return null;

  const finder = new Finder(scene, scene.latest, track, point.x, point.y + scene.scrollTop);

  return lanesOf(scene.latest, track).map((lane) => finder.find(lane)).find(Boolean) ?? null;
}

// The call to which an arrow key leads: the caller, the longest callee, or the next on its row.
export function callBeside(answer: Timeline, call: Call | null, key: string): number | undefined {
  const lane = laneOf(answer, call) ??
    answer.tracks.find(({ thread }) => !call || thread === call.thread);
  const row = (depth: number): Slice[] =>
    (lane?.calls ?? []).filter((slice) => slice[2] === depth).sort((a, b) => a[4] - b[4]);
  const longest = (slices: Slice[]): number | undefined =>
    slices.sort((a, b) => b[1] - b[0] - (a[1] - a[0]))[0]?.[4];

  if (!call) return longest(row(0));
  switch (key) {
  case "ArrowUp":
    return call.stack[call.stack.length - 1]?.id;
  case "ArrowDown":
    return longest(row(call.depth + 1).filter(([start, end]) =>
      start >= call.start && end <= call.end));
  case "ArrowLeft":
    return row(call.depth).filter(([start]) => start < call.start).pop()?.[4];
  default:
    return row(call.depth).find(([start]) => start > call.start)?.[4];
  }
}
