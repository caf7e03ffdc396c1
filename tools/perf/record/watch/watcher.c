// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/watch/watcher.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/io.h"
#include "base/symbol_name.h"
#include "machine/elf/raw_name.h"
#include "record/watch/code_names.h"
#include "record/watch/ifunc.h"
#include "record/watch/prototype.h"

#define NOTICES_MAX 8
#define SUGGESTIONS 5

struct file_site {
	uint64_t offset; /* in the file */
	struct engine_site site; /* with the file's own address */
};

struct watched_file {
	char *path;
	VECTOR(struct file_site) sites;
};

/* The search of one file. */
struct search {
	struct watcher *watcher;
	struct watched_file *file;
	struct code_names names;
	struct dwarf_file dwarf; /* opened for the first capture */
	bool has_tried_dwarf;
	const struct watch_request *request;
};

int watcher__init(struct watcher *watcher, const struct record_options *options)
{
	*watcher = (struct watcher){
		.options = options,
		.paths = { .symfs = "", .os_release = "" },
		.states = calloc(options->watches.count + 1, sizeof(*watcher->states)),
	};
	build_id__cache_root(watcher->paths.cache, sizeof(watcher->paths.cache));
	return watcher->states ? 0 : -ENOMEM;
}

void watcher__free(struct watcher *watcher)
{
	vector__for_each(file, &watcher->files) {
		free((*file)->path);
		vector__free(&(*file)->sites);
		free(*file);
	}
	vector__free(&watcher->files);
	hash__free(&watcher->files_by_id);
	free(watcher->states);
}

static struct engine_site *find_or_add_site(struct search *search, uint64_t start, uint64_t end)
{
	const struct elf_file *elf = &search->names.file;
	struct cursor code = elf_file__bytes_at(elf, start);
	struct file_site added = { code.left ? (uint64_t)(code.at - elf->image) : UINT64_MAX,
				   { .address = start, .size = end - start } };

	vector__for_each(known, &search->file->sites)
		if (known->site.address == start)
			return &known->site;
	if (vector__push(&search->file->sites, added))
		return NULL;
	return &vector__last(&search->file->sites)->site;
}

static bool is_go(const struct search *search, const char *raw_name)
{
	return raw_name && search->names.go_table.function_count && strchr(raw_name, '.');
}

static void describe_values(struct search *search, struct engine_site *site, const char *raw_name)
{
	const struct code_names *names = &search->names;

	/* The resolver's prototype is not the function's. */
	if (!raw_name) {
		prototype__describe(site, &(struct dwarf_file){ 0 }, "", search->request);
		return;
	}
	if (is_go(search, raw_name)) {
		prototype__describe_go(site, search->request);
		return;
	}
	if (!search->has_tried_dwarf)
		dwarf_file__open_whole(&search->dwarf, &search->watcher->paths,
				       names->debug_file.elf ? &names->debug_file : &names->file);
	search->has_tried_dwarf = true;
	if (!prototype__describe(site, &search->dwarf, raw_name, search->request) &&
	    raw_name__has_changed_arguments(raw_name))
		warning("%s is a clone whose arguments the compiler may have changed, so those that "
			"are captured may not be the source's; build it with -g",
			raw_name);
}

/*
 * @raw_name is NULL for the resolver of an IFUNC. Returns 1 if the function had no such role
 * yet, 0 if it had, or -errno.
 */
static int add_site(struct search *search, uint64_t start, uint64_t end, const char *raw_name)
{
	const struct watch_request *requests = search->watcher->options->watches.items;
	const struct watch_request *request = search->request;
	struct engine_site *site = find_or_add_site(search, start, end);
	unsigned char *roles;
	bool is_new;

	if (!site)
		return -ENOMEM;
	if (search->file->sites.count > SITES_MAX)
		return -E2BIG;
	site->is_go |= is_go(search, raw_name);
	roles = raw_name ? &site->roles : &site->chosen_roles;
	is_new = !(*roles & request->role);
	*roles |= request->role;
	if (!raw_name)
		site->roles |= SITE_RESOLVER;
	if (request->role == SITE_TRIGGER &&
	    (is_new || request->threshold < requests[site->trigger].threshold))
		site->trigger = request - requests;
	if (request->role == SITE_CAPTURE && is_new)
		describe_values(search, site, raw_name);
	return is_new;
}

