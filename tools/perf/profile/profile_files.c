// SPDX-License-Identifier: GPL-2.0-or-later
/* Profiles that are read from a file: the kernel's own ring, and dumps of its CRIS ancestor. */
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/io.h"
#include "data/format/record.h"
#include "profile/profile.h"

#define CRIS_DUMP_SIZE 8192

/* What a read of SYSTEM_PROFILE returns. */
struct system_profile_sample {
	uint64_t time, ip;
	uint32_t pid, tid, cpu;
	uint32_t overwritten; /* on this CPU, just before this sample */
};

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

int profile__import_cris(struct profile *profile, const char *path, struct error *error)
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

bool system_profile__exists(void)
{
	return !access(SYSTEM_PROFILE, F_OK);
}

static int open_system_profile(int flags, struct error *error)
{
	int fd = open(SYSTEM_PROFILE, flags | O_CLOEXEC);

	if (fd < 0)
		return error__from_errno(error, "%s" SYSTEM_PROFILE,
					 errno == EACCES ? "the profile ring needs root: " : "");
	return fd;
}

static int add_system_samples(struct profile *profile, const struct system_profile_sample *samples,
			      size_t count)
{
	for (const struct system_profile_sample *in = samples; in < samples + count; in++) {
		struct profile_sample sample = { .time = in->time,
						 .ip = in->ip,
						 .pid = in->pid,
						 .tid = in->tid,
						 .cpu = (int32_t)in->cpu };

		profile->overwritten += in->overwritten;
		if (vector__push(&profile->samples, sample))
			return -ENOMEM;
	}
	return 0;
}

int system_profile__drain(struct profile *profile, struct error *error)
{
	struct system_profile_sample samples[512];
	int fd = open_system_profile(O_RDONLY, error), err = 0;
	ssize_t size = sizeof(samples);
	struct timespec tick;

	if (fd < 0)
		return fd;
	/* The ring samples at every timer tick, which is this clock's step. */
	if (!clock_getres(CLOCK_MONOTONIC_COARSE, &tick))
		profile->period = tick.tv_nsec;
	/* Samples keep coming, so the first short read is the end. */
	while (!err && size == sizeof(samples)) {
		size = read(fd, samples, sizeof(samples));
		err = size < 0 ? error__from_errno(error, SYSTEM_PROFILE) :
				 add_system_samples(profile, samples, size / sizeof(*samples));
	}
	close(fd);
	return err;
}

int system_profile__reset(struct error *error)
{
	int fd = open_system_profile(O_WRONLY, error), err;

	if (fd < 0)
		return fd;
	err = write(fd, "0", 1) < 0 ? error__from_errno(error, SYSTEM_PROFILE) : 0;
	close(fd);
	return err;
}
