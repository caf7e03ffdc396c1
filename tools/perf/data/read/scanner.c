// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Records have no checksum and no sync mark, so a record's size is trusted when a
 * header of a known type follows the record. If none does, either the size is
 * wrong, or what follows is damaged or of a new type. To decide, the scanner
 * searches the record for a chain: plausible headers, each of whose size leads to
 * the next. If it finds one, the record really ends where the chain starts.
 *
 * Each header of a chain adds to its evidence, a score. Weak evidence is enough
 * at an aligned offset in data that is already known to be damaged. Anywhere else
 * a false match would cut a good record short, and ordinary fields (a pid, or the
 * upper half of a low address) can look like a type, so it must be strong.
 */
#include "data/read/scanner.h"

#include <assert.h>

#include "base/interrupt.h"

#define WINDOW_SIZE (256 << 10)
#define SHORT_READ_SIZE 4096
#define LARGE_SAMPLE_SIZE 4096
/* A header, and the word after it, where a payload's size is. */
#define PEEK_SIZE 16
#define SMALL_RECORD_SIZE 512
#define WEAK_EVIDENCE 2
#define STRONG_EVIDENCE 8

/* What kind of bytes a search for a record is looking through. */
enum search_area {
	AFTER_DAMAGE, /* bytes that are known not to be a record */
	IN_RECORD, /* a record whose size is in doubt */
	IN_TRACE, /* the same, where it is an AUXTRACE record with its trace data */
};

/* How far a record claims to reach. */
struct record_extent {
	struct perf_event_header header;
	uint64_t payload_size;
};

static inline bool in_window(const struct scanner *scanner, uint64_t at, size_t size)
{
	return at >= scanner->window_start &&
	       at + size <= scanner->window_start + scanner->window_size;
}

static void fill_window(struct scanner *scanner, uint64_t at, size_t wanted)
{
	assert(wanted <= WINDOW_SIZE);
	scanner->window_start = at;
	scanner->window_size = min(wanted, scanner->end - at);
	if (!scanner->err)
		scanner->err = source__read(scanner->source, at, scanner->window,
					    scanner->window_size);
	if (interrupted())
		scanner->err = -EINTR;
}

static void move_window(struct scanner *scanner, uint64_t at, size_t size)
{
	/* After skipping trace data, read little: more trace data probably follows soon. */
	fill_window(scanner, at,
		    in_window(scanner, at, 0) ? WINDOW_SIZE : max(size, SHORT_READ_SIZE));
}

/* The @size bytes at @at, valid until the window moves. */
static inline const uint8_t *view(struct scanner *scanner, uint64_t at, size_t size)
{
	if (unlikely(!in_window(scanner, at, size)))
		move_window(scanner, at, size);
	return scanner->window + (at - scanner->window_start);
}

/* Reads the header at @at without moving the window. */
static inline struct record_extent peek(struct scanner *scanner, uint64_t at)
{
	uint8_t bytes[PEEK_SIZE] = { 0 };
	struct cursor cursor = { bytes, sizeof(bytes), scanner->swapped, false };
	struct record_extent extent = { 0 };

	if (likely(in_window(scanner, at, PEEK_SIZE)))
		cursor.at = scanner->window + (at - scanner->window_start);
	else if (!scanner->err)
		scanner->err = source__read(scanner->source, at, bytes,
					    min(PEEK_SIZE, scanner->end - at));
	extent.header = record_header__read(&cursor);
	if (likely(extent.header.type < TOOL_ATTR))
		return extent;
	if (extent.header.type == TOOL_AUXTRACE && !(extent.header.size % 8))
		extent.payload_size = cursor__u64(&cursor);
	else if (extent.header.type == TOOL_TRACING_DATA && extent.header.size <= PEEK_SIZE)
		extent.payload_size = cursor__u32(&cursor);
	else if (record_type__is_simpleperf(extent.header.type))
		extent.payload_size = (uint64_t)extent.header.misc << 16;
	extent.payload_size = min(extent.payload_size, scanner->end); /* so that no sum overflows */
	return extent;
}

static inline bool can_end_at(struct scanner *scanner, uint64_t at)
{
	if (at > scanner->end)
		return false;
	return scanner->end - at < RECORD_HEADER_SIZE ||
	       record_header__is_plausible(peek(scanner, at).header);
}

/* Scores how likely @header is to be real. Random bytes seldom have a CPU mode or a small size. */
static int evidence_of(struct perf_event_header header)
{
	bool has_mode = header.type == PERF_RECORD_SAMPLE || header.type == PERF_RECORD_MMAP ||
			header.type == PERF_RECORD_MMAP2;

	if (!record_header__is_plausible(header))
		return 0;
	if (has_mode && header.misc & PERF_RECORD_MISC_CPUMODE_MASK)
		return STRONG_EVIDENCE / 2;
	return header.size <= SMALL_RECORD_SIZE || header.type >= TOOL_FEATURE ||
	       header.type == RECORD_TYPE_DEFERRED_CALLCHAIN;
}

/*
 * Whether a chain starts at @at that has the @wanted evidence. A chain that stops exactly at the
 * end of the data counts too, if it has at least @fewest records.
 */
static bool starts_chain(struct scanner *scanner, uint64_t at, int wanted, int fewest)
{
	for (; wanted > 0 && at < scanner->end; fewest--) {
		struct record_extent extent = peek(scanner, at);
		int evidence = evidence_of(extent.header);

		if (!evidence)
			return false;
		wanted -= evidence;
		at += extent.header.size + extent.payload_size;
	}
	return wanted <= 0 || (at == scanner->end && fewest <= 0);
}

