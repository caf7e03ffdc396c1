// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define ESCAPE_SIZE 4

char *text__skip_bom(char *text)
{
	return text__after(text, "\xef\xbb\xbf") ? text + 3 : text;
}

const char *text__after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) ? NULL : text + length;
}

int text__format_path(char path[PATH_MAX], const char *format, ...)
{
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vsnprintf(path, PATH_MAX, format, arguments);
	va_end(arguments);
	return length < 0 || length >= PATH_MAX ? -ENAMETOOLONG : 0;
}

size_t text__character_size(const unsigned char *bytes, size_t size)
{
	static const unsigned int smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	unsigned int point;
	size_t length;

	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;
	length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	if (length > size)
		return 0;
	point = bytes[0] & (0x7f >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (bytes[i] & 0x3f);
	}
	if (point < smallest[length] || point > 0x10ffff || (point >= 0xd800 && point < 0xe000))
		return 0;
	return length;
}

char *text__from_bytes(const void *bytes, size_t size)
{
	const unsigned char *in = bytes, *end = in + size;
	char *text = malloc(size * ESCAPE_SIZE + 1), *out = text;

	if (!text)
		return NULL;
	while (in < end) {
		size_t length = text__character_size(in, end - in);
		bool looks_escaped = in[0] == '\\' && in + 1 < end && in[1] == 'x';

		if (!length || !in[0] || looks_escaped) {
			out += snprintf(out, ESCAPE_SIZE + 1, "\\x%02x", *in++);
		} else {
			out = mempcpy(out, in, length);
			in += length;
		}
	}
	*out = '\0';
	return text;
}

unsigned int text__control_code(const unsigned char *character)
{
	if (character[0] < 0x20 || character[0] == 0x7f)
		return character[0];
	return character[0] == 0xc2 && character[1] < 0xa0 ? character[1] : 0;
}

void text__print_field(FILE *out, const char *text, char separator)
{
	const unsigned char *in = (const unsigned char *)text, *end = in + strlen(text);
	const unsigned char *unwritten = in;

	while (in < end) {
		size_t length = text__character_size(in, end - in);

		if (!length || text__control_code(in) || *in == (unsigned char)separator) {
			fwrite_unlocked(unwritten, 1, in - unwritten, out);
			fprintf(out, "\\x%02x", *in++);
			unwritten = in;
		} else {
			in += length;
		}
	}
	fwrite_unlocked(unwritten, 1, end - unwritten, out);
}

void text__print(FILE *out, const char *text)
{
	text__print_field(out, text, '\0');
}
