/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Exports a session into a database. */
#pragma once

#include "db/writer.h"
#include "export/export.h"

/* Writes and finishes the database; the caller closes @writer. @observer may be NULL. */
int export__to_database(struct session *session, const struct export_filter *filter,
			struct db_writer *writer, struct session_sink *observer);
