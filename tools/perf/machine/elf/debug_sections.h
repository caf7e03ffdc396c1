/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prepares a file for libdw, which would otherwise decompress every debug section of it. */
#pragma once

#include "machine/elf/elf_file.h"

/*
 * Leaves @file with only the sections that lines and inlined copies need. If some are compressed,
 * @file becomes an image in memory, with no path. No other thread may be using it.
 */
void debug_sections__keep_needed(struct elf_file *file);
