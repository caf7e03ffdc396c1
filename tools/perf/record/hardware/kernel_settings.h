/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the kernel says of its PMUs, and of this process's right to use them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define PMU_FOLDER "/sys/bus/event_source/devices/"

/* The first line of a file of /proc or /sys. False, and empty, if it cannot be read. */
bool kernel_settings__line(const char *path, char *line, size_t size);
/* kernel.perf_event_paranoid. */
long kernel_settings__paranoia(void);
/* kernel.perf_event_mlock_kb, in bytes. */
long kernel_settings__ring_bytes_per_cpu(void);
bool kernel_settings__isolates_page_tables(void);
/* Whether this process has a CAP_* in effect. */
bool kernel_settings__grants(int capability);
