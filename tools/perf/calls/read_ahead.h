/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What follows an ambiguous jump, set aside until it shows where the jump went.
 * The evidence is the returns of frames that are older than the jump. To find
 * those, this pairs up the calls and returns that come after it. Private to this folder.
 */
#pragma once

#include "abi/stack_hint.h"
#include "calls/stack.h"

enum deferred_kind {
	DEFERRED_BRANCH,
	DEFERRED_SAMPLE, /* a sample that is no branch, and needs a call path */
	DEFERRED_TRANSACTION,
	DEFERRED_PLACE,
	DEFERRED_HINT,
	DEFERRED_FORK,
	DEFERRED_PARENT, /* only first: there is no jump, and the stack waits for its parent's */
};

struct deferred {
	enum deferred_kind kind;
	uint64_t sample; /* the id, for a branch or a sample */
	union {
		struct branch branch;
		struct place_request *request;
		struct stack_hint hint;
		bool begins; /* a transaction */
		struct call_stack *child; /* NULL if it has been deleted */
	};
};

struct read_ahead {
	/* Empty unless reading ahead. The first is the jump, whose own cost is already charged. */
	VECTOR(struct deferred) entries;
	VECTOR(uint64_t) returns; /* the evidence: their targets, in order */

	/* The state after the last entry. */
	VECTOR(uint64_t) open_calls; /* their return addresses; ANY_ADDRESS for a signal handler */
	size_t resolvers; /* lazy PLT entries that are being bound */
	bool switched; /* the stack pointer was loaded since the last call or return */
	uint64_t left_ip; /* where the trace last left the program; 0 if unknown */
};

enum evidence {
	EVIDENCE_NONE,
	EVIDENCE_RETURN, /* one more is in @returns */
	EVIDENCE_OVER, /* a gap, or another non-local jump: later returns would say nothing */
};

/* Examines the next branch. Returns an enum evidence, or -ENOMEM. */
int read_ahead__examine(struct read_ahead *ahead, const struct branch *branch);
/* Forgets all but the entries. */
void read_ahead__reset(struct read_ahead *ahead);
void read_ahead__free(struct read_ahead *ahead);
