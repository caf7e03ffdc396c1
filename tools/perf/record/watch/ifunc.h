/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The symbol of an IFUNC is its resolver, which returns the address of the real function.
 * The engine sees that happen, but not in a process that is attached to later. Nor does it know
 * the chosen function's prototype. So we read the resolver's code too.
 */
#pragma once

#include "machine/elf/elf_file.h"

#define IFUNC_CHOICES_MAX 32

struct ifunc_choices {
	uint64_t addresses[IFUNC_CHOICES_MAX];
	size_t count;
};

/* The code whose address the resolver between @start and @end takes. */
struct ifunc_choices ifunc__choices(const struct elf_file *file, uint64_t start, uint64_t end);
