/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Puts rows that come roughly in order of id into order. A row waits in the slot
 * of its id until one comes whose id is WINDOW_ROWS greater, so ids may have gaps.
 * A row that is later than that passes straight through.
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