static bool starts_record(struct scanner *scanner, uint64_t at, enum search_area area)
{
	bool aligned = !((at - scanner->at) % 8);

	if (area == IN_TRACE)
		return aligned && starts_chain(scanner, at, STRONG_EVIDENCE, 2);
	if (area == AFTER_DAMAGE && aligned)
		return starts_chain(scanner, at, WEAK_EVIDENCE, 1);
	return starts_chain(scanner, at, STRONG_EVIDENCE, 1);
}

/* The position of the first record in [@at, @limit), or @limit if there is none. */
static uint64_t search(struct scanner *scanner, uint64_t at, uint64_t limit, enum search_area area)
{
	for (; at < limit && !scanner->err; at++) {
		view(scanner, at, min(PEEK_SIZE, scanner->end - at));
		if (starts_record(scanner, at, area))
			return at;
	}
	return limit;
}

/* Where a record with a doubtful size ends. */
static uint64_t find_end(struct scanner *scanner, const struct record_extent *extent)
{
	uint64_t claimed = scanner->at + extent->header.size + extent->payload_size;
	uint64_t limit = min(claimed, scanner->end);
	uint64_t found = search(scanner, scanner->at + RECORD_HEADER_SIZE, limit,
				extent->header.type == TOOL_AUXTRACE ? IN_TRACE : IN_RECORD);

	if (found < limit)
		source__damaged(scanner->source, scanner->at, "a record has a wrong size");
	else if (claimed > limit)
		source__damaged(scanner->source, scanner->at, "cut short in the record");
	return found;
}

/* After "perf record -o - 2>&1", lines of text lie between the records. That is not damage. */
static bool skip_text_lines(struct scanner *scanner)
{
	for (uint64_t at = scanner->at; at < scanner->end && !scanner->err;) {
		uint8_t byte = *view(scanner, at++, 1);

		if (byte < ' ' && byte != '\n' && byte != '\t')
			break;
		if (byte == '\n' && can_end_at(scanner, at)) {
			scanner->at = at;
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

/* False, with no effect, if the sample's size is in doubt. */
static bool take_sample_head(struct scanner *scanner, struct perf_event_header header,
			     struct raw_record *raw)
{
	uint64_t start = scanner->at, end = start + header.size;

	if (end + PEEK_SIZE > scanner->end)
		return false;
	memcpy(scanner->sample_head, view(scanner, start + RECORD_HEADER_SIZE, SAMPLE_HEAD_SIZE),
	       SAMPLE_HEAD_SIZE);
	if (!in_window(scanner, end, RECORD_HEADER_SIZE + SAMPLE_HEAD_SIZE))
		fill_window(scanner, end, RECORD_HEADER_SIZE + SAMPLE_HEAD_SIZE);
	if (!can_end_at(scanner, end))
		return false;
	scanner->at = end;
	scanner->payload_size = 0;
	*raw = (struct raw_record){
		.body = scanner->sample_head,
		.position = start,
		.type = header.type,
		.misc = header.misc,
		.size = SAMPLE_HEAD_SIZE,
		.unread_size = header.size - RECORD_HEADER_SIZE - SAMPLE_HEAD_SIZE,
		.swapped = scanner->swapped,
	};
	return true;
}

/* Advances by one record, or past bytes that are not one; then it returns false. */
static bool take_record(struct scanner *scanner, struct raw_record *raw)
{
	uint64_t start = scanner->at, end;
	struct record_extent extent;
	size_t size;

	if (unlikely(scanner->end - start < RECORD_HEADER_SIZE)) {
		/* No little-endian record begins with a zero byte, so a zero is padding. */
		if (scanner->swapped || *view(scanner, start, 1))
			source__damaged(scanner->source, start, "cut short in the record");
		scanner->at = scanner->end;
		return false;
	}
	extent = peek(scanner, start);
	if (unlikely(!record_header__is_possible(extent.header))) {
		if (skip_text_lines(scanner))
			return false;
		source__damaged(scanner->source, start, "unrecognised bytes in place of a record");
		scanner->at = search(scanner, start + 1, scanner->end, AFTER_DAMAGE);
		return false;
	}
	if (unlikely(extent.header.size >= LARGE_SAMPLE_SIZE) &&
	    extent.header.type == PERF_RECORD_SAMPLE &&
	    take_sample_head(scanner, extent.header, raw))
		return true;
	end = start + extent.header.size + extent.payload_size;
	if (likely(can_end_at(scanner, end))) {
		scanner->at = end;
	} else {
		scanner->at = find_end(scanner, &extent);
		if (end > scanner->end && scanner->at == scanner->end &&
		    !is_useful_in_part(extent.header.type))
			return false;
	}
	size = min(extent.header.size, scanner->at - start);
	scanner->payload_size = scanner->at - start - size;
	*raw = (struct raw_record){
		.body = view(scanner, start, size) + RECORD_HEADER_SIZE,
		.position = start,
		.type = extent.header.type,
		.misc = extent.header.misc,
		.size = size - RECORD_HEADER_SIZE,
		.swapped = scanner->swapped,
	};
	return true;
}

int scanner__next(struct scanner *scanner, struct raw_record *raw)
{
	if (unlikely(!scanner->window) && scanner->at < scanner->end) {
		scanner->window = calloc(1, min(WINDOW_SIZE, scanner->end - scanner->at));
		if (!scanner->window)
			return -ENOMEM;
	}
	while (scanner->at < scanner->end && !scanner->err)
		if (take_record(scanner, raw))
			return scanner->err ? scanner->err : 1;
	return scanner->err;
}

void scanner__free(struct scanner *scanner)
{
	free(scanner->window);
	scanner->window = NULL;
	scanner->window_size = 0;
}
