/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads the debug data of functions on another thread while the trace is decoded,
 * so that their source lines are ready when the totals need them.
 */
#pragma once

#include "base/hash.h"
#include "machine/dso.h"

/* All zeros is an idle one. */
struct line_loader {
	struct work_queue *queue; /* NULL until the first symbol is added */
	struct hash by_symbol; /* the jobs */
	struct arena jobs;
};

/* It never fails: a line that was not read ahead is read when it is needed. */
void line_loader__add(struct line_loader *loader, const struct symbol *symbol);
/* Drops the symbols that have not been read yet. */
void line_loader__stop(struct line_loader *loader);
