/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An event that is a branch trace, in perf's syntax: intel_pt/ptw,cyc=0/u. */
#pragma once

#include "base/error.h"
#include "data/read/recording.h"

struct trace_event {
	enum auxtrace_type type; /* AUXTRACE_NONE for any other event */
	const char *text; /* as given to -e, so it may be a list or a group */
	const char *pmu; /* "intel_pt" or "intel_bts"; NULL for any other event */
	bool alone; /* @text is this one event. The fields below are valid only then */
	bool user; /* user space is traced */
	bool branches; /* false after the term branch=0 */
	bool ptwrites; /* the term ptw is on */
};

struct trace_event trace_event__parse(const char *text);
/* Fails, and says why, if the software engine cannot stand in for the hardware. */
int trace_event__check_software(const struct trace_event *event, struct error *error);
