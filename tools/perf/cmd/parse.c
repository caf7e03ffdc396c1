// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/parse.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

#define LARGEST_AMOUNT 1e18

bool parse__is_keyword(const char *text, const char *keyword)
{
	return !strcmp(text, keyword);
}

int parse__number(const char *text, uint64_t least, uint64_t most, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || *end || errno || *number < least || *number > most)
		return -EINVAL;
	return 0;
}

int parse__count_or_time(const char *text, int64_t *amount, bool *is_time)
{
	static const struct {
		const char *name;
		double scale;
	} units[] = { { "", 1 }, { "ns", 1 }, { "us", 1e3 }, { "ms", 1e6 }, { "s", 1e9 } };
	char *unit;
	double number = strtod(text, &unit);

	for (size_t i = 0; unit != text && i < ARRAY_SIZE(units); i++) {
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

int parse__percent(const char *text, double *percent)
{
	char *end;

	*percent = strtod(text, &end);
	if (end == text || (*end && !parse__is_keyword(end, "%")))
		return -EINVAL;
	return *percent >= 0 ? 0 : -EINVAL;
}

/* Reads seconds with up to nine decimals, exactly. Returns where it stopped. */
static const char *read_seconds(const char *text, uint64_t *time)
{
	uint64_t scale = NSEC_PER_SEC;

	for (*time = 0; isdigit((unsigned char)*text); text++)
		if (__builtin_mul_overflow(*time, 10, time) ||
		    __builtin_add_overflow(*time, (*text - '0') * NSEC_PER_SEC, time))
			return text;
	if (*text == '.')
		for (text++; isdigit((unsigned char)*text) && (scale /= 10); text++)
			*time += (*text - '0') * scale;
	return text;
}

int parse__time_range(const char *text, uint64_t *from, uint64_t *to)
{
	text = read_seconds(text, from);
	if (*text == ',')
		text = read_seconds(text + 1, to);
	return *text || (*to && *from > *to) ? -EINVAL : 0;
}
