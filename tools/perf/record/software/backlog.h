/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Most programs have no markers, so a thread's instructions are not counted until its
 * process maps a file that has one. Until then the start of its log is kept as a
 * backlog, so that the walker can catch up and the counts are still from the start.
 */
#pragma once

#include "record/software/walker.h"

#define BACKLOG_MAX (2 << 20)
#define ALL_BACKLOGS_MAX (64 << 20)

/* Set @total_size; the rest starts as zeros. */
struct backlog {
	VECTOR(uint8_t) bytes;
	size_t *total_size; /* of all threads' backlogs */
	bool dropped; /* it no longer holds the log from its start, so it holds nothing */
	bool has_code; /* an ENGINE_CODE is among @bytes */
};

/* These drop the backlog if it grows too large. */
void backlog__add_entries(struct backlog *backlog, struct walker *walker, struct log_bytes entries);
int backlog__add_message(struct backlog *backlog, struct walker *walker,
			 const struct message *message);

/* Takes the walker through the backlog, and empties that. */
int backlog__replay(struct backlog *backlog, struct walker *walker);
/* The walker gets only the generated code in it, which the engine will not send again. */
void backlog__drop(struct backlog *backlog, struct walker *walker);
/* Empties it for a new program. */
void backlog__clear(struct backlog *backlog);
