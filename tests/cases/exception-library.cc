// Through a C library's frames, out of the C++ library, and inside a destructor that is unwinding.
// build: g++ -O2 $SRC -o $OUT
// calls: main > sort 2
// calls: sort >> compare 2
// calls: compare >> nested 2
// calls: nested > inner_caught 2
// calls: main > caught 2
#include <cstdlib>
#include <string>
#include "case.h"
extern "C" {
LEAF(caught)
LEAF(inner_caught)
KEEP void nested() { try { throw 1; } catch (int) { inner_caught(); } sink++; }
struct Guard { ~Guard() { nested(); } };
KEEP int compare(const void *, const void *) { Guard guard; return std::string().substr(sink + 1).size(); }
KEEP void sort() { int pair[2] = {}; qsort(pair, 2, sizeof(int), compare); sink++; }
}
int main() { REPEAT(2) try { sort(); } catch (const std::exception &) { caught(); } }
