/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps rows of any tables for later: the newest in memory, and the rest in a scratch file. */
#pragma once

#include "base/vector.h"
#include "schema/tables.h"

struct spool {
	const char *folder; /* for the scratch file; the only field to set */
	VECTOR(uint8_t) block; /* the rows that came after those in the file */
	uint64_t spilled; /* bytes in the scratch file */
	int fd; /* the scratch file; valid only if @spilled is not 0 */
};

typedef int spool_consumer(void *context, enum table_id table, const struct value *row);

/* @row has the table's arity, and is copied. */
int spool__add(struct spool *spool, enum table_id table, const struct value *row);
/* Delivers the rows in the order in which they came. */
int spool__replay(struct spool *spool, spool_consumer *consume, void *context);
void spool__free(struct spool *spool);
