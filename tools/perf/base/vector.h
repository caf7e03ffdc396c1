/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A growing array. All zeros is an empty one. Growth moves the items. */
#pragma once

#include <stdlib.h>

#include "base/macros.h"

#define VECTOR(type)                    \
	struct {                        \
		type *items;            \
		size_t count, capacity; \
	}

int vector__grow(void *items_address, size_t *capacity, size_t wanted, size_t item_size);

/* Makes room for @wanted items in all: 0 or -ENOMEM. */
#define vector__reserve(vector, wanted)                                        \
	(likely((wanted) <= (vector)->capacity) ?                              \
		 0 :                                                           \
		 vector__grow(&(vector)->items, &(vector)->capacity, (wanted), \
			      sizeof(__typeof__(*(vector)->items))))

/* Appends a copy of a value: 0 or -ENOMEM. */
#define vector__push(vector, ...)                        \
	(vector__reserve(vector, (vector)->count + 1) ?: \
		 ((vector)->items[(vector)->count++] = (__VA_ARGS__), 0))

#define vector__last(vector) (&(vector)->items[(vector)->count - 1])

#define vector__for_each(item, vector)                             \
	for (__typeof__(*(vector)->items) *item = (vector)->items; \
	     item && item < (vector)->items + (vector)->count; item++)

#define vector__sort(vector, compare)                                             \
	((vector)->count ? qsort((vector)->items, (vector)->count,                \
				 sizeof(__typeof__(*(vector)->items)), compare) : \
			   (void)0)

#define vector__free(vector) \
	(free((vector)->items), (vector)->items = NULL, (vector)->count = (vector)->capacity = 0)
