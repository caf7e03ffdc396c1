/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/ask/database.h"

/* Describes the failure to find a function, with up to five names that may have been meant. */
int near_names__suggest(struct database *database, const char *wanted);
