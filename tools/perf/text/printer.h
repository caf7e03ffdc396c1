/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints a session in the format of "perf script". */
#pragma once

#include <stdio.h>

#include "session/session.h"
#include "text/frame_walk.h"
#include "text/selection.h"
#include "text/sideband_lines.h"

/* perf script's default for --itrace. Of a trace's branches, it shows only the calls. */
#define ITRACE_CALLS "cxwpe"

struct text_options {
	struct columns columns;
	struct selection selection;
	struct sideband_choice sideband;
	struct chain_options chains;
};

int printer__print(struct session *session, struct text_options *options, FILE *out,
		   struct error *error);
