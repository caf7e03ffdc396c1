/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Guesses how many branches a piece of PT holds, from its packets alone. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Sums over the pieces so far. Start with zeros. */
struct pt_density {
	double bytes, branches;
};

/* Adds the packets from the piece's first PSB up to its end, or to the first bad one. */
void pt_density__add(struct pt_density *density, const uint8_t *bytes, size_t size);
