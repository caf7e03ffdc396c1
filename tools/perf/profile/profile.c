// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "abi/notes.h"
#include "base/hash.h"
#include "base/io.h"
#include "base/proc.h"
#include "data/write/writer.h"
#include "profile/code.h"

#define KERNEL_MAP_NAME "[kernel.kallsyms]"
#define KERNEL_HALF (1ULL << 63)

/* The mappings that were written for one process. A later one covers an earlier one. */
struct written_maps {
	VECTOR(struct code_range) ranges;
};

struct profile_writer {
	struct profile *profile;
	struct writer *writer;
	struct event event;
	struct code_finder code;
	char *current_maps; /* @code points into this text */
	uint64_t unnamed; /* samples in user mode whose code is not known */
	struct arena arena;
	struct hash processes; /* from each pid that has samples to its struct written_maps */
	struct hash threads; /* from pid and tid to the sample whose name was written last */
};

void profile__free(struct profile *profile)
{
	vector__free(&profile->samples);
	free(profile->saved_maps);
	profile->saved_maps = NULL;
}

static int find_code(struct profile_writer *out)
{
	size_t size;
	FILE *maps;

	vector__for_each(sample, &out->profile->samples)
		if (sample->pid && !hash__find_or_add(&out->processes, sample->pid, 0, &out->arena,
						      sizeof(struct written_maps)))
			return -ENOMEM;
	maps = open_memstream(&out->current_maps, &size);
	if (!maps)
		return -ENOMEM;
	hash__for_each(process, &out->processes)
		maps__print(maps, (pid_t)process->first);
	if (fclose(maps))
		return -ENOMEM;
	return code_finder__init(&out->code, out->profile->saved_maps, out->current_maps);
}

/* Whether the mappings written so far already give @ip the code of @range. */
static bool is_mapped(const struct written_maps *written, const struct code_range *range,
		      uint64_t ip)
{
	for (size_t i = written->ranges.count; i--;) {
		const struct code_range *old = &written->ranges.items[i];

		if (ip >= old->start && ip < old->end)
			return old->path == range->path &&
			       (!old->path ||
				old->start - old->offset == range->start - range->offset);
	}
	return !range->path;
}

/* Maps a sample's code just before the sample. Unknown code is mapped as data, which has no names. */
static int write_user_map(struct profile_writer *out, const struct profile_sample *sample,
			  struct record record)
{
	struct written_maps *written = hash__find(&out->processes, sample->pid, 0);
	struct code_range range = code_finder__find(&out->code, sample);

	out->unnamed += !range.path;
	if (is_mapped(written, &range, sample->ip))
		return 0;
	record.kind = RECORD_MMAP;
	record.misc = PERF_RECORD_MISC_USER | (range.path ? 0 : PERF_RECORD_MISC_MMAP_DATA);
	record.mmap.start = range.start;
	record.mmap.size = range.end - range.start;
	record.mmap.offset = range.offset;
	record.mmap.prot = PROT_READ | (range.path ? PROT_EXEC : 0);
	record.mmap.path = range.path ?: "//anon";
	record.mmap.build_id = range.build_id;
	return writer__record(out->writer, &record) ?: vector__push(&written->ranges, range);
}

static void write_kernel_map(struct profile_writer *out)
{
	uint64_t start = out->profile->imported ? 0 : KERNEL_HALF;
	struct record map = {
		.kind = RECORD_MMAP,
		.misc = PERF_RECORD_MISC_KERNEL,
		.cpu = NO_CPU,
		.pid = NO_PID,
		.mmap = { .start = start,
			  .size = KERNEL_HALF - 1,
			  .prot = PROT_READ | PROT_EXEC,
			  .path = KERNEL_MAP_NAME },
	};

	writer__record(out->writer, &map);
}

