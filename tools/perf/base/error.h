/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A function that can fail returns 0 or -errno. Where the number alone would
 * not tell a user what to do, it also fills a struct error. -ENOMEM and -EINTR
 * need no message.
 */
#pragma once

#include <errno.h>

#include "base/macros.h"

struct error {
	char message[1024];
};

/* Keeps the first message, which is nearest to the cause. */
void error__describe(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* Appends the text of errno and returns -errno. */
int error__from_errno(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* The message, or the text of @code where none was set. */
const char *error__message(const struct error *error, int code);

/* Evaluates to @code. A macro, so that static analysis sees the failure. */
#define error__set(error, code, ...) (error__describe(error, __VA_ARGS__), (code))

/* One line on standard error, after "perf-db: ", safe for a terminal. */
void notice(const char *format, ...) PRINTF_LIKE(1, 2);
#define warning(...) notice("warning: " __VA_ARGS__)
