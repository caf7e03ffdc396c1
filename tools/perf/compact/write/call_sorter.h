/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps any number of calls in bounded memory, and gives them back in order of id. */
#pragma once

#include "db/sorter.h"
#include "schema/tables.h"

struct call_sorter {
	struct sorter sorter; /* of each call's id and its position in order of arrival */
	VECTOR(struct call_row) newest; /* the calls after those in the scratch file */
	size_t spilled; /* calls in the scratch file */
	int fd; /* the scratch file; valid only if @spilled is not 0 */
};

typedef int call_consumer(void *context, const struct call_row *call);

/* Scratch files go in @folder, which must outlive the sorter. */
void call_sorter__init(struct call_sorter *calls, const char *folder);
int call_sorter__add(struct call_sorter *calls, const struct call_row *call);
int call_sorter__finish(struct call_sorter *calls, call_consumer *consume, void *context);
void call_sorter__free(struct call_sorter *calls);
