/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the symbol tables that simpleperf saves into the catalog, as notes. */
#pragma once

#include "data/read/catalog.h"

/* @feature is FEATURE_SIMPLEPERF_FILES or FEATURE_SIMPLEPERF_FILES2. */
int catalog__add_simpleperf_symbols(struct catalog *catalog, enum feature feature,
				    struct cursor bytes);
