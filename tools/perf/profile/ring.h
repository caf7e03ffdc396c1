/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The profile ring, whichever back end provides it: the BPF ring if one has been
 * started, and otherwise the kernel's own ring where there is one.
 */
#pragma once

#include "profile/bpf_ring.h"

/* A read in progress. All zeros is none. */
struct profile_reader {
	struct bpf_ring *bpf; /* locked until the reader is closed; NULL for the kernel's ring */
};

/* The kernel's ring always samples, so starting or stopping it only empties it. */
int profile_ring__start(const struct bpf_ring_options *options, bool wants_bpf,
			struct error *error);
int profile_ring__stop(struct error *error);
int profile_ring__reset(struct error *error);

/* Adds the unread samples to @profile. Close the reader whatever this returns. */
int profile_reader__read(struct profile_reader *reader, struct profile *profile,
			 struct error *error);
/*
 * Unless @delivered, the BPF ring keeps the samples for the next read. The
 * kernel's ring cannot: reading it has already consumed them.
 */
void profile_reader__close(struct profile_reader *reader, bool delivered);
