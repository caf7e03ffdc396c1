// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Tracing data is a copy of parts of tracefs:
 *
 *	"\x17\x08\x44tracing", version string, u8 big-endian, u8 sizeof(long), u32 page size
 *	"header_page" and "header_event", each with a file
 *	u32 count, and ftrace's own format files
 *	u32 count, and for each system its name, a u32 count and format files
 *	u32 size, kallsyms; u32 size, printk formats; then more that we do not use
 *
 * A file is a u64 size and its bytes.
 */
#include "data/read/tracing_data.h"

#include "base/text.h"

#define MAGIC "\x17\x08\x44tracing"
#define NAME_SIZE_MAX 512

static struct cursor take_file(struct cursor *bytes)
{
	return cursor__split(bytes, cursor__u64(bytes));
}

/* A format begins "name: NAME\nID: NUMBER\n". */
static int add_format(struct catalog *catalog, const char *system, struct cursor file)
{
	struct tracing_format format = { .system = system, .size = file.left };
	const char *name, *id;

	if (catalog->formats.count == EVENTS_MAX)
		return -E2BIG;
	format.text = arena__copy(&catalog->arena, file.at, file.left);
	if (!format.text)
		return -ENOMEM;
	id = strstr(format.text, "\nID: ");
	name = text__after(format.text, "name: ");
	if (!id || !name)
		return -EBADMSG;
	format.name = arena__text(&catalog->arena, name, min(id - name, NAME_SIZE_MAX));
	format.id = strtoull(id + strlen("\nID: "), NULL, 10);
	return format.name ? vector__push(&catalog->formats, format) : -ENOMEM;
}

static int add_system(struct catalog *catalog, struct cursor name, struct cursor *bytes)
{
	uint32_t count = cursor__u32(bytes);
	const char *system;
	int err = 0;

	if (!count)
		return 0;
	system = arena__text(&catalog->arena, name.at, min(name.left, NAME_SIZE_MAX));
	if (!system)
		return -ENOMEM;
	while (!err && count--)
		err = add_format(catalog, system, take_file(bytes));
	return err;
}

int catalog__add_tracing_data(struct catalog *catalog, struct cursor bytes)
{
	struct tracing_data *tracing = &catalog->info.tracing;
	const void *magic = cursor__take(&bytes, strlen(MAGIC));
	struct cursor printk;
	int err;

	if (!magic || memcmp(magic, MAGIC, strlen(MAGIC)) != 0)
		return -EBADMSG;
	cursor__string(&bytes); /* the version */
	bytes.swapped = tracing->big_endian = cursor__u8(&bytes);
	tracing->long_size = cursor__u8(&bytes) == 4 ? 4 : 8;
	cursor__take(&bytes, sizeof(uint32_t)); /* the page size */
	for (int headers = 2; headers; headers--) {
		cursor__string(&bytes);
		take_file(&bytes);
	}
	err = add_system(catalog, cursor__over("ftrace", strlen("ftrace")), &bytes);
	for (uint32_t left = cursor__u32(&bytes); !err && left && !bytes.overrun; left--)
		err = add_system(catalog, cursor__string(&bytes), &bytes);
	cursor__take(&bytes, cursor__u32(&bytes)); /* kallsyms */
	printk = cursor__split(&bytes, cursor__u32(&bytes));
	if (err)
		return err;
	if (bytes.overrun)
		return -EBADMSG;
	tracing->printk_formats = arena__copy(&catalog->arena, printk.at, printk.left);
	return tracing->printk_formats ? 0 : -ENOMEM;
}
