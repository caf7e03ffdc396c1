// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/draw/quantity.h"

#include "report/draw/column.h"

static struct quantity quantity__styled(const char *format, enum column_style style, int64_t number)
{
	struct column column = { .style = style };
	struct quantity quantity;
	char digits[32] = "";
	FILE *memory = fmemopen(digits, sizeof(digits), "w");

	if (memory) {
		column__print(memory, &column, value__integer(number));
		fclose(memory);
	}
	snprintf(quantity.text, sizeof(quantity.text), format, digits);
	return quantity;
}

struct quantity quantity__count(int64_t count, const char *one, const char *many)
{
	return quantity__styled(count == 1 ? one : many, COLUMN_COUNT, count);
}

struct quantity quantity__duration(int64_t nanoseconds)
{
	return quantity__styled("%s", COLUMN_DURATION, nanoseconds);
}

struct quantity quantity__cost(const struct question *question, int64_t cost)
{
	return quantity__styled(question->metric->phrase,
				question__is_timed(question) ? COLUMN_DURATION : COLUMN_COUNT,
				cost);
}

struct quantity quantity__bare_cost(const struct question *question, int64_t cost)
{
	return quantity__styled("%s", question__is_timed(question) ? COLUMN_DURATION : COLUMN_COUNT,
				cost);
}
