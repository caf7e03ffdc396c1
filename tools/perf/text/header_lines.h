/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What --header shows: the machine, the command and the events of a recording. */
#pragma once

#include <stdio.h>

#include "data/read/recording_info.h"

void header_lines__print(const struct recording_info *info, FILE *out);
