/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Encodes the kernel's records, as include/uapi/linux/perf_event.h lays them out. */
#pragma once

#include "data/format/record.h"
#include "data/write/byte_buffer.h"

/* Appends a record of @event. Returns -EINVAL for a kind or a sample field that it cannot write. */
int record__encode(const struct record *record, const struct event *event, struct byte_buffer *out);
