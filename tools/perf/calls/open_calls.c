// SPDX-License-Identifier: GPL-2.0-or-later
#include "calls/open_calls.h"

static struct location locate(const struct stack *stack, const struct real_frame *frame)
{
	return thread__resolve(stack->thread, ADDRESS_USER, frame->ip - frame->follows_call, NULL);
}

/* A call that is still in a PLT entry gets its frame when it comes out. */
static void continue_call(struct stack *stack, const struct frame *call)
{
	stack->transfer = (struct transfer){ .kind = TRANSFER_CALL,
					     .through_stub = true,
					     .return_to = call->return_to,
					     .sample = call->sample,
					     .site = call->site };
}

static int open_frames(struct stack *stack, const struct real_frame *frames, size_t count)
{
	struct frame next = { .flags = CALL_NOT_SEEN, .sample = stack->sample };
	int err = 0;

	for (size_t i = count; !err && i--;) {
		struct location at = locate(stack, &frames[i]);

		if (!frames[i].follows_call && stack->frames.count && at.symbol &&
		    at.symbol->kind == SYMBOL_PLT)
			continue_call(stack, &next);
		else
			err = stack__open(stack, &next, at, frames[i].ip);
		next.return_to = frames[i].ip;
		next.site = at;
		if (err || !i || frames[i].follows_call)
			continue;
		/* A signal came here. Next is the handler's way back, which is no call. */
		err = stack__open_pseudo(stack, FRAME_SIGNAL, frames[i--].ip, at);
		next.return_to = ANY_ADDRESS;
		next.site = (struct location){ 0 };
	}
	return err;
}

int open_calls__restore(struct call_stack *calls, uint64_t ip)
{
	int err = 0;

	if (calls->first_frames.count && calls->first_frames.items[0].ip == ip)
		err = open_frames(&calls->stack, calls->first_frames.items,
				  calls->first_frames.count);
	vector__free(&calls->first_frames);
	return err;
}
