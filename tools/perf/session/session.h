/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A session reads a recording once. It merges the records and the branch traces
 * by time, resolves addresses to symbols, and delivers the results to a sink.
 */
#pragma once

#include "data/read/recording.h"
#include "session/executed.h"
#include "session/itrace.h"
#include "session/sink.h"

struct session;
struct call_context;

struct session_options {
	struct machine_options machine;
	struct itrace_options itrace;
	bool calls; /* follow call stacks */
	bool call_chains; /* make a recorded sample's call path from its call chain */
	bool call_depths; /* the sink will ask session__call_depth() */
	unsigned int jobs; /* threads, at least 1 */
};

/* The session borrows the recording. It reports failures in @error for as long as it lives. */
int session__new(struct session **made, struct recording *recording,
		 const struct session_options *options, struct error *error);
void session__delete(struct session *session);

/* Delivers everything, then warns of what was lost or not decoded. Call it once. */
int session__deliver(struct session *session, struct session_sink *sink);

/* One kind of thing that was lost or not decoded, and how many there were. */
struct loss {
	const char *name;
	uint64_t count;
};

/* Complete once everything is delivered. False if @index is past the last kind. */
bool session__loss(const struct session *session, size_t index, struct loss *loss);

/* The call paths and loops so far. */
const struct call_context *session__calls(const struct session *session);
/*
 * Once everything is delivered: the code that the trace executed, in order. It is complete
 * only if the session follows calls.
 */
const struct executed *session__executed(const struct session *session);
/* Once everything is delivered: the crash that a core or a flight recording names, or NULL. */
const struct crash *session__crash(const struct session *session);
/* With the option @call_depths: how many calls the thread has open, after the last branch. */
size_t session__call_depth(const struct session *session, const struct thread *thread);
/* The thread with this id on the machine that @record is about, or NULL. */
const struct thread *session__find_thread(struct session *session, const struct record *record,
					  int32_t tid);
const struct session_options *session__options(const struct session *session);
const struct recording *session__recording(const struct session *session);
/* The recorded events, then those that decoding synthesizes. NULL past the last. */
const struct event *session__event(const struct session *session, size_t index);
