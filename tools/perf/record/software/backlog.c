// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/software/backlog.h"

void backlog__clear(struct backlog *backlog)
{
	*backlog->total_size -= backlog->bytes.count;
	vector__free(&backlog->bytes);
	backlog->dropped = false;
}

/* With its place unknown, the walker skips entries; and it is told of no message but code. */
static int replay(struct backlog *backlog, struct walker *walker, bool only_code)
{
	struct log_bytes bytes = { backlog->bytes.items, backlog->bytes.items };
	struct message message;
	int err = 0;

	if (backlog->bytes.count)
		bytes.end += backlog->bytes.count;
	while (!err && bytes.at < bytes.end) {
		walker__follow(walker, &bytes, WALK_SILENTLY);
		if (log_bytes__take_message(&bytes, &message))
			break;
		if (!only_code)
			err = walker__take_message(walker, &message, WALK_SILENTLY);
		else if (message.header.type == ENGINE_CODE)
			err = code_graph__write(&walker->graph, message.header.value,
						message.payload, message.header.payload_size);
	}
	*backlog->total_size -= backlog->bytes.count;
	vector__free(&backlog->bytes);
	backlog->has_code = false;
	return err;
}

int backlog__replay(struct backlog *backlog, struct walker *walker)
{
	return replay(backlog, walker, false);
}

void backlog__drop(struct backlog *backlog, struct walker *walker)
{
	/* Without the memory for some code, the walker is lost there, and says so. */
	if (backlog->has_code)
		replay(backlog, walker, true);
	backlog__clear(backlog);
	backlog->dropped = true;
}

static void add(struct backlog *backlog, struct walker *walker, const void *bytes, size_t size)
{
	size_t count = backlog->bytes.count;

	if (backlog->dropped)
		return;
	if (count + size > BACKLOG_MAX || *backlog->total_size + size > ALL_BACKLOGS_MAX ||
	    vector__reserve(&backlog->bytes, count + size + LOG_READ_AHEAD)) {
		backlog__drop(backlog, walker);
		return;
	}
	memcpy(backlog->bytes.items + count, bytes, size);
	backlog->bytes.count += size;
	*backlog->total_size += size;
}

void backlog__add_entries(struct backlog *backlog, struct walker *walker, struct log_bytes entries)
{
	add(backlog, walker, entries.at, entries.end - entries.at);
}

int backlog__add_message(struct backlog *backlog, struct walker *walker,
			 const struct message *message)
{
	const struct engine_message *header = &message->header;

	_Static_assert(offsetof(struct message, payload) == sizeof(*header), "as in a log");
	add(backlog, walker, message, sizeof(*header) + header->payload_size);
	if (header->type != ENGINE_CODE)
		return 0;
	backlog->has_code = !backlog->dropped;
	if (!backlog->dropped)
		return 0;
	return code_graph__write(&walker->graph, header->value, message->payload,
				 header->payload_size);
}
