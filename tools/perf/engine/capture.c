// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/capture.h"

#include "abi/remark.h"
#include "engine/core/log.h"
#include "engine/core/user.h"

_Static_assert(CAPTURE_SIZE_MAX <= ENGINE_PAYLOAD_MAX, "a capture is one message");

static bool read_word(const struct thread *thread, const struct engine_value *value, uint64_t *word)
{
	const uint64_t *general = thread->registers.general;

	if (value->place == PLACE_STACK)
		return user__read(word, general[RSP] + value->operand, sizeof(*word));
	*word = value->place < REGISTERS ? general[value->place] : (uint64_t)value->operand;
	if (value->place == PLACE_RELATIVE)
		*word += thread->registers.rip;
	return value->place != PLACE_UNKNOWN;
}

/* The bits of a register above a narrow integer mean nothing. */
static uint64_t extend(uint64_t word, const struct engine_value *value)
{
	unsigned int unused = 64 - 8 * value->size;

	word <<= unused;
	return value->type == TYPE_SIGNED ? (uint64_t)((int64_t)word >> unused) : word >> unused;
}

/* @text has room for a byte more than the limit, which shows whether the string goes on. */
static enum captured_kind read_string(char *text, uint64_t address, unsigned char *size)
{
	bool is_whole;

	/* A fault costs a signal, and a null pointer is common. */
	if (address < PAGE_SIZE)
		return CAPTURED_NULL;
	is_whole = user__read_string(text, address, CAPTURE_TEXT_MAX + 1);
	*size = strlen(text);
	if (is_whole)
		return CAPTURED_TEXT;
	return *size ? CAPTURED_CUT_TEXT : CAPTURED_NULL;
}

static enum captured_kind read_slice(char *text, uint64_t address, uint64_t length,
				     unsigned char *size)
{
	if (!user__read(text, address, min(length, (uint64_t)CAPTURE_TEXT_MAX)))
		return CAPTURED_NULL;
	*size = min(length, (uint64_t)CAPTURE_TEXT_MAX);
	return *size == length ? CAPTURED_TEXT : CAPTURED_CUT_TEXT;
}

/* Returns the end of what it has written. */
static char *put_value(const struct thread *thread, const struct engine_value *value, char *out)
{
	struct captured_value *header = (struct captured_value *)out;
	char *bytes = out + sizeof(*header);
	uint64_t word;

	*header = (struct captured_value){ value->position, CAPTURED_NULL, 0 };
	if (!read_word(thread, value, &word))
		return bytes;
	if (value->type == TYPE_STRING) {
		header->kind = read_string(bytes, word, &header->size);
	} else if (value->type == TYPE_SLICE) {
		header->kind = read_slice(bytes, word, thread->registers.general[value->operand],
					  &header->size);
	} else {
		word = extend(word, value);
		memcpy(bytes, &word, sizeof(word));
		header->kind = value->type == TYPE_POINTER ? CAPTURED_POINTER : CAPTURED_INTEGER;
		header->size = sizeof(word);
	}
	return bytes + header->size;
}

static void post(struct thread *thread, int remark, unsigned int index,
		 const struct engine_value *values, unsigned int count)
{
	const struct watched_call *call = &thread->watch.calls[index];
	struct capture capture = { call->site->address, call->id, index, count };
	char payload[CAPTURE_SIZE_MAX + 1], *end = payload + sizeof(capture);

	memcpy(payload, &capture, sizeof(capture));
	for (unsigned int i = 0; i < count; i++)
		end = put_value(thread, &values[i], end);
	log__post(thread,
		  (struct engine_message){ .type = ENGINE_REMARK,
					   .number = remark,
					   .payload_size = end - payload,
					   .value = !!(call->site->roles & SITE_TRIGGER) },
		  payload);
}

void capture__arguments(struct thread *thread, unsigned int index)
{
	const struct engine_site *site = thread->watch.calls[index].site;

	post(thread, REMARK_ARGUMENTS, index, site->arguments, site->argument_count);
}

void capture__result(struct thread *thread, unsigned int index)
{
	const struct engine_site *site = thread->watch.calls[index].site;

	post(thread, REMARK_RESULT, index, &site->result, site->result.type != TYPE_NONE);
}
