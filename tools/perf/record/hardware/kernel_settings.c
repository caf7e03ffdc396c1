// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/hardware/kernel_settings.h"

#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's defaults. */
#define DEFAULT_PARANOIA 2
#define DEFAULT_MLOCK_KB 516

bool kernel_settings__line(const char *path, char *line, size_t size)
{
	FILE *file = fopen(path, "re");
	bool found = file && fgets(line, (int)size, file);

	if (file)
		fclose(file);
	line[found ? strcspn(line, "\n") : 0] = '\0';
	return found;
}

static long read_number(const char *path, long fallback)
{
	char line[32];

	return kernel_settings__line(path, line, sizeof(line)) ? strtol(line, NULL, 10) : fallback;
}

long kernel_settings__paranoia(void)
{
	return read_number("/proc/sys/kernel/perf_event_paranoid", DEFAULT_PARANOIA);
}

long kernel_settings__ring_bytes_per_cpu(void)
{
	return read_number("/proc/sys/kernel/perf_event_mlock_kb", DEFAULT_MLOCK_KB) * 1024;
}

bool kernel_settings__isolates_page_tables(void)
{
	char line[64];

	kernel_settings__line("/sys/devices/system/cpu/vulnerabilities/meltdown", line,
			      sizeof(line));
	return strstr(line, "PTI");
}

bool kernel_settings__grants(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}