/* The end of the function at @start; without a symbol, as if it had one instruction. */
static uint64_t end_of(const struct search *search, uint64_t start)
{
	vector__for_each(entry, &search->names.symbols.entries)
		if (entry->symbol.start == start)
			return entry->symbol.end;
	return start + 1;
}

static int add_ifunc(struct search *search, const struct symbol_entry *entry)
{
	struct ifunc_choices choices = ifunc__choices(&search->names.file, entry->symbol.start,
						      entry->symbol.end);
	int added = add_site(search, entry->symbol.start, entry->symbol.end, NULL);

	for (size_t i = 0; i < choices.count && added >= 0; i++)
		added = add_site(search, choices.addresses[i], end_of(search, choices.addresses[i]),
				 entry->raw_name);
	return added;
}

/* Says what is watched where that is not plain from the name, or has been warned of. */
static void note_match(struct search *search, const struct symbol_entry *entry, bool is_new)
{
	struct watcher *watcher = search->watcher;
	const struct watch_request *request = search->request;
	enum request_state *state = &watcher->states[request - watcher->options->watches.items];
	char *name = raw_name__readable(entry->raw_name);

	if (name && (*state == WARNED_OF ||
		     (is_new && !watcher->options->quiet && strcmp(name, request->function) != 0 &&
		      watcher->notices++ < NOTICES_MAX)))
		notice("%s %s: watching %.200s in %s", request->option, request->function, name,
		       search->file->path);
	*state = FOUND;
	free(name);
}

static bool is_wanted(const struct search *search, const char *raw_name)
{
	const char *wanted = search->request->function;

	if (is_go(search, raw_name) && symbol_name__answers_to_go_name(raw_name, wanted))
		return true;
	return raw_name && raw_name__answers_to(raw_name, wanted);
}

static int find_request(struct search *search)
{
	vector__for_each(entry, &search->names.symbols.entries) {
		int added;

		if (!is_wanted(search, entry->raw_name))
			continue;
		added = entry->traits & SYMBOL_IS_IFUNC ?
				add_ifunc(search, entry) :
				add_site(search, entry->symbol.start, entry->symbol.end,
					 entry->raw_name);
		if (added == -E2BIG) {
			search->file->sites.count = SITES_MAX;
			warning("%s %s fits too many functions in %s: only %d are watched",
				search->request->option, search->request->function,
				search->file->path, SITES_MAX);
			return 0;
		}
		if (added < 0)
			return added;
		note_match(search, entry, added);
	}
	return 0;
}

static int add_go_yields(struct search *search)
{
	vector__for_each(entry, &search->names.symbols.entries) {
		struct engine_site *site;

		if (!is_go(search, entry->raw_name) ||
		    (strcmp(entry->raw_name, "runtime.mcall") != 0 &&
		     strcmp(entry->raw_name, "runtime.morestack") != 0))
			continue;
		site = find_or_add_site(search, entry->symbol.start, entry->symbol.end);
		if (!site)
			return -ENOMEM;
		site->roles |= SITE_GO_YIELDS;
	}
	return 0;
}

static int search_file(struct watcher *watcher, struct watched_file *file, int fd)
{
	struct search search = { .watcher = watcher, .file = file };
	char source[32];
	int err;

	snprintf(source, sizeof(source), "/proc/self/fd/%d", fd);
	err = code_names__open(&search.names, &watcher->paths, source, file->path);
	if (!err)
		err = add_go_yields(&search);
	vector__for_each(request, &watcher->options->watches) {
		search.request = request;
		err = err ?: find_request(&search);
	}
	dwarf_file__close(&search.dwarf);
	code_names__close(&search.names);
	if (err && err != -ENOMEM)
		warning("cannot look for functions in %s: %s", file->path, strerror(-err));
	return err == -ENOMEM ? err : 0;
}

