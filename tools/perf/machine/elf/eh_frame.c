// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Stripping leaves .eh_frame in place. It has an FDE for each function, with the
 * function's bounds and a small program that locates the stack frame at each
 * instruction. A CIE holds what several FDEs have in common. libdw splits the
 * entries and interprets the programs. This file reads the pointers in them,
 * and the exception tables (LSDAs) that those lead to.
 *
 * The order of the FDEs reveals cold parts. gcc emits the FDE of f.cold straight
 * after that of f, and linkers keep this order when they move the code. No
 * compiled function starts with a live stack frame, so an FDE that does is a part
 * of the one before it, provided that one can enter it. (Hand-written assembly
 * that is called can start so too.) If the owner has no stack frame, its cold part
 * can only be guessed from its address.
 */
#include "machine/elf/eh_frame.h"

#include <dwarf.h>
#include <errno.h>
#include <string.h>

#include "base/ranges.h"

#define FUNCTION_PADDING_MAX 64
#define OWNER_SIZE_MAX (1 << 20) /* that is searched for jumps */
#define DWARF_RSP 7
#define DWARF_ESP 4

/* A cursor that knows its address, which pc-relative pointers need. */
struct reader {
	struct cursor bytes;
	uint64_t bias; /* add it to a pointer into @bytes to get the address */
	size_t word_size;
};

struct cie {
	Dwarf_Off offset; /* in .eh_frame; -1 before the first is read */
	uint8_t code_encoding, lsda_encoding; /* DW_EH_PE_* */
	bool has_augmentation_data, is_signal_frame;
};

static struct reader reader__at(const struct elf_file *file, uint64_t address)
{
	struct cursor bytes = elf_file__bytes_at(file, address);

	return (struct reader){ bytes, address - (uintptr_t)bytes.at, elf_file__word_size(file) };
}

static struct reader reader__part(struct reader whole, const uint8_t *start, size_t size)
{
	whole.bytes.at = start;
	whole.bytes.left = size;
	return whole;
}

static uint64_t read_number(struct reader *reader, uint8_t encoding)
{
	struct cursor *bytes = &reader->bytes;
	bool is_signed = encoding & DW_EH_PE_signed;

	switch (encoding & 7) {
	case DW_EH_PE_absptr:
		return cursor__uint(bytes, reader->word_size);
	case DW_EH_PE_uleb128:
		return cursor__leb128(bytes, is_signed);
	case DW_EH_PE_udata2:
		return is_signed ? (uint64_t)(int16_t)cursor__u16(bytes) : cursor__u16(bytes);
	case DW_EH_PE_udata4:
		return is_signed ? (uint64_t)(int32_t)cursor__u32(bytes) : cursor__u32(bytes);
	case DW_EH_PE_udata8:
		return cursor__u64(bytes);
	default:
		bytes->overrun = true;
		return 0;
	}
}

static uint64_t read_pointer(struct reader *reader, uint8_t encoding)
{
	uint64_t here = (uintptr_t)reader->bytes.at + reader->bias;
	uint64_t value = encoding == DW_EH_PE_omit ? 0 : read_number(reader, encoding);

	return value && (encoding & 0x70) == DW_EH_PE_pcrel ? here + value : value;
}

/* Finds .eh_frame, through the program headers if the file has no sections. */
static struct reader find_entries(const struct elf_file *file)
{
	struct section section;
	struct reader reader;
	GElf_Phdr header;

	if (elf_file__find_section(file, ".eh_frame", &section)) {
		reader = reader__at(file, section.header.sh_addr);
		reader.bytes.left = min(reader.bytes.left, section.header.sh_size);
		return reader;
	}
	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++) {
		const uint8_t *encodings;

		if (header.p_type != PT_GNU_EH_FRAME)
			continue;
		reader = reader__at(file, header.p_vaddr);
		encodings = cursor__take(&reader.bytes, 4);
		if (encodings)
			return reader__at(file, read_pointer(&reader, encodings[1]));
	}
	return (struct reader){ 0 };
}

static int next_entry(const struct elf_file *file, const struct reader *all, Dwarf_Off offset,
		      Dwarf_Off *next, Dwarf_CFI_Entry *entry)
{
	Elf_Data data = { .d_buf = (void *)all->bytes.at, .d_size = all->bytes.left };

	if (offset >= data.d_size)
		return 1;
	return dwarf_next_cfi(file->header.e_ident, &data, true, offset, next, entry);
}

