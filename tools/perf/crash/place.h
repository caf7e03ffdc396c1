/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How an explanation of a crash names a place in the code. */
#pragma once

#include <stdio.h>

#include "machine/dso.h"

/* "function+0x10", or else the file and the offset. @ip is shown where nothing is mapped. */
void place__print(FILE *out, struct location at, uint64_t ip);
/* " at FILE:LINE", or else " in DSO". */
void place__print_source(FILE *out, struct location at);
