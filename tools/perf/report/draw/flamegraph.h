/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/ask/call_graph.h"

struct flamegraph {
	const struct question *question;
	const struct call_graph *graph;
	const struct call_graph
		*before; /* for a diff: the graph that it is matched with; or NULL */
	bool inverted; /* the graph goes from callees to callers, and hangs from the top */
};

/* One SVG that needs no other file, with zoom and search. */
void flamegraph__print_svg(FILE *out, const struct flamegraph *flame);
/* Lines such as "main;parse;lex 1234", for other tools. A diff has two costs: before and after. */
int flamegraph__print_folded(FILE *out, const struct flamegraph *flame);
