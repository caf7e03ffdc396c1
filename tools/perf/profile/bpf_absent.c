// SPDX-License-Identifier: GPL-2.0-or-later
/* Stands in for bpf_ring.c and bpf_start.c in a build without libbpf. */
#include "profile/bpf_ring.h"

static int refuse(struct error *error)
{
	return error__set(
		error, -ENOSYS,
		"this perf-db was built without the profile ring: install libbpf-dev and clang, and rebuild");
}

int bpf_ring__start(const struct bpf_ring_options *options, struct error *error)
{
	(void)options;
	return refuse(error);
}

bool bpf_ring__exists(void)
{
	return false;
}

int bpf_ring__stop(struct error *error)
{
	return refuse(error);
}

int bpf_ring__open(struct bpf_ring **opened, struct error *error)
{
	*opened = NULL;
	return refuse(error);
}

void bpf_ring__close(struct bpf_ring *ring)
{
	(void)ring;
}

int bpf_ring__peek(struct bpf_ring *ring, struct profile *profile)
{
	(void)ring;
	(void)profile;
	return -ENOSYS;
}

void bpf_ring__consume(struct bpf_ring *ring)
{
	(void)ring;
}
