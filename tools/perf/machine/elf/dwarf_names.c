// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/elf/dwarf_names.h"

#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "machine/elf/raw_name.h"

/* Of scopes, and of references from one DIE to another. Damaged DWARF can have circles. */
#define DEPTH_MAX 32

/* A namespace, class or function. A DIE does not lead to its parent, so this does. */
struct member {
	Dwarf_Die scope; /* all zeros at the top of a unit */
	unsigned int number; /* of a class with no name: which of those in @scope it is, from 1 */
};

static const char *string_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

const char *dwarf_names__linkage(Dwarf_Die *function)
{
	return string_of(function, DW_AT_linkage_name) ?:
							 string_of(function, DW_AT_MIPS_linkage_name);
}

static bool is_class(int tag)
{
	return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

/* @parent is @scope, or a block in it. @unnamed counts the scope's classes that have no name. */
static void index_members(struct dwarf_names *names, Dwarf_Die *parent, Dwarf_Die scope,
			  unsigned int *unnamed, unsigned int depth)
{
	Dwarf_Die child;

	if (depth > DEPTH_MAX || dwarf_child(parent, &child))
		return;
	do {
		int tag = dwarf_tag(&child);
		struct member *member;

		if (tag == DW_TAG_lexical_block)
			index_members(names, &child, scope, unnamed, depth + 1);
		if (!is_class(tag) && tag != DW_TAG_namespace && tag != DW_TAG_subprogram)
			continue;
		index_members(names, &child, child, &(unsigned int){ 0 }, depth + 1);
		/* Most members of a unit have a linkage name, which says it all. */
		if (dwarf_hasattr(&child, DW_AT_linkage_name) && !is_class(tag))
			continue;
		member = hash__find_or_add(&names->members, (uintptr_t)child.addr, 0, &names->arena,
					   sizeof(*member));
		if (!member)
			return;
		member->scope = scope;
		if (is_class(tag) && !dwarf_hasattr(&child, DW_AT_name))
			member->number = ++*unnamed;
	} while (!dwarf_siblingof(&child, &child));
}

/* The units that dwz makes name no language. */
static bool may_be_cplusplus(Dwarf_Die *unit)
{
	int language = dwarf_srclang(unit);

	return language < 0 || language == DW_LANG_C_plus_plus ||
	       language == DW_LANG_C_plus_plus_03 || language == DW_LANG_C_plus_plus_11 ||
	       language == DW_LANG_C_plus_plus_14;
}

/* A definition can stand anywhere. It is the declaration that stands in the scope. */
static Dwarf_Die find_declaration(Dwarf_Die die)
{
	for (int i = 0; i < DEPTH_MAX; i++) {
		Dwarf_Attribute attribute;
		Dwarf_Die next;

		if (!dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute) ?:
					       dwarf_attr(&die, DW_AT_specification, &attribute),
				       &next))
			break;
		die = next;
	}
	return die;
}

static struct member find_member(struct dwarf_names *names, Dwarf_Die *die)
{
	Dwarf_Die declaration = find_declaration(*die), unit;
	const struct member *member;

	if (dwarf_diecu(&declaration, &unit, NULL, NULL) && may_be_cplusplus(&unit) &&
	    !hash__find(&names->indexed_units, (uintptr_t)unit.addr, 0) &&
	    !hash__put(&names->indexed_units, (uintptr_t)unit.addr, 0, names))
		index_members(names, &unit, (Dwarf_Die){ 0 }, &(unsigned int){ 0 }, 0);
	member = hash__find(&names->members, (uintptr_t)declaration.addr, 0);
	return member ? *member : (struct member){ 0 };
}

/* @inner is the name of the member that is being qualified. It tells a lambda from a class. */
static void print_name(FILE *out, struct dwarf_names *names, Dwarf_Die *die, const char *inner,
		       unsigned int depth)
{
	const char *name = string_of(die, DW_AT_name);
	const char *linkage = is_class(dwarf_tag(die)) ? NULL : dwarf_names__linkage(die);
	struct member member;

	if (linkage && *linkage) {
		char *readable = raw_name__readable(linkage);

		fputs(readable ?: "", out);
		free(readable);
		return;
	}
	member = find_member(names, die);
	if (member.scope.addr && depth < DEPTH_MAX) {
		print_name(out, names, &member.scope, name ?: "", depth + 1);
		fputs("::", out);
	}
	if (name)
		fputs(name, out);
	else if (member.number)
		fprintf(out, "{%s#%u}",
			text__after(inner, "operator()") ? "lambda" : "unnamed type",
			member.number);
	else if (dwarf_tag(die) == DW_TAG_namespace)
		fputs("(anonymous namespace)", out);
}

char *dwarf_names__qualified(struct dwarf_names *names, Dwarf_Die *function)
{
	char *name = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&name, &size);

	if (!out)
		return NULL;
	print_name(out, names, function, "", 0);
	if (!fclose(out) && size)
		return name;
	free(name);
	return NULL;
}

void dwarf_names__free(struct dwarf_names *names)
{
	hash__free(&names->indexed_units);
	hash__free(&names->members);
	arena__free(&names->arena);
}
