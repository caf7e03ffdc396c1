/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Collects how a crashed thread got there: its open calls and its last branches. */
#pragma once

#include "base/vector.h"
#include "calls/call_tree.h"
#include "session/session.h"

struct last_branch {
	uint64_t from, to;
	struct location source, target;
	uint32_t flags;
};

struct crash_trace {
	struct session_sink sink;
	int32_t tid;
	struct last_branch *ring;
	size_t ring_size;
	uint64_t branch_count;
	VECTOR(struct call) stack; /* innermost first, after crash_trace__collect() */
};

/* Runs the session. Free the trace whatever this returns. */
int crash_trace__collect(struct crash_trace *trace, struct session *session, int32_t tid,
			 size_t ring_size);
void crash_trace__free(struct crash_trace *trace);
