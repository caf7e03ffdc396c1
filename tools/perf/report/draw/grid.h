/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table form of a listing. */
#pragma once

#include "report/draw/column.h"

struct grid;

int grid__open(struct grid **opened, FILE *out, const struct column *columns, size_t count);
int grid__add(struct grid *grid, const struct value *row);
void grid__close(struct grid *grid);
