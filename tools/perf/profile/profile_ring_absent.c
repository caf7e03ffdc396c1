// SPDX-License-Identifier: GPL-2.0-or-later
/* Stands in for profile_ring.c and profile_start.c in a build without libbpf. */
#include "profile/profile_ring.h"

static int refuse(struct error *error)
{
	return error__set(
		error, -ENOSYS,
		"this perf-db was built without the profile ring: install libbpf-dev and clang, and rebuild");
}

int profile_ring__start(const struct profile_ring_options *options, struct error *error)
{
	(void)options;
	return refuse(error);
}

bool profile_ring__running(void)
{
	return false;
}

int profile_ring__stop(struct error *error)
{
	return refuse(error);
}

int profile_ring__open(struct profile_ring **opened, struct error *error)
{
	*opened = NULL;
	return refuse(error);
}

void profile_ring__close(struct profile_ring *ring)
{
	(void)ring;
}

int profile_ring__peek(struct profile_ring *ring, struct profile *profile)
{
	(void)ring;
	(void)profile;
	return -ENOSYS;
}

void profile_ring__consume(struct profile_ring *ring)
{
	(void)ring;
}
