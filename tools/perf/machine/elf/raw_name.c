// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/elf/raw_name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* Last, because it defines ARRAY_SIZE again, which only a system header may do. */
#include <libiberty/demangle.h>

#define OCAML_PREFIX "caml"

/* In a .symtab, a version follows the name after an "@". */
size_t raw_name__length(const char *raw_name)
{
	return strcspn(raw_name + 1, "@") + 1;
}

/* OCaml writes Module.f as camlModule__f, and other characters as $ and two digits. */
static void demangle_ocaml(char *name)
{
	const char *rest = name + strlen(OCAML_PREFIX);

	while (*rest) {
		if (text__after(rest, "__")) {
			*name++ = '.';
			rest += 2;
		} else if (*rest == '$' && strspn(rest + 1, "0123456789abcdefABCDEF") >= 2) {
			*name++ = (char)strtol((char[]){ rest[1], rest[2], '\0' }, NULL, 16);
			rest += 3;
		} else {
			*name++ = *rest++;
		}
	}
	*name = '\0';
}

char *raw_name__readable(const char *raw_name)
{
	const int style = DMGL_PARAMS | DMGL_ANSI;
	char *name = strndup(raw_name, raw_name__length(raw_name)), *demangled;
	const char *module = name ? text__after(name, OCAML_PREFIX) : NULL;

	if (module && isupper((unsigned char)*module)) {
		demangle_ocaml(name);
		return name;
	}
	if (!name || name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
		return name;
	/* Rust's older scheme is also valid C++, so it goes first. */
	demangled = rust_demangle(name, style) ?: cplus_demangle_v3(name, style);
	if (!demangled)
		return name;
	free(name);
	return demangled;
}

/* Whether @longer is @shorter with a reserved prefix, or with a suffix that a compiler adds. */
static bool decorates(const char *longer, const char *shorter)
{
	size_t long_size = raw_name__length(longer), underscores = strspn(shorter, "_");
	size_t size = raw_name__length(shorter);

	if (long_size < size)
		return false;
	if (!strncmp(longer, shorter, size) && (long_size == size || longer[size] == '.'))
		return true;
	size -= underscores;
	return longer[0] == '_' && !strncmp(longer + long_size - size, shorter + underscores, size);
}

bool raw_name__is_variant(const char *a, const char *b)
{
	return decorates(a, b) || decorates(b, a);
}
