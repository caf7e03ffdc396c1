/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The costs of blocks, lines, inlined copies and loops in a part of a trace. */
#pragma once

#include "report/scope/rows.h"

/* Whether the file has the samples that these are added up from. */
int code_costs__are_possible(const struct scope_rows *rows, bool *possible);
/* These read the scope's view of samples, and hide the file's tables. */
int code_costs__make_lines(const struct scope_rows *rows);
int code_costs__make_loops(const struct scope_rows *rows);
