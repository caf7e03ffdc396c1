// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * This is the inner loop of a plain export. Where the CPU has AVX2, it reads four columns
 * at a time to find their widths, and writes two with one byte shuffle.
 */
#include "db/cell_group.h"

#include <immintrin.h>
#include <stdbool.h>

#define AVX2 __attribute__((target("avx2")))
#define INLINE static inline __attribute__((always_inline))

#define LANES 4
/* For fewer rows, preparing the shuffles costs more than it saves. */
#define MIN_SHUFFLED_ROWS 4

typedef int64_t columns
	__attribute__((vector_size(LANES * sizeof(int64_t)), aligned(8), may_alias));

/* For each column: the bits in which any of its values differs from the first. */
AVX2 static void find_differences_avx2(int64_t *differences, const int64_t *rows, size_t count,
				       size_t arity)
{
	for (size_t next = 0; next < arity; next += LANES) {
		size_t column = min(next, arity - LANES);
		columns first = *(const columns *)(rows + column), found = { 0 };

#pragma GCC unroll 8
		for (size_t i = 0; i < count; i++)
			found |= *(const columns *)(rows + column + i * arity) ^ first;
		*(columns *)(differences + column) = found;
	}
}

static void find_differences(int64_t *differences, const int64_t *rows, size_t count, size_t arity)
{
	for (size_t column = 0; column < arity; column++) {
		differences[column] = 0;
		for (size_t i = 1; i < count; i++)
			differences[column] |= rows[i * arity + column] ^ rows[column];
	}
}

/* A value whose type can hold every value of the column. */
static int64_t widest_value(int64_t first, int64_t differences)
{
	if (!differences)
		return first;
	return (differences | first) < 0 ? INT64_MIN : differences | first | INT8_MAX;
}

/* The places in a pair of values of the field's bytes, the highest first. */
static uint64_t shuffle_of(const struct cell_field *field, size_t pair_pick)
{
	const uint64_t each_byte = 0x0101010101010101, highest_first = 0x0001020304050607;

	return (highest_first + 8 * (field->pick - pair_pick) * each_byte) >> 8 * (8 - field->size);
}

static void pair_fields(struct cell_layout *layout, size_t arity)
{
	const struct cell_field *field = layout->fields, *end = field + layout->field_count;

	while (field < end) {
		struct cell_pair *pair = &layout->pairs[layout->pair_count++];

		pair->pick = min(field->pick, arity - 2);
		pair->offset = field->offset;
		memset(pair->shuffle, 0, sizeof(pair->shuffle));
		for (; field < end && field->pick <= pair->pick + 1; field++) {
			uint64_t shuffle = shuffle_of(field, pair->pick);

			memcpy(pair->shuffle + field->offset - pair->offset, &shuffle,
			       sizeof(shuffle));
		}
	}
}

void cell_layout__fit(struct cell_layout *layout, const int64_t *rows, size_t count, size_t arity,
		      const uint8_t *picks, size_t pick_count)
{
	bool uses_avx2 = count >= MIN_SHUFFLED_ROWS && arity >= LANES &&
			 __builtin_cpu_supports("avx2");
	size_t record_size = 2 + pick_count, field_count = 0;
	int64_t differences[CELL_HEADER_ROOM] = { 0 };
	uint8_t scratch[sizeof(int64_t)];

	if (uses_avx2)
		find_differences_avx2(differences, rows, count, arity);
	else
		find_differences(differences, rows, count, arity);
	memset(layout->header, 0, sizeof(layout->header));
	layout->header[0] = record_size;
	layout->header[1] = SERIAL_NULL;
	for (size_t i = 0; i < pick_count; i++) {
		int64_t widest = widest_value(rows[picks[i]], differences[picks[i]]);
		size_t size = cell__put_integer(&layout->header[2 + i], scratch, widest) - scratch;

		if (size)
			layout->fields[field_count++] = (struct cell_field){ picks[i], size,
									     record_size };
		record_size += size;
	}
	layout->record_size = record_size;
	layout->field_count = field_count;
	layout->pair_count = 0;
	if (uses_avx2)
		pair_fields(layout, arity);
}

