// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A block compares the program's memory with the bytes that it was made from. That is
 * not enough, since a decoder knows only the bytes that were sent last: code may change
 * and change back, and another block or thread send the version in between. So we keep a
 * copy of what was sent, with a version for each line of it, which blocks check too.
 */
#include "engine/code/generated.h"

#include "engine/core/log.h"

#define LINE_SIZE 64
#define LINES (PAGE_SIZE / LINE_SIZE)
#define NOT_EXECUTABLE 1 /* in a version, which therefore counts in twos */
#define BUCKETS 4096
#define PAGES_PER_MAPPING 256

_Static_assert(GENERATED_BLOCK_MAX <= LINE_SIZE, "a block must lie in at most two lines");

/* It is never freed, since blocks of any thread may point at it. */
struct sent_page {
	uint64_t start;
	struct sent_page *next; /* in its bucket */
	uint32_t versions[LINES];
	uint64_t known[LINES]; /* a bit for each valid byte of @bytes */
	uint8_t bytes[PAGE_SIZE];
};

static struct sent_page *buckets[BUCKETS], *spare_pages;
static unsigned int spare_count;

static struct sent_page **bucket_of(uint64_t address)
{
	return &buckets[address / PAGE_SIZE % BUCKETS];
}

static struct sent_page *get_page(uint64_t address)
{
	struct sent_page **bucket = bucket_of(address), *page;

	for (page = *bucket; page; page = page->next)
		if (page->start == page_down(address))
			return page;
	if (!spare_count) {
		spare_pages = memory__map(PAGES_PER_MAPPING * sizeof(*page));
		if (!spare_pages)
			return NULL;
		spare_count = PAGES_PER_MAPPING;
	}
	page = &spare_pages[--spare_count];
	page->start = page_down(address);
	page->next = *bucket;
	*bucket = page;
	return page;
}

/* Returns whether the recorder lacks this byte. */
static bool note_byte(struct sent_page *page, unsigned int at, uint8_t byte)
{
	uint64_t bit = 1UL << at % LINE_SIZE;
	bool known = page->known[at / LINE_SIZE] & bit;

	if (known && page->bytes[at] == byte)
		return false;
	if (known)
		page->versions[at / LINE_SIZE] += 2;
	page->known[at / LINE_SIZE] |= bit;
	page->bytes[at] = byte;
	return true;
}

static void emit_jump_if_different(struct emitter *out, uint32_t stale)
{
	emit(out, "\x0f\x85"); /* jne */
	emit_relative(out, out->cache->code + stale);
}

static void emit_version_check(struct emitter *out, const uint32_t *version, uint32_t stale)
{
	emit_constant(out, RCX, (uint64_t)version);
	emit(out, "\x81\x39"); /* cmpl $version, (%rcx) */
	emit_32(out, *version);
	emit_jump_if_different(out, stale);
}

static void emit_bytes_check(struct emitter *out, const uint8_t *bytes, unsigned int size,
			     uint32_t stale)
{
	/* Java sets this flag for a moment, to find out what CPU it has. */
	bool must_align = out->thread->registers.rflags & FLAG_ALIGNMENT_CHECK;
	unsigned int step = must_align || size < sizeof(uint32_t) ? 1 : sizeof(uint32_t);

	emit_constant(out, RCX, out->pc);
	for (unsigned int done = 0; done < size; done += step) {
		unsigned int at = min(done, size - step);

		emit_8(out, step == 1 ? 0x80 : 0x81); /* cmp $bytes, at(%rcx) */
		emit_8(out, 0x79);
		emit_8(out, at);
		memcpy(out->next, bytes + at, sizeof(uint32_t));
		out->next += step;
		emit_jump_if_different(out, stale);
	}
}

static void emit_check(struct emitter *out, const uint8_t *bytes, unsigned int size,
		       const uint32_t *first_version, const uint32_t *last_version)
{
	uint32_t stale = emit__exit_stub(
		out, (struct exit){ .pc = out->pc, .link = emit__offset(out), .kind = EXIT_STALE });

	emit_spills(out, SPILLED_RAX | SPILLED_RCX);
	emit(out, "\x9f" /* lahf */
		  "\x0f\x90\xc0"); /* seto %al */
	out->spills |= SPILLED_FLAGS;
	emit__point(out, out->pc, RECOVER_NOTHING, 0);
	/* The versions come first, since the bytes may no longer be mapped. */
	emit_version_check(out, first_version, stale);
	if (last_version != first_version)
		emit_version_check(out, last_version, stale);
	emit_bytes_check(out, bytes, size, stale);
	emit(out, "\x3c\x81" /* cmp $-127, %al: overflows if al is 1 */
		  "\x9e"); /* sahf */
	out->spills &= ~SPILLED_FLAGS;
	emit__point(out, out->pc, RECOVER_NOTHING, 0);
	emit_restores(out, SPILLED_RAX | SPILLED_RCX);
}

bool generated__begin_block(struct emitter *out, const uint8_t *bytes, unsigned int size)
{
	uint64_t first = out->pc, last = first + size - 1;
	struct sent_page *first_page = get_page(first), *last_page = get_page(last);
	struct engine_message message = { .type = ENGINE_CODE,
					  .payload_size = size,
					  .value = first };

	if (!first_page || !last_page)
		return false;
	/* The copy stands for what the recorder has under the pid of the memory's first owner. */
	if (out->thread->process->shares_memory)
		message.number = 1;
	else
		for (uint64_t at = first; at <= last; at++)
			message.number |= note_byte(at < last_page->start ? first_page : last_page,
						    at % PAGE_SIZE, bytes[at - first]);
	log__post(out->thread, message, bytes);
	emit_check(out, bytes, size, &first_page->versions[first % PAGE_SIZE / LINE_SIZE],
		   &last_page->versions[last % PAGE_SIZE / LINE_SIZE]);
	out->cache->has_generated_code = true;
	return true;
}

enum page_change { FORGET, FORBID, ALLOW };

static void change_page(struct sent_page *page, enum page_change change)
{
	for (unsigned int line = 0; line < LINES; line++) {
		uint32_t version = page->versions[line] & ~NOT_EXECUTABLE;

		if (change == FORGET) {
			page->known[line] = 0;
			version += 2;
		}
		page->versions[line] = change == FORBID ? version | NOT_EXECUTABLE : version;
	}
}

static void change_range(uint64_t start, uint64_t end, enum page_change change)
{
	for (uint64_t at = start; at < min(end, start + BUCKETS * PAGE_SIZE); at += PAGE_SIZE)
		for (struct sent_page *page = *bucket_of(at); page; page = page->next)
			if (page->start >= start && page->start < end)
				change_page(page, change);
}

void generated__forget(uint64_t start, uint64_t end)
{
	change_range(start, end, FORGET);
}

void generated__set_executable(uint64_t start, uint64_t end, bool executable)
{
	change_range(start, end, executable ? ALLOW : FORBID);
}
