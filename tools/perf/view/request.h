/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A question from the page, in a form that can be sent to a worker as it is. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vector.h"

/* Keys and values in turn, each ending with a NUL. All zeros is an empty one. */
struct request {
	char *items;
	size_t count, capacity;
};

/* The body of a POST is the value of this key, which no query string can have. */
#define REQUEST_BODY ""
/* What a function returns for a parameter that makes no sense. */
#define BAD_REQUEST (-EDOM)

int request__add(struct request *request, const char *key, const char *value);
/* The first value of @key that comes after the value @after, which may be NULL. NULL if none. */
const char *request__next(const struct request *request, const char *key, const char *after);

static inline const char *request__text(const struct request *request, const char *key)
{
	return request__next(request, key, NULL);
}

#define request__for_each(value, request, key)                       \
	for (const char *value = request__text(request, key); value; \
	     value = request__next(request, key, value))

bool request__flag(const struct request *request, const char *key);
/* Leaves *@number as it is if the request lacks @key. */
int request__number(const struct request *request, const char *key, double least, double most,
		    double *number, struct error *error);
int request__integer(const struct request *request, const char *key, int64_t least, int64_t most,
		     int64_t *integer, struct error *error);