size_t cell_layout__size(const struct cell_layout *layout, int64_t rowid)
{
	uint8_t prefix[2 * sizeof(int64_t)];

	return cell__put_varint(cell__put_varint(prefix, layout->record_size), rowid) - prefix +
	       layout->record_size;
}

/* What comes before the values in a cell. From one row to the next, mostly one byte changes. */
struct prefix {
	uint8_t bytes[2 * CELL_HEADER_ROOM] __attribute__((aligned(32)));
	size_t record_at; /* the byte before it is the last of the rowid */
	int64_t rowid; /* a rowid that differs only in that byte */
};

static void set_prefix(struct prefix *prefix, const struct cell_layout *layout, int64_t rowid)
{
	uint8_t *record = cell__put_varint(cell__put_varint(prefix->bytes, layout->record_size),
					   rowid);

	memcpy(record, layout->header, sizeof(layout->header));
	prefix->record_at = record - prefix->bytes;
	prefix->rowid = rowid;
}

/* Returns where the record starts. */
INLINE uint8_t *put_prefix(uint8_t *cell, struct prefix *prefix, const struct cell_layout *layout,
			   int64_t rowid)
{
	if (unlikely((rowid ^ prefix->rowid) >> 7))
		set_prefix(prefix, layout, rowid);
	memcpy(cell, prefix->bytes, CELL_HEADER_ROOM + 2 * sizeof(rowid));
	cell[prefix->record_at - 1] = rowid & 0x7f;
	return cell + prefix->record_at;
}

INLINE AVX2 void put_pairs(uint8_t *restrict cells, const int64_t *rows, size_t count, size_t arity,
			   const struct cell_layout *restrict layout,
			   struct prefix *restrict prefix, size_t pair_count)
{
	for (; count--; rows += arity) {
		uint8_t *record = put_prefix(cells, prefix, layout, rows[0]);

#pragma GCC unroll 8
		for (const struct cell_pair *pair = layout->pairs;
		     pair < layout->pairs + pair_count; pair++)
			_mm_storeu_si128(
				(void *)(record + pair->offset),
				_mm_shuffle_epi8(_mm_loadu_si128((const void *)(rows + pair->pick)),
						 _mm_load_si128((const void *)pair->shuffle)));
		cells = record + layout->record_size;
	}
}

/* With a constant number of pairs, the loop over them is unrolled, and they stay in registers. */
AVX2 static void put_rows_avx2(uint8_t *cells, const int64_t *rows, size_t count, size_t arity,
			       const struct cell_layout *layout, struct prefix *prefix)
{
	if (layout->pair_count == 5)
		put_pairs(cells, rows, count, arity, layout, prefix, 5);
	else if (layout->pair_count == 6)
		put_pairs(cells, rows, count, arity, layout, prefix, 6);
	else if (layout->pair_count == 7)
		put_pairs(cells, rows, count, arity, layout, prefix, 7);
	else if (layout->pair_count == 8)
		put_pairs(cells, rows, count, arity, layout, prefix, 8);
	else
		put_pairs(cells, rows, count, arity, layout, prefix, layout->pair_count);
}

void cell__put_rows(uint8_t *restrict cells, const int64_t *rows, size_t count, size_t arity,
		    const struct cell_layout *restrict layout)
{
	struct prefix prefix = { 0 };

	set_prefix(&prefix, layout, rows[0]);
	if (layout->pair_count) {
		put_rows_avx2(cells, rows, count, arity, layout, &prefix);
		return;
	}
	for (; count--; rows += arity) {
		uint8_t *record = put_prefix(cells, &prefix, layout, rows[0]);

		for (size_t i = 0; i < layout->field_count; i++) {
			const struct cell_field *field = &layout->fields[i];
			uint64_t bytes = htobe64((uint64_t)rows[field->pick]
						 << (64 - 8 * field->size));

			memcpy(record + field->offset, &bytes, sizeof(bytes));
		}
		cells = record + layout->record_size;
	}
}
