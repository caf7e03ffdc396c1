/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Builds one of SQLite's b-trees from cells that come in order. A table's cells may also
 * come as several ranges of rowids, in any order, so long as the ranges do not overlap.
 */
#pragma once

#include "db/cell.h"
#include "db/pages.h"
#include "db/sorter.h"

#define MAX_PAGE_SIZE 65536
#define CELL_POINTER_SIZE 2

/* The page that is being filled on one level. */
struct btree_level {
	struct btree_level *above; /* NULL until this level has filled a page */
	size_t room; /* the bytes that a page has for cells and their pointers */
	size_t used, count; /* the bytes of @cells that are taken, and the number of cells */
	uint16_t starts[MAX_PAGE_SIZE / 4]; /* where each cell is in @cells */
	uint8_t cells[MAX_PAGE_SIZE + CELL_ROOM]; /* with room for one that does not fit the page */
};

struct btree {
	struct page_file *file;
	uint32_t root; /* the number of the root page */
	bool is_index;
	int64_t last_rowid; /* of the last cell that was added; -1 before the first */
	struct btree_level *leaf;
	struct sorter leaves; /* of a table: by last rowid, the page of each leaf that is written */
};

/* @root is the page of an empty table or index. @folder is for a scratch file. */
int btree__open(struct btree *tree, struct page_file *file, uint32_t root, bool is_index,
		const char *folder);
/* Prepares a table for another range of rowids, of which at least one cell must follow. */
int btree__start_range(struct btree *tree);
int btree__finish(struct btree *tree);
void btree__close(struct btree *tree);

/* Writes the level's page, and starts the next with the cell that did not fit. */
int btree__turn_page(struct btree *tree, struct btree_level *level, size_t size);

/* Adds the cell of @size bytes that was encoded after the level's other cells. */
static inline int btree__add_to_level(struct btree *tree, struct btree_level *level, size_t size)
{
	if (unlikely(level->used + size + (level->count + 1) * CELL_POINTER_SIZE > level->room)) {
		int err = btree__turn_page(tree, level, size);

		if (err)
			return err;
	}
	level->starts[level->count++] = level->used;
	level->used += size;
	return 0;
}

/* Where to encode the next cell. */
static inline uint8_t *btree__next_cell(const struct btree *tree)
{
	return tree->leaf->cells + tree->leaf->used;
}

/* Adds the cell at btree__next_cell(). */
static inline int btree__add(struct btree *tree, size_t size, int64_t rowid)
{
	int err = btree__add_to_level(tree, tree->leaf, size);

	tree->last_rowid = rowid;
	return err;
}

/* How many more cells of @size the leaf takes. */
static inline size_t btree__room(const struct btree *tree, size_t size)
{
	const struct btree_level *leaf = tree->leaf;

	return (leaf->room - leaf->used - leaf->count * CELL_POINTER_SIZE) /
	       (size + CELL_POINTER_SIZE);
}

/* Adds @count cells at btree__next_cell(), for which there is room. */
static inline void btree__add_many(struct btree *tree, size_t size, size_t count,
				   int64_t last_rowid)
{
	struct btree_level *leaf = tree->leaf;

	for (size_t i = 0; i < count; i++)
		leaf->starts[leaf->count + i] = leaf->used + i * size;
	leaf->count += count;
	leaf->used += count * size;
	tree->last_rowid = last_rowid;
}
