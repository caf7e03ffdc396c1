/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A loss is anything that the recording lacks or that we did not decode. None is
 * silent: each kind has a count and a warning, and a loss with a known place or
 * time also goes to the sink as a struct trace_error.
 */
#pragma once

#include "session/machines.h"
#include "session/output.h"

/* The warnings list ranges of these, so the order matters. */
enum loss_kind {
	/* Lost while recording. */
	LOSS_RECORDS,
	LOSS_SAMPLES,
	LOSS_OVERWRITTEN,
	LOSS_THROTTLES,
	LOSS_CUT_STACKS,
	LOSS_TRUNCATED_TRACES,

	/* Recorded, but not decoded. */
	LOSS_UNDECODED_BYTES,
	LOSS_STACK_DUMPS,
	LOSS_AUX_SAMPLES,
	LOSS_UNKNOWN_RECORDS,

	/* These have warnings of their own. */
	LOSS_LATE_RECORDS,
	LOSS_MISSING_FILES,

	/* Found while decoding. */
	LOSS_GAPS,
	LOSS_UNDECIDED,
	LOSS_UNDECIDED_INSNS, /* reports give its share, so it has no warning here */

	LOSS_KIND_COUNT,
};

struct losses {
	struct output *output;
	bool decoder_errors; /* --itrace=e: the sink also gets the errors that perf has codes for */
	uint64_t counts[LOSS_KIND_COUNT];
};

/* A name that does not change, such as "lost_records". */
const char *loss_kind__name(enum loss_kind kind);

/* Adds @count to a kind, and gives @error to the sink, with its sample id filled in. */
int losses__report(struct losses *losses, enum loss_kind kind, uint64_t count,
		   struct trace_error error);
/* Counts the losses that only show at the end of the recording, and warns of all. */
int losses__finish(struct losses *losses, const struct recording *recording,
		   const struct machines *machines);
