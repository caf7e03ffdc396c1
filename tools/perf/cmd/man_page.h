/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Man pages in roff, on standard output. */
#pragma once

#include "cmd/command.h"

void man_page__print(const struct command *command);
/* perf-db(1). @commands ends with NULL. */
void man_page__print_overview(const struct command *const *commands);
