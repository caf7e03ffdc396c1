// SPDX-License-Identifier: GPL-2.0-or-later
/* Prints what the reader makes of a recording: a Python dict for each record, then for the info. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "data/read/recording.h"
#include "decode/tracepoint/tracepoint.h"

#define SHOW(object, field) show_number(#field, (object)->field)

static void show_number(const char *key, __int128 number)
{
	printf(number < 0 ? "'%s':%" PRId64 "," : "'%s':%" PRIu64 ",", key, (uint64_t)number);
}

static void show_bytes(const char *key, const void *bytes, size_t size)
{
	printf("'%s':b'", key);
	for (size_t i = 0; i < size; i++)
		printf("\\x%02x", ((const uint8_t *)bytes)[i]);
	printf("',");
}

static void show_string(const char *key, const char *string)
{
	if (string)
		show_bytes(key, string, strlen(string));
}

static void show_words(const char *key, const uint64_t *words, size_t count)
{
	printf("'%s':[", key);
	for (size_t i = 0; i < count; i++)
		printf("%" PRIu64 ",", words[i]);
	printf("],");
}

static void show_tracepoint(const struct tracepoint *tracepoint, const struct sample_fields *sample)
{
	const struct value *values;

	if (!tracepoint || tracepoint__decode(tracepoint, sample->raw, sample->raw_size, &values))
		return;
	show_string("printed", tracepoint__print(tracepoint, sample->raw, sample->raw_size));
	printf("'fields':{");
	for (size_t i = 0; i < tracepoint->field_count; i++) {
		const struct tracepoint_field *field = &tracepoint->fields[i];

		if (field->common || values[i].type == VALUE_NULL)
			continue;
		if (values[i].type == VALUE_INTEGER)
			show_number(field->name, values[i].integer);
		else if (values[i].type == VALUE_TEXT)
			show_string(field->name, values[i].text);
		else
			show_bytes(field->name, values[i].blob.bytes, values[i].blob.size);
	}
	printf("},");
}

static void show_sample(const struct sample_fields *sample)
{
	SHOW(sample, ip), SHOW(sample, addr), SHOW(sample, id), SHOW(sample, stream_id);
	SHOW(sample, period), SHOW(sample, weight), SHOW(sample, ins_lat), SHOW(sample, retire_lat);
	SHOW(sample, transaction), SHOW(sample, data_src), SHOW(sample, phys_addr);
	SHOW(sample, cgroup), SHOW(sample, data_page_size), SHOW(sample, code_page_size);
	SHOW(sample, user_stack_size), SHOW(sample, aux_size), SHOW(sample, first_of_group);
	SHOW(sample, time_enabled), SHOW(sample, time_running), SHOW(sample, counter_count);
	show_words("callchain", sample->callchain, sample->callchain_size);
	show_words("branch_stack", (const uint64_t *)sample->branch_stack,
		   3 * sample->branch_stack_size);
	show_words("user_regs", sample->user_regs.values,
		   __builtin_popcountll(sample->user_regs.mask));
	show_words("intr_regs", sample->intr_regs.values,
		   __builtin_popcountll(sample->intr_regs.mask));
	show_bytes("raw", sample->raw, sample->raw_size);
}

static void show_record(const struct record *record, const struct tracepoints *tracepoints)
{
	printf("{");
	SHOW(record, kind), SHOW(record, time), SHOW(record, cpu), SHOW(record, pid),
		SHOW(record, tid);
	show_string("event", record->event->name);
	if (record->kind == RECORD_SAMPLE) {
		show_sample(&record->sample);
		if (record->event->attr.type == PERF_TYPE_TRACEPOINT)
			show_tracepoint(tracepoints__find(tracepoints, record->event->attr.config),
					&record->sample);
	} else if (record->kind == RECORD_MMAP) {
		SHOW(&record->mmap, start), SHOW(&record->mmap, size), SHOW(&record->mmap, prot);
		show_string("path", record->mmap.path);
		show_bytes("build_id", record->mmap.build_id.bytes, record->mmap.build_id.size);
	}
	puts("}");
}

static void show_trace(const struct recording *recording, const struct aux_queue *queue)
{
	printf("[");
	for (const struct aux_buffer *buffer = queue->buffers;
	     buffer < queue->buffers + queue->count; buffer++) {
		void *bytes = malloc(buffer->size);

		printf("{");
		SHOW(buffer, tid), SHOW(buffer, cpu), SHOW(buffer, offset), SHOW(buffer, reference);
		if (bytes && !recording__read_aux(recording, buffer->position, bytes, buffer->size))
			show_bytes("bytes", bytes, buffer->size);
		printf("},");
		free(bytes);
	}
	printf("],");
}

static void show_info(const struct recording *recording)
{
	const struct recording_info *info = recording__info(recording);

	printf("{");
	SHOW(info, unknown_records), SHOW(info, late_records), SHOW(info, aux_type);
	show_string("damage", info->damage);
	show_string("hostname", info->hostname);
	show_string("command_line", info->command_line);
	for (size_t i = 0; i < info->note_count; i++)
		show_bytes(info->notes[i].key, info->notes[i].value, info->notes[i].size);
	printf("'queues':[");
	for (size_t i = 0; i < info->aux_queue_count; i++)
		show_trace(recording, &info->aux_queues[i]);
	puts("]}");
}

/* usage: dump_records FILE [--info] */
int main(int argc, char **argv)
{
	struct tracepoints *tracepoints = NULL;
	struct recording *recording = NULL;
	struct error error = { 0 };
	const struct record *record;
	int result = recording__open(&recording, argv[1], &error);

	result = result ?: tracepoints__new(&tracepoints, &recording__info(recording)->tracing);
	while (result >= 0 && (result = recording__next(recording, &record, &error)) > 0)
		if (argc == 2)
			show_record(record, tracepoints);
	if (result)
		notice("%s", error__message(&error, result));
	else
		show_info(recording);
	tracepoints__delete(tracepoints);
	recording__close(recording);
	return result != 0;
}
