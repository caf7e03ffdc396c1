// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/symbol_name.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

#define LONGEST_COMPARED 128

/* Some tokens hold brackets that open no argument list. The size of the one at @text, or 1. */
static size_t token_size(const char *text)
{
	static const char *const tokens[] = {
		"(anonymous namespace)",
		"operator()",
		"operator<=>",
		"operator<<",
		"operator>>",
		"operator->",
		"operator<",
		"operator>",
		"->",
	};

	for (size_t i = 0; i < ARRAY_SIZE(tokens); i++)
		if (!strncmp(text, tokens[i], strlen(tokens[i])))
			return strlen(tokens[i]);
	return 1;
}

/* Drops what is in () and <>. With @marked, the brackets stay, with ".." between them. */
static char *without_arguments(const char *name, bool marked)
{
	size_t depth = 0, size;
	char *shortened = NULL;
	FILE *out = open_memstream(&shortened, &size);

	if (!out)
		return NULL;
	for (size_t step; *name; name += step) {
		step = token_size(name);
		if (step == 1 && strchr("(<", *name)) {
			if (!depth++ && marked)
				fprintf(out, "%c%s", *name, strchr(")>", name[1]) ? "" : "..");
		} else if (step == 1 && depth && strchr(")>", *name)) {
			if (!--depth && marked)
				fputc(*name, out);
		} else if (!depth) {
			fwrite(name, 1, step, out);
		}
	}
	fclose(out);
	return shortened;
}

char *symbol_name__abbreviate(const char *name)
{
	return without_arguments(name, true);
}

/* Drops the arguments, " const", "[abi:cxx11]", and the " [clone .isra.0]" of a compiler's copy. */
static char *bare_name(const char *name)
{
	static const char *const endings[] = { "[abi:", " [clone ", " const" };
	char *bare = without_arguments(name, false);

	for (size_t i = 0; bare && i < ARRAY_SIZE(endings); i++) {
		char *ending = strstr(bare, endings[i]);

		if (ending && !strstr(ending, "::"))
			*ending = '\0';
	}
	return bare;
}

/* Whether @part is @whole, or what follows one of the @separators in it. Frees both. */
static bool ends_with_part(char *whole, char *part, const char *separators)
{
	bool answers = false;

	if (whole && part && *part && strlen(part) <= strlen(whole)) {
		const char *tail = whole + strlen(whole) - strlen(part);

		answers = !strcmp(tail, part) && (tail == whole || strchr(separators, tail[-1]));
	}
	free(whole);
	free(part);
	return answers;
}

bool symbol_name__answers_to(const char *name, const char *wanted)
{
	return ends_with_part(bare_name(name), bare_name(wanted), ": ");
}

/* Drops the type arguments, and the "(*" and ")" around a pointer receiver. */
static char *bare_go_name(const char *name)
{
	char *bare = strdup(name), *to = bare;

	for (size_t depth = 0; bare && *name; name++) {
		if (*name == '[')
			depth++;
		else if (*name == ']' && depth)
			depth--;
		else if (!depth && !strchr("(*)", *name))
			*to++ = *name;
	}
	if (bare)
		*to = '\0';
	return bare;
}

bool symbol_name__answers_to_go_name(const char *name, const char *wanted)
{
	return strchr(name, '.') && ends_with_part(bare_go_name(name), bare_go_name(wanted), "./");
}

bool symbol_name__matches(const char *name, const char *glob)
{
	bool matches = !strcmp(glob, name) || !fnmatch(glob, name, 0);
	char *bare = matches || !strpbrk(name, "(<[") ? NULL : bare_name(name);

	/* The return type ends at one of the spaces. */
	for (const char *start = bare; start && !matches; start = strchr(start, ' ')) {
		start += strspn(start, " ");
		matches = !fnmatch(glob, start, 0);
	}
	free(bare);
	return matches;
}

/* The Damerau-Levenshtein distance, ignoring case. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size)
{
	size_t rows[3][LONGEST_COMPARED + 1];

	for (size_t i = 0; i <= a_size; i++) {
		size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *older = rows[(i + 1) % 3];

		for (size_t j = 0; j <= b_size; j++) {
			if (!i || !j) {
				row[j] = i + j;
				continue;
			}
			row[j] = above[j - 1] + (tolower((unsigned char)a[i - 1]) !=
						 tolower((unsigned char)b[j - 1]));
			row[j] = min(row[j], min(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = min(row[j], older[j - 2] + 1);
		}
	}
	return rows[a_size % 3][b_size];
}

int symbol_name__distance(const char *name, const char *wanted)
{
	size_t wanted_size = strcspn(wanted, "@"), size = strcspn(name, "(@"), distance = SIZE_MAX;
	const char *scope_end = strstr(wanted, "::") ? NULL : memrchr(name, ':', size);
	const char *own_name = scope_end ? scope_end + 1 : name;

	size -= own_name - name;
	if (max(size, wanted_size) <= LONGEST_COMPARED)
		distance = edit_distance(own_name, size, wanted, wanted_size);
	if (strcasestr(name, wanted))
		return (int)min(distance, 2);
	return distance <= 1 + wanted_size / 4 ? (int)distance : -1;
}

size_t symbol_name__first_size(const char *list)
{
	size_t size = 0, depth = 0;

	for (; list[size] && (depth || list[size] != ','); size++) {
		if (strchr("(<[", list[size]))
			depth++;
		else if (depth && strchr(")>]", list[size]))
			depth--;
	}
	return size;
}
