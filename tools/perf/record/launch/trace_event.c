// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/launch/trace_event.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* These tune the hardware's packets. The software engine accepts and ignores them. */
static const char *const tuning_terms[] = {
	"pt",	      "tsc",	    "mtc",	 "mtc_period", "cyc",
	"cyc_thresh", "psb_period", "noretcomp", "pwr_evt",    "fup_on_ptw",
};

/* One "name" or "name=value" between the slashes of an event. */
struct term {
	const char *name; /* has no NUL at @length */
	size_t length;
	bool on; /* it has no value, or one other than 0 */
};

/* @at is at the separator before a term, and moves to the one after it. */
static bool next_term(const char **at, struct term *term)
{
	const char *name = *at + 1;
	size_t length = strcspn(name, "=,/");

	if (!length)
		return false;
	*term = (struct term){ name, length,
			       name[length] != '=' || strtoul(name + length + 1, NULL, 0) };
	*at = name + strcspn(name, ",/");
	return true;
}

static bool term__is(const struct term *term, const char *name)
{
	return strlen(name) == term->length && !memcmp(name, term->name, term->length);
}

#define for_each_term(term, at, event)                                 \
	for (const char *at = strchr((event)->text, '/'), *first = at; \
	     at && (at == first || *at == ',') && next_term(&at, term);)

struct trace_event trace_event__parse(const char *text)
{
	struct trace_event event = { .text = text, .branches = true };
	const char *modifiers;
	struct term term;

	if (strstr(text, "intel_pt/"))
		event.type = AUXTRACE_INTEL_PT;
	else if (strstr(text, "intel_bts/"))
		event.type = AUXTRACE_INTEL_BTS;
	else
		return event;
	event.pmu = event.type == AUXTRACE_INTEL_PT ? "intel_pt" : "intel_bts";
	modifiers = strchr(strchr(text, '/') + 1, '/');
	event.alone = text__after(text, event.pmu) && modifiers && !strpbrk(modifiers + 1, ",/");
	if (!event.alone)
		return event;
	event.user = strchr(modifiers, 'u') || !strpbrk(modifiers, "kh");
	for_each_term(&term, at, &event) {
		if (term__is(&term, "ptw"))
			event.ptwrites = term.on;
		else if (term__is(&term, "branch"))
			event.branches = term.on;
	}
	return event;
}

static bool is_known_pt_term(const struct term *term)
{
	for (size_t i = 0; i < ARRAY_SIZE(tuning_terms); i++)
		if (term__is(term, tuning_terms[i]))
			return true;
	return term__is(term, "ptw") || term__is(term, "branch");
}

int trace_event__check_software(const struct trace_event *event, struct error *error)
{
	struct term term;

	if (!event->alone)
		return error__set(
			error, -EINVAL,
			"%s: the software engine records intel_pt// or intel_bts//, alone",
			event->text);
	if (!event->user)
		return error__set(error, -EINVAL, "%s: the software engine sees user space only",
				  event->text);
	for_each_term(&term, at, event) {
		if (event->type != AUXTRACE_INTEL_PT || !is_known_pt_term(&term))
			return error__set(error, -EINVAL,
					  "%s: the software engine has no term '%.*s'", event->text,
					  (int)term.length, term.name);
	}
	return 0;
}
