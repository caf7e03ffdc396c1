/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/ask/report.h"

/* Says at which branch the report's trace and @other first differ. */
int parting__report(struct report *report, struct database *other);
