// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A JIT names its code in /tmp/perf-PID.map, with lines of "START SIZE NAME" in
 * hexadecimal. The lines have no times, so where two overlap the later wins.
 */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "machine/internal.h"

#define ANCESTORS_MAX 8

static const char *keep_name(struct dso_state *dso, const char *name)
{
	char *readable = name[0] == '_' ? symbol_name__readable(name) : strdup(name);
	const char *text = readable ? arena__text(&dso->symbols.names, readable, strlen(readable)) :
				      NULL;

	free(readable);
	return text;
}

static int add_line(struct dso_state *dso, char *line)
{
	char *size_text, *name;
	uint64_t start = strtoull(line, &size_text, 16), size = strtoull(size_text, &name, 16);
	struct range range = { .start = start, .end = range_end(start, size ?: 1) };
	struct symbol *symbol;

	if (name == size_text || (*name != ' ' && *name != '\t'))
		return 0;
	name += strspn(name, " \t");
	if (!*name)
		return 0;
	range.value = symbol = arena__alloc(&dso->symbols.names, sizeof(*symbol));
	if (!symbol)
		return -ENOMEM;
	*symbol = (struct symbol){
		.dso = &dso->dso,
		.name = keep_name(dso, name),
		.start = range.start,
		.end = range.end,
		.function = symbol,
		.binding = BINDING_GLOBAL,
	};
	return symbol->name ? ranges__put(&dso->generated, &range) : -ENOMEM;
}

/* Frees @text, which is NULL if memory ran out. */
static int add_lines(struct dso_state *dso, char *text)
{
	int err = text ? 0 : -ENOMEM;

	for (char *rest = text, *line; !err && (line = strsep(&rest, "\r\n"));)
		err = add_line(dso, line);
	free(text);
	return err;
}

/* Anyone can write to /tmp: trust only our own files and root's, unless we are root. */
static int read_live_map(const char *path, char **text)
{
	struct stat status;
	size_t size;

	if (stat(path, &status) || (geteuid() && status.st_uid && status.st_uid != geteuid()))
		return -ENOENT;
	return read_regular_file(path, text, &size);
}

static int add_map_of(struct dso_state *dso, const struct dso_state *owner)
{
	struct machine_state *machine = machine__state(dso->dso.machine);
	const struct perf_map_text *saved = hash__find(&machine->perf_maps, owner->pid, 0);
	char path[PATH_MAX], *text = NULL;

	snprintf(path, sizeof(path), "%s%s", machine->paths.symfs, owner->path);
	if (saved)
		text = strndup(saved->text, saved->size);
	else if (read_live_map(path, &text) && read_live_map(owner->path, &text))
		return 0;
	return add_lines(dso, text);
}

/* A forked child runs code that its ancestors named. */
int dso__load_perf_map(struct dso_state *dso)
{
	const struct dso_state *lineage[ANCESTORS_MAX];
	size_t count = 0;
	int err = 0;

	for (const struct dso_state *at = dso; at && count < ANCESTORS_MAX; at = at->forked_from)
		lineage[count++] = at;
	while (count && !err)
		err = add_map_of(dso, lineage[--count]);
	return err;
}

bool dso__load_saved_symbols(struct dso_state *dso)
{
	const char *name = dso->dso.long_name;
	const struct perf_map_text *saved = hash__find(&machine__state(dso->dso.machine)->perf_maps,
						       hash__bytes(name, strlen(name)), 1);

	return saved && !add_lines(dso, strndup(saved->text, saved->size));
}

static int save_text(struct machine *machine, uint64_t key, bool by_name, const char *text,
		     size_t size)
{
	struct machine_state *state = machine__state(machine);
	struct perf_map_text *saved = arena__alloc(&state->arena, sizeof(*saved));

	if (!saved)
		return -ENOMEM;
	*saved = (struct perf_map_text){ size ? text : "", size };
	return hash__put(&state->perf_maps, key, by_name, saved);
}

int machine__set_perf_map(struct machine *machine, int32_t pid, const char *text, size_t size)
{
	return save_text(machine, pid, false, text, size);
}

int machine__set_saved_symbols(struct machine *machine, const char *name, const char *text,
			       size_t size)
{
	return save_text(machine, hash__bytes(name, strlen(name)), true, text, size);
}
