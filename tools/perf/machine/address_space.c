// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/address_space.h"

#include <assert.h>
#include <errno.h>

#include "base/huge_pages.h"
#include "machine/code.h"
#include "machine/dso.h"

#define KERNEL_HALF (1ULL << 63)
#define ENTRY_TRAMPOLINE "__entry_SYSCALL_64_trampoline"

enum map_tag { MAP_CODE, MAP_DATA, MAP_MOVED_TEXT };

struct map_set {
	/*
	 * A range for each mapping. Its value is the struct dso_state, or NULL for
	 * anonymous code. Adding its bias to an address gives the offset in the dso.
	 */
	struct ranges ranges;
	size_t users; /* the set is read-only while there is more than one */
};

static bool is_kernel_space(const struct address_space *space)
{
	return !space->number;
}

static void map_set__release(struct map_set *maps)
{
	if (!maps || --maps->users)
		return;
	ranges__free(&maps->ranges);
	free(maps);
}

void address_space__clear(struct address_space *space)
{
	map_set__release(space->maps);
	space->maps = NULL;
	pokes__release(space->patches);
	space->patches = NULL;
	space->is_32_bit = false;
	space->program_text = (struct range){ 0 };
	space->changes++;
	if (space->anonymous) {
		pokes__release(space->anonymous->pokes);
		space->anonymous->pokes = NULL;
		space->anonymous->code_version++;
		space->anonymous = NULL;
	}
}

static struct dso_state *anonymous_dso(struct dso_table *dsos, struct address_space *space)
{
	if (!space->anonymous)
		space->anonymous = dso_table__new_anonymous(dsos, space->pid);
	return space->anonymous;
}

int address_space__inherit(struct address_space *space, struct dso_table *dsos,
			   const struct address_space *parent)
{
	address_space__clear(space);
	if (parent->anonymous) {
		if (!anonymous_dso(dsos, space))
			return -ENOMEM;
		space->anonymous->forked_from = parent->anonymous;
		space->anonymous->inherited_jit_count = parent->anonymous->jit_functions.count;
		space->anonymous->dso.is_written = parent->anonymous->dso.is_written;
		space->anonymous->pokes = pokes__share(parent->anonymous->pokes);
	}
	space->patches = pokes__share(parent->patches);
	space->program_text = parent->program_text;
	space->is_32_bit = parent->is_32_bit;
	space->maps = parent->maps;
	if (space->maps)
		space->maps->users++;
	return 0;
}

static const struct range *find_map(const struct address_space *space, uint64_t address)
{
	return space->maps ? ranges__find(&space->maps->ranges, address) : NULL;
}

static struct ranges *maps_to_change(struct address_space *space)
{
	struct map_set *own;

	if (space->maps && space->maps->users == 1)
		return &space->maps->ranges;
	own = calloc(1, sizeof(*own));
	if (!own)
		return NULL;
	own->users = 1;
	if (space->maps && ranges__copy(&own->ranges, &space->maps->ranges)) {
		map_set__release(own);
		return NULL;
	}
	map_set__release(space->maps);
	space->maps = own;
	return &own->ranges;
}

static int put_map(struct address_space *space, const struct range *map)
{
	const struct range *old = find_map(space, map->start);
	struct ranges *maps;

	/* Each mprotect() of a JIT is reported as a mapping, and most change nothing. */
	if (old && old->end >= map->end && old->value == map->value && old->bias == map->bias &&
	    old->tag == map->tag)
		return 0;
	maps = maps_to_change(space);
	if (!maps)
		return -ENOMEM;
	if (ranges__overlap(maps, map->start, map->end))
		space->changes++;
	return ranges__put(maps, map);
}

static struct dso_state *describe_user_map(struct dso_table *dsos, struct address_space *space,
					   const struct mapping *mapping, struct range *map)
{
	bool anonymous = mapping__is_anonymous(mapping);
	struct dso_state *dso;

	if (anonymous && mapping->executable)
		return anonymous_dso(dsos, space);
	map->value = dso = dso_table__user(dsos, mapping);
	map->tag = mapping->executable ? MAP_CODE : MAP_DATA;
	/* Old kernels give the vdso's address as its offset. */
	if (dso && !anonymous)
		map->bias = (dso->type == DSO_VDSO ? 0 : mapping->offset) - mapping->start;
	return dso;
}

static struct dso_state *describe_kernel_map(struct dso_table *dsos, const struct mapping *mapping,
					     struct range *map)
{
	struct dso_state *dso = dsos->environment.kernel;

