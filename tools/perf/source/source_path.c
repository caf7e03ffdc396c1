// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/source_path.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/macros.h"

#define MAX_SOURCE_BYTES (32 << 20)

static bool has_source_name(const char *path)
{
	/* Of languages that compile to machine code, and of what generates those. */
	static const char *const endings[] = {
		"c",   "h",   "cc",  "cp",  "cpp", "cxx",   "c++",   "cppm", "ixx", "hh",
		"hpp", "hxx", "h++", "tcc", "tpp", "ipp",   "inl",   "inc",  "def", "cu",
		"cuh", "m",   "mm",  "s",   "asm", "rs",    "go",    "zig",  "d",   "nim",
		"cr",  "ml",  "mli", "hs",  "f",   "for",   "f77",   "f90",  "f95", "f03",
		"f08", "adb", "ads", "pas", "pp",  "swift", "vala",  "jl",   "pyx", "pxd",
		"y",   "yy",  "l",   "ll",  "rl",  "re",    "gperf",
	};
	const char *dot = strrchr(basename(path), '.');

	if (!dot)
		return strstr(path, "/include/c++/"); /* as <vector> is */
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		if (!strcasecmp(dot + 1, endings[i]))
			return true;
	return false;
}

bool source_path__is_suspect(const char *path)
{
	char *real = realpath(path, NULL);
	struct stat status;
	bool is_source;

	if (!real)
		return !stat(path, &status); /* as a link in /proc to a deleted file is */
	is_source = has_source_name(real) && !stat(real, &status) && S_ISREG(status.st_mode) &&
		    status.st_size <= MAX_SOURCE_BYTES;
	free(real);
	return !is_source;
}
