// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/watch/passing.h"

#include <dwarf.h>
#include <string.h>

#include "base/macros.h"

#define WORD 8
/* Damaged DWARF may hold a type that contains itself. */
#define NESTING_MAX 32
#define MEMBERS_MAX 10000

/* What the members of a structure come to. */
struct layout {
	struct passing *passing;
	bool integer[2], vector[2]; /* what each of its first two words holds */
	unsigned int members_seen;
};

Dwarf_Word die__number(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;
	bool flag;

	if (!dwarf_attr_integrate(die, name, &attribute))
		return 0;
	if (!dwarf_formflag(&attribute, &flag))
		return flag;
	return dwarf_formudata(&attribute, &number) ? 0 : number;
}

/* Without typedefs and qualifiers. False for void. */
static bool type_of(Dwarf_Die *owner, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(owner, DW_AT_type, &attribute), type) &&
	       !dwarf_peel_type(type, type);
}

static bool is_named(Dwarf_Die *die, const char *name)
{
	return !strcmp(dwarf_diename(die) ?: "", name);
}

static bool is_pointer(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type || tag == DW_TAG_unspecified_type;
}

static bool is_aggregate(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static bool is_floating(Dwarf_Die *type)
{
	Dwarf_Word encoding = die__number(type, DW_AT_encoding);

	return encoding == DW_ATE_float || encoding == DW_ATE_complex_float ||
	       encoding == DW_ATE_decimal_float;
}

static size_t size_of(Dwarf_Die *type)
{
	Dwarf_Word size;

	if (is_pointer(type))
		return WORD;
	return dwarf_aggregate_size(type, &size) ? 0 : size;
}

/* Whether a member function is a destructor, or a constructor that takes its own class. */
static bool makes_copies_special(Dwarf_Die *function, Dwarf_Die *class)
{
	const char *name = dwarf_diename(function) ?: "", *class_name = dwarf_diename(class) ?: "";
	Dwarf_Die parameter, type;

	if (die__number(function, DW_AT_virtuality))
		return true;
	if (die__number(function, DW_AT_artificial) || die__number(function, DW_AT_deleted) ||
	    die__number(function, DW_AT_defaulted) == DW_DEFAULTED_in_class)
		return false;
	if (*name == '~')
		return true;
	if (strlen(name) != strcspn(class_name, "<") ||
	    strncmp(name, class_name, strlen(name)) != 0)
		return false;
	die__for_each_child(parameter, function) if (type_of(&parameter, &type) &&
						     is_pointer(&type) &&
						     dwarf_tag(&type) != DW_TAG_pointer_type &&
						     type_of(&type, &type) &&
						     type.addr == class->addr) return true;
	return false;
}

static void add_scalar(struct layout *layout, Dwarf_Die *type, size_t offset, size_t size)
{
	struct passing *passing = layout->passing;
	size_t alignment = size_of(type);

	if (die__number(type, DW_AT_encoding) == DW_ATE_complex_float)
		alignment /= 2;
	passing->alignment = max(passing->alignment, alignment);
	/* The x87's long double is the only floating type of two words that is common. */
	if (is_floating(type) && alignment > WORD) {
		passing->in_memory = true;
		passing->is_unknown |= !strstr(dwarf_diename(type) ?: "", "long double");
	}
	passing->in_memory |= alignment && offset % alignment;
	for (size_t word = offset / WORD; word < 2 && word * WORD < offset + size; word++)
		(is_floating(type) ? layout->vector : layout->integer)[word] = true;
}

static void add_type(struct layout *layout, Dwarf_Die *type, size_t offset, int nesting);

static void add_members(struct layout *layout, Dwarf_Die *type, size_t offset, int nesting)
{
	struct passing *passing = layout->passing;
	Dwarf_Die member, inner;

	passing->by_reference |= die__number(type, DW_AT_calling_convention) ==
				 DW_CC_pass_by_reference;
	passing->is_unknown |= dwarf_hasattr(type, DW_AT_declaration);
	die__for_each_child(member, type)
	{
		int tag = dwarf_tag(&member);
		size_t at = offset + die__number(&member, DW_AT_data_member_location) +
			    die__number(&member, DW_AT_data_bit_offset) / 64 * WORD;

		if (tag == DW_TAG_subprogram)
			passing->by_reference |= makes_copies_special(&member, type);
		else if ((tag == DW_TAG_member || tag == DW_TAG_inheritance) &&
			 !dwarf_hasattr(&member, DW_AT_declaration) && type_of(&member, &inner))
			add_type(layout, &inner, at, nesting + 1);
	}
}

static void add_type(struct layout *layout, Dwarf_Die *type, size_t offset, int nesting)
{
	size_t size = size_of(type);
	Dwarf_Die element;

	if (nesting > NESTING_MAX || ++layout->members_seen > MEMBERS_MAX ||
	    dwarf_hasattr(type, DW_AT_GNU_vector)) {
		layout->passing->is_unknown = true;
	} else if (is_aggregate(type)) {
		add_members(layout, type, offset, nesting);
	} else if (dwarf_tag(type) == DW_TAG_array_type && type_of(type, &element)) {
		for (size_t at = 0; at < size && at < 2 * WORD; at += size_of(&element) ?: size)
			add_type(layout, &element, offset + at, nesting + 1);
	} else {
		layout->passing->is_unknown |= !size;
		add_scalar(layout, type, offset, size);
	}
}

static enum capture_type capture_type_of(Dwarf_Die *type)
{
	Dwarf_Word encoding = die__number(type, DW_AT_encoding);
	int tag = dwarf_tag(type);
	Dwarf_Die inner;

	if (tag == DW_TAG_pointer_type && type_of(type, &inner) && is_named(&inner, "char") &&
	    size_of(&inner) == 1)
		return TYPE_STRING;
	if (is_pointer(type))
		return TYPE_POINTER;
	if (is_named(type, "&str"))
		return TYPE_SLICE;
	if (tag == DW_TAG_enumeration_type && !encoding)
		encoding = type_of(type, &inner) ? die__number(&inner, DW_AT_encoding) :
						   DW_ATE_signed;
	if (!encoding || is_floating(type) || !size_of(type) || size_of(type) > WORD)
		return TYPE_NONE;
	return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char ? TYPE_SIGNED :
									     TYPE_UNSIGNED;
}

struct passing passing__of(Dwarf_Die *owner, bool is_rust)
{
	struct passing passing = { 0 };
	struct layout layout = { .passing = &passing };
	Dwarf_Die type;

	if (!type_of(owner, &type))
		return passing;
	passing.type = capture_type_of(&type);
	passing.size = size_of(&type);
	add_type(&layout, &type, 0, 0);
	for (int word = 0; word < 2; word++) {
		passing.integer_registers += layout.integer[word];
		passing.vector_registers += layout.vector[word] && !layout.integer[word];
	}
	passing.in_memory |= passing.size > 2 * WORD;
	/* Rust passes a large value by reference, and does not say how it splits a small one. */
	if (is_rust && is_aggregate(&type) && passing.size) {
		passing.by_reference = passing.size > 2 * WORD;
		passing.is_unknown = passing.type != TYPE_SLICE &&
				     !(passing.size == 2 * WORD && passing.integer_registers == 2);
	}
	passing.is_unknown &= !passing.by_reference;
	return passing;
}
