// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/draw/quote.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/text.h"

/* With the fewest digits that read back as the same number, and never like an integer. */
static void print_real(FILE *out, double real)
{
	char digits[32];

	for (int precision = 15; precision <= 17; precision++) {
		snprintf(digits, sizeof(digits), "%.*g", precision, real);
		if (strtod(digits, NULL) == real)
			break;
	}
	fprintf(out, "%s%s", digits, digits[strspn(digits, "-0123456789")] ? "" : ".0");
}

void quote__plain(FILE *out, struct value value)
{
	switch (value.type) {
	case VALUE_NULL:
		break;
	case VALUE_INTEGER:
		fprintf(out, "%" PRId64, value.integer);
		break;
	case VALUE_REAL:
		print_real(out, value.real);
		break;
	case VALUE_TEXT:
		text__print(out, value.text);
		break;
	case VALUE_BLOB:
		for (size_t i = 0; i < value.blob.size; i++)
			fprintf(out, "%02x", ((const unsigned char *)value.blob.bytes)[i]);
		break;
	}
}

void quote__raw_csv(FILE *out, struct value value)
{
	if (value.type != VALUE_TEXT) {
		quote__plain(out, value);
		return;
	}
	if (value.text[0] && !strpbrk(value.text, ",\"\r\n")) {
		fputs(value.text, out);
		return;
	}
	fputc('"', out);
	for (const char *in = value.text; *in; in++) {
		if (*in == '"')
			fputc('"', out);
		fputc(*in, out);
	}
	fputc('"', out);
}

/* Spreadsheets skip spaces first, and some take the full-width signs too. */
static bool starts_like_a_formula(const char *text)
{
	static const char *const signs[] = { "=",      "+",	 "-",	   "@",
					     "\uff1d", "\uff0b", "\uff0d", "\uff20" };

	text += strspn(text, " ");
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (text__after(text, signs[i]))
			return true;
	return false;
}

void quote__csv(FILE *out, struct value value)
{
	const unsigned char *in, *end;
	bool quoted;

	if (value.type != VALUE_TEXT) {
		quote__plain(out, value);
		return;
	}
	/* Where the separator is ';', an unquoted one would start a cell of its own. */
	quoted = !value.text[0] || strpbrk(value.text, ",;\"");
	fputs(quoted ? "\"" : "", out);
	if (starts_like_a_formula(value.text))
		fputc('\'', out);
	in = (const unsigned char *)value.text;
	end = in + strlen(value.text);
	for (size_t size; in < end; in += size ?: 1) {
		size = text__control_code(in) ? 0 : text__character_size(in, end - in);
		if (!size)
			fprintf(out, "\\x%02x", *in);
		else if (*in == '"')
			fputs("\"\"", out);
		else
			fwrite_unlocked(in, 1, size, out);
	}
	fputs(quoted ? "\"" : "", out);
}

static void print_json_string(FILE *out, const char *text)
{
	const unsigned char *in = (const unsigned char *)text, *end = in + strlen(text);

	fputc('"', out);
	for (size_t size; in < end; in += size ?: 1) {
		size = text__character_size(in, end - in);
		if (!size)
			fprintf(out, "\\\\x%02x", *in);
		else if (text__control_code(in))
			fprintf(out, "\\u%04x", text__control_code(in));
		else if (*in == '"' || *in == '\\')
			fprintf(out, "\\%c", *in);
		else
			fwrite_unlocked(in, 1, size, out);
	}
	fputc('"', out);
}

void quote__json(FILE *out, struct value value)
{
	if (value.type == VALUE_TEXT) {
		print_json_string(out, value.text);
	} else if (value.type == VALUE_NULL ||
		   (value.type == VALUE_REAL && !isfinite(value.real))) {
		fputs("null", out);
	} else if (value.type == VALUE_BLOB) {
		fputc('"', out);
		quote__plain(out, value);
		fputc('"', out);
	} else {
		quote__plain(out, value);
	}
}

void quote__xml(FILE *out, const char *text)
{
	const unsigned char *in = (const unsigned char *)text, *end = in + strlen(text);

	for (size_t size; in < end; in += size ?: 1) {
		size = text__character_size(in, end - in);
		/* XML has no way to write most controls, nor U+FFFE and U+FFFF. */
		if (size &&
		    (text__control_code(in) || (in[0] == 0xef && in[1] == 0xbf && in[2] >= 0xbe)))
			size = 0;
		if (!size)
			fprintf(out, "\\x%02x", *in);
		else if (strchr("<>&\"'", *in))
			fprintf(out, "&#%d;", *in);
		else
			fwrite_unlocked(in, 1, size, out);
	}
}
