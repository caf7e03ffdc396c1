// Exceptions inside coroutines stay on their own stacks.
// build: g++ -O2 $SRC -o $OUT
// calls: - >> body 1
// calls: body > thrower 3
// calls: body > inner_caught 3
// calls: main > thrower 3
// calls: main > outer_caught 3
#include <ucontext.h>
#include "case.h"
static ucontext_t tasks[2];
static char stack[1 << 17];
extern "C" {
LEAF(inner_caught)
LEAF(outer_caught)
KEEP void thrower(int self) { swapcontext(&tasks[self], &tasks[!self]); throw self; }
KEEP void body() { for (;;) try { if (sink < 5) thrower(1); else setcontext(&tasks[0]); } catch (int) { inner_caught(); } }
}
int main()
{
	getcontext(&tasks[1]);
	tasks[1].uc_stack = { stack, 0, sizeof(stack) };
	makecontext(&tasks[1], body, 0);
	REPEAT(3) try { thrower(0); } catch (int) { outer_caught(); }
	swapcontext(&tasks[0], &tasks[1]);
}