static bool read_cie(const struct elf_file *file, const struct reader *all, Dwarf_Off offset,
		     struct cie *cie)
{
	Dwarf_CFI_Entry entry;
	struct reader data;
	Dwarf_Off next;

	if (cie->offset == offset)
		return true;
	if (next_entry(file, all, offset, &next, &entry) || !dwarf_cfi_cie_p(&entry))
		return false;
	*cie = (struct cie){ .offset = offset, .lsda_encoding = DW_EH_PE_omit };
	data = reader__part(*all, entry.cie.augmentation_data, entry.cie.augmentation_data_size);
	for (const char *letter = entry.cie.augmentation; *letter; letter++) {
		if (*letter == 'z')
			cie->has_augmentation_data = true;
		else if (*letter == 'S')
			cie->is_signal_frame = true;
		else if (*letter == 'R')
			cie->code_encoding = cursor__u8(&data.bytes);
		else if (*letter == 'L')
			cie->lsda_encoding = cursor__u8(&data.bytes);
		else if (*letter == 'P')
			read_pointer(&data, cursor__u8(&data.bytes));
	}
	return true;
}

/* Leaves @reader at the entry's program. */
static bool read_fde(struct reader *reader, const struct cie *cie, struct fde *fde)
{
	*fde = (struct fde){ .start = read_pointer(reader, cie->code_encoding) };
	fde->end = range_end(fde->start, read_number(reader, cie->code_encoding));
	if (cie->has_augmentation_data) {
		struct reader data = *reader;

		data.bytes = cursor__split(&reader->bytes, cursor__leb128(&reader->bytes, false));
		fde->lsda = read_pointer(&data, cie->lsda_encoding);
	}
	return !reader->bytes.overrun && fde->start && fde->start < fde->end;
}

/* What the program of an FDE says about the first instruction. */
struct initial_rules {
	bool moves_cfa, saves_registers;
};

static struct initial_rules read_initial_rules(struct cursor program)
{
	struct initial_rules rules = { 0 };

	for (;;) {
		uint8_t opcode = cursor__u8(&program);

		if (opcode == DW_CFA_def_cfa || (opcode & 0xc0) == DW_CFA_offset) {
			cursor__leb128(&program, false);
			rules.saves_registers |= opcode != DW_CFA_def_cfa;
			if (opcode == DW_CFA_def_cfa)
				cursor__leb128(&program, false);
		} else if (opcode == DW_CFA_def_cfa_offset || opcode == DW_CFA_def_cfa_register) {
			cursor__leb128(&program, false);
		} else {
			rules.moves_cfa |= opcode == DW_CFA_def_cfa_expression;
			return rules;
		}
		rules.moves_cfa = true;
	}
}

/* Whether @owner has a jump into @part that keeps its stack frame, and so is no tail call. */
static bool jumps_into(struct eh_frame *eh_frame, const struct fde *owner, const struct fde *part)
{
	struct cursor code = elf_file__bytes_at(eh_frame->file, owner->start);
	size_t size = min(min(code.left, owner->end - owner->start), OWNER_SIZE_MAX);

	/* Between sections, a jump ends in one byte of opcode and four of displacement. */
	for (size_t at = 0; at + 5 <= size; at++) {
		bool is_jcc = at && code.at[at - 1] == 0x0f && (code.at[at] & 0xf0) == 0x80;
		int32_t displacement;

		if (code.at[at] != 0xe9 && !is_jcc)
			continue;
		memcpy(&displacement, code.at + at + 1, sizeof(displacement));
		if (owner->start + at + 5 + displacement - part->start < part->end - part->start &&
		    eh_frame__state(eh_frame, owner->start + at) == FRAME_LIVE)
			return true;
	}
	return false;
}

static void guess_owner(struct eh_frame *eh_frame, struct fde *fde, const struct fde *previous,
			struct cursor program)
{
	bool is_far = fde->start - previous->end >= FUNCTION_PADDING_MAX;
	struct initial_rules rules = read_initial_rules(program);
	bool starts_live;

	if (previous->owner_is_certain)
		return;
	/* The lazy resolver starts with a live frame too, but is not far and saves no register. */
	starts_live = rules.moves_cfa && (is_far || rules.saves_registers) &&
		      eh_frame__state(eh_frame, fde->start) == FRAME_LIVE;
	/* An exception enters a cold part through the owner's table of landing pads. */
	fde->owner_is_certain = starts_live && ((fde->lsda && previous->lsda) ||
						jumps_into(eh_frame, previous, fde));
	/* Linkers that gather the cold parts put them before the other code. */
	if (starts_live || (fde->start < previous->start && !eh_frame->has_llvm_code))
		fde->owner = previous->start;
}

