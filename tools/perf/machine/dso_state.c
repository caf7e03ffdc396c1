// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/dso_state.h"

#include <errno.h>

#include "machine/elf/source_lines.h"
#include "machine/kernel.h"
#include "machine/perf_map.h"

#define ANCESTORS_MAX 8

static const struct dso_sources *sources_of(const struct dso_state *dso)
{
	return &dso->environment->sources;
}

static int locate_file(struct dso_state *dso)
{
	const struct dso_sources *sources = sources_of(dso);
	struct wanted_binary wanted = { .path = dso->path,
					.id = &dso->recorded_id,
					.path_is_current = dso->path_status == PATH_CURRENT };
	char id[BUILD_ID_TEXT_SIZE];
	const uint64_t *digest;

	if (dso->path_status == PATH_OTHER_FILE)
		return -EXDEV;
	build_id__format(&dso->recorded_id, id);
	digest = hash__find(&sources->code_digests, hash__bytes(id, strlen(id)), 0);
	if (digest)
		wanted.code_digest = *digest;
	return locate__binary(&sources->paths, &wanted, &dso->contents.binary);
}

static int load_binary(struct dso_state *dso)
{
	const struct search_paths *paths = &sources_of(dso)->paths;
	struct elf_file *binary = &dso->contents.binary;
	int err;

	if (dso->type == DSO_VDSO)
		err = locate__vdso(paths, &dso->recorded_id, binary);
	else
		err = locate_file(dso);
	if (err)
		return err;
	if (!dso->recorded_id.size)
		dso->dso.build_id = binary->build_id;
	err = dso_contents__read_binary(&dso->contents, paths, dso->path);
	dso->dso.is_stripped_v8 = dso_contents__is_stripped_v8(&dso->contents);
	return err;
}

static int name_jit_function(struct dso_state *dso, const struct jit_function *function)
{
	return dso_contents__add_generated(&dso->contents, &dso->dso, function->name,
					   function->start, function->size, function);
}

/* A forked child executes code that its ancestors named. Later names replace earlier ones. */
static int load_generated_names(struct dso_state *dso)
{
	const struct dso_state *lineage[ANCESTORS_MAX];
	size_t count = 0;
	int err = 0;

	for (const struct dso_state *at = dso; at && count < ANCESTORS_MAX; at = at->forked_from)
		lineage[count++] = at;
	for (size_t i = count; !err && i--;)
		err = perf_map__add_process(&dso->contents, &dso->dso, sources_of(dso),
					    lineage[i]->pid);
	for (size_t i = count - 1; i > 0; i--)
		for (size_t j = 0; !err && j < lineage[i - 1]->inherited_jit_count; j++)
			err = name_jit_function(dso, lineage[i]->jit_functions.items[j]);
	return err;
}

static int load_module(struct dso_state *dso)
{
	struct dso_state *kernel = dso->environment->kernel;

	if (!kernel)
		return -ENOENT;
	dso__load(kernel);
	return kernel__load_module(&dso->contents, &kernel->contents, dso->dso.short_name);
}

static int load_by_type(struct dso_state *dso)
{
	switch (dso->type) {
	case DSO_FILE:
	case DSO_VDSO:
		return load_binary(dso);
	case DSO_ANONYMOUS:
		return load_generated_names(dso);
	case DSO_KERNEL:
		return kernel__load(&dso->contents, sources_of(dso), &dso->recorded_id,
				    &dso->anchor);
	case DSO_MODULE:
		return load_module(dso);
	default:
		return 0;
	}
}

/* Returns whether the recording holds names for the dso. */
static bool load_saved_symbols(struct dso_state *dso)
{
	const char *name = dso->dso.long_name;
	const struct cursor *saved = hash__find(&sources_of(dso)->maps_by_name,
						hash__bytes(name, strlen(name)), 0);

	return saved && !perf_map__add_text(&dso->contents, &dso->dso, *saved);
}

static const char *describe_problem(int err)
{
	switch (err) {
	case -ENOENT:
		return "not found";
	case -ESTALE:
		return "the file has another build id";
	case -EILSEQ:
		return "the file has that build id, but its code has been changed or moved";
	case -EXDEV:
		return "the file at that path is not the one that was mapped";
	case -ENOEXEC:
		return "not an ELF file";
	case -ENODATA:
		return "the file holds debug data but no code";
	case -ENOKEY:
		return "kernel addresses are hidden (kernel.kptr_restrict)";
	default:
		return strerrordesc_np(-err);
	}
}

void dso__load(struct dso_state *dso)
{
	if (likely(__atomic_load_n(&dso->loaded, __ATOMIC_ACQUIRE)))
		return;
	pthread_mutex_lock(&dso->lock);
	if (!dso->loaded) {
		int err;

		dso->contents.symbols.raw_names = sources_of(dso)->raw_names;
		err = load_by_type(dso);
		if (!err)
			err = symbol_table__finish(&dso->contents.symbols, &dso->dso,
						   dso->dso.short_name);
		if (err) {
			dso->contents.symbols.entries.count = 0;
			dso->problem = load_saved_symbols(dso) ? NULL : describe_problem(err);
		}
		__atomic_store_n(&dso->loaded, true, __ATOMIC_RELEASE);
	}
	pthread_mutex_unlock(&dso->lock);
}

void dso__release(struct dso_state *dso)
{
	source_lines__delete(dso->lines);
	dso_contents__free(&dso->contents);
	vector__free(&dso->jit_functions);
	pokes__release(dso->pokes);
	pthread_mutex_destroy(&dso->lock);
	pthread_mutex_destroy(&dso->lines_lock);
}

uint64_t dso__address_of(struct dso_state *dso, uint64_t offset)
{
	if (dso->type != DSO_FILE && dso->type != DSO_VDSO)
		return offset;
	dso__load(dso);
	return elf_file__address_of(&dso->contents.binary, offset);
}

static size_t read_unpatched(struct dso_state *dso, uint64_t address, uint8_t *bytes, size_t size)
{
	struct dso_state *kernel = dso->environment->kernel;
	struct cursor code;

	if (dso->type == DSO_ANONYMOUS)
		return 0;
	if (dso->dso.is_kernel && kernel) {
		size_t count;

		dso__load(kernel);
		count = kallsyms__read_code(kernel->contents.kallsyms, address, bytes, size);
		if (count)
			return count;
	}
	dso__load(dso);
	code = elf_file__bytes_at(&dso->contents.binary, address - dso->contents.bias);
	size = min(size, code.left);
	if (size)
		memcpy(bytes, code.at, size);
	return size;
}

size_t dso__read_patched(struct dso_state *dso, uint64_t address, uint8_t *bytes, size_t size)
{
	size_t known = read_unpatched(dso, address, bytes, size);

	return pokes__overlay(dso->pokes, address, bytes, known, size);
}

int dso__add_jit_function(struct dso_state *dso, const struct jit_function *function)
{
	dso__load(dso);
	return vector__push(&dso->jit_functions, function) ?: name_jit_function(dso, function);
}

void dso__mark_written(struct dso_state *dso)
{
	dso->dso.is_written = true;
	dso->lacked_code = false;
}
