/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the header of a file or a pipe, and the sections that it points to. */
#pragma once

#include "data/read/catalog.h"

#define MAGIC_SIZE 8

/* Where the records of the source's first file are. */
struct data_section {
	uint64_t start, end;
	/* Damage that the header shows at @end. What is found among the records says more. */
	const char *fault;
};

bool header__has_magic(const void *bytes, size_t size);
int header__read(struct source *source, struct catalog *catalog, struct data_section *data,
		 struct error *error);
