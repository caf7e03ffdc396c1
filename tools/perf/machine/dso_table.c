// SPDX-License-Identifier: GPL-2.0-or-later
/* Which dso a mapping belongs to, and what it is called. The names are perf's. */
#include <stdio.h>

#include "base/text.h"
#include "machine/internal.h"

bool mapping__is_anonymous(const struct mapping *mapping)
{
	static const char *const prefixes[] = {
		"//anon",  "/dev/zero", "/anon_hugepage", "/SYSV",
		"/memfd:", "[heap]",	"[stack",	  "[anon",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes) && !mapping->build_id.size; i++)
		if (text__after(mapping->path, prefixes[i]))
			return true;
	return !*mapping->path;
}

static struct dso_state *new_dso(struct machine_state *machine, enum dso_type type,
				 const char *path, const char *short_name)
{
	struct dso_state *dso = arena__alloc(&machine->arena, sizeof(*dso));

	if (!dso)
		return NULL;
	*dso = (struct dso_state){
		.dso.machine = &machine->machine,
		.dso.short_name = arena__text(&machine->arena, short_name, strlen(short_name)),
		.dso.long_name = arena__text(&machine->arena, path, strlen(path)),
		.dso.is_kernel = type >= DSO_KERNEL,
		.type = type,
		.path = arena__copy(&machine->arena, path, strlen(path)),
		.unknown = { .dso = &dso->dso,
			     .name = "unknown",
			     .function = &dso->unknown,
			     .kind = SYMBOL_UNKNOWN,
			     .unnamed = true },
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.lines_lock = PTHREAD_MUTEX_INITIALIZER,
	};
	if (!dso->dso.short_name || !dso->dso.long_name || !dso->path ||
	    vector__push(&machine->dsos, dso))
		return NULL;
	return dso;
}

/* A file that was rebuilt during the recording is two dsos. */
static struct dso_state *find_dso(struct machine_state *machine, enum dso_type type,
				  const char *path, const char *short_name,
				  const struct build_id *id)
{
	uint64_t first = hash__bytes(path, strlen(path)), second = type;
	uint8_t padded[BUILD_ID_MAX] = { 0 };
	struct dso_state *dso;

	memcpy(padded, id->bytes, id->size);
	second += hash__bytes(padded, sizeof(padded));
	for (; (dso = hash__find(&machine->dsos_by_identity, first, second)); second++)
		if (dso->type == type && !strcmp(dso->path, path) &&
		    build_id__equal(&dso->recorded_id, id))
			return dso;
	dso = new_dso(machine, type, path, short_name);
	if (!dso || hash__put(&machine->dsos_by_identity, first, second, dso))
		return NULL;
	dso->dso.build_id = dso->recorded_id = *id;
	return dso;
}

struct dso_state *machine__user_dso(struct machine_state *machine, const struct mapping *mapping)
{
	const char *path = mapping->path;
	/* With no build id, our own vdso may stand in, but not for a 32-bit process. */
	bool is_vdso = text__after(path, "[vdso") &&
		       (mapping->build_id.size || mapping->start > UINT32_MAX);

	return find_dso(machine, is_vdso ? DSO_VDSO : DSO_FILE, path, basename(path),
			&mapping->build_id);
}

/* "/lib/modules/.../snd-pcm.ko.xz" is "[snd_pcm]". */
static struct dso_state *module_dso(struct machine_state *machine, const struct mapping *mapping)
{
	const char *file = basename(mapping->path), *extension = strstr(file, ".ko");
	char name[NAME_MAX];

	if (extension)
		snprintf(name, sizeof(name), "[%.*s]", (int)(extension - file), file);
	else
		snprintf(name, sizeof(name), "%s", file);
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return find_dso(machine, DSO_MODULE, mapping->path, name, &mapping->build_id);
}

/* The kernel's mapping is called "[kernel.kallsyms]_text", and its offset is where _text was. */
struct dso_state *machine__kernel_dso(struct machine_state *machine, const struct mapping *mapping)
{
	const char *path = mapping->path, *bracket = strchr(path, ']');
	struct dso_state *dso;
	char name[NAME_MAX];

	if (!bracket || !(text__after(path, "[kernel.") || text__after(path, "[guest.kernel.")))
		return module_dso(machine, mapping);
	snprintf(name, sizeof(name), "%.*s", (int)(bracket + 1 - path), path);
	dso = find_dso(machine, DSO_KERNEL, name, name, &mapping->build_id);
	if (!dso || dso->anchor)
		return dso;
	dso->anchor = arena__copy(&machine->arena, bracket + 1, strlen(bracket + 1));
	dso->anchor_address = mapping->offset;
	if (!dso->anchor)
		return NULL;
	machine->kernel = dso;
	return dso;
}

struct dso_state *machine__new_anonymous_dso(struct machine_state *machine, int32_t pid)
{
	char path[32], name[32];
	struct dso_state *dso;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", pid);
	snprintf(name, sizeof(name), "[JIT] tid %d", pid);
	dso = new_dso(machine, DSO_ANONYMOUS, path, name);
	if (dso)
		dso->pid = pid;
	return dso;
}

struct dso_state *machine__new_symbol_dso(struct machine_state *machine, const char *name,
					  uint64_t start, uint64_t end)
{
	struct dso_state *dso = new_dso(machine, DSO_KERNEL_SYMBOL, name, name);
	struct symbol_entry entry = { .symbol = { .start = start, .end = end } };

	if (!dso)
		return NULL;
	entry.raw_name = *name ? dso->path : NULL;
	return symbol_table__add(&dso->symbols, &entry) ? NULL : dso;
}

struct dso *machine__next_missing_dso(struct machine *machine, size_t *position)
{
	struct machine_state *state = machine__state(machine);

	while (*position < state->dsos.count) {
		struct dso_state *dso = state->dsos.items[(*position)++];

		if (dso->lacked_code || (dso->loaded && dso->problem))
			return &dso->dso;
	}
	return NULL;
}
