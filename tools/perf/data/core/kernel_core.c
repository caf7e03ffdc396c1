// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The patched kernel puts only the bare trace of each thread into a core. A
 * decoder also needs the process's name and mappings, which every core has in its
 * ordinary notes. This converts both to a perf.data file in memory, so the rest
 * of perf-db reads such a core like any other recording.
 */
#include "data/core/kernel_core.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "abi/bts.h"
#include "abi/kernel_core_note.h"
#include "abi/notes.h"
#include "data/core/core_process.h"
#include "data/core/elf_core.h"
#include "data/format/aux_info.h"
#include "data/write/writer.h"

#define MAX_TRACE_SIZE (64 << 20) /* the kernel's own limit, for one thread */
#define MAX_CODE_REGIONS (1 << 16)
#define MAX_GENERATED_CODE (256 << 20) /* the decoder reports code beyond this as missing */
#define MAX_VDSO_SIZE (64 << 10)
#define POKE_SIZE 4096 /* of the code in one TEXT_POKE record */

struct thread_trace {
	struct kernel_core_note header; /* its size is reduced to what the file holds */
	uint64_t position; /* of the trace data in the core */
};

struct conversion {
	struct source *source;
	struct core_process process;
	VECTOR(struct thread_trace) traces; /* all from the same PMU */
	uint64_t traced_bytes; /* in the notes of @traces; at most the size of the core */
	uint64_t generated_bytes; /* copied so far; at most MAX_GENERATED_CODE */
	enum auxtrace_type format;
	struct writer *writer; /* valid only during write_recording() */
};

static bool is_valid_note(const struct conversion *conversion,
			  const struct kernel_core_note *header, uint64_t note_size)
{
	const struct thread_trace *first = conversion->traces.items;

	/* Notes that overlap could make a small file expand without bound. */
	return header->header_size >= sizeof(*header) && header->header_size <= note_size &&
	       header->size <= min(header->ring_size, MAX_TRACE_SIZE) &&
	       header->ring_offset < header->ring_size &&
	       conversion->traced_bytes + note_size <= conversion->source->files.items[0].end &&
	       memchr(header->pmu, 0, sizeof(header->pmu)) &&
	       (!first || !strcmp(first->header.pmu, header->pmu));
}

static int collect_trace(const struct core_note *note, void *context)
{
	struct conversion *conversion = context;
	struct source *source = conversion->source;
	struct thread_trace trace;

	if (note->type != KERNEL_NOTE_TRACE || strcmp(note->owner, KERNEL_NOTE_OWNER) != 0)
		return 0;
	if (source__read(source, note->position, &trace.header, sizeof(trace.header)) ||
	    !is_valid_note(conversion, &trace.header, note->size)) {
		source__damaged(source, note->position, "a damaged trace note");
		return 0;
	}
	if (trace.header.size > note->size - trace.header.header_size) {
		source__damaged(source, note->position + note->size, "a trace note is cut short");
		trace.header.size = note->size - trace.header.header_size;
	}
	trace.position = note->position + trace.header.header_size;
	conversion->traced_bytes += note->size;
	return vector__push(&conversion->traces, trace);
}

static struct record record_for(const struct conversion *conversion, enum record_kind kind,
				int32_t tid)
{
	return (struct record){ .kind = kind,
				.misc = PERF_RECORD_MISC_USER,
				.cpu = NO_CPU,
				.pid = conversion->process.pid,
				.tid = tid };
}

static void write_name(struct conversion *conversion, int32_t tid)
{
	struct record record = record_for(conversion, RECORD_COMM, tid);

	record.comm.name = conversion->process.name;
	writer__record(conversion->writer, &record);
}

