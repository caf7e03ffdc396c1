// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A longjmp looks just like a switch to another coroutine, so some of these calls have ended.
 * The program soon reuses their stack, and the changed words there give them away.
 */
#include "engine/suspended.h"

#include "engine/core/user.h"

#define BUCKETS 4096
/* A coroutine may go on a little above where it was left: in the caller of the switch, say. */
#define RESUME_DISTANCE_MAX 256

/* The calls of one coroutine are in one list, outermost first. */
struct suspended_call {
	struct watched_call call;
	uint64_t key;
	uint64_t top_word; /* what the key pointed to */
	bool is_window;
	struct suspended_call *next;
};

/* Under engine.lock. */
static struct suspended_call pool[SUSPENDED_CALLS_MAX], *freed, *buckets[BUCKETS];
static unsigned int count, ever_used, next_to_sweep;

static struct suspended_call **bucket_of(uint64_t key)
{
	return &buckets[(key / RESUME_DISTANCE_MAX * 0x9e3779b97f4a7c15UL >> 32) % BUCKETS];
}

static struct suspended_call *allocate(void)
{
	struct suspended_call *entry = freed ?: &pool[ever_used++];

	freed = entry->next;
	__atomic_store_n(&count, count + 1, __ATOMIC_RELAXED);
	return entry;
}

static void release(struct suspended_call **link)
{
	struct suspended_call *entry = *link;

	*link = entry->next;
	entry->next = freed;
	freed = entry;
	__atomic_store_n(&count, count - 1, __ATOMIC_RELAXED);
}

/* Moves the calls to @watch, or drops them if that is NULL. */
static void remove_calls(uint64_t key, struct watch *watch)
{
	for (struct suspended_call **link = bucket_of(key); *link;) {
		if ((*link)->key != key) {
			link = &(*link)->next;
			continue;
		}
		if (watch) {
			watch->calls[watch->depth++] = (*link)->call;
			if ((*link)->is_window)
				watch->window_depth = watch->depth;
		}
		release(link);
	}
}

static bool holds(uint64_t address, uint64_t expected)
{
	uint64_t word;

	return user__read(&word, address, sizeof(word)) && word == expected;
}

static bool is_intact(const struct suspended_call *entry)
{
	return holds(entry->key, entry->top_word) && holds(entry->call.rsp, entry->call.return_pc);
}

static void drop_ended_calls(struct suspended_call **link)
{
	while (*link) {
		if ((*link)->call.goroutine || is_intact(*link))
			link = &(*link)->next;
		else
			release(link);
	}
}

bool suspended__add(const struct watch *watch, uint64_t key)
{
	struct suspended_call **bucket = bucket_of(key);
	uint64_t top_word = 0;
	bool has_room;

	user__read(&top_word, key, sizeof(top_word));
	lock__take(&engine.lock);
	remove_calls(key, NULL);
	if (count > SUSPENDED_CALLS_MAX / 2)
		drop_ended_calls(&buckets[next_to_sweep++ % BUCKETS]);
	has_room = count + watch->depth <= SUSPENDED_CALLS_MAX;
	for (unsigned int depth = watch->depth; has_room && depth; depth--) {
		struct suspended_call *entry = allocate();

		*entry = (struct suspended_call){ watch->calls[depth - 1], key, top_word,
						  depth == watch->window_depth, *bucket };
		*bucket = entry;
	}
	lock__release(&engine.lock);
	return has_room;
}

uint64_t suspended__take_goroutine(struct watch *watch, uint64_t goroutine)
{
	if (!__atomic_load_n(&count, __ATOMIC_RELAXED))
		return 0;
	lock__take(&engine.lock);
	remove_calls(goroutine, watch);
	lock__release(&engine.lock);
	return watch->depth ? goroutine : 0;
}

static uint64_t find_key(const struct suspended_call *entry, uint64_t rsp)
{
	for (; entry; entry = entry->next)
		if (rsp - entry->key <= RESUME_DISTANCE_MAX && rsp <= entry->call.rsp &&
		    !entry->call.goroutine && is_intact(entry))
			return entry->key;
	return 0;
}

uint64_t suspended__take_at(struct watch *watch, uint64_t rsp)
{
	uint64_t key;

	if (!__atomic_load_n(&count, __ATOMIC_RELAXED))
		return 0;
	lock__take(&engine.lock);
	key = find_key(*bucket_of(rsp), rsp) ?:
					       find_key(*bucket_of(rsp - RESUME_DISTANCE_MAX), rsp);
	if (key)
		remove_calls(key, watch);
	lock__release(&engine.lock);
	return key;
}
