/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Compresses the rows of samples and calls into a database that was opened as a
 * compact one. It adds their rows of id 0 itself. The other tables go straight to
 * the db_writer, which also describes every failure.
 */
#pragma once

#include "compact/write/sample_builder.h"
#include "db/writer.h"

struct compact_writer;

/* @db must outlive it. @jobs counts the caller's thread. Close it even if this fails. */
int compact_writer__open(struct compact_writer **opened, struct db_writer *db, unsigned int jobs);
/* Ids ascend. */
int compact_writer__add_samples(struct compact_writer *writer, const struct sample_row *rows,
				size_t count);
/* Ids are distinct. Calls compress best in the order in which they end, or in order of id. */
int compact_writer__add_calls(struct compact_writer *writer, const struct call_row *rows,
			      size_t count);
/* For adding samples in steps: a builder that has room for @rows, at most a few thousand. */
int compact_writer__sample_builder(struct compact_writer *writer, size_t rows,
				   struct sample_builder **builder);
/* Writes what is left. Finishing the db_writer is left to the caller. */
int compact_writer__finish(struct compact_writer *writer);
void compact_writer__close(struct compact_writer *writer);
