/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Merges a recording's records and traces by time, and delivers resolved samples to a sink. */
#pragma once

#include "data/read/recording.h"
#include "session/sample.h"

struct session;
struct call_context;

/* What to make from a branch trace: perf's --itrace. */
struct itrace_options {
	bool branches, calls, returns, transactions, ptwrites, power, errors, instructions;
	bool period_is_time; /* the period counts nanoseconds, not instructions */
	uint64_t period;
	bool given; /* the user chose; otherwise the command's default holds */
};

/* Parses perf's letters. -EINVAL names the one that is wrong. */
int itrace_options__parse(struct itrace_options *options, const char *letters, struct error *error);

#define ITRACE_EVERY_BRANCH "bxwpe"

struct session_options {
	struct machine_options machine;
	struct itrace_options itrace;
	bool calls; /* follow call stacks */
	bool call_chains; /* give samples a call path */
	unsigned int jobs; /* threads, at least 1 */
};

/* Any function may be NULL. One that returns -errno ends the run with it. */
struct session_sink {
	int (*sample)(struct session_sink *sink, const struct sample *sample);
	int (*marker)(struct session_sink *sink, const struct sample *sample,
		      const struct marker *marker);
	int (*call)(struct session_sink *sink, const struct call *call);
	int (*context_switch)(struct session_sink *sink, const struct context_switch *event);
	int (*error)(struct session_sink *sink, const struct trace_error *error);
	int (*mmap)(struct session_sink *sink, struct thread *thread, const struct record *record,
		    struct dso *dso);
	/* Every record but the samples, before it takes effect. */
	int (*record)(struct session_sink *sink, const struct record *record);
	/* Now and then: how much of the input is done, from 0 to 1. */
	void (*progress)(struct session_sink *sink, double done);
};

/* The session borrows the recording. It reports failures in @error for as long as it lives. */
int session__new(struct session **made, struct recording *recording,
		 const struct session_options *options, struct error *error);
void session__delete(struct session *session);

/* Delivers everything, then warns of what was lost or not decoded. */
int session__run(struct session *session, struct session_sink *sink);

/* After the run: each kind of thing that was lost or not decoded, and how many. */
struct loss {
	const char *name;
	uint64_t count;
};

/* False past the last. */
bool session__loss(const struct session *session, size_t index, struct loss *loss);

/* The call paths and loops so far. */
const struct call_context *session__calls(const struct session *session);
/* The thread that a core or a flight recording says crashed; NULL if none did. */
const struct crash *session__crash(const struct session *session);
const struct session_options *session__options(const struct session *session);
const struct recording *session__recording(const struct session *session);
/* The recorded events, then those that the decoder makes up. NULL past the last. */
const struct event *session__event(const struct session *session, size_t index);
