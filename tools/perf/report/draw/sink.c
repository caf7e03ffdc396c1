// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/draw/sink.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/interrupt.h"

/* Whichever database it is: this one, diff's other, or a slip of the hand. */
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

static int sink__create(struct sink *sink, const struct stat *source)
{
	mode_t mask = umask(0), mode = (source->st_mode & 0066) | 0600;
	struct stat status;
	int fd;

	umask(mask);
	if (!lstat(sink->path, &status) && !S_ISREG(status.st_mode))
		return open(sink->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
	if (asprintf(&sink->temporary, "%s.XXXXXX", sink->path) < 0) {
		sink->temporary = NULL;
		return -1;
	}
	fd = mkostemp(sink->temporary, O_CLOEXEC);
	if (fd < 0) {
		free(sink->temporary);
		sink->temporary = NULL;
		return -1;
	}
	if (fstat(fd, &status) || status.st_gid != source->st_gid)
		mode &= ~S_IRWXG | (mode & S_IRWXO) << 3;
	fchmod(fd, mode & ~mask);
	return fd;
}

int sink__open(struct sink *sink, const char *path, const char *database_path, struct error *error)
{
	struct stat source;
	int fd, err;

	*sink = (struct sink){ .file = stdout, .path = "standard output" };
	if (!path || !strcmp(path, "-"))
		return 0;
	*sink = (struct sink){ .path = path };
	if (stat(database_path, &source))
		return error__from_errno(error, "%s", database_path);
	if (is_database(path))
		return error__set(error, -EEXIST, "%s: is a database, and will not be replaced",
				  path);
	interrupt__catch();
	fd = sink__create(sink, &source);
	sink->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (sink->file)
		return 0;
	err = error__from_errno(error, "%s", path);
	if (fd >= 0)
		close(fd);
	return sink__close(sink, err, error);
}

int sink__close(struct sink *sink, int result, struct error *error)
{
	FILE *file = sink->file;

	if (file && (fflush(file) || ferror(file)))
		result = error__from_errno(error, "%s", sink->path);
	if (file && file != stdout && fclose(file) && !result)
		result = error__from_errno(error, "%s", sink->path);
	if (!result && interrupted())
		result = -EINTR;
	if (sink->temporary && !result && rename(sink->temporary, sink->path))
		result = error__from_errno(error, "%s", sink->path);
	if (sink->temporary && result)
		unlink(sink->temporary);
	free(sink->temporary);
	*sink = (struct sink){ 0 };
	return result;
}
