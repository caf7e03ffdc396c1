// SPDX-License-Identifier: GPL-2.0-or-later
// A builtin catches an exception, and optimised code that the interpreter called is discarded.
function thrower() { throw new Error('refused'); }
function closeIterator() { return {}; }
function afterReturn() {}
function nothing() {}
function optimise() { %OptimizeFunctionOnNextCall(level); }

function level(n, item, beforeLast) {
  if (!n) return item.x;
  (n == 1 ? beforeLast : nothing)();
  level(n - 1, item, beforeLast);
  afterReturn();
}

function outer() {
  const iterator = { next: () => ({ value: 1, done: false }), return: closeIterator };
  try { Array.from({ [Symbol.iterator]: () => iterator }, thrower); } catch (e) {}
  %PrepareFunctionForOptimization(level);
  level(3, { x: 1 }, nothing);
  level(3, { x: 1 }, nothing);
  level(3, { y: 1, x: 1 }, optimise);
}

for (const f of [afterReturn, nothing, optimise]) %NeverOptimizeFunction(f);
outer();