	if (dso && !strcmp(mapping->path, ENTRY_TRAMPOLINE)) {
		map->bias = mapping->offset - mapping->start;
	} else {
		dso = dso_table__kernel(dsos, mapping);
		/* kptr_restrict makes the size 0, and old recordings give too low a start. */
		if (dso && dso->type == DSO_KERNEL && !mapping->size)
			map->end = UINT64_MAX;
		if (dso && dso->type == DSO_KERNEL && map->end > KERNEL_HALF &&
		    (!mapping->offset || mapping->offset >= KERNEL_HALF))
			map->start = max(map->start, KERNEL_HALF);
	}
	map->value = dso;
	return dso;
}

static bool is_whole_huge_pages(const struct range *map)
{
	return (map->start | map->end) % HUGE_PAGE_SIZE == 0;
}

/*
 * Text that was moved before the recording began is a hole next to what is left of the file's
 * mapping. Returns @anonymous as moved text if @file would go on through it; otherwise empty.
 */
static struct range as_hole_in(const struct range *file, const struct range *anonymous)
{
	struct range text = { 0 };
	struct dso_state *dso;
	struct cursor code;
	uint64_t first;

	if (!file || !file->value || file->tag != MAP_CODE || !anonymous || anonymous->value ||
	    !is_whole_huge_pages(anonymous))
		return text;
	dso = file->value;
	dso__load(dso);
	/*
	 * One ELF segment must hold the bytes on both sides of the border between the two maps. If
	 * the anonymous map comes second, the segment must also reach to its end.
	 */
	first = file->start < anonymous->start ? file->end - 1 : anonymous->end - 1;
	code = elf_file__bytes_at(&dso->contents.binary, dso__address_of(dso, first + file->bias));
	if (code.left < max(anonymous->end - first, 2))
		return text;
	return (struct range){ anonymous->start, anonymous->end, dso, file->bias, MAP_MOVED_TEXT };
}

/*
 * The part of the anonymous code @map that is moved text; empty if there is none. Unmapping is not
 * recorded, so a JIT that reuses the addresses of a library looks much the same. But a program
 * never unloads itself, and a library is moved in whole huge pages.
 */
static struct range find_moved_text(const struct address_space *space, const struct range *map)
{
	const struct range *old = find_map(space, map->start);
	struct range text = space->program_text;

	if (old && old->value && old->tag != MAP_DATA && map->end <= old->end &&
	    is_whole_huge_pages(map))
		text = *old;
	text.start = max(text.start, map->start);
	text.end = min(text.end, map->end);
	text.tag = MAP_MOVED_TEXT;
	return text.start < text.end ? text : as_hole_in(find_map(space, map->start - 1), map);
}

static int put_user_map(struct address_space *space, const struct range *map)
{
	struct range moved = { 0 };
	const struct dso_state *dso = map->value;
	int err;

	if (!dso)
		moved = find_moved_text(space, map);
	else
		moved = as_hole_in(map, find_map(space, map->start - 1));
	if (dso && !space->program_text.value && map->tag == MAP_CODE && dso->type == DSO_FILE)
		space->program_text = *map;
	err = put_map(space, map);
	if (err || !moved.value || moved.start >= moved.end)
		return err;
	dso__mark_written(moved.value);
	return put_map(space, &moved);
}

int address_space__map(struct address_space *space, struct dso_table *dsos,
		       const struct mapping *mapping, struct dso **dso)
{
	struct range map = { .start = mapping->start,
			     .end = range_end(mapping->start, mapping->size) };
	int erased = pokes__erase(&space->patches, map.start, map.end);
	struct dso_state *mapped;

	if (erased < 0)
		return erased;
	space->changes += erased;
	if (!strcmp(mapping->path, "[vdso]"))
		space->is_32_bit = mapping->start <= UINT32_MAX;
	if (is_kernel_space(space))
		mapped = describe_kernel_map(dsos, mapping, &map);
	else
		mapped = describe_user_map(dsos, space, mapping, &map);
	if (!mapped)
		return -ENOMEM;
	if (dso)
		*dso = &mapped->dso;
	return is_kernel_space(space) ? put_map(space, &map) : put_user_map(space, &map);
}

/* Returns 1 if bytes that could be read before have changed, 0 if not, or -ENOMEM. */
static int write_code(struct pokes **pokes, const struct code *before, uint64_t address,
		      const uint8_t *bytes, size_t size)
{
	bool changes = code__differs(before, address, bytes, size);
	int err = pokes__write(pokes, address + before->bias, bytes, size);

	if (err)
		return err;
	return changes;
}

static int patch_file(struct address_space *space, const struct range *map, uint64_t ip,
		      const uint8_t *bytes, size_t size)
{
	struct dso_state *dso = map->value;
	uint64_t address = dso__address_of(dso, ip + map->bias);
	struct code before = { &dso->dso, space->patches, ip - address };

	dso__mark_written(dso);
	return write_code(&space->patches, &before, address, bytes, size);
}

