// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/size_notice.h"

#define LARGE_BYTES 1e9
/* The file is looked at only now and then, so the notice comes this far before the mark. */
#define NEARLY_LARGE_BYTES (0.9 * LARGE_BYTES)

static void size_notice__say(struct size_notice *watch, const char *precision, double bytes)
{
	progress_bar__erase(&watch->bar);
	notice("%s will take %s %.1f GB as plain tables; --compact holds the same rows in about a hundredth of that or less",
	       watch->path, precision, bytes / 1e9);
	watch->writer = NULL;
}

static void on_progress(struct session_sink *sink, double done)
{
	struct size_notice *watch = container_of(sink, struct size_notice, sink);
	double written = watch->writer ? (double)db_writer__size(watch->writer) : 0;

	if (written > NEARLY_LARGE_BYTES && done <= 0)
		size_notice__say(watch, "more than", written);
	else if (written > NEARLY_LARGE_BYTES && written / done > LARGE_BYTES)
		size_notice__say(watch, "about", written / done);
	if (watch->bar.sink.progress)
		watch->bar.sink.progress(&watch->bar.sink, done);
}

void size_notice__init(struct size_notice *watch, const char *path, const struct db_writer *writer,
		       double estimate)
{
	*watch = (struct size_notice){ .sink.progress = on_progress, .path = path };
	progress_bar__init(&watch->bar);
	if (db_writer__is_compact(writer))
		return;
	watch->writer = writer;
	if (estimate > LARGE_BYTES)
		size_notice__say(watch, "about", estimate);
}
