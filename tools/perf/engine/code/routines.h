/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The routines that all blocks share, and the short sequences that write the log. */
#pragma once

#include "engine/code/emit.h"

#define SPILLED_FOR_BRANCH (SPILLED_RCX | SPILLED_R10)
#define JRCXZ 0xe3

/* Writes the routines, at the start of a new cache. */
void routines__emit(struct thread *thread);

static inline void emit_log_byte(struct emitter *out, enum log_tag tag)
{
	if (out->cache->muted)
		return;
	emit(out, "\x41\xc6\x03"); /* movb $tag, (%r11) */
	emit_8(out, tag);
}

static inline void emit_advance(struct emitter *out, uint8_t size)
{
	if (out->cache->muted)
		return;
	emit(out, "\x4d\x8d\x5b"); /* lea size(%r11), %r11 */
	emit_8(out, size);
}

/* Makes rcx 0 if the cursor is past the one in @due: it is the top byte of their difference. */
static inline void emit_due_check(struct emitter *out, const uint32_t *due)
{
	emit(out, "\x8b\x0d"); /* mov due, %ecx */
	emit_relative(out, due);
	emit(out, "\x42\x8d\x0c\x19" /* lea (%rcx,%r11), %ecx */
		  "\x0f\xc9" /* bswap %ecx */
		  "\x0f\xb6\xc9"); /* movzbl %cl, %ecx */
}

/* Returns the end of a short jump, which must lead to emit_time_call(). */
static inline uint8_t *emit_time_check(struct emitter *out)
{
	emit_due_check(out, &out->thread->slots.time_due);
	return emit_short_jump(out, JRCXZ);
}

static inline void emit_time_call(struct emitter *out, const uint8_t *after)
{
	emit_address(out, RCX, after);
	emit_jump(out, out->cache->time_routine);
}
