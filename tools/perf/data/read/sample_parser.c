// SPDX-License-Identifier: GPL-2.0-or-later
/* A sample's fields come in a fixed order, which is not that of their bits in sample_type. */
#include "data/read/sample_parser.h"

#define BRANCH_ENTRY_WORDS 3

_Static_assert(sizeof(struct perf_branch_entry) == BRANCH_ENTRY_WORDS * 8, "the kernel's layout");

static inline uint64_t take_if(struct cursor *body, uint64_t present)
{
	return present ? cursor__u64(body) : 0;
}

/* Returns @count words: in place if possible, or else a copy that is aligned and in our order. */
static const uint64_t *take_words(struct sample_parser *parser, struct cursor *body, uint64_t count)
{
	struct cursor start = *body;
	uint64_t *copy = parser->words + parser->words_used;

	if (!cursor__take_array(body, count, sizeof(*copy)))
		return NULL;
	if (likely(!start.swapped && !((uintptr_t)start.at % sizeof(*copy))))
		return (const uint64_t *)start.at;
	for (uint64_t i = 0; i < count; i++)
		copy[i] = cursor__u64(&start);
	parser->words_used += count;
	return copy;
}

static void take_counters(struct sample_parser *parser, struct cursor *body, uint64_t format,
			  struct sample_fields *sample)
{
	bool is_group = format & PERF_FORMAT_GROUP;
	uint64_t first = cursor__u64(body), count = is_group ? first : 1;

	sample->time_enabled = take_if(body, format & PERF_FORMAT_TOTAL_TIME_ENABLED);
	sample->time_running = take_if(body, format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	sample->counters = parser->counters;
	while (sample->counter_count < count && !body->overrun) {
		struct counter_value *counter = &parser->counters[sample->counter_count++];

		counter->value = is_group ? cursor__u64(body) : first;
		counter->id = take_if(body, format & PERF_FORMAT_ID);
		counter->lost = take_if(body, format & PERF_FORMAT_LOST);
		counter->event = events__find(parser->events, counter->id);
	}
}

static void take_branch_stack(struct sample_parser *parser, struct cursor *body, uint64_t options,
			      struct sample_fields *sample)
{
	/* mispred, predicted, in_tx, abort, cycles, type, spec, new_type, priv */
	static const uint8_t flag_widths[] = { 1, 1, 1, 1, 16, 4, 2, 4, 3, 0 };
	uint64_t claimed = cursor__u64(body), count = min(claimed, RECORD_WORDS_MAX);
	uint64_t *copy = parser->words + parser->words_used;
	const uint64_t *words;

