// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/draw/terminal.h"

#include <locale.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "base/macros.h"
#include "base/text.h"

#define USUAL_WIDTH 80
#define ELLIPSIS ".."

size_t terminal__width(FILE *out)
{
	long columns = strtol(getenv("COLUMNS") ?: "", NULL, 10);
	struct winsize window;

	if (columns > 0)
		return columns;
	if (ioctl(fileno(out), TIOCGWINSZ, &window))
		return SIZE_MAX;
	return window.ws_col ?: USUAL_WIDTH;
}

bool terminal__has_colour(FILE *out)
{
	return isatty(fileno(out)) && !*(getenv("NO_COLOR") ?: "") &&
	       strcmp(getenv("TERM") ?: "", "dumb") != 0;
}

/* Names are UTF-8 whatever the user's locale is. */
static int wide_character_width(const char *text, size_t size)
{
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before;
	mbstate_t state = { 0 };
	wchar_t character = 0;
	int width;

	if (!utf8)
		return 1;
	before = uselocale(utf8);
	mbrtowc(&character, text, size, &state);
	width = wcwidth(character);
	uselocale(before);
	freelocale(utf8);
	return width < 0 ? 1 : width;
}

/* Moves past one character, and returns its width. */
static size_t take_character(const char **text)
{
	size_t size = text__character_size((const unsigned char *)*text, strnlen(*text, 4)) ?: 1;
	size_t width = size == 1 ? 1 : wide_character_width(*text, size);

	*text += size;
	return width;
}

size_t terminal__text_width(const char *text)
{
	size_t width = 0;

	while (*text)
		width += take_character(&text);
	return width;
}

/* Moves past the characters that fit in @room, and returns their width. */
static size_t take_fitting(const char **text, size_t room)
{
	size_t used = 0;

	for (const char *next = *text; *next; *text = next) {
		size_t width = take_character(&next);

		if (used + width > room)
			break;
		used += width;
	}
	return used;
}

size_t terminal__print_cut(FILE *out, const char *text, size_t width, bool cut_start)
{
	size_t left = terminal__text_width(text), room = width - strlen(ELLIPSIS), head;
	const char *tail = text;

	if (left <= width || width <= strlen(ELLIPSIS)) {
		fputs(text, out);
		return left;
	}
	head = take_fitting(&tail, cut_start ? 0 : room * 2 / 3);
	fprintf(out, "%.*s" ELLIPSIS, (int)(tail - text), text);
	for (left -= head; head + left > room;)
		left -= take_character(&tail);
	fputs(tail, out);
	return head + strlen(ELLIPSIS) + left;
}

void terminal__print_wrapped(FILE *out, const char *text)
{
	size_t width = max(terminal__width(out), 2), size;
	char *safe = NULL;
	FILE *memory = open_memstream(&safe, &size);

	if (!memory)
		return;
	text__print(memory, text);
	fclose(memory);
	for (const char *line = safe, *end; line && *line; line = end + (*end == ' ')) {
		end = line;
		take_fitting(&end, width);
		if (*end)
			end = (const char *)memrchr(line + 1, ' ', end - line) ?: end;
		fprintf(out, "%.*s\n", (int)(end - line), line);
	}
	free(safe);
}
