// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/watch/code_names.h"

#include <ctype.h>
#include <string.h>

#include "base/symbol_name.h"
#include "base/text.h"
#include "machine/elf/elf_symbols.h"
#include "machine/elf/raw_name.h"

int code_names__open(struct code_names *names, const struct search_paths *paths, const char *source,
		     const char *path)
{
	int err;

	*names = (struct code_names){ 0 };
	err = elf_file__open(&names->file, source, &(struct build_id){ 0 });
	if (err)
		return err;
	if (!elf_file__has_dwarf(&names->file) &&
	    locate__debug_file(paths, path, &names->file, &names->debug_file))
		locate__mini_debug_info(&names->file, &names->debug_file);
	go_table__load(&names->go_table, &names->file);
	err = elf_symbols__add(&names->symbols, &names->file, 0) ?:
		      elf_symbols__add(&names->symbols, &names->debug_file, 0);
	return err ?: go_table__add_symbols(&names->go_table, &names->symbols);
}

void code_names__close(struct code_names *names)
{
	symbol_table__free(&names->symbols);
	go_table__free(&names->go_table);
	elf_file__close(&names->debug_file);
	elf_file__close(&names->file);
}

bool raw_name__has_changed_result(const char *raw_name)
{
	return strstr(raw_name, ".isra") || strstr(raw_name, ".part.");
}

bool raw_name__has_changed_arguments(const char *raw_name)
{
	return raw_name__has_changed_result(raw_name) || strstr(raw_name, ".constprop") ||
	       strstr(raw_name, ".specialized") || strstr(raw_name, ".argelim") ||
	       strstr(raw_name, ".argprom");
}

/* Without the version, and without what a compiler adds for a clone. */
static size_t own_length(const char *raw_name)
{
	static const char *const suffixes[] = { ".constprop",	".isra",    ".part.",
						".lto_priv",	".llvm.",   ".__uniq",
						".specialized", ".argelim", ".argprom" };
	size_t length = raw_name__length(raw_name);

	for (size_t i = 0; i < ARRAY_SIZE(suffixes) && memchr(raw_name, '.', length); i++) {
		const char *suffix = strstr(raw_name, suffixes[i]);

		if (suffix)
			length = min(length, (size_t)(suffix - raw_name));
	}
	return length;
}

/* Demangling is slow, and a mangled name holds its last identifier as it is. */
static bool may_answer_to(const char *raw_name, const char *wanted)
{
	size_t end = strcspn(wanted, "(<["), start = end;

	while (start && (isalnum((unsigned char)wanted[start - 1]) || wanted[start - 1] == '_'))
		start--;
	return strstr(wanted, "operator") ||
	       memmem(raw_name, strlen(raw_name), wanted + start, end - start);
}

static bool contains_but_for_spaces(const char *text, const char *part)
{
	for (; *text; text++) {
		const char *at = text, *rest = part;

		while (*(rest += strspn(rest, " ")) && *(at += strspn(at, " ")) == *rest) {
			at++;
			rest++;
		}
		if (!*rest)
			return true;
	}
	return false;
}

static bool is_cold_part(const char *raw_name)
{
	const char *suffix = strstr(raw_name, ".cold");

	return suffix && strchr(".", suffix[strlen(".cold")]);
}

bool raw_name__answers_to(const char *raw_name, const char *wanted)
{
	char *own_name, *name;
	bool answers;

	if (!*raw_name || !may_answer_to(raw_name, wanted) || is_cold_part(raw_name))
		return false;
	if (!strcmp(raw_name, wanted))
		return true;
	/* A C++ thunk is named for the function that it jumps to. */
	if (text__after(raw_name, "_ZT"))
		return false;
	own_name = strndup(raw_name, max(own_length(raw_name), 1));
	name = own_name ? raw_name__readable(own_name) : NULL;
	/* Parameters and template arguments choose among overloads. */
	answers = name &&
		  (!strcmp(own_name, wanted) || (symbol_name__answers_to(name, wanted) &&
						 (!strpbrk(wanted, "(<") || !strpbrk(name, "(<") ||
						  contains_but_for_spaces(name, wanted))));
	free(name);
	free(own_name);
	return answers;
}
