// SPDX-License-Identifier: GPL-2.0-or-later
// Exceptions in the interpreter and in optimised code, and a deoptimisation.
function thrower(n) { if (!n) throw 1; return thrower(n - 1) + 1; }
function afterCatch() { return 1; }
function catcher() { try { thrower(3); } catch (e) {} return afterCatch() + 1; }
function add(a, b) { return a + b; }
function afterDeopt() { return 1; }
function level(n) {
	try { if (n) level(n - 1); else thrower(1); } catch (e) { if (n < 2) throw e; caught(); }
}
function caught() { return 1; }
function outer() {
	level(4);
	%PrepareFunctionForOptimization(catcher);
	%PrepareFunctionForOptimization(add);
	for (let i = 0; i < 3; i++) { catcher(); add(i, 1); }
	%OptimizeFunctionOnNextCall(catcher);
	%OptimizeFunctionOnNextCall(add);
	for (let i = 0; i < 3; i++) { catcher(); add(i, 1); }
	add('a', 'b');
	return afterDeopt() + 1;
}
for (const f of [thrower, afterCatch, afterDeopt, caught]) %NeverOptimizeFunction(f);
outer();
