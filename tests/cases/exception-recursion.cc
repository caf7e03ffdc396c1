// An exception passes some levels of a recursion, runs their destructors, and is thrown again.
// build: g++ -O2 $SRC -o $OUT
// calls: main >> even 2
// calls: odd >> even 6
// calls: even >> odd 6
// calls: even >> cleanup 8
// calls: odd >> cleanup 6
// calls: odd >> caught 2
// calls: main > after 2
#include "case.h"
extern "C" {
LEAF(cleanup)
LEAF(caught)
LEAF(after)
struct Guard { ~Guard() { cleanup(); } };
void even(int n), odd(int n);
KEEP void level(int n)
{
	Guard guard;
	if (n == 6)
		throw n;
	try {
		(n & 1 ? even : odd)(n + 1);
	} catch (int) {
		if (n != 3)
			throw;
		caught();
	}
}
KEEP void even(int n) { level(n); sink += 2; }
KEEP void odd(int n) { level(n); sink += 3; }
}
int main() { REPEAT(2) { even(0); after(); } }
