// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads and removes the ring that bpf_start.c has left in the kernel. */
#include "profile/bpf_ring.h"

#include <bpf/bpf.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/vfs.h>
#include <unistd.h>

struct mapped_array {
	void *bytes; /* NULL until it is mapped */
	size_t size;
};

struct bpf_ring {
	int folder; /* BPF_RING_FOLDER, locked with flock(); negative if that failed */
	struct mapped_array state, slots, maps;
	uint64_t end; /* the head when the ring was opened */
};

bool bpf_ring__exists(void)
{
	struct statfs status;

	return !statfs(BPF_RING_FOLDER, &status) && status.f_type == BPF_FS_MAGIC;
}

static int lock_folder(struct error *error)
{
	int folder, err;

	if (!bpf_ring__exists())
		return error__set(error, -ESRCH,
				  "no profile is running; start one with 'perf-db profile start'");
	folder = open(BPF_RING_FOLDER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return error__from_errno(error, "the profile ring needs root: " BPF_RING_FOLDER);
	if (!flock(folder, LOCK_EX))
		return folder;
	err = error__from_errno(error, "locking " BPF_RING_FOLDER);
	close(folder);
	return err;
}

static int map_array(struct mapped_array *array, const char *name, struct error *error)
{
	struct bpf_map_info info = {};
	uint32_t info_size = sizeof(info);
	void *bytes = MAP_FAILED;
	size_t size = 0;
	char path[PATH_MAX];
	int fd, err = 0;

	snprintf(path, sizeof(path), BPF_RING_FOLDER "/%s", name);
	fd = bpf_obj_get(path);
	if (fd < 0)
		return error__from_errno(error, "%s", path);
	if (!bpf_obj_get_info_by_fd(fd, &info, &info_size)) {
		size = (size_t)info.value_size * info.max_entries;
		bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	}
	if (bytes == MAP_FAILED)
		err = error__from_errno(error, "%s", path);
	else
		*array = (struct mapped_array){ bytes, size };
	close(fd);
	return err;
}

static int map_arrays(struct bpf_ring *ring, struct error *error)
{
	const struct profile_state *state;
	int err;

	err = map_array(&ring->state, "state", error);
	if (err)
		return err;
	err = map_array(&ring->slots, "slots", error);
	if (err)
		return err;
	err = map_array(&ring->maps, "maps", error);
	if (err)
		return err;
	state = ring->state.bytes;
	if (ring->state.size != sizeof(*state) ||
	    ring->slots.size != state->size * sizeof(struct profile_slot))
		return error__set(error, -EPROTO,
				  "another version of perf-db started this profile: stop it first");
	ring->end = __atomic_load_n(&state->head, __ATOMIC_ACQUIRE);
	return 0;
}

int bpf_ring__open(struct bpf_ring **opened, struct error *error)
{
	struct bpf_ring *ring = calloc(1, sizeof(*ring));
	int err;

	if (!ring)
		return -ENOMEM;
	ring->folder = lock_folder(error);
	err = ring->folder < 0 ? ring->folder : map_arrays(ring, error);
	if (err)
		bpf_ring__close(ring);
	else
		*opened = ring;
	return err;
}

static void unmap_array(struct mapped_array *array)
{
	if (array->bytes)
		munmap(array->bytes, array->size);
}

void bpf_ring__close(struct bpf_ring *ring)
{
	if (!ring)
		return;
	unmap_array(&ring->state);
	unmap_array(&ring->slots);
	unmap_array(&ring->maps);
	if (ring->folder >= 0)
		close(ring->folder);
	free(ring);
}

/* False if the sampler has not finished the slot, or has already reused it. */
static bool copy_slot(const struct profile_slot *slot, uint64_t number, struct profile_sample *copy)
{
	if (__atomic_load_n(&slot->stamp, __ATOMIC_ACQUIRE) != number + 1)
		return false;
	*copy = slot->sample;
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return __atomic_load_n(&slot->stamp, __ATOMIC_RELAXED) == number + 1;
}

int bpf_ring__peek(struct bpf_ring *ring, struct profile *profile)
{
	const struct profile_state *state = ring->state.bytes;
	const struct profile_slot *slots = ring->slots.bytes;
	uint64_t number = ring->end - min(ring->end - state->tail, state->size);

	profile->period = NSEC_PER_SEC / state->rate;
	profile->saved_maps = strndup(ring->maps.bytes, ring->maps.size);
	if (!profile->saved_maps)
		return -ENOMEM;
	for (; number < ring->end; number++) {
		struct profile_sample sample;

		if (copy_slot(&slots[number % state->size], number, &sample) &&
		    vector__push(&profile->samples, sample))
			return -ENOMEM;
	}
	profile->overwritten = ring->end - state->tail - profile->samples.count;
	return 0;
}

void bpf_ring__consume(struct bpf_ring *ring)
{
	struct profile_state *state = ring->state.bytes;

	state->tail = ring->end;
}

/* Removes each pin before unmounting, since other mount namespaces may hold copies of the mount. */
int bpf_ring__stop(struct error *error)
{
	int folder = lock_folder(error), err = 0;
	struct dirent *entry;
	DIR *pins;

	if (folder < 0)
		return folder;
	pins = fdopendir(folder);
	if (!pins) {
		close(folder);
		return -ENOMEM;
	}
	while ((entry = readdir(pins)))
		unlinkat(folder, entry->d_name, 0);
	if (umount2(BPF_RING_FOLDER, MNT_DETACH) || rmdir(BPF_RING_FOLDER))
		err = error__from_errno(error, "removing " BPF_RING_FOLDER);
	closedir(pins);
	return err;
}
