/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "decode/tracepoint/tracepoint_set.h"

/* Has libtraceevent print a sample of zeros, to see whether the print format crashes it. */
void tracepoints__print_blank(struct tracepoints *set, const struct tep_event *event);
