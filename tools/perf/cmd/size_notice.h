/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says so before more than a gigabyte of plain tables is written, and names --compact. */
#pragma once

#include "cmd/progress.h"
#include "db/writer.h"

/* An estimate can be too low, so this also watches the file grow. It draws the progress bar too. */
struct size_notice {
	struct session_sink sink; /* only its progress function is set */
	struct progress_bar bar;
	const char *path;
	const struct db_writer *writer; /* NULL once there is nothing more to say */
};

/* @estimate is in bytes, and 0 if there is none. Erase the bar at the end. */
void size_notice__init(struct size_notice *watch, const char *path, const struct db_writer *writer,
		       double estimate);