static int write_generated_code(struct conversion *conversion, const struct core_region *region)
{
	struct record record = record_for(conversion, RECORD_TEXT_POKE, conversion->process.pid);
	uint64_t size = min(region->dumped, MAX_GENERATED_CODE - conversion->generated_bytes);
	static const uint8_t zeros[POKE_SIZE];
	uint8_t code[POKE_SIZE];
	int err = 0;

	conversion->generated_bytes += size;
	record.text_poke.bytes = code;
	for (uint64_t at = 0; !err && at < size; at += POKE_SIZE) {
		record.text_poke.address = region->start + at;
		record.text_poke.size = min(size - at, POKE_SIZE);
		err = source__read(conversion->source, region->position + at, code,
				   record.text_poke.size);
		if (!err && memcmp(code, zeros, record.text_poke.size) != 0)
			err = writer__record(conversion->writer, &record);
	}
	return err;
}

static int write_vdso(struct conversion *conversion, const struct core_region *region)
{
	uint8_t image[MAX_VDSO_SIZE];
	size_t size = min(region->dumped, sizeof(image));
	int err = source__read(conversion->source, region->position, image, size);

	if (err)
		return err;
	return writer__note(conversion->writer, NOTE_VDSO, image, size);
}

static int write_region(struct conversion *conversion, const struct core_region *region)
{
	struct record record = record_for(conversion, RECORD_MMAP, conversion->process.pid);

	record.mmap.start = region->start;
	record.mmap.size = region->size;
	record.mmap.offset = region->offset;
	record.mmap.prot = PROT_READ | PROT_EXEC;
	record.mmap.path = region->path;
	record.mmap.build_id = region->build_id;
	writer__record(conversion->writer, &record);

	if (region == conversion->process.vdso)
		return write_vdso(conversion, region);
	/* Without a build id no file can be matched to the code, so take it from the core. */
	return region->build_id.size ? 0 : write_generated_code(conversion, region);
}

/* Drops a partial BTS record at the start, and the padding at the ring's end. Returns the size. */
static size_t keep_whole_records(uint8_t *bytes, const struct kernel_core_note *header)
{
	const size_t record_size = sizeof(struct bts_record);
	size_t before_wrap = min(header->size, header->ring_size - header->ring_offset);
	size_t cut = min(before_wrap,
			 (record_size - header->ring_offset % record_size) % record_size);
	size_t older = (before_wrap - cut) / record_size * record_size;
	size_t newer = (header->size - before_wrap) / record_size * record_size;

	memmove(bytes, bytes + cut, older);
	memmove(bytes + older, bytes + before_wrap, newer);
	return older + newer;
}

static int write_trace(struct conversion *conversion, const struct thread_trace *trace)
{
	const struct kernel_core_note *header = &trace->header;
	struct aux_buffer buffer = { .size = header->size, .tid = header->tid, .cpu = NO_CPU };
	struct record loss = record_for(conversion, RECORD_AUX, header->tid);
	uint8_t *bytes = malloc(header->size + 1);
	int err;

	if (!bytes)
		return -ENOMEM;
	err = source__read(conversion->source, trace->position, bytes, header->size);
	if (!err) {
		if (conversion->format == AUXTRACE_INTEL_BTS)
			buffer.size = keep_whole_records(bytes, header);
		err = writer__aux(conversion->writer, trace - conversion->traces.items, &buffer,
				  bytes);
	}
	free(bytes);

	if (err || !(header->flags & KERNEL_NOTE_STOPPED))
		return err;
	loss.aux.size = buffer.size;
	loss.aux.flags = PERF_AUX_FLAG_TRUNCATED;
	return writer__record(conversion->writer, &loss);
}

static void write_crash(struct writer *writer, const struct core_process *process)
{
	writer__note_number(writer, NOTE_CRASH_SIGNAL, process->signal);
	writer__note_number(writer, NOTE_CRASH_PID, process->pid);
	writer__note_number(writer, NOTE_CRASH_TID, process->crashed_tid);
	writer__note_number(writer, NOTE_CRASH_IP, process->ip);
	writer__note_number(writer, NOTE_CRASH_ADDRESS, process->fault_address);
}

