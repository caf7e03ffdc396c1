/* SPDX-License-Identifier: GPL-2.0-or-later */
/* callgrind's format, for KCachegrind and callgrind_annotate. */
#pragma once

#include "report/ask/functions.h"

/* Steps through the @rows of functions__outline(). */
int callgrind__print(FILE *out, const struct question *question, sqlite3_stmt *rows);
