/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/ask/call_graph.h"

/* A gzipped profile.proto, as "go tool pprof" reads: a sample for each frame, with calls and cost. */
int pprof__print(FILE *out, const struct question *question, const struct call_graph *graph);
