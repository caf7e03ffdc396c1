// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Records have no checksum and no sync mark, so a size is believed when a known
 * header stands where it points. If none does, either the size lies or what
 * follows is damaged or new. A search decides: it looks for convincing headers
 * that lead from one to the next. Finding them inside the record means that the
 * record really ends there.
 *
 * Little evidence is needed where a record would be aligned and nothing good can
 * be spoiled. Elsewhere it takes more: a pid, or the top of a low address with
 * the zeros after it, reads as a type.
 */
#include "data/read/frames.h"

#include "base/interrupt.h"

#define WINDOW_SIZE (256 << 10)
#define PAGE 4096
/* A header, and the word after it, where a payload's size is. */
#define PEEK_SIZE 16
#define SMALL_RECORD_SIZE 512
#define WEAK_EVIDENCE 2
#define STRONG_EVIDENCE 8

enum place { IN_RUINS, IN_RECORD, IN_TRACE };

struct record_frame {
	struct perf_event_header header;
	uint64_t payload_size;
};

static inline bool in_window(const struct frames *frames, uint64_t at, size_t size)
{
	return at >= frames->window_start &&
	       at + size <= frames->window_start + frames->window_size;
}

static void move_window(struct frames *frames, uint64_t at, size_t size)
{
	/* After a leap over trace data the next leap is probably near. */
	size_t wanted = in_window(frames, at, 0) ? WINDOW_SIZE : max(size, PAGE);

	frames->window_start = at;
	frames->window_size = min(wanted, frames->end - at);
	frames->failure = frames->failure ?:
					    source__read(frames->source, at, frames->window,
							 frames->window_size);
	if (interrupted())
		frames->failure = -EINTR;
}

static inline const uint8_t *view(struct frames *frames, uint64_t at, size_t size)
{
	if (unlikely(!in_window(frames, at, size)))
		move_window(frames, at, size);
	return frames->window + (at - frames->window_start);
}

static inline struct record_frame peek(struct frames *frames, uint64_t at)
{
	uint8_t bytes[PEEK_SIZE] = { 0 };
	struct cursor cursor = { bytes, sizeof(bytes), frames->swapped, false };
	struct record_frame frame = { 0 };

	if (likely(in_window(frames, at, PEEK_SIZE)))
		cursor.at = frames->window + (at - frames->window_start);
	else if (!frames->failure)
		frames->failure = source__read(frames->source, at, bytes,
					       min(PEEK_SIZE, frames->end - at));
	frame.header = record_header__read(&cursor);
	if (likely(frame.header.type < TOOL_ATTR))
		return frame;
	if (frame.header.type == TOOL_AUXTRACE && !(frame.header.size % 8))
		frame.payload_size = cursor__u64(&cursor);
	else if (frame.header.type == TOOL_TRACING_DATA && frame.header.size <= PEEK_SIZE)
		frame.payload_size = cursor__u32(&cursor);
	else if (record_type__is_simpleperf(frame.header.type))
		frame.payload_size = (uint64_t)frame.header.misc << 16;
	frame.payload_size = min(frame.payload_size, frames->end); /* so that no sum overflows */
	return frame;
}

static inline bool can_end_at(struct frames *frames, uint64_t at)
{
	if (at > frames->end)
		return false;
	return frames->end - at < RECORD_HEADER_SIZE ||
	       record_header__is_convincing(peek(frames, at).header);
}

/* How much a header speaks for being one. Chance seldom gives it a CPU mode, or a small size. */
static int evidence_of(struct perf_event_header header)
{
	bool has_mode = header.type == PERF_RECORD_SAMPLE || header.type == PERF_RECORD_MMAP ||
			header.type == PERF_RECORD_MMAP2;

	if (!record_header__is_convincing(header))
		return 0;
	if (has_mode && header.misc & PERF_RECORD_MISC_CPUMODE_MASK)
		return STRONG_EVIDENCE / 2;
	return header.size <= SMALL_RECORD_SIZE || header.type >= TOOL_FEATURE ||
	       header.type == RECORD_TYPE_DEFERRED_CALLCHAIN;
}

/* Whether the records from @at give the @wanted evidence, or are @fewest and lead to the end. */
static bool starts_chain(struct frames *frames, uint64_t at, int wanted, int fewest)
{
	for (; wanted > 0 && at < frames->end; fewest--) {
		struct record_frame frame = peek(frames, at);
		int evidence = evidence_of(frame.header);

		if (!evidence)
			return false;
		wanted -= evidence;
		at += frame.header.size + frame.payload_size;
	}
	return wanted <= 0 || (at == frames->end && fewest <= 0);
}

