/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells, before a database is written, how large it will be and whether it will fit. */
#pragma once

#include "export/sink.h"

/* Both give a plain database's size in bytes, or 0 if the filter makes that unknown. */
double estimate__from_recording(const struct recording *recording,
				const struct export_filter *filter);
/* The samples include the branches. */
double estimate__from_counts(double samples, double branches, const struct export_filter *filter);
/* The bytes that are free where the file @path would go. Infinity if the disk does not say. */
double estimate__free_space(const char *path);
