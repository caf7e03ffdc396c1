// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/launch/runtimes.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* The second gives each interpreted function its own copy of the interpreter's entry. */
#define NODE_FLAGS "--perf-basic-prof-only-functions --interpreted-frames-native-stack"

/*
 * Java 15 and older do not know the map. It is written at exit, so compiled methods must
 * stay until then. Sampled stacks need the frame pointer. The interpreter's code is the same
 * for all methods, so each is compiled before its first call.
 */
#define JAVA_FLAGS                                                              \
	"-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions "      \
	"-XX:+DumpPerfMapAtExit -XX:-MethodFlushing -XX:+PreserveFramePointer " \
	"-XX:-UseInterpreter -Xbatch"

/* The user's own flags come last, and so win. */
static int add_flags(const char *variable, const char *flags)
{
	const char *own = getenv(variable) ?: "";
	char *joined;
	int err;

	if (asprintf(&joined, "%s%s%s", flags, *own ? " " : "", own) < 0)
		return -ENOMEM;
	err = setenv(variable, joined, 1) ? -errno : 0;
	free(joined);
	return err;
}

int runtimes__ask_for_names(void)
{
	if (setenv("PYTHONPERFSUPPORT", "1", 1))
		return -errno;
	return add_flags("NODE_OPTIONS", NODE_FLAGS) ?: add_flags("JAVA_TOOL_OPTIONS", JAVA_FLAGS);
}
