// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * This is the inner loop of a plain export. Where the CPU has AVX2, it reads four columns
 * at a time to find their widths, and writes up to four with one store.
 */
#include "db/cell_group.h"

#include <immintrin.h>
#include <stdbool.h>

#define AVX2 __attribute__((target("avx2")))
#define INLINE static inline __attribute__((always_inline))

#define LANES 4
#define CHUNK_SIZE sizeof(__m128i)
/* In a shuffle, this place gives a zero byte. */
#define SHUFFLE_ZERO 0x80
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

/* Puts fields from @field on into one pair of the chunk, and returns the first that is left. */
static const struct cell_field *fill_pair(struct cell_chunk *chunk, size_t pair, size_t arity,
					  const struct cell_field *field,
					  const struct cell_field *end)
{
	uint8_t places[CHUNK_SIZE + sizeof(uint64_t)];
	size_t pick = field < end ? min(field->pick, arity - 2) : 0;

	memset(places, SHUFFLE_ZERO, sizeof(places));
	for (; field < end && field->pick <= pick + 1; field++) {
		size_t at = field->offset - chunk->offset;
		uint64_t shuffle = shuffle_of(field, pick);

		if (at + field->size > CHUNK_SIZE)
			break;
		memcpy(places + at, &shuffle, sizeof(shuffle));
		memset(places + at + field->size, SHUFFLE_ZERO, sizeof(shuffle));
	}
	chunk->picks[pair] = pick;
	memcpy(chunk->shuffles[pair], places, CHUNK_SIZE);
	return field;
}

static void make_chunks(struct cell_layout *layout, size_t arity)
{
	const struct cell_field *field = layout->fields, *end = field + layout->field_count;

	while (field < end) {
		struct cell_chunk *chunk = &layout->chunks[layout->chunk_count++];

		chunk->offset = field->offset;
		field = fill_pair(chunk, 0, arity, field, end);
		field = fill_pair(chunk, 1, arity, field, end);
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
	layout->chunk_count = 0;
	/* put_rows_avx2() needs a prefix of at least one chunk: the header and two more bytes. */
	if (uses_avx2 && layout->header[0] + 2U >= CHUNK_SIZE)
		make_chunks(layout, arity);
}

size_t cell_layout__size(const struct cell_layout *layout, int64_t rowid)
{
	uint8_t prefix[2 * sizeof(int64_t)];

	return cell__put_varint(cell__put_varint(prefix, layout->record_size), rowid) - prefix +
	       layout->record_size;
}

/* What comes before the values in a cell: its size, its rowid and the record's header. */
struct prefix {
	uint8_t bytes[2 * CELL_HEADER_ROOM];
	size_t record_at; /* the byte before it is the last of the rowid */
};

static void set_prefix(struct prefix *prefix, const struct cell_layout *layout, int64_t rowid)
{
	uint8_t *record = cell__put_varint(cell__put_varint(prefix->bytes, layout->record_size),
					   rowid);

	memcpy(record, layout->header, sizeof(layout->header));
	prefix->record_at = record - prefix->bytes;
}

static void put_rows(uint8_t *cell, const int64_t *rows, size_t count, size_t arity,
		     const struct cell_layout *layout)
{
	for (; count--; rows += arity) {
		uint8_t *record = cell__put_varint(cell__put_varint(cell, layout->record_size),
						   rows[0]);

		memcpy(record, layout->header, sizeof(layout->header));
		for (size_t i = 0; i < layout->field_count; i++) {
			const struct cell_field *field = &layout->fields[i];
			uint64_t bytes = htobe64((uint64_t)rows[field->pick]
						 << (64 - 8 * field->size));

			memcpy(record + field->offset, &bytes, sizeof(bytes));
		}
		cell = record + layout->record_size;
	}
}

INLINE AVX2 __m128i load_chunk(const void *from)
{
	return _mm_loadu_si128(from);
}

INLINE AVX2 void store_chunk(void *to, __m128i bytes)
{
	_mm_storeu_si128(to, bytes);
}

/* Writes one chunk of every cell. It stores 16 bytes, even if the chunk has fewer. */
INLINE AVX2 void put_chunk(uint8_t *record, size_t cell_size, const int64_t *rows, size_t count,
			   size_t arity, const struct cell_chunk *chunk)
{
	__m128i first = load_chunk(chunk->shuffles[0]), second = load_chunk(chunk->shuffles[1]);
	size_t first_pick = chunk->picks[0], second_pick = chunk->picks[1];
	uint8_t *to = record + chunk->offset;

	for (; count; count--, to += cell_size, rows += arity)
		store_chunk(to, _mm_shuffle_epi8(load_chunk(rows + first_pick), first) |
					_mm_shuffle_epi8(load_chunk(rows + second_pick), second));
}

/*
 * Writes the prefixes of the first cells, for as long as their rowids differ only in the last
 * byte, and returns their number. Two or three chunks that overlap cover a prefix exactly.
 */
INLINE AVX2 size_t put_prefixes(uint8_t *cell, size_t cell_size, const int64_t *rows, size_t count,
				size_t arity, const struct cell_layout *layout)
{
	int64_t last_rowid = rows[0] | 0x7f;
	struct prefix prefix;
	__m128i chunks[3];
	size_t last, done;

	set_prefix(&prefix, layout, rows[0]);
	last = prefix.record_at + layout->header[0] - CHUNK_SIZE;
	for (size_t i = 0; i < ARRAY_SIZE(chunks); i++)
		chunks[i] = load_chunk(prefix.bytes + last * i / 2);
	for (done = 0; done < count && rows[0] <= last_rowid; done++) {
		store_chunk(cell, chunks[0]);
		if (last > CHUNK_SIZE)
			store_chunk(cell + last / 2, chunks[1]);
		store_chunk(cell + last, chunks[2]);
		cell[prefix.record_at - 1] = rows[0] & 0x7f;
		cell += cell_size;
		rows += arity;
	}
	return done;
}

/*
 * Goes a chunk at a time, so that no store has to wait for its offset to be loaded. A chunk
 * may overwrite later chunks and the next cell's prefix, so the prefixes are written last.
 */
AVX2 static void put_rows_avx2(uint8_t *cells, const int64_t *rows, size_t count, size_t arity,
			       const struct cell_layout *layout)
{
	size_t cell_size = cell_layout__size(layout, rows[0]);

	for (size_t i = 0; i < layout->chunk_count; i++)
		put_chunk(cells + cell_size - layout->record_size, cell_size, rows, count, arity,
			  &layout->chunks[i]);
	for (size_t done = 0; done < count;)
		done += put_prefixes(cells + done * cell_size, cell_size, rows + done * arity,
				     count - done, arity, layout);
}

void cell__put_rows(uint8_t *restrict cells, const int64_t *rows, size_t count, size_t arity,
		    const struct cell_layout *restrict layout)
{
	if (layout->chunk_count)
		put_rows_avx2(cells, rows, count, arity, layout);
	else
		put_rows(cells, rows, count, arity, layout);
}
