// SPDX-License-Identifier: GPL-2.0-or-later
#include "engine/code/routines.h"

#include "engine/core/log.h"

#define CACHE_LINE_SIZE 64
#define PREFETCH_DISTANCE 1024

/*
 * The recorder's core has read these lines of the log, so a store to one would wait for it.
 * There is a time for every few lines, which makes this a cheap place to ask for them early.
 */
static void emit_log_prefetch(struct emitter *out)
{
	for (int ahead = 0; ahead <= LOG_BYTES_PER_TIME; ahead += CACHE_LINE_SIZE) {
		emit(out, "\x41\x0f\x0d\x8b"); /* prefetchw distance(%r11) */
		emit_32(out, PREFETCH_DISTANCE + ahead);
	}
}

/* recover.c relies on this starting with the three stores. */
static void emit_time_routine(struct emitter *out)
{
	struct slots *slots = &out->thread->slots;
	uint8_t *message_due;

	emit_store(out, RCX, &slots->after_time);
	emit_store(out, RAX, &slots->rax);
	emit_store(out, RDX, &slots->rdx);
	emit_log_prefetch(out);
	emit(out, "\x0f\x31"); /* rdtsc */
	emit_log_byte(out, LOG_TIME);
	emit(out, "\x41\x89\x43\x01" /* mov %eax, 1(%r11) */
		  "\x41\x89\x53\x05"); /* mov %edx, 5(%r11) */
	emit_advance(out, LOG_WORD_SIZE);

	emit_load(out, RAX, &slots->head_bias);
	emit_load(out, RDX, &slots->head);
	emit(out, "\x4a\x8d\x04\x18" /* lea (%rax,%r11), %rax */
		  "\x48\x89\x02" /* mov %rax, (%rdx) */
		  "\x41\x8d\x83"); /* lea LOG_BYTES_PER_TIME(%r11), %eax */
	emit_32(out, LOG_BYTES_PER_TIME);
	emit(out, "\xf7\xd0" /* not %eax */
		  "\x89\x05"); /* mov %eax, time_due */
	emit_relative(out, &slots->time_due);

	emit_load(out, RAX, &slots->rax);
	emit_load(out, RDX, &slots->rdx);
	emit_due_check(out, &slots->message_due);
	message_due = emit_short_jump(out, JRCXZ);
	emit(out, "\xff\x25"); /* jmp *after_time */
	emit_relative(out, &slots->after_time);
	emit__land(out, message_due);
	emit_jump(out, cache__stub(out->cache, EXIT_MESSAGE_DUE));
}

void routines__emit(struct thread *thread)
{
	struct cache *cache = &thread->cache;
	struct emitter emitter = { .thread = thread, .cache = cache, .next = cache->code };
	struct emitter *out = &emitter;

	cache->time_routine = emit__offset(out);
	emit_time_routine(out);

	cache->trampoline = emit__offset(out);
	thread->trampoline = out->next;
	emit_load(out, RCX, &thread->registers.general[RCX]);
	emit(out, "\xff\x25"); /* jmp *entry */
	emit_relative(out, &thread->slots.entry);

	cache->exit_routine = emit__offset(out);
	emit_store(out, R11, &thread->registers.general[R11]);
	emit_address(out, R11, thread);
	emit(out, "\xff\x25"); /* jmp *exit */
	emit_relative(out, &thread->slots.exit);

	for (int kind = 0; kind < EXIT_FIXED_COUNT; kind++)
		emit__exit_stub(out, (struct exit){ .kind = kind });
}
