// SPDX-License-Identifier: GPL-2.0-or-later
/* Any bytes as a recording or a core file: reads all that the reader hands out. */
#include <string.h>

#include "base/text.h"
#include "fuzz.h"

static void touch_string(const char *string)
{
	touch(string, strlen(string));
}

static void check_text(const char *text)
{
	for (size_t left = text ? strlen(text) : 0, size; left; left -= size, text += size) {
		size = text__character_size((const unsigned char *)text, left);
		if (!size)
			abort();
	}
}

static void touch_words(const uint64_t *words, size_t count)
{
	if (count && (uintptr_t)words % sizeof(*words))
		abort();
	touch(words, count * sizeof(*words));
}

static void touch_record(const struct record *record)
{
	const struct sample_fields *sample = &record->sample;

	if (record->kind == RECORD_SAMPLE) {
		check_text(record->event->name);
		touch(sample->counters, sample->counter_count * sizeof(*sample->counters));
		touch(sample->raw, sample->raw_size);
		touch_words(sample->callchain, sample->callchain_size);
		touch_words((const uint64_t *)sample->branch_stack, 3 * sample->branch_stack_size);
		touch_words(sample->user_regs.values, __builtin_popcountll(sample->user_regs.mask));
		touch_words(sample->intr_regs.values, __builtin_popcountll(sample->intr_regs.mask));
	} else if (record->kind == RECORD_MMAP) {
		touch_string(record->mmap.path);
	} else if (record->kind == RECORD_COMM) {
		touch_string(record->comm.name);
	} else if (record->kind == RECORD_KSYMBOL) {
		touch_string(record->ksymbol.name);
	} else if (record->kind == RECORD_TEXT_POKE) {
		touch(record->text_poke.bytes, record->text_poke.size);
	}
}

static void read_trace(const struct recording *recording, const struct aux_queue *queue)
{
	for (size_t i = 0; i < queue->count; i++) {
		const struct aux_buffer *buffer = &queue->buffers[i];
		void *bytes = malloc(buffer->size);

		if (recording__read_aux(recording, buffer->position, bytes, buffer->size))
			abort();
		free(bytes);
	}
}

static void touch_info(const struct recording *recording)
{
	const struct recording_info *info = recording__info(recording);

	check_text(info->hostname);
	check_text(info->command_line);
	check_text(info->damage);
	touch_words(info->aux_parameters, info->aux_parameter_count);
	for (size_t i = 0; i < info->file_count; i++)
		touch_string(info->files[i].path);
	for (size_t i = 0; i < info->note_count; i++)
		touch(info->notes[i].value, info->notes[i].size + 1);
	for (size_t i = 0; i < info->tracing.format_count; i++)
		touch(info->tracing.formats[i].text, info->tracing.formats[i].size);
	for (size_t i = 0; i < info->aux_queue_count; i++)
		read_trace(recording, &info->aux_queues[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct error error = { 0 };
	struct recording *recording = open_bytes(bytes, size, &error);
	const struct record *record;

	if (!recording)
		return 0;
	while (recording__next(recording, &record, &error) > 0)
		touch_record(record);
	touch_info(recording);
	recording__close(recording);
	return 0;
}
