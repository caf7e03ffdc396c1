// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/contents.h"

#include "machine/elf/elf_symbols.h"
#include "machine/elf/plt.h"

static void open_debug_file(struct dso_contents *contents, const struct search_paths *paths,
			    const char *path)
{
	const struct elf_file *binary = &contents->binary;

	if (elf_file__has_section(binary, ".symtab") && elf_file__has_dwarf(binary))
		return;
	if (locate__debug_file(paths, path, binary, &contents->debug))
		locate__mini_debug_info(binary, &contents->debug);
}

int dso_contents__read_binary(struct dso_contents *contents, const struct search_paths *paths,
			      const char *path)
{
	struct symbol_table *symbols = &contents->symbols;
	int err;

	open_debug_file(contents, paths, path);
	err = elf_symbols__add(symbols, &contents->binary, 0);
	if (err)
		return err;
	err = elf_symbols__add(symbols, &contents->debug, 0);
	if (err)
		return err;
	err = plt__add_symbols(symbols, &contents->binary);
	if (err)
		return err;
	err = eh_frame__load(&contents->eh_frame, &contents->binary);
	if (err)
		return err;
	return elf_symbols__add_fdes(symbols, &contents->eh_frame);
}

void dso_contents__free(struct dso_contents *contents)
{
	kallsyms__delete(contents->kallsyms);
	ranges__free(&contents->generated);
	symbol_table__free(&contents->symbols);
	eh_frame__free(&contents->eh_frame);
	elf_file__close(&contents->debug);
	elf_file__close(&contents->binary);
}
