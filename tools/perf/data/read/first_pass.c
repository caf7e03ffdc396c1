// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/read/first_pass.h"

#include <assert.h>

#include "data/read/features.h"
#include "data/read/parser.h"
#include "data/read/tracing_data.h"

struct first_pass {
	struct catalog *catalog;
	struct stream stream;
	VECTOR(uint8_t) pieces; /* of a record that simpleperf split */
	bool in_foreign_prelude; /* see is_in_foreign_prelude() */
};

static int add_attr(struct catalog *catalog, struct cursor body)
{
	struct cursor fields = body, attr;

	cursor__take(&fields, sizeof(uint32_t));
	attr = cursor__split(&body, cursor__u32(&fields) ?: PERF_ATTR_SIZE_VER0);
	if (attr.left < PERF_ATTR_SIZE_VER0)
		return -EBADMSG;
	return events__add(&catalog->events, attr, body);
}

static int update_event(struct catalog *catalog, struct cursor body)
{
	uint64_t what = cursor__u64(&body);
	struct event *event = events__find(&catalog->events, cursor__u64(&body));

	if (what != EVENT_UPDATE_NAME || !event || !body.left)
		return 0;
	event->name = arena__text(&catalog->arena, body.at,
				  strnlen((const char *)body.at, body.left));
	return event->name ? 0 : -ENOMEM;
}

static int add_simpleperf_ids(struct events *events, struct cursor body)
{
	int err = 0;

	for (uint64_t left = cursor__u64(&body); !err && left; left--) {
		uint64_t index = cursor__u64(&body), id = cursor__u64(&body);

		if (body.overrun || index >= events->all.count)
			return -EBADMSG;
		err = events__add_id(events, events->all.items[index], id);
	}
	return err;
}

/* The data follows its size, within the record or after it. */
static int add_tracing_data(struct first_pass *pass, struct cursor body)
{
	const struct scanner *scanner = &pass->stream.scanner;
	uint32_t size = cursor__u32(&body);
	void *bytes;
	int err;

	if (!scanner->payload_size)
		return catalog__add_tracing_data(pass->catalog, cursor__split(&body, size));
	if (size > body.left + scanner->payload_size)
		return -EBADMSG;
	err = catalog__charge(pass->catalog, size);
	if (err)
		return err;
	bytes = malloc(size + 1);
	if (!bytes)
		return -ENOMEM;
	err = source__read(scanner->source, scanner->at - max(size, scanner->payload_size), bytes,
			   size);
	if (!err)
		err = catalog__add_tracing_data(pass->catalog, cursor__over(bytes, size));
	free(bytes);
	return err;
}

static int add_piece(struct first_pass *pass, struct cursor body)
{
	if (!body.left)
		return 0;
	if (vector__reserve(&pass->pieces, pass->pieces.count + body.left))
		return -ENOMEM;
	memcpy(pass->pieces.items + pass->pieces.count, body.at, body.left);
	pass->pieces.count += body.left;
	return 0;
}

/* Only simpleperf's own records can be large enough to be split. */
static int join_pieces(struct first_pass *pass)
{
	struct cursor whole = cursor__over(pass->pieces.items, pass->pieces.count);
	uint32_t type = record_header__read(&whole).type;

	pass->pieces.count = 0;
	if (type == SIMPLEPERF_EVENT_ID)
		return add_simpleperf_ids(&pass->catalog->events, whole);
	if (type == SIMPLEPERF_TRACING_DATA || type == TOOL_TRACING_DATA)
		return add_tracing_data(pass, whole);
	return 0;
}

/*
 * Google's fork of perf began a pipe with its feature sections, as records of types from 69 on.
 * Upstream later gave those types other meanings. Such a prelude is recognised by an ID_INDEX (69)
 * before any event, which upstream never writes, and it ends at the first event.
 */
static bool is_in_foreign_prelude(struct first_pass *pass, const struct raw_record *raw)
{
	if (raw->type == TOOL_ID_INDEX && !pass->catalog->events.all.count)
		pass->in_foreign_prelude = true;
	else if (raw->type == TOOL_ATTR)
		pass->in_foreign_prelude = false;
	return pass->in_foreign_prelude;
}

/* Adds a record whose contents the catalog keeps, and so counts against its size limit. */
static int add_stored_record(struct first_pass *pass, const struct raw_record *raw)
{
	struct catalog *catalog = pass->catalog;
	struct cursor body = raw_record__body(raw);
	uint64_t feature;
	int err = catalog__charge(catalog, raw->size);

	if (err)
		return err;
	switch (raw->type) {
	case TOOL_AUXTRACE_INFO:
		return catalog__add_aux_info(catalog, body);
	case TOOL_BUILD_ID:
		return catalog__add_build_id(catalog, raw->misc, body);
	case TOOL_EVENT_UPDATE:
		return update_event(catalog, body);
	case TOOL_FEATURE:
		feature = cursor__u64(&body);
		return catalog__add_feature(catalog, feature, body);
	case SIMPLEPERF_SPLIT:
		return add_piece(pass, body);
	default:
		assert(raw->type == TOOL_TRACING_DATA || raw->type == SIMPLEPERF_TRACING_DATA);
		return add_tracing_data(pass, body);
	}
}

static int add_truncation(struct catalog *catalog, struct raw_record *raw)
{
	struct parser parser = { 0 };
	struct record record;

	if (!catalog->events.all.count)
		return 0;
	parser__init(&parser, catalog);
	events__identify(&catalog->events, raw);
	/* Damage is reported when the record is delivered. */
	if (parser__parse(&parser, raw, &record) <= 0)
		return 0;
	return truncations__add(&catalog->truncations, &record);
}

static int add_record(struct first_pass *pass, const struct raw_record *raw)
{
	const struct scanner *scanner = &pass->stream.scanner;
	struct catalog *catalog = pass->catalog;
	struct cursor body = raw_record__body(raw);

	if (is_in_foreign_prelude(pass, raw))
		return 0;
	switch (raw->type) {
	case TOOL_FINISHED_ROUND:
		catalog->has_rounds = true;
		return 0;
	case TOOL_AUXTRACE:
		return catalog__add_aux_buffer(catalog, body, scanner->at - scanner->payload_size,
					       scanner->payload_size);
	case TOOL_ATTR:
		return add_attr(catalog, body);
	case SIMPLEPERF_EVENT_ID:
		return add_simpleperf_ids(&catalog->events, body);
	case SIMPLEPERF_SPLIT_END:
		return join_pieces(pass);
	case TOOL_AUXTRACE_INFO:
	case TOOL_BUILD_ID:
	case TOOL_EVENT_UPDATE:
	case TOOL_FEATURE:
	case TOOL_TRACING_DATA:
	case SIMPLEPERF_TRACING_DATA:
	case SIMPLEPERF_SPLIT:
		return add_stored_record(pass, raw);
	default:
		return 0;
	}
}

int first_pass__read(struct catalog *catalog, struct stream unread)
{
	struct first_pass pass = { .catalog = catalog, .stream = unread };
	struct raw_record raw;
	int status;

	while ((status = stream__next(&pass.stream, &raw)) > 0) {
		change_times__add(&catalog->changes, &catalog->events, &raw);
		if (raw.type == PERF_RECORD_AUX)
			status = add_truncation(catalog, &raw);
		else
			status = raw.type < TOOL_ATTR ? 0 : add_record(&pass, &raw);
		if (status == -EBADMSG)
			source__damaged(unread.scanner.source, raw.position, "a malformed record");
		else if (status)
			break;
	}
	stream__free(&pass.stream);
	vector__free(&pass.pieces);
	return status;
}
