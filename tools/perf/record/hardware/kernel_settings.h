/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the kernel says of its PMUs, and of this process's right to use them. */
#pragma once

#include <stdbool.h>

#define PMU_FOLDER "/sys/bus/event_source/devices/"

/* kernel.perf_event_paranoid. */
long kernel_settings__paranoia(void);
/* kernel.perf_event_mlock_kb, in bytes. */
long kernel_settings__ring_bytes_per_cpu(void);
bool kernel_settings__isolates_page_tables(void);
/* Whether this process has a CAP_* in effect. */
bool kernel_settings__grants(int capability);