static int add_file(struct watcher *watcher, const char *path, uint64_t key,
		    struct watched_file **added)
{
	struct watched_file *file = calloc(1, sizeof(*file));

	if (!file || vector__push(&watcher->files, file)) {
		free(file);
		return -ENOMEM;
	}
	*added = file;
	file->path = strdup(path);
	return file->path ? hash__put(&watcher->files_by_id, key, 0, file) : -ENOMEM;
}

int watcher__map(struct watcher *watcher, const struct engine_mapping *mapping, int fd,
		 const char *path, const struct build_id *id, int *answer)
{
	uint64_t key = hash__mix(hash__bytes(id->bytes, id->size), hash__bytes(path, strlen(path)));
	struct watched_file *file = hash__find(&watcher->files_by_id, key, 0);
	int err = 0;

	if (!watcher->options->watches.count)
		return 0;
	if (!file)
		err = add_file(watcher, path, key, &file) ?: search_file(watcher, file, fd);
	for (size_t i = 0; !err && i < file->sites.count; i++) {
		uint64_t place = file->sites.items[i].offset - mapping->offset;
		struct engine_site site = file->sites.items[i].site;

		if (place >= mapping->size)
			continue;
		if (*answer < 0)
			*answer = memfd_create("perf-db sites", MFD_CLOEXEC);
		site.address = mapping->start + place;
		err = *answer < 0 ? -errno : io__write(*answer, &site, sizeof(site));
	}
	return err;
}

/* The nearest names so far, in order. */
struct suggestions {
	struct {
		char *name;
		int distance;
	} items[SUGGESTIONS + 1];
	size_t count;
};

/* Takes @name over. */
static void suggest(struct suggestions *best, char *name, const char *wanted)
{
	int distance = name && !strstr(name, ".cold") ? symbol_name__distance(name, wanted) : -1;
	size_t at = best->count;

	for (size_t i = 0; i < best->count && distance >= 0; i++)
		if (!strcmp(best->items[i].name, name))
			distance = -1;
	if (distance < 0) {
		free(name);
		return;
	}
	for (; at && best->items[at - 1].distance > distance; at--)
		best->items[at] = best->items[at - 1];
	best->items[at].name = name;
	best->items[at].distance = distance;
	if (best->count == SUGGESTIONS)
		free(best->items[SUGGESTIONS].name);
	else
		best->count++;
}

static void warn_of(const struct watcher *watcher, const struct watch_request *request,
		    bool is_final)
{
	struct suggestions best = { 0 };
	char advice[1024] = "it may be inlined, or its symbol stripped";
	int length = 0;

	vector__for_each(file, &watcher->files) {
		struct code_names names;

		if (!code_names__open(&names, &watcher->paths, (*file)->path, (*file)->path))
			vector__for_each(entry, &names.symbols.entries)
				if (entry->raw_name && *entry->raw_name)
					suggest(&best, raw_name__readable(entry->raw_name),
						request->function);
		code_names__close(&names);
	}
	for (size_t i = 0; i < best.count; i++) {
		length += snprintf(advice + length, sizeof(advice) - length, "%s'%.120s'%s",
				   i ? ", " : "did you mean ", best.items[i].name,
				   i + 1 == best.count ? "?" : "");
		free(best.items[i].name);
	}
	warning("%s: no file that %s has a function '%.200s'; %s", request->option,
		is_final ? "was loaded" : "is loaded so far", request->function, advice);
}

bool watcher__has_found(const struct watcher *watcher, enum site_role role)
{
	for (size_t i = 0; i < watcher->options->watches.count; i++)
		if (watcher->states[i] == FOUND && watcher->options->watches.items[i].role == role)
			return true;
	return false;
}

void watcher__warn_of_missing(struct watcher *watcher, bool is_final)
{
	for (size_t i = 0; i < watcher->options->watches.count; i++) {
		if (watcher->states[i] != NOT_FOUND)
			continue;
		watcher->states[i] = WARNED_OF;
		warn_of(watcher, &watcher->options->watches.items[i], is_final);
	}
}
