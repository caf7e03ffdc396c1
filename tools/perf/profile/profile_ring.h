/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The always-on profile: a BPF program that samples into a ring. What keeps it
 * alive without a daemon is a BPF file system of its own, in which the maps and
 * the links to the clock events are pinned.
 */
#pragma once

#include "profile/profile.h"

#define PROFILE_RING_FOLDER "/run/perf-db-profile"

struct profile_ring;

struct profile_ring_options {
	const pid_t *pids; /* none: every CPU */
	size_t pid_count;
	uint32_t rate; /* samples a second of CPU time */
	uint32_t size; /* samples */
};

/* It starts whole or not at all. */
int profile_ring__start(const struct profile_ring_options *options, struct error *error);
bool profile_ring__running(void);
int profile_ring__stop(struct error *error);

/* Waits until no other process has the ring open. */
int profile_ring__open(struct profile_ring **opened, struct error *error);
void profile_ring__close(struct profile_ring *ring);
/* Copies the unread samples. They stay in the ring until profile_ring__consume(). */
int profile_ring__peek(struct profile_ring *ring, struct profile *profile);
/* Drops all that was in the ring when it was opened. */
void profile_ring__consume(struct profile_ring *ring);
