/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A row sink that writes a database, plain or compact, as its writer was opened. */
#pragma once

#include "export/compact_steps.h"

struct database_sink {
	struct row_sink sink;
	struct db_writer *db;
	struct compact_writer *compact; /* NULL for a plain database */
	struct step_cache steps; /* used only for a compact one */
};

/* @db must outlive the sink. Close the sink even if this fails. */
int database_sink__open(struct database_sink *database, struct db_writer *db, unsigned int jobs);
/* Writes what is left, and gives the database its name. */
int database_sink__finish(struct database_sink *database);
void database_sink__close(struct database_sink *database);
