// SPDX-License-Identifier: GPL-2.0-or-later
#include "text/phrase.h"

#include <stdarg.h>
#include <stdio.h>

void phrase__clear(struct phrase *phrase)
{
	phrase->size = 0;
	phrase->text[0] = '\0';
}

void phrase__add(struct phrase *phrase, const char *format, ...)
{
	size_t room = sizeof(phrase->text) - phrase->size;
	va_list arguments;
	int wanted;

	va_start(arguments, format);
	wanted = vsnprintf(phrase->text + phrase->size, room, format, arguments);
	va_end(arguments);
	if (wanted > 0)
		phrase->size += min((size_t)wanted, room - 1);
}
