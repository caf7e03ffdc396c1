// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/hardware/rings.h"

#include <inttypes.h>
#include <linux/capability.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/user.h>
#include <unistd.h>

#include "abi/bts.h"
#include "record/hardware/kernel_settings.h"

#define DATA_PAGES_MAX 128 /* perf's default */
/* For a trace that perf drains as it goes: about a tenth of a second of PT. */
#define AUX_PAGES_DRAINED 4096
/* All the rings together take at most this fraction of the machine's memory. */
#define MEMORY_DIVISOR 8

/* A record, and a quarter more for those that mark system calls and signals. */
#define BTS_BYTES_PER_BRANCH (sizeof(struct bts_record) * 5 / 4)
/* The worst case: an indirect branch with a full address, and its share of timing packets. */
#define PT_BYTES_PER_BRANCH 12
/* A snapshot can be decoded only from its first PSB packet on. */
#define PT_BYTES_TO_FIRST_SYNC 16384

bool rings__are_per_thread(const struct record_options *options, const struct trace_event *event)
{
	/* perf cannot decode BTS from a ring that threads share. */
	return event->type == AUXTRACE_INTEL_BTS || perf_flags__have(options, "--per-thread");
}

static uint64_t online_cpus(void)
{
	long count = sysconf(_SC_NPROCESSORS_ONLN);

	return max(count, 1);
}

/* @list is the value of -p or -t. */
static uint64_t count_threads(const char *list, bool of_processes)
{
	uint64_t count = 0;

	while (list && *list) {
		struct stat status;
		char path[48];

		/* The folder has a link for each thread, and two of its own. */
		snprintf(path, sizeof(path), "/proc/%ld/task", strtol(list, NULL, 10));
		count += of_processes && !stat(path, &status) ? status.st_nlink - 2 : 1;
		list += strcspn(list, ",");
		list += strspn(list, ",");
	}
	return count;
}

static uint64_t count_rings(const struct record_options *options, const struct trace_event *event)
{
	uint64_t threads = count_threads(perf_flags__value(options, "--pid"), true) +
			   count_threads(perf_flags__value(options, "--tid"), false);

	if (!rings__are_per_thread(options, event) || (options->attaches && !threads))
		return online_cpus();
	return max(threads, 1);
}

static uint64_t budget_in_pages(void)
{
	uint64_t memory = sysconf(_SC_PHYS_PAGES) / MEMORY_DIVISOR, allowed;
	struct rlimit locked;

	if (kernel_settings__paranoia() < 0 || kernel_settings__grants(CAP_IPC_LOCK) ||
	    getrlimit(RLIMIT_MEMLOCK, &locked))
		return memory;
	allowed = kernel_settings__ring_bytes_per_cpu() / PAGE_SIZE * online_cpus() +
		  locked.rlim_cur / PAGE_SIZE;
	return min(memory, allowed);
}

/* The largest power of two that is at most @limit; 1 if there is none. */
static uint64_t power_of_two_within(uint64_t limit)
{
	return 1ULL << (63 - __builtin_clzll(limit | 1));
}

static uint64_t branches_that_fit(uint64_t pages, const struct trace_event *event)
{
	if (event->type == AUXTRACE_INTEL_BTS)
		return pages * PAGE_SIZE / BTS_BYTES_PER_BRANCH;
	return (pages * PAGE_SIZE - PT_BYTES_TO_FIRST_SYNC) / PT_BYTES_PER_BRANCH;
}

static uint64_t wanted_aux_pages(const struct record_options *options,
				 const struct trace_event *event)
{
	uint64_t pages = AUX_PAGES_MIN;

	if (!options->last)
		return AUX_PAGES_DRAINED;
	while (branches_that_fit(pages, event) < options->last)
		pages *= 2;
	return pages;
}

struct ring_sizes rings__choose(const struct record_options *options,
				const struct trace_event *event)
{
	const char *users_sizes = perf_flags__value(options, "--mmap-pages");
	uint64_t share = budget_in_pages() / count_rings(options, event), left;
	struct ring_sizes sizes = {};

	/* With --aux-sample, perf fits the ring to the samples. */
	if ((users_sizes && strchr(users_sizes, ',')) || perf_flags__have(options, "--aux-sample"))
		return sizes;
	sizes.data = min(power_of_two_within(share / 3), DATA_PAGES_MAX);
	/* A data ring has a page of header. */
	left = share - min(share, sizes.data + 1);
	sizes.budgeted_aux = max(power_of_two_within(left), AUX_PAGES_MIN);
	sizes.aux = min(sizes.budgeted_aux, wanted_aux_pages(options, event));
	return sizes;
}

void rings__warn_if_short(const struct ring_sizes *sizes, const struct record_options *options,
			  const struct trace_event *event)
{
	const char *limit = "locked memory is limited ('ulimit -l', kernel.perf_event_mlock_kb)";

	if (!sizes->aux || branches_that_fit(sizes->aux, event) >= options->last)
		return;
	if (event->type == AUXTRACE_INTEL_BTS && sizes->aux < sizes->budgeted_aux)
		limit = "a BTS snapshot needs contiguous memory, and gets 4 MiB at most";
	warning("a ring of %" PRIu64 " KiB may keep only %" PRIu64 " of the last %" PRIu64
		" branches: %s; --engine software has no such limit",
		sizes->aux * PAGE_SIZE / 1024, branches_that_fit(sizes->aux, event), options->last,
		limit);
}