static bool has_llvm_code(const struct elf_file *file)
{
	struct section section;
	struct cursor comment;

	if (!elf_file__find_section(file, ".comment", &section))
		return false;
	comment = elf_file__contents(file, &section);
	return comment.left && memmem(comment.at, comment.left, "clang", strlen("clang"));
}

static int compare_fdes(const void *left, const void *right)
{
	const struct fde *a = left, *b = right;

	return three_way(a->start, b->start) ?: three_way(a->end, b->end);
}

int eh_frame__load(struct eh_frame *eh_frame, const struct elf_file *file)
{
	struct reader all = find_entries(file);
	struct cie cie = { .offset = (Dwarf_Off)-1 };
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;

	eh_frame->file = file;
	eh_frame->has_llvm_code = has_llvm_code(file);
	if (elf_file__is_x86(file))
		eh_frame->cfi = dwarf_getcfi_elf(file->elf);
	for (Dwarf_Off at = 0; !next_entry(file, &all, at, &next, &entry) && next > at; at = next) {
		struct reader reader;
		struct fde fde;

		if (dwarf_cfi_cie_p(&entry) || !read_cie(file, &all, entry.fde.CIE_pointer, &cie))
			continue;
		reader = reader__part(all, entry.fde.start, entry.fde.end - entry.fde.start);
		if (!read_fde(&reader, &cie, &fde))
			continue;
		if (eh_frame->fdes.count && !cie.is_signal_frame)
			guess_owner(eh_frame, &fde, vector__last(&eh_frame->fdes), reader.bytes);
		if (vector__push(&eh_frame->fdes, fde))
			return -ENOMEM;
	}
	vector__sort(&eh_frame->fdes, compare_fdes);
	return 0;
}

void eh_frame__free(struct eh_frame *eh_frame)
{
	if (eh_frame->cfi)
		dwarf_cfi_end(eh_frame->cfi);
	vector__free(&eh_frame->fdes);
	*eh_frame = (struct eh_frame){ 0 };
}

enum frame_state eh_frame__state(struct eh_frame *eh_frame, uint64_t address)
{
	enum frame_state state = FRAME_UNKNOWN;
	Dwarf_Frame *row;
	Dwarf_Op *rule;
	size_t length;

	if (!eh_frame->cfi || dwarf_cfi_addrframe(eh_frame->cfi, address, &row))
		return FRAME_UNKNOWN;
	if (!dwarf_frame_cfa(row, &rule, &length) && length) {
		bool is_64 = eh_frame->file->header.e_machine == EM_X86_64;
		bool gone = length == 1 && rule->atom == DW_OP_bregx &&
			    rule->number == (is_64 ? DWARF_RSP : DWARF_ESP) &&
			    rule->number2 == (is_64 ? 8 : 4);

		state = gone ? FRAME_GONE : FRAME_LIVE;
	}
	free(row);
	return state;
}

static int compare_address_to_fde(const void *key, const void *item)
{
	const uint64_t *address = key;
	const struct fde *fde = item;

	return *address < fde->start ? -1 : *address >= fde->end;
}

/* An LSDA has a header, then the start, size, landing pad and action of each range of calls. */
uint64_t eh_frame__landing_pad(const struct eh_frame *eh_frame, uint64_t address)
{
	const struct fde *fde;
	struct reader table;
	uint8_t encoding;
	uint64_t base;

	if (!eh_frame->fdes.count)
		return 0;
	fde = bsearch(&address, eh_frame->fdes.items, eh_frame->fdes.count, sizeof(*fde),
		      compare_address_to_fde);
	if (!fde || !fde->lsda)
		return 0;
	table = reader__at(eh_frame->file, fde->lsda);
	base = read_pointer(&table, cursor__u8(&table.bytes)) ?: fde->start;
	if (cursor__u8(&table.bytes) != DW_EH_PE_omit)
		cursor__leb128(&table.bytes, false); /* where the types are */
	encoding = cursor__u8(&table.bytes);
	table.bytes = cursor__split(&table.bytes, cursor__leb128(&table.bytes, false));
	while (table.bytes.left && !table.bytes.overrun) {
		uint64_t start = fde->start + read_number(&table, encoding);
		uint64_t size = read_number(&table, encoding);
		uint64_t pad = read_number(&table, encoding);

		cursor__leb128(&table.bytes, false);
		if (address - start < size && !table.bytes.overrun)
			return pad ? base + pad : 0;
	}
	return 0;
}
