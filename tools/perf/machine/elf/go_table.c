// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The table has a header, then these parts:
 *
 *	functions	for each function, by address: its start, and the offset of its record
 *	names, files	strings
 *	units		for each compilation unit, the offsets of its files' names
 *	programs	lists of (change of a value, change of the address), as varints
 *
 * A function's record leads to its name, and to the programs that give the number
 * of the file and the line at each of its addresses.
 */
#include "machine/elf/go_table.h"

#include <errno.h>

#include "base/search.h"

#define MAGIC_1_16 0xfffffffa
#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1
#define HEADER_ALIGNMENT 8

struct go_function {
	uint64_t start, end;
	uint32_t name, file_program, line_program, unit; /* offsets into the parts */
};

static struct cursor from(struct cursor whole, uint64_t offset)
{
	cursor__take(&whole, offset);
	return whole;
}

static uint64_t start_of(const struct go_table *table, uint64_t index)
{
	struct cursor entry = from(table->functions, index * 2 * table->entry_size);

	return table->text + cursor__uint(&entry, table->entry_size);
}

static bool read_function(const struct go_table *table, uint64_t index,
			  struct go_function *function)
{
	struct cursor entry = from(table->functions, (index * 2 + 1) * table->entry_size);
	struct cursor record = from(table->functions, cursor__uint(&entry, table->entry_size));

	function->start = start_of(table, index);
	function->end = start_of(table, index + 1);
	if (table->text + cursor__uint(&record, table->entry_size) != function->start)
		return false;
	function->name = cursor__u32(&record);
	cursor__take(&record, 3 * sizeof(uint32_t)); /* arguments, deferreturn, stack pointer */
	function->file_program = cursor__u32(&record);
	function->line_program = cursor__u32(&record);
	cursor__take(&record, sizeof(uint32_t)); /* the number of further programs */
	function->unit = cursor__u32(&record);
	return !record.overrun;
}

/* In a position-independent program, the pointer at @address may be only in a relocation. */
static uint64_t relocated_value(const struct elf_file *file, uint64_t address)
{
	struct section section = { 0 };
	GElf_Rela relocation;

	while (elf_file__next_section(file, &section)) {
		Elf_Data *data = section.header.sh_type == SHT_RELA ?
					 elf_getdata(section.handle, NULL) :
					 NULL;

		for (int i = 0; data && gelf_getrela(data, i, &relocation); i++)
			if (relocation.r_offset == address)
				return relocation.r_addend;
	}
	return 0;
}

static uint64_t read_text_start(const struct elf_file *file, struct cursor *header,
				uint64_t address)
{
	uint64_t start = cursor__uint(header, elf_file__word_size(file));
	struct section text;

	if (!start)
		start = relocated_value(file, address);
	if (!start && elf_file__find_section(file, ".text", &text))
		start = text.header.sh_addr;
	return start;
}

/* @whole is loaded at @address. */
static bool read_header(struct go_table *table, const struct elf_file *file, struct cursor whole,
			uint64_t address)
{
	struct cursor header = whole;
	struct cursor *parts[] = { &table->names, &table->units, &table->files, &table->programs,
				   &table->functions };
	size_t word = elf_file__word_size(file);
	uint32_t magic = cursor__u32(&header);
	struct go_function last;

	if ((magic != MAGIC_1_16 && magic != MAGIC_1_18 && magic != MAGIC_1_20) ||
	    cursor__u16(&header))
		return false;
	table->instruction_unit = cursor__u8(&header);
	if (cursor__u8(&header) != word)
		return false;
	table->function_count = cursor__uint(&header, word);
	cursor__uint(&header, word); /* the number of files */
	table->entry_size = magic == MAGIC_1_16 ? word : sizeof(uint32_t);
	table->text = 0;
	if (magic != MAGIC_1_16)
		table->text = read_text_start(file, &header, address + (whole.left - header.left));
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		*parts[i] = from(whole, cursor__uint(&header, word));
	return !header.overrun && table->function_count &&
	       table->function_count < table->functions.left / (2 * table->entry_size) &&
	       read_function(table, table->function_count - 1, &last);
}

