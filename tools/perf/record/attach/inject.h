/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts the engine into a stopped process: see abi/attach.h. */
#pragma once

#include "base/error.h"
#include "record/attach/code.h"
#include "record/attach/release.h"

/* The engine's segments, as they lie in memory. */
struct engine_image {
	uint8_t *bytes;
	size_t file_size, memory_size; /* after the first, it is all zeros */
	uint64_t entry;
};

int engine_image__load(struct engine_image *image, const char *path, struct error *error);

struct injection {
	const struct engine_image *image;

	/* The results. */
	struct engine_place place;
	int socket; /* the recorder's end */
};

/* The threads enter the engine once they are let go. After a failure, they are as they were. */
int inject__engine(struct injection *injection, struct target *target,
		   const struct target_code *code, struct error *error);
