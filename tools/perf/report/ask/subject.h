/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The function that a user named. Several may answer to one name. */
#pragma once

#include "report/ask/report.h"

struct subject {
	char *ids; /* a query for their ids, to follow IN */
	int64_t count, calls, self, total; /* summed over them */
};

/*
 * Takes NAME, NAME@DSO or NAME@FILE, and a C++ name without its arguments or scopes.
 * If nothing matches, the error suggests near names. Needs the metric.
 */
int subject__find(struct subject *subject, struct report *report);
/* Says what the function costs. */
void subject__introduce(const struct subject *subject, struct report *report);
void subject__free(struct subject *subject);
