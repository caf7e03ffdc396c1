// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/cris.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/io.h"
#include "data/format/record.h"

#define CRIS_DUMP_SIZE 8192

static int parse_cris(struct profile *profile, struct cursor dump)
{
	profile->imported = true;
	while (dump.left) {
		struct profile_sample sample = { .cpu = NO_CPU };

		sample.pid = sample.tid = cursor__u32(&dump);
		sample.ip = cursor__u32(&dump);
		if ((sample.pid || sample.ip) && vector__push(&profile->samples, sample))
			return -ENOMEM;
	}
	return 0;
}

int cris_dump__import(struct profile *profile, const char *path, struct error *error)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	uint8_t dump[CRIS_DUMP_SIZE + 1];
	ssize_t size;

	if (fd < 0)
		return error__from_errno(error, "%s", path);
	size = io__read(fd, dump, sizeof(dump));
	close(fd);
	if (size < 0)
		return error__set(error, (int)size, "%s: %s", path, strerror((int)-size));
	if (size != CRIS_DUMP_SIZE)
		return error__set(error, -EINVAL,
				  "%s: too %s for a CRIS profile dump, which has %d bytes", path,
				  size < CRIS_DUMP_SIZE ? "short" : "long", CRIS_DUMP_SIZE);
	return parse_cris(profile, cursor__over(dump, size));
}
