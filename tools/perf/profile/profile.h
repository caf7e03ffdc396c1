/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The samples of a profile ring, from any of its three sources, and their way into a perf.data. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/vector.h"
#include "profile/profile_layout.h"

/* All zeros is an empty one. */
struct profile {
	VECTOR(struct profile_sample) samples;
	uint64_t overwritten;
	uint64_t period; /* nanoseconds between samples; 0 if unknown */
	bool imported; /* from another machine, so /proc says nothing about it */
	char *saved_maps; /* profile__print_maps() of when sampling began, or NULL */
};

void profile__free(struct profile *profile);

/* Appends the executable mappings of a process: the lines of /proc/PID/maps, each after "PID ". */
void profile__print_maps(FILE *out, pid_t pid);
/* Sorts the samples by time, and writes them with the names and maps of their processes. */
int profile__write(struct profile *profile, int fd);

/* A saved /proc/system_profile of the CRIS port. @path may be "-". */
int profile__import_cris(struct profile *profile, const char *path, struct error *error);

/* The ring of a kernel with CONFIG_SYSTEM_PROFILE, which always samples. */
#define SYSTEM_PROFILE "/proc/system_profile"

bool system_profile__exists(void);
int system_profile__drain(struct profile *profile, struct error *error);
int system_profile__reset(struct error *error);
