/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shortening and matching demangled names, which are mostly parameters and template arguments. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* "std::vector<..>::push_back(..)". The caller frees it; NULL when out of memory. */
char *symbol_name__abbreviate(const char *name);
/* Whether @wanted is @name without its brackets, its return type or its outer scopes. */
bool symbol_name__answers_to(const char *name, const char *wanted);
/* The same for Go: "put" and "Store.put" name "main.(*Store[int]).put". */
bool symbol_name__answers_to_go_name(const char *name, const char *wanted);
/* Whether a shell pattern matches @name, whole or without its brackets and its return type. */
bool symbol_name__matches(const char *name, const char *glob);
/* How far @name is from a misspelt @wanted; -1 if it is too far to suggest. */
int symbol_name__distance(const char *name, const char *wanted);
/* The length of the first name in a list. A name may have commas of its own, in brackets. */
size_t symbol_name__first_size(const char *list);
