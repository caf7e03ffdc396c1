/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/ask/calls.h"

/* A line for each bucket, with a bar. A bucket that has any call gets at least one mark. */
void histogram__print(FILE *out, const struct question *question,
		      const struct distribution *spread);
