/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The code cache holds each decoded block once, by dso and address, for all threads.
 * Each decoding thread reads it through its own view: a direct-mapped table by
 * virtual address, which needs no lock.
 *
 * A generation is a number that names one state of one address space: see
 * thread__code_generation().
 */
#pragma once

#include <pthread.h>

#include "base/arena.h"
#include "base/hash.h"
#include "base/macros.h"
#include "decode/x86/block.h"
#include "machine/machine.h"

#define CODE_VIEW_BITS 15

struct code_cache {
	pthread_mutex_t lock; /* guards blocks and memory */
	struct hash blocks; /* (dso, address) -> struct known_block */
	struct arena memory;
	uint64_t epoch; /* grows when code may have appeared where there was none */
};

struct code_slot {
	uint64_t ip;
	uint64_t generation; /* in which the block is valid; 0 if there was no code at the ip */
	struct block block;
	uint64_t absent_generation,
		absent_epoch; /* when there was no code; valid if generation is 0 */
};

struct code_view {
	struct code_cache *cache;
	const struct thread *thread; /* the traced thread whose addresses are looked up */
	uint64_t generation; /* that thread's, at code_view__look_at() */
	struct code_slot *slots; /* 1 << CODE_VIEW_BITS of them */
};

void code_cache__init(struct code_cache *cache);
void code_cache__free(struct code_cache *cache);

int code_view__init(struct code_view *view, struct code_cache *cache);
void code_view__free(struct code_view *view);
void code_view__look_at(struct code_view *view, const struct thread *thread);
void code_view__fill_slot(struct code_view *view, struct code_slot *slot, uint64_t ip);

/* The block that starts at @ip. The pointer is valid until the next call. */
static inline const struct block *code_view__block(struct code_view *view, uint64_t ip)
{
	struct code_slot *slot =
		&view->slots[(ip + (view->generation << 12)) * 0x9e3779b97f4a7c15ULL >>
			     (64 - CODE_VIEW_BITS)];

	if (unlikely(slot->ip != ip || slot->generation != view->generation))
		code_view__fill_slot(view, slot, ip);
	return &slot->block;
}
