/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Takes rows in any order of id, and delivers them in "ranges". Within a range the
 * ids ascend, and no id of another range lies between two of them. That is enough
 * for a b-tree, whose leaves may be written in any order.
 *
 * Most rows come roughly in order, so they wait in a "window" that has a slot for
 * each of WINDOW_ROWS consecutive ids. A row with a higher id moves the window up,
 * by whole "segments" of ids. A segment that leaves the window with all its rows is
 * delivered at once. One that lacks some, such as the calls that are still open, is
 * set aside, and so are the late rows that fill it. Those are sorted at the end.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WINDOW_ROWS (1 << 16)

struct reorder;

/* @new_range is false if the rows continue the range of those that were delivered last. */
typedef int reorder_consumer(void *context, const int64_t *rows, size_t count, bool new_range);

/* @folder is for scratch files, and must outlive the result. */
struct reorder *reorder__new(size_t arity, const char *folder, reorder_consumer *consume,
			     void *context);
/* row[0] is the id, which is not negative. */
int reorder__add(struct reorder *window, const int64_t *row);
/* Delivers all that is left. No row may be added afterwards. */
int reorder__flush(struct reorder *window);
/* The id that came twice, once one of those two has returned -EEXIST. */
int64_t reorder__duplicate(const struct reorder *window);
void reorder__free(struct reorder *window);
