// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/tracee_notes.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "abi/notes.h"
#include "base/io.h"

#define PERF_MAP_MAX (256 << 20)

static int open_perf_map(const struct tracee *tracee)
{
	int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, fd;
	char path[64];

	/* While the process lives, its own /tmp can be reached. */
	snprintf(path, sizeof(path), "/proc/%d/root/tmp/perf-%d.map", tracee->pid, tracee->own_pid);
	fd = open(path, flags);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", tracee->pid);
	return fd < 0 ? open(path, flags) : fd;
}

/* A file that is older than the recording belongs to an earlier process with this pid. */
static bool is_trusted(const struct tracee *tracee, const struct stat *status)
{
	return S_ISREG(status->st_mode) && status->st_size <= PERF_MAP_MAX &&
	       status->st_mtime >= tracee->software->started - 1 &&
	       (!geteuid() || status->st_uid == geteuid());
}

void tracee__save_perf_map(const struct tracee *tracee)
{
	int fd = tracee->generates_code ? open_perf_map(tracee) : -1;
	struct stat status;
	char key[32], *text = NULL;
	ssize_t size;

	if (fd < 0)
		return;
	if (!fstat(fd, &status) && is_trusted(tracee, &status))
		text = malloc(status.st_size + 1);
	size = text ? io__read(fd, text, status.st_size) : 0;
	snprintf(key, sizeof(key), NOTE_PERF_MAP "%d", tracee->pid);
	if (size > 0)
		writer__note(tracee->software->output.writer, key, text, size);
	free(text);
	close(fd);
}
