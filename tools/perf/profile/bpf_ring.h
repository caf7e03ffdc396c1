/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A profile ring for stock kernels: a BPF program that samples into an array.
 * It needs no daemon, because its maps and its links to the clock events are
 * pinned in a BPF file system of its own, mounted at BPF_RING_FOLDER.
 */
#pragma once

#include "base/proc.h"
#include "profile/profile.h"

#define BPF_RING_FOLDER "/run/perf-db-profile"

struct bpf_ring;

struct bpf_ring_options {
	struct pids pids; /* without duplicates; if empty, every CPU is sampled */
	uint32_t rate; /* samples for each second of CPU time; at least 1 */
	uint32_t size; /* in samples; at least 1 */
};

/* A failure leaves nothing behind. */
int bpf_ring__start(const struct bpf_ring_options *options, struct error *error);
bool bpf_ring__exists(void);
int bpf_ring__stop(struct error *error);

/* Waits until no other process has the ring open. */
int bpf_ring__open(struct bpf_ring **opened, struct error *error);
/* @ring may be NULL. */
void bpf_ring__close(struct bpf_ring *ring);
/* Copies the unread samples. They stay in the ring until bpf_ring__consume(). */
int bpf_ring__peek(struct bpf_ring *ring, struct profile *profile);
/* Drops all that was in the ring when it was opened. */
void bpf_ring__consume(struct bpf_ring *ring);
