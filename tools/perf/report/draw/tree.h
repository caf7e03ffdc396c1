/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A call graph as a listing: indented in a table, and with a depth column in CSV and JSON. */
#pragma once

#include "report/ask/call_graph.h"
#include "report/draw/listing.h"

int tree__print(FILE *out, enum listing_format format, const struct question *question,
		const struct call_graph *graph, bool is_inverted);
