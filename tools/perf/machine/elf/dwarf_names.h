/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * gcc gives no linkage name to a C++ function that is private to its file, as a
 * lambda is, or std::sort() for that lambda. DWARF then has only "operator()" or
 * "sort<...>". The namespaces, classes and functions around it give the rest.
 */
#pragma once

#include <elfutils/libdw.h>

#include "base/hash.h"

/* All zeros is empty. */
struct dwarf_names {
	struct hash indexed_units; /* by the address of the unit's DIE */
	struct hash members; /* struct member, by the address of its DIE */
	struct arena arena;
};

/* The mangled name of a function or of an inlined copy, or NULL. */
const char *dwarf_names__linkage(Dwarf_Die *function);
/* Its demangled name with every scope. The caller frees it. NULL if it has none. */
char *dwarf_names__qualified(struct dwarf_names *names, Dwarf_Die *function);
void dwarf_names__free(struct dwarf_names *names);
