// SPDX-License-Identifier: GPL-2.0-or-later
/* The parts under the writer, at sizes that the writer itself takes long to reach. */
#include <fcntl.h>
#include <unistd.h>

#include "db.h"
#include "db/btree.h"
#include "db/cell_group.h"
#include "db/sorter.h"

#define PAGE_SIZE 512
#define TABLE_ROOT 2
#define INDEX_ROOT 3
/* Wide cells make a tree of three levels from under a thousand rows. */
#define FIRST_ID (ROWID_LIMIT / 2)

static int create_empty_table(void)
{
	sqlite3 *db;

	unlink("tree.db");
	CHECK(!sqlite3_open("tree.db", &db));
	execute(db, "PRAGMA page_size = 512; PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF;"
		    "CREATE TABLE t(id integer PRIMARY KEY, a); CREATE INDEX i ON t(a)");
	sqlite3_close(db);
	return open("tree.db", O_RDWR);
}

static void fill_table(int fd, int64_t count)
{
	static const uint8_t picks[] = { 1 };
	struct btree table, index;
	struct cell_layout layout;
	struct page_file file;

	CHECK(!page_file__open(&file, fd, PAGE_SIZE, false));
	CHECK(!btree__open(&table, &file, TABLE_ROOT, false, "."));
	CHECK(!btree__open(&index, &file, INDEX_ROOT, true, "."));
	for (int64_t id = FIRST_ID; id < FIRST_ID + count; id++) {
		int64_t row[] = { id, 3 * id };

		cell_layout__fit(&layout, row, 1, ARRAY_SIZE(row), picks, ARRAY_SIZE(picks));
		cell__put_rows(btree__next_cell(&table), row, 1, ARRAY_SIZE(row), &layout);
		CHECK(!btree__add(&table, cell_layout__size(&layout, id), id));
		CHECK(!btree__add(&index,
				  cell__put_index_entry(btree__next_cell(&index), row[1], id), id));
	}
	CHECK(!btree__finish(&table) && !btree__finish(&index) && !page_file__finish(&file));
	btree__close(&table);
	btree__close(&index);
	page_file__close(&file);
}

/* Returns the number of levels that both trees have. */
static int64_t check_tree_of(int64_t count)
{
	int fd = create_empty_table();
	int64_t levels;
	sqlite3 *db;

	fill_table(fd, count);
	close(fd);
	db = open_checked("tree.db");
	CHECK(ask(db, "SELECT count(*) FROM t NOT INDEXED WHERE a = 3 * id") == count);
	CHECK(ask(db, "SELECT count(*) FROM t x CROSS JOIN t y INDEXED BY i ON y.a = x.a") ==
	      count);
	/* A path is "/" for the root, and four characters more for each level below. */
	levels = ask(db, "SELECT min(depth) FROM (SELECT max(length(path)) / 4 + 1 AS depth"
			 " FROM dbstat WHERE name IN ('t', 'i') GROUP BY name)");
	sqlite3_close(db);
	return levels;
}

static void test_every_row_count(void)
{
	for (int64_t count = 0; count < 900; count++)
		check_tree_of(count);
	CHECK(check_tree_of(900) == 3);
	CHECK(check_tree_of(40000) == 4);
}

static void test_lock_byte_page(uint32_t page_size)
{
	uint32_t lock_page = (1U << 30) / page_size + 1;
	int fd = open("sparse", O_RDWR | O_CREAT | O_TRUNC, 0600);
	struct page_file file;
	uint8_t *page, first[3];

	CHECK(!ftruncate(fd, (1 << 30) - page_size));
	CHECK(!page_file__open(&file, fd, page_size, true));
	CHECK(!page_file__add(&file, &page) && file.page_count == lock_page - 1);
	memset(page, 'a', page_size);
	CHECK(!page_file__add(&file, &page) && file.page_count == lock_page + 1);
	memset(page, 'b', page_size);
	CHECK(!page_file__finish(&file));
	page_file__close(&file);

	for (int i = 0; i < 3; i++)
		CHECK(pread(fd, &first[i], 1, (lock_page - 2LL + i) * page_size) == 1);
	CHECK(!memcmp(first, "a\0b", 3));
	close(fd);
	unlink("sparse");
}

static int compare_entries(const void *left, const void *right)
{
	const struct index_entry *a = left, *b = right;

	return three_way(a->key, b->key) ?: three_way(a->rowid, b->rowid);
}

static int expect_entries(void *context, const struct index_entry *entries, size_t count)
{
	const struct index_entry **expected = context;

	for (size_t i = 0; i < count; i++)
		CHECK(!compare_entries(&entries[i], (*expected)++));
	return 0;
}

static void test_sorter_against_qsort(uint64_t seed)
{
	struct sorter sorter = { ".", .batch_length = 1 + random_next(&seed) % 200 };
	size_t count = seed % 4 ? seed % 3000 : sorter.batch_length * (seed % 7);
	uint64_t key_mask = random_integer(&seed);
	struct index_entry entries[3000];
	const struct index_entry *expected = entries;

	for (size_t i = 0; i < count; i++) {
		entries[i] = (struct index_entry){ random_integer(&seed) & key_mask, i };
		CHECK(!sorter__add(&sorter, entries[i].key, i));
	}
	qsort(entries, count, sizeof(*entries), compare_entries);
	CHECK(!sorter__finish(&sorter, expect_entries, &expected));
	CHECK(expected == entries + count);
	sorter__free(&sorter);
}

int main(void)
{
	test_every_row_count();
	test_lock_byte_page(512);
	test_lock_byte_page(MAX_PAGE_SIZE);
	for (uint64_t seed = 0; seed < 200; seed++)
		test_sorter_against_qsort(seed);
	return 0;
}
