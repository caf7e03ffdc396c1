/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The dsos of a machine: which one a mapping belongs to, and what it is called, as in perf. */
#pragma once

#include "machine/dso_state.h"
#include "machine/file_identity.h"

struct dso_table {
	struct dso_environment environment;
	VECTOR(struct dso_state *) all; /* in the order in which they were made */
	struct hash by_identity; /* those with a file, by type, path and build id */
	struct file_identities identities;
	struct arena arena;
};

bool mapping__is_anonymous(const struct mapping *mapping);

/* These find or make a dso, and return NULL when out of memory. */
struct dso_state *dso_table__user(struct dso_table *table, const struct mapping *mapping);
struct dso_state *dso_table__kernel(struct dso_table *table, const struct mapping *mapping);
struct dso_state *dso_table__new_anonymous(struct dso_table *table, int32_t pid);
struct dso_state *dso_table__new_symbol(struct dso_table *table, const char *name, uint64_t start,
					uint64_t end);

struct dso *dso_table__next_missing(const struct dso_table *table, size_t *position);
void dso_table__free(struct dso_table *table);
