/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The function that a user named. Several functions may answer to one name. */
#pragma once

#include "report/ask/question.h"

/* Before a number, this names the function that has that id. */
#define SUBJECT_BY_ID "#"

struct subject {
	const char *name; /* as the user gave it */
	char *ids; /* SQL to follow IN: a query for the ids of the functions */
	int64_t count; /* of the functions */
	int64_t calls, self, total; /* summed over them; costs are in the question's metric */
};

/*
 * Takes NAME, NAME@DSO or NAME@FILE, and a C++ name without its arguments or scopes. If nothing
 * matches, the error suggests near names. Needs the metric. Free the subject even after a failure.
 */
int subject__find(struct subject *subject, struct question *question, const char *wanted);
/* The same, but it says nothing, and a count of 0 is no failure. */
int subject__look_for(struct subject *subject, struct question *question, const char *wanted);
/* Says which of the functions @ids are folded; with NULL, which of the program's. Only once. */
int subject__note_folding(struct question *question, const char *ids);
/* Says so if @count, the number of functions that answer to @wanted, is above 1. */
void subject__note_if_several(const char *wanted, int64_t count);
/* Names the subject's clones, such as f.constprop.0, that others call in its place. */
int subject__note_clones(const struct subject *subject, struct database *database);
void subject__free(struct subject *subject);
