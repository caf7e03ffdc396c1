/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/scope/rows.h"

/*
 * Hides inline_call_paths with the scope's, where the file has the rows to tell. The scope's
 * views of calls and samples must exist.
 */
int site_costs__make(const struct scope_rows *rows);
