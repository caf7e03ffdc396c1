// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/sink.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/io.h"

/* A report never replaces a database: not its own, not diff's other, nor one named by mistake. */
static bool is_database(const char *path)
{
	static const char magic[] = "SQLite format 3";
	char start[sizeof(magic)];
	struct stat status;
	bool found;
	FILE *file;

	if (stat(path, &status) || !S_ISREG(status.st_mode) || !(file = fopen(path, "rbe")))
		return false;
	found = fread(start, sizeof(start), 1, file) && !memcmp(start, magic, sizeof(magic));
	fclose(file);
	return found;
}

/* Returns a descriptor to write to, or -errno. */
static int sink__create(struct sink *sink, const struct stat *database, struct error *cause)
{
	struct output_file_options options = { .path = sink->path,
					       .replace = true,
					       .mode = (database->st_mode & 0066) | 0600,
					       .group = database->st_gid };
	struct stat status;
	int fd;

	if (!lstat(sink->path, &status) && !S_ISREG(status.st_mode)) {
		fd = open(sink->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, options.mode);
	} else {
		int err = output_file__open(&sink->whole, &options, cause);

		if (err)
			return err;
		fd = fcntl(sink->whole.fd, F_DUPFD_CLOEXEC, 0);
	}
	return fd < 0 ? -errno : fd;
}

static int sink__fail(const struct sink *sink, int err, const struct error *cause,
		      struct error *error)
{
	return error__set(error, err, "%s: %s", sink->path, error__message(cause, err));
}

int sink__open(struct sink *sink, const char *path, const char *database_path, struct error *error)
{
	struct error cause = {};
	struct stat database;
	int fd;

	*sink = (struct sink){ .path = path, .whole.fd = -1 };
	if (!path || !strcmp(path, "-")) {
		sink->file = stdout;
		sink->path = "standard output";
		return 0;
	}
	if (stat(database_path, &database))
		return error__from_errno(error, "%s", database_path);
	if (is_database(path))
		return error__set(error, -EEXIST, "%s: is a database, and will not be replaced",
				  path);
	interrupt__catch();
	fd = sink__create(sink, &database, &cause);
	if (fd < 0)
		return sink__close(sink, sink__fail(sink, fd, &cause, error), error);
	sink->file = fdopen(fd, "w");
	if (sink->file)
		return 0;
	close(fd);
	return sink__close(sink, -ENOMEM, error);
}

int sink__close(struct sink *sink, int err, struct error *error)
{
	FILE *file = sink->file;
	int unwritten = file ? io__flush(file) : 0;

	if (unwritten)
		err = error__set(error, unwritten, "%s: %s", sink->path, strerror(-unwritten));
	if (file && file != stdout && fclose(file) && !err)
		err = error__from_errno(error, "%s", sink->path);
	sink->file = NULL;
	if (!err && interrupted())
		err = -EINTR;
	if (!err && sink->whole.fd >= 0) {
		struct error cause = {};

		err = output_file__publish(&sink->whole, &cause);
		if (err)
			sink__fail(sink, err, &cause, error);
	}
	output_file__close(&sink->whole);
	return err;
}
