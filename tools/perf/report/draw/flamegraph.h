/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/ask/call_graph.h"

/* One SVG that needs no other file, with zoom and search. */
void flamegraph__print_svg(FILE *out, const struct question *question,
			   const struct call_graph *graph);
/* Lines such as "main;parse;lex 1234", for other tools. */
int flamegraph__print_folded(FILE *out, const struct call_graph *graph);
