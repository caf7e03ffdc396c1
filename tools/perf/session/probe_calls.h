/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Pairs the hits of entry probes and return probes (uprobes and kprobes) into calls. */
#pragma once

#include "calls/call_context.h"
#include "data/read/recording.h"
#include "decode/tracepoint/tracepoint.h"
#include "session/sample.h"

struct probe_calls;

/* Leaves *@made NULL if the recording has no return probe. Calls go to the context. */
int probe_calls__new(struct probe_calls **made, struct call_context *context,
		     const struct recording_info *info, const struct tracepoints *tracepoints);
void probe_calls__delete(struct probe_calls *probes);

/* Takes any recorded sample. If a probe made it, @path gets the path of the probed call. */
int probe_calls__sample(struct probe_calls *probes, const struct sample *sample,
			const struct call_path **path);

/* These three do nothing if @probes is NULL. */

/* A new process starts with its parent's open calls, because it will return from them. */
int probe_calls__fork(struct probe_calls *probes, struct thread *parent, struct thread *child,
		      uint64_t time);
/* Ends the open calls of a thread that exits or calls exec. */
int probe_calls__end_thread(struct probe_calls *probes, struct thread *thread, uint64_t time);
/* Ends all that are still open when the recording does. */
int probe_calls__end(struct probe_calls *probes);
