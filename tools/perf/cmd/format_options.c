// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/format_options.h"

/* In the order of enum listing_format. */
static const char *const formats[] = { "table", "csv", "json", NULL };

const struct option_spec format_options[] = {
	{ "--format", 0, "FORMAT", "table (the default), csv or json",
	  TAKE_CHOICE(struct format_choice, format, formats) },
	{ "--raw", 0, NULL, "in CSV, leave formulas and control characters as they are",
	  TAKE_FLAG(struct format_choice, raw) },
	{},
};

int format_choice__resolve(const struct format_choice *choice, const struct command *command,
			   enum listing_format *format)
{
	if (choice->raw && choice->format != LISTING_CSV)
		return command__misuse(command, "--raw goes with --format csv");
	*format = choice->raw ? LISTING_RAW_CSV : choice->format;
	return STATUS_DONE;
}
