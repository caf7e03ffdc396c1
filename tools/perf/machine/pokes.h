/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Bytes of code that were written at run time. NULL is an empty set. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct pokes;

/* Copies *@pokes first if it is shared. 0 or -ENOMEM. */
int pokes__write(struct pokes **pokes, uint64_t address, const uint8_t *bytes, size_t size);
/*
 * Lays the pokes over @bytes, of which the first @known hold the file's.
 * Returns how many are known now, up to the first hole.
 */
size_t pokes__overlay(const struct pokes *pokes, uint64_t address, uint8_t *bytes, size_t known,
		      size_t size);
struct pokes *pokes__share(struct pokes *pokes);
void pokes__release(struct pokes *pokes);
