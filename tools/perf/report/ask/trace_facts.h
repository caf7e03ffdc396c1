/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What trace_info says of a database as a whole. */
#pragma once

#include "report/ask/database.h"

struct trace_facts {
	bool is_bts;
	bool is_complete; /* its recording was neither cut short nor damaged */
	bool is_narrowed; /* the export left rows out, so the counts below are not the tables' */
	double samples, branches; /* the samples include the branches */
};

int trace_facts__read(struct trace_facts *facts, struct database *database);
