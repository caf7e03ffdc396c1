// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The compressed records of a file together hold one zstd stream, so a record
 * inside it may begin in one of them and end in a later one. Nothing is sized
 * by what the file claims: the stream is unpacked through a small buffer.
 */
#include "data/read/stream.h"

#include <zstd.h>

#include "base/interrupt.h"

#define BUFFER_SIZE (256 << 10)
#define RATIO_GRACE (16 << 20)
/* What zstd's highest level uses. */
#define WINDOW_LOG_MAX 27

struct unpacker {
	ZSTD_DCtx *zstd;
	ZSTD_inBuffer in;
	uint64_t position; /* of the compressed record */
	uint64_t taken, given;
	bool holds_more, broken, searching;
	size_t at, filled;
	uint8_t buffer[BUFFER_SIZE];
};

struct stream stream__over(struct source *source, uint64_t start, uint64_t end, bool swapped)
{
	return (struct stream){
		.frames = { .source = source, .at = start, .end = end, .swapped = swapped },
	};
}

static int make_unpacker(struct stream *stream)
{
	stream->unpacker = calloc(1, sizeof(*stream->unpacker));
	if (!stream->unpacker)
		return -ENOMEM;
	stream->unpacker->zstd = ZSTD_createDCtx();
	if (!stream->unpacker->zstd)
		return -ENOMEM;
	ZSTD_DCtx_setParameter(stream->unpacker->zstd, ZSTD_d_windowLogMax, WINDOW_LOG_MAX);
	return 0;
}

static bool starts_zstd_frame(struct cursor bytes)
{
	bytes.swapped = false;
	return cursor__u32(&bytes) == ZSTD_MAGICNUMBER;
}

static int feed(struct stream *stream, const struct raw_record *raw)
{
	struct cursor body = raw_record__body(raw);
	int err = stream->unpacker ? 0 : make_unpacker(stream);
	struct unpacker *unpacker = stream->unpacker;

	if (err)
		return err;
	if (raw->type == TOOL_COMPRESSED2) {
		uint64_t size = cursor__u64(&body);

		if (size > body.left)
			source__damaged(stream->frames.source, raw->position,
					"a compressed record has a wrong size");
		body.left = min(size, body.left);
	}
	/* What follows damage leans on what was lost, up to the next frame. */
	if (unpacker->broken && !starts_zstd_frame(body))
		return 0;
	unpacker->broken = false;
	unpacker->in = (ZSTD_inBuffer){ body.at, body.left, 0 };
	unpacker->position = raw->position;
	return 0;
}

static void give_up(struct stream *stream)
{
	struct unpacker *unpacker = stream->unpacker;

	source__damaged(stream->frames.source, unpacker->position,
			"compressed data that cannot be unpacked");
	ZSTD_DCtx_reset(unpacker->zstd, ZSTD_reset_session_only);
	unpacker->broken = true;
	unpacker->holds_more = false;
	unpacker->in.pos = unpacker->in.size;
	unpacker->filled = 0;
}

static void unpack_more(struct stream *stream)
{
	struct unpacker *unpacker = stream->unpacker;
	size_t kept = unpacker->filled - unpacker->at, taken_before = unpacker->in.pos, result;
	ZSTD_outBuffer out = { unpacker->buffer, BUFFER_SIZE, kept };

	memmove(unpacker->buffer, unpacker->buffer + unpacker->at, kept);
	unpacker->at = 0;
	result = ZSTD_decompressStream(unpacker->zstd, &out, &unpacker->in);
	if (ZSTD_isError(result)) {
		give_up(stream);
		return;
	}
	unpacker->taken += unpacker->in.pos - taken_before;
	unpacker->given += out.pos - kept;
	unpacker->filled = out.pos;
	unpacker->holds_more = out.pos == out.size;
}

static bool take_unpacked(struct stream *stream, struct raw_record *raw)
{
	struct unpacker *unpacker = stream->unpacker;

	for (; unpacker->filled - unpacker->at >= RECORD_HEADER_SIZE; unpacker->at++) {
		struct cursor rest = { unpacker->buffer + unpacker->at,
				       unpacker->filled - unpacker->at, stream->frames.swapped,
				       false };
		struct perf_event_header header = record_header__read(&rest);

		if (unpacker->searching ? !record_header__is_convincing(header) :
					  !record_header__is_sane(header)) {
			if (!unpacker->searching)
				source__damaged(stream->frames.source, unpacker->position,
						"bytes that are no record, compressed");
			unpacker->searching = true;
			continue;
		}
		if (header.size > rest.left + RECORD_HEADER_SIZE)
			break;
		*raw = (struct raw_record){
			.body = rest.at,
			.position = unpacker->position,
			.type = header.type,
			.misc = header.misc,
			.size = header.size - RECORD_HEADER_SIZE,
			.swapped = rest.swapped,
		};
		stream->frames.payload_size = 0;
		unpacker->searching = false;
		unpacker->at += header.size;
		return true;
	}
	return false;
}

static int next_unpacked(struct stream *stream, struct raw_record *raw)
{
	struct unpacker *unpacker = stream->unpacker;

	while (!take_unpacked(stream, raw)) {
		if (!unpacker->holds_more && unpacker->in.pos == unpacker->in.size)
			return 0;
		if (interrupted())
			return -EINTR;
		if (unpacker->given > RATIO_GRACE + unpacker->taken * COMPRESSION_RATIO_MAX)
			return -EOVERFLOW;
		unpack_more(stream);
	}
	return 1;
}

int stream__next(struct stream *stream, struct raw_record *raw)
{
	for (;;) {
		struct unpacker *unpacker = stream->unpacker;
		int result = unpacker ? next_unpacked(stream, raw) : 0;

		if (result)
			return result;
		result = frames__next(&stream->frames, raw);
		if (!result && unpacker && unpacker->at < unpacker->filled)
			source__damaged(stream->frames.source, unpacker->position,
					"cut short in the compressed record");
		if (result <= 0 || (raw->type != TOOL_COMPRESSED && raw->type != TOOL_COMPRESSED2))
			return result;
		result = feed(stream, raw);
		if (result)
			return result;
	}
}

void stream__free(struct stream *stream)
{
	if (stream->unpacker)
		ZSTD_freeDCtx(stream->unpacker->zstd);
	free(stream->unpacker);
	stream->unpacker = NULL;
	frames__free(&stream->frames);
}
