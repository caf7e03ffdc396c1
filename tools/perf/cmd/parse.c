// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/parse.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/text.h"

#define LARGEST_AMOUNT 1e18
#define DIGITS "0123456789"

/* Also the no-break and thin spaces that come with text copied from a document. */
static const char *skip_spaces(const char *text)
{
	for (;;) {
		const char *rest = text__after(text, "\u00a0") ?: text__after(text, "\u202f");

		if (!rest && !isspace((unsigned char)*text))
			return text;
		text = rest ?: text + 1;
	}
}

bool parse__is_keyword(const char *text, const char *keyword)
{
	text = skip_spaces(text);
	return !strncasecmp(text, keyword, strlen(keyword)) &&
	       !*skip_spaces(text + strlen(keyword));
}

/* Reads "1234567" or, as our tables print it, "1,234,567". Returns where it stopped. */
static const char *read_integer(const char *text, uint64_t *number)
{
	bool may_be_grouped = strspn(text, DIGITS) <= 3 && *text >= '1' && *text <= '9';

	for (*number = 0;; text++) {
		if (may_be_grouped && *text == ',' && strspn(text + 1, DIGITS) == 3)
			continue;
		if (!isdigit((unsigned char)*text) || __builtin_mul_overflow(*number, 10, number) ||
		    __builtin_add_overflow(*number, *text - '0', number))
			return text;
	}
}

int parse__number(const char *text, uint64_t least, uint64_t most, uint64_t *number)
{
	const char *start = skip_spaces(text), *end = read_integer(start, number);

	if (end == start || *skip_spaces(end) || *number < least || *number > most)
		return -EINVAL;
	return 0;
}

int parse__count_or_time(const char *text, int64_t *amount, bool *is_time)
{
	static const struct {
		const char *name;
		double scale;
	} units[] = {
		{ "", 1 },	    { "ns", 1 },     { "nsec", 1 },
		{ "us", 1e3 },	    { "usec", 1e3 }, { "\u00b5s", 1e3 }, /* the micro sign */
		{ "\u03bcs", 1e3 }, /* the Greek mu */
		{ "ms", 1e6 },	    { "msec", 1e6 }, { "s", 1e9 },
		{ "sec", 1e9 },	    { "min", 60e9 }, { "h", 3600e9 },
	};
	const char *start = skip_spaces(text);
	char *unit;
	double number = strtod(start, &unit);
	uint64_t count;

	*is_time = false;
	if (!parse__number(text, 0, (uint64_t)LARGEST_AMOUNT, &count)) {
		*amount = (int64_t)count;
		return 0;
	}
	for (size_t i = 0; unit != start && i < ARRAY_SIZE(units); i++) {
		double scaled = number * units[i].scale;

		if (parse__is_keyword(unit, units[i].name) && scaled >= 0 &&
		    scaled <= LARGEST_AMOUNT) {
			*amount = (int64_t)(scaled + 0.5);
			*is_time = *units[i].name;
			return 0;
		}
	}
	return -EINVAL;
}

int parse__duration(const char *text, uint64_t unit, uint64_t *nanoseconds)
{
	int64_t amount;
	bool is_time;
	double scaled;

	if (parse__count_or_time(text, &amount, &is_time))
		return -EINVAL;
	/* A count is rounded, and has commas that strtod() stops at. */
	scaled = is_time ? (double)amount :
			   (strchr(text, ',') ? (double)amount : strtod(skip_spaces(text), NULL)) *
				   (double)unit;
	if (scaled > LARGEST_AMOUNT)
		return -EINVAL;
	*nanoseconds = (uint64_t)scaled;
	return 0;
}

int parse__percent(const char *text, double *percent)
{
	const char *start = skip_spaces(text);
	char *end;

	*percent = strtod(start, &end);
	if (end == start || !(parse__is_keyword(end, "") || parse__is_keyword(end, "%")))
		return -EINVAL;
	return *percent >= 0 && *percent <= LARGEST_AMOUNT ? 0 : -EINVAL;
}

/* Reads seconds with up to nine decimals, exactly, and an optional "s". Returns where it stopped. */
static const char *read_seconds(const char *text, uint64_t *time)
{
	uint64_t scale = NSEC_PER_SEC;
	const char *start = text = skip_spaces(text);

	for (*time = 0; isdigit((unsigned char)*text); text++)
		if (__builtin_mul_overflow(*time, 10, time) ||
		    __builtin_add_overflow(*time, (*text - '0') * NSEC_PER_SEC, time))
			return text;
	if (*text == '.')
		for (text++; isdigit((unsigned char)*text) && (scale /= 10); text++)
			*time += (*text - '0') * scale;
	if (text > start && tolower((unsigned char)*skip_spaces(text)) == 's')
		text = skip_spaces(text) + 1;
	return skip_spaces(text);
}

int parse__time_range(const char *text, uint64_t *from, uint64_t *to)
{
	text = read_seconds(text, from);
	if (*text == ',')
		text = read_seconds(text + 1, to);
	return *text || (*to && *from > *to) ? -EINVAL : 0;
}
