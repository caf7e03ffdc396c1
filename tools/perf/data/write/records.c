// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/write/records.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "abi/remark.h"
#include "data/write/layout.h"

#define WRITABLE_SAMPLE_FIELDS                                                               \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |      \
	 PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |       \
	 PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | PERF_SAMPLE_WEIGHT | \
	 PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION)

static const uint32_t record_types[] = {
	[RECORD_SAMPLE] = PERF_RECORD_SAMPLE,
	[RECORD_MMAP] = PERF_RECORD_MMAP2,
	[RECORD_COMM] = PERF_RECORD_COMM,
	[RECORD_FORK] = PERF_RECORD_FORK,
	[RECORD_EXIT] = PERF_RECORD_EXIT,
	[RECORD_ITRACE_START] = PERF_RECORD_ITRACE_START,
	[RECORD_AUX] = PERF_RECORD_AUX,
	[RECORD_LOST] = PERF_RECORD_LOST,
	[RECORD_LOST_SAMPLES] = PERF_RECORD_LOST_SAMPLES,
	[RECORD_TEXT_POKE] = PERF_RECORD_TEXT_POKE,
	[RECORD_REMARK] = PERF_RECORD_READ,
};

/* Two 32-bit fields as one word; @low comes first in the file. */
static uint64_t pair(uint32_t low, uint32_t high)
{
	return (uint64_t)high << 32 | low;
}

static void put_if(struct byte_buffer *out, uint64_t sampled, uint64_t value)
{
	if (sampled)
		byte_buffer__u64(out, value);
}

/* The sample id, which ends other records. A sample has the same fields, with ADDR among them. */
static void put_sample_id(struct byte_buffer *out, const struct record *record,
			  const struct event *event)
{
	uint64_t type = event->attr.sample_type;

	put_if(out, type & PERF_SAMPLE_TID, pair(record->pid, record->tid));
	put_if(out, type & PERF_SAMPLE_TIME, record->time);
	if (record->kind == RECORD_SAMPLE)
		put_if(out, type & PERF_SAMPLE_ADDR, record->sample.addr);
	put_if(out, type & PERF_SAMPLE_ID, layout__event_id(event));
	put_if(out, type & PERF_SAMPLE_STREAM_ID, layout__event_id(event));
	put_if(out, type & PERF_SAMPLE_CPU, pair(record->cpu, 0));
}

static void put_sample(struct byte_buffer *out, const struct record *record,
		       const struct event *event)
{
	const struct sample_fields *sample = &record->sample;
	uint64_t type = event->attr.sample_type;

	byte_buffer__u64(out, layout__event_id(event));
	put_if(out, type & PERF_SAMPLE_IP, sample->ip);
	put_sample_id(out, record, event);
	put_if(out, type & PERF_SAMPLE_PERIOD, sample->period);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		byte_buffer__u64(out, sample->callchain_size);
		byte_buffer__put(out, sample->callchain, sample->callchain_size * sizeof(uint64_t));
	}
	if (type & PERF_SAMPLE_RAW) {
		size_t padding = -(sizeof(uint32_t) + sample->raw_size) % 8;

		byte_buffer__u32(out, sample->raw_size + padding);
		byte_buffer__put(out, sample->raw, sample->raw_size);
		byte_buffer__put_zeros(out, padding);
	}
	put_if(out, type & PERF_SAMPLE_WEIGHT, sample->weight);
	put_if(out, type & PERF_SAMPLE_DATA_SRC, sample->data_src);
	put_if(out, type & PERF_SAMPLE_TRANSACTION, sample->transaction);
}

static void put_mmap(struct byte_buffer *out, const struct record *record)
{
	const struct build_id *id = &record->mmap.build_id;

	byte_buffer__u64(out, pair(record->pid, record->tid));
	byte_buffer__u64(out, record->mmap.start);
	byte_buffer__u64(out, record->mmap.size);
	byte_buffer__u64(out, record->mmap.offset);
	byte_buffer__u32(out, id->size);
	byte_buffer__put(out, id->bytes, id->size);
	byte_buffer__put_zeros(out, BUILD_ID_MAX - id->size);
	byte_buffer__u64(out, pair(record->mmap.prot, MAP_PRIVATE));
	byte_buffer__put(out, record->mmap.path, strlen(record->mmap.path) + 1);
}

static void put_sideband(struct byte_buffer *out, const struct record *record,
			 const struct event *event)
{
	switch (record->kind) {
	case RECORD_MMAP:
		put_mmap(out, record);
		break;
	case RECORD_COMM:
		byte_buffer__u64(out, pair(record->pid, record->tid));
		byte_buffer__put(out, record->comm.name, strlen(record->comm.name) + 1);
		break;
	case RECORD_FORK:
	case RECORD_EXIT:
		byte_buffer__u64(out, pair(record->pid, record->task.parent_pid));
		byte_buffer__u64(out, pair(record->tid, record->task.parent_tid));
		byte_buffer__u64(out, record->time);
		break;
	case RECORD_ITRACE_START:
		byte_buffer__u64(out, pair(record->pid, record->tid));
		break;
	case RECORD_AUX:
		byte_buffer__u64(out, record->aux.offset);
		byte_buffer__u64(out, record->aux.size);
		byte_buffer__u64(out, record->aux.flags);
		break;
	case RECORD_TEXT_POKE:
		/* The old bytes are left out: their length is 0. */
		byte_buffer__u64(out, record->text_poke.address);
		byte_buffer__u32(out, record->text_poke.size << 16);
		byte_buffer__put(out, record->text_poke.bytes, record->text_poke.size);
		break;
	case RECORD_REMARK:
		byte_buffer__u64(out, pair(record->pid, record->tid));
		byte_buffer__u64(out, 0);
		byte_buffer__u32(out, REMARK_MAGIC);
		byte_buffer__u32(out, (uint32_t)record->remark.size << 16 | record->remark.type);
		byte_buffer__put(out, record->remark.payload, record->remark.size);
		break;
	default: /* LOST and LOST_SAMPLES */
		put_if(out, record->kind == RECORD_LOST, layout__event_id(event));
		byte_buffer__u64(out, record->lost.count);
	}
}

static uint16_t misc_flags(const struct record *record)
{
	if (record->kind == RECORD_MMAP && record->mmap.build_id.size)
		return record->misc | PERF_RECORD_MISC_MMAP_BUILD_ID;
	if (record->kind == RECORD_COMM && record->comm.exec)
		return record->misc | PERF_RECORD_MISC_COMM_EXEC;
	return record->misc;
}

int record__encode(const struct record *record, const struct event *event, struct byte_buffer *out)
{
	size_t start;

	if (record->kind >= ARRAY_SIZE(record_types) || !record_types[record->kind] ||
	    event->attr.sample_type & ~(uint64_t)WRITABLE_SAMPLE_FIELDS)
		return -EINVAL;

	start = byte_buffer__begin_record(out, record_types[record->kind], misc_flags(record));
	if (record->kind == RECORD_SAMPLE) {
		put_sample(out, record, event);
	} else {
		put_sideband(out, record, event);
		byte_buffer__put_zeros(out, (start - out->bytes.count) % 8);
		put_sample_id(out, record, event);
		byte_buffer__u64(out, layout__event_id(event));
	}
	return byte_buffer__end_record(out, start);
}
