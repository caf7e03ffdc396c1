// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Stripping leaves .eh_frame, which has an entry (FDE) for each function, with
 * its bounds and a program that tells where the frame is at each instruction.
 * libdw splits the entries and runs the programs; the pointers in them, and the
 * exception tables that they lead to, are read here.
 *
 * The order of the entries gives cold parts away. gcc emits the FDE of f.cold
 * straight after that of f, and linkers keep this order while they move the
 * code elsewhere. No function starts with a frame already on the stack, so an
 * entry that does is a part of the one before. A cold part of a function with
 * no frame can only be suspected, from where it lies.
 */
#include "machine/elf/eh_frame.h"

#include <dwarf.h>
#include <errno.h>

#include "machine/elf/ranges.h"

#define FUNCTION_PADDING_MAX 64
#define DWARF_RSP 7
#define DWARF_ESP 4

/* Bytes of the file that know their address. */
struct reader {
	struct cursor bytes;
	uint64_t bias; /* from a pointer into @bytes to its address */
	size_t word_size;
};

struct cie {
	Dwarf_Off offset;
	uint8_t code_encoding, lsda_encoding;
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

/* Through the program headers if there are no sections. */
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

/* What the program of an FDE says before it moves on from the first instruction. */
struct opening {
	bool moves_frame, saves_registers;
};

static struct opening read_opening(struct cursor program)
{
	struct opening opening = { 0 };

	for (;;) {
		uint8_t opcode = cursor__u8(&program);

		if (opcode == DW_CFA_def_cfa || (opcode & 0xc0) == DW_CFA_offset) {
			cursor__leb128(&program, false);
			opening.saves_registers |= opcode != DW_CFA_def_cfa;
			if (opcode == DW_CFA_def_cfa)
				cursor__leb128(&program, false);
		} else if (opcode == DW_CFA_def_cfa_offset || opcode == DW_CFA_def_cfa_register) {
			cursor__leb128(&program, false);
		} else {
			opening.moves_frame |= opcode == DW_CFA_def_cfa_expression;
			return opening;
		}
		opening.moves_frame = true;
	}
}

static void guess_owner(struct eh_frame *frames, struct fde *fde, const struct fde *previous,
			struct cursor program)
{
	bool away = fde->start - previous->end >= FUNCTION_PADDING_MAX;
	struct opening opening = read_opening(program);

	if (previous->owner_is_certain)
		return;
	/* The lazy resolver starts with a frame too, but in line and with nothing saved. */
	fde->owner_is_certain = opening.moves_frame && (away || opening.saves_registers) &&
				eh_frame__state(frames, fde->start) == FRAME_LIVE;
	/* Linkers that gather cold code put it first. */
	if (fde->owner_is_certain || (fde->start < previous->start && !frames->has_llvm_code))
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

int eh_frame__load(struct eh_frame *frames, const struct elf_file *file)
{
	struct reader all = find_entries(file);
	struct cie cie = { .offset = (Dwarf_Off)-1 };
	Dwarf_CFI_Entry entry;
	Dwarf_Off next;

	frames->file = file;
	frames->has_llvm_code = has_llvm_code(file);
	if (elf_file__is_x86(file))
		frames->cfi = dwarf_getcfi_elf(file->elf);
	for (Dwarf_Off at = 0; !next_entry(file, &all, at, &next, &entry) && next > at; at = next) {
		struct reader reader;
		struct fde fde;

		if (dwarf_cfi_cie_p(&entry) || !read_cie(file, &all, entry.fde.CIE_pointer, &cie))
			continue;
		reader = reader__part(all, entry.fde.start, entry.fde.end - entry.fde.start);
		if (!read_fde(&reader, &cie, &fde))
			continue;
		if (frames->fdes.count && !cie.is_signal_frame)
			guess_owner(frames, &fde, vector__last(&frames->fdes), reader.bytes);
		if (vector__push(&frames->fdes, fde))
			return -ENOMEM;
	}
	vector__sort(&frames->fdes, compare_fdes);
	return 0;
}

void eh_frame__free(struct eh_frame *frames)
{
	if (frames->cfi)
		dwarf_cfi_end(frames->cfi);
	vector__free(&frames->fdes);
	*frames = (struct eh_frame){ 0 };
}

enum frame_state eh_frame__state(struct eh_frame *frames, uint64_t address)
{
	enum frame_state state = FRAME_UNKNOWN;
	Dwarf_Frame *frame;
	Dwarf_Op *rule;
	size_t length;

	if (!frames->cfi || dwarf_cfi_addrframe(frames->cfi, address, &frame))
		return FRAME_UNKNOWN;
	if (!dwarf_frame_cfa(frame, &rule, &length) && length) {
		bool is_64 = frames->file->header.e_machine == EM_X86_64;
		bool gone = length == 1 && rule->atom == DW_OP_bregx &&
			    rule->number == (is_64 ? DWARF_RSP : DWARF_ESP) &&
			    rule->number2 == (is_64 ? 8 : 4);

		state = gone ? FRAME_GONE : FRAME_LIVE;
	}
	free(frame);
	return state;
}

static int compare_address_to_fde(const void *key, const void *item)
{
	const uint64_t *address = key;
	const struct fde *fde = item;

	return *address < fde->start ? -1 : *address >= fde->end;
}

/* The table is a header, then for each range of calls its start, size, landing pad and action. */
uint64_t eh_frame__landing_pad(const struct eh_frame *frames, uint64_t address)
{
	const struct fde *fde;
	struct reader table;
	uint8_t encoding;
	uint64_t base;

	if (!frames->fdes.count)
		return 0;
	fde = bsearch(&address, frames->fdes.items, frames->fdes.count, sizeof(*fde),
		      compare_address_to_fde);
	if (!fde || !fde->lsda)
		return 0;
	table = reader__at(frames->file, fde->lsda);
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
