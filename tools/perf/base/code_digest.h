/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A binary that is patched keeps its build id. A code digest tells such files
 * apart: it is a checksum of the executable segments alone, so stripping seldom
 * changes it. It covers their places in the file too, since strip can move a
 * segment, and a mapping names its code by an offset in the file.
 */
#pragma once

#include <libelf.h>
#include <stdint.h>

/* 0 if @elf is NULL or has no code. */
uint64_t code_digest__of(Elf *elf);
