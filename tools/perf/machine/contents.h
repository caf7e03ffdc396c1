/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is known of a dso once it is loaded. All zeros is empty. */
#pragma once

#include "base/ranges.h"
#include "machine/elf/eh_frame.h"
#include "machine/elf/go_table.h"
#include "machine/elf/locate.h"
#include "machine/elf/symbol_table.h"
#include "machine/jit_dump.h"
#include "machine/elf/unwind_table.h"
#include "machine/kallsyms.h"

struct generated_symbol {
	struct symbol symbol;
	const struct jit_function *jit; /* NULL unless @symbol.from_jit_dump */
};

struct dso_contents {
	struct elf_file binary; /* closed if the dso has no file, or it was not found */
	struct elf_file debug; /* its separate debug file; closed if there is none */
	uint64_t bias; /* add it to an address in @binary to get the dso's; 0 but for the kernel */
	struct eh_frame eh_frame;
	struct go_table
		go_table; /* empty if the binary or its debug file has a .symtab and DWARF */
	struct unwind_table unwind_table;
	struct symbol_table symbols;
	struct ranges generated; /* struct generated_symbol, from a perf map or a jitdump */
	struct kallsyms *kallsyms; /* NULL but for the kernel */
};

/* Reads the symbols of @contents->binary, which is open and was mapped from @path. */
int dso_contents__read_binary(struct dso_contents *contents, const struct search_paths *paths,
			      const char *path);
/* Whether the binary that was read holds V8, and has no names but those that it exports. */
bool dso_contents__is_stripped_v8(const struct dso_contents *contents);
/* Names code in place of whatever it overlaps. @jit may be NULL. 0 or -ENOMEM. */
int dso_contents__add_generated(struct dso_contents *contents, struct dso *dso, const char *name,
				uint64_t start, uint64_t size, const struct jit_function *jit);
void dso_contents__free(struct dso_contents *contents);
