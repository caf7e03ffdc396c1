/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "machine/elf/elf_file.h"
#include "machine/elf/symbol_table.h"

/* Adds the PLT entries of @file: 0 or -ENOMEM. Add its symbols first: they name the ifuncs. */
int plt__add_symbols(struct symbol_table *table, const struct elf_file *file);
