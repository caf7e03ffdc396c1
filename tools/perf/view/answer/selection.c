// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/answer/selection.h"

#include <math.h>
#include <string.h>

#include "report/scope/scope.h"

#define INVERTED_DEPTH 256
/* Adding up more calls than this takes over a second. */
#define MOST_CALLS_COUNTED 1000000

#define EVERY_PANE (~(1U << PANE_TIMELINE))
#define OF_FRAMES (1U << PANE_GRAPH | 1U << PANE_FUNCTIONS | 1U << PANE_SQL)

static const struct {
	const char *key;
	unsigned int panes;
} parameters[] = {
	{ "call", EVERY_PANE },	 { "from", EVERY_PANE },  { "to", EVERY_PANE },
	{ "axis", EVERY_PANE },	 { "tid", EVERY_PANE },	  { "event", EVERY_PANE },
	{ "exact", EVERY_PANE }, { "inline", OF_FRAMES }, { "language", OF_FRAMES },
	{ "hide", OF_FRAMES },	 { "show", OF_FRAMES },	  { "inverted", 1U << PANE_GRAPH },
};

int selection__extract(struct request *selection, const struct request *request, enum pane pane)
{
	int err = request__add(selection, REQUEST_BODY, ""); /* so that it is never empty */

	for (size_t i = 0; i < ARRAY_SIZE(parameters); i++)
		request__for_each(value, request,
				  parameters[i].key) if (!err && *value &&
							 parameters[i].panes & 1U << pane)
			err = request__add(selection, parameters[i].key, value);
	return err;
}

static int choose_range(struct context *context, struct scope *scope)
{
	const struct request *selection = &context->selection;
	double from = 0, to = MAX_POSITION;
	const struct axis *axis;
	int64_t first, last;
	int err;

	if (!request__text(selection, "from") && !request__text(selection, "to"))
		return 0;
	err = request__number(selection, "from", -MAX_POSITION, MAX_POSITION, &from, &context->error) ?:
		      request__number(selection, "to", from, MAX_POSITION, &to, &context->error);
	if (!err)
		err = context__axis(context, &axis);
	if (err)
		return err;
	/* A bound of 0 would be no bound. */
	first = max(axis->origin + (int64_t)floor(from), 1);
	last = max(axis->origin + (int64_t)floor(to), 1);
	if (axis->clock == CLOCK_OF_TIME) {
		scope->from_time = first;
		scope->to_time = last;
	} else {
		scope->from_sample = first;
		scope->to_sample = last;
	}
	return 0;
}

static int make_scope(struct context *context, struct scope *scope)
{
	const struct request *selection = &context->selection;
	int64_t call = 0;
	int err = request__integer(selection, "call", 1, INT64_MAX, &call, &context->error) ?:
			  choose_range(context, scope);

	scope->call = call;
	scope->event = request__text(selection, "event");
	scope->language = request__flag(selection, "language");
	scope->inlines = !scope->language && request__flag(selection, "inline");
	scope->inverted_depth = request__flag(selection, "inverted") ? INVERTED_DEPTH + 1 : 0;
	request__for_each(tid, selection, "tid")
	{
		char *end;

		err = err ?: vector__push(&scope->tids, strtol(tid, &end, 10));
		if (!err && *end)
			err = error__set(&context->error, BAD_REQUEST, "'%s' is not a tid", tid);
	}
	request__for_each(glob, selection, "hide") err = err ?: vector__push(&scope->hide, glob);
	request__for_each(glob, selection, "show") err = err ?: vector__push(&scope->show, glob);
	return err;
}

static unsigned int needs_of(enum pane pane)
{
	if (pane == PANE_CALLS || pane == PANE_UNDECIDED)
		return SCOPE_ROWS;
	return pane == PANE_SOURCE ? SCOPE_TOTALS | SCOPE_LINES : SCOPE_TOTALS;
}

int selection__apply(struct context *context, enum pane pane)
{
	struct scope scope = {};
	int err = make_scope(context, &scope);

	if (needs_of(pane) != SCOPE_ROWS && pane != PANE_SQL &&
	    !request__flag(&context->selection, "exact"))
		scope.estimate_above = MOST_CALLS_COUNTED;
	if (!err)
		err = scope__apply(&scope, &context->database, needs_of(pane));
	scope__free(&scope);
	return err;
}
