/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Sorts any number of rows of integers by id, in bounded memory. The rows go to a
 * scratch file as they come, and only their ids and positions are sorted.
 */
#pragma once

#include "db/sorter.h"

struct late_rows {
	size_t arity;
	struct sorter positions; /* by id, the number of each row in order of arrival */
	VECTOR(int64_t) newest; /* the values of the rows that are not yet in the file */
	size_t spilled; /* rows in the file */
	int fd; /* the scratch file; valid only if @spilled is not 0 */
};

typedef int late_row_consumer(void *context, const int64_t *row);

/* @folder is for scratch files, and must outlive @late. */
void late_rows__init(struct late_rows *late, size_t arity, const char *folder);
/* The first value of each row is its id. */
int late_rows__add(struct late_rows *late, const int64_t *rows, size_t count);
/* Delivers every row, in order of id. */
int late_rows__replay(struct late_rows *late, late_row_consumer *consume, void *context);
void late_rows__free(struct late_rows *late);
