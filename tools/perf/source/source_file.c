// SPDX-License-Identifier: GPL-2.0-or-later
#include "source/source_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/regular_file.h"
#include "base/text.h"
#include "machine/elf/debuginfod.h"

int source_file__read(const char *build_id, const char *file, char **text, size_t *size)
{
	int err = read_regular_file(file, text, size);
	const char *start;

	if (err) {
		struct build_id id = build_id__parse(build_id);
		char *fetched = debuginfod__source(&id, file);

		if (fetched)
			err = read_regular_file(fetched, text, size);
		free(fetched);
	}
	if (err)
		return err;
	start = text__skip_bom(*text);
	*size -= start - *text;
	memmove(*text, start, *size + 1);
	return 0;
}

bool source_file__is_system(const char *file)
{
	static const char *const prefixes[] = {
		"/usr/include/", "/usr/local/include/", "/usr/lib/",	  "/usr/lib64/",
		"/usr/bin/../",	 "/usr/share/go",	"/usr/local/go/", "/usr/src/rustc",
		"/rustc/",	 "/rust/deps/",
	};
	/* Toolchains can be installed anywhere. */
	static const char *const parts[] = {
		"/include/c++/",	 "/lib/gcc/",	      "/lib/clang/",
		"/sysroot/usr/include/", "/lib/rustlib/src/",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (text__after(file, prefixes[i]))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (strstr(file, parts[i]))
			return true;
	return false;
}

struct source_line location__users_line(struct location at)
{
	struct source_line innermost = location__source_line(at);
	const struct inlined_copy *copy;

	if (!innermost.file || !source_file__is_system(innermost.file))
		return innermost;
	for (copy = dso__inlined_at(at.symbol->dso, location__address(at)); copy;
	     copy = copy->parent)
		if (copy->call.file && !source_file__is_system(copy->call.file))
			return copy->call;
	return innermost;
}
