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

struct window;

typedef int window_consumer(void *context, const int64_t *row);

struct window *window__new(size_t arity, window_consumer *consume, void *context);
/* row[0] is the id, which is not negative. -EEXIST if a row of that id is waiting. */
int window__add(struct window *window, const int64_t *row);
int window__flush(struct window *window);
void window__free(struct window *window);
