// SPDX-License-Identifier: GPL-2.0-or-later
#include "calls/loops.h"

#include <errno.h>

struct loop *loops__find(struct loops *loops, struct location head)
{
	struct loop *loop = hash__find(&loops->by_head, (uintptr_t)head.symbol, head.offset);

	if (loop)
		return loop;
	loop = arena__alloc(&loops->memory, sizeof(*loop));
	if (!loop || vector__push(&loops->all, loop) ||
	    hash__put(&loops->by_head, (uintptr_t)head.symbol, head.offset, loop))
		return NULL;
	loop->head = head;
	return loop;
}

int loops__jump(struct loops *loops, struct skipped_code *skipped, const struct branch *jump)
{
	struct loop *loop;

	if (jump->to > jump->from) {
		skipped_code__jump_forward(skipped, jump->from, jump->to);
		return 0;
	}
	loop = loops__find(loops, jump->target);
	if (!loop)
		return -ENOMEM;
	loop__iterate(loop, skipped, jump->to, 1);
	return 0;
}

bool loop__is_real(const struct loop *loop)
{
	return loop->after_skip * 4 < loop->iterations * 3;
}

void loops__free(struct loops *loops)
{
	vector__free(&loops->all);
	hash__free(&loops->by_head);
	arena__free(&loops->memory);
}
