// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/kallsyms.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/io.h"
#include "base/ranges.h"
#include "base/regular_file.h"
#include "base/text.h"
#include "machine/elf/elf_file.h"

/* How far the last symbol of the kernel or a module may reach. */
#define LAST_SYMBOL_SIZE 4096

struct kernel_symbol {
	uint64_t address, end;
	const char *name;
	const char *module; /* "[name]", or NULL */
	char type; /* the letter that nm would print */
};

struct kallsyms {
	char *text; /* the whole file; the names point into it */
	VECTOR(struct kernel_symbol) symbols; /* by address */
	uint64_t bias; /* add it to an address in the file to get that in the recording */
	int kcore; /* a descriptor, or negative if there is no kcore */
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

/* "ADDRESS TYPE NAME", and for a module "[MODULE]". */
static bool parse_line(char *line, struct kernel_symbol *symbol)
{
	static const char blanks[] = " \t";
	const char *type;
	char *rest, *saved;

	*symbol = (struct kernel_symbol){ .address = strtoull(text__skip_bom(line), &rest, 16) };
	if (!symbol->address || !strspn(rest, blanks))
		return false;
	type = strtok_r(rest, blanks, &saved);
	if (!type || type[1])
		return false;
	symbol->type = *type;
	symbol->name = strtok_r(NULL, blanks, &saved);
	symbol->module = strtok_r(NULL, blanks, &saved);
	return symbol->name && *symbol->name != '$';
}

/* Names point into the text, so comparing the pointers keeps aliases in the file's order. */
static int compare_symbols(const void *left, const void *right)
{
	const struct kernel_symbol *a = left, *b = right;

	return three_way(a->address, b->address) ?: three_way(a->name, b->name);
}

static int kallsyms__parse(struct kallsyms *kallsyms, const struct kernel_anchor *anchor)
{
	char *rest = kallsyms->text, *line;
	struct kernel_symbol parsed;

	while ((line = strsep(&rest, "\r\n"))) {
		if (!parse_line(line, &parsed))
			continue;
		if (anchor->address && !parsed.module && !strcmp(parsed.name, anchor->name))
			kallsyms->bias = anchor->address - parsed.address;
		if (vector__push(&kallsyms->symbols, parsed))
			return -ENOMEM;
	}
	if (!kallsyms->symbols.count)
		return -ENOKEY;
	vector__sort(&kallsyms->symbols, compare_symbols);
	/* Of several symbols at one address, only the last gets a size. perf picks that one too. */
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

static int kallsyms__load(struct kallsyms *kallsyms, const char *path,
			  const struct kernel_anchor *anchor)
{
	size_t size;
	int err = read_regular_file(path, &kallsyms->text, &size);

	if (err)
		return err;
	err = kallsyms__parse(kallsyms, anchor);
	/* The code of another boot was patched and relocated differently. */
	if (err || kallsyms->bias)
		return err;
	return kallsyms__open_kcore(kallsyms, path);
}

int kallsyms__read(struct kallsyms **read, const char *path, const struct kernel_anchor *anchor)
{
	struct kallsyms *kallsyms = calloc(1, sizeof(*kallsyms));
	int err;

	if (!kallsyms)
		return -ENOMEM;
	kallsyms->kcore = -1;
	err = kallsyms__load(kallsyms, path, anchor);
	if (err)
		kallsyms__delete(kallsyms);
	else
		*read = kallsyms;
	return err;
}

bool kallsyms__has_moved(const struct kallsyms *kallsyms)
{
	return kallsyms->bias;
}

static enum symbol_binding binding_of(const struct kernel_symbol *symbol)
{
	switch (symbol->type) {
	case 't':
		return BINDING_LOCAL;
	case 'T':
		return BINDING_GLOBAL;
	default:
		return BINDING_WEAK;
	}
}

static bool belongs_to(const struct kernel_symbol *symbol, const char *module)
{
	if (!module || !symbol->module)
		return module == symbol->module;
	return !strcmp(module, symbol->module);
}

int kallsyms__add_symbols(const struct kallsyms *kallsyms, const char *module,
			  struct symbol_table *table)
{
	vector__for_each(symbol, &kallsyms->symbols) {
		struct symbol_entry entry = {
			.symbol.start = symbol->address + kallsyms->bias,
			.symbol.end = symbol->end + kallsyms->bias,
			.symbol.binding = binding_of(symbol),
			.raw_name = symbol->name,
		};

		if (!belongs_to(symbol, module) || !strchr("tTwW", symbol->type))
			continue;
		if (symbol_table__add(table, &entry))
			return -ENOMEM;
	}
	return 0;
}
