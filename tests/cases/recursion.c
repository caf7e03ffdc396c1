// SPDX-License-Identifier: GPL-2.0-or-later
// build: gcc -O0 $SRC -o $OUT
// fixed: level
// calls: main > fib 1
// calls: fib > fib 1972
int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
int main(void) { return fib(15) != 610; }
