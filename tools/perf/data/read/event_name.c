// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/read/event_name.h"

#include <linux/hw_breakpoint.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"

#define pick(names, index, otherwise) ((index) < ARRAY_SIZE(names) ? (names)[index] : (otherwise))

static const char *const hardware_names[] = {
	"cycles",
	"instructions",
	"cache-references",
	"cache-misses",
	"branches",
	"branch-misses",
	"bus-cycles",
	"stalled-cycles-frontend",
	"stalled-cycles-backend",
	"ref-cycles",
};

static const char *const software_names[] = {
	"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
	"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
	"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
};

static void name_cache_event(char *name, __u64 config)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const accesses[] = { "loads", "stores", "prefetches" };
	static const char *const misses[] = { "load-misses", "store-misses", "prefetch-misses" };
	__u8 cache = config, operation = config >> 8, missed = config >> 16;

	snprintf(name, EVENT_NAME_SIZE, "%s-%s", pick(caches, cache, "unknown"),
		 missed ? pick(misses, operation, "misses") :
			  pick(accesses, operation, "accesses"));
}

static void add_modifiers(char *name, const struct perf_event_attr *attr)
{
	bool shows_levels = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;
	/* With any other modifier perf excludes guests. H and G show only a change from that. */
	bool shows_host_or_guest = attr->exclude_host ||
				   attr->exclude_guest == (shows_levels || attr->precise_ip);
	size_t length = strlen(name);

	snprintf(name + length, EVENT_NAME_SIZE - length, ":%s%s%s%.*s%s%s",
		 shows_levels && !attr->exclude_kernel ? "k" : "",
		 shows_levels && !attr->exclude_user ? "u" : "",
		 shows_levels && !attr->exclude_hv ? "h" : "", (int)attr->precise_ip, "ppp",
		 shows_host_or_guest && !attr->exclude_host ? "H" : "",
		 shows_host_or_guest && !attr->exclude_guest ? "G" : "");
	if (!name[length + 1])
		name[length] = '\0';
}

void event_name__from_attr(char name[EVENT_NAME_SIZE], const struct perf_event_attr *attr)
{
	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
		snprintf(name, EVENT_NAME_SIZE, "%s",
			 pick(hardware_names, attr->config & PERF_HW_EVENT_MASK,
			      "unknown-hardware"));
		break;
	case PERF_TYPE_SOFTWARE:
		snprintf(name, EVENT_NAME_SIZE, "%s",
			 pick(software_names, attr->config, "unknown-software"));
		break;
	case PERF_TYPE_HW_CACHE:
		name_cache_event(name, attr->config);
		break;
	case PERF_TYPE_RAW:
		snprintf(name, EVENT_NAME_SIZE, "raw 0x%llx", attr->config);
		break;
	case PERF_TYPE_BREAKPOINT:
		snprintf(name, EVENT_NAME_SIZE, "mem:0x%llx:%s%s%s", attr->bp_addr,
			 attr->bp_type & HW_BREAKPOINT_R ? "r" : "",
			 attr->bp_type & HW_BREAKPOINT_W ? "w" : "",
			 attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
		break;
	case PERF_TYPE_TRACEPOINT:
		snprintf(name, EVENT_NAME_SIZE, "unknown tracepoint");
		return;
	default:
		snprintf(name, EVENT_NAME_SIZE, "unknown attr type: %u", attr->type);
		return;
	}
	add_modifiers(name, attr);
}
