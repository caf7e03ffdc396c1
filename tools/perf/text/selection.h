/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which samples "script" shows or passes to a handler: --comms, --pid, --time and so on. */
#pragma once

#include "base/vector.h"
#include "session/sample.h"

/* Inclusive. */
struct number_range {
	uint64_t first, last;
};

typedef VECTOR(struct number_range) number_ranges;
typedef VECTOR(char *) name_list;

/* An empty list lets everything pass. All zeros selects every sample. */
struct selection {
	number_ranges pids, tids, cpus, times;
	name_list comms, dsos, symbols;
	uint64_t passed, refused; /* the samples so far */
};

/* Each adds to the list, and returns 0, -EINVAL or -ENOMEM. */
int number_ranges__parse(number_ranges *ranges, const char *text); /* "1,4-7" */
int name_list__parse(name_list *names, const char *text); /* commas in brackets do not divide */

bool selection__is_everything(const struct selection *selection);
bool selection__has_cpu(const struct selection *selection, int32_t cpu);
/* Whether the sample is selected. It is counted. */
bool selection__take(struct selection *selection, const struct sample *sample);
/* Warns if there were samples, and none was selected. */
void selection__warn_if_empty(const struct selection *selection);
void selection__free(struct selection *selection);
