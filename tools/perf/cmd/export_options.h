/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options of the commands that make a database. These groups fill a struct export_job. */
#pragma once

#include "cmd/export_job.h"

extern const struct option_spec database_options[]; /* -o, -f */
extern const struct option_spec size_options[]; /* which columns and rows to keep */
extern const struct option_spec range_options[]; /* --time, --tid */

/* Takes the path of a database into a const char *. */
int export_job__take_output(const struct option_value *value);
