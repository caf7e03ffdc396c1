/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A poke is a write to code at run time, as in the kernel's text_poke(). NULL is an empty set. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pokes;

/* Copies *@pokes first if it is shared. 0 or -ENOMEM. */
int pokes__write(struct pokes **pokes, uint64_t address, const uint8_t *bytes, size_t size);
/*
 * Applies the pokes to the @size @bytes at @address. The first @known of them hold
 * the file's code. Returns how many bytes from the start are known afterwards.
 */
size_t pokes__overlay(const struct pokes *pokes, uint64_t address, uint8_t *bytes, size_t known,
		      size_t size);
/* Whether any of these bytes was written. */
bool pokes__touch(const struct pokes *pokes, uint64_t address, size_t size);
/* Forgets what was written in [@start, @end). Returns 1 if there was any, 0 if not, or -ENOMEM. */
int pokes__erase(struct pokes **pokes, uint64_t start, uint64_t end);
/* Takes another reference. */
struct pokes *pokes__share(struct pokes *pokes);
void pokes__release(struct pokes *pokes);
