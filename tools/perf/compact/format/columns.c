// SPDX-License-Identifier: GPL-2.0-or-later
#include "compact/format/columns.h"

#include <assert.h>
#include <errno.h>
#include <string.h>

#include "base/cursor.h"
#include "compact/format/format.h"

#define MAX_VARINT_SIZE 10
#define COMPRESSION_LEVEL 1
/* In a zstd frame's header, the byte after the magic number says whether a checksum follows. */
#define FRAME_DESCRIPTOR_OFFSET 4
#define FRAME_HAS_CHECKSUM 0x04

struct column_writer *packer__add_columns(struct packer *packer, size_t count, size_t values)
{
	struct column_writer *first = &packer->columns[packer->count];

	assert(packer->count + count <= MAX_BLOB_COLUMNS);
	for (; count; count--, packer->count++) {
		if (vector__reserve(&packer->buffers[packer->count],
				    (values + 1) * MAX_VARINT_SIZE))
			return NULL;
		packer->columns[packer->count] =
			(struct column_writer){ .at = packer->buffers[packer->count].items };
	}
	return first;
}

static int packer__join_columns(struct packer *packer, int64_t blob_id)
{
	size_t room = 2UL * MAX_VARINT_SIZE;
	uint8_t *at;

	for (size_t i = 0; i < packer->count; i++) {
		struct column_writer *column = &packer->columns[i];

		if (column->zeros)
			column->at = varint__put(varint__put(column->at, 0), column->zeros);
		packer->buffers[i].count = column->at - packer->buffers[i].items;
		room += MAX_VARINT_SIZE + packer->buffers[i].count;
	}
	if (room > MAX_BLOB_CONTENT)
		return -EFBIG;
	if (vector__reserve(&packer->content, room))
		return -ENOMEM;
	at = varint__put(varint__put(packer->content.items, blob_id), packer->count);
	for (size_t i = 0; i < packer->count; i++) {
		at = varint__put(at, packer->buffers[i].count);
		at = mempcpy(at, packer->buffers[i].items, packer->buffers[i].count);
	}
	packer->content.count = at - packer->content.items;
	return 0;
}

int packer__finish(struct packer *packer, int64_t blob_id)
{
	int err = packer__join_columns(packer, blob_id);
	size_t size;

	packer->count = 0;
	if (err)
		return err;
	if (!packer->zstd)
		packer->zstd = ZSTD_createCCtx();
	if (!packer->zstd ||
	    vector__reserve(&packer->blob, ZSTD_compressBound(packer->content.count)))
		return -ENOMEM;
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_checksumFlag, 1);
	size = ZSTD_compress2(packer->zstd, packer->blob.items, packer->blob.capacity,
			      packer->content.items, packer->content.count);
	/* The output has room enough, so only an allocation can fail. */
	if (ZSTD_isError(size))
		return -ENOMEM;
	packer->blob.count = size;
	return 0;
}

void packer__free(struct packer *packer)
{
	for (size_t i = 0; i < MAX_BLOB_COLUMNS; i++)
		vector__free(&packer->buffers[i]);
	vector__free(&packer->content);
	vector__free(&packer->blob);
	ZSTD_freeCCtx(packer->zstd);
	packer->zstd = NULL;
}

uint64_t column__long_varint(struct column_reader *column)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64 && column->at < column->end; shift += 7) {
		uint8_t byte = *column->at++;

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	column->malformed = true;
	column->at = column->end;
	return 0;
}

static int unpacker__decompress(struct unpacker *unpacker, const uint8_t *blob, size_t size)
{
	unsigned long long wanted;

	if (size <= FRAME_DESCRIPTOR_OFFSET ||
	    !(blob[FRAME_DESCRIPTOR_OFFSET] & FRAME_HAS_CHECKSUM))
		return -EBADMSG;
	/* The values for "unknown" and "error" are above the limit too. */
	wanted = ZSTD_getFrameContentSize(blob, size);
	if (!wanted || wanted > MAX_BLOB_CONTENT)
		return -EBADMSG;
	if (!unpacker->zstd)
		unpacker->zstd = ZSTD_createDCtx();
	if (!unpacker->zstd || vector__reserve(&unpacker->content, wanted))
		return -ENOMEM;
	if (ZSTD_decompressDCtx(unpacker->zstd, unpacker->content.items, wanted, blob, size) !=
	    wanted)
		return -EBADMSG;
	unpacker->content.count = wanted;
	return 0;
}

int unpacker__open(struct unpacker *unpacker, int64_t blob_id, const void *blob, size_t size)
{
	int err = unpacker__decompress(unpacker, blob, size);
	struct cursor content;

	if (err)
		return err;
	content = cursor__over(unpacker->content.items, unpacker->content.count);
	if (cursor__leb128(&content, false) != (uint64_t)blob_id)
		return -EBADMSG;
	unpacker->count = cursor__leb128(&content, false);
	unpacker->taken = 0;
	if (unpacker->count > MAX_BLOB_COLUMNS)
		return -EBADMSG;
	memset(unpacker->columns, 0, sizeof(unpacker->columns));
	for (size_t i = 0; i < unpacker->count; i++) {
		struct cursor bytes = cursor__split(&content, cursor__leb128(&content, false));

		if (content.overrun)
			return -EBADMSG;
		unpacker->columns[i].at = bytes.at;
		unpacker->columns[i].end = bytes.at + bytes.left;
	}
	return content.overrun || content.left ? -EBADMSG : 0;
}

struct column_reader *unpacker__take_columns(struct unpacker *unpacker, size_t count)
{
	assert(unpacker->taken + count <= MAX_BLOB_COLUMNS);
	unpacker->taken += count;
	return &unpacker->columns[unpacker->taken - count];
}

int unpacker__check(const struct unpacker *unpacker)
{
	if (unpacker->taken != unpacker->count)
		return -EBADMSG;
	for (size_t i = 0; i < unpacker->count; i++) {
		const struct column_reader *column = &unpacker->columns[i];

		if (column->malformed || column->zeros || column->at != column->end)
			return -EBADMSG;
	}
	return 0;
}

void unpacker__free(struct unpacker *unpacker)
{
	vector__free(&unpacker->content);
	ZSTD_freeDCtx(unpacker->zstd);
	unpacker->zstd = NULL;
}
