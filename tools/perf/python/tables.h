/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sends rows of tables to a script that sets perf_db_export_mode. */
#pragma once

#include "python/state.h"

int tables__deliver(struct script *script, struct session *session);