	take_if(body, options & PERF_SAMPLE_BRANCH_HW_INDEX);
	words = take_words(parser, body, count * BRANCH_ENTRY_WORDS);
	for (uint64_t i = 1; words && body->swapped && i <= count; i++) {
		uint64_t *flags = &copy[i * BRANCH_ENTRY_WORDS - 1];

		*flags = bit_fields__from_big_endian(*flags, flag_widths);
	}
	if (options & BRANCH_SAMPLE_COUNTERS)
		cursor__take_array(body, count, sizeof(uint64_t));
	sample->branch_stack = (const struct perf_branch_entry *)words;
	sample->branch_stack_size = count;
}

static void take_registers(struct sample_parser *parser, struct cursor *body, uint64_t mask,
			   struct register_dump *dump)
{
	dump->abi = cursor__u64(body);
	if (dump->abi == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	dump->mask = mask;
	dump->values = take_words(parser, body, __builtin_popcountll(mask));
}

static uint64_t skip_dump(struct cursor *body)
{
	uint64_t size = cursor__u64(body);

	cursor__take(body, size);
	return size;
}

static void take_user_stack(struct cursor *body, struct sample_fields *sample)
{
	struct cursor dump = cursor__split(body, cursor__u64(body));
	uint64_t used = dump.left ? cursor__u64(body) : 0;

	sample->user_stack = dump.at;
	sample->user_stack_size = min(used, dump.left);
}

static void take_weight(struct cursor *body, uint64_t type, struct sample_fields *sample)
{
	uint64_t word = cursor__u64(body);

	if (type & PERF_SAMPLE_WEIGHT) {
		sample->weight = word;
		return;
	}
	sample->weight = (uint32_t)word;
	sample->ins_lat = word >> 32;
	sample->retire_lat = word >> 48;
}

static void take_usual_fields(struct cursor *body, struct record *record)
{
	const struct perf_event_attr *attr = &record->event->attr;
	struct sample_fields *sample = &record->sample;
	uint64_t type = attr->sample_type;

	sample->id = take_if(body, type & PERF_SAMPLE_IDENTIFIER);
	sample->ip = take_if(body, type & PERF_SAMPLE_IP);
	if (type & PERF_SAMPLE_TID) {
		record->pid = (int32_t)cursor__u32(body);
		record->tid = (int32_t)cursor__u32(body);
	}
	take_if(body, type & PERF_SAMPLE_TIME);
	sample->addr = take_if(body, type & PERF_SAMPLE_ADDR);
	if (type & PERF_SAMPLE_ID)
		sample->id = cursor__u64(body);
	sample->stream_id = take_if(body, type & PERF_SAMPLE_STREAM_ID);
	if (type & PERF_SAMPLE_CPU) {
		record->cpu = (int32_t)cursor__u32(body);
		cursor__take(body, sizeof(uint32_t));
	}
	sample->period = type & PERF_SAMPLE_PERIOD ? cursor__u64(body) : attr->sample_period;
}

static void take_arrays(struct sample_parser *parser, struct cursor *body,
			const struct perf_event_attr *attr, struct sample_fields *sample)
{
	uint64_t type = attr->sample_type;

	if (type & PERF_SAMPLE_READ)
		take_counters(parser, body, attr->read_format, sample);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		sample->callchain_size = cursor__u64(body);
		sample->callchain = take_words(parser, body, sample->callchain_size);
	}
	if (type & PERF_SAMPLE_RAW) {
		sample->raw_size = cursor__u32(body);
		sample->raw = cursor__take(body, sample->raw_size);
	}
	if (type & PERF_SAMPLE_BRANCH_STACK)
		take_branch_stack(parser, body, attr->branch_sample_type, sample);
	if (type & PERF_SAMPLE_REGS_USER)
		take_registers(parser, body, attr->sample_regs_user, &sample->user_regs);
	if (type & PERF_SAMPLE_STACK_USER)
		take_user_stack(body, sample);
}

static void take_rare_fields(struct sample_parser *parser, struct cursor *body,
			     const struct perf_event_attr *attr, struct sample_fields *sample)
{
	uint64_t type = attr->sample_type;

	if (type & PERF_SAMPLE_WEIGHT_TYPE)
		take_weight(body, type, sample);
	sample->data_src = take_if(body, type & PERF_SAMPLE_DATA_SRC);
	sample->transaction = take_if(body, type & PERF_SAMPLE_TRANSACTION);
	if (type & PERF_SAMPLE_REGS_INTR)
		take_registers(parser, body, attr->sample_regs_intr, &sample->intr_regs);
	sample->phys_addr = take_if(body, type & PERF_SAMPLE_PHYS_ADDR);
	sample->cgroup = take_if(body, type & PERF_SAMPLE_CGROUP);
	sample->data_page_size = take_if(body, type & PERF_SAMPLE_DATA_PAGE_SIZE);
	sample->code_page_size = take_if(body, type & PERF_SAMPLE_CODE_PAGE_SIZE);
	if (type & PERF_SAMPLE_AUX)
		sample->aux_size = skip_dump(body);
}

void sample_parser__parse(struct sample_parser *parser, struct cursor *body, struct record *record)
{
	parser->words_used = 0;
	record->sample.first_of_group = true;
	take_usual_fields(body, record);
	take_arrays(parser, body, &record->event->attr, &record->sample);
	take_rare_fields(parser, body, &record->event->attr, &record->sample);
}
