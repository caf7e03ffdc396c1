/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that choose how "query" and "report" print rows. */
#pragma once

#include "cmd/options.h"
#include "report/draw/listing.h"

struct format_choice {
	enum listing_format format; /* never LISTING_RAW_CSV */
	bool raw;
};

/* Fills a struct format_choice. */
extern const struct option_spec format_options[];

/* After parsing. Returns an exit status. */
int format_choice__resolve(const struct format_choice *choice, const struct command *command,
			   enum listing_format *format);
