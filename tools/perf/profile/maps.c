// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/maps.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/proc.h"

#define COMM_LENGTH_MAX 15

uint64_t maps__comm_key(const char *comm)
{
	return hash__bytes(comm, strnlen(comm, COMM_LENGTH_MAX)) | 1;
}

static uint64_t read_comm_key(pid_t pid)
{
	char comm[COMM_LENGTH_MAX + 1];

	return proc__read_line(comm, sizeof(comm), "/proc/%d/comm", pid) ? maps__comm_key(comm) : 0;
}

/* A line is the pid, the map's program_comm, and a line of /proc/PID/maps. */
void maps__print(FILE *out, pid_t pid)
{
	char link[32], program[PATH_MAX] = "", access[5], *line = NULL;
	uint64_t comm = read_comm_key(pid);
	FILE *maps = proc__open_text(pid, "maps");
	size_t capacity = 0;

	if (!maps)
		return;
	snprintf(link, sizeof(link), "/proc/%d/exe", pid);
	if (readlink(link, program, sizeof(program) - 1) < 0)
		comm = 0;
	while (getline(&line, &capacity, maps) > 0) {
		const char *path = strchr(line, '/');

		line[strcspn(line, "\n")] = '\0';
		if (sscanf(line, "%*s %4s", access) == 1 && strchr(access, 'x'))
			fprintf(out, "%d %" PRIx64 " %s\n", pid,
				path && !strcmp(path, program) ? comm : 0, line);
	}
	free(line);
	fclose(maps);
}

/* Mappings that overlap are equal, so a search finds the one that holds an address. */
static int by_pid_and_address(const void *left, const void *right)
{
	const struct process_map *a = left, *b = right;

	if (a->pid != b->pid)
		return three_way(a->pid, b->pid);
	return (a->start >= b->end) - (a->end <= b->start);
}

/* The file that has the path now may be a copy of the deleted one. */
static void remove_deleted_mark(char *line)
{
	static const char mark[] = " (deleted)";
	size_t length = strlen(line);

	if (length > strlen(mark) && !strcmp(line + length - strlen(mark), mark))
		line[length - strlen(mark)] = '\0';
}

int maps__parse(struct process_maps *set, char *text)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		struct process_map map = {};
		int path_at = 0;

		remove_deleted_mark(line);
		sscanf(line,
		       "%d %" SCNx64 " %" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %*s %" SCNu64 " %n",
		       &map.pid, &map.program_comm, &map.start, &map.end, &map.offset, &map.inode,
		       &path_at);
		map.path = line + path_at;
		if (path_at && vector__push(&set->maps, map))
			return -ENOMEM;
	}
	vector__sort(&set->maps, by_pid_and_address);
	return 0;
}

const struct process_map *maps__find(const struct process_maps *set, pid_t pid, uint64_t address)
{
	struct process_map key = { pid, .start = address, .end = address + 1 };

	if (!set->maps.count)
		return NULL;
	return bsearch(&key, set->maps.items, set->maps.count, sizeof(key), by_pid_and_address);
}
