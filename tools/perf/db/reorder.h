/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Sorts rows that come roughly in order of id. The "window" has a slot for each of
 * WINDOW_ROWS consecutive ids. A row with a higher id moves the window up, which
 * delivers the rows that drop out of it; so ids may have gaps. A row whose id is
 * below the window is delivered at once, out of order.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define WINDOW_ROWS (1 << 16)

struct reorder;

typedef int reorder_consumer(void *context, const int64_t *rows, size_t count);

struct reorder *reorder__new(size_t arity, reorder_consumer *consume, void *context);
/* row[0] is the id, which is not negative. -EEXIST if a row of that id is waiting. */
int reorder__add(struct reorder *window, const int64_t *row);
int reorder__flush(struct reorder *window);
void reorder__free(struct reorder *window);
