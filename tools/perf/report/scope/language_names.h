/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the names that Python, V8 and HotSpot give to the code that they generate. */
#pragma once

#include <stdbool.h>

/* Stands for every method that HotSpot interprets: its machine code is the same for all. */
#define INTERPRETED_JAVA "[interpreted Java]"

#define V8_INTERPRETED '~'

struct language_name {
	const char *function;
	const char *file; /* NULL if the name has none */
	int line, column; /* 0 if it has none */
	char tier; /* V8's mark for how the code was made, or 0 */
};

/* Whether @name is a function of one of those languages. If so, @parsed points into it, cut up. */
bool language_name__parse(struct language_name *parsed, char *name);
/* Whether it is any of V8's builtins. */
bool language_name__is_builtin(const char *name);
/* Whether it is code of V8's through which one JavaScript function calls another. */
bool language_name__makes_call(const char *name);
/* Whether it is the stub to which a Java method's entry jumps when the call needs other code. */
bool language_name__redirects_call(const char *name);
