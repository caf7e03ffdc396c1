/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why the software engine cannot trace a program, or cannot go on tracing it. */
#pragma once

enum engine_obstacle {
	OBSTACLE_NONE,

	/* At an exec. */
	OBSTACLE_PRIVILEGED,
	OBSTACLE_FOREIGN, /* anything but an x86-64 ELF file, or a script that leads to one */
	OBSTACLE_UNREADABLE,
	OBSTACLE_ATTACHED, /* and the keeper could not attach to the new program */

	/* While it runs. */
	OBSTACLE_SECCOMP, /* its filter could deny one of the engine's system calls */
	OBSTACLE_DEBUGGER, /* its parent is to debug it, and would see the engine */
	OBSTACLE_INSTRUCTION, /* such as a far branch, or an encoding that is unknown */
	OBSTACLE_SYSTEM_CALL, /* it turns off what the engine needs, such as rdtsc */
	OBSTACLE_RESOURCES, /* no memory or descriptor is left for the engine */
	OBSTACLE_NO_RECORDER,
};

/* The kernel's limits on "#!": interpreters that are scripts themselves, and the line's length. */
#define SCRIPT_DEPTH_MAX 4
#define SCRIPT_LINE_MAX 256

#define ENGINE_ELF_PREFIX_SIZE 20

/* Whether the first bytes of a file say that it is ELF, but not for x86-64. */
static inline int engine__is_foreign_elf(const unsigned char prefix[ENGINE_ELF_PREFIX_SIZE])
{
	return prefix[0] == 0x7f && prefix[1] == 'E' && prefix[2] == 'L' && prefix[3] == 'F' &&
	       (prefix[4] != 2 || prefix[18] != 62 || prefix[19] != 0);
}
