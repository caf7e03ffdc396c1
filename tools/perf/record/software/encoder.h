/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns one thread's log into its trace, as PT packets or as BTS records.
 *
 * A decoder merges trace and records by time. So where a record belongs between two
 * parts of a thread's trace, the trace is split: it gets what a decoder needs to date
 * the first part before the record, and the second after it.
 */
#pragma once

#include "abi/untraced.h"
#include "record/software/backlog.h"

/* It points into itself, so it must not be moved. */
struct encoder {
	struct trace_buffer buffer;
	struct pt_writer pt;
	struct walker walker;
	struct backlog backlog; /* empty while @walks */
	enum walk_output walk_output; /* WALK_SILENTLY if the packer writes the trace */
	bool walks; /* the walker follows the log, so its counts are up to date */

	bool inside; /* the thread is in its own code, and not in the kernel */
	bool enabled; /* the trace says so too; false while @inside only if the walker is lost */
	uint64_t ip; /* the newest place at which it is known to have been */
	bool in_endless_loop; /* since the last entry, PT has lost rounds of a loop */
	enum untraced_reason gap; /* what the trace has just lost, or 0; the owner clears it */
};

struct encoder_setup {
	struct output *output;
	const struct calibration *clock;
	const struct mapped_code *code;
	size_t *backlog_size; /* of all threads */
	int32_t tid;
};

int encoder__init(struct encoder *encoder, const struct encoder_setup *setup);
/* Writes what is left, and frees. */
void encoder__finish(struct encoder *encoder);
/* The thread has a new program, and a new log. */
void encoder__restart(struct encoder *encoder);
/* Makes the walker count from now on, and from the start if the backlog allows. */
int encoder__start_counting(struct encoder *encoder);
/* A file has been mapped there. @replaces: in the place of another. */
void encoder__reload_code(struct encoder *encoder, const struct engine_mapping *mapping,
			  bool replaces);

/* Takes entries from @bytes up to the first message: 0 or -EPROTO. */
int encoder__take_entries(struct encoder *encoder, struct log_bytes *bytes);
/* Brings the trace up to the place of a message in the log. */
int encoder__arrive(struct encoder *encoder, const struct message *message);
/* After encoder__arrive(), writes what the message says happens there at @time. */
void encoder__act(struct encoder *encoder, const struct engine_message *message, uint64_t time);
/* Returns a time from @time on that is after all its trace so far, and before all to come. */
uint64_t encoder__split(struct encoder *encoder, uint64_t time);
