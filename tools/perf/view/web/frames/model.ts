// SPDX-License-Identifier: GPL-2.0-or-later
// The tree of frames that the flame graph and the call tree both show.
import { Costs, Graph, Name, Query } from "../api";
import { percent } from "../format";
import { functionQuery, isInlined, searchMatcher } from "../selection";
import { isSet, selection, text } from "../state";

export interface Frame extends Name {
  fn: number;
  depth: number;
  start: number;
  total: number;
  self: number;
  calls: number;
  parent: Frame | null;
  children: Frame[];
}

export interface Tree extends Costs {
  // Depth first, so the root is the first.
  frames: Frame[];
  isPruned: boolean;
  hasCalls: boolean;
  // Then every cost is the own cost of a function at the top, and `self` means nothing.
  isInverted: boolean;
}

export function graphQuery(): Query {
  return { ...selection(), inverted: isSet("inverted"), ...functionQuery(text("root")) };
}

export function treeOf(graph: Graph): Tree {
  const stack: Frame[] = [];
  const frames = graph.frames.map(([depth, fn, total, self, calls, start]) => {
    const { name, dso, source } = graph.names[fn] ?? { name: "all", dso: null };
    const inlined = isInlined(fn, graph);
    const parent = stack[depth - 1] ?? null;
    const frame: Frame = {
      name, dso, source, inlined, fn, depth, start, total, self, calls, parent, children: [],
    };

    parent?.children.push(frame);
    stack[depth] = frame;
    return frame;
  });

  return {
    ...graph,
    frames,
    isPruned: graph.too_small || graph.too_deep,
    isInverted: isSet("inverted"),
    hasCalls: frames.some((frame) => frame.calls > 0),
  };
}

// From the root, and without it.
export function pathTo(frame: Frame): Frame[] {
  const path: Frame[] = [];

  for (let at = frame; at.parent; at = at.parent) path.unshift(at);
  return path;
}

export function focusKey(frame: Frame): string {
  return pathTo(frame).map(({ fn }) => fn).join(",");
}

// The frame that the address names, or the nearest of its callers that is in the tree.
export function focusedFrame({ frames }: Tree): Frame {
  let frame = frames[0];

  for (const fn of text("focus").split(",")) {
    const child = frame.children.find((candidate) => String(candidate.fn) === fn);

    if (!child) break;
    frame = child;
  }
  return frame;
}

// Null if there is no search.
export function matchingFrames({ frames }: Tree): Set<Frame> | null {
  const matches = searchMatcher();

  return matches && new Set(frames.filter((frame) => frame.parent && matches(frame.name)));
}

export function describeMatches(tree: Tree, matching: Set<Frame> | null): string {
  let cost = 0;
  let countedUpTo = 0;

  if (!matching) return "";
  for (const frame of matching) {
    // A match within another match is already counted.
    if (frame.start < countedUpTo) continue;
    cost += frame.total;
    countedUpTo = frame.start + frame.total;
  }
  if (!matching.size) return tree.isPruned ? "No match among the frames shown" : "No match";
  return `Matched ${tree.isPruned ? "at least " : ""}${percent(cost, tree.frames[0].total)}`;
}