static bool is_go(const struct elf_file *file)
{
	return elf_file__has_section(file, ".go.buildinfo") ||
	       elf_file__has_section(file, ".note.go.buildid");
}

void go_table__load(struct go_table *table, const struct elf_file *file)
{
	struct section section;
	struct cursor contents;

	if (elf_file__find_section(file, ".gopclntab", &section) ||
	    elf_file__find_section(file, ".data.rel.ro.gopclntab", &section) ||
	    (is_go(file) && elf_file__find_section(file, ".data.rel.ro", &section))) {
		/* An external linker may have merged the table into a larger section. */
		contents = elf_file__contents(file, &section);
		for (size_t at = 0; at < contents.left; at += HEADER_ALIGNMENT)
			if (read_header(table, file, from(contents, at),
					section.header.sh_addr + at))
				return;
	}
	*table = (struct go_table){ 0 };
}

void go_table__free(struct go_table *table)
{
	hash__free(&table->paths);
	arena__free(&table->arena);
}

int go_table__add_symbols(const struct go_table *table, struct symbol_table *symbols)
{
	for (uint64_t i = 0; i < table->function_count; i++) {
		struct symbol_entry entry = { .symbol.binding = BINDING_GLOBAL };
		struct go_function function;
		struct cursor name;

		if (!read_function(table, i, &function))
			continue;
		name = from(table->names, function.name);
		entry.raw_name = cursor__c_string(&name);
		entry.symbol.start = function.start;
		entry.symbol.end = function.end;
		if (entry.raw_name && *entry.raw_name && symbol_table__add(symbols, &entry))
			return -ENOMEM;
	}
	return 0;
}

/* The value of a program at @offset bytes into its function; negative if it has none there. */
static int64_t evaluate(const struct go_table *table, uint32_t program, uint64_t offset)
{
	struct cursor steps = from(table->programs, program);
	uint64_t reached = 0;
	uint32_t value = -1;

	while (program && !steps.overrun) {
		uint32_t change = cursor__leb128(&steps, false);

		if (!change && reached)
			break;
		value += change & 1 ? ~(change >> 1) : change >> 1; /* the sign is in the low bit */
		reached += cursor__leb128(&steps, false) * table->instruction_unit;
		if (offset < reached)
			return (int32_t)value;
	}
	return -1;
}

static bool find_function(const struct go_table *table, uint64_t address,
			  struct go_function *function)
{
	uint64_t next = first_where(i, table->function_count, start_of(table, i) > address);

	return next && read_function(table, next - 1, function) && address < function->end;
}

static const char *path_of(struct go_table *table, uint64_t number)
{
	struct cursor unit = from(table->units, number * sizeof(uint32_t));
	uint32_t offset = cursor__u32(&unit);
	struct cursor name = from(table->files, offset);
	char *text = hash__find(&table->paths, offset, 0);
	const char *bytes;

	if (unit.overrun)
		return NULL;
	if (text)
		return text;
	bytes = cursor__c_string(&name);
	text = bytes ? arena__text(&table->arena, bytes, strlen(bytes)) : NULL;
	return text && !hash__put(&table->paths, offset, 0, text) ? text : NULL;
}

struct source_line go_table__line(struct go_table *table, uint64_t address)
{
	struct go_function function;
	int64_t file, line;

	if (!find_function(table, address, &function))
		return (struct source_line){ 0 };
	file = evaluate(table, function.file_program, address - function.start);
	line = evaluate(table, function.line_program, address - function.start);
	if (file < 0 || line < 0)
		return (struct source_line){ 0 };
	return (struct source_line){ path_of(table, function.unit + file), line };
}
