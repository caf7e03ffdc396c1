// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/dso_table.h"

#include <stdio.h>

#include "base/text.h"

bool mapping__is_anonymous(const struct mapping *mapping)
{
	static const char *const prefixes[] = {
		"//anon",  "/dev/zero", "/anon_hugepage", "/SYSV",
		"/memfd:", "[heap]",	"[stack",	  "[anon",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes) && !mapping->build_id.size; i++)
		if (text__after(mapping->path, prefixes[i]))
			return true;
	/* libhugetlbfs maps a deleted file over the text. */
	return !*mapping->path || strstr(mapping->path, "/libhugetlbfs.tmp.");
}

static struct dso_state *new_dso(struct dso_table *table, enum dso_type type, const char *path,
				 const char *short_name)
{
	struct dso_state *dso = arena__alloc(&table->arena, sizeof(*dso));

	if (!dso)
		return NULL;
	*dso = (struct dso_state){
		.dso.machine = table->environment.machine,
		.dso.short_name = arena__text(&table->arena, short_name, strlen(short_name)),
		.dso.long_name = arena__text(&table->arena, path, strlen(path)),
		.dso.is_kernel = type >= DSO_KERNEL,
		.dso.is_anonymous = type == DSO_ANONYMOUS,
		.environment = &table->environment,
		.type = type,
		.path = arena__copy(&table->arena, path, strlen(path)),
		.unknown = { .dso = &dso->dso,
			     .name = "unknown",
			     .function = &dso->unknown,
			     .kind = SYMBOL_UNKNOWN,
			     .unnamed = true },
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.lines_lock = PTHREAD_MUTEX_INITIALIZER,
	};
	if (!dso->dso.short_name || !dso->dso.long_name || !dso->path ||
	    vector__push(&table->all, dso))
		return NULL;
	return dso;
}

/* A file that was rebuilt during the recording is two dsos. */
static struct dso_state *find_dso(struct dso_table *table, enum dso_type type, const char *path,
				  const char *short_name, const struct build_id *id,
				  bool is_other_file)
{
	uint64_t first = hash__bytes(path, strlen(path)), second = type;
	uint8_t padded[BUILD_ID_MAX] = { 0 };
	struct dso_state *dso;

	memcpy(padded, id->bytes, id->size);
	second += hash__bytes(padded, sizeof(padded));
	for (; (dso = hash__find(&table->by_identity, first, second)); second++)
		if (dso->type == type && !strcmp(dso->path, path) &&
		    build_id__equal(&dso->recorded_id, id) &&
		    (dso->path_status == PATH_OTHER_FILE) == is_other_file)
			return dso;
	dso = new_dso(table, type, path, short_name);
	if (!dso || hash__put(&table->by_identity, first, second, dso))
		return NULL;
	dso->dso.build_id = dso->recorded_id = *id;
	return dso;
}

struct dso_state *dso_table__user(struct dso_table *table, const struct mapping *mapping)
{
	const char *path = mapping->path;
	/* Without a build id we would use our own vdso, which is wrong for a 32-bit process. */
	bool is_vdso = text__after(path, "[vdso") &&
		       (mapping->build_id.size || mapping->start > UINT32_MAX);
	enum path_status status = file_identities__check(&table->identities, mapping);
	bool is_other_file = status == PATH_OTHER_FILE;
	struct dso_state *dso = find_dso(
		table, is_vdso ? DSO_VDSO : DSO_FILE, path, basename(path),
		is_other_file ? &(struct build_id){ 0 } : &mapping->build_id, is_other_file);

	if (dso && status != PATH_UNKNOWN)
		dso->path_status = status;
	return dso;
}

/* "/lib/modules/.../snd-pcm.ko.xz" is "[snd_pcm]". */
static struct dso_state *module_dso(struct dso_table *table, const struct mapping *mapping)
{
	const char *file = basename(mapping->path), *extension = strstr(file, ".ko");
	char name[NAME_MAX];

	if (extension)
		snprintf(name, sizeof(name), "[%.*s]", (int)(extension - file), file);
	else
		snprintf(name, sizeof(name), "%s", file);
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return find_dso(table, DSO_MODULE, mapping->path, name, &mapping->build_id, false);
}

/* The kernel's mapping is called "[kernel.kallsyms]_text", and its offset is where _text was. */
struct dso_state *dso_table__kernel(struct dso_table *table, const struct mapping *mapping)
{
	const char *path = mapping->path, *bracket = strchr(path, ']');
	struct dso_state *dso;
	char name[NAME_MAX];

	if (!bracket || !(text__after(path, "[kernel.") || text__after(path, "[guest.kernel.")))
		return module_dso(table, mapping);
	snprintf(name, sizeof(name), "%.*s", (int)(bracket + 1 - path), path);
	dso = find_dso(table, DSO_KERNEL, name, name, &mapping->build_id, false);
	if (!dso || dso->anchor.name)
		return dso;
	dso->anchor.name = arena__copy(&table->arena, bracket + 1, strlen(bracket + 1));
	dso->anchor.address = mapping->offset;
	if (!dso->anchor.name)
		return NULL;
	table->environment.kernel = dso;
	return dso;
}

struct dso_state *dso_table__new_anonymous(struct dso_table *table, int32_t pid)
{
	char path[32], name[32];
	struct dso_state *dso;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", pid);
	snprintf(name, sizeof(name), "[JIT] tid %d", pid);
	dso = new_dso(table, DSO_ANONYMOUS, path, name);
	if (dso)
		dso->pid = pid;
	return dso;
}

struct dso_state *dso_table__new_symbol(struct dso_table *table, const char *name, uint64_t start,
					uint64_t end)
{
	struct dso_state *dso = new_dso(table, DSO_KERNEL_SYMBOL, name, name);
	struct symbol_entry entry = { .symbol = { .start = start, .end = end } };

	if (!dso)
		return NULL;
	entry.raw_name = *name ? dso->path : NULL;
	return symbol_table__add(&dso->contents.symbols, &entry) ? NULL : dso;
}

struct dso *dso_table__next_missing(const struct dso_table *table, size_t *position)
{
	while (*position < table->all.count) {
		struct dso_state *dso = table->all.items[(*position)++];

		if (dso->lacked_code || (dso->loaded && dso->problem))
			return &dso->dso;
	}
	return NULL;
}

void dso_table__free(struct dso_table *table)
{
	vector__for_each(dso, &table->all)
		dso__release(*dso);
	vector__free(&table->all);
	hash__free(&table->by_identity);
	file_identities__free(&table->identities);
	arena__free(&table->arena);
}
