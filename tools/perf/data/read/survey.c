// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/read/survey.h"

struct survey {
	struct catalog *catalog;
	struct stream stream;
	VECTOR(uint8_t) pieces; /* of a record that simpleperf split */
	bool in_foreign_prelude;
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
static int add_tracing_data(struct survey *survey, struct cursor body)
{
	const struct frames *frames = &survey->stream.frames;
	uint32_t size = cursor__u32(&body);
	void *bytes;
	int err;

	if (!frames->payload_size)
		return catalog__add_tracing_data(survey->catalog, cursor__split(&body, size));
	if (size > body.left + frames->payload_size)
		return -EBADMSG;
	err = catalog__charge(survey->catalog, size);
	if (err)
		return err;
	bytes = malloc(size + 1);
	if (!bytes)
		return -ENOMEM;
	err = source__read(frames->source, frames->at - max(size, frames->payload_size), bytes,
			   size);
	err = err ?: catalog__add_tracing_data(survey->catalog, cursor__over(bytes, size));
	free(bytes);
	return err;
}

static int add_piece(struct survey *survey, struct cursor body)
{
	if (!body.left)
		return 0;
	if (vector__reserve(&survey->pieces, survey->pieces.count + body.left))
		return -ENOMEM;
	memcpy(survey->pieces.items + survey->pieces.count, body.at, body.left);
	survey->pieces.count += body.left;
	return 0;
}

/* Only simpleperf's own records can be large enough to be split. */
static int join_pieces(struct survey *survey)
{
	struct cursor whole = cursor__over(survey->pieces.items, survey->pieces.count);
	uint32_t type = record_header__read(&whole).type;

	survey->pieces.count = 0;
	if (type == SIMPLEPERF_EVENT_ID)
		return add_simpleperf_ids(&survey->catalog->events, whole);
	if (type == SIMPLEPERF_TRACING_DATA || type == TOOL_TRACING_DATA)
		return add_tracing_data(survey, whole);
	return 0;
}

/*
 * Before perf gave a meaning to the types from 69 on, Google's began a pipe with its features
 * under those numbers. A real index of ids cannot come before the events.
 */
static bool is_in_foreign_prelude(struct survey *survey, const struct raw_record *raw)
{
	if (raw->type == TOOL_ID_INDEX && !survey->catalog->events.all.count)
		survey->in_foreign_prelude = true;
	else if (raw->type == TOOL_ATTR)
		survey->in_foreign_prelude = false;
	return survey->in_foreign_prelude;
}

static int take_in(struct survey *survey, const struct raw_record *raw)
{
	const struct frames *frames = &survey->stream.frames;
	struct catalog *catalog = survey->catalog;
	struct cursor body = raw_record__body(raw);
	uint64_t feature;

	if (is_in_foreign_prelude(survey, raw))
		return 0;
	switch (raw->type) {
	case TOOL_FINISHED_ROUND:
		catalog->has_rounds = true;
		return 0;
	case TOOL_AUXTRACE:
		return catalog__add_aux_buffer(catalog, body, frames->at - frames->payload_size,
					       frames->payload_size);
	case TOOL_ATTR:
		return add_attr(catalog, body);
	case SIMPLEPERF_EVENT_ID:
		return add_simpleperf_ids(&catalog->events, body);
	case SIMPLEPERF_SPLIT_END:
		return join_pieces(survey);
	case TOOL_AUXTRACE_INFO:
		return catalog__charge(catalog, raw->size) ?: catalog__add_aux_info(catalog, body);
	case TOOL_BUILD_ID:
		return catalog__charge(catalog, raw->size) ?:
			       catalog__add_build_id(catalog, raw->misc, body);
	case TOOL_EVENT_UPDATE:
		return catalog__charge(catalog, raw->size) ?: update_event(catalog, body);
	case TOOL_FEATURE:
		feature = cursor__u64(&body);
		return catalog__charge(catalog, raw->size) ?:
			       catalog__add_feature(catalog, feature, body);
	case TOOL_TRACING_DATA:
	case SIMPLEPERF_TRACING_DATA:
		return catalog__charge(catalog, raw->size) ?: add_tracing_data(survey, body);
	case SIMPLEPERF_SPLIT:
		return catalog__charge(catalog, raw->size) ?: add_piece(survey, body);
	default:
		return 0;
	}
}

int survey__run(struct catalog *catalog, struct stream unread)
{
	struct survey survey = { .catalog = catalog, .stream = unread };
	struct raw_record raw;
	int result;

	while ((result = stream__next(&survey.stream, &raw)) > 0) {
		result = raw.type < TOOL_ATTR ? 0 : take_in(&survey, &raw);
		if (result == -EBADMSG)
			source__damaged(unread.frames.source, raw.position,
					"a record makes no sense");
		else if (result)
			break;
	}
	stream__free(&survey.stream);
	vector__free(&survey.pieces);
	return result;
}
