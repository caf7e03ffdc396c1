// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel's names come from vmlinux or from kallsyms, and those of modules
 * from kallsyms. Either may be from another boot, so a symbol whose address is
 * in the recording (the anchor) tells how far the kernel has moved. Modules
 * move on their own, and are named only if the kernel has not.
 *
 * The kernel patches itself at boot, so the code in vmlinux is not quite what
 * ran. A file "kcore" beside kallsyms, as in /proc, has the real bytes.
 */
#include <stdio.h>
#include <unistd.h>

#include "base/io.h"
#include "machine/internal.h"

/* How far the last symbol of the kernel or a module may reach. */
#define LAST_SYMBOL_SIZE 4096

struct kernel_symbol {
	uint64_t address, end;
	const char *name;
	const char *module; /* "[name]", or NULL */
	char type;
};

struct kallsyms {
	char *text;
	VECTOR(struct kernel_symbol) symbols; /* by address */
	uint64_t bias;
	int kcore;
	VECTOR(struct segment) kcore_segments;
};

void kallsyms__delete(struct kallsyms *kallsyms)
{
	if (!kallsyms)
		return;
	if (kallsyms->kcore >= 0)
		close(kallsyms->kcore);
	vector__free(&kallsyms->kcore_segments);
	vector__free(&kallsyms->symbols);
	free(kallsyms->text);
	free(kallsyms);
}

/* "ADDRESS TYPE NAME", and for a module a tab and "[MODULE]". */
static bool parse_line(char *line, struct kernel_symbol *symbol)
{
	char *rest;

	*symbol = (struct kernel_symbol){ .address = strtoull(line, &rest, 16) };
	if (!symbol->address || rest[0] != ' ' || !rest[1] || rest[2] != ' ')
		return false;
	symbol->type = rest[1];
	rest += 3;
	symbol->name = strsep(&rest, "\t ");
	symbol->module = rest;
	return *symbol->name && *symbol->name != '$';
}

/* Aliases stay in the order of the file. */
static int compare_symbols(const void *left, const void *right)
{
	const struct kernel_symbol *a = left, *b = right;

	return three_way(a->address, b->address) ?: three_way(a->name, b->name);
}

static int kallsyms__parse(struct kallsyms *kallsyms, const struct dso_state *kernel)
{
	char *rest = kallsyms->text, *line;
	struct kernel_symbol parsed;

	while ((line = strsep(&rest, "\n"))) {
		if (!parse_line(line, &parsed))
			continue;
		if (kernel->anchor_address && !parsed.module &&
		    !strcmp(parsed.name, kernel->anchor))
			kallsyms->bias = kernel->anchor_address - parsed.address;
		if (vector__push(&kallsyms->symbols, parsed))
			return -ENOMEM;
	}
	if (!kallsyms->symbols.count)
		return -ENOKEY;
	vector__sort(&kallsyms->symbols, compare_symbols);
	/* Of several at one address only the last gets a size, and so is chosen, as in perf. */
	vector__for_each(symbol, &kallsyms->symbols) {
		bool is_last = symbol == vector__last(&kallsyms->symbols);

		symbol->end = is_last ? UINT64_MAX : symbol[1].address;
		if (is_last || !symbol->module != !symbol[1].module)
			symbol->end = min(symbol->end,
					  range_end(symbol->address, LAST_SYMBOL_SIZE));
	}
	return 0;
}

static int kallsyms__open_kcore(struct kallsyms *kallsyms, const char *kallsyms_path)
{
	char path[PATH_MAX];
	GElf_Phdr header;
	int err = 0;
	Elf *elf;

	snprintf(path, sizeof(path), "%.*skcore", (int)(basename(kallsyms_path) - kallsyms_path),
		 kallsyms_path);
	kallsyms->kcore = open_regular_file(path);
	if (kallsyms->kcore < 0)
		return 0;
	elf = elf_begin(kallsyms->kcore, ELF_C_READ, NULL);
	for (int i = 0; !err && gelf_getphdr(elf, i, &header); i++) {
		struct segment segment = { header.p_vaddr, header.p_offset, header.p_filesz };

		if (header.p_type == PT_LOAD)
			err = vector__push(&kallsyms->kcore_segments, segment);
	}
	elf_end(elf);
	return err;
}

