/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The callbacks through which a session delivers its results, in order of time. */
#pragma once

#include "session/sample.h"

/* Any may be NULL. One that returns -errno stops the session, which fails with that value. */
struct session_sink {
	int (*sample)(struct session_sink *sink, const struct sample *sample);
	/* Follows the sample that holds the marker. */
	int (*marker)(struct session_sink *sink, const struct sample *sample,
		      const struct marker *marker);
	/* If this is set, most branches and calls come here, and not to @sample and @call. */
	int (*branches)(struct session_sink *sink, const struct branch_batch *batch);
	/* A call has ended. If this is NULL, batches hold no calls either. */
	int (*call)(struct session_sink *sink, const struct call *call);
	bool takes_implied_calls; /* its batches leave most calls out: see calls/segment.h */
	/* These three may come late: see session/remarks.h. A system call is no remark here. */
	int (*remark)(struct session_sink *sink, const struct remark *remark);
	int (*syscall)(struct session_sink *sink, const struct syscall *call);
	int (*last_stack)(struct session_sink *sink, const struct last_stack *last);
	int (*context_switch)(struct session_sink *sink, const struct context_switch *event);
	int (*error)(struct session_sink *sink, const struct trace_error *error);
	/* @thread is NULL for a mapping of the kernel. */
	int (*mmap)(struct session_sink *sink, struct thread *thread, const struct record *record,
		    struct dso *dso);
	/* Every record but the samples and remarks, before it takes effect. */
	int (*record)(struct session_sink *sink, const struct record *record);
	/* Now and then: how much of the input is done, from 0 to 1. */
	void (*progress)(struct session_sink *sink, double done);
};
