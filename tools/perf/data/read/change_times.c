// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/read/change_times.h"

#define MAX_CHANGES (1 << 21)

static bool changes_machine(uint32_t type)
{
	switch (type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_TEXT_POKE:
		return true;
	default:
		return false;
	}
}

void change_times__add(struct change_times *changes, const struct events *events,
		       struct raw_record *raw)
{
	if (changes->is_incomplete || !changes_machine(raw->type))
		return;
	if (events->all.count && changes->times.count < MAX_CHANGES) {
		events__identify(events, raw);
		if (!vector__push(&changes->times, raw->time))
			return;
	}
	change_times__free(changes);
	changes->is_incomplete = true;
}

static int compare_times(const void *a, const void *b)
{
	return three_way(*(const uint64_t *)a, *(const uint64_t *)b);
}

void change_times__finish(struct change_times *changes)
{
	vector__sort(&changes->times, compare_times);
}

void change_times__free(struct change_times *changes)
{
	vector__free(&changes->times);
}
