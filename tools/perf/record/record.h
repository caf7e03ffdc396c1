/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs a program under one of the engines, and leaves a perf.data. */
#pragma once

#include "record/launch/options.h"

/*
 * Sets @status to the program's exit status, which is 128 + N after signal N.
 * On failure no output is left.
 */
int record__run(const struct record_options *options, int *status, struct error *error);
