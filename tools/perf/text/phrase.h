/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A short text that is built piece by piece, in a fixed buffer. */
#pragma once

#include <stddef.h>

#include "base/macros.h"

struct phrase {
	size_t size; /* of the text, without its NUL; less than sizeof(text) */
	char text[2048]; /* long enough for 64 registers */
};

void phrase__clear(struct phrase *phrase);
/* Appends to the text. What does not fit is cut off. */
void phrase__add(struct phrase *phrase, const char *format, ...) PRINTF_LIKE(2, 3);
