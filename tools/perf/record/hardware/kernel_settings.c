// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/hardware/kernel_settings.h"

#include <linux/capability.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/proc.h"

/* The kernel's defaults. */
#define DEFAULT_PARANOIA 2
#define DEFAULT_MLOCK_KB 516

long kernel_settings__paranoia(void)
{
	return proc__read_number("/proc/sys/kernel/perf_event_paranoid", DEFAULT_PARANOIA);
}

long kernel_settings__ring_bytes_per_cpu(void)
{
	return proc__read_number("/proc/sys/kernel/perf_event_mlock_kb", DEFAULT_MLOCK_KB) * 1024;
}

bool kernel_settings__isolates_page_tables(void)
{
	char line[64];

	proc__read_line(line, sizeof(line), "/sys/devices/system/cpu/vulnerabilities/meltdown");
	return strstr(line, "PTI");
}

bool kernel_settings__grants(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}