size_t kallsyms__read_code(const struct kallsyms *kallsyms, uint64_t address, uint8_t *bytes,
			   size_t size)
{
	if (!kallsyms)
		return 0;
	vector__for_each(segment, &kallsyms->kcore_segments) {
		uint64_t skipped = address - segment->address;
		ssize_t count;

		if (skipped >= segment->size)
			continue;
		count = io__read_at(kallsyms->kcore, bytes, min(size, segment->size - skipped),
				    segment->offset + skipped);
		return max(count, 0);
	}
	return 0;
}

static int read_kallsyms(struct dso_state *kernel, const char *path)
{
	struct kallsyms *kallsyms = calloc(1, sizeof(*kallsyms));
	size_t size;
	int err;

	if (!kallsyms)
		return -ENOMEM;
	kallsyms->kcore = -1;
	err = read_regular_file(path, &kallsyms->text, &size) ?: kallsyms__parse(kallsyms, kernel);
	if (!err && !kallsyms->bias)
		err = kallsyms__open_kcore(kallsyms, path);
	if (err)
		kallsyms__delete(kallsyms);
	else
		kernel->kallsyms = kallsyms;
	return err;
}

static int find_kallsyms(struct dso_state *kernel)
{
	struct machine_state *machine = machine__state(kernel->dso.machine);
	char path[PATH_MAX];
	int err = -ENOENT;

	if (machine->kallsyms)
		return read_kallsyms(kernel, machine->kallsyms);
	if (machine->machine.pid == HOST_PID &&
	    locate__is_running_kernel(&machine->paths, &kernel->recorded_id))
		err = read_kallsyms(kernel, "/proc/kallsyms");
	if (err && build_id__path(path, machine->paths.cache, &kernel->recorded_id, "/kallsyms") &&
	    !read_kallsyms(kernel, path))
		return 0;
	return err;
}

static int add_symbols(struct dso_state *dso, const struct kallsyms *kallsyms, const char *module)
{
	vector__for_each(symbol, &kallsyms->symbols) {
		struct symbol_entry entry = {
			.symbol.start = symbol->address + kallsyms->bias,
			.symbol.end = symbol->end + kallsyms->bias,
			.symbol.binding = symbol->type == 't' ? BINDING_LOCAL :
					  symbol->type == 'T' ? BINDING_GLOBAL :
								BINDING_WEAK,
			.raw_name = symbol->name,
		};

		if (!module != !symbol->module || (module && strcmp(module, symbol->module) != 0))
			continue;
		if (strchr("tTwW", symbol->type) && symbol_table__add(&dso->symbols, &entry))
			return -ENOMEM;
	}
	return 0;
}

int dso__load_kernel(struct dso_state *dso)
{
	struct machine_state *machine = machine__state(dso->dso.machine);
	int kallsyms_err = find_kallsyms(dso);
	int err = machine->vmlinux ?
			  elf_file__open(&dso->binary, machine->vmlinux, &dso->recorded_id) :
			  locate__vmlinux(&machine->paths, &dso->recorded_id, &dso->binary);

	if (!err) {
		uint64_t anchor = elf_symbols__value(&dso->binary, dso->anchor);

		if (anchor && dso->anchor_address)
			dso->bias = dso->anchor_address - anchor;
		if (!machine->kallsyms || kallsyms_err)
			err = elf_symbols__add(&dso->symbols, &dso->binary, dso->bias);
		if (dso->symbols.entries.count)
			return err;
	}
	if (dso->kallsyms)
		return add_symbols(dso, dso->kallsyms, NULL);
	return machine->vmlinux && err ? err : kallsyms_err;
}

int dso__load_module(struct dso_state *dso)
{
	struct dso_state *kernel = machine__state(dso->dso.machine)->kernel;

	if (!kernel)
		return -ENOENT;
	dso__load(kernel);
	if (!kernel->kallsyms || kernel->kallsyms->bias)
		return -ENOENT;
	return add_symbols(dso, kernel->kallsyms, dso->dso.short_name);
}
