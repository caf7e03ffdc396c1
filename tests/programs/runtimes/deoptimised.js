// SPDX-License-Identifier: GPL-2.0-or-later
// Optimised code is discarded while six calls of it are open.
const settings = { step: 1 };

function atTwo() {}
function atFour() {}
function invalidate() { settings.step = "text"; }

function level(n, invalidates) {
  if (n == 6) {
    if (invalidates) invalidate();
    return 0;
  }
  const result = level(n + 1, invalidates);
  if (n == 2) atTwo();
  if (n == 4) atFour();
  return result + settings.step;
}

function outer() {
  natives("%PrepareFunctionForOptimization(f)", level);
  for (let i = 0; i < 5; i++) level(1, false);
  natives("%OptimizeFunctionOnNextCall(f)", level);
  level(1, false);
  level(1, true);
  atTwo();
}

function natives(code, f) { new Function("f", code)(f); }

outer();
