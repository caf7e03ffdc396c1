// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/contents.h"

#include <errno.h>

#include "base/text.h"
#include "machine/elf/elf_symbols.h"
#include "machine/elf/plt.h"
#include "machine/elf/raw_name.h"

/* v8::V8::GetVersion(), which every Node exports. */
#define V8_EXPORT "_ZN2v82V810GetVersionEv"

static void open_debug_file(struct dso_contents *contents, const struct search_paths *paths,
			    const char *path)
{
	const struct elf_file *binary = &contents->binary;

	if (elf_file__has_section(binary, ".symtab") && elf_file__has_dwarf(binary))
		return;
	if (locate__debug_file(paths, path, binary, &contents->debug))
		locate__mini_debug_info(binary, &contents->debug);
}

static bool has_symtab(const struct dso_contents *contents)
{
	return elf_file__has_section(&contents->binary, ".symtab") ||
	       elf_file__has_section(&contents->debug, ".symtab");
}

static int read_go_table(struct dso_contents *contents)
{
	const struct elf_file *binary = &contents->binary, *debug = &contents->debug;
	bool has_names = has_symtab(contents);

	if (has_names && (elf_file__has_dwarf(binary) || elf_file__has_dwarf(debug)))
		return 0;
	go_table__load(&contents->go_table, binary);
	return has_names ? 0 : go_table__add_symbols(&contents->go_table, &contents->symbols);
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
	err = read_go_table(contents);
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

bool dso_contents__is_stripped_v8(const struct dso_contents *contents)
{
	if (has_symtab(contents))
		return false;
	vector__for_each(entry, &contents->symbols.entries)
		if (entry->raw_name && text__after(entry->raw_name, V8_EXPORT))
			return true;
	return false;
}

static const char *keep_name(struct symbol_table *symbols, const char *name)
{
	char *readable = name[0] == '_' && !symbols->raw_names ? raw_name__readable(name) :
								 strdup(name);
	const char *text = readable ? arena__text(&symbols->names, readable, strlen(readable)) :
				      NULL;

	free(readable);
	return text;
}

int dso_contents__add_generated(struct dso_contents *contents, struct dso *dso, const char *name,
				uint64_t start, uint64_t size, const struct jit_function *jit)
{
	struct generated_symbol *generated = arena__alloc(&contents->symbols.names,
							  sizeof(*generated));
	struct range range = { .start = start, .end = range_end(start, size), .value = generated };

	if (!generated)
		return -ENOMEM;
	generated->jit = jit;
	generated->symbol = (struct symbol){
		.dso = dso,
		.name = keep_name(&contents->symbols, name),
		.start = range.start,
		.end = range.end,
		.function = &generated->symbol,
		.binding = BINDING_GLOBAL,
		.from_jit_dump = jit,
	};
	return generated->symbol.name ? ranges__put(&contents->generated, &range) : -ENOMEM;
}

void dso_contents__free(struct dso_contents *contents)
{
	kallsyms__delete(contents->kallsyms);
	ranges__free(&contents->generated);
	symbol_table__free(&contents->symbols);
	go_table__free(&contents->go_table);
	unwind_table__free(&contents->unwind_table);
	eh_frame__free(&contents->eh_frame);
	elf_file__close(&contents->debug);
	elf_file__close(&contents->binary);
}