/* For the kernel, and for anonymous memory: only one address space has these dsos. */
static int write_to_dso(struct dso_state *dso, uint64_t address, const uint8_t *bytes, size_t size)
{
	int changed;

	dso__mark_written(dso);
	changed = write_code(&dso->pokes, &(struct code){ .dso = &dso->dso }, address, bytes, size);
	dso->code_version += changed > 0;
	return changed;
}

/* Bytes that are not the file's prove that the memory holds other code after all. */
static int check_moved_text(struct address_space *space, const struct range *map, uint64_t ip,
			    const uint8_t *bytes, size_t size)
{
	struct dso_state *dso = map->value;
	struct code file = { .dso = &dso->dso };
	uint64_t address = dso__address_of(dso, ip + map->bias);

	if (dso->contents.binary.elf &&
	    !code__differs(&file, address, bytes, min(size, map->end - ip)))
		return 0;
	if (dso == space->program_text.value)
		space->program_text.end = space->program_text.start;
	return put_map(space, &(struct range){ .start = map->start, .end = map->end });
}

int address_space__poke(struct address_space *space, struct dso_table *dsos, uint64_t address,
			const uint8_t *bytes, size_t size)
{
	const struct range *map = find_map(space, address);
	bool is_named_code = map && map->value && map->tag == MAP_CODE;
	int changed;

	if (map && map->value && map->tag == MAP_MOVED_TEXT &&
	    check_moved_text(space, map, address, bytes, size))
		return -ENOMEM;
	if (is_kernel_space(space))
		changed = is_named_code ?
				  write_to_dso(map->value, address + map->bias, bytes, size) :
				  0;
	else if (is_named_code)
		changed = patch_file(space, map, address, bytes, size);
	else if (anonymous_dso(dsos, space))
		changed = write_to_dso(space->anonymous, address, bytes, size);
	else
		return -ENOMEM;
	space->changes += changed > 0;
	return min(changed, 0);
}

int address_space__add_jit_function(struct address_space *space, struct dso_table *dsos,
				    const struct jit_function *function, bool with_code)
{
	const struct range *map = find_map(space, function->start);
	int err;

	if (map && map->value && map->tag != MAP_DATA)
		return 0;
	if (!anonymous_dso(dsos, space))
		return -ENOMEM;
	space->changes++;
	err = dso__add_jit_function(space->anonymous, function);
	if (err || !with_code)
		return err;
	err = write_to_dso(space->anonymous, function->start, function->code, function->size);
	return min(err, 0);
}

int address_space__add_symbol(struct address_space *space, struct dso_table *dsos, uint64_t address,
			      uint32_t size, const char *name)
{
	struct range map = { .start = address, .end = range_end(address, size) };

	assert(is_kernel_space(space));
	map.value = dso_table__new_symbol(dsos, name, map.start, map.end);
	return map.value ? put_map(space, &map) : -ENOMEM;
}

int address_space__remove_symbol(struct address_space *space, uint64_t address)
{
	const struct range *old = find_map(space, address);

	assert(is_kernel_space(space));
	if (!old || ((struct dso_state *)old->value)->type != DSO_KERNEL_SYMBOL)
		return 0;
	space->changes++;
	return ranges__erase(&space->maps->ranges, old->start, old->end);
}

static struct dso_state *dso_of(const struct address_space *space, const struct range *map)
{
	return map->value ?: space->anonymous;
}

bool address_space__find_mapping(const struct address_space *space, uint64_t ip,
				 struct mapping *found)
{
	const struct range *map = find_map(space, ip);

	if (!map)
		return false;
	*found = (struct mapping){
		.start = map->start,
		.size = map->end - map->start,
		.offset = map->start + map->bias,
		.path = dso_of(space, map)->path,
		.build_id = dso_of(space, map)->recorded_id,
		.executable = map->tag != MAP_DATA,
	};
	return true;
}

bool address_space__resolve(const struct address_space *space, uint64_t ip,
			    struct location *location, uint64_t *map_end)
{
	const struct range *map = find_map(space, ip);
	struct dso_state *dso;
	uint64_t address;

	if (!map)
		return false;
	*map_end = map->end;
	dso = dso_of(space, map);
	if (map->tag == MAP_DATA) {
		*location = (struct location){ &dso->unknown, ip + map->bias };
		return true;
	}
	address = dso__address_of(dso, ip + map->bias);
	location->symbol = dso__find_symbol(&dso->dso, address);
	location->offset = address - location->symbol->start;
	return true;
}
