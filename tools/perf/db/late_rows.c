// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/late_rows.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/io.h"

#define SORT_BATCH_LENGTH (1 << 18)
/* The file is read back in blocks, since rows with near ids mostly arrived near each other. */
#define BLOCK_ROWS 32
#define CACHED_BLOCKS 512
#define SPILL_ROWS (64 * BLOCK_ROWS)

void late_rows__init(struct late_rows *late, size_t arity, const char *folder)
{
	*late = (struct late_rows){
		.arity = arity,
		.positions = { .folder = folder, .batch_length = SORT_BATCH_LENGTH },
	};
}

static int late_rows__spill(struct late_rows *late)
{
	if (!late->spilled)
		late->fd = io__scratch_file(late->positions.folder);
	if (late->fd < 0)
		return late->fd;
	late->spilled += SPILL_ROWS;
	late->newest.count = 0;
	return io__write(late->fd, late->newest.items, SPILL_ROWS * late->arity * sizeof(int64_t));
}

int late_rows__add(struct late_rows *late, const int64_t *rows, size_t count)
{
	size_t arity = late->arity, full = SPILL_ROWS * arity;
	int err = vector__reserve(&late->newest, full);

	for (const int64_t *row = rows; count-- && !err; row += arity) {
		size_t position = late->spilled + late->newest.count / arity;

		memcpy(late->newest.items + late->newest.count, row, arity * sizeof(*row));
		late->newest.count += arity;
		err = sorter__add(&late->positions, row[0], position);
		if (!err && late->newest.count == full)
			err = late_rows__spill(late);
	}
	return err;
}

struct replay {
	const struct late_rows *late;
	late_row_consumer *consume;
	void *context;
	size_t block_ends[CACHED_BLOCKS]; /* the position after each cached block; 0 if none */
	int64_t blocks[];
};

static int replay__find_row(struct replay *replay, size_t position, const int64_t **row)
{
	const struct late_rows *late = replay->late;
	size_t block = position / BLOCK_ROWS, slot = block % CACHED_BLOCKS;
	size_t size = BLOCK_ROWS * late->arity * sizeof(int64_t);
	int64_t *cached = replay->blocks + slot * BLOCK_ROWS * late->arity;

	if (position >= late->spilled) {
		*row = late->newest.items + (position - late->spilled) * late->arity;
		return 0;
	}
	*row = cached + position % BLOCK_ROWS * late->arity;
	if (replay->block_ends[slot] == (block + 1) * BLOCK_ROWS)
		return 0;
	replay->block_ends[slot] = (block + 1) * BLOCK_ROWS;
	return interrupted() ? -EINTR : io__read_all_at(late->fd, cached, size, block * size);
}

static int replay__deliver(void *context, const struct index_entry *entries, size_t count)
{
	struct replay *replay = context;
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		const int64_t *row;

		err = replay__find_row(replay, entries[i].rowid, &row) ?:
			      replay->consume(replay->context, row);
	}
	return err;
}

int late_rows__replay(struct late_rows *late, late_row_consumer *consume, void *context)
{
	size_t cached_values = late->spilled ? CACHED_BLOCKS * BLOCK_ROWS * late->arity : 0;
	struct replay *replay = malloc(sizeof(*replay) + cached_values * sizeof(int64_t));
	int err;

	if (!replay)
		return -ENOMEM;
	*replay = (struct replay){ .late = late, .consume = consume, .context = context };
	err = sorter__finish(&late->positions, replay__deliver, replay);
	free(replay);
	return err;
}

void late_rows__free(struct late_rows *late)
{
	if (late->spilled)
		close(late->fd);
	late->spilled = 0;
	vector__free(&late->newest);
	sorter__free(&late->positions);
}
