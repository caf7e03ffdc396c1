// SPDX-License-Identifier: GPL-2.0-or-later
/*
 *   file:   a series of blocks, each preceded by its size in 8 bytes
 *   block:  whole rows
 *   row:    a byte for the table, then its values
 *   value:  a byte for the type, then a number in 8 bytes. For a text or a blob,
 *           the number is its size, and its bytes follow.
 */
#include "db/spool.h"

#include <errno.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/interrupt.h"
#include "base/io.h"

#define BLOCK_SIZE (256 << 10)

static int spool__spill(struct spool *spool)
{
	uint64_t size = spool->block.count;
	int err;

	if (!spool->spilled)
		spool->fd = io__scratch_file(spool->folder);
	if (spool->fd < 0)
		return spool->fd;
	spool->spilled += sizeof(size) + size;
	spool->block.count = 0;
	err = io__write(spool->fd, &size, sizeof(size));
	if (err)
		return err;
	return io__write(spool->fd, spool->block.items, size);
}

static inline int spool__put(struct spool *spool, const void *bytes, size_t size)
{
	if (vector__reserve(&spool->block, spool->block.count + size))
		return -ENOMEM;
	if (size)
		memcpy(spool->block.items + spool->block.count, bytes, size);
	spool->block.count += size;
	return 0;
}

static int spool__put_bytes(struct spool *spool, const void *bytes, uint64_t size)
{
	return spool__put(spool, &size, sizeof(size)) ?: spool__put(spool, bytes, size);
}

static int spool__put_value(struct spool *spool, const struct value *value)
{
	if (vector__push(&spool->block, value->type))
		return -ENOMEM;
	if (value->type == VALUE_TEXT)
		return spool__put_bytes(spool, value->text, strlen(value->text) + 1);
	if (value->type == VALUE_BLOB)
		return spool__put_bytes(spool, value->blob.bytes, value->blob.size);
	return spool__put(spool, &value->integer, sizeof(value->integer));
}

static void take_value(struct cursor *cursor, struct value *value)
{
	uint64_t number;

	value->type = cursor__u8(cursor);
	number = cursor__u64(cursor);
	if (value->type == VALUE_TEXT) {
		value->text = cursor__take(cursor, number);
	} else if (value->type == VALUE_BLOB) {
		value->blob.bytes = cursor__take(cursor, number);
		value->blob.size = number;
	} else {
		value->integer = number;
	}
}

int spool__add(struct spool *spool, enum table_id table, const struct value *row)
{
	size_t arity = schema__table(table)->arity;
	int err = spool->block.count >= BLOCK_SIZE ? spool__spill(spool) : 0;

	if (!err)
		err = vector__push(&spool->block, table);
	for (size_t i = 0; i < arity && !err; i++)
		err = spool__put_value(spool, &row[i]);
	return err;
}

static int spool__replay_block(const struct spool *spool, spool_consumer *consume, void *context)
{
	struct cursor cursor = cursor__over(spool->block.items, spool->block.count);
	int err = 0;

	while (cursor.left && !err) {
		enum table_id table = cursor__u8(&cursor);
		size_t arity = schema__table(table)->arity;
		struct value row[TABLE_MAX_ARITY];

		for (size_t i = 0; i < arity; i++)
			take_value(&cursor, &row[i]);
		err = interrupted() ? -EINTR : consume(context, table, row);
	}
	return err;
}

static int spool__read(const struct spool *spool, void *bytes, size_t size, uint64_t *offset)
{
	int err = io__read_all_at(spool->fd, bytes, size, *offset);

	*offset += size;
	return err;
}

/* Every block has been in this memory before, so it fits again. */
static int spool__read_block(struct spool *spool, uint64_t *offset)
{
	int err = spool__read(spool, &spool->block.count, sizeof(spool->block.count), offset);

	if (err)
		return err;
	return spool__read(spool, spool->block.items, spool->block.count, offset);
}

int spool__replay(struct spool *spool, spool_consumer *consume, void *context)
{
	uint64_t offset = 0;
	int err;

	if (!spool->spilled)
		return spool__replay_block(spool, consume, context);
	err = spool__spill(spool);
	while (!err && offset < spool->spilled) {
		err = spool__read_block(spool, &offset);
		if (!err)
			err = spool__replay_block(spool, consume, context);
	}
	return err;
}

void spool__free(struct spool *spool)
{
	if (spool->spilled)
		close(spool->fd);
	spool->spilled = 0;
	vector__free(&spool->block);
}
