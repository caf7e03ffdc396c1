// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/tracee_notes.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "abi/notes.h"
#include "base/io.h"
#include "base/jit_dump_file.h"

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

/* A file that is older than the process belongs to an earlier one with this pid. */
static bool is_trusted(const struct tracee *tracee, const struct stat *status)
{
	time_t started = tracee->software->started;

	started = min(started, tracee->started ?: started);
	return S_ISREG(status->st_mode) && status->st_size <= PERF_MAP_MAX &&
	       status->st_mtime >= started - 1 && (!geteuid() || status->st_uid == geteuid());
}

static void save_perf_map(const struct tracee *tracee)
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

static void save_jit_dump(struct tracee *tracee)
{
	struct mapped_jit_dump *dump = &tracee->jit_dump;
	struct software *software = tracee->software;
	size_t others = software->jit_dumps_size - dump->saved_size;
	struct stat status;
	ssize_t size = 0;
	char *contents;

	if (!dump->note_key || fstat(dump->fd, &status) || !status.st_size)
		return;
	if (others + status.st_size > SAVED_JIT_DUMPS_MAX) {
		warning("%s is too large to go into the recording; keep it for the export",
			dump->note_key + strlen(NOTE_JIT_DUMP));
		return;
	}
	contents = malloc(status.st_size);
	if (contents)
		size = io__read_at(dump->fd, contents, status.st_size, 0);
	if (size > 0) {
		writer__note(software->output.writer, dump->note_key, contents, size);
		dump->saved_size = size;
		software->jit_dumps_size = others + size;
	}
	free(contents);
}

void tracee__save_names(struct tracee *tracee)
{
	save_perf_map(tracee);
	save_jit_dump(tracee);
}

void tracee__watch_jit_dump(struct tracee *tracee, int fd, const char *path)
{
	struct mapped_jit_dump dump = { 0 };

	if (!jit_dump_file__is_named(path) ||
	    asprintf(&dump.note_key, NOTE_JIT_DUMP "%s", path) < 0)
		return;
	save_jit_dump(tracee);
	tracee__forget_jit_dump(tracee);
	dump.fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	tracee->jit_dump = dump;
}

void tracee__forget_jit_dump(struct tracee *tracee)
{
	if (tracee->jit_dump.note_key && tracee->jit_dump.fd >= 0)
		close(tracee->jit_dump.fd);
	free(tracee->jit_dump.note_key);
	tracee->jit_dump = (struct mapped_jit_dump){ 0 };
}
