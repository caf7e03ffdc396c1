// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/system_ring.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

/* What a read of SYSTEM_PROFILE returns. */
struct system_profile_sample {
	uint64_t time, ip;
	uint32_t pid, tid, cpu;
	uint32_t overwritten; /* samples that this CPU lost just before this one */
};

bool system_ring__exists(void)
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

int system_ring__drain(struct profile *profile, struct error *error)
{
	struct system_profile_sample samples[512];
	int fd = open_system_profile(O_RDONLY, error), err = 0;
	ssize_t size = sizeof(samples);
	struct timespec tick;

	if (fd < 0)
		return fd;
	/* The ring samples at every timer tick, and a tick is this clock's resolution. */
	if (!clock_getres(CLOCK_MONOTONIC_COARSE, &tick))
		profile->period = tick.tv_nsec;
	/* New samples keep arriving, so stop at the first short read, not at an empty one. */
	while (!err && size == sizeof(samples)) {
		size = read(fd, samples, sizeof(samples));
		if (size < 0)
			err = error__from_errno(error, SYSTEM_PROFILE);
		else
			err = add_system_samples(profile, samples, size / sizeof(*samples));
	}
	close(fd);
	return err;
}

int system_ring__reset(struct error *error)
{
	int fd = open_system_profile(O_WRONLY, error), err;

	if (fd < 0)
		return fd;
	err = write(fd, "0", 1) < 0 ? error__from_errno(error, SYSTEM_PROFILE) : 0;
	close(fd);
	return err;
}
