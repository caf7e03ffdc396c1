/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A profile: the samples that were read from a ring or a dump, on their way into a recording. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/vector.h"
#include "data/read/recording.h"
#include "profile/bpf_layout.h"

/* All zeros is an empty one. */
struct profile {
	VECTOR(struct profile_sample) samples; /* in any order */
	uint64_t overwritten; /* samples that the ring dropped before they were read */
	uint64_t period; /* nanoseconds between samples; 0 if unknown */
	bool imported; /* from another machine, so /proc says nothing about it */
	char *saved_maps; /* what maps__print() gave when sampling began, or NULL */
};

void profile__free(struct profile *profile);

/*
 * Sorts the samples by time, and makes a temporary recording of them, with the names and maps
 * of their processes. Messages call it @name.
 */
int profile__open_recording(struct profile *profile, const char *name, struct recording **recording,
			    struct error *error);
