// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * simpleperf saves the names of the functions that it sampled, since a phone's
 * binaries are seldom available later. The symbols of each file become one
 * NOTE_SYMBOLS note.
 *
 * Its two feature sections are lists of entries, each after its u32 size. The
 * older entry is: path, u32 type, u64 lowest address, u32 count, symbols (u64
 * address, u32 size, name), and perhaps the u64 offset of the lowest address.
 * The newer is a protocol buffer with the same things.
 */
#include "data/read/simpleperf_symbols.h"

#include <inttypes.h>
#include <stdio.h>

#include "abi/notes.h"

#define UNKNOWN_OFFSET UINT64_MAX

enum file_type { FILE_KERNEL, FILE_MODULE, FILE_ELF, FILE_DEX };
enum wire_type { WIRE_NUMBER = 0, WIRE_BYTES = 2 };
enum file_tag { TAG_PATH = 1, TAG_TYPE, TAG_LOWEST, TAG_SYMBOL, TAG_ELF = 6 };
enum symbol_tag { TAG_ADDRESS = 1, TAG_SIZE, TAG_NAME };

struct saved_symbol {
	uint64_t address, size;
	struct cursor name;
};

struct saved_file {
	struct cursor path;
	uint64_t type; /* enum file_type */
	uint64_t lowest_address; /* of its code */
	uint64_t lowest_offset; /* of that address in the file, or UNKNOWN_OFFSET */
	VECTOR(struct saved_symbol) symbols;
};

/* One field of a protocol buffer. */
struct wire_field {
	uint64_t tag;
	uint64_t number; /* the value of a WIRE_NUMBER field */
	struct cursor bytes; /* the value of a WIRE_BYTES field; otherwise empty */
};

static struct wire_field take_field(struct cursor *message)
{
	uint64_t key = cursor__leb128(message, false);
	struct wire_field field = { .tag = key >> 3, .number = cursor__leb128(message, false) };

	if ((key & 7) != WIRE_NUMBER)
		field.bytes = cursor__split(message,
					    (key & 7) == WIRE_BYTES ? field.number : UINT64_MAX);
	return field;
}

/* A field that is absent reads as zero, or as empty. */
static struct wire_field find_field(struct cursor message, uint64_t tag)
{
	while (message.left) {
		struct wire_field field = take_field(&message);

		if (field.tag == tag)
			return field;
	}
	return (struct wire_field){ 0 };
}

static int read_newer_entry(struct cursor *entry, struct saved_file *file)
{
	int err = 0;

	file->path = find_field(*entry, TAG_PATH).bytes;
	file->type = find_field(*entry, TAG_TYPE).number;
	file->lowest_address = find_field(*entry, TAG_LOWEST).number;
	file->lowest_offset = find_field(find_field(*entry, TAG_ELF).bytes, 1).number;
	while (!err && entry->left) {
		struct wire_field field = take_field(entry);

		if (field.tag == TAG_SYMBOL)
			err = vector__push(
				&file->symbols,
				(struct saved_symbol){ find_field(field.bytes, TAG_ADDRESS).number,
						       find_field(field.bytes, TAG_SIZE).number,
						       find_field(field.bytes, TAG_NAME).bytes });
	}
	return err;
}

static int read_older_entry(struct cursor *entry, struct saved_file *file)
{
	int err = 0;

	file->path = cursor__string(entry);
	file->type = cursor__u32(entry);
	file->lowest_address = cursor__u64(entry);
	for (uint32_t left = cursor__u32(entry); !err && left && !entry->overrun; left--) {
		struct saved_symbol symbol;

		symbol.address = cursor__u64(entry);
		symbol.size = cursor__u32(entry);
		symbol.name = cursor__string(entry);
		err = vector__push(&file->symbols, symbol);
	}
	file->lowest_offset = entry->left >= sizeof(uint64_t) ? cursor__u64(entry) : UNKNOWN_OFFSET;
	return err;
}

/* What to add to a symbol's address to get its offset; false where the entry does not say. */
static bool find_bias(const struct saved_file *file, uint64_t *bias)
{
	*bias = 0;
	if (file->type != FILE_ELF)
		return file->type == FILE_KERNEL || file->type == FILE_DEX;
	if (file->lowest_offset == UNKNOWN_OFFSET)
		return !file->lowest_address;
	*bias = file->lowest_offset - file->lowest_address;
	return true;
}

/* The key and the value are written one after the other, with a NUL between them. */
static int add_note(struct catalog *catalog, const struct saved_file *file, uint64_t bias)
{
	size_t size, key_size;
	char *text;
	FILE *out = open_memstream(&text, &size);
	int err;

	if (!out)
		return -ENOMEM;
	fprintf(out, NOTE_SYMBOLS "%.*s%c", (int)file->path.left, file->path.at, '\0');
	vector__for_each(symbol, &file->symbols) {
		if (symbol->name.left)
			fprintf(out, "%" PRIx64 " %" PRIx64 " %.*s\n", symbol->address + bias,
				symbol->size, (int)symbol->name.left, symbol->name.at);
	}
	err = fclose(out) ? -ENOMEM : 0;
	if (!err) {
		key_size = strlen(text);
		err = catalog__add_note(catalog, cursor__over(text, key_size),
					cursor__over(text + key_size + 1, size - key_size - 1));
	}
	free(text);
	return err;
}

int catalog__add_simpleperf_symbols(struct catalog *catalog, enum feature feature,
				    struct cursor bytes)
{
	bool newer = feature == FEATURE_SIMPLEPERF_FILES2;
	int err = 0;

	while (!err && bytes.left) {
		struct cursor entry = cursor__split(&bytes, cursor__u32(&bytes));
		struct saved_file file = { 0 };
		uint64_t bias;

		err = newer ? read_newer_entry(&entry, &file) : read_older_entry(&entry, &file);
		if (!err && entry.overrun)
			err = -EBADMSG;
		if (!err && file.path.left && file.symbols.count && find_bias(&file, &bias))
			err = add_note(catalog, &file, bias);
		vector__free(&file.symbols);
	}
	return err;
}
