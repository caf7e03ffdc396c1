// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each mapping is a range whose bias leads from an address to an offset in its
 * dso. Most forks are followed by an exec, so a child shares its parent's set of
 * mappings until one of them changes it. Anonymous code is the process's own
 * even then: such a range names no dso, and stands for that of the space.
 */
#include "machine/internal.h"

#define KERNEL_HALF (1ULL << 63)
#define CHANGE_BITS 36
#define ENTRY_TRAMPOLINE "__entry_SYSCALL_64_trampoline"

enum map_tag { MAP_CODE, MAP_DATA };

struct map_set {
	struct ranges ranges;
	size_t users;
};

struct address_space *address_space__new(struct machine_state *machine, int32_t pid)
{
	struct address_space *space = arena__alloc(&machine->arena, sizeof(*space));

	if (!space || vector__push(&machine->spaces, space))
		return NULL;
	space->pid = pid;
	space->number = machine->spaces.count;
	return space;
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
	space->changes++;
	if (space->anonymous) {
		pokes__release(space->anonymous->pokes);
		space->anonymous->pokes = NULL;
		space->anonymous->code_version++;
		space->anonymous = NULL;
	}
}

static struct dso_state *anonymous_dso(struct machine_state *machine, struct address_space *space)
{
	if (!space->anonymous)
		space->anonymous = machine__new_anonymous_dso(machine, space->pid);
	return space->anonymous;
}

int address_space__inherit(struct machine_state *machine, struct address_space *space,
			   const struct address_space *parent)
{
	address_space__clear(space);
	if (parent->anonymous) {
		if (!anonymous_dso(machine, space))
			return -ENOMEM;
		space->anonymous->forked_from = parent->anonymous;
		space->anonymous->dso.is_written = parent->anonymous->dso.is_written;
		space->anonymous->pokes = pokes__share(parent->anonymous->pokes);
	}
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

	/* A JIT's every mprotect() is reported as a mapping. */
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

static struct dso_state *describe_user_map(struct machine_state *machine,
					   struct address_space *space,
					   const struct mapping *mapping, struct range *map)
{
	bool anonymous = mapping__is_anonymous(mapping);
	struct dso_state *dso;

	if (anonymous && mapping->executable)
		return anonymous_dso(machine, space);
	map->value = dso = machine__user_dso(machine, mapping);
	map->tag = mapping->executable ? MAP_CODE : MAP_DATA;
	/* Old kernels give the vdso's address as its offset. */
	if (dso && !anonymous)
		map->bias = (dso->type == DSO_VDSO ? 0 : mapping->offset) - mapping->start;
	return dso;
}

static struct dso_state *describe_kernel_map(struct machine_state *machine,
					     const struct mapping *mapping, struct range *map)
{
	struct dso_state *dso = machine->kernel;

	if (dso && !strcmp(mapping->path, ENTRY_TRAMPOLINE)) {
		map->bias = mapping->offset - mapping->start;
	} else {
		dso = machine__kernel_dso(machine, mapping);
		/* The bounds are zero where they were hidden, and start too low in old files. */
		if (dso && dso->type == DSO_KERNEL && !mapping->size)
			map->end = UINT64_MAX;
		if (dso && dso->type == DSO_KERNEL && map->end > KERNEL_HALF &&
		    (!mapping->offset || mapping->offset >= KERNEL_HALF))
			map->start = max(map->start, KERNEL_HALF);
	}
	map->value = dso;
	return dso;
}

int machine__map(struct machine *machine, struct thread *thread, const struct mapping *mapping,
		 struct dso **dso)
{
	struct machine_state *state = machine__state(machine);
	struct address_space *space = thread ? thread->space : &state->kernel_space;
	struct range map = { .start = mapping->start,
			     .end = range_end(mapping->start, mapping->size) };
	struct dso_state *mapped = thread ? describe_user_map(state, space, mapping, &map) :
					    describe_kernel_map(state, mapping, &map);

	if (!mapped)
		return -ENOMEM;
	if (dso)
		*dso = &mapped->dso;
	return put_map(space, &map);
}

int machine__poke(struct machine *machine, struct thread *thread, uint64_t address,
		  const uint8_t *bytes, size_t size)
{
	struct machine_state *state = machine__state(machine);
	struct address_space *space = thread ? thread->space : &state->kernel_space;
	const struct range *map = find_map(space, address);
	struct dso_state *dso;
	int changed;

	if (map && map->value && map->tag == MAP_CODE) {
		dso = map->value;
		address = dso__address_of(dso, address + map->bias);
		/* Other processes may map the same file. */
		space = &state->kernel_space;
	} else if (!thread) {
		return 0;
	} else if (!(dso = anonymous_dso(state, space))) {
		return -ENOMEM;
	}
	changed = dso__poke(dso, address, bytes, size);
	space->changes += changed > 0;
	return min(changed, 0);
}

int machine__kernel_symbol(struct machine *machine, uint64_t address, uint32_t size,
			   const char *name, bool removed)
{
	struct machine_state *state = machine__state(machine);
	struct address_space *space = &state->kernel_space;
	struct range map = { .start = address, .end = range_end(address, size) };
	const struct range *old = find_map(space, address);

	if (!removed) {
		map.value = machine__new_symbol_dso(state, name, map.start, map.end);
		return map.value ? put_map(space, &map) : -ENOMEM;
	}
	if (!old || ((struct dso_state *)old->value)->type != DSO_KERNEL_SYMBOL)
		return 0;
	space->changes++;
	return ranges__erase(&space->maps->ranges, old->start, old->end);
}

static const struct range *thread__map(const struct thread *thread, enum address_kind kind,
				       uint64_t ip)
{
	const struct range *map = kind == ADDRESS_KERNEL ? NULL : find_map(thread->space, ip);

	if (map || kind == ADDRESS_USER)
		return map;
	return find_map(&machine__state(thread->machine)->kernel_space, ip);
}

bool thread__find_mapping(const struct thread *thread, enum address_kind kind, uint64_t ip,
			  struct mapping *found)
{
	const struct range *map = thread__map(thread, kind, ip);
	const struct dso_state *dso;

	if (!map)
		return false;
	dso = map->value ?: thread->space->anonymous;
	*found = (struct mapping){
		.start = map->start,
		.size = map->end - map->start,
		.offset = map->start + map->bias,
		.path = dso->path,
		.build_id = dso->recorded_id,
		.executable = map->tag == MAP_CODE,
	};
	return true;
}

struct location thread__resolve(const struct thread *thread, enum address_kind kind, uint64_t ip,
				uint64_t *map_end)
{
	const struct range *map = thread__map(thread, kind, ip);
	struct dso_state *dso;
	struct symbol *symbol;
	uint64_t address;

	if (map_end)
		*map_end = map ? map->end : 0;
	if (!map)
		return (struct location){ 0 };
	dso = map->value ?: thread->space->anonymous;
	if (map->tag == MAP_DATA)
		return (struct location){ &dso->unknown, ip + map->bias };
	address = dso__address_of(dso, ip + map->bias);
	symbol = dso__find_symbol(&dso->dso, address);
	return (struct location){ symbol, address - symbol->start };
}

uint64_t thread__code_generation(const struct thread *thread)
{
	const struct address_space *space = thread->space;

	return (space->number << CHANGE_BITS) + space->changes +
	       machine__state(thread->machine)->kernel_space.changes;
}
