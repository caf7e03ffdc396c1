/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of a session. Private to this folder. */
#pragma once

#include "calls/call_stack.h"
#include "decode/tracepoint/tracepoint.h"
#include "session/held_samples.h"
#include "session/location_cache.h"
#include "session/marker.h"
#include "session/probe_calls.h"
#include "session/session.h"
#include "session/streams.h"

enum loss_kind {
	LOSS_RECORDS,
	LOSS_SAMPLES,
	LOSS_OVERWRITTEN,
	LOSS_THROTTLES,
	LOSS_TRUNCATED_TRACES,
	LOSS_UNDECODED_BYTES,
	LOSS_STACK_DUMPS,
	LOSS_AUX_SAMPLES,
	LOSS_UNKNOWN_RECORDS,
	LOSS_LATE_RECORDS,
	LOSS_MISSING_FILES,
	LOSS_GAPS,
	LOSS_UNDECIDED,
	LOSS_KIND_COUNT,
};

struct traced_thread {
	struct call_stack *calls;
	uint64_t insns, cycles; /* of branches that --itrace left out since its last sample */
	uint64_t transaction_cycles;
};

struct session {
	struct recording *recording;
	const struct recording_info *info;
	struct session_options options;
	struct error *error;
	struct session_sink *sink;

	struct machine *host;
	VECTOR(struct machine *) guests;
	struct hash running; /* the thread on each CPU */

	struct trace_format format;
	struct streams streams;
	struct stream_sink stream_sink;
	struct call_context calls;
	struct held_samples held;
	VECTOR(struct traced_thread) threads; /* of the host, by index */

	struct tracepoints *tracepoints;
	struct marker_reader markers;
	struct probe_calls *probes; /* NULL unless calls come from return probes */
	VECTOR(struct chain_frame) chain;
	uint64_t chain_generation; /* of the sample's thread; 0 in a guest */
	struct location_cache locations[ADDRESS_KERNEL + 1];

	uint64_t sample_id; /* the newest */
	uint64_t losses[LOSS_KIND_COUNT];
	struct crash crash;
};

/* session.c */
void session__report_progress(struct session *session);

/* sideband.c */
int sideband__apply(struct session *session, const struct record *record);
/* The machine that a record is about; NULL when out of memory. */
struct machine *sideband__machine(struct session *session, const struct record *record);
int sideband__set_running(struct session *session, int32_t cpu, int32_t pid, int32_t tid);

/* recorded_samples.c */
int recorded_samples__deliver(struct session *session, const struct record *record);

/* traced_samples.c */
void traced_samples__connect(struct session *session);
int traced_samples__fork(struct session *session, struct thread *parent, struct thread *child);
/* Ends the thread's open calls. */
int traced_samples__end_thread(struct session *session, const struct thread *thread);
int traced_samples__end(struct session *session);

/* losses.c */
int losses__deliver(struct session *session, enum loss_kind kind, uint64_t count,
		    struct trace_error error);
/* Counts what only shows at the end, and warns of all. */
int losses__conclude(struct session *session);
