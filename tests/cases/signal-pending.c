// SPDX-License-Identifier: GPL-2.0-or-later
// Several signals are due at once, so one handler starts before or straight after another.
// build: gcc -O2 $SRC -o $OUT
// calls: * > handler 12
// calls: handler > note 12
// calls: release > after 4
// calls: main > release 4
// flags: handler 0
#include <signal.h>
#include "case.h"
static sigset_t both;
LEAF(note)
LEAF(after)
KEEP void handler(int number) { note(); sink += number; }
KEEP void release(void) { sigprocmask(SIG_UNBLOCK, &both, 0); after(); sink++; }
int main(void)
{
	signal(SIGUSR1, handler);
	signal(SIGRTMIN, handler);
	sigaddset(&both, SIGUSR1);
	sigaddset(&both, SIGRTMIN);
	REPEAT(4) {
		sigprocmask(SIG_BLOCK, &both, 0);
		raise(SIGUSR1), raise(SIGRTMIN), raise(SIGRTMIN);
		release();
	}
	return 0;
}
