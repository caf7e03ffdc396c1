// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The tree grows from its leaves, with one page in memory on each level. When a
 * cell does not fit, the page is written and a divider goes to the level above:
 * the page's number, then the greatest key in or under it.
 *
 * A table's leaf keeps all its rows, and its divider has a copy of the last rowid.
 * On any other page the last cell moves up to become the divider, since an index
 * holds each entry once, and an interior page has one more child than it has cells.
 * The cell that did not fit always starts the next page, so the last page of a
 * level is never empty, which SQLite would call corrupt.
 *
 * A table's leaves are listed and sorted, and the levels above them are built at
 * the end. That is why its ranges of rowids can come in any order.
 *
 * A page is:
 *
 *   0  type                   5  offset of the first cell's bytes
 *   1  first free block (0)   7  fragmented bytes (0)
 *   3  number of cells        8  rightmost child, if it is an interior page
 *
 * and then the offset of each cell, zeros, and the cells, which end the page.
 */
#include "db/btree.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

#define LEAVES_BATCH_LENGTH (1 << 16)
#define CHILD_SIZE 4
#define LEAF_HEADER_SIZE 8
#define INTERIOR_HEADER_SIZE (LEAF_HEADER_SIZE + CHILD_SIZE)

enum { PAGE_INDEX = 0x02, PAGE_TABLE = 0x05, PAGE_LEAF = 0x08 };

static uint8_t *put_be16(uint8_t *at, uint16_t value)
{
	value = htobe16(value);
	return mempcpy(at, &value, sizeof(value));
}

static uint8_t *put_child(uint8_t *at, uint32_t number)
{
	number = htobe32(number);
	return mempcpy(at, &number, sizeof(number));
}

static struct btree_level *btree__new_level(const struct btree *tree, size_t header_size)
{
	struct btree_level *level = calloc(1, sizeof(*level));

	if (level)
		level->room = tree->file->page_size - header_size;
	return level;
}

int btree__open(struct btree *tree, struct page_file *file, uint32_t root, bool is_index,
		const char *folder)
{
	*tree = (struct btree){ file, root, is_index, .last_rowid = -1 };
	tree->leaves = (struct sorter){ .folder = folder, .batch_length = LEAVES_BATCH_LENGTH };
	tree->leaf = btree__new_level(tree, LEAF_HEADER_SIZE);
	return tree->leaf ? 0 : -ENOMEM;
}

/* @right_child is NULL for a leaf. */
static void btree__lay_out(const struct btree *tree, const struct btree_level *level,
			   const uint8_t *right_child, uint8_t *page)
{
	size_t first_cell = tree->file->page_size - level->used;
	uint8_t *at = page;

	assert(level->used + level->count * CELL_POINTER_SIZE <= level->room);
	*at++ = (tree->is_index ? PAGE_INDEX : PAGE_TABLE) | (right_child ? 0 : PAGE_LEAF);
	at = put_be16(at, 0);
	at = put_be16(at, level->count);
	at = put_be16(at, first_cell);
	*at++ = 0;
	if (right_child)
		at = mempcpy(at, right_child, CHILD_SIZE);
	for (size_t i = 0; i < level->count; i++)
		at = put_be16(at, first_cell + level->starts[i]);
	memset(at, 0, page + first_cell - at);
	memcpy(page + first_cell, level->cells, level->used);
}

static int btree__write_page(struct btree *tree, const struct btree_level *level,
			     const uint8_t *right_child)
{
	uint8_t *page;
	int err = page_file__add(tree->file, &page);

	if (!err)
		btree__lay_out(tree, level, right_child, page);
	return err;
}

/* Points the level above at @page, which is a page of @level. */
static int btree__add_divider(struct btree *tree, struct btree_level *level, uint32_t page,
			      const uint8_t *key, const uint8_t *key_end)
{
	uint8_t *cell;

	if (!level->above)
		level->above = btree__new_level(tree, INTERIOR_HEADER_SIZE);
	if (!level->above)
		return -ENOMEM;
	cell = level->above->cells + level->above->used;
	memcpy(put_child(cell, page), key, key_end - key);
	return btree__add_to_level(tree, level->above, CHILD_SIZE + (key_end - key));
}

static int btree__write_table_leaf(struct btree *tree)
{
	int err = btree__write_page(tree, tree->leaf, NULL);

	if (err)
		return err;
	return sorter__add(&tree->leaves, tree->last_rowid, tree->file->page_count);
}

static int btree__write_full_page(struct btree *tree, struct btree_level *level)
{
	const uint8_t *key, *key_end = level->cells + level->used, *right_child = NULL;
	int err;

	if (level == tree->leaf && !tree->is_index)
		return btree__write_table_leaf(tree);
	level->used = level->starts[--level->count];
	key = level->cells + level->used;
	if (level != tree->leaf) {
		right_child = key;
		key += CHILD_SIZE;
	}
	err = btree__write_page(tree, level, right_child);
	if (err)
		return err;
	return btree__add_divider(tree, level, tree->file->page_count, key, key_end);
}

int btree__turn_page(struct btree *tree, struct btree_level *level, size_t size)
{
	const uint8_t *cell = level->cells + level->used;
	int err = btree__write_full_page(tree, level);

	if (err)
		return err;
	memmove(level->cells, cell, size);
	level->used = level->count = 0;
	return 0;
}

int btree__start_range(struct btree *tree)
{
	int err = tree->leaf->count ? btree__turn_page(tree, tree->leaf, 0) : 0;

	tree->last_rowid = -1;
	return err;
}

/* The last leaf gets no divider: it is the rightmost child. So each waits for the next. */
struct leaf_walk {
	struct btree *tree;
	struct index_entry latest; /* a leaf's last rowid and its page; page 0 before the first */
};

static int leaf_walk__add(void *context, const struct index_entry *leaves, size_t count)
{
	struct leaf_walk *walk = context;
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		uint8_t rowid[sizeof(int64_t)];

		if (walk->latest.rowid)
			err = btree__add_divider(walk->tree, walk->tree->leaf, walk->latest.rowid,
						 rowid, cell__put_varint(rowid, walk->latest.key));
		walk->latest = leaves[i];
	}
	return err;
}

/* Writes the open page of @level and of each above it. @child is the first one's rightmost. */
static int btree__write_right_edge(struct btree *tree, const struct btree_level *level,
				   uint32_t child)
{
	uint8_t bytes[CHILD_SIZE], root[MAX_PAGE_SIZE];

	for (; level->above; level = level->above) {
		int err;

		put_child(bytes, child);
		err = btree__write_page(tree, level, child ? bytes : NULL);
		if (err)
			return err;
		child = tree->file->page_count;
	}
	put_child(bytes, child);
	btree__lay_out(tree, level, child ? bytes : NULL, root);
	return page_file__replace(tree->file, tree->root, root);
}

int btree__finish(struct btree *tree)
{
	struct leaf_walk walk = { .tree = tree };
	int err;

	/* The list is empty for an index, and for a table that fits in its root. */
	if (!tree->leaves.entries.count)
		return btree__write_right_edge(tree, tree->leaf, 0);
	assert(tree->leaf->count);
	err = btree__write_table_leaf(tree) ?: sorter__finish(&tree->leaves, leaf_walk__add, &walk);
	if (err)
		return err;
	return btree__write_right_edge(tree, tree->leaf->above, walk.latest.rowid);
}

void btree__close(struct btree *tree)
{
	sorter__free(&tree->leaves);
	while (tree->leaf) {
		struct btree_level *level = tree->leaf;

		tree->leaf = level->above;
		free(level);
	}
}
