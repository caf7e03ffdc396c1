// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/profile.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "abi/notes.h"
#include "base/hash.h"
#include "base/io.h"
#include "data/write/writer.h"

#define KERNEL_MAP_NAME "[kernel.kallsyms]"
#define KERNEL_HALF (1ULL << 63)

struct profile_writer {
	const struct profile *profile;
	struct writer *writer;
	struct event event;
	struct hash processes; /* the pids that have samples; the values are not used */
	struct hash threads; /* from pid and tid to the sample whose name was written last */
};

void profile__free(struct profile *profile)
{
	vector__free(&profile->samples);
	free(profile->saved_maps);
	profile->saved_maps = NULL;
}

void profile__print_maps(FILE *out, pid_t pid)
{
	char path[32], access[5], *line = NULL;
	size_t capacity = 0;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/maps", pid);
	maps = fopen(path, "re");
	if (!maps)
		return;
	while (getline(&line, &capacity, maps) > 0)
		if (sscanf(line, "%*s %4s", access) == 1 && strchr(access, 'x'))
			fprintf(out, "%d %s", pid, line);
	free(line);
	fclose(maps);
}

static void write_map(struct profile_writer *out, const char *line)
{
	struct record map = { .kind = RECORD_MMAP, .misc = PERF_RECORD_MISC_USER, .cpu = NO_CPU };
	uint64_t end;
	int path_at = 0;

	if (sscanf(line, "%d %" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %*s %*s %n", &map.pid,
		   &map.mmap.start, &end, &map.mmap.offset, &path_at) != 4 ||
	    !path_at || !hash__find(&out->processes, map.pid, 0))
		return;
	map.tid = map.pid;
	map.mmap.size = end - map.mmap.start;
	map.mmap.prot = PROT_READ | PROT_EXEC;
	map.mmap.path = line[path_at] ? line + path_at : "//anon";
	writer__record(out->writer, &map);
}

/* The current maps come last, so that they replace those saved when sampling began. */
static int write_user_maps(struct profile_writer *out)
{
	char *text, *rest;
	size_t size;
	FILE *maps = open_memstream(&text, &size);
	int err;

	if (!maps)
		return -ENOMEM;
	fputs(out->profile->saved_maps ?: "", maps);
	hash__for_each(process, &out->processes)
		profile__print_maps(maps, (pid_t)process->first);
	err = fclose(maps) ? -ENOMEM : 0;
	for (rest = text; rest && !err;)
		write_map(out, strsep(&rest, "\n"));
	free(text);
	return err;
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
	char path[64];
	FILE *comm;

	snprintf(name, size, "%.*s", (int)sizeof(sample->comm), sample->comm);
	if (*name || profile->imported)
		return *name;
	snprintf(path, sizeof(path), "/proc/%u/task/%u/comm", sample->pid, sample->tid);
	comm = fopen(path, "re");
	if (!comm)
		return false;
	if (fgets(name, size, comm))
		name[strcspn(name, "\n")] = '\0';
	fclose(comm);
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

	vector__for_each(sample, &profile->samples)
		if (sample->pid && hash__put(&out->processes, sample->pid, 0, sample))
			return -ENOMEM;
	write_kernel_map(out);
	if (!profile->imported) {
		err = write_user_maps(out);
		if (err)
			return err;
		writer__note_number(out->writer, NOTE_OVERWRITTEN, profile->overwritten);
	}
	vector__for_each(sample, &profile->samples) {
		err = write_sample(out, sample);
		if (err)
			return err;
	}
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
	hash__free(&out.processes);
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
