// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/read/parser.h"

#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "abi/remark.h"

#define KSYMBOL_REMOVED 1
#define MMAP2_IDENTITY_SIZE 24

static void take_task(struct cursor *body, struct record *record)
{
	record->pid = (int32_t)cursor__u32(body);
	record->tid = (int32_t)cursor__u32(body);
}

static const char *take_string(struct cursor *body)
{
	const char *string = cursor__c_string(body) ?: "";

	cursor__take(body, min(body->left, -(strlen(string) + 1) % 8));
	return string;
}

static void parse_sample_id(struct cursor body, struct record *record)
{
	const struct perf_event_attr *attr = &record->event->attr;
	size_t size = event__size_of(record->event, SAMPLE_ID_FIELDS);

	if (!attr->sample_id_all || size > body.left)
		return;
	cursor__take(&body, body.left - size);
	if (attr->sample_type & PERF_SAMPLE_TID)
		take_task(&body, record);
	cursor__take(&body, event__size_of(record->event, PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
								  PERF_SAMPLE_STREAM_ID));
	if (attr->sample_type & PERF_SAMPLE_CPU)
		record->cpu = (int32_t)cursor__u32(&body);
}

/* In MMAP2: a device and an inode, or else a size, three bytes of padding and a build id. */
static void take_file_identity(struct cursor *body, struct record *record)
{
	struct cursor identity = cursor__split(body, MMAP2_IDENTITY_SIZE);
	uint32_t major;

	if (identity.overrun)
		return;
	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		record->mmap.build_id = build_id__from_bytes(identity.at + 4, identity.at[0]);
		return;
	}
	major = cursor__u32(&identity);
	record->mmap.device = makedev(major, cursor__u32(&identity));
	record->mmap.inode = cursor__u64(&identity);
	record->mmap.inode_generation = cursor__u64(&identity);
}

static void parse_mmap(const struct parser *parser, uint16_t type, struct cursor *body,
		       struct record *record)
{
	const struct build_id *listed;

	take_task(body, record);
	record->mmap.start = cursor__u64(body);
	record->mmap.size = cursor__u64(body);
	record->mmap.offset = cursor__u64(body);
	record->mmap.prot = PROT_READ | (record->misc & PERF_RECORD_MISC_MMAP_DATA ? 0 : PROT_EXEC);
	if (type == PERF_RECORD_MMAP2) {
		take_file_identity(body, record);
		record->mmap.prot = cursor__u32(body);
		record->mmap.is_shared = cursor__u32(body) & MAP_SHARED;
		record->mmap.is_mmap2 = true;
	}
	record->mmap.path = take_string(body);
	listed = catalog__build_id(parser->catalog, record->mmap.path, record->misc);
	if (listed && !record->mmap.build_id.size)
		record->mmap.build_id = *listed;
}

static void parse_task(struct cursor *body, struct record *record)
{
	record->pid = (int32_t)cursor__u32(body);
	record->task.parent_pid = (int32_t)cursor__u32(body);
	record->tid = (int32_t)cursor__u32(body);
	record->task.parent_tid = (int32_t)cursor__u32(body);
	cursor__take(body, min(body->left, sizeof(uint64_t))); /* the time */
}

static void parse_switch(bool cpu_wide, struct cursor *body, struct record *record)
{
	record->context_switch.out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	record->context_switch.preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
	record->context_switch.cpu_wide = cpu_wide;
	record->context_switch.other_pid = cpu_wide ? (int32_t)cursor__u32(body) : NO_PID;
	record->context_switch.other_tid = cpu_wide ? (int32_t)cursor__u32(body) : NO_PID;
}

static void parse_ksymbol(struct cursor *body, struct record *record)
{
	record->ksymbol.address = cursor__u64(body);
	record->ksymbol.size = cursor__u32(body);
	cursor__take(body, sizeof(uint16_t)); /* the kind of code */
	record->ksymbol.removed = cursor__u16(body) & KSYMBOL_REMOVED;
	record->ksymbol.name = take_string(body);
}

static void parse_text_poke(struct cursor *body, struct record *record)
{
	uint16_t old_size;

	record->text_poke.address = cursor__u64(body);
	old_size = cursor__u16(body);
	record->text_poke.size = cursor__u16(body);
	cursor__take(body, old_size);
	record->text_poke.bytes = cursor__take(body, record->text_poke.size);
}

