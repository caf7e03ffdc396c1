// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The compressed records of a file together hold one zstd stream, so a record
 * inside it may begin in one of them and end in a later one. The stream is unpacked
 * through a small fixed buffer, so no allocation depends on a size in the file.
 */
#include "data/read/stream.h"

#include <assert.h>
#include <zstd.h>

#include "base/interrupt.h"

#define BUFFER_SIZE (256 << 10)
/* The compression ratio is limited only after this much output. */
#define RATIO_GRACE (16 << 20)
/* What zstd's highest level uses. */
#define WINDOW_LOG_MAX 27

enum unpacker_state {
	UNPACKER_FLUSHED, /* it has returned all the output for the input that it consumed */
	UNPACKER_HOLDS_OUTPUT, /* it filled the buffer, and may have more without new input */
	UNPACKER_FAILED, /* it met damage; input is dropped until a new zstd stream starts */
};

struct unpacker {
	ZSTD_DCtx *zstd;
	enum unpacker_state state;
	ZSTD_inBuffer in; /* the body of the current compressed record, in the scanner's window */
	uint64_t position; /* of that record */
	uint64_t bytes_in, bytes_out; /* totals, for the limit on their ratio */
	bool searching; /* the unpacked bytes were damaged, and no record has been found since */
	size_t at, filled; /* the bytes of @buffer from @at to @filled are yet to be returned */
	uint8_t buffer[BUFFER_SIZE];
};

struct stream stream__over(struct source *source, uint64_t start, uint64_t end, bool swapped)
{
	return (struct stream){
		.scanner = { .source = source, .at = start, .end = end, .swapped = swapped },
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

static bool starts_zstd_stream(struct cursor bytes)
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
			source__damaged(stream->scanner.source, raw->position,
					"a compressed record has a wrong size");
		body.left = min(size, body.left);
	}
	/* Compressed data refers to earlier data, so after damage only a new stream is usable. */
	if (unpacker->state == UNPACKER_FAILED && !starts_zstd_stream(body))
		return 0;
	assert(unpacker->state != UNPACKER_HOLDS_OUTPUT);
	unpacker->state = UNPACKER_FLUSHED;
	unpacker->in = (ZSTD_inBuffer){ body.at, body.left, 0 };
	unpacker->position = raw->position;
	return 0;
}

static void drop_damaged_stream(struct stream *stream)
{
	struct unpacker *unpacker = stream->unpacker;

	source__damaged(stream->scanner.source, unpacker->position,
			"compressed data that cannot be unpacked");
	ZSTD_DCtx_reset(unpacker->zstd, ZSTD_reset_session_only);
	unpacker->state = UNPACKER_FAILED;
	unpacker->in.pos = unpacker->in.size;
	unpacker->filled = 0;
}

static void unpack_more(struct stream *stream)
{
	struct unpacker *unpacker = stream->unpacker;
	size_t kept = unpacker->filled - unpacker->at, consumed_before = unpacker->in.pos;
	ZSTD_outBuffer out = { unpacker->buffer, BUFFER_SIZE, kept };

	memmove(unpacker->buffer, unpacker->buffer + unpacker->at, kept);
	unpacker->at = 0;
	if (ZSTD_isError(ZSTD_decompressStream(unpacker->zstd, &out, &unpacker->in))) {
		drop_damaged_stream(stream);
		return;
	}
	unpacker->bytes_in += unpacker->in.pos - consumed_before;
	unpacker->bytes_out += out.pos - kept;
	unpacker->filled = out.pos;
	unpacker->state = out.pos == out.size ? UNPACKER_HOLDS_OUTPUT : UNPACKER_FLUSHED;
}

/* False if the buffer holds no whole record. */
static bool take_unpacked(struct stream *stream, struct raw_record *raw)
{
	struct unpacker *unpacker = stream->unpacker;

	for (; unpacker->filled - unpacker->at >= RECORD_HEADER_SIZE; unpacker->at++) {
		struct cursor rest = { unpacker->buffer + unpacker->at,
				       unpacker->filled - unpacker->at, stream->scanner.swapped,
				       false };
		struct perf_event_header header = record_header__read(&rest);

		if (unpacker->searching ? !record_header__is_plausible(header) :
					  !record_header__is_possible(header)) {
			if (!unpacker->searching)
				source__damaged(stream->scanner.source, unpacker->position,
						"unrecognised bytes in the compressed record");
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
		stream->scanner.payload_size = 0;
		unpacker->searching = false;
		unpacker->at += header.size;
		return true;
	}
	return false;
}

/* Returns 1 and a record, 0 if the next compressed record is needed, or -errno. */
static int next_unpacked(struct stream *stream, struct raw_record *raw)
{
	struct unpacker *unpacker = stream->unpacker;

	while (!take_unpacked(stream, raw)) {
		if (unpacker->state != UNPACKER_HOLDS_OUTPUT &&
		    unpacker->in.pos == unpacker->in.size)
			return 0;
		if (interrupted())
			return -EINTR;
		if (unpacker->bytes_out > RATIO_GRACE + unpacker->bytes_in * COMPRESSION_RATIO_MAX)
			return -EOVERFLOW;
		unpack_more(stream);
	}
	return 1;
}

int stream__next(struct stream *stream, struct raw_record *raw)
{
	for (;;) {
		struct unpacker *unpacker = stream->unpacker;
		int status = unpacker ? next_unpacked(stream, raw) : 0;

		if (status)
			return status;
		status = scanner__next(&stream->scanner, raw);
		if (!status && unpacker && unpacker->at < unpacker->filled)
			source__damaged(stream->scanner.source, unpacker->position,
					"cut short in the compressed record");
		if (status <= 0 || (raw->type != TOOL_COMPRESSED && raw->type != TOOL_COMPRESSED2))
			return status;
		status = feed(stream, raw);
		if (status)
			return status;
	}
}

void stream__free(struct stream *stream)
{
	if (stream->unpacker)
		ZSTD_freeDCtx(stream->unpacker->zstd);
	free(stream->unpacker);
	stream->unpacker = NULL;
	scanner__free(&stream->scanner);
}