static int write_code_regions(struct conversion *conversion)
{
	size_t count = 0;

	vector__for_each(region, &conversion->process.regions) {
		int err;

		if (!region->executable)
			continue;
		if (++count > MAX_CODE_REGIONS)
			return -E2BIG;
		err = write_region(conversion, region);
		if (err)
			return err;
	}
	return 0;
}

static int write_contents(struct conversion *conversion)
{
	int err;

	write_crash(conversion->writer, &conversion->process);
	write_name(conversion, conversion->process.pid);
	vector__for_each(trace, &conversion->traces)
		if ((int32_t)trace->header.tid != conversion->process.pid)
			write_name(conversion, trace->header.tid);
	err = write_code_regions(conversion);
	if (err)
		return err;
	vector__for_each(trace, &conversion->traces) {
		err = write_trace(conversion, trace);
		if (err)
			return err;
	}
	return writer__finish(conversion->writer);
}

static int write_recording(struct conversion *conversion, int fd)
{
	const struct kernel_core_note *first = &conversion->traces.items->header;
	bool is_bts = conversion->format == AUXTRACE_INTEL_BTS;
	struct event event = {
		.name = is_bts ? "intel_bts//u" : "intel_pt//u",
		.attr = { .type = first->type,
			  .config = first->config,
			  .sample_period = 1,
			  .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID,
			  .exclude_kernel = true },
	};
	/* The PMU's type, and then zeros: there is no clock, and each ring is one thread's. */
	uint64_t parameters[AUX_PT_PER_CPU + 1] = { [AUX_PMU_TYPE] = first->type };
	struct writer_layout layout = { .events = &event,
					.event_count = 1,
					.aux_type = conversion->format,
					.aux_parameters = parameters,
					.aux_parameter_count = ARRAY_SIZE(parameters),
					.foreign = true };
	int err = writer__open(&conversion->writer, fd, &layout);

	if (err)
		return err;
	err = write_contents(conversion);
	writer__free(conversion->writer);
	return err;
}

static int replace_file(struct conversion *conversion)
{
	struct source_file *file = conversion->source->files.items;
	int fd = memfd_create("perf.data", MFD_CLOEXEC), err;

	if (fd < 0)
		return -errno;
	err = write_recording(conversion, fd);
	if (err) {
		close(fd);
		return err;
	}
	close(file->fd);
	file->fd = fd;
	file->end = lseek(fd, 0, SEEK_END);
	return 0;
}

static int convert(struct conversion *conversion, struct error *error)
{
	struct source *source = conversion->source;
	const char *pmu = conversion->traces.items->header.pmu;
	int err;

	if (!strcmp(pmu, "intel_bts"))
		conversion->format = AUXTRACE_INTEL_BTS;
	else if (!strcmp(pmu, "intel_pt"))
		conversion->format = AUXTRACE_INTEL_PT;
	else
		return error__set(
			error, -ENOTSUP,
			"%s: its trace is from \"%s\"; only intel_bts and intel_pt decode",
			source->path, arena__text(&source->names, pmu, strlen(pmu)) ?: "");

	err = core_process__read(&conversion->process, source);
	if (!err)
		err = replace_file(conversion);
	if (err == -E2BIG)
		return error__set(error, err, "%s: too many mappings", source->path);
	return err ? error__set(error, err, "%s: %s", source->path, strerror(-err)) : 0;
}

int kernel_core__convert(struct source *source, struct error *error)
{
	struct conversion conversion = { .source = source };
	int err = elf_core__for_each_note(source, collect_trace, &conversion);
	bool has_traces = conversion.traces.count;

	if (err)
		error__describe(error, "%s: %s", source->path, strerror(-err));
	else if (has_traces)
		err = convert(&conversion, error);
	else if (source->damage[0])
		err = error__set(error, -EINVAL, "%s: %s", source->path, source->damage);
	core_process__free(&conversion.process);
	vector__free(&conversion.traces);
	return err ? err : has_traces;
}