/* Returns false if the record is a real READ. */
static bool parse_remark(struct cursor *body, struct record *record)
{
	take_task(body, record);
	if (cursor__u64(body) || cursor__u32(body) != REMARK_MAGIC)
		return false;
	record->remark.type = cursor__u16(body);
	record->remark.size = cursor__u16(body);
	record->remark.payload = cursor__take(body, record->remark.size);
	cursor__take(body, min(body->left, -(size_t)record->remark.size % 8));
	return true;
}

/* Parses any record but a sample. Returns its kind, or -1 for a type that perf-db does not use. */
static int parse_sideband(const struct parser *parser, uint16_t type, struct cursor *body,
			  struct record *record)
{
	switch (type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		parse_mmap(parser, type, body, record);
		return RECORD_MMAP;
	case PERF_RECORD_COMM:
		take_task(body, record);
		record->comm.name = take_string(body);
		record->comm.exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
		return RECORD_COMM;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		parse_task(body, record);
		return type == PERF_RECORD_FORK ? RECORD_FORK : RECORD_EXIT;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		parse_switch(type == PERF_RECORD_SWITCH_CPU_WIDE, body, record);
		return RECORD_SWITCH;
	case PERF_RECORD_ITRACE_START:
		take_task(body, record);
		return RECORD_ITRACE_START;
	case PERF_RECORD_AUX:
		record->aux.offset = cursor__u64(body);
		record->aux.size = cursor__u64(body);
		record->aux.flags = cursor__u64(body);
		record->aux.gap_is_placed = truncations__is_placed(&parser->catalog->truncations,
								   record);
		return RECORD_AUX;
	case PERF_RECORD_LOST:
		cursor__u64(body); /* the event's id */
		record->lost.count = cursor__u64(body);
		return RECORD_LOST;
	case PERF_RECORD_LOST_SAMPLES:
		record->lost.count = cursor__u64(body);
		return RECORD_LOST_SAMPLES;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		cursor__u64(body); /* the time */
		record->throttle.id = cursor__u64(body);
		record->throttle.stream_id = cursor__u64(body);
		return type == PERF_RECORD_THROTTLE ? RECORD_THROTTLE : RECORD_UNTHROTTLE;
	case PERF_RECORD_KSYMBOL:
		parse_ksymbol(body, record);
		return RECORD_KSYMBOL;
	case PERF_RECORD_TEXT_POKE:
		parse_text_poke(body, record);
		return RECORD_TEXT_POKE;
	case PERF_RECORD_READ:
		return parse_remark(body, record) ? RECORD_REMARK : -1;
	default:
		return -1;
	}
}

/*
 * A wrong size that happens to lead to a later record gets past the scanner. It shows here, as a
 * header in the @rest of the body after the last field. Returns the size from that header on, or 0.
 */
static size_t swallowed_size(const struct raw_record *raw, struct cursor rest)
{
	size_t size;

	if (raw->type != PERF_RECORD_SAMPLE && raw->event->attr.sample_id_all)
		cursor__take(&rest, event__size_of(raw->event, SAMPLE_ID_FIELDS));
	size = rest.left;
	return size && record_header__is_plausible(record_header__read(&rest)) ? size : 0;
}

void parser__init(struct parser *parser, const struct catalog *catalog)
{
	parser->catalog = catalog;
	parser->samples.events = &catalog->events;
}

int parser__parse(struct parser *parser, const struct raw_record *raw, struct record *record)
{
	struct cursor body = raw_record__body(raw);
	int kind = RECORD_SAMPLE;

	memset(record, 0, sizeof(*record));
	record->misc = raw->misc;
	record->event = raw->event;
	record->time = raw->time;
	record->position = raw->position;
	record->cpu = NO_CPU;
	record->pid = record->tid = NO_PID;
	if (raw->type == PERF_RECORD_SAMPLE) {
		sample_parser__parse(&parser->samples, &body, record);
	} else {
		parse_sample_id(body, record);
		record->writer_pid = record->pid;
		record->writer_tid = record->tid;
		kind = parse_sideband(parser, raw->type, &body, record);
	}
	if (kind < 0)
		return 0;
	record->kind = kind;
	parser->swallowed_size = swallowed_size(raw, body);
	return body.overrun ? -EBADMSG : 1;
}
