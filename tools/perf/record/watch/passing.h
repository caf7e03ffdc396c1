/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the x86-64 System V ABI passes a value of a DWARF type. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "abi/watch.h"

struct passing {
	enum capture_type type; /* TYPE_NONE unless it is an integer, a pointer or a Rust &str */
	size_t size, alignment;
	unsigned int integer_registers, vector_registers; /* that it needs */
	bool in_memory; /* whatever registers are free */
	bool by_reference; /* a C++ object that the caller copies, and passes the address of */
	bool is_unknown; /* so the places of later arguments are too */
};

/* For the DW_AT_type of a parameter or a function. It is all zeros for void. */
struct passing passing__of(Dwarf_Die *owner, bool is_rust);
/* The value of a constant attribute, which the DIE may inherit; or 0. */
Dwarf_Word die__number(Dwarf_Die *die, unsigned int name);

#define die__for_each_child(child, parent)                                \
	for (int child##_end = dwarf_child(parent, &child); !child##_end; \
	     child##_end = dwarf_siblingof(&child, &child))
