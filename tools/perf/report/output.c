// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/output.h"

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

static int output__create(struct output *output, const struct stat *source)
{
	mode_t mask = umask(0), mode = (source->st_mode & 0066) | 0600;
	struct stat status;
	int fd;

	umask(mask);
	if (!lstat(output->path, &status) && !S_ISREG(status.st_mode))
		return open(output->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
	if (asprintf(&output->temporary, "%s.XXXXXX", output->path) < 0) {
		output->temporary = NULL;
		return -1;
	}
	fd = mkostemp(output->temporary, O_CLOEXEC);
	if (fd < 0) {
		free(output->temporary);
		output->temporary = NULL;
		return -1;
	}
	if (fstat(fd, &status) || status.st_gid != source->st_gid)
		mode &= ~S_IRWXG | (mode & S_IRWXO) << 3;
	fchmod(fd, mode & ~mask);
	return fd;
}

int output__open(struct output *output, const char *path, const char *database_path,
		 struct error *error)
{
	struct stat source;
	int fd, err;

	*output = (struct output){ .file = stdout, .path = "standard output" };
	if (!path || !strcmp(path, "-"))
		return 0;
	*output = (struct output){ .path = path };
	if (stat(database_path, &source))
		return error__from_errno(error, "%s", database_path);
	if (is_database(path))
		return error__set(error, -EEXIST, "%s: is a database, and will not be replaced",
				  path);
	interrupt__catch();
	fd = output__create(output, &source);
	output->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (output->file)
		return 0;
	err = error__from_errno(error, "%s", path);
	if (fd >= 0)
		close(fd);
	return output__close(output, err, error);
}

int output__close(struct output *output, int result, struct error *error)
{
	FILE *file = output->file;

	if (file && (fflush(file) || ferror(file)))
		result = error__from_errno(error, "%s", output->path);
	if (file && file != stdout && fclose(file) && !result)
		result = error__from_errno(error, "%s", output->path);
	if (!result && interrupted())
		result = -EINTR;
	if (output->temporary && !result && rename(output->temporary, output->path))
		result = error__from_errno(error, "%s", output->path);
	if (output->temporary && result)
		unlink(output->temporary);
	free(output->temporary);
	*output = (struct output){ 0 };
	return result;
}
