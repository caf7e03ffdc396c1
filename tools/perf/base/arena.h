/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Memory for many small objects that die together. All zeros is an empty arena. */
#pragma once

#include <stddef.h>

struct arena {
	struct arena_block *newest; /* NULL until the first allocation */
	size_t used, size; /* bytes of the newest block; used <= size */
};

/* Zeroed and aligned to 8 bytes; NULL when out of memory. */
void *arena__alloc(struct arena *arena, size_t size);
/* A copy with a NUL after it. */
char *arena__copy(struct arena *arena, const void *bytes, size_t size);
/* The same, through text__from_bytes(). */
char *arena__text(struct arena *arena, const void *bytes, size_t size);
void arena__free(struct arena *arena);
