/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Each block is decoded once, and kept by dso and address for all threads. In
 * front of that, each decoding thread has a view: a table by run-time address
 * that needs no lock, so that the hot loop is a hash and two compares.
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
	pthread_mutex_t lock;
	struct hash blocks;
	struct arena memory;
	uint64_t epoch; /* grows when code may have appeared where there was none */
};

struct code_slot {
	uint64_t ip, generation;
	struct block block;
	uint64_t absent_in, absent_at; /* the generation and epoch that had no code here */
};

struct code_view {
	struct code_cache *cache;
	const struct thread *thread;
	uint64_t generation;
	struct code_slot *slots;
};

void code_cache__init(struct code_cache *cache);
void code_cache__free(struct code_cache *cache);

int code_view__init(struct code_view *view, struct code_cache *cache);
void code_view__free(struct code_view *view);
void code_view__look_at(struct code_view *view, const struct thread *thread);
void code_view__fill_slot(struct code_view *view, struct code_slot *slot, uint64_t ip);

/* The block lasts until the next call. */
static inline const struct block *code_view__block(struct code_view *view, uint64_t ip)
{
	struct code_slot *slot =
		&view->slots[(ip + (view->generation << 12)) * 0x9e3779b97f4a7c15ULL >>
			     (64 - CODE_VIEW_BITS)];

	if (unlikely(slot->ip != ip || slot->generation != view->generation))
		code_view__fill_slot(view, slot, ip);
	return &slot->block;
}
