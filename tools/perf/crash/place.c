// SPDX-License-Identifier: GPL-2.0-or-later
#include "crash/place.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

void place__print(FILE *out, struct location at, uint64_t ip)
{
	if (!at.symbol) {
		fprintf(out, "0x%" PRIx64 " (not mapped)", ip);
	} else if (at.symbol->kind == SYMBOL_UNKNOWN) {
		text__print(out, at.symbol->dso->short_name);
		fprintf(out, "+%#" PRIx64, at.offset);
	} else {
		text__print(out, at.symbol->name);
		if (at.offset)
			fprintf(out, "+%#" PRIx64, at.offset);
	}
}

void place__print_source(FILE *out, struct location at)
{
	struct source_line source = location__source_line(at);

	if (source.file) {
		fputs(" at ", out);
		/* A relative path starts in the build folder, so only its last part is of use. */
		text__print(out, source.file[0] == '/' ? source.file : basename(source.file));
		fprintf(out, ":%u", source.line);
	} else if (at.symbol && !at.symbol->unnamed) {
		fputs(" in ", out);
		text__print(out, at.symbol->dso->short_name);
	}
}
