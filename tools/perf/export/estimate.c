// SPDX-License-Identifier: GPL-2.0-or-later
#include "export/estimate.h"

#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/statvfs.h>

#include "abi/bts.h"

/* Typical sizes in a recording. */
#define PT_BYTES_PER_BRANCH 0.8
#define RECORDED_BYTES_PER_SAMPLE 64.0
/* Typical sizes in a database. */
#define BYTES_PER_SAMPLE 65.0
#define CALL_BYTES_PER_BRANCH 8.0

static double count_branches(const struct recording_info *info)
{
	if (info->aux_type == AUXTRACE_INTEL_PT)
		return (double)info->aux_size / PT_BYTES_PER_BRANCH;
	return (double)info->aux_size / sizeof(struct bts_record);
}

double estimate__from_recording(const struct recording_info *info,
				const struct export_filter *filter)
{
	double branches = count_branches(info);
	double recorded_samples = (double)(info->size - min(info->size, info->aux_size)) /
				  RECORDED_BYTES_PER_SAMPLE;

	return estimate__from_counts(branches + recorded_samples, branches, filter);
}

double estimate__from_counts(double samples, double branches, const struct export_filter *filter)
{
	double size = 0;

	if (filter->under || filter->tid_count || filter->from_time || filter->to_time)
		return 0;
	if (!filter->no_samples)
		size += samples * BYTES_PER_SAMPLE;
	if (!filter->no_calls && !filter->min_call_insns && !filter->min_call_time)
		size += branches * CALL_BYTES_PER_BRANCH;
	return size;
}

double estimate__free_space(const char *path)
{
	char copy[PATH_MAX];
	struct statvfs disk;

	snprintf(copy, sizeof(copy), "%s", path);
	if (statvfs(dirname(copy), &disk) || !disk.f_blocks)
		return INFINITY;
	return (double)disk.f_bavail * (double)disk.f_frsize;
}
