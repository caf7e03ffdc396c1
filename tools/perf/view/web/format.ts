// SPDX-License-Identifier: GPL-2.0-or-later
import { Costs, Metric } from "./api";

export const METRIC_NAMES: Record<Metric, string> = {
  insns: "instructions", branches: "branches", time: "time", period: "period",
};
export const NO_CALL = 1;
export const NO_RETURN = 2;
export const JUMPED_TO = 4;
export const UNDECIDED = 8;

const TIME_UNITS: [number, string][] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]];
const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const SHORT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

export function count(value: number): string {
  return WHOLE.format(value);
}

export function counted(value: number, one: string, many = `${one}s`): string {
  return `${count(value)} ${value === 1 ? one : many}`;
}

function timeUnit(nanoseconds: number): [number, string] {
  return TIME_UNITS.find(([size]) => nanoseconds >= size) ?? [1, "ns"];
}

export function duration(nanoseconds: number): string {
  const [size, unit] = timeUnit(nanoseconds);
  const value = nanoseconds / size;

  return `${value.toFixed(size === 1 || value >= 100 ? 0 : value >= 10 ? 1 : 2)} ${unit}`;
}

export function cost(metric: Metric, value: number): string {
  return metric === "time" ? duration(value) : count(value);
}

export function shortCost(metric: Metric, value: number): string {
  return metric === "time" ? duration(value) : SHORT.format(value);
}

export function costWithUnit(metric: Metric, value: number): string {
  if (metric === "period") return `period ${count(value)}`;
  return metric === "time" ? duration(value) : `${count(value)} ${METRIC_NAMES[metric]}`;
}

export function callCost(axis: Metric, value: number): string {
  return axis === "time" && !value ? "under one clock tick" : costWithUnit(axis, value);
}

// A figure of an answer that may be an estimate.
export function headline({ metric, estimated }: Costs, value: number): string {
  return `${estimated ? "about " : ""}${costWithUnit(metric, value)}`;
}

export function callCount({ estimated }: Costs, calls: number): string {
  return `${estimated ? "about " : ""}${counted(calls, "call")}`;
}

export function percent(part: number, whole: number): string {
  const share = whole ? (100 * part) / whole : 0;

  return share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

// A place on an axis, with enough digits to tell it from one that is `step` away.
export function position(axis: Metric, at: number, step: number): string {
  if (axis !== "time" || at === 0) return count(at);

  const [size, unit] = timeUnit(at);
  const digits = Math.min(9, Math.max(0, Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9)));

  return `${(at / size).toFixed(digits)} ${unit}`;
}

// What is unusual about a call, from its flags.
export function oddities(flags: number): string[] {
  return [
    flags & UNDECIDED ? "Undecided: the trace also fits another call tree" : "",
    flags & JUMPED_TO ? "Entered by a jump" : "",
    flags & NO_CALL ? "Its call was not seen" : "",
    (flags & (NO_RETURN | JUMPED_TO)) === NO_RETURN ? "Its return was not seen" : "",
  ].filter(Boolean);
}

// Code without a symbol is named by its library and an offset, and the offset must stay in sight.
export function splitOffset(name: string): [head: string, offset: string] {
  const start = name.search(/\+0x[0-9a-f]{1,16}$/);

  return start > 0 ? [name.slice(0, start), name.slice(start)] : [name, ""];
}

export function shortened(name: string, letters: number): string {
  if (name.length <= letters) return name;

  const [head, offset] = splitOffset(name);

  return offset.length < letters ? `${head.slice(0, letters - offset.length - 1)}…${offset}` :
    `${name.slice(0, letters - 1)}…`;
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

// The server words its messages as the command line does: after the file's name, and with options.
export function sentence(message: string): string {
  return message.replace(/^(has|holds|lacks|was) /, "This trace $1 ")
    .replace("--event chooses", "the Event menu chooses")
    .replace("--hide and --show leave", "the hidden frames leave")
    .replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
}
