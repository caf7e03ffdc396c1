// SPDX-License-Identifier: GPL-2.0-or-later
// What the server answers. A position is counted from the trace's start, in the unit of its axis.

export type Value = number | string | null;
export type Row = Record<string, Value>;
export type Metric = "insns" | "branches" | "time" | "period";

export interface Table {
  columns: string[];
  rows: Value[][];
}

export interface Answer {
  notes: string[];
}

// An answer about the selection.
export interface Costs extends Answer {
  metric: Metric;
  whole: number;
  estimated: boolean;
}

// An answer that lists functions. Ids above `last_symbol` are made up for this selection.
export interface Listing extends Costs {
  last_symbol: number;
}

export interface Axis {
  name: "time" | "branches";
  origin: string;
  length: number;
}

export interface Thread {
  id: number;
  pid: number;
  tid: number;
  comm: string | null;
}

export interface Trace extends Answer {
  name: string;
  kind: string;
  info: Row;
  axes: Axis[];
  no_timeline?: string;
  metrics: Metric[];
  events: string[];
  threads: Thread[];
  has: Record<"calls" | "inlines" | "language", boolean>;
  crashes: Table;
}

export interface Name {
  name: string;
  dso: string | null;
  source?: string | null;
  inlined?: boolean;
}

// `cost` is the call's time or branches, as in SQL. It is drawn wider if it lies between two ticks
// of the clock, or if other threads' branches come between its own.
export type Slice = [start: number, end: number, depth: number, fn: number, id: number,
  flags: number, cost: number];

export interface Lane {
  thread: number;
  lane?: number;
  calls: Slice[];
  syscalls?: [start: number, end: number, name: string, result: Value, path: string | null,
    id: number, count: number][];
  markers?: [at: number, text: string, count: number][];
  gaps?: [start: number, end: number, kind: string, message: string, count: number][];
  samples?: [at: number, fn: number, count: number][];
}

export interface Timeline extends Answer {
  from: number;
  to: number;
  step: number;
  names: Record<number, Name>;
  tracks: Lane[];
}

export interface Call extends Answer, Name {
  id: number;
  thread: number;
  tid: number;
  function: number;
  start: number;
  end: number;
  depth: number;
  flags: number;
  insns: number;
  branches: number;
  time: number;
  stack: { id: number; name: string }[];
  captures?: Table;
  syscalls?: Table;
}

export interface Graph extends Listing {
  names: Record<number, Name>;
  frames: [depth: number, fn: number, total: number, self: number, calls: number, start: number][];
  too_small: boolean;
  too_deep: boolean;
}

export interface Functions extends Listing {
  functions: Table;
}

export interface FunctionCosts extends Listing {
  name: string;
  calls: number;
  self: number;
  total: number;
  callers: Table;
  callees: Table;
}

export interface Bucket {
  least: number;
  most: number;
  calls: number;
}

export interface Calls extends Costs, Bucket {
  median: number;
  p99: number;
  buckets: Bucket[];
  costliest: Table;
}

export interface Source extends Costs {
  lines: Row[];
}

export interface Undecided extends Answer {
  functions: Table;
}

export interface Schema extends Answer {
  tables: { name: string; type: "table" | "view"; columns: string[] }[];
}

export interface Result extends Table {
  call_columns: number[];
  truncated: boolean;
}

export interface Results extends Answer {
  results: Result[];
}

interface Answers {
  trace: Trace;
  timeline: Timeline;
  call: Call;
  graph: Graph;
  functions: Functions;
  function: FunctionCosts;
  calls: Calls;
  undecided: Undecided;
  source: Source;
  schema: Schema;
  sql: Results;
}

export type Topic = keyof Answers;
export type AnswerTo<T extends Topic> = Answers[T];
export type Parameter = string | number | boolean | null | undefined | (string | number)[];
export type Query = Record<string, Parameter>;

// A parameter that is absent, false or empty is left out.
export function encode(query: Query): string {
  const encoded = new URLSearchParams();

  for (const [key, values] of Object.entries(query)) {
    for (const value of [values].flat()) {
      if (value || value === 0) encoded.append(key, value === true ? "1" : String(value));
    }
  }
  return encoded.toString();
}

// Aborting the request stops the server's work on it. With a body, it is a POST.
export async function ask<T extends Topic>(topic: T, query: Query = {}, signal?: AbortSignal,
  body?: string): Promise<Answers[T]> {
  const method = body === undefined ? "GET" : "POST";
  const response = await fetch(`api/${topic}?${encode(query)}`, { method, body, signal }).catch(
    () => Promise.reject(new Error("The server does not answer. Is perf-db view still running?")));
  const answer = await response.json();

  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export function rowsOf(table: Table | undefined): Row[] {
  return table?.rows.map(
    (row) => Object.fromEntries(table.columns.map((column, i) => [column, row[i]]))) ?? [];
}
