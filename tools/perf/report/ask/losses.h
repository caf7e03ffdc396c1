/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a database lacks of the run. Whoever asks it may not have seen the export's warnings. */
#pragma once

#include "report/ask/database.h"

/* Prints a warning for each reason why answers from @database may be wrong. */
void database__warn_of_losses(struct database *database);
