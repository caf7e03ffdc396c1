// A handler throws, and the faulting function catches.
// build: g++ -O2 -fnon-call-exceptions $SRC -o $OUT
// fixed: compiler
// calls: main > a 3
// calls: a > handler 3
// calls: a > caught 3
// calls: main > after 3
#include <signal.h>
#include "case.h"
extern "C" {
LEAF(caught)
LEAF(after)
KEEP void handler(int number) { throw number; }
KEEP void a(volatile int *nowhere) { try { sink++; *nowhere = 1; } catch (int) { caught(); } sink++; }
}
int main()
{
	struct sigaction action = {};
	action.sa_handler = handler;
	action.sa_flags = SA_NODEFER;
	sigaction(SIGSEGV, &action, nullptr);
	REPEAT(3) { a(nullptr); after(); }
}
