// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/hardware/hybrid.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/proc.h"
#include "base/text.h"
#include "record/hardware/kernel_settings.h"
#include "record/launch/counters.h"

/* The fastest kind first. */
static const char *const core_pmus[] = { "cpu_core", "cpu_atom", "cpu_lowpower" };

/* perf's names for the events that the kernel counts itself. */
static const char *const software_events[] = {
	"alignment-faults", "bpf-output", "cgroup-switches", "context-switches", "cpu-clock",
	"cpu-migrations",   "cs",	  "dummy",	     "emulation-faults", "faults",
	"major-faults",	    "migrations", "minor-faults",    "page-faults",	 "task-clock",
};

/* A hardware counter that does not say of which PMU, such as "cycles" or "r1a8:u". */
static bool lacks_pmu(const struct counter *counter)
{
	/* A slash follows the name of a PMU, and a colon that of a tracepoint's group. */
	if (strcspn(counter->text, "/:") < (size_t)counter->name_length)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(software_events); i++)
		if (counter__is(counter, software_events[i]))
			return false;
	return true;
}

static bool any_lacks_pmu(const char *list)
{
	for (struct counter counter; counter__next(&list, &counter);)
		if (lacks_pmu(&counter))
			return true;
	return false;
}

static bool any_is_of(const char *list, const char *pmu)
{
	for (struct counter counter; counter__next(&list, &counter);) {
		const char *rest = text__after(counter.text, pmu);

		if (rest && *rest == '/')
			return true;
	}
	return false;
}

/* The CPUs of @pmu on which we may run. False if there are none. */
static bool find_usable_cpus(const char *pmu, cpu_set_t *cpus)
{
	char path[128], line[4096], *list = line;
	cpu_set_t allowed;

	CPU_ZERO(cpus);
	snprintf(path, sizeof(path), PMU_FOLDER "%s/cpus", pmu);
	if (!proc__read_line(line, sizeof(line), "%s", path) ||
	    sched_getaffinity(0, sizeof(allowed), &allowed))
		return false;
	/* As in "0-11,16". */
	for (const char *range; (range = strsep(&list, ","));) {
		unsigned int first, last;
		int numbers = sscanf(range, "%u-%u", &first, &last);

		if (numbers < 1)
			continue;
		if (numbers == 1)
			last = first;
		for (unsigned int cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
			CPU_SET(cpu, cpus);
	}
	CPU_AND(cpus, cpus, &allowed);
	return CPU_COUNT(cpus);
}

/* "cycles:u" becomes "cpu_core/cycles,name='cycles:u'/u", so it keeps its name in the database. */
static int name_pmu_in_counters(struct core_kind *kind, const char *list)
{
	size_t size;
	FILE *out = open_memstream(&kind->counters, &size);

	if (!out)
		return -ENOMEM;
	for (struct counter counter; counter__next(&list, &counter);) {
		int modifiers = min(counter.name_length + 1, counter.length);

		if (ftell(out))
			fputc(',', out);
		if (lacks_pmu(&counter))
			fprintf(out, "%s/%.*s,name='%.*s'/%.*s", kind->pmu, counter.name_length,
				counter.text, counter.length, counter.text,
				counter.length - modifiers, counter.text + modifiers);
		else
			fprintf(out, "%.*s", counter.length, counter.text);
	}
	return fclose(out) ? -ENOMEM : 0;
}

/* Sets @kind->pmu if a counter names one. */
static int find_named_pmu(struct core_kind *kind, const char *counters, struct error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(core_pmus); i++) {
		if (!any_is_of(counters, core_pmus[i]))
			continue;
		if (kind->pmu)
			return error__set(
				error, -EINVAL,
				"--counters are read as one group, so they cannot mix %s and %s",
				kind->pmu, core_pmus[i]);
		kind->pmu = core_pmus[i];
	}
	if (kind->pmu && !find_usable_cpus(kind->pmu, &kind->cpus))
		return error__set(error, -ENODEV, "--counters: there is no %s CPU to run on",
				  kind->pmu);
	return 0;
}

int core_kind__choose(struct core_kind *kind, const char *counters, struct error *error)
{
	int err;

	*kind = (struct core_kind){};
	err = find_named_pmu(kind, counters, error);
	if (err)
		return err;
	for (size_t i = 0; i < ARRAY_SIZE(core_pmus) && !kind->pmu; i++)
		if (any_lacks_pmu(counters) && find_usable_cpus(core_pmus[i], &kind->cpus))
			kind->pmu = core_pmus[i];
	return kind->pmu ? name_pmu_in_counters(kind, counters) : 0;
}

void core_kind__free(struct core_kind *kind)
{
	free(kind->counters);
	kind->counters = NULL;
}
