// SPDX-License-Identifier: GPL-2.0-or-later
#include "text/frame_walk.h"

#include "text/describe.h"

static const struct inlined_copy *innermost_copy(const struct frame_walk *walk)
{
	struct location at = walk->frame->location;

	if (!at.symbol || walk->options->inlining == INLINE_NEVER ||
	    (walk->options->inlining == INLINE_IF_UNWOUND && !walk->sample->chain_is_unwound))
		return NULL;
	/* What follows a call may belong to another inlined function. */
	return dso__inlined_at(at.symbol->dso, location__address(at) - walk->frame->follows_call);
}

struct frame_walk frame_walk__at(const struct sample *sample, const struct chain_options *options,
				 size_t index)
{
	struct frame_walk walk = { .sample = sample,
				   .options = options,
				   .frame = &sample->chain[index] };

	walk.copy = innermost_copy(&walk);
	return walk;
}

bool frame_walk__next(struct frame_walk *walk)
{
	size_t next = walk->frame ? walk->frame - walk->sample->chain + 1 : 0;

	walk->callee = walk->copy;
	if (walk->copy) {
		walk->copy = walk->copy->parent;
		return true;
	}
	if (next >= min(walk->sample->chain_size, walk->options->max_stack))
		return false;
	*walk = frame_walk__at(walk->sample, walk->options, next);
	return true;
}

const char *frame_walk__name(const struct frame_walk *walk)
{
	return walk->copy ? walk->copy->name : location__symbol_name(walk->frame->location);
}

struct source_line frame_walk__source_line(const struct frame_walk *walk)
{
	return walk->callee ? walk->callee->call : location__source_line(walk->frame->location);
}
