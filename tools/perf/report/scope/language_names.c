// SPDX-License-Identifier: GPL-2.0-or-later
/*
 *	Python		py::Parser.parse:/src/parser.py
 *	V8		JS:*parse /src/parser.js:12:7		before Node 20, LazyCompile:*parse ...
 *	HotSpot		int org.Parser.parse(java.lang.String)
 */
#include "report/scope/language_names.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/text.h"

/* Interpreted, compiled by the baseline compiler, by Maglev, and by TurboFan. */
#define V8_TIERS "~^+*"

static bool parse_python(struct language_name *parsed, char *name)
{
	char *rest = (char *)text__after(name, "py::");

	if (!rest)
		return false;
	parsed->function = strsep(&rest, ":");
	parsed->file = rest;
	return true;
}

/* Cuts ":NUMBER" off the end, and returns it; or 0. */
static int cut_number(char *text)
{
	char *colon = strrchr(text, ':');

	if (!colon || !colon[1] || strlen(colon) > 10 || colon[1 + strspn(colon + 1, "0123456789")])
		return 0;
	*colon = '\0';
	return (int)strtol(colon + 1, NULL, 10);
}

/* Both may hold spaces, as in "get size /my files/a.js". */
static char *space_before_file(char *text)
{
	return strstr(text, " file://") ?: strstr(text, " /") ?: strrchr(text, ' ');
}

static bool parse_v8(struct language_name *parsed, char *name)
{
	static const char *const kinds[] = { "JS:",	"LazyCompile:", "Function:",
					     "Script:", "Eval:",	"InterpretedFunction:" };
	char *rest = NULL, *space;

	for (size_t i = 0; !rest && i < ARRAY_SIZE(kinds); i++)
		rest = (char *)text__after(name, kinds[i]);
	if (!rest)
		return false;
	if (*rest && strchr(V8_TIERS, *rest))
		parsed->tier = *rest++;
	/* Code that is specialised to one closure. */
	rest += *rest == '\'';
	parsed->column = cut_number(rest);
	parsed->line = cut_number(rest) ?: parsed->column;
	space = space_before_file(rest);
	if (space) {
		*space++ = '\0';
		parsed->file = text__after(space, "file://") ?: space;
	}
	parsed->function = *rest ? rest : "(anonymous)";
	return true;
}

static bool parse_java(struct language_name *parsed, const char *name)
{
	const char *method = strchr(name, ' ');
	size_t size = method ? strcspn(++method, " (") : 0;

	if (!strcmp(name, "Interpreter"))
		parsed->function = INTERPRETED_JAVA;
	else if (size && method[size] == '(' && memchr(method, '.', size) &&
		 name[strlen(name) - 1] == ')')
		parsed->function = method;
	return parsed->function;
}

bool language_name__parse(struct language_name *parsed, char *name)
{
	*parsed = (struct language_name){};
	return parse_python(parsed, name) || parse_v8(parsed, name) || parse_java(parsed, name);
}

bool language_name__is_builtin(const char *name)
{
	return text__after(name, "Builtins_");
}

bool language_name__makes_call(const char *name)
{
	return text__after(name, "Builtins_Call_") || text__after(name, "Builtins_CallFunction_") ||
	       text__after(name, "Builtins_JSConstructStub");
}

bool language_name__redirects_call(const char *name)
{
	return !strcmp(name, "wrong_method_stub") || !strcmp(name, "ic_miss_stub");
}
