/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <linux/perf_event.h>
#include <stdio.h>

/* Prints ", NAME = VALUE" for each field that is not 0, with perf's names. */
void attribute__print(const struct perf_event_attr *attr, FILE *out);
