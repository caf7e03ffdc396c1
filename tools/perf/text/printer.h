/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints a session in the format of "perf script". */
#pragma once

#include <stdio.h>

#include "session/session.h"
#include "text/columns.h"

/* perf script's default for --itrace. Of a trace's branches, it shows only the calls. */
#define ITRACE_CALLS "cxwpe"

int printer__print(struct session *session, const struct columns *columns, FILE *out,
		   struct error *error);
