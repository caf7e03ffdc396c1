/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follows a thread's log through its code. That is several times slower than packing
 * the log, so it is done only for what needs each branch or a count of them: BTS, the
 * flight recorder, and the counters of markers.
 */
#pragma once

#include "record/software/code_graph.h"
#include "record/software/pt_writer.h"
#include "record/software/thread_log.h"
#include "record/software/calibration.h"

/* What the walker writes for the branches that it follows. */
enum walk_output { WALK_SILENTLY, WALK_TO_BTS, WALK_TO_PT };

struct walker {
	struct code_graph graph;
	const struct calibration *clock;
	struct pt_writer *pt; /* with its buffer, where both formats go */

	/* The block that the thread runs next. NULL outside its code, and once the walk is lost. */
	struct code_node *node;
	uint64_t lost_at; /* where log and code disagreed, or 0; the owner clears it */
	uint64_t instructions, branches; /* so far; taken branches only */
	struct code_node *returns[ENGINE_OPEN_CALLS]; /* a ring, indexed by @depth */
	unsigned int depth;
};

/* Forgets its code and its counts, as after an exec. */
void walker__reset(struct walker *walker);

/*
 * Takes entries from @bytes up to the first message. With WALK_TO_PT it stops sooner, so as
 * to stay within the room that is reserved in the buffer, and within the size of a chunk.
 */
void walker__follow(struct walker *walker, struct log_bytes *bytes, enum walk_output output);
/* Moves as a message from inside the thread's code, or an ENGINE_RESUME, says: 0 or -ENOMEM. */
int walker__take_message(struct walker *walker, const struct message *message,
			 enum walk_output output);
