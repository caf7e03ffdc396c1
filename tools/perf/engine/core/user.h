/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Access to the program's memory, through addresses that may be bad. */
#pragma once

#include "engine/core/system.h"

/* Returns how many bytes could be read. */
size_t user__read_some(void *to, uint64_t from, size_t size);
bool user__read(void *to, uint64_t from, size_t size);
bool user__write(uint64_t to, const void *from, size_t size);
/* Copies as much as can be read and fits, and adds a NUL. Returns whether that is all of it. */
bool user__read_string(char *to, uint64_t from, size_t size);
