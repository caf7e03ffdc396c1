/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The values that options take, as people type them: keywords and units in any case, and spaces
 * around a value or before its unit. Functions that return an int return 0 or -EINVAL.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool parse__is_keyword(const char *text, const char *keyword);
/* A whole decimal number within the bounds. It may have commas between thousands. */
int parse__number(const char *text, uint64_t least, uint64_t most, uint64_t *number);
/* A count, or a time with its unit, such as "1.5ms", which becomes nanoseconds. */
int parse__count_or_time(const char *text, int64_t *amount, bool *is_time);
/* A time with its unit, or a number of units of @unit nanoseconds. */
int parse__duration(const char *text, uint64_t unit, uint64_t *nanoseconds);
/* "2.5" or "2.5%"; not negative. */
int parse__percent(const char *text, double *percent);
/* "START,END" in seconds, as "perf script" prints them. A bound that is left out becomes 0. */
int parse__time_range(const char *text, uint64_t *from, uint64_t *to);
