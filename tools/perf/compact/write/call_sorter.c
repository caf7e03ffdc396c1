// SPDX-License-Identifier: GPL-2.0-or-later
#include "compact/write/call_sorter.h"

#include <errno.h>
#include <unistd.h>

#include "base/io.h"

#define CALLS_IN_MEMORY (1 << 15)
#define SORT_BATCH_LENGTH (1 << 18)

void call_sorter__init(struct call_sorter *calls, const char *folder)
{
	*calls = (struct call_sorter){ .sorter = { folder, .batch_length = SORT_BATCH_LENGTH } };
}

static int call_sorter__spill(struct call_sorter *calls)
{
	size_t count = calls->newest.count;

	if (!calls->spilled)
		calls->fd = io__scratch_file(calls->sorter.folder);
	if (calls->fd < 0)
		return calls->fd;
	calls->spilled += count;
	calls->newest.count = 0;
	return io__write(calls->fd, calls->newest.items, count * sizeof(struct call_row));
}

int call_sorter__add(struct call_sorter *calls, const struct call_row *call)
{
	size_t position = calls->spilled + calls->newest.count;
	int err = calls->newest.count == CALLS_IN_MEMORY ? call_sorter__spill(calls) : 0;

	if (err)
		return err;
	if (vector__push(&calls->newest, *call))
		return -ENOMEM;
	return sorter__add(&calls->sorter, call->id, (int64_t)position);
}

struct delivery {
	const struct call_sorter *calls;
	call_consumer *consume;
	void *context;
};

static int call_sorter__get(const struct call_sorter *calls, size_t position, struct call_row *call)
{
	if (position < calls->spilled)
		return io__read_all_at(calls->fd, call, sizeof(*call), position * sizeof(*call));
	*call = calls->newest.items[position - calls->spilled];
	return 0;
}

static int deliver(void *context, const struct index_entry *entries, size_t count)
{
	const struct delivery *delivery = context;

	for (size_t i = 0; i < count; i++) {
		struct call_row call;
		int err = call_sorter__get(delivery->calls, entries[i].rowid, &call);

		if (!err)
			err = delivery->consume(delivery->context, &call);
		if (err)
			return err;
	}
	return 0;
}

int call_sorter__finish(struct call_sorter *calls, call_consumer *consume, void *context)
{
	return sorter__finish(&calls->sorter, deliver,
			      &(struct delivery){ calls, consume, context });
}

void call_sorter__free(struct call_sorter *calls)
{
	if (calls->spilled)
		close(calls->fd);
	calls->spilled = 0;
	sorter__free(&calls->sorter);
	vector__free(&calls->newest);
}
