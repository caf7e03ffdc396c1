/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the formats of a recording's tracepoints into the catalog. */
#pragma once

#include "data/read/catalog.h"

int catalog__add_tracing_data(struct catalog *catalog, struct cursor bytes);
