/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a worker keeps from one request to the next, and gives to the function that answers. */
#pragma once

#include "report/ask/calls.h"
#include "report/ask/tracks.h"
#include "view/request.h"

/* The routes of one pane share a worker, and so the work of applying a selection. */
enum pane {
	PANE_TIMELINE,
	PANE_GRAPH,
	PANE_FUNCTIONS,
	PANE_CALLS,
	PANE_SOURCE,
	PANE_SQL,
	PANE_UNDECIDED,
	PANE_COUNT
};

struct viewed_file {
	const char *path; /* of the database */
	const char *name; /* as the user gave it; it may be a recording's */
};

/* Start with zeros, and set @file. */
struct context {
	const struct viewed_file *file;
	struct error error;
	struct database database; /* open, with the selection applied, if @selection has items */
	struct request selection; /* the parameters that the scope was made from */
	char *selection_notes; /* the warnings that came with it, a line each */
	struct tracks *tracks; /* NULL until context__tracks() */
	struct distribution spread; /* the last histogram, whose bars may be clicked next */
	char *spread_key; /* its metric and functions, or NULL; from sqlite3_mprintf() */

	/* Of the request that is being answered. */
	const struct request *request;
	struct question question; /* has no metric yet */
	FILE *out; /* takes the members of the answer */
};

int context__tracks(struct context *context, struct tracks **tracks);
/* The axis that the request names, or else the trace's first. */
int context__axis(struct context *context, const struct axis **axis);
void context__close(struct context *context);