static bool starts_record(struct frames *frames, uint64_t at, enum place place)
{
	bool aligned = !((at - frames->at) % 8);

	if (place == IN_TRACE)
		return aligned && starts_chain(frames, at, STRONG_EVIDENCE, 2);
	return starts_chain(frames, at,
			    aligned && place == IN_RUINS ? WEAK_EVIDENCE : STRONG_EVIDENCE, 1);
}

/* The first record that starts from @at on and before @limit, or else @limit. */
static uint64_t search(struct frames *frames, uint64_t at, uint64_t limit, enum place place)
{
	for (; at < limit && !frames->failure; at++) {
		view(frames, at, min(PEEK_SIZE, frames->end - at));
		if (starts_record(frames, at, place))
			return at;
	}
	return limit;
}

/* Where a record with a doubtful size ends. */
static uint64_t find_end(struct frames *frames, const struct record_frame *frame)
{
	uint64_t claimed = frames->at + frame->header.size + frame->payload_size;
	uint64_t limit = min(claimed, frames->end);
	uint64_t found = search(frames, frames->at + RECORD_HEADER_SIZE, limit,
				frame->header.type == TOOL_AUXTRACE ? IN_TRACE : IN_RECORD);

	if (found < limit)
		source__damaged(frames->source, frames->at, "a record has a wrong size");
	else if (claimed > limit)
		source__damaged(frames->source, frames->at, "cut short in the record");
	return found;
}

/* After "perf record -o - 2>&1", lines of text stand between the records. Nothing is lost. */
static bool skip_chatter(struct frames *frames)
{
	for (uint64_t at = frames->at; at < frames->end && !frames->failure;) {
		uint8_t byte = *view(frames, at++, 1);

		if (byte < ' ' && byte != '\n' && byte != '\t')
			break;
		if (byte == '\n' && can_end_at(frames, at)) {
			frames->at = at;
			return true;
		}
	}
	return false;
}

/* Of a record that is cut short, only trace data and compressed records are worth having. */
static bool is_useful_in_part(uint32_t type)
{
	return type == TOOL_AUXTRACE || type == TOOL_COMPRESSED || type == TOOL_COMPRESSED2;
}

static bool take_record(struct frames *frames, struct raw_record *raw)
{
	uint64_t start = frames->at, end;
	struct record_frame frame;
	size_t size;

	if (unlikely(frames->end - start < RECORD_HEADER_SIZE)) {
		/* No little-endian record begins with a zero: that is padding. */
		if (frames->swapped || *view(frames, start, 1))
			source__damaged(frames->source, start, "cut short in the record");
		frames->at = frames->end;
		return false;
	}
	frame = peek(frames, start);
	if (unlikely(!record_header__is_sane(frame.header))) {
		if (skip_chatter(frames))
			return false;
		source__damaged(frames->source, start, "bytes that are no record");
		frames->at = search(frames, start + 1, frames->end, IN_RUINS);
		return false;
	}
	end = start + frame.header.size + frame.payload_size;
	if (likely(can_end_at(frames, end))) {
		frames->at = end;
	} else {
		frames->at = find_end(frames, &frame);
		if (end > frames->end && frames->at == frames->end &&
		    !is_useful_in_part(frame.header.type))
			return false;
	}
	size = min(frame.header.size, frames->at - start);
	frames->payload_size = frames->at - start - size;
	*raw = (struct raw_record){
		.body = view(frames, start, size) + RECORD_HEADER_SIZE,
		.position = start,
		.type = frame.header.type,
		.misc = frame.header.misc,
		.size = size - RECORD_HEADER_SIZE,
		.swapped = frames->swapped,
	};
	return true;
}

int frames__next(struct frames *frames, struct raw_record *raw)
{
	if (unlikely(!frames->window) && frames->at < frames->end) {
		frames->window = calloc(1, min(WINDOW_SIZE, frames->end - frames->at));
		if (!frames->window)
			return -ENOMEM;
	}
	while (frames->at < frames->end && !frames->failure)
		if (take_record(frames, raw))
			return frames->failure ?: 1;
	return frames->failure;
}

void frames__free(struct frames *frames)
{
	free(frames->window);
	frames->window = NULL;
	frames->window_size = 0;
}
