// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/launch/dump_filter.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/proc.h"
#include "base/search.h"
#include "base/text.h"

/* Bits of /proc/PID/coredump_filter; see core(5). */
#define DUMP_PRIVATE (1 << 0)
#define DUMP_SHARED_ANONYMOUS (1 << 1)
#define DUMP_PRIVATE_FILES (1 << 2)
#define DUMP_SHARED_FILES (1 << 3)

struct mapping {
	struct hidden_range range;
	bool shared;
	bool has_path; /* it maps a file that has not been deleted */
};

static unsigned int read_dumped_kinds(pid_t task)
{
	FILE *file = proc__open_text(task, "coredump_filter");
	unsigned int kinds;

	/* A kernel that cannot write cores has no such file. */
	if (!file || fscanf(file, "%x", &kinds) != 1)
		kinds = DUMP_PRIVATE | DUMP_SHARED_ANONYMOUS;
	if (file)
		fclose(file);
	return kinds;
}

/* Leaves @mapping alone unless @line is the first of an entry in smaps. */
static void parse_heading(const char *line, struct mapping *mapping)
{
	uint64_t start, end;
	char access[5];

	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s", &start, &end, access) == 3)
		*mapping = (struct mapping){ { start, end },
					     .shared = strchr(access, 's'),
					     .has_path = strchr(line, '/') &&
							 !strstr(line, " (deleted)\n") };
}

static bool is_hidden(const struct mapping *mapping, const char *vm_flags, unsigned int kinds)
{
	if (strstr(vm_flags, " dd") || strstr(vm_flags, " io"))
		return true;
	if (mapping->shared)
		return !(kinds & (mapping->has_path ? DUMP_SHARED_FILES : DUMP_SHARED_ANONYMOUS));
	if (mapping->has_path && kinds & DUMP_PRIVATE_FILES)
		return false;
	return !(kinds & DUMP_PRIVATE);
}

int dump_filter__read(struct dump_filter *filter, pid_t task)
{
	unsigned int kinds = read_dumped_kinds(task);
	FILE *smaps = proc__open_text(task, "smaps");
	struct mapping mapping = {};
	size_t capacity = 0;
	char *line = NULL;
	int err = 0;

	filter->ranges.count = 0;
	if (!smaps)
		return -errno;
	while (!err && getline(&line, &capacity, smaps) > 0) {
		/* The last line of each entry. */
		const char *vm_flags = text__after(line, "VmFlags:");

		if (!vm_flags)
			parse_heading(line, &mapping);
		else if (is_hidden(&mapping, vm_flags, kinds))
			err = vector__push(&filter->ranges, mapping.range);
	}
	/* The file of a thread that has exited is empty, which must not pass for "hide nothing". */
	if (!err && (!feof(smaps) || !mapping.range.end))
		err = -ESRCH;
	free(line);
	fclose(smaps);
	return err;
}

void dump_filter__free(struct dump_filter *filter)
{
	vector__free(&filter->ranges);
}

uint64_t dump_filter__first_piece(const struct dump_filter *filter, uint64_t start, uint64_t size,
				  bool *hidden)
{
	const struct hidden_range *ranges = filter->ranges.items;
	size_t at = first_where(i, filter->ranges.count, ranges[i].end > start);

	*hidden = at < filter->ranges.count && ranges[at].start <= start;
	if (at == filter->ranges.count)
		return size;
	return min(size, (*hidden ? ranges[at].end : ranges[at].start) - start);
}
