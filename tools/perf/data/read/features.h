/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the feature sections that perf-db uses into the catalog. */
#pragma once

#include "data/read/catalog.h"

bool catalog__wants_feature(uint64_t feature);
/* Does nothing for a feature that is not wanted. */
int catalog__add_feature(struct catalog *catalog, uint64_t feature, struct cursor bytes);
