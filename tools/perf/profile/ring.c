// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/ring.h"

#include "profile/system_ring.h"

static bool uses_system_ring(void)
{
	return !bpf_ring__exists() && system_ring__exists();
}

static int empty_system_ring(struct error *error)
{
	int err = system_ring__reset(error);

	if (!err)
		notice(SYSTEM_PROFILE " always samples, and is empty now");
	return err;
}

int profile_ring__start(const struct bpf_ring_options *options, bool wants_bpf, struct error *error)
{
	if (!wants_bpf && uses_system_ring())
		return empty_system_ring(error);
	return bpf_ring__start(options, error);
}

int profile_ring__stop(struct error *error)
{
	return uses_system_ring() ? empty_system_ring(error) : bpf_ring__stop(error);
}

int profile_ring__reset(struct error *error)
{
	struct bpf_ring *ring;
	int err;

	if (uses_system_ring())
		return system_ring__reset(error);
	err = bpf_ring__open(&ring, error);
	if (err)
		return err;
	bpf_ring__consume(ring);
	bpf_ring__close(ring);
	return 0;
}

int profile_reader__read(struct profile_reader *reader, struct profile *profile,
			 struct error *error)
{
	int err;

	if (!uses_system_ring())
		return bpf_ring__open(&reader->bpf, error) ?: bpf_ring__peek(reader->bpf, profile);
	err = system_ring__drain(profile, error);
	if (!err && profile->samples.count)
		warning(SYSTEM_PROFILE
			" holds only addresses, so a sample from before an exec or a "
			"dlclose may get the name of later code; 'profile start --bpf' avoids that");
	return err;
}

void profile_reader__close(struct profile_reader *reader, bool delivered)
{
	if (reader->bpf && delivered)
		bpf_ring__consume(reader->bpf);
	bpf_ring__close(reader->bpf);
	reader->bpf = NULL;
}
