/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the header of a file or a pipe, and the sections that it points to. */
#pragma once

#include "data/read/catalog.h"
#include "data/source.h"

/* Where the records of the source's first file are. */
struct data_section {
	uint64_t start, end; /* positions */
	/*
	 * What the header shows to be wrong at @end, or NULL. Report it after the first pass,
	 * so that damage found among the records, which is more exact, comes first.
	 */
	const char *damage;
};

int header__read(struct source *source, struct catalog *catalog, struct data_section *data,
		 struct error *error);
