/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells, before a database is written, how large it will be. */
#pragma once

#include "export/sink.h"

/* Both give a plain database's size in bytes, or 0 if the filter makes that unknown. */
double estimate__from_recording(const struct recording *recording,
				const struct export_filter *filter);
/* The samples include the branches. */
double estimate__from_counts(double samples, double branches, const struct export_filter *filter);
