// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/code.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/user.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

struct code_file {
	const char *path; /* where the export will look for it */
	struct build_id build_id;
	uint64_t changed; /* its ctime, in nanoseconds */
};

/* Generated code, the vdso and the like. */
static bool is_memory(const struct process_map *map)
{
	return map->path[0] != '/' || text__after(map->path, "/memfd:") ||
	       text__after(map->path, "/dev/zero") || text__after(map->path, "/anon_hugepage");
}

/* The sampler pads an id with zeros, so the key must not depend on its size. */
static uint64_t id_key(const uint8_t bytes[BUILD_ID_MAX])
{
	return hash__bytes(bytes, BUILD_ID_MAX);
}

static struct build_id read_build_id(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct build_id id = {};
	Elf *elf;

	if (fd < 0)
		return id;
	elf = elf_begin(fd, ELF_C_READ, NULL);
	id = build_id__from_elf(elf);
	elf_end(elf);
	close(fd);
	return id;
}

/* Notes the file at @path, and gives it to @map if it is the one that is mapped. */
static int examine_file(struct code_finder *finder, struct process_map *map, const char *path)
{
	struct code_file *file;
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return 0;
	file = hash__find_or_add(&finder->files_by_inode, status.st_dev, status.st_ino,
				 &finder->arena, sizeof(*file));
	if (!file)
		return -ENOMEM;
	/* Not the device too: on overlayfs and btrfs, stat() and /proc disagree about it. */
	if (status.st_ino == map->inode)
		map->file = file;
	if (file->path)
		return 0;
	*file = (struct code_file){ arena__copy(&finder->arena, path, strlen(path)),
				    read_build_id(path), timespec__nanoseconds(status.st_ctim) };
	if (!file->path)
		return -ENOMEM;
	return hash__put(&finder->files_by_id, id_key(file->build_id.bytes), 0, file);
}

static int find_file(struct code_finder *finder, struct process_map *map)
{
	int err = examine_file(finder, map, map->path);
	char path[PATH_MAX];

	if (err || map->file)
		return err;
	/* The process may be in a container. */
	if (text__format_path(path, "/proc/%d/root%s", map->pid, map->path))
		return 0;
	return examine_file(finder, map, path);
}

static int add_maps(struct code_finder *finder, struct process_maps *set, char *text)
{
	int err = maps__parse(set, text);

	for (size_t i = 0; i < set->maps.count && !err; i++)
		if (!is_memory(&set->maps.items[i]))
			err = find_file(finder, &set->maps.items[i]);
	return err;
}

int code_finder__init(struct code_finder *finder, char *saved, char *current)
{
	*finder = (struct code_finder){
		.has_saved = saved,
		.realtime_offset = clock__now(CLOCK_REALTIME) - monotonic_now(),
	};
	elf_version(EV_CURRENT);
	return add_maps(finder, &finder->current, current) ?:
							     add_maps(finder, &finder->saved, saved);
}

void code_finder__free(struct code_finder *finder)
{
	vector__free(&finder->saved.maps);
	vector__free(&finder->current.maps);
	hash__free(&finder->files_by_inode);
	hash__free(&finder->files_by_id);
	arena__free(&finder->arena);
}

static bool has_build_id(const struct profile_sample *sample)
{
	static const uint8_t none[BUILD_ID_MAX];

	return memcmp(sample->build_id, none, BUILD_ID_MAX) != 0;
}

static const struct code_file *file_with_id(const struct code_finder *finder,
					    const struct profile_sample *sample)
{
	if (!has_build_id(sample))
		return NULL;
	return hash__find(&finder->files_by_id, id_key(sample->build_id), 0);
}

/* The mapping at a sample's ip, unless the sample's build id or offset rules it out. */
static const struct process_map *candidate(const struct process_maps *set,
					   const struct profile_sample *sample)
{
	const struct process_map *map = maps__find(set, (pid_t)sample->pid, sample->ip);

	if (!map || !has_build_id(sample))
		return map;
	if (sample->ip - map->start != sample->file_offset - map->offset)
		return NULL;
	if (map->file && memcmp(map->file->build_id.bytes, sample->build_id, BUILD_ID_MAX) != 0)
		return NULL;
	return map;
}

/* A process keeps its executable until an exec, and that changes its command name. */
static bool is_sampled_program(const struct process_map *map, const struct profile_sample *sample)
{
	return map && map->program_comm == maps__comm_key(sample->comm);
}

/* Which of two candidates held a sample's ip. NULL if that is in doubt. One may be NULL. */
static const struct process_map *choose_map(const struct profile_sample *sample,
					    const struct process_map *saved,
					    const struct process_map *current)
{
	const struct process_map *only = current ?: saved;

	if (saved && current && saved->inode == current->inode &&
	    saved->start - saved->offset == current->start - current->offset)
		return current;
	if (is_sampled_program(saved, sample) != is_sampled_program(current, sample))
		return is_sampled_program(saved, sample) ? saved : current;
	if (saved && current)
		return is_memory(saved) && is_memory(current) ? current : NULL;
	/* Threads other than the first often have names of their own, which prove nothing. */
	if (only->program_comm && sample->tid == sample->pid)
		return NULL;
	return is_memory(only) || has_build_id(sample) ? only : NULL;
}

/* Gives @range the code of @file, if that exists and has not changed since the sample. */
static struct code_range in_file(const struct code_finder *finder, struct code_range range,
				 const struct code_file *file, const struct profile_sample *sample)
{
	if (file && file->changed <= sample->time + finder->realtime_offset) {
		range.path = file->path;
		range.build_id = file->build_id;
	}
	return range;
}

struct code_range code_finder__find(const struct code_finder *finder,
				    const struct profile_sample *sample)
{
	const struct process_map *saved = candidate(&finder->saved, sample);
	const struct process_map *current = candidate(&finder->current, sample);
	struct code_range range = { .start = sample->ip & PAGE_MASK,
				    .end = (sample->ip & PAGE_MASK) + PAGE_SIZE,
				    .offset = sample->file_offset & PAGE_MASK };
	const struct process_map *map;

	/* As when a process came and went: another one may have the same library. */
	if (!saved && !current)
		return in_file(finder, range, file_with_id(finder, sample), sample);
	map = finder->has_saved ? choose_map(sample, saved, current) : current;
	if (!map)
		return range;
	range = (struct code_range){ map->start, map->end, .offset = map->offset };
	if (!is_memory(map))
		return in_file(finder, range, map->file ?: file_with_id(finder, sample), sample);
	range.path = *map->path ? map->path : "//anon";
	return range;
}
