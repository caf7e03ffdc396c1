/* SPDX-License-Identifier: GPL-2.0-or-later */
/* KEEP stops the compiler from inlining, cloning or merging a function. */
#ifdef __clang__
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif

static volatile int sink;

/* A function that calls nothing. */
#define LEAF(name) KEEP void name(void) { sink++; }
/* A loop that no compiler unrolls, so that its calls share one return address. */
#define REPEAT(times) for (volatile int turn = 0; turn < (times); turn++)
