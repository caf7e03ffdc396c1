/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The database that an export is to write: whether it can be made, and in which form. */
#pragma once

#include "db/writer.h"
#include "export/sink.h"

struct destination {
	struct db_options db;
	bool may_fall_back; /* to a compact database, if a plain one does not fit on the disk */
};

/* What must be known of the input before an export starts. */
struct export_source {
	const char *path;
	bool is_database; /* otherwise it is a recording */
	bool is_bts;
	double plain_size; /* an estimate of a plain database, in bytes; 0 if there is none */
};

/* Refuses what cannot be exported. If the disk seems too small, it warns, and may fall back. */
int destination__prepare(struct destination *destination, const struct export_source *source,
			 const struct export_filter *filter, struct error *error);
int destination__open(const struct destination *destination, struct db_writer **writer,
		      struct error *error);
/* Checks that the database can be made, before work that would otherwise be wasted. */
int destination__try(const struct destination *destination, struct error *error);
/* After an export has failed with @err: whether it fell back, so that another one may fit. */
bool destination__recover(struct destination *destination, int err, const struct error *error);
