/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Values as they are written in each output language, where any name must stay text. */
#pragma once

#include <stdio.h>

#include "base/value.h"

/* Unquoted: NULL as nothing, a blob in hexadecimal, text safe for a terminal. */
void quote__plain(FILE *out, struct value value);
/* RFC 4180. NULL is an empty field, and empty text is "". */
void quote__raw_csv(FILE *out, struct value value);
/* The same, but control characters become \xNN, and text that starts like a formula gets a '. */
void quote__csv(FILE *out, struct value value);
void quote__json(FILE *out, struct value value);
/* For XML's character data and attributes. */
void quote__xml(FILE *out, const char *text);