/* The name that the sampler saw, or else the one that the thread has now. */
static bool find_name(const struct profile *profile, const struct profile_sample *sample,
		      char *name, int size)
{
	snprintf(name, size, "%.*s", (int)sizeof(sample->comm), sample->comm);
	if (*name || profile->imported)
		return *name;
	proc__read_line(name, size, "/proc/%u/task/%u/comm", sample->pid, sample->tid);
	return *name;
}

static int write_name(struct profile_writer *out, const struct profile_sample *sample,
		      struct record record)
{
	const struct profile_sample *named = hash__find(&out->threads, sample->pid, sample->tid);
	char name[sizeof(sample->comm) + 1] = "kernel";

	if (named && (!sample->pid || !memcmp(named->comm, sample->comm, sizeof(sample->comm))))
		return 0;
	if (!sample->pid || find_name(out->profile, sample, name, sizeof(name))) {
		record.kind = RECORD_COMM;
		record.comm.name = name;
		writer__record(out->writer, &record);
	}
	return hash__put(&out->threads, sample->pid, sample->tid, (void *)sample);
}

static int write_sample(struct profile_writer *out, const struct profile_sample *sample)
{
	struct record record = {
		.event = &out->event,
		.time = sample->time,
		.cpu = sample->cpu,
		.pid = (int32_t)sample->pid,
		.tid = (int32_t)sample->tid,
	};
	int err = write_name(out, sample, record);

	if (!err && sample->pid && !out->profile->imported)
		err = write_user_map(out, sample, record);
	if (err)
		return err;
	record.kind = RECORD_SAMPLE;
	record.misc = sample->pid ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL;
	record.sample.ip = sample->ip;
	record.sample.period = out->event.attr.sample_period;
	return writer__record(out->writer, &record);
}

static int write_records(struct profile_writer *out)
{
	const struct profile *profile = out->profile;
	int err;

	write_kernel_map(out);
	if (!profile->imported) {
		err = find_code(out);
		if (err)
			return err;
		writer__note_number(out->writer, NOTE_OVERWRITTEN, profile->overwritten);
	}
	vector__for_each(sample, &profile->samples) {
		err = write_sample(out, sample);
		if (err)
			return err;
	}
	if (out->unnamed)
		warning("%" PRIu64
			" samples have no symbol: their code is no longer mapped, or its file "
			"has changed",
			out->unnamed);
	return writer__finish(out->writer);
}

static int by_time(const void *left, const void *right)
{
	const struct profile_sample *a = left, *b = right;

	return three_way(a->time, b->time);
}

static int write_recording(struct profile *profile, int fd)
{
	struct profile_writer out = {
		.profile = profile,
		.event = { .name = "cpu-clock",
			   .attr = { .type = PERF_TYPE_SOFTWARE,
				     .config = PERF_COUNT_SW_CPU_CLOCK,
				     .sample_period = profile->period ?: 1,
				     .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
						    PERF_SAMPLE_PERIOD } },
	};
	struct writer_layout layout = { .events = &out.event,
					.event_count = 1,
					.foreign = profile->imported };
	int err;

	if (!profile->imported) {
		out.event.attr.sample_type |= PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
		vector__sort(&profile->samples, by_time);
	}
	err = writer__open(&out.writer, fd, &layout) ?: write_records(&out);
	writer__free(out.writer);
	hash__for_each(process, &out.processes)
		vector__free(&((struct written_maps *)process->value)->ranges);
	hash__free(&out.processes);
	arena__free(&out.arena);
	code_finder__free(&out.code);
	free(out.current_maps);
	hash__free(&out.threads);
	return err;
}

int profile__open_recording(struct profile *profile, const char *name, struct recording **recording,
			    struct error *error)
{
	int fd = io__scratch_file(NULL);
	int err = fd < 0 ? fd : write_recording(profile, fd);

	if (err) {
		if (fd >= 0)
			close(fd);
		return error__set(error, err, "a temporary file in $TMPDIR: %s", strerror(-err));
	}
	lseek(fd, 0, SEEK_SET);
	return recording__open_fd(recording, fd, name, error);
}
