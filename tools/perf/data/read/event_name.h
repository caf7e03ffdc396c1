/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <linux/perf_event.h>

#define EVENT_NAME_SIZE 64

/* The name that perf gives an event which its recording does not name. */
void event_name__from_attr(char name[EVENT_NAME_SIZE], const struct perf_event_attr *attr);
