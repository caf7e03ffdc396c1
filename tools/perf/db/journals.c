// SPDX-License-Identifier: GPL-2.0-or-later
#include "db/journals.h"

#include <limits.h>
#include <unistd.h>

#include "base/text.h"

int journals__remove(const char *path, struct error *error)
{
	static const char *const suffixes[] = { "-journal", "-wal", "-shm" };
	char journal[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		if (text__format_path(journal, "%s%s", path, suffixes[i]) || access(journal, F_OK))
			continue;
		if (unlink(journal))
			return error__from_errno(error, "cannot remove %s", journal);
	}
	return 0;
}
