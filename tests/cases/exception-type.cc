// Inner levels of a recursion catch another type, at the same landing pad.
// build: g++ -O2 $SRC -o $OUT
// calls: main > level 3
// calls: step > level 12
// calls: main > caught 3
// flags: step 2
#include "case.h"
extern "C" {
LEAF(caught)
LEAF(wrong)
void level(int n);
KEEP void step(int n) { level(n + 1); sink++; }
KEEP void level(int n)
{
	try {
		if (n == 4)
			throw 1.0;
		step(n);
	} catch (int) {
		wrong();
	}
}
}
int main() { REPEAT(3) try { level(0); } catch (double) { caught(); } }
